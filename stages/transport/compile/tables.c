#include "stages/transport/compile/tables.h"

#include <math.h>
#include <string.h>

/* With one batch, histories that run together have a copy of the bins each. This many bins in all keep a pass
 * worth its launch and the copies in the cache. */
enum { BINS_OF_COPIES = 1 << 18, MOST_COPIES = 1 << 13 };

int weft_transport_add_legs(transport_tables *tables, const transport_motion *motion,
                            const transport_frame *frame)
{
    transport_model *model = tables->model;
    if (motion->count == 0)
        return 0;
    const int first = tables->legs.count;
    leg_row leg = {0};
    for (int n = 0; n < motion->count; n++) {
        leg.end = leg.start + motion->durations[n];
        weft_transport_turn_out(frame, motion->velocities + 3 * n, leg.velocity);
        TRANSPORT_PUSH(tables->legs, leg);
        for (int a = 0; a < 3; a++)
            leg.shift[a] += leg.velocity[a] * motion->durations[n];
        leg.start = leg.end;
    }
    leg.end = INFINITY;
    memset(leg.velocity, 0, sizeof leg.velocity);
    TRANSPORT_PUSH(tables->legs, leg);
    return first;
}

static void compile_times(transport_tables *tables)
{
    transport_model *model = tables->model;
    double end = model->eigenmode_place ? INFINITY : model->settings[TRANSPORT_TIME_BOUNDARY].real;
    WEFT_EACH (n, model->tallies) {
        const transport_grid *time = &model->tallies.items[n].grids[AXIS_TIME];
        end = time->count > 0 ? fmin(end, time->edges[time->count]) : end;
    }
    for (int n = 0; model->census.edges && n <= model->census.count && model->census.edges[n] < end; n++)
        TRANSPORT_PUSH(tables->step_ends, model->census.edges[n]);
    TRANSPORT_PUSH(tables->step_ends, end);
    tables->common.end_time = end;
    tables->has_time = isfinite(tables->step_ends.items[0]);
    WEFT_EACH (n, model->surfaces)
        tables->has_time |= model->surfaces.items[n].motion.count > 0;
}

static int count_copies(const transport_model *model, int bins)
{
    if (model->eigenmode_place || model->settings[TRANSPORT_BATCHES].whole > 1)
        return 1;
    int copies = 2;
    while (copies < MOST_COPIES && (copies < 4 || (int64_t)copies * bins < BINS_OF_COPIES) &&
           (int64_t)copies * bins < TRANSPORT_MOST_BINS / 2)
        copies *= 2;
    return copies;
}

static void list_edges(transport_model *model)
{
    WEFT_EACH (n, model->tallies) {
        for (int a = 0; a < TALLY_AXES; a++)
            weft_transport_list_edges(model, &model->tallies.items[n].grids[a]);
        weft_transport_list_edges(model, &model->tallies.items[n].energy);
    }
    for (int a = 0; a < 3; a++)
        weft_transport_list_edges(model, &model->windows.mesh.axes[a]);
}

void weft_transport_compile(transport_model *model, transport_tables *tables)
{
    list_edges(model);
    *tables = (transport_tables){.model = model, .common.roulette = model->roulette};
    TRANSPORT_PUSH(tables->legs, (leg_row){.end = INFINITY});
    compile_times(tables);
    weft_transport_compile_tallies(tables);
    weft_transport_compile_physics(tables);
    weft_transport_compile_geometry(tables);
    tables->copies = count_copies(model, tables->common.bin_count);
}
