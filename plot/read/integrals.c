/* The results of an integrals case: the size of each matrix through the pulse, and H at the Gamma point. */
#include <math.h>

#include "plot/read/grid.h"

enum { BAND = 1 << 16, MOST_ORBITALS = 2048 };

typedef struct {
    const char *dataset, *name, *unit;
} series;

static const series all_series[] = {
    {"A", "A", "1/bohr"},
    {"pairs/P", "norm of P", NULL},
    {"pairs/Pr", "norm of Pr", "bohr"},
    {"blocks/H", "norm of H", "Ry"},
    {"blocks/J", "norm of J", "Ha bohr"},
};

static weft_status refuse_layout(weft_error *err)
{
    return weft_fail(err, WEFT_BAD_INPUT, "the datasets are not laid out as those of projector integrals");
}

static weft_status read_norm(const weft_grid *grid, int64_t step, int component, double *band, double *out,
                             weft_error *err)
{
    int64_t start[4] = {step, component}, count[4] = {1, 1};
    const int axis = grid->rank - 2;
    if (grid->rank == 2)
        return weft_grid_read(grid, start, count, out, err);
    double sum = 0;
    count[axis + 1] = 2;
    for (; start[axis] < grid->shape[axis]; start[axis] += BAND) {
        count[axis] = WEFT_MIN(BAND, grid->shape[axis] - start[axis]);
        WEFT_TRY(weft_grid_read(grid, start, count, band, err));
        for (int64_t n = 0; n < 2 * count[axis]; n++)
            sum += band[n] * band[n];
    }
    *out = sqrt(sum);
    return WEFT_OK;
}

static weft_status add_curves(const weft_grid *grid, const series *shown, weft_figure *figure,
                              weft_error *err)
{
    const bool is_vector = grid->rank != 3;
    if (grid->rank < 2 || grid->rank > 4 || (is_vector && grid->shape[1] != 3))
        return refuse_layout(err);
    double *band = WEFT_NEW(figure->arena, double, 2 * BAND);
    weft_panel *panel =
        weft_figure_add_panel(figure, WEFT_PANEL_CURVES, (weft_quantity){.name = "step", .is_index = true},
                              (weft_quantity){.name = shown->name, .unit = shown->unit});
    for (int c = 0; c < (is_vector ? 3 : 1); c++) {
        weft_pen pen = weft_pen_start(
            figure, panel, is_vector ? (const char *[]){"x", "y", "z"}[c] : shown->name, grid->shape[0]);
        pen.curve->style = grid->shape[0] < 4 ? WEFT_CURVE_DOTS : WEFT_CURVE_SOLID;
        for (int64_t step = 0; step < grid->shape[0]; step++) {
            double value;
            WEFT_TRY(read_norm(grid, step, c, band, &value, err));
            weft_pen_add(&pen, (double)step, value);
        }
    }
    return WEFT_OK;
}

typedef struct {
    weft_plot_numbers orbitals, keys;
    int *firsts; /* orbital of each atom, and their end */
    double *sum; /* [row][column][re, im] */
} gamma_matrix;

static weft_status sum_cells(const weft_grid *grid, int64_t step, gamma_matrix *matrix, double *band,
                             weft_error *err)
{
    const int64_t atoms = matrix->orbitals.count;
    const int *firsts = matrix->firsts;
    int64_t offset = 0;
    for (int64_t block = 0; block < matrix->keys.count / 5; block++) {
        const double *key = matrix->keys.values + 5 * block;
        if (!(key[0] >= 0 && key[0] < atoms && key[1] >= 0 && key[1] < atoms))
            return refuse_layout(err);
        const int *rows = firsts + (int)key[0], *columns = firsts + (int)key[1];
        const int width = columns[1] - columns[0], size = (rows[1] - rows[0]) * width;
        WEFT_TRY(weft_grid_read(grid, (int64_t[]){step, offset, 0}, (int64_t[]){1, size, 2}, band, err));
        for (int n = 0; n < 2 * size; n++)
            matrix->sum[2 * ((rows[0] + n / 2 / width) * firsts[atoms] + columns[0]) + n % (2 * width)] +=
                band[n];
        offset += size;
    }
    return WEFT_OK;
}

/* Adds nothing for a matrix that is too large to hold. */
static weft_status add_gamma_point(const char *path, const weft_grid *grid, const weft_view *view,
                                   weft_figure *figure, weft_error *err)
{
    gamma_matrix matrix;
    int64_t step;
    int size = 0;
    WEFT_TRY(weft_view_frame(view, grid->shape[0], &step, err));
    WEFT_TRY(weft_plot_numbers_read(figure->arena, path, "atoms/norb", &matrix.orbitals, err));
    WEFT_TRY(weft_plot_numbers_read(figure->arena, path, "blocks/key", &matrix.keys, err));
    matrix.firsts = WEFT_NEW(figure->arena, int, matrix.orbitals.count + 1);
    for (int64_t atom = 0; atom < matrix.orbitals.count; atom++) {
        if (!(matrix.orbitals.values[atom] >= 1 && size + matrix.orbitals.values[atom] <= MOST_ORBITALS))
            return WEFT_OK;
        matrix.firsts[atom + 1] = size += (int)matrix.orbitals.values[atom];
    }
    if (!size)
        return refuse_layout(err);
    matrix.sum = WEFT_NEW(figure->arena, double, (2 * size * size));
    WEFT_TRY(sum_cells(grid, step, &matrix, WEFT_NEW(figure->arena, double, (2 * size * size)), err));

    weft_panel *panel =
        weft_figure_add_panel(figure, WEFT_PANEL_SLICE, (weft_quantity){.name = "column", .is_index = true},
                              (weft_quantity){.name = "|H| summed over cells", .unit = "Ry"});
    panel->y = (weft_quantity){.name = "row", .is_index = true};
    weft_slice_start(figure, panel, size, size);
    for (int n = 0; n < size * size; n++)
        weft_slice_add(panel, n % size, n / size, hypot(matrix.sum[2 * n], matrix.sum[2 * n + 1]));
    weft_figure_add_remark(figure, "matrix of step %lld", (long long)step);
    return WEFT_OK;
}

static weft_status read_series(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                               weft_error *err)
{
    /* --frame is the step of H's matrix. J lets it pass, since the name "blocks" selects both. */
    const bool is_of_blocks = result->dataset[0] == 'b';
    WEFT_TRY(weft_view_of_curves(view, is_of_blocks, err));
    weft_grid grid;
    weft_status status = weft_grid_open(figure->arena, result->path, result->dataset, &grid, err);
    if (status == WEFT_OK && is_of_blocks && grid.rank == 3)
        status = add_gamma_point(result->path, &grid, view, figure, err);
    if (status == WEFT_OK)
        status = add_curves(&grid, result->details, figure, err);
    weft_grid_close(&grid);
    return status;
}

weft_status weft_find_integrals_results(weft_results *results, weft_error *err)
{
    (void)err;
    if (!weft_results_dataset(results, "atoms/nproj"))
        return WEFT_OK;
    for (size_t i = 0; i < WEFT_COUNT(all_series); i++) {
        weft_plot_result *result = weft_results_dataset(results, all_series[i].dataset);
        if (result) {
            result->read = read_series;
            result->details = &all_series[i];
        }
    }
    for (const char *const *label = (const char *const[]){"atoms/", "pairs/key", "pairs/offset", "blocks/key",
                                                          "blocks/offset", NULL};
         *label; label++)
        weft_results_mark_repeats(results, *label);
    return WEFT_OK;
}
