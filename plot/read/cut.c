#include "plot/read/cut.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

static int count_free(const weft_grid *grid, const weft_cut *part, int from_axis)
{
    int count = 0;
    for (int axis = from_axis; axis < grid->rank; axis++)
        count += part->at[axis] == WEFT_FREE && grid->shape[axis] > 1;
    return count;
}

static weft_status find_axis(const weft_grid *grid, const char *name, weft_arena *arena, int *out,
                             weft_error *err)
{
    weft_text known = {.arena = arena};
    for (int axis = grid->has_frames; axis < grid->rank; axis++) {
        if (strcmp(grid->axis_names[axis], name) == 0) {
            *out = axis;
            return WEFT_OK;
        }
        weft_text_add(&known, "%s%s", known.length ? ", " : "", grid->axis_names[axis]);
    }
    return weft_fail(err, WEFT_BAD_INPUT, "--axis: has no axis \"%s\"; it has %s", name,
                     known.length ? weft_text_string(&known) : "only frames");
}

/* Holds an axis at the index of this position in the view, or else at its middle. */
static weft_status hold_axis(const weft_grid *grid, const weft_view *view, int position, int axis,
                             weft_cut *part, weft_error *err)
{
    const int64_t first = grid->first[axis], last = first + grid->shape[axis] - 1;
    const int64_t index =
        position < view->index_count ? view->indices[position] : first + grid->shape[axis] / 2;
    if (part->at[axis] != WEFT_FREE)
        return weft_fail(err, WEFT_BAD_INPUT, "--axis: %s is named twice", grid->axis_names[axis]);
    if (index < first || index > last)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "--index: expected %" PRId64 " to %" PRId64 " along %s, got %" PRId64, first, last,
                         grid->axis_names[axis], index);
    part->at[axis] = index - first;
    return WEFT_OK;
}

static weft_status hold_axes(const weft_grid *grid, const weft_view *view, weft_arena *arena, weft_cut *part,
                             weft_error *err)
{
    for (int axis = 0; axis < WEFT_GRID_MOST_AXES; axis++)
        part->at[axis] = WEFT_FREE;
    if (view->has_frame && !grid->has_frames)
        return weft_fail(err, WEFT_BAD_INPUT, "--frame: has no frames");
    if (view->has_frame || (grid->has_frames && count_free(grid, part, 1) >= 2))
        WEFT_TRY(weft_view_frame(view, grid->shape[0], &part->at[0], err));

    int held = 0;
    for (; held < view->axis_count; held++) {
        int axis = 0;
        WEFT_TRY(find_axis(grid, view->axes[held], arena, &axis, err));
        WEFT_TRY(hold_axis(grid, view, held, axis, part, err));
    }
    for (int axis = grid->has_frames; axis < grid->rank; axis++) {
        const int left = count_free(grid, part, 0);
        if (part->at[axis] == WEFT_FREE && grid->shape[axis] > 1 && (left > 2 || held < view->index_count))
            WEFT_TRY(hold_axis(grid, view, held++, axis, part, err));
    }
    if (held < view->index_count)
        return weft_fail(err, WEFT_BAD_INPUT, "--index: has %d axes to hold, got %d indices", held,
                         view->index_count);
    return WEFT_OK;
}

/* The last free axis runs across. With none, one cell is drawn along the last axis. */
static void choose_directions(const weft_grid *grid, weft_cut *part)
{
    part->across = part->up = WEFT_FREE;
    for (int axis = 0; axis < grid->rank; axis++) {
        if (part->at[axis] == WEFT_FREE && grid->shape[axis] > 1) {
            part->up = part->across;
            part->across = axis;
        }
    }
    if (part->across == WEFT_FREE)
        part->across = grid->rank - 1;
}

weft_status weft_cut_choose(const weft_grid *grid, const weft_view *view, weft_arena *arena, weft_cut *out,
                            weft_error *err)
{
    WEFT_TRY(hold_axes(grid, view, arena, out, err));
    choose_directions(grid, out);
    return WEFT_OK;
}
