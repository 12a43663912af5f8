/* Nodal sources. A hard one sets E on its edges to the waveform; a soft one drives it through them in
 * amperes. */
#include <stdlib.h>

#include "stages/fdtd/edge_media.h"
#include "stages/fdtd/lower/lower.h"
#include "stages/fdtd/lower/patches.h"
#include "stages/fdtd/paint.h"

void weft_fdtd_lower_signals(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    if (model->nodal_source_count + model->wires.generator_count == 0)
        return;
    const weft_array form = {
        .type = builder->real, .rank = 2, .shape = {(int64_t)model->magnitude_count, model->steps}};
    const weft_array signals = weft_builder_table(builder->graph, "signals", form);
    for (int64_t m = 0; m < form.shape[0]; m++)
        for (int64_t n = 0; n < model->steps; n++)
            weft_table_put(&signals, m * model->steps + n,
                           weft_fdtd_magnitude_at(&model->magnitudes[m], (double)n * model->dt));
}

/* Painting visits every solid. Where that costs the lines together more than the box around them has cells,
 * the box is painted once; else `media` stays NULL. */
static void paint_around_lines(fdtd_builder *builder, fdtd_edge_media *around)
{
    const fdtd_model *model = builder->model;
    fdtd_box box = {0};
    double visits = 0, cells = 1;
    for (size_t s = 0; s < model->nodal_source_count; s++)
        for (size_t i = 0; i < model->nodal_sources[s].line_count; i++) {
            weft_fdtd_cover_nodes(&box, model->nodal_sources[s].lines[i].lo,
                                  model->nodal_sources[s].lines[i].hi);
            visits += (double)model->solid_count;
        }
    for (int axis = 0; axis < 3; axis++)
        cells *= box.hi[axis] - box.lo[axis];
    if (visits > cells && !weft_fdtd_edge_media_paint(model, box, around))
        weft_builder_need(builder->graph, NULL);
}

static int *paint_line(const fdtd_model *model, const fdtd_edge_media *around, fdtd_component e, fdtd_box box)
{
    if (!around->media[e.axis])
        return weft_fdtd_paint(model, e, box);
    const int64_t edges = weft_fdtd_box_count(box);
    int *media = calloc((size_t)edges + 1, sizeof *media), *cell = box.lo;
    for (int64_t edge = 0; media && edge < edges; edge++, cell[e.axis]++)
        media[edge] = around->media[e.axis][weft_fdtd_box_offset(&around->box, cell[0], cell[1], cell[2])];
    return media;
}

/* Says whether any edge of the line is driven. */
static bool add_line(fdtd_builder *builder, const fdtd_edge_media *around, const fdtd_interval *line,
                     bool is_hard, fdtd_patches *patches)
{
    const fdtd_model *model = builder->model;
    const fdtd_grid *grid = &model->grid;
    const fdtd_component e = {FDTD_E, line->axis};
    const fdtd_box box = weft_fdtd_box_overlap(
        weft_fdtd_samples_in(line, e),
        weft_fdtd_box_overlap(weft_fdtd_samples_inside(grid, e), weft_fdtd_samples_updated(grid, e)));
    int *media = weft_builder_need(builder->graph, paint_line(model, around, e, box));

    const int a = (e.axis + 1) % 3, b = (e.axis + 2) % 3;
    const double area =
        weft_fdtd_dual_step(&grid->axes[a], line->lo[a]) * weft_fdtd_dual_step(&grid->axes[b], line->lo[b]);
    const int edges = media ? (int)weft_fdtd_box_count(box) : 0;
    fdtd_box run = box;
    bool is_driven = false;
    for (int edge = 0; edge < edges; edge++) {
        if (edge + 1 < edges && media[edge + 1] == media[edge])
            continue;
        const double gain = weft_fdtd_coefficients(model, media[edge], FDTD_E).gain;
        run.hi[e.axis] = box.lo[e.axis] + edge + 1;
        is_driven |= !model->media[media[edge]].is_pec;
        if (!model->media[media[edge]].is_pec)
            weft_fdtd_patches_add(builder, patches, run, line->sign * (is_hard ? 1 : -gain / area));
        run.lo[e.axis] = run.hi[e.axis];
    }
    free(media);
    return is_driven;
}

/* Soft sources that play one file share their nodes. Hard ones keep their order. */
static bool acts_with(const fdtd_nodal_source *source, const fdtd_nodal_source *other)
{
    return source == other || (!source->is_hard && !other->is_hard && source->magnitude == other->magnitude);
}

static void add_source(fdtd_builder *builder, const fdtd_edge_media *around, const fdtd_nodal_source *source,
                       int axis, bool *is_driving)
{
    const fdtd_model *model = builder->model;
    const fdtd_nodal_source *end = model->nodal_sources + model->nodal_source_count;
    fdtd_patches patches = {.later_replaces = source->is_hard};
    for (const fdtd_nodal_source *other = source; other < end; other++)
        for (size_t i = 0; i < other->line_count && acts_with(source, other); i++)
            if (other->lines[i].axis == axis)
                is_driving[other - model->nodal_sources] |=
                    add_line(builder, around, &other->lines[i], source->is_hard, &patches);

    const char *field = weft_fdtd_field_name((fdtd_component){FDTD_E, axis});
    weft_fdtd_patches_finish(builder, &patches,
                             FDTD_TEXT(builder, "source%zu_%s_weight", source->index, field));
    for (size_t i = 0; i < patches.count; i++) {
        const char *weight = weft_fdtd_patch_weight(builder, &patches, i);
        const char *value = FDTD_TEXT(builder, "%s * signals[%zu, n]", weight, source->magnitude);
        if (!source->is_hard)
            value = FDTD_TEXT(builder, "%s + %s", field, value);
        else if (patches.table)
            value = FDTD_TEXT(builder, "where(%s != 0, %s, %s)", weight, value, field);
        weft_fdtd_add_map(builder, FDTD_TEXT(builder, "source%zu %s %zu", source->index, field, i),
                          &patches.items[i].box, field, value);
    }
    free(patches.items);
}

static void add_sources(fdtd_builder *builder, const fdtd_edge_media *around, bool is_hard, bool *is_driving)
{
    const fdtd_nodal_source *sources = builder->model->nodal_sources;
    for (size_t i = 0; i < builder->model->nodal_source_count; i++) {
        size_t leader = 0;
        while (!acts_with(&sources[leader], &sources[i]))
            leader++;
        for (int axis = 0; axis < 3 && leader == i && sources[i].is_hard == is_hard; axis++)
            add_source(builder, around, &sources[i], axis, is_driving);
    }
}

static void note_idle_source(fdtd_builder *builder, const fdtd_nodal_source *source)
{
    if (!builder->options->notify || builder->graph->status != WEFT_OK)
        return;
    weft_error note;
    weft_error_set(&note,
                   "%s: sources[%zu]: every edge is outside the grid, in a PEC wall or in PEC, so the source "
                   "does nothing",
                   weft_document_path(builder->graph->document), source->index);
    builder->options->notify(builder->options->listener, note.message);
}

void weft_fdtd_lower_nodal_sources(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    bool *is_driving =
        weft_builder_need(builder->graph, calloc(model->nodal_source_count + 1, sizeof *is_driving));
    if (!is_driving)
        return;
    fdtd_edge_media around = {0};
    paint_around_lines(builder, &around);
    add_sources(builder, &around, true, is_driving);
    add_sources(builder, &around, false, is_driving);
    for (size_t i = 0; i < model->nodal_source_count; i++)
        if (!is_driving[i] && model->nodal_sources[i].line_count > 0)
            note_idle_source(builder, &model->nodal_sources[i]);
    free(is_driving);
    weft_fdtd_edge_media_release(&around);
}
