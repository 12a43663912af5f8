/* Probes. In the loop, each trace is a few sums over thin boxes, each into its own row of samples[row, step].
 * After the loop, a probe's table adds those rows up. */
#include <stdlib.h>
#include <string.h>

#include "stages/fdtd/lower/lower.h"
#include "stages/fdtd/lower/patches.h"

/* A bulk current with more sums than this loops over its planes, so that its code does not grow with them. */
enum { MOST_UNROLLED_SUMS = 32 };

/* Where a probe's sums go: row first + sum * traces + trace. */
typedef struct {
    fdtd_builder *builder;
    const fdtd_probe *probe;
    int first;
} sample_rows;

static void add_sum(const sample_rows *rows, int sum, int trace, fdtd_box box, const char *of)
{
    const int row = rows->first + sum * (int)rows->probe->trace_count + trace;
    weft_fdtd_add_reduce(rows->builder,
                         FDTD_TEXT(rows->builder, "%s %d", rows->probe->dataset, row - rows->first), &box,
                         "sum", of, FDTD_TEXT(rows->builder, "samples[%d, n]", row));
}

/* These three return the number of sums in a trace. */
static int sample_point(const sample_rows *rows)
{
    const fdtd_probe *probe = rows->probe;
    fdtd_box cell = {0};
    for (int axis = 0; axis < 3; axis++)
        cell = weft_fdtd_box_plane(cell, axis, probe->intervals->lo[axis]);
    for (int t = 0; t < (int)probe->trace_count; t++)
        add_sum(rows, 0, t, cell,
                weft_fdtd_field_name((fdtd_component){probe->field, probe->traces[t].axis}));
    return 1;
}

static int sample_line(const sample_rows *rows)
{
    const fdtd_probe *probe = rows->probe;
    int sums = 0;
    for (int axis = 0; axis < 3; axis++) {
        const fdtd_component e = {FDTD_E, axis};
        const char *field = weft_fdtd_field_name(e);
        fdtd_patches legs = {0};
        for (const fdtd_interval *leg = probe->intervals; leg < probe->intervals + probe->interval_count;
             leg++)
            if (leg->axis == axis)
                weft_fdtd_patches_add(rows->builder, &legs, weft_fdtd_samples_in(leg, e), leg->sign);
        weft_fdtd_patches_finish(rows->builder, &legs,
                                 FDTD_TEXT(rows->builder, "%s_%s_weight", probe->dataset, field));
        for (size_t i = 0; i < legs.count; i++)
            add_sum(rows, sums++, 0, legs.items[i].box,
                    FDTD_TEXT(rows->builder, "%s * %s / %s", weft_fdtd_patch_weight(rows->builder, &legs, i),
                              field, weft_fdtd_inverse_step(rows->builder, FDTD_H, axis)));
        free(legs.items);
    }
    return sums;
}

/* One or more sides of the loop of H around a bulk current, in its first plane. */
typedef struct {
    fdtd_box box;
    const char *sum;
} loop_part;

typedef struct {
    loop_part parts[4];
    int count;
    bool is_shifted; /* by the index `plane` of a loop over the planes */
} current_loop;

static void add_side(const fdtd_builder *builder, current_loop *loop, fdtd_box box, int sign,
                     const char *term)
{
    loop_part *part = loop->parts;
    while (part < loop->parts + loop->count && memcmp(&part->box, &box, sizeof box) != 0)
        part++;
    if (part == loop->parts + loop->count)
        loop->parts[loop->count++] = (loop_part){box, FDTD_TEXT(builder, "%s%s", sign < 0 ? "-" : "", term)};
    else
        part->sum = FDTD_TEXT(builder, "%s %c %s", part->sum, sign < 0 ? '-' : '+', term);
}

/* The two sides that face each other along the axis `across`. */
static void add_sides(const sample_rows *rows, current_loop *loop, fdtd_box edges, int across)
{
    const int normal = rows->probe->traces->axis, along = 3 - normal - across;
    const int upper = edges.hi[across] - 1, lower = edges.lo[across] - 1;
    const fdtd_box stored = rows->builder->stored;
    /* A long offset along an outer axis would widen the skew of tiles, so then each side has its own sum. */
    const bool share_a_sum = (upper - lower == 1 || across == 2) && upper < stored.hi[across];

    for (int side = 0; side < 2; side++) {
        const int index = side ? lower : upper, home = share_a_sum ? upper : index;
        if (index < stored.lo[across] || index >= stored.hi[across])
            continue;
        const char *indices[3];
        for (int axis = 0; axis < 3; axis++)
            indices[axis] = weft_fdtd_index(rows->builder, axis, axis == across ? index - home : 0);
        if (loop->is_shifted)
            indices[normal] = FDTD_TEXT(rows->builder, "%s + plane", indices[normal]);
        add_side(rows->builder, loop, weft_fdtd_box_overlap(weft_fdtd_box_plane(edges, across, home), stored),
                 (side ? -1 : 1) * (across == (normal + 1) % 3 ? 1 : -1),
                 FDTD_TEXT(rows->builder, "h%c[%s, %s, %s] / %s", 'x' + along, indices[0], indices[1],
                           indices[2], weft_fdtd_inverse_step(rows->builder, FDTD_E, along)));
    }
}

static current_loop find_loop(const sample_rows *rows, bool is_shifted)
{
    const fdtd_probe *probe = rows->probe;
    const int normal = probe->traces->axis;
    fdtd_box edges;
    for (int axis = 0; axis < 3; axis++) {
        edges.lo[axis] = probe->intervals->lo[axis];
        edges.hi[axis] = weft_fdtd_top(probe->intervals, axis) + 1;
    }
    edges = weft_fdtd_box_overlap(
        edges, weft_fdtd_samples_inside(&rows->builder->model->grid, (fdtd_component){FDTD_E, normal}));
    edges = weft_fdtd_box_plane(edges, normal, probe->traces->plane);

    current_loop loop = {.is_shifted = is_shifted};
    add_sides(rows, &loop, edges, (normal + 1) % 3);
    add_sides(rows, &loop, edges, (normal + 2) % 3);
    return loop;
}

static int sample_bulk_current(const sample_rows *rows)
{
    fdtd_builder *builder = rows->builder;
    const fdtd_probe *probe = rows->probe;
    const int planes = (int)probe->trace_count;
    current_loop loop = find_loop(rows, false);
    if (planes * loop.count <= MOST_UNROLLED_SUMS) {
        for (int t = 0; t < planes; t++)
            for (int p = 0; p < loop.count; p++)
                add_sum(rows, p, t,
                        weft_fdtd_box_plane(loop.parts[p].box, probe->traces->axis, probe->traces[t].plane),
                        loop.parts[p].sum);
        return loop.count;
    }

    loop = find_loop(rows, true);
    json_t *outer = builder->graph->nodes;
    weft_builder_loop(builder->graph, FDTD_TEXT(builder, "%s planes", probe->dataset),
                      FDTD_TEXT(builder, "%d", planes), "plane");
    for (int p = 0; p < loop.count; p++)
        weft_fdtd_add_reduce(builder, FDTD_TEXT(builder, "%s %d", probe->dataset, p), &loop.parts[p].box,
                             "sum", loop.parts[p].sum,
                             FDTD_TEXT(builder, "samples[%d + plane, n]", rows->first + p * planes));
    builder->graph->nodes = outer;
    return loop.count;
}

static void add_table(const sample_rows *rows, int sums)
{
    fdtd_builder *builder = rows->builder;
    const char *name = rows->probe->dataset;
    const int traces = (int)rows->probe->trace_count;
    weft_builder_buffer(
        builder->graph, name,
        (weft_array){.type = builder->real, .rank = 2, .shape = {traces, builder->model->steps}});
    weft_builder_output(builder->graph, name);

    const char *total = "";
    for (int sum = 0; sum < sums; sum++)
        total = FDTD_TEXT(builder, "%s%ssamples[%s, j]", total, sum ? " + " : "",
                          weft_fdtd_index(builder, 0, rows->first + sum * traces));
    weft_builder_map(builder->graph, name, name, total);
}

void weft_fdtd_lower_probes(fdtd_builder *builder, json_t *after_loop)
{
    const fdtd_model *model = builder->model;
    json_t *in_loop = builder->graph->nodes;
    sample_rows rows = {.builder = builder};
    for (rows.probe = model->probes; rows.probe < model->probes + model->probe_count; rows.probe++) {
        if (rows.probe->type == FDTD_WIRE_PROBE)
            continue;
        const int sums = rows.probe->type == FDTD_POINT  ? sample_point(&rows)
                         : rows.probe->type == FDTD_LINE ? sample_line(&rows)
                                                         : sample_bulk_current(&rows);
        builder->graph->nodes = after_loop;
        add_table(&rows, sums);
        builder->graph->nodes = in_loop;
        rows.first += sums * (int)rows.probe->trace_count;
    }
    if (rows.first > 0)
        weft_builder_buffer(
            builder->graph, "samples",
            (weft_array){.type = builder->real, .rank = 2, .shape = {rows.first, model->steps}});
}
