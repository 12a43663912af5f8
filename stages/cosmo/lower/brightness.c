/* The 21-cm brightness temperature [mK] of gas whose spin temperature is far above the CMB's. */
#include <math.h>

#include "stages/cosmo/lower/lower.h"

static double mean_brightness(const cosmo_model *model, double z)
{
    const double h2 = pow(model->universe.h, 2);
    return 27 * model->universe.omega_b * h2 / 0.023 *
           sqrt(0.15 / (model->universe.omega_m * h2) * (1 + z) / 10);
}

static double hubble_time(const cosmo_model *model, double z)
{
    return 1 / weft_cosmo_hubble(&model->universe, z);
}

/* (dv_z / dz) / H */
static const char *lower_gradient(const cosmo_graph *graph, const cosmo_epochs *epochs)
{
    const cosmo_grid *coarse = &graph->model->coarse;
    const char *lines = weft_cosmo_spectrum(graph, OWN("velocity_lines"), coarse);
    const char *slopes = weft_cosmo_spectrum(graph, OWN("gradient_lines"), coarse);
    weft_cosmo_scale(graph,
                     weft_cosmo_transform(graph, OWN("velocity_z"), lines, COSMO_ALONG_Z, COSMO_FORWARD),
                     1 / (double)coarse->depth);
    weft_builder_map(graph->builder, slopes, slopes,
                     TEXT("complex(0, coarse_kz[k] * %s) * %s",
                          weft_cosmo_by_epoch(graph, epochs, "hubble_time", hubble_time), lines));
    weft_cosmo_transform(graph, slopes, weft_cosmo_field(graph, OWN("gradient"), coarse), COSMO_ALONG_Z,
                         COSMO_INVERSE);
    return OWN("gradient");
}

void weft_cosmo_lower_brightness(const cosmo_graph *graph, const cosmo_epochs *epochs)
{
    const char *cap = NUMBER(graph->model->gradient_cap);
    const char *value =
        TEXT("%s * %s * (1 + %s)", weft_cosmo_by_epoch(graph, epochs, "mean_brightness", mean_brightness),
             OWN("neutral_fraction"), OWN("density"));
    if (graph->model->gradient_cap > 0)
        value = TEXT("%s / (1 + min(max(%s, -%s), %s))", value, lower_gradient(graph, epochs), cap, cap);
    weft_cosmo_new_field(graph, OWN("brightness_temp"), &graph->model->coarse, value);
}
