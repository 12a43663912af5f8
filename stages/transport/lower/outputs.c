/* The datasets of result.h5, laid out as MC/DC does it, or by OpenMC's filters. */
#include <math.h>

#include "stages/transport/lower/lower.h"

typedef struct {
    transport_lowering *self;
    WEFT_LIST(double) constants;
} layout;

static void add_dataset(transport_lowering *self, const char *path, const char *buffer, int start,
                        const int *shape, int rank)
{
    weft_builder *graph = &self->graph;
    json_t *entry = weft_builder_append(
        graph, json_object_get(graph->root, "outputs"),
        json_pack("{sssssis[]}", "dataset", path, "buffer", buffer, "start", start, "shape"));
    for (int axis = 0; axis < rank; axis++)
        weft_builder_append(graph, json_object_get(entry, "shape"), json_integer(shape[axis]));
}

static void add_estimate(transport_lowering *self, const char *start_of_path, int bin, weft_ints shape)
{
    transport_model *model = self->model;
    add_dataset(self, TRANSPORT_TEXT("%smean", start_of_path), "mean", bin, shape.items, shape.count);
    add_dataset(self, TRANSPORT_TEXT("%ssdev", start_of_path), "sdev", bin, shape.items, shape.count);
}

/* A count of 0 gives a scalar. */
static void add_constant(layout *file, const char *path, const double *values, int count)
{
    transport_model *model = file->self->model;
    add_dataset(file->self, path, "constants", file->constants.count, &count, count > 0);
    for (int n = 0; n < WEFT_MAX(count, 1); n++)
        TRANSPORT_PUSH(file->constants, values[n]);
}

static void add_grid(layout *file, const transport_tally *tally, const char *name, transport_grid grid,
                     const double *fallback)
{
    transport_model *model = file->self->model;
    if (grid.count > 0 || fallback)
        add_constant(file, TRANSPORT_TEXT("tallies/%s/grid/%s", tally->name, name),
                     grid.count > 0 ? grid.edges : fallback, WEFT_MAX(grid.count, 1) + 1);
}

static void add_tally(layout *file, const transport_tally *tally, int first_bin)
{
    transport_model *model = file->self->model;
    for (int n = 0; n < tally->score_count; n++)
        add_estimate(file->self, TRANSPORT_TEXT("tallies/%s/%s/", tally->name, tally->score_names[n]),
                     first_bin + n * tally->bins, tally->shape);
    if (model->has_openmc_layout)
        return;
    add_grid(file, tally, "mu", tally->grids[AXIS_MU], (const double[]){-1, 1});
    add_grid(file, tally, "azi", tally->grids[AXIS_AZIMUTH], (const double[]){-acos(-1), acos(-1)});
    add_grid(file, tally, "energy", tally->energy, (const double[]){-1, 1e10});
    add_grid(file, tally, "time", tally->grids[AXIS_TIME], (const double[]){0, 1e10});
    for (int a = 0; a < 3; a++)
        add_grid(file, tally, TRANSPORT_TEXT("%c", 'x' + a), tally->grids[a], NULL);
}

/* bank_capacity is left out, as no bit of the file may depend on it. */
static void add_settings(layout *file)
{
    transport_model *model = file->self->model;
    for (int kind = 0; kind < TRANSPORT_SETTINGS; kind++)
        if (kind != TRANSPORT_CAPACITY && weft_transport_has_setting(model, kind))
            add_constant(file, TRANSPORT_TEXT("settings/%s", weft_transport_setting_names[kind]),
                         &model->settings[kind].real, 0);
    if (model->census.edges)
        add_constant(file, "settings/census_time", model->census.edges, model->census.count + 1);
}

static void add_geometry(layout *file)
{
    transport_model *model = file->self->model;
    const transport_slice slice = weft_transport_lower_slice(file->self);
    add_dataset(file->self, "geometry/slice", "slice", 0, slice.cells, 2);
    for (int a = 0; a < 3; a++)
        add_constant(file, TRANSPORT_TEXT("geometry/%c", 'x' + a),
                     (const double[]){slice.low[a], slice.high[a]}, a == slice.normal ? 0 : 2);
    WEFT_EACH (n, model->materials)
        add_constant(file, TRANSPORT_TEXT("geometry/materials/%s", model->materials.items[n].name),
                     &(double){n}, 0);
}

void weft_transport_lower_outputs(transport_lowering *self)
{
    layout file = {.self = self};
    WEFT_EACH (n, self->model->tallies)
        add_tally(&file, &self->model->tallies.items[n], self->tables->first_bins[n]);
    if (self->model->eigenmode_place) {
        weft_builder_output(&self->graph, "k_cycle");
        add_estimate(self, "k_", TOTAL_YIELD, (weft_ints){0});
        add_estimate(self, "global_tally/neutron/", TOTAL_DENSITY, (weft_ints){0});
    }
    weft_builder_output(&self->graph, "lost_particles");
    add_settings(&file);
    add_geometry(&file);
    weft_transport_table(self, "constants", file.constants.items, file.constants.count);
}
