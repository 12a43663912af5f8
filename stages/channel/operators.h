/* The grid along y and its compact five-point operators (Luchini and Quadrio, J. Comput. Phys. 211, 2006).
 * Point 0 is the lower ghost, and point 1 the lower wall. */
#ifndef WEFT_CHANNEL_OPERATORS_H
#define WEFT_CHANNEL_OPERATORS_H

#include "stages/channel/model.h"

enum { CHANNEL_STENCIL = 5 };
enum { CHANNEL_D0, CHANNEL_D1, CHANNEL_D2, CHANNEL_D4, CHANNEL_OPERATORS };
/* What channel.mean_flow finds of a plane average. */
enum { CHANNEL_LOWER_SLOPE, CHANNEL_UPPER_SLOPE, CHANNEL_INTEGRAL, CHANNEL_FORCING, CHANNEL_SUMMARY };

typedef struct {
    double y;
    double weight; /* in the integral from wall to wall */
    /* D1 f = D0 f', D2 f = D0 f'' and D4 f = D0 f'''' on the five points around this one. At a wall or a
     * ghost, D1 alone: the slope there from the five points at that end. */
    double stencils[CHANNEL_OPERATORS][CHANNEL_STENCIL];
    /* This row of D0 = LU: two multiples of earlier rows, 1 / the pivot, and two entries of U over it. */
    double factors[CHANNEL_STENCIL];
} channel_point;

/* Fills weft_channel_points(model) zeroed points. False if they are too close to tell apart. */
bool weft_channel_operators_fill(const channel_model *model, channel_point *points);

#endif
