/* Maxwell's equations on a Yee grid: the stages, and the front end for semba-fdtd's input files. */
#ifndef WEFT_STAGES_FDTD_H
#define WEFT_STAGES_FDTD_H

#include "stages/case.h"

extern const weft_stage weft_stage_fdtd_update_e;
extern const weft_stage weft_stage_fdtd_update_h;
extern const weft_stage weft_stage_fdtd_cpml_e;
extern const weft_stage weft_stage_fdtd_cpml_h;
extern const weft_stage weft_stage_fdtd_mur;
extern const weft_stage weft_stage_fdtd_face_sums;
extern const weft_stage weft_stage_fdtd_geometric_mean;

#define WEFT_FDTD_STAGES                                                                                    \
    &weft_stage_fdtd_update_e, &weft_stage_fdtd_update_h, &weft_stage_fdtd_cpml_e, &weft_stage_fdtd_cpml_h, \
        &weft_stage_fdtd_mur, &weft_stage_fdtd_face_sums, &weft_stage_fdtd_geometric_mean,

extern const weft_front_end weft_front_end_fdtd;

#endif
