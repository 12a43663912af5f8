/* Runs a step of list nodes. The inputs go out in slices of a fraction of a second, so that a signal is
 * answered and an overflow wastes little. After each launch, or each few rounds of events, the host reads the
 * state. */
#include "runtime/walker.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mpi/team.h"

enum {
    FIRST_SLICE_A_WORKER = 1024,
    LEAST_SLICE_A_WORKER = 16,
    FIRST_ROUNDS = 4,
    MOST_ROUNDS = 32,
};

static const double slice_seconds = 0.25;

weft_status weft_walkers_create(weft_runner *run, weft_error *err)
{
    const weft_plan *plan = run->plan;
    run->walkers = calloc((size_t)plan->walks.count + 1, sizeof *run->walkers);
    for (int n = 0; run->walkers && n < plan->walks.count; n++) {
        weft_walker *self = &run->walkers[n];
        const weft_walk_plan *walk = self->walk = plan->walks.items[n];
        self->run = run;
        self->slice =
            (int64_t)walk->workers * (plan->group_size == 1 ? FIRST_SLICE_A_WORKER : LEAST_SLICE_A_WORKER);
        self->word_bytes = (size_t)(weft_walk_first_value(walk) + walk->values.count) * sizeof(cl_long);
        self->words = malloc(self->word_bytes);
        if (!self->words)
            return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the state of \"%s\"", walk->name);
        WEFT_TRY(weft_memory_allocate(run, &self->state, self->word_bytes, n, 0, err));
        WEFT_TRY(weft_memory_allocate(run, &self->sums, weft_walk_sum_bytes(walk), n, 0, err));
    }
    return run->walkers ? WEFT_OK : weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the steps of lists");
}

void weft_walkers_release(weft_runner *run)
{
    for (int n = 0; run->walkers && n < run->plan->walks.count; n++) {
        weft_walker *self = &run->walkers[n];
        weft_shelf_release(run, &self->spilt);
        weft_shelf_release(run, &self->work);
        weft_memory_release(&self->state);
        weft_memory_release(&self->sums);
        free(self->words);
        free(self->before);
    }
    free(run->walkers);
}

static void swap_shelves(weft_shelf *a, weft_shelf *b)
{
    const weft_shelf kept = *a;
    *a = *b;
    *b = kept;
}

/* What a rank has spilt is all its own. */
static void deal_inputs(weft_walker *self)
{
    const weft_team *team = self->is_in_spill ? NULL : self->run->team;
    self->words[WEFT_WALK_RANK] = weft_team_rank(team);
    self->words[WEFT_WALK_RANKS] = weft_team_size(team);
}

static void begin(weft_walker *self, const weft_point *at)
{
    const weft_walk_plan *walk = self->walk;
    memset(self->words, 0, self->word_bytes);
    self->inputs = self->spill = (weft_stretch){0, 0};
    self->is_in_spill = false;
    self->rounds = FIRST_ROUNDS;
    deal_inputs(self);
    weft_walker_make_room(self);
    weft_walker_prepare_merge(self);
    WEFT_EACH (n, walk->values) {
        const weft_value value = weft_expr_value(walk->values.items[n], at);
        cl_long *word = &self->words[weft_walk_first_value(walk) + n];
        *word = value.integer;
        if (!walk->values.items[n]->is_integer)
            memcpy(word, &value.real, sizeof *word);
    }
}

static weft_progress launch_rounds(weft_walker *self)
{
    weft_walker_bind(self);
    weft_walker_write_state(self);
    for (int round = 0; round < self->rounds; round++) {
        weft_walker_launch(self, WEFT_JOB_ADMIT + round % 2, self->run->plan->group_size);
        WEFT_EACH (body, self->walk->drain->bodies)
            weft_walker_launch(self, 2 * body + round % 2, (size_t)self->walk->workers);
    }
    self->rounds = WEFT_MIN(2 * self->rounds, MOST_ROUNDS);
    return weft_walker_read_state(self);
}

static weft_progress launch_slice(weft_walker *self)
{
    const weft_walk *drain = self->walk->drain;
    const int64_t done = self->is_in_spill ? self->spill.done : self->inputs.done;
    self->words[WEFT_WALK_NEXT] = done;
    self->words[WEFT_WALK_END] =
        WEFT_MIN(done + self->slice, self->is_in_spill ? self->spill.total : INT64_MAX);
    self->words[WEFT_WALK_WINDOW] = self->slice;
    deal_inputs(self);
    if (drain)
        *weft_walker_word(self, weft_walked_list_of(self->walk, drain->list), WEFT_LIST_COUNT) =
            self->is_in_spill ? self->spill.total : weft_items_of(self->run, drain->list)->count;
    self->launched_at = weft_now();
    weft_walker_bind(self);
    weft_walker_write_state(self);
    weft_walker_launch(self, WEFT_JOB_WALK, (size_t)self->walk->workers);
    return weft_walker_read_state(self);
}

/* Notes what a slice has done. False if nothing is left. */
static bool take_stock(weft_walker *self)
{
    const weft_walk *drain = self->walk->drain;
    weft_stretch *walked = self->is_in_spill ? &self->spill : &self->inputs;
    walked->total = self->is_in_spill ? walked->total : self->words[WEFT_WALK_TOTAL];
    if (walked->total - walked->done >= self->slice) {
        const double factor = slice_seconds / fmax(self->ticket.done_at - self->launched_at, 1e-6);
        self->slice = WEFT_MAX((int64_t)((double)self->slice * fmin(fmax(factor, 0.5), 16)),
                               (int64_t)self->walk->workers * LEAST_SLICE_A_WORKER);
    }
    walked->done = WEFT_MIN(self->words[WEFT_WALK_END], walked->total);
    if (drain && self->spill.done == self->spill.total) {
        const int list = weft_walked_list_of(self->walk, drain->list);
        self->spill = (weft_stretch){0, *weft_walker_word(self, list, WEFT_LIST_LENGTH)};
        *weft_walker_word(self, list, WEFT_LIST_LENGTH) = 0;
        if (self->spill.total) {
            swap_shelves(&self->spilt, &self->work);
            weft_walker_reserve_work(self, list);
        }
    }
    self->is_in_spill = self->spill.done < self->spill.total;
    return self->is_in_spill || self->inputs.done < self->inputs.total;
}

static weft_progress finish(weft_walker *self)
{
    self->is_begun = false;
    self->run->work_done += self->step->seconds;
    return WEFT_FINISHED;
}

static weft_progress commit(weft_walker *self)
{
    weft_walker_merge(self);
    if (self->run->status != WEFT_OK)
        return WEFT_BLOCKED;
    if (self->walk->sums.count)
        weft_walker_launch(self, WEFT_JOB_SETTLE, (size_t)self->walk->workers);
    WEFT_EACH (n, self->walk->lists) {
        const weft_walked_list *walked = &self->walk->lists.items[n];
        if (walked->is_rebuilt)
            swap_shelves(&weft_walker_items(self, n)->front, &weft_walker_items(self, n)->back);
        weft_items_set_count(self->run, self->queue, walked->list,
                             *weft_walker_word(self, n, WEFT_LIST_LENGTH));
    }
    return finish(self);
}

static bool has_inputs(const weft_walker *self)
{
    WEFT_EACH (n, self->walk->nodes) {
        const weft_item_list *list = self->walk->nodes.items[n]->walk->list;
        if (!list || weft_items_of(self->run, list)->count)
            return true;
    }
    return false;
}

static weft_progress advance_walk(weft_walker *self, const weft_point *at)
{
    const bool by_events = self->walk->by_events, is_halted = self->is_begun && self->words[WEFT_WALK_HALT];
    if (is_halted ? !weft_walker_grow(self) : !self->is_begun && !has_inputs(self))
        return finish(self);
    if (is_halted || !self->is_begun)
        begin(self, at);
    else if (by_events ? !self->words[WEFT_WALK_IN_FLIGHT] : !take_stock(self))
        return commit(self);
    if (self->run->status != WEFT_OK)
        return WEFT_BLOCKED;
    return by_events ? launch_rounds(self) : launch_slice(self);
}

/* Reading the state back keeps the next run from changing the words while they are being written. */
static weft_progress advance_sort(weft_walker *self, const weft_point *at)
{
    weft_items *items = weft_walker_items(self, 0);
    if (self->is_begun || items->count < 2)
        return finish(self);
    begin(self, at);
    weft_walker_write_state(self);
    for (int pass = 0; (int64_t)1 << pass < items->count && self->run->status == WEFT_OK; pass++) {
        weft_walker_bind(self);
        weft_walker_launch(self, pass, (size_t)self->walk->workers);
        swap_shelves(&items->front, &items->back);
    }
    return weft_walker_read_state(self);
}

static weft_progress read_count(weft_walker *self, const weft_node *node, const weft_point *at)
{
    static const int64_t ones[WEFT_MAX_RANK] = {1, 1, 1, 1};
    const weft_walk_port *cell = &node->walk->count_cell;
    int64_t start[WEFT_MAX_RANK] = {0};
    cl_event event = NULL;
    for (int axis = 0; axis < WEFT_MAX_RANK && cell->indices[axis]; axis++)
        start[axis] = (int64_t)weft_expr_value(cell->indices[axis], at).real;
    const cl_int code = weft_storage_copy(self->run, self->queue, node->accesses.items[cell->access].buffer,
                                          start, ones, self->words, &event);
    return weft_walker_await(self, code, event);
}

static int64_t count_read(const weft_walker *self, const weft_node *node)
{
    const int buffer = node->accesses.items[node->walk->count_cell.access].buffer;
    cl_int narrow;
    memcpy(&narrow, self->words, sizeof narrow);
    return self->run->plan->buffers.items[buffer].buffer.form.type == WEFT_I32 ? narrow : self->words[0];
}

static weft_progress advance_resize(weft_walker *self, const weft_point *at)
{
    weft_runner *run = self->run;
    const weft_node *node = self->walk->nodes.items[0];
    const weft_walk *walk = node->walk;
    if (!walk->count && !self->is_begun)
        return read_count(self, node, at);
    const int64_t count = walk->count ? weft_expr_value(walk->count, at).integer : count_read(self, node);
    weft_shelf *front = &weft_walker_items(self, 0)->front;
    if (count < 0 && run->status == WEFT_OK)
        run->status =
            weft_fail(run->err, WEFT_FAILED, "%s: a list cannot have %" PRId64 " items", node->place, count);
    if (weft_shelf_reserve(run, self->queue, front, (weft_room_request){walk->list, count, count, 0, 1})) {
        weft_memory_clear(run, self->queue, &front->memory,
                          (uint64_t)count * (uint64_t)walk->list->record->bytes);
        weft_items_set_count(run, self->queue, walk->list, count);
    }
    return finish(self);
}

weft_progress weft_walker_advance(weft_runner *run, const weft_step *step, int queue, const weft_point *at)
{
    weft_walker *self = &run->walkers[step->walk->number];
    const weft_walk_kind kind = step->walk->nodes.items[0]->walk->kind;
    if (self->is_waiting || !weft_queue_has_room(run, queue))
        return WEFT_BLOCKED;
    self->step = step;
    self->queue = queue;
    return (kind == WEFT_RESIZE ? advance_resize : kind == WEFT_SORT ? advance_sort : advance_walk)(self, at);
}
