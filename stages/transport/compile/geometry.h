/* The geometry compiler. All universes and lattices are written out, in the root's coordinates, as one
 * branching program that tells the cell of any point. Space is then cut into boxes, in each of which little
 * is left of the program, so a step costs the same in a geometry of any size and depth. */
#ifndef WEFT_TRANSPORT_COMPILE_GEOMETRY_H
#define WEFT_TRANSPORT_COMPILE_GEOMETRY_H

#include "stages/transport/compile/tables.h"

/* Shapes 0 to 2 are the planes at rest that are normal to an axis. Surfaces of one shape do not meet, and the
 * + side of one lies in the + side of any with a larger constant. */
enum { TRANSPORT_AXIS_SHAPES = 3 };

typedef struct {
    double constant;
    int shape, unused;
} transport_placed_surface;

/* A target is a branch of the same program that comes earlier, or ~outcome. Outcome 0 is no cell. */
typedef struct {
    int surface;
    int next[2];
    short level;  /* of its universe or lattice */
    bool is_kept; /* a crossing matters even if both sides have the same target */
} transport_branch;

/* Part of the compiler's list of branches, from whose start its targets count. */
typedef struct {
    int first, count, start;
} transport_program;

/* A surface of a cell that has a boundary condition or a tally. */
typedef struct {
    int placed, given; /* its numbers in the compiler and in the model */
    bool is_swapped;   /* the given + side is the placed - side */
    transport_boundary boundary;
} transport_mark;

/* One instance of a cell that has marks or tallies. */
typedef struct {
    int outer; /* the next such around it, or -1 */
    int cell;
    int first_mark, end_mark;
} transport_instance;

typedef struct {
    int material, instance;
} transport_outcome;

typedef struct {
    transport_model *model;
    transport_tables *tables;
    weft_catalogue shapes, surfaces, outcomes, motions;
    weft_ints first_legs; /* of each motion */
    WEFT_LIST(transport_branch) branches;
    WEFT_LIST(transport_mark) marks;
    WEFT_LIST(transport_instance) instances;
    weft_ints *cell_tallies, *cell_bins, *surface_tallies; /* for each cell and surface of the model */
    weft_ints global_tallies;
    transport_box scene; /* around the curved surfaces, or their centres where they do not end */
    int64_t rows_before_probing;

    /* Scratch: by branch of the longest program, by shape, and by outcome. */
    int *sides, *images;
    double *numbers;
    int *shape_counts;
    int *zones;
    float *leads; /* by surface */
} transport_compiler;

/* flatten.c */

transport_program weft_transport_flatten(transport_compiler *compiler);

/* program.c. A new program goes to the end of the branches, which the caller cuts back when it is done. */

const transport_branch *weft_transport_branches(const transport_compiler *compiler,
                                                transport_program program);
const transport_placed_surface *weft_transport_placed(const transport_compiler *compiler, int surface);
const shape_row *weft_transport_shape(const transport_compiler *compiler, int shape);
/* Planes that are closer than this are one. */
double weft_transport_tolerance(double position);
transport_program weft_transport_within_box(transport_compiler *compiler, transport_program program,
                                            const transport_box *box);
transport_program weft_transport_on_side(transport_compiler *compiler, transport_program program, int surface,
                                         int side);
/* Gives the number of shapes, and the one that most branches test. */
int weft_transport_count_shapes(transport_compiler *compiler, transport_program program, int *commonest);
/* Sorts the first `count` of the compiler's numbers. */
double weft_transport_median(transport_compiler *compiler, int count);

/* partition.c */

void weft_transport_partition(transport_compiler *compiler, transport_program program);

/* zones.c */

/* Adds the box with its tests and zones. */
void weft_transport_add_box(transport_compiler *compiler, transport_program program,
                            const transport_box *box);

#endif
