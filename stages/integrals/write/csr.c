#include "stages/integrals/write/csr.h"

#include <stdlib.h>

#include "base/c_locale.h"
#include "base/file.h"
#include "io/hdf5_library.h"

typedef struct {
    int32_t cell[3], row_atom, column_atom;
    int64_t offset;
} block;

typedef struct {
    const double *value;
    int64_t row, column;
} entry;

typedef struct {
    const weft_case *lowered;
    const int32_t *orbitals;
    int64_t *first_orbitals; /* of each atom */
    int64_t dimension, steps, elements;
    block *blocks; /* by cell, row and column */
    size_t block_count;
    double *values; /* of one step */
    entry *entries; /* of one cell */
    hid_t file, dataset;
} matrix;

static const weft_array *table_of(const matrix *self, const char *name)
{
    return weft_document_table(self->lowered->document, name);
}

static int compare_cells(const block *a, const block *b)
{
    for (int k = 0; k < 3; k++)
        if (a->cell[k] != b->cell[k])
            return a->cell[k] - b->cell[k];
    return 0;
}

static int compare_blocks(const void *first, const void *second)
{
    const block *a = first, *b = second;
    const int by_cell = compare_cells(a, b);
    return by_cell                      ? by_cell
           : a->row_atom != b->row_atom ? a->row_atom - b->row_atom
                                        : a->column_atom - b->column_atom;
}

static bool index_blocks(matrix *self)
{
    const weft_array *orbitals = table_of(self, "norb.npy"), *offsets = table_of(self, "block_offset.npy");
    const int32_t *key = table_of(self, "block_key.npy")->data;
    const int64_t *offset = offsets->data;
    self->orbitals = orbitals->data;
    self->steps = table_of(self, "given_A.npy")->shape[0];
    self->block_count = (size_t)offsets->shape[0] - 1;
    self->elements = offset[self->block_count];
    self->first_orbitals = calloc((size_t)orbitals->shape[0], sizeof *self->first_orbitals);
    self->blocks = calloc(self->block_count + 1, sizeof *self->blocks);
    self->values = calloc((size_t)self->elements + 1, 2 * sizeof *self->values);
    self->entries = calloc((size_t)self->elements + 1, sizeof *self->entries);
    if (!self->first_orbitals || !self->blocks || !self->values || !self->entries)
        return false;
    for (int64_t atom = 0; atom < orbitals->shape[0]; self->dimension += self->orbitals[atom++])
        self->first_orbitals[atom] = self->dimension;
    for (size_t i = 0; i < self->block_count; i++, key += 5)
        self->blocks[i] = (block){{key[2], key[3], key[4]}, key[0], key[1], offset[i]};
    qsort(self->blocks, self->block_count, sizeof *self->blocks, compare_blocks);
    return true;
}

static size_t add_row(const matrix *self, const block *first, const block *end, int row, size_t count)
{
    for (const block *at = first; at < end; at++) {
        const int width = self->orbitals[at->column_atom];
        const double *value = self->values + 2 * (at->offset + row * width);
        for (int column = 0; column < width; column++, value += 2)
            if (value[0] * value[0] + value[1] * value[1] > 1e-10 * 1e-10)
                self->entries[count++] = (entry){value, self->first_orbitals[at->row_atom] + row,
                                                 self->first_orbitals[at->column_atom] + column};
    }
    return count;
}

/* Lists the entries of the cell that *next starts, and moves on to the next cell. Gives their count. */
static size_t list_cell(const matrix *self, const block **next)
{
    const block *cell = *next, *all_end = self->blocks + self->block_count;
    size_t count = 0;
    while (*next < all_end && compare_cells(*next, cell) == 0) {
        const block *first = *next;
        while (*next < all_end && compare_cells(*next, cell) == 0 && (*next)->row_atom == first->row_atom)
            ++*next;
        for (int row = 0; row < self->orbitals[first->row_atom]; row++)
            count = add_row(self, first, *next, row, count);
    }
    return count;
}

static void print_cell(const matrix *self, const int32_t *cell, size_t count, FILE *to)
{
    fprintf(to, "%d %d %d %zu\n", cell[0], cell[1], cell[2], count);
    for (size_t i = 0; i < count; i++)
        fprintf(to, " (%.8e,%.8e)", self->entries[i].value[0], self->entries[i].value[1]);
    fputc('\n', to);
    for (size_t i = 0; i < count; i++)
        fprintf(to, " %lld", (long long)self->entries[i].column);
    fputc('\n', to);
    size_t start = 0;
    for (int64_t row = 0; row <= self->dimension; row++) {
        while (start < count && self->entries[start].row < row)
            start++;
        fprintf(to, " %zu", start);
    }
    fputc('\n', to);
}

static void print_step(const matrix *self, int64_t step, FILE *to)
{
    const block *end = self->blocks + self->block_count;
    size_t cells = 0;
    for (const block *next = self->blocks; next < end;)
        cells += list_cell(self, &next) > 0;
    fprintf(to, "STEP: %lld\nMatrix Dimension of H(R): %lld\nMatrix number of H(R): %zu\n", (long long)step,
            (long long)self->dimension, cells);
    for (const block *next = self->blocks; next < end;) {
        const int32_t *cell = next->cell;
        const size_t count = list_cell(self, &next);
        if (count)
            print_cell(self, cell, count, to);
    }
}

static weft_status print_steps(matrix *self, const char *result_path, FILE *to, weft_error *err)
{
    if (!index_blocks(self))
        return weft_fail(err, WEFT_NO_MEMORY, "out of memory for the CSR file");
    const hsize_t one_step[] = {1, (hsize_t)self->elements, 2};
    self->file = weft_hdf5_open(result_path, err);
    self->dataset = H5Dopen2(self->file, "blocks/H", H5P_DEFAULT);
    for (int64_t step = 0; step < self->steps; step++) {
        if (self->elements &&
            weft_hdf5_read_box(self->dataset, H5T_NATIVE_DOUBLE, (hsize_t[]){(hsize_t)step, 0, 0}, one_step,
                               self->values, "cannot read blocks/H for the CSR file", err) != WEFT_OK)
            return WEFT_FAILED;
        print_step(self, step, to);
    }
    return WEFT_OK;
}

weft_status weft_integrals_write_csr(const weft_case *lowered, const char *result_path, weft_output *output,
                                     weft_error *err)
{
    WEFT_IN_C_LOCALE;
    matrix self = {.lowered = lowered};
    const char *path;
    FILE *to;
    WEFT_TRY(weft_output_stage(output, "data-HR-sparse_SPIN0.csr", &path, err));
    WEFT_TRY(weft_file_create(path, &to, err));
    const weft_status status = print_steps(&self, result_path, to, err);
    weft_hdf5_release(self.dataset);
    weft_hdf5_release(self.file);
    free(self.first_orbitals);
    free(self.blocks);
    free(self.values);
    free(self.entries);
    if (status == WEFT_OK)
        return weft_file_finish(to, path, err);
    fclose(to);
    return status;
}
