/* The one list of built-in stages, in the order in which `weft stages` shows them. */
#include "stages/case.h"
#include "stages/fdtd/fdtd.h"

const weft_stage *const weft_builtin_stages[] = {
    &weft_stage_fdtd_update_e,
    &weft_stage_fdtd_update_h,
    &weft_stage_fdtd_cpml_e,
    &weft_stage_fdtd_cpml_h,
    &weft_stage_fdtd_mur,
    &weft_stage_fdtd_face_sums,
    &weft_stage_fdtd_geometric_mean,
    NULL,
};
