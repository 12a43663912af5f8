/* The box in which a plane wave's total field lives. Its nodes run from the interval's lo to its top. */
#ifndef WEFT_FDTD_WAVE_BOX_H
#define WEFT_FDTD_WAVE_BOX_H

#include "stages/fdtd/model.h"

/* The samples of one tangential E on one face. */
typedef struct {
    int normal;
    fdtd_side side;
    int e_axis, h_axis; /* the two tangential axes */
    fdtd_box box;
} fdtd_wave_face;

enum { FDTD_MOST_WAVE_FACES = 12 };

/* Returns how many it lists. A face on or beyond its wall is absent; the others are clipped to the grid. */
int weft_fdtd_wave_faces(const fdtd_grid *grid, const fdtd_plane_wave *wave,
                         fdtd_wave_face faces[FDTD_MOST_WAVE_FACES]);
/* One axis's share of the time that the wave takes to reach a sample, from the corner where it starts. */
double weft_fdtd_wave_delay(const fdtd_grid *grid, const fdtd_plane_wave *wave, int axis, int index,
                            bool is_staggered);

#endif
