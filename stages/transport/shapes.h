/* Surfaces as shapes plus constants: making them, moving them between frames, and bounding them. */
#ifndef WEFT_TRANSPORT_SHAPES_H
#define WEFT_TRANSPORT_SHAPES_H

#include "stages/transport/model.h"

typedef struct {
    double low[3], high[3];
} transport_box;

extern const transport_frame weft_transport_same_frame;
extern const double weft_transport_axes[3][3];

/* False, and `out` as it was, for a vector of zeros. */
bool weft_transport_normalise(const double *vector, double *out);
/* Rz(c) Ry(b) Rx(a), for [a, b, c] in degrees. */
void weft_transport_rotation(const double *degrees, double matrix[3][3]);
/* The frame that is `inner` seen from `outer`. */
transport_frame weft_transport_compose(const transport_frame *outer, const transport_frame *inner);
/* A direction of the frame, in the coordinates around it. */
void weft_transport_turn_out(const transport_frame *frame, const double *vector, double *out);

/* These set the shape and the constant, and refuse what is no surface. */
void weft_transport_plane(transport_model *model, transport_surface *surface, const double *normal,
                          double constant);
/* `axis` is NULL for a sphere. */
void weft_transport_round(transport_model *model, transport_surface *surface, const double *centre,
                          const double *axis, double radius);
void weft_transport_cone(transport_model *model, transport_surface *surface, const double *apex, int axis,
                         double tangent_squared);
void weft_transport_torus(transport_model *model, transport_surface *surface, const double *centre,
                          const double *axis, double major, double minor);
/* Of x^2, y^2, z^2, yz, xz, xy, x, y, z and 1. */
void weft_transport_quadric(transport_model *model, transport_surface *surface, const double *coefficients);

/* Rewrites a surface of the frame in the coordinates around it. A plane gets a normal of unit length whose
 * first component is positive; the result says whether that swapped its sides. */
bool weft_transport_move_out(const transport_frame *frame, shape_row *shape, double *constant);
/* The side that holds all of the box: 0 for -, 1 for +, or -1 if that is not certain. */
int weft_transport_side_of_box(const shape_row *shape, double constant, const transport_box *box);
/* Infinite along the axes on which the surface is not known to end. */
transport_box weft_transport_bounds(const shape_row *shape, double constant);

#endif
