#include "io/lazy_table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/file.h"
#include "io/array_source.h"

enum { SLAB_BYTES = 8 << 20 };

/* Of the axes from `first` up to `end`. */
static int64_t cells_along(const weft_array *form, int first, int end)
{
    int64_t cells = 1;
    for (int axis = first; axis < end; axis++)
        cells *= form->shape[axis];
    return cells;
}

static size_t cell_bytes(const weft_lazy_table *table)
{
    return weft_type_size(table->form.type) * (table->is_complex ? 2 : 1);
}

static void keep_part(weft_table_slab *slab, weft_part part)
{
    const int64_t count = weft_array_count(&slab->cells), offset = part == WEFT_IMAGINARY_PART;
    double *wide = slab->cells.data;
    float *narrow = slab->cells.data;
    for (int64_t n = 0; n < count; n++) {
        if (slab->cells.type == WEFT_F64)
            wide[n] = wide[2 * n + offset];
        else
            narrow[n] = narrow[2 * n + offset];
    }
    slab->bytes /= 2;
}

weft_status weft_lazy_table_walk(const weft_lazy_table *table, weft_part part, weft_slab_visitor *visit,
                                 void *state, weft_error *err)
{
    const int64_t slices = table->form.shape[table->axis], cells = weft_array_count(&table->form);
    if (!table->fill || cells == 0)
        return WEFT_OK;
    const size_t slice_bytes = (size_t)(cells / slices) * cell_bytes(table);
    const int64_t most = WEFT_MIN(slices, WEFT_MAX((int64_t)(SLAB_BYTES / slice_bytes), 1));
    weft_table_slab slab = {.cells = table->form};
    slab.cells.data = malloc((size_t)most * slice_bytes);
    if (!slab.cells.data)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate %zu bytes of a table",
                         (size_t)most * slice_bytes);
    weft_status status = WEFT_OK;
    for (int64_t first = 0; first < slices && status == WEFT_OK; first += most) {
        const int64_t count = WEFT_MIN(most, slices - first);
        slab.start[table->axis] = first;
        slab.cells.shape[table->axis] = count;
        slab.bytes = (size_t)count * slice_bytes;
        status = table->fill(table->state, first, count, slab.cells.data, err);
        if (status == WEFT_OK && part)
            keep_part(&slab, part);
        if (status == WEFT_OK)
            status = visit(state, &slab, err);
    }
    free(slab.cells.data);
    return status;
}

typedef struct {
    const weft_lazy_table *table;
    const char *path;
    FILE *file;
    off_t header_bytes;
} npy_target;

/* A slab is one run of the file for each position on the axes before its own. */
static weft_status write_slab(void *state, const weft_table_slab *slab, weft_error *err)
{
    const npy_target *to = state;
    const weft_array *form = &to->table->form;
    const int axis = to->table->axis;
    const int64_t runs = cells_along(form, 0, axis);
    const int64_t slice_bytes = cells_along(form, axis + 1, form->rank) * (int64_t)cell_bytes(to->table);
    const size_t bytes = slab->bytes / (size_t)runs;
    for (int64_t run = 0; run < runs; run++) {
        const off_t place = to->header_bytes + (run * form->shape[axis] + slab->start[axis]) * slice_bytes;
        if (fseeko(to->file, place, SEEK_SET) != 0 ||
            !fwrite((const char *)slab->cells.data + (size_t)run * bytes, bytes, 1, to->file))
            return weft_fail(err, WEFT_FAILED, "%s: cannot write: %s", to->path, strerror(errno));
    }
    return WEFT_OK;
}

weft_status weft_lazy_table_save_npy(const char *path, const weft_lazy_table *table, weft_error *err)
{
    npy_target to = {.table = table, .path = path};
    WEFT_TRY(weft_file_create(path, &to.file, err));
    weft_npy_write_header(to.file, &table->form, table->is_complex);
    to.header_bytes = ftello(to.file);
    const weft_status status = weft_lazy_table_walk(table, WEFT_NOT_COMPLEX, write_slab, &to, err);
    if (status == WEFT_OK)
        return weft_file_finish(to.file, path, err);
    fclose(to.file);
    return status;
}
