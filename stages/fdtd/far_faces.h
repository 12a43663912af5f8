/* The faces of a far-field box, and how their Fourier sums are stored. Each side of the box counts as two
 * faces, one for each tangential E. */
#ifndef WEFT_FDTD_FAR_FACES_H
#define WEFT_FDTD_FAR_FACES_H

#include "stages/fdtd/wave_box.h"

enum {
    FDTD_FAR_FACES = 12,
    FDTD_FAR_TERMS = 4, /* of a sum along a face, that one node adds */
};

typedef struct {
    fdtd_wave_face samples;
    int axes[2]; /* the grid's, along which the stored face runs */
} fdtd_far_face;

/* Sums are stored as [face, extents[0], extents[1], width], with zeros beyond a face's own samples. */
typedef struct {
    int extents[2]; /* multiples of FDTD_FAR_TERMS */
    int width;      /* the real parts at each frequency, then the imaginary parts, then padding */
} fdtd_far_layout;

/* Face 4 c + 2 turn + side holds E along c, and its normal is (c + 1 + turn) % 3. It may be empty. */
fdtd_far_face weft_fdtd_far_face(const fdtd_interval *nodes, int index);
fdtd_far_layout weft_fdtd_far_layout(const fdtd_far_field *far);
/* The least count from this one on that fills whole vectors. */
int weft_fdtd_whole_vectors(int count);

#endif
