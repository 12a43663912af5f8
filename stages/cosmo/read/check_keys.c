/* How the keys fit together. Also works out what follows from them: the grids' depths, the lightcone's nodes.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "stages/cosmo/collapse.h"
#include "stages/cosmo/read/reader.h"

enum { LONGEST_AXIS = 16384, MOST_NODES = 10000, MOST_SLICES = 1000000 };

static weft_status set_depth(const cosmo_reader *reader, cosmo_grid *grid, const char *key)
{
    const double aspect = reader->model->aspect, depth = aspect * (double)grid->side;
    if (fabs(depth - round(depth)) > 1e-6 || depth < 0.5)
        return weft_cosmo_refuse(reader, "NON_CUBIC_FACTOR",
                                 "%.15g times %s = %" PRId64 " is %.15g, which is no whole number of cells",
                                 aspect, key, grid->side, depth);
    grid->depth = llround(depth);
    return WEFT_OK;
}

static weft_status check_grids(const cosmo_reader *reader)
{
    cosmo_model *model = reader->model;
    const bool has_fine = weft_cosmo_has_key(reader, "DIM");
    const double side = has_fine ? (double)model->fine.side : 3 * (double)model->coarse.side;
    if (side < (double)model->coarse.side)
        return weft_cosmo_refuse(reader, "DIM", "must be at least HII_DIM = %" PRId64 ", got %.0f",
                                 model->coarse.side, side);
    if (side * fmax(model->aspect, 1) > LONGEST_AXIS)
        return weft_cosmo_refuse(reader,
                                 side <= LONGEST_AXIS ? "NON_CUBIC_FACTOR"
                                 : has_fine           ? "DIM"
                                                      : "HII_DIM",
                                 "a fine grid of %.0f x %.0f x %.0f cells needs %.4g GiB of memory for each "
                                 "field, and an axis may have "
                                 "at most %d cells",
                                 side, side, side * model->aspect,
                                 pow(side, 3) * model->aspect *
                                     (double)weft_type_size(reader->options->real) * 0x1p-30,
                                 LONGEST_AXIS);
    model->fine = (cosmo_grid){.name = "fine", .side = (int64_t)side};
    model->coarse.name = "coarse";
    WEFT_TRY(set_depth(reader, &model->coarse, "HII_DIM"));
    WEFT_TRY(set_depth(reader, &model->fine, "DIM"));
    model->aspect = (double)model->fine.depth / side;
    return WEFT_OK;
}

static weft_status check_redshifts(const cosmo_reader *reader)
{
    const cosmo_model *model = reader->model;
    const weft_json list = weft_cosmo_key(reader, "redshifts");
    for (size_t n = 0; n < model->redshifts.count; n++) {
        const weft_json item = weft_json_item(&list, n);
        if (model->redshifts.values[n] >= model->initial_redshift)
            return weft_fail_at(reader->err, &item, "must be below INITIAL_REDSHIFT = %.15g, got %.15g",
                                model->initial_redshift, model->redshifts.values[n]);
    }
    return WEFT_OK;
}

static weft_status place_nodes(const cosmo_reader *reader)
{
    const cosmo_model *model = reader->model;
    cosmo_list *nodes = &reader->model->nodes;
    nodes->values = calloc(MOST_NODES, sizeof *nodes->values);
    if (!nodes->values)
        return weft_fail(reader->err, WEFT_NO_MEMORY, "cannot allocate the lightcone's nodes");
    double z = nodes->values[nodes->count++] = model->min_redshift;
    while (z < model->max_redshift && nodes->count < MOST_NODES)
        z = nodes->values[nodes->count++] = (1 + z) * model->node_factor - 1;
    if (z < model->max_redshift)
        return weft_cosmo_refuse(reader, "ZPRIME_STEP_FACTOR", "%.15g gives more than %d nodes",
                                 model->node_factor, MOST_NODES);
    if (z >= model->initial_redshift)
        return weft_cosmo_refuse(reader, "max_redshift",
                                 "%.15g needs a node at z = %g, which is not below INITIAL_REDSHIFT = %.15g",
                                 model->max_redshift, z, model->initial_redshift);
    if (!(weft_cosmo_slice_count(model) <= MOST_SLICES))
        return weft_cosmo_refuse(reader, "max_redshift", "%.15g needs %.0f slices; the most is %d",
                                 model->max_redshift, weft_cosmo_slice_count(model), MOST_SLICES);
    return WEFT_OK;
}

static weft_status check_edges(const cosmo_reader *reader)
{
    const cosmo_list *edges = &reader->model->k_edges;
    if (edges->count == 1)
        return weft_cosmo_refuse(reader, "power_k_edges", "a bin needs two edges, got only %.15g",
                                 edges->values[0]);
    for (size_t n = 1; n < edges->count; n++)
        if (edges->values[n] <= edges->values[n - 1])
            return weft_cosmo_refuse(reader, "power_k_edges", "must increase, but %.15g follows %.15g",
                                     edges->values[n], edges->values[n - 1]);
    return WEFT_OK;
}

static weft_status check_lightest_sources(const cosmo_reader *reader, const cosmo_list *redshifts)
{
    const cosmo_model *model = reader->model;
    const bool is_constant = model->sources.model == COSMO_CONSTANT_EFFICIENCY;
    const double sphere = weft_cosmo_sphere_mass(&model->universe, weft_cosmo_smallest_radius(model));
    for (size_t n = 0; n < redshifts->count; n++) {
        const double z = redshifts->values[n], lightest = weft_cosmo_lightest_source(model, z);
        if (!(lightest < fmin(sphere, COSMO_HEAVIEST_SOURCE)))
            return weft_cosmo_refuse(reader, is_constant ? "ION_Tvir_MIN" : "M_TURN",
                                     "%.15g makes the lightest source %.4g solar masses at z = %g, which "
                                     "must be below the %.4g of the "
                                     "smallest filter",
                                     is_constant ? model->sources.log_virial_temperature
                                                 : model->sources.log_turnover,
                                     lightest, z, fmin(sphere, COSMO_HEAVIEST_SOURCE));
    }
    return WEFT_OK;
}

static weft_status check_ionisation(const cosmo_reader *reader)
{
    const cosmo_model *model = reader->model;
    const cosmo_outputs *wanted = &model->outputs;
    const double bubble = model->sources.largest_bubble, smallest = weft_cosmo_smallest_radius(model);
    if (model->sources.filter == COSMO_SHARP_K && bubble > model->box_length / 3)
        return weft_cosmo_refuse(reader, "R_BUBBLE_MAX",
                                 "must be at most BOX_LEN / 3 = %g with the sharp-k filter, got %.15g",
                                 model->box_length / 3, bubble);
    if (weft_cosmo_largest_radius(model) <= 1.1 * smallest)
        return weft_cosmo_refuse(
            reader, "R_BUBBLE_MAX",
            "%.15g makes the largest filter radius %g Mpc, which must exceed 1.1 times the "
            "smallest, %g Mpc for this BOX_LEN and HII_DIM",
            bubble, weft_cosmo_largest_radius(model), smallest);
    for (int field = COSMO_NEUTRAL_FRACTION; field < COSMO_FIELDS; field++) {
        if (wanted->boxes[field] || wanted->spectra[field])
            WEFT_TRY(check_lightest_sources(reader, &model->redshifts));
        if (wanted->lightcones[field])
            WEFT_TRY(check_lightest_sources(reader, &model->nodes));
    }
    return WEFT_OK;
}

static weft_status check_halos(const cosmo_reader *reader)
{
    const cosmo_model *model = reader->model;
    if (model->redshifts.count != 1)
        return weft_cosmo_refuse(reader, "redshifts", "halos are sampled at one redshift, got %zu",
                                 model->redshifts.count);
    if (model->lightest_halo >= weft_cosmo_cell_mass(model))
        return weft_cosmo_refuse(reader, "SAMPLER_MIN_MASS",
                                 "must be below the mass of a coarse cell, %.6g, got %.15g",
                                 weft_cosmo_cell_mass(model), model->lightest_halo);
    return WEFT_OK;
}

weft_status weft_cosmo_check_keys(cosmo_reader *reader)
{
    const cosmo_model *model = reader->model;
    const cosmo_outputs *wanted = &model->outputs;
    if (model->universe.omega_b >= model->universe.omega_m)
        return weft_cosmo_refuse(reader, "OMb", "must be below OMm = %.15g, got %.15g",
                                 model->universe.omega_m, model->universe.omega_b);
    if (weft_cosmo_has_key(reader, "max_redshift") && model->max_redshift <= model->min_redshift)
        return weft_cosmo_refuse(reader, "max_redshift", "must be above min_redshift = %.15g, got %.15g",
                                 model->min_redshift, model->max_redshift);
    WEFT_TRY(check_edges(reader));
    if (weft_cosmo_has_key(reader, "HII_DIM"))
        WEFT_TRY(check_grids(reader));
    if (wanted->any_box_or_spectrum || wanted->any_halos)
        WEFT_TRY(check_redshifts(reader));
    if (wanted->any_lightcone)
        WEFT_TRY(place_nodes(reader));
    if (wanted->any_ionisation)
        WEFT_TRY(check_ionisation(reader));
    return wanted->any_halos ? check_halos(reader) : WEFT_OK;
}
