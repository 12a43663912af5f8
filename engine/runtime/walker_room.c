/* Where a step of list nodes puts items, and how that room grows. */
#include <math.h>

#include "runtime/walker.h"

enum {
    CPU_WINDOW_A_WORKER = 2048, /* items in flight, event by event */
    GPU_WINDOW_A_WORKER = 16,
    MOST_GROWTH = 64,
};

weft_shelf *weft_walker_destination(weft_walker *self, int list)
{
    const weft_walked_list *walked = &self->walk->lists.items[list];
    weft_items *items = weft_walker_items(self, list);
    return walked->is_drained ? &self->work : walked->is_rebuilt ? &items->back : &items->front;
}

int64_t weft_walker_first_length(const weft_walker *self, int list)
{
    const weft_walked_list *walked = &self->walk->lists.items[list];
    return walked->is_drained || walked->is_filtered ? 0 : weft_walker_items(self, list)->count;
}

static int64_t window_of(const weft_walker *self, const weft_items *items)
{
    const int share = self->run->plan->group_size == 1 ? CPU_WINDOW_A_WORKER : GPU_WINDOW_A_WORKER;
    return WEFT_MIN(items->capacity, (int64_t)self->walk->workers * share);
}

static bool reserve(weft_walker *self, int list, int64_t least, int64_t wanted)
{
    const weft_walked_list *walked = &self->walk->lists.items[list];
    weft_items *items = weft_walker_items(self, list);
    weft_shelf *shelf = weft_walker_destination(self, list);
    const weft_room_request request = {walked->list, least, wanted, shelf == &items->front ? items->count : 0,
                                       walked->is_drained ? weft_walk_queues(self->walk) : 1};
    const bool is_made = weft_shelf_reserve(self->run, self->queue, shelf, request);
    *weft_walker_word(self, list, WEFT_LIST_ROOM) = shelf->room;
    return is_made;
}

void weft_walker_reserve_work(weft_walker *self, int list)
{
    reserve(self, list, self->least_work, 2 * window_of(self, weft_walker_items(self, list)));
}

static int64_t length_reached(const weft_walker *self, int list)
{
    int64_t length = *weft_walker_word(self, list, WEFT_LIST_LENGTH);
    for (int n = 0; self->walk->lists.items[list].is_drained && n < weft_walk_queues(self->walk); n++)
        length = WEFT_MAX(length, *weft_walker_word(self, self->walk->lists.count, n));
    return length;
}

bool weft_walker_grow(weft_walker *self)
{
    const weft_stretch reached =
        self->is_in_spill ? self->inputs
                          : (weft_stretch){self->words[WEFT_WALK_NEXT], self->words[WEFT_WALK_TOTAL]};
    const double factor = fmin(fmax((double)reached.total / fmax((double)reached.done, 1), 1), MOST_GROWTH);
    bool has_grown = false;
    WEFT_EACH (n, self->walk->lists) {
        const int64_t length = length_reached(self, n), first = weft_walker_first_length(self, n);
        if (!self->walk->lists.items[n].is_appended || length <= weft_walker_destination(self, n)->room)
            continue;
        has_grown = true;
        if (self->walk->lists.items[n].is_drained) {
            reserve(self, n, length, 4 * length);
            self->least_work = self->work.room;
        } else {
            const int64_t expected = first + (int64_t)(1.25 * factor * (double)(length - first));
            reserve(self, n, length, weft_walker_items(self, n)->capacity = WEFT_MAX(expected, 2 * length));
        }
    }
    weft_memory_clear(self->run, self->queue, &self->sums, weft_walk_sum_bytes(self->walk));
    return has_grown;
}

void weft_walker_make_room(weft_walker *self)
{
    const weft_walk_plan *walk = self->walk;
    WEFT_EACH (n, walk->lists) {
        const weft_walked_list *walked = &walk->lists.items[n];
        const weft_items *items = weft_walker_items(self, n);
        *weft_walker_word(self, n, WEFT_LIST_COUNT) = items->count;
        *weft_walker_word(self, n, WEFT_LIST_LENGTH) = weft_walker_first_length(self, n);
        if (walked->is_drained)
            weft_walker_reserve_work(self, n);
        else if (walked->is_appended || walked->is_rebuilt)
            reserve(self, n, items->count, walked->is_appended ? items->capacity : 0);
        if (walked->is_drained && walk->by_events) {
            const int64_t rank = self->words[WEFT_WALK_RANK], ranks = self->words[WEFT_WALK_RANKS];
            self->words[WEFT_WALK_END] = self->words[WEFT_WALK_TOTAL] =
                (items->count + ranks - 1 - rank) / ranks;
            self->words[WEFT_WALK_WINDOW] =
                WEFT_MAX(WEFT_MIN(window_of(self, items), self->work.room / 2), 1);
        }
    }
}
