/* The excursion set: a cell is ionised if, at any filter radius, the sources around it make a photon for each
 * atom. */
#include <math.h>
#include <stdlib.h>

#include "stages/cosmo/collapse.h"
#include "stages/cosmo/lower/lower.h"

/* Entries of the collapsed fraction's table from an empty sphere to a collapsed one, at the least. */
enum { HEIGHT_STEPS = 512 };

/* Below this the whole box keeps its relic ionisation. */
static const double least_photons = 1e-5;
/* A height past which erfc is 0 for the table. */
static const double vanishing_height = 10;

typedef struct {
    const cosmo_epochs *epochs;
    const gsl_spline *variance;
    double radii[COSMO_MOST_RADII];
    int radius_count;
    const char *radius; /* the loop's index */
    size_t entries;     /* in one row of the table */
    bool is_constant;   /* then the table has one row, and otherwise one for each radius */
} excursion;

static double photons_per_atom(const cosmo_graph *graph, const excursion *set, double z)
{
    return weft_cosmo_efficiency(graph->model) * weft_cosmo_mean_fraction(graph->model, set->variance, z);
}

/* Gives the least and the greatest scale of the height, at the redshifts that have sources. */
static void lower_photons(const cosmo_graph *graph, const excursion *set, double *least, double *greatest)
{
    const cosmo_epochs *epochs = set->epochs;
    const weft_array table =
        weft_cosmo_table(graph, OWN("mean_photons"), graph->real, epochs->redshifts->count);
    for (size_t n = 0; n < epochs->redshifts->count; n++) {
        const double z = epochs->redshifts->values[n], photons = photons_per_atom(graph, set, z);
        if (photons < least_photons)
            continue;
        weft_cosmo_put(graph, &table, n, photons);
        *least = fmin(*least, weft_cosmo_height_scale(graph->model, set->variance, z, set->radii[0]));
        *greatest = fmax(*greatest, weft_cosmo_height_scale(graph->model, set->variance, z,
                                                            set->radii[set->radius_count - 1]));
    }
}

/* Gives the step in height. */
static double lower_fraction_table(const cosmo_graph *graph, excursion *set)
{
    const cosmo_epochs *epochs = set->epochs;
    double least = INFINITY, greatest = 0;
    lower_photons(graph, set, &least, &greatest);
    const double range = COSMO_COLLAPSE_DENSITY + 1;
    const double highest = set->is_constant ? vanishing_height : range * greatest;
    const double step = set->is_constant ? highest / (8 * HEIGHT_STEPS)
                        : greatest > 0   ? range * least / HEIGHT_STEPS
                                         : 1;
    set->entries = (size_t)fmin(highest / step, 1e5) + 2;

    const size_t rows = set->is_constant ? 1 : (size_t)set->radius_count;
    const weft_array table = weft_cosmo_table(graph, OWN("log_fraction"), graph->real, rows * set->entries);
    double *logs = weft_builder_need(graph->builder, calloc(set->entries, sizeof *logs));
    for (size_t row = 0; logs && row < rows; row++) {
        weft_cosmo_log_fractions(graph->model, set->variance, set->radii[row], step, set->entries, logs);
        for (size_t n = 0; n < set->entries; n++)
            weft_cosmo_put(graph, &table, row * set->entries + n, logs[n]);
    }
    free(logs);
    return step;
}

static void lower_tables(const cosmo_graph *graph, excursion *set)
{
    const cosmo_epochs *epochs = set->epochs;
    const size_t count = (size_t)set->radius_count;
    const double step = lower_fraction_table(graph, set);
    const weft_array scales = weft_builder_table(
        graph->builder, OWN("entries_per_density"),
        (weft_array){graph->real, 2, {(int64_t)epochs->redshifts->count, set->radius_count}, NULL});
    for (size_t n = 0; n < epochs->redshifts->count * count; n++)
        weft_cosmo_put(graph, &scales, n,
                       weft_cosmo_height_scale(graph->model, set->variance,
                                               epochs->redshifts->values[n / count], set->radii[n % count]) /
                           step);
    /* The last radius stands for the cell itself, unless cells are smaller than it. */
    const weft_array radii = weft_cosmo_table(graph, OWN("filter_radius"), graph->real, count);
    for (size_t n = 0; n < count; n++)
        weft_cosmo_put(graph, &radii, n,
                       n + 1 == count && weft_cosmo_cell_length(graph->model) >= 1 ? 0 : set->radii[n]);
}

static void lower_filter(const cosmo_graph *graph, const excursion *set, const char *spectrum)
{
    const cosmo_epochs *epochs = set->epochs;
    const cosmo_grid *coarse = &graph->model->coarse;
    const char *filtered = weft_cosmo_spectrum(graph, OWN("filtered_spectrum"), coarse);
    const char *radius = TEXT("%s[%s]", OWN("filter_radius"), set->radius);
    const bool is_sharp = graph->model->sources.filter == COSMO_SHARP_K;
    json_t *map = weft_cosmo_spectral_map(
        graph, filtered, coarse, filtered,
        TEXT("%s * %s", is_sharp ? "(k2 * reach * reach <= 1)" : "top_hat", spectrum));
    if (is_sharp)
        weft_cosmo_let(graph, map, "reach", TEXT("0.413566994 * %s", radius));
    else
        weft_cosmo_let_top_hat(graph, map, radius);
    weft_cosmo_transform(graph, filtered, weft_cosmo_field(graph, OWN("filtered"), coarse), COSMO_ALL_AXES,
                         COSMO_INVERSE);
}

/* A radius's photons are known only after the sum over the box, so the next pass takes them into the peak. */
static void lower_lookup(const cosmo_graph *graph, const excursion *set)
{
    const cosmo_epochs *epochs = set->epochs;
    const char *table = OWN("log_fraction"), *fraction = OWN("fraction"), *peak = OWN("peak_photons");
    const double collapsed = COSMO_COLLAPSE_DENSITY * (set->is_constant ? 1 : 0.99);
    json_t *map = weft_builder_map(
        graph->builder, fraction, fraction,
        TEXT("where(local >= %s, 1, exp(below + (place - step) * (gather(%s, entry + 1) - below)))",
             NUMBER(collapsed), table));
    weft_builder_define(graph->builder, map, "set", peak,
                        TEXT("max(%s, %s * %s)", peak, OWN("gain"), fraction));
    weft_cosmo_let(graph, map, "local", TEXT("max(%s, " COSMO_LEAST_DENSITY ")", OWN("filtered")));
    weft_cosmo_let(graph, map, "place",
                   TEXT("max(%s - local, 0) * %s[%s, %s]", NUMBER(COSMO_COLLAPSE_DENSITY),
                        OWN("entries_per_density"), epochs->index, set->radius));
    weft_cosmo_let(graph, map, "step", TEXT("min(floor(place), %zu)", set->entries - 2));
    weft_cosmo_let(graph, map, "entry",
                   TEXT("step + %zu * %s", set->is_constant ? 0 : set->entries, set->radius));
    weft_cosmo_let(graph, map, "below", TEXT("gather(%s, entry)", table));
}

static double relic_neutral_fraction(const cosmo_model *model, double z)
{
    (void)model;
    return 1 - (1.65e-4 + 1.5e-6 * z - 1e-8 * z * z);
}

/* A cell whose sources would weigh less than this, in photons for each atom of a mean cell, has none. */
static double least_source(const cosmo_model *model, double z)
{
    return weft_cosmo_efficiency(model) * weft_cosmo_lightest_source(model, z) / 5 /
           weft_cosmo_cell_mass(model);
}

static void lower_neutral_fraction(const cosmo_graph *graph, const excursion *set, double least_fraction)
{
    const cosmo_epochs *epochs = set->epochs;
    const double efficiency = weft_cosmo_efficiency(graph->model);
    const char *local = weft_cosmo_cell_length(graph->model) >= 1
                            ? OWN("density")
                            : TEXT("max(%s, " COSMO_LEAST_DENSITY ")", OWN("filtered"));
    json_t *map = weft_cosmo_new_field(
        graph, OWN("neutral_fraction"), &graph->model->coarse,
        TEXT("where(%s[%s] == 0, %s, where(max(%s, floored) > 1, 0, 1 - has_sources * min(floored, %s)))",
             OWN("mean_photons"), epochs->index,
             weft_cosmo_by_epoch(graph, epochs, "relic_neutral_fraction", relic_neutral_fraction),
             OWN("peak_photons"), NUMBER(efficiency)));
    weft_cosmo_let(graph, map, "photons", TEXT("%s * %s", OWN("gain"), OWN("fraction")));
    weft_cosmo_let(graph, map, "floored",
                   TEXT("max(photons, %s)", NUMBER(set->is_constant ? 0 : efficiency * least_fraction)));
    weft_cosmo_let(graph, map, "has_sources",
                   TEXT("photons * (1 + %s) >= %s", local,
                        weft_cosmo_by_epoch(graph, epochs, "least_source", least_source)));
}

static void lower_excursion(const cosmo_graph *graph, excursion *set)
{
    weft_builder *builder = graph->builder;
    const cosmo_epochs *epochs = set->epochs;
    const cosmo_grid *coarse = &graph->model->coarse;
    const double least_fraction = weft_cosmo_least_fraction(graph->model, set->variance);
    const char *gain = weft_cosmo_scalar(graph, OWN("gain"), graph->real);
    const char *sum = weft_cosmo_scalar(graph, OWN("fraction_sum"), WEFT_F64);
    const char *mean_photons = TEXT("%s[%s]", OWN("mean_photons"), epochs->index);
    lower_tables(graph, set);
    const char *spectrum = weft_cosmo_forward(graph, OWN("density"), OWN("density_spectrum"), coarse);
    weft_cosmo_new_field(graph, OWN("peak_photons"), coarse, "0");
    weft_cosmo_new_field(graph, OWN("fraction"), coarse, "0");

    json_t *outside = builder->nodes;
    json_t *loop = weft_builder_loop(builder, "filter radii", TEXT("%d", set->radius_count), set->radius);
    weft_builder_set(builder, loop, "when", json_sprintf("%s > 0", mean_photons));
    lower_filter(graph, set, spectrum);
    lower_lookup(graph, set);
    weft_builder_reduce(builder, sum, "sum", OWN("fraction"), sum);
    weft_builder_map(builder, gain, gain,
                     TEXT("%s / max(%s / %s, %s)", mean_photons, sum, NUMBER(weft_cosmo_grid_cells(coarse)),
                          NUMBER(fmax(least_fraction, 1e-24))));
    builder->nodes = outside;
    lower_neutral_fraction(graph, set, least_fraction);
}

void weft_cosmo_lower_ionisation(const cosmo_graph *graph, const cosmo_epochs *epochs)
{
    gsl_spline *variance =
        weft_builder_need(graph->builder, weft_cosmo_source_variance(graph->model, epochs->redshifts));
    if (!variance)
        return;
    excursion set = {.epochs = epochs,
                     .variance = variance,
                     .radius = OWN("radius"),
                     .is_constant = graph->model->sources.model == COSMO_CONSTANT_EFFICIENCY};
    set.radius_count = weft_cosmo_radii(graph->model, set.radii);
    lower_excursion(graph, &set);
    gsl_spline_free(variance);
}
