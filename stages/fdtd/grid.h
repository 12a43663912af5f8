/* The Yee grid: where each component's samples lie. Indices are the input's, so an absorbing layer below the
 * grid has negative ones. E along c lies on the edge that leaves its node along +c, and H along c on the face
 * normal to c whose lowest corner is its node. */
#ifndef WEFT_FDTD_GRID_H
#define WEFT_FDTD_GRID_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define FDTD_EPS0 8.8541878176e-12
#define FDTD_MU0 (4e-7 * M_PI)
#define FDTD_C (1 / sqrt(FDTD_EPS0 * FDTD_MU0))
#define FDTD_Z0 sqrt(FDTD_MU0 / FDTD_EPS0)

typedef enum { FDTD_E, FDTD_H } fdtd_field;
typedef enum { FDTD_LOWER, FDTD_UPPER } fdtd_side;

typedef struct {
    fdtd_field field;
    int axis;
} fdtd_component;

/* Half-open. */
typedef struct {
    int lo[3], hi[3];
} fdtd_box;

/* Two nodes of the input, sorted along each axis; both belong to it. */
typedef struct {
    int lo[3], hi[3];
    int dimensions; /* 0 for a point, up to 3 for a volume */
    int axis;       /* of a line, or a surface's normal */
    int sign;       /* of a line's direction, or a surface's normal */
} fdtd_interval;

typedef enum { FDTD_PEC, FDTD_PMC, FDTD_PERIODIC, FDTD_MUR, FDTD_PML } fdtd_border_type;

typedef struct {
    fdtd_border_type type;
    int layers; /* 0 but for a PML */
    double order, reflection;
} fdtd_border;

typedef struct {
    int cells;
    double *steps;
    double origin; /* the position of node 0 */
    double *nodes; /* distances from node 0 */
    bool is_uniform;
    fdtd_border borders[2];
} fdtd_axis;

typedef struct {
    fdtd_axis axes[3];
} fdtd_grid;

fdtd_interval weft_fdtd_interval(const int from[3], const int to[3]);
/* The last index that the interval covers along an axis, where probes and plane waves end. */
int weft_fdtd_top(const fdtd_interval *interval, int axis);

int64_t weft_fdtd_box_count(fdtd_box box);
bool weft_fdtd_box_holds(const fdtd_box *box, const int cell[3]);
fdtd_box weft_fdtd_box_overlap(fdtd_box one, fdtd_box other);
/* The box with its range along one axis replaced by a single index. */
fdtd_box weft_fdtd_box_plane(fdtd_box box, int axis, int index);
/* The position of a sample in a C-order array that covers the box. */
int64_t weft_fdtd_box_offset(const fdtd_box *box, int i, int j, int k);

/* Whether the component's samples lie half a cell off the nodes along an axis. */
bool weft_fdtd_is_staggered(fdtd_component component, int axis);
/* The wall at a node's index, or NULL. */
const fdtd_border *weft_fdtd_wall_at(const fdtd_axis *axis, int node);
/* Outside the grid the end cell repeats. */
double weft_fdtd_step(const fdtd_axis *axis, int cell);
double weft_fdtd_dual_step(const fdtd_axis *axis, int node);
double weft_fdtd_position(const fdtd_axis *axis, int index, bool is_staggered);

/* The component's samples in the closed box of an interval. */
fdtd_box weft_fdtd_samples_in(const fdtd_interval *interval, fdtd_component component);
/* Its samples between the walls, and on them. */
fdtd_box weft_fdtd_samples_inside(const fdtd_grid *grid, fdtd_component component);
/* Those that a step updates: with the absorbing layers, without the PEC walls. */
fdtd_box weft_fdtd_samples_updated(const fdtd_grid *grid, fdtd_component component);
/* What each field's buffer covers: every component's samples, and the ghosts outside the walls. */
fdtd_box weft_fdtd_samples_stored(const fdtd_grid *grid);

#endif
