/* How a plan is shared among ranks. docs/cluster.md has the method.
 *
 *   home    the box of a buffer that a rank keeps current between launches; without homes, all keep all of it
 *   reach   a box that a rank's part of a launch may touch: it is fetched before, and handed back if written
 *   window  what a rank stores of a buffer: its home and the reaches near it
 *   frame   room for far reaches, such as those of a transposition, which pass through it in rounds
 *
 * Every rank has the same plan and the same kernels. */
#ifndef WEFT_PLAN_SHARES_H
#define WEFT_PLAN_SHARES_H

#include "plan/passes.h"

enum {
    WEFT_NEAR_SHIFT = 2, /* no stored cell lies this close to a seam */
    WEFT_EVERY_RANK = -1,
    WEFT_EACH_ITS_SHARE = -2,
    WEFT_WINDOWS = -1, /* in place of a round */
};

/* In the positions by which tasks are cut. */
typedef struct {
    int64_t lo[WEFT_TILE_AXES], hi[WEFT_TILE_AXES];
} weft_rows;

/* Rank r has part r / parts[1] along axes[0], and part r % parts[1] along axes[1]. Later ranks have none. */
typedef struct {
    int parts[2], axes[2];
    int64_t *at[2]; /* where each part starts, and the last ends; the first and the last are open */
} weft_cuts;

/* Index n lies at n - origin, or one period earlier if n >= seam: a window may go round the end of an axis.
 */
typedef struct {
    int64_t origin[WEFT_MAX_RANK], seam[WEFT_MAX_RANK];
} weft_corner;

/* Its shape is the same on all ranks, so that kernels have the strides baked in. */
typedef struct weft_window {
    int64_t extents[WEFT_MAX_RANK], strides[WEFT_MAX_RANK];
    bool wraps[WEFT_MAX_RANK];
    uint64_t bytes;
    weft_corner *corners; /* by rank; of a frame, by rank and round */
} weft_window;

typedef struct {
    int buffer;
    weft_box box;   /* of partial results: passes and slots */
    bool is_exact;  /* every cell is written, so none is fetched */
    bool is_shared; /* others may write here too, so the changes are handed back and added up */
} weft_reach;

typedef WEFT_LIST(weft_reach) weft_reaches;

/* In either list, the boxes of one buffer are disjoint. */
typedef struct {
    weft_reaches fetched, written;
} weft_reach_set;

typedef struct weft_home {
    weft_cuts cuts;
    bool is_constant; /* the whole window is loaded at the start */
    weft_window window;
    weft_reaches *stored; /* by rank, while the window is being found */
} weft_home;

typedef struct {
    int buffer, storage;
    weft_window window; /* the storage holds two if there are several rounds */
} weft_frame;

typedef struct {
    int runner;            /* a rank, or one of the constants above */
    weft_reach_set *reach; /* by rank, without the frames' buffers */
} weft_shared_phase;

/* A place among a kernel's constants that differs from launch to launch. */
typedef struct {
    int slot, buffer;
    int axis; /* whose seam it holds; -1 for the cell at which index 0 would lie */
} weft_corner_slot;

typedef struct weft_share {
    weft_cuts cuts;       /* parts[0] is 0 if the kernel is not split */
    weft_ints item_ranks; /* of a tiled kernel, whose work-items are dealt out whole; others are clipped */
    weft_shared_phase *phases;
    WEFT_LIST(weft_frame) frames;
    int rounds;
    weft_reach_set *framed; /* by rank and round */
    weft_ints moving;       /* buffers whose reach follows a loop index */
    WEFT_LIST(weft_corner_slot) slots;
} weft_share;

/* On one core, a kernel beside an exchange only keeps the other ranks waiting. */
static inline bool weft_ranks_overlap_exchanges(const weft_plan *plan)
{
    return !plan->device.is_cpu || plan->device.compute_units > 1;
}

/* cuts.c */

extern const weft_rows weft_all_rows;

/* The ranks that are worth using for work that takes one core this long. */
int weft_ranks_for(const weft_plan *plan, double seconds);
int weft_cuts_ranks(const weft_cuts *cuts);
/* Empty for a rank that has no part. */
weft_box weft_home_box(const weft_placed *placed, int rank);
/* What a rank runs of a clipped kernel in one round, or in all of them for WEFT_WINDOWS. */
weft_rows weft_share_rows(const weft_kernel *kernel, int rank, int round);
/* Deals out the pieces of a tiled kernel. `cuts` are theirs, and NULL on an axis without any. */
void weft_share_pieces(weft_plan *plan, weft_kernel *kernel, const int64_t *const *cuts,
                       const weft_ints *item_pieces);

/* homes.c */

/* Chooses each kernel's cuts and each buffer's home. */
void weft_choose_homes(weft_plan *plan);

/* reaches.c */

/* What a group runs in some rows. In the GPU shape, also the work-items that do. */
typedef struct {
    weft_rows rows;
    int64_t first_item, items;
} weft_portion;

/* For rank `rank` of the `ranks` that share the group. There is nothing to run if it has no items. */
weft_portion weft_portion_of(const weft_plan *plan, const weft_group *group, weft_rows rows, int rank,
                             int ranks);
bool weft_group_reduces(const weft_group *group);
/* Whether ranks may cut the group along an axis. If not, it lies at 0. */
bool weft_group_is_shared_along(const weft_plan *plan, const weft_group *group, int axis);
void weft_reaches_add(weft_arena *arena, weft_reaches *list, weft_reach reach);
void weft_reach_of_rows(weft_arena *arena, const weft_plan *plan, const weft_kernel *kernel, weft_rows rows,
                        int rank, weft_reach_set *into);
/* Of a tiled kernel's work-items from `first` to `end` that are this rank's. */
void weft_reach_of_items(weft_arena *arena, const weft_plan *plan, const weft_kernel *kernel, int first,
                         int end, int rank, weft_reach_set *into);
/* All that a launch at these loop indices can touch of a buffer. */
weft_box weft_reach_at(const weft_kernel *kernel, int buffer, const weft_point *at, int passes);

/* windows.c */

/* The least window that holds each of `count` lists' boxes of the buffer. */
weft_window weft_window_around(weft_arena *arena, const weft_placed *placed, const weft_reaches *lists,
                               int count);
/* Where a cell lies from the start of the window. */
int64_t weft_window_cell(const weft_placed *placed, const weft_window *window, int corner,
                         const int64_t *index);
/* The up to 8 boxes of the buffer that a rank stores. Gives their number. */
int weft_window_boxes(const weft_placed *placed, int rank, weft_box *boxes);
const weft_frame *weft_frame_of(const weft_kernel *kernel, int buffer);
/* Through which a kernel sees a buffer; NULL if it sees all of it. */
const weft_window *weft_window_in(const weft_plan *plan, const weft_kernel *kernel, int buffer);

/* shares.c */

/* The pass. It does nothing for one rank. */
void weft_share_out(weft_plan *plan);
void weft_place_frames(weft_plan *plan);

typedef struct {
    weft_reach reach; /* cut to the owner's home */
    int user, owner;  /* the rank whose launch touches it, and the one that keeps it */
} weft_transfer;

typedef struct {
    const weft_kernel *kernel;
    int phase, round;
    bool hands_back; /* after the launch; else it fetches */
} weft_exchange;

/* Visits the transfers in which a rank has a part, in an order that is the same for both ends. */
void weft_each_transfer(const weft_plan *plan, weft_exchange exchange, int rank,
                        void (*visit)(void *state, const weft_transfer *transfer), void *state);

#endif
