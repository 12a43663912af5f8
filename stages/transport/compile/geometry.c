#include "stages/transport/compile/geometry.h"

#include <math.h>

static void index_tallies(transport_compiler *compiler)
{
    transport_model *model = compiler->model;
    compiler->cell_tallies = TRANSPORT_NEW(weft_ints, model->cells.count);
    compiler->cell_bins = TRANSPORT_NEW(weft_ints, model->cells.count);
    compiler->surface_tallies = TRANSPORT_NEW(weft_ints, model->surfaces.count);
    WEFT_EACH (n, model->tallies) {
        const transport_tally *tally = &model->tallies.items[n];
        WEFT_EACH (c, tally->cells) {
            TRANSPORT_PUSH(compiler->cell_tallies[tally->cells.items[c].cell], n);
            TRANSPORT_PUSH(compiler->cell_bins[tally->cells.items[c].cell], tally->cells.items[c].bin);
        }
        if (tally->surface >= 0)
            TRANSPORT_PUSH(compiler->surface_tallies[tally->surface], n);
        else if (tally->cells.count == 0)
            TRANSPORT_PUSH(compiler->global_tallies, n);
    }
}

static transport_box find_scene(const transport_compiler *compiler)
{
    transport_box scene = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int n = 0; n < compiler->surfaces.count; n++) {
        const transport_placed_surface *surface = weft_transport_placed(compiler, n);
        const shape_row *shape = weft_transport_shape(compiler, surface->shape);
        const transport_box bounds = weft_transport_bounds(shape, surface->constant);
        for (int a = 0; a < 3; a++) {
            if (!shape->is_torus && shape->square[a] == 0)
                continue;
            scene.low[a] = fmin(scene.low[a], isfinite(bounds.low[a]) ? bounds.low[a] : shape->centre[a]);
            scene.high[a] = fmax(scene.high[a], isfinite(bounds.high[a]) ? bounds.high[a] : shape->centre[a]);
        }
    }
    for (int a = 0; a < 3; a++) {
        const double margin = fmax(0.25 * (scene.high[a] - scene.low[a]), 0);
        scene.low[a] -= margin;
        scene.high[a] += margin;
    }
    return scene;
}

/* 1e-9 cm, unless the surfaces lie so far out that rounding would swallow it. */
static double choose_probe(const transport_box *scene)
{
    double probe = 1e-9;
    for (int a = 0; a < 3; a++)
        while (probe < 1e-14 * fmax(-scene->low[a], scene->high[a]))
            probe *= 10;
    return probe;
}

/* Where walls coincide, a boundary condition goes first, then a tally, then any surface, and last a face. */
static void rank_surfaces(transport_compiler *compiler)
{
    transport_model *model = compiler->model;
    const float probe = (float)compiler->tables->probe;
    compiler->leads = TRANSPORT_NEW(float, compiler->surfaces.count);
    for (int n = 0; n < compiler->surfaces.count; n++)
        compiler->leads[n] = 1.5f * probe;
    WEFT_EACH (n, compiler->marks) {
        const transport_mark *mark = &compiler->marks.items[n];
        float *lead = &compiler->leads[mark->placed];
        *lead = fmaxf(*lead, (mark->boundary == TRANSPORT_OPEN ? 3 : 4.5f) * probe);
    }
}

void weft_transport_compile_geometry(transport_tables *tables)
{
    transport_model *model = tables->model;
    transport_compiler compiler = {.model = model, .tables = tables};
    index_tallies(&compiler);
    const transport_program whole = weft_transport_flatten(&compiler);
    compiler.scene = find_scene(&compiler);
    tables->probe = choose_probe(&compiler.scene);
    rank_surfaces(&compiler);
    compiler.sides = TRANSPORT_NEW(int, whole.count);
    compiler.images = TRANSPORT_NEW(int, whole.count);
    compiler.numbers = TRANSPORT_NEW(double, 2 * whole.count);
    compiler.shape_counts = TRANSPORT_NEW(int, compiler.shapes.count);
    compiler.zones = TRANSPORT_NEW(int, compiler.outcomes.count);
    TRANSPORT_PUSH(tables->zones, (zone_row){0});
    weft_transport_partition(&compiler, whole);
}
