#include "stages/cosmo/model.h"

#include <math.h>
#include <stdlib.h>

const char *const weft_cosmo_field_names[COSMO_FIELDS] = {"density", "velocity_z", "neutral_fraction",
                                                          "brightness_temp"};
const char *const weft_cosmo_halo_columns[COSMO_HALO_COLUMNS] = {"halo_masses", "halo_coords",
                                                                 "perturbed_halo_coords"};

void weft_cosmo_model_release(cosmo_model *model)
{
    json_decref(model->input);
    weft_cosmo_power_release(&model->power);
    free(model->linear_k.values);
    free(model->linear_mass.values);
    free(model->redshifts.values);
    free(model->nodes.values);
    free(model->k_edges.values);
}

double weft_cosmo_grid_cells(const cosmo_grid *grid)
{
    return (double)grid->side * (double)grid->side * (double)grid->depth;
}

double weft_cosmo_cell_length(const cosmo_model *model)
{
    return model->box_length / (double)model->coarse.side;
}

double weft_cosmo_cell_mass(const cosmo_model *model)
{
    return weft_cosmo_mean_density(&model->universe) * pow(weft_cosmo_cell_length(model), 3);
}

void weft_cosmo_wavenumber_range(const cosmo_model *model, double *lowest, double *highest)
{
    const double across = 2 * M_PI / model->box_length, along = across / model->aspect;
    *lowest = model->fine.depth > 1 ? fmin(across, along) : across;
    *highest = hypot(M_SQRT2 * across * floor(0.5 * (double)model->fine.side),
                     along * floor(0.5 * (double)model->fine.depth));
}

double weft_cosmo_slice_count(const cosmo_model *model)
{
    const double length = weft_cosmo_distance(&model->universe, model->max_redshift) -
                          weft_cosmo_distance(&model->universe, model->min_redshift);
    return floor(length / weft_cosmo_cell_length(model)) + 2;
}
