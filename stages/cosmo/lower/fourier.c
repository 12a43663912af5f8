/* Wavenumbers, windows and transforms. The Nyquist index has a positive wavenumber, and is never zeroed. */
#include <inttypes.h>
#include <math.h>

#include "stages/cosmo/lower/lower.h"

void weft_cosmo_lower_wavenumbers(const cosmo_graph *graph, const cosmo_grid *grid)
{
    const double across = 2 * M_PI / graph->model->box_length, along = across / graph->model->aspect;
    const weft_array kx = weft_cosmo_table(graph, TEXT("%s_kx", grid->name), graph->real, (size_t)grid->side);
    const weft_array kz =
        weft_cosmo_table(graph, TEXT("%s_kz", grid->name), graph->real, (size_t)grid->depth / 2 + 1);
    for (int64_t m = 0; m < grid->side; m++)
        weft_table_put(&kx, m, across * (double)(2 * m > grid->side ? m - grid->side : m));
    for (int64_t m = 0; 2 * m <= grid->depth; m++)
        weft_table_put(&kz, m, along * (double)m);
}

json_t *weft_cosmo_spectral_map(const cosmo_graph *graph, const char *name, const cosmo_grid *grid,
                                const char *target, const char *value)
{
    json_t *map = weft_builder_map(graph->builder, name, target, value);
    weft_cosmo_let(graph, map, "kx", TEXT("%s_kx[i]", grid->name));
    weft_cosmo_let(graph, map, "ky", TEXT("%s_kx[j]", grid->name));
    weft_cosmo_let(graph, map, "kz", TEXT("%s_kz[k]", grid->name));
    weft_cosmo_let(graph, map, "k2", "kx * kx + ky * ky + " COSMO_TINY_K2 " + kz * kz");
    return map;
}

json_t *weft_cosmo_octant_map(const cosmo_graph *graph, const char *name, const char *value)
{
    const cosmo_grid *fine = &graph->model->fine;
    weft_cosmo_field(graph, name, &(cosmo_grid){.side = fine->side / 2 + 1, .depth = fine->depth / 2 + 1});
    return weft_cosmo_spectral_map(graph, name, fine, name, value);
}

const char *weft_cosmo_octant_at(const cosmo_graph *graph, const char *name, const char *x, const char *y)
{
    const int64_t side = graph->model->fine.side;
    return TEXT("%s[min(%s, %" PRId64 " - (%s)), min(%s, %" PRId64 " - (%s)), k]", name, x, side, x, y, side,
                y);
}

void weft_cosmo_let_top_hat(const cosmo_graph *graph, json_t *map, const char *radius)
{
    weft_cosmo_let(graph, map, "x2", TEXT("k2 * %s * %s", radius, radius));
    weft_cosmo_let(graph, map, "x", "sqrt(x2)");
    /* The closed form cancels at small x. */
    weft_cosmo_let(graph, map, "series",
                   "1 - x2 * (1/10 - x2 * (1/280 - x2 * (1/15120 - x2 * (1/1330560 - x2 * (1/172972800)))))");
    weft_cosmo_let(graph, map, "top_hat", "where(x < 0.5, series, 3 * (sin(x) - x * cos(x)) / (x * x2))");
}

void weft_cosmo_scale(const cosmo_graph *graph, json_t *transform, double scale)
{
    weft_builder_set(graph->builder, transform, "scale", json_real(scale));
}

json_t *weft_cosmo_transform(const cosmo_graph *graph, const char *from, const char *to, cosmo_axes axes,
                             cosmo_direction direction)
{
    json_t *node = weft_builder_fft(graph->builder, to, from, to, direction == COSMO_FORWARD);
    json_t *list = weft_builder_set(graph->builder, node, "axes", json_array());
    for (int axis = 0; axis < 3; axis++)
        if (axes >> axis & 1)
            weft_builder_append(graph->builder, list, json_integer(axis));
    weft_cosmo_scale(graph, node, 1);
    return node;
}

const char *weft_cosmo_forward(const cosmo_graph *graph, const char *from, const char *to,
                               const cosmo_grid *grid)
{
    weft_cosmo_spectrum(graph, to, grid);
    weft_cosmo_scale(graph, weft_cosmo_transform(graph, from, to, COSMO_ALL_AXES, COSMO_FORWARD),
                     1 / weft_cosmo_grid_cells(grid));
    return to;
}
