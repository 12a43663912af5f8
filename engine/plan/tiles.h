/* How the CPU shape cuts a kernel's groups into tasks. docs/architecture.md has the method. */
#ifndef WEFT_PLAN_TILES_H
#define WEFT_PLAN_TILES_H

#include "plan/passes.h"

/* One of the two outer axes, along which a kernel is cut. Shifts are by pass * groups + group. A cell depends
 * only on cells whose position + ahead is no greater than its own, and whose position - behind is no less. */
typedef struct {
    int64_t lo, hi;
    bool is_ring; /* the shifts hold for distances taken round the axis, so it must be cut at least once */
    int64_t *ahead, *behind; /* NULL for no shifts */
} weft_tile_axis;

static inline int64_t weft_round_down(int64_t position, int64_t grain)
{
    return weft_floor_divide(position, grain) * grain;
}

static inline int64_t weft_round_up(int64_t position, int64_t grain)
{
    return weft_round_down(position + grain - 1, grain);
}

/* spans.c */

bool weft_group_has_axis(const weft_group *group, int axis);
/* Whether tasks can cut the group along an outer axis. */
bool weft_group_is_cut_along(const weft_group *group, int axis);
/* A group's range of positions. One that has no such axis lies at 0. */
void weft_group_span(const weft_group *group, int axis, int64_t *lo, int64_t *hi);
/* The hull of the kernel's groups, with no shifts. */
weft_tile_axis weft_tile_axis_of(const weft_kernel *kernel, int axis);

/* shifts.c */

typedef struct {
    weft_tile_axis straight[WEFT_TILE_AXES], ring[WEFT_TILE_AXES];
    const char *furthest; /* the dependency that reaches furthest, in words */
} weft_shifts;

/* Marks the groups that can wait until after the tiles, and finds the least shifts of the rest for `depth`
 * passes. Returns NULL, or why there are none. */
const char *weft_find_shifts(weft_plan *plan, weft_kernel *kernel, int depth, weft_shifts *out);
/* The width that a piece needs for this many passes. */
int64_t weft_spread(const weft_tile_axis *axis, int groups, int depth);

/* schedule.c */

/* Fills kernel->phases by kernel->tiling. */
void weft_schedule_tiles(weft_plan *plan, weft_kernel *kernel, const weft_tile_axis *axes);
/* One work-item runs every group whole, for kernel->tiling.depth passes. */
void weft_schedule_serial(weft_plan *plan, weft_kernel *kernel);
/* For groups that depend on each other only within rows. */
void weft_schedule_rows(weft_plan *plan, weft_kernel *kernel);

/* tile.c */

/* What waking the cores and waiting for the last of them costs, roughly. */
#define WEFT_LAUNCH_SECONDS 12e-6

/* Schedules a kernel that holds a loop's whole body to run several passes in a launch, if that is legal and
 * pays. Either way *note says what was done, or why not. */
bool weft_tile_loop(weft_plan *plan, weft_kernel *kernel, int untiled_launches, const char **note);

#endif
