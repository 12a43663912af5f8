#include "stages/cosmo/cosmo.h"

extern const char weft_kernels_cl_cosmo_slices_cl[];

const weft_stage weft_stage_cosmo_slices = {
    .name = "cosmo.slices",
    .summary = "Slices of a lightcone, blended from the periodic boxes at the two redshifts around them",
    .source = "cosmo/slices.cl",
    .text = weft_kernels_cl_cosmo_slices_cl,
    .entry = "slices",
    .ports =
        (const weft_port[]){
            {"slab", "One line of sight through the slices; 0 past the last", WEFT_WRITE, .whole_axes = 1},
            {"near", "That line in the box at the lower redshift", WEFT_READ, .whole_axes = 1},
            {"far", "And in the box at the higher one", WEFT_READ, .whole_axes = 1},
            {"far_share", "The far box's weight, for every slice of the lightcone", WEFT_READ,
             .whole_axes = 1},
            {"first", "The number of the slab's first slice", .mode = WEFT_READ},
            {"count", "How many slices it has", .mode = WEFT_READ},
            {0},
        },
};
