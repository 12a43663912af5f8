/* The columns of the tables that the front end writes and the bodies read. The front end includes this file too.
 *
 * A *bond* stands for all pairs with the same two species and the same offset d, or its opposite.
 * A *panel* holds the overlaps of one bond: [tile of orbitals][channel][part][re, im][orbital in the tile].
 * Its parts are Q alone, or Q, Qx, Qy and Qz. */
#define TILE 4
#define MOST_L 4
#define HARMONICS 25
#define MOST_ORDERS 48

/* The sums of an atom's orbitals are made in passes of equal size, few enough to stay in registers. */
#define MOST_ROWS 14
#define PASSES(orbitals) (((orbitals) + MOST_ROWS - 1) / MOST_ROWS)
#define ROWS(orbitals) (((orbitals) + PASSES(orbitals) - 1) / PASSES(orbitals))
/* The last pass overlaps the one before it. */
#define TOP_ROW(orbitals, pass) ((pass) + 1 < PASSES(orbitals) ? (pass) * ROWS(orbitals) : (orbitals) - ROWS(orbitals))

/* A grid is the radii that GRID_PROJECTORS radial projectors share. A task is a bond on one grid. */
#define GRID_PROJECTORS 2
#define TASK_GRID 0
#define TASK_FUNCTIONS 1 /* where the radial functions of its orbitals start */
#define TASK_POINTS 2    /* of each function; four zeros follow them */
#define TASK_BOND 3
#define TASK_L 4       /* of each projector; -1 for none */
#define TASK_CHANNEL 6 /* the first of each projector */
#define TASK_COLUMNS 8

/* The real numbers of a task: d, then these. */
#define SPHERE_RADIUS 3
#define SPHERE_INVERSE_SPACING 4
#define SPHERE_COLUMNS 5

#define BOND_MOMENTS 0 /* where its panels start, one for each term of the series */
#define BOND_TILES 1
#define BOND_CHANNELS 2
#define BOND_FIRST_ORBITAL 3 /* in tables over the orbitals of all species */
#define BOND_FIRST_CHANNEL 4 /* likewise */
#define BOND_PANEL 5         /* where the panels for d and for -d go; -1 if no pair has that offset */
#define BOND_COLUMNS 7

#define PAIR_PANEL 0
#define PAIR_ORBITALS 1
#define PAIR_CHANNELS 2
#define PAIR_OFFSET 3
#define PAIR_COLUMNS 4

/* Of two blocks that are each other's adjoints, one is listed. */
#define BLOCK_FIRST_COUPLE 0
#define BLOCK_END_COUPLE 1
#define BLOCK_HEIGHT 2
#define BLOCK_WIDTH 3
#define BLOCK_OFFSET 4
#define BLOCK_MIRROR 5 /* the adjoint's offset; -1 if it is the block itself */
#define BLOCK_COLUMNS 6

/* A couple is two pairs with the same projectors. */
#define COUPLE_LEFT 0
#define COUPLE_RIGHT 1
#define COUPLE_CHANNELS 2
#define COUPLE_COLUMNS 3
