/* A density and its displacements from their spectrum, one to each pass of a loop.
 *
 * Keeping every r-th point of an axis is the same as adding up the r modes that are alike on the coarse grid.
 * So where the grids' ratio is whole, x and y are folded first, and the transform is r^2 times smaller. The z
 * axis is transformed at full length and then sampled, which leaves the Nyquist plane to the transform's own
 * rule. */
#include <inttypes.h>

#include "stages/cosmo/lower/lower.h"

/* The aliases along y are written out. */
enum { MOST_ALIASES = 16, KINDS = COSMO_ITSELF + 1 };

typedef struct {
    const char *spectrum, *pass;
    const char *weights; /* [pass, kind]: 1 for the kind that a pass makes */
    const cosmo_grid *from, *to;
} projection_loop;

void weft_cosmo_lower_cell_window(const cosmo_graph *graph)
{
    weft_cosmo_let_top_hat(graph, weft_cosmo_octant_map(graph, "cell_window", "top_hat"),
                           NUMBER(COSMO_CELL_RADIUS * weft_cosmo_cell_length(graph->model)));
}

/* The mode at the indices x and y, times 1 or i k_a / k^2. */
static const char *weighted_mode(const cosmo_graph *graph, const projection_loop *loop, json_t *map,
                                 int alias, const char *x, const char *y)
{
    const char *weight = TEXT("%s[%s,", loop->weights, loop->pass), *ky = TEXT("ky%d", alias);
    weft_cosmo_let(graph, map, "kx", TEXT("%s_kx[%s]", loop->from->name, x));
    weft_cosmo_let(graph, map, "kz", TEXT("%s_kz[k]", loop->from->name));
    weft_cosmo_let(graph, map, ky, TEXT("%s_kx[%s]", loop->from->name, y));
    weft_cosmo_let(graph, map, TEXT("slope%d", alias),
                   TEXT("(%s 0] * kx + %s 1] * %s + %s 2] * kz) / (kx * kx + %s * %s + " COSMO_TINY_K2
                        " + kz * kz)",
                        weight, weight, ky, weight, ky, ky));
    const char *mode = TEXT("complex(%s 3], slope%d) * %s[%s, %s, k]", weight, alias, loop->spectrum, x, y);
    return loop->from->side == loop->to->side
               ? mode
               : TEXT("%s * %s", mode, weft_cosmo_octant_at(graph, "cell_window", x, y));
}

static int alias_count(const projection_loop *loop)
{
    int count = loop->from->side % loop->to->side ? 1 : MOST_ALIASES;
    while (count > 1 && loop->from->side / loop->to->side % count)
        count--;
    return count;
}

static const char *fold(const cosmo_graph *graph, const projection_loop *loop, const cosmo_grid *folded_grid)
{
    weft_builder *builder = graph->builder;
    const int aliases = alias_count(loop);
    const char *folded = weft_cosmo_spectrum(graph, TEXT("%s_folded", loop->pass), folded_grid);
    const char *x = "i", *sum = NULL;
    json_t *outside = builder->nodes;
    if (aliases > 1) {
        const char *alias = TEXT("%s_alias", loop->pass);
        weft_builder_map(builder, "no aliases yet", folded, "complex(0, 0)");
        weft_builder_loop(builder, "aliases along x", TEXT("%d", aliases), alias);
        x = TEXT("i + %" PRId64 " * %s", folded_grid->side, alias);
        sum = folded;
    }
    json_t *map = weft_builder_node(builder, folded, "map");
    for (int alias = 0; alias < aliases; alias++) {
        const char *term =
            weighted_mode(graph, loop, map, alias, x, TEXT("j + %" PRId64, folded_grid->side * alias));
        sum = sum ? TEXT("%s + %s", sum, term) : term;
    }
    weft_builder_define(builder, map, "set", folded, sum);
    builder->nodes = outside;
    return folded;
}

/* The nearest fine index, halves rounded up. */
static const char *sampled_index(const cosmo_graph *graph, const char *index, int64_t fine, int64_t coarse)
{
    if (fine % coarse == 0)
        return fine == coarse ? index : TEXT("%" PRId64 " * %s", fine / coarse, index);
    return TEXT("floor((%" PRId64 " * %s + %" PRId64 ") / %" PRId64 ")", 2 * fine, index, coarse, 2 * coarse);
}

static const char *project_one(const cosmo_graph *graph, const projection_loop *loop, const char *name)
{
    const cosmo_grid *to = loop->to;
    const cosmo_grid folded_grid = {.side = loop->from->side / alias_count(loop), .depth = loop->from->depth};
    const char *folded = fold(graph, loop, &folded_grid);
    const char *lines = loop->from->side == to->side ? name : TEXT("%s_lines", loop->pass);
    weft_cosmo_transform(graph, folded, folded, COSMO_ALONG_X, COSMO_INVERSE);
    weft_cosmo_transform(graph, folded, weft_cosmo_field(graph, lines, &folded_grid), COSMO_IN_PLANES,
                         COSMO_INVERSE);
    if (lines == name)
        return name;
    weft_cosmo_new_field(graph, name, to,
                         TEXT("%s[%s, %s, %s]", lines, sampled_index(graph, "i", folded_grid.side, to->side),
                              sampled_index(graph, "j", folded_grid.side, to->side),
                              sampled_index(graph, "k", folded_grid.depth, to->depth)));
    return name;
}

void weft_cosmo_project(const cosmo_graph *graph, const char *name, const char *spectrum,
                        const cosmo_grid *from, const cosmo_grid *to, cosmo_projections wanted)
{
    weft_builder *builder = graph->builder;
    int kinds[KINDS], count = 0;
    for (int kind = 0; kind < KINDS; kind++)
        if (wanted.names[kind])
            kinds[count++] = kind;
    if (!count)
        return;
    const char *pass = TEXT("%s_part", name);
    const projection_loop loop = {spectrum, pass, TEXT("%s_weights", pass), from, to};
    const weft_array weights =
        weft_builder_table(builder, loop.weights, (weft_array){graph->real, 2, {count, KINDS}, NULL});

    json_t *outside = builder->nodes;
    weft_builder_loop(builder, name, TEXT("%d", count), pass);
    const char *made =
        project_one(graph, &loop, count == 1 ? wanted.names[kinds[0]] : TEXT("%s_field", pass));
    for (int n = 0; n < count; n++) {
        weft_table_put(&weights, n * KINDS + kinds[n], 1);
        if (count > 1)
            weft_builder_set(builder, weft_cosmo_new_field(graph, wanted.names[kinds[n]], to, made), "when",
                             json_sprintf("%s == %d", pass, n));
    }
    builder->nodes = outside;
}
