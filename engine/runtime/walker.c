/* Runs a step of list nodes. The inputs go out in slices of a fraction of a second, so that a signal is
 * answered and an overflow wastes little. After each launch, or each few rounds of events, the host reads the
 * state. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/items.h"

enum {
    FIRST_SLICE_A_WORKER = 1024,
    LEAST_SLICE_A_WORKER = 16,
    CPU_WINDOW_A_WORKER = 2048, /* items in flight, event by event */
    GPU_WINDOW_A_WORKER = 16,
    FIRST_ROUNDS = 4,
    MOST_ROUNDS = 32,
    MOST_GROWTH = 64,
};

static const double slice_seconds = 0.25;

typedef struct {
    int64_t done, total;
} span;

typedef struct weft_walker {
    weft_ticket ticket;
    const weft_walk_plan *walk;
    cl_long *words; /* the state, as last read or about to be written */
    size_t word_bytes;
    weft_memory state, sums;
    /* Of a drain: the spill that is being walked and the one that is being filled, or the queues. */
    weft_shelf spilt, work;
    int64_t least_work;
    int64_t slice;

    /* This run of the step */
    weft_runner *run;
    const weft_step *step;
    int queue;
    bool is_begun, is_waiting, is_in_spill;
    span inputs, spill;
    int rounds;
    double launched_at;
} weft_walker;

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
    }
    free(run->walkers);
}

static cl_long *word_of(const weft_walker *self, int list, int word)
{
    return &self->words[weft_walk_list_word(list, word)];
}

static weft_items *items_of(const weft_walker *self, int list)
{
    return weft_items_of(self->run, self->walk->lists.items[list].list);
}

static weft_shelf *destination(weft_walker *self, int list)
{
    const weft_walked_list *walked = &self->walk->lists.items[list];
    weft_items *items = items_of(self, list);
    return walked->is_drained ? &self->work : walked->is_rebuilt ? &items->back : &items->front;
}

static void swap_shelves(weft_shelf *a, weft_shelf *b)
{
    const weft_shelf kept = *a;
    *a = *b;
    *b = kept;
}

/* How many items the destination has before anything is appended. */
static int64_t first_length(const weft_walker *self, int list)
{
    const weft_walked_list *walked = &self->walk->lists.items[list];
    return walked->is_drained || walked->is_filtered ? 0 : items_of(self, list)->count;
}

static int64_t window_of(const weft_walker *self, const weft_items *items)
{
    const int share = self->run->plan->group_size == 1 ? CPU_WINDOW_A_WORKER : GPU_WINDOW_A_WORKER;
    return WEFT_MIN(items->capacity, (int64_t)self->walk->workers * share);
}

static bool reserve(weft_walker *self, int list, int64_t least, int64_t wanted)
{
    const weft_walked_list *walked = &self->walk->lists.items[list];
    weft_items *items = items_of(self, list);
    weft_shelf *shelf = destination(self, list);
    const weft_room_request request = {walked->list, least, wanted, shelf == &items->front ? items->count : 0,
                                       walked->is_drained ? weft_walk_queues(self->walk) : 1};
    const bool is_made = weft_shelf_reserve(self->run, self->queue, shelf, request);
    *word_of(self, list, WEFT_LIST_ROOM) = shelf->room;
    return is_made;
}

static void reserve_work(weft_walker *self, int list)
{
    reserve(self, list, self->least_work, 2 * window_of(self, items_of(self, list)));
}

static void begin(weft_walker *self, const weft_point *at)
{
    const weft_walk_plan *walk = self->walk;
    memset(self->words, 0, self->word_bytes);
    WEFT_EACH (n, walk->lists) {
        const weft_walked_list *walked = &walk->lists.items[n];
        const weft_items *items = items_of(self, n);
        *word_of(self, n, WEFT_LIST_COUNT) = items->count;
        *word_of(self, n, WEFT_LIST_LENGTH) = first_length(self, n);
        if (walked->is_drained)
            reserve_work(self, n);
        else if (walked->is_appended || walked->is_rebuilt)
            reserve(self, n, items->count, walked->is_appended ? items->capacity : 0);
        if (walked->is_drained && walk->by_events) {
            self->words[WEFT_WALK_END] = self->words[WEFT_WALK_TOTAL] = items->count;
            self->words[WEFT_WALK_WINDOW] =
                WEFT_MAX(WEFT_MIN(window_of(self, items), self->work.room / 2), 1);
        }
    }
    WEFT_EACH (n, walk->values) {
        const weft_value value = weft_expr_value(walk->values.items[n], at);
        cl_long *word = &self->words[weft_walk_first_value(walk) + n];
        *word = value.integer;
        if (!walk->values.items[n]->is_integer)
            memcpy(word, &value.real, sizeof *word);
    }
    self->inputs = self->spill = (span){0, 0};
    self->is_in_spill = false;
    self->rounds = FIRST_ROUNDS;
}

static cl_kernel kernel_of(const weft_walker *self)
{
    return self->run->kernels[self->step->timer].handle;
}

static cl_int set_memory(const weft_walker *self, int argument, cl_mem handle)
{
    return clSetKernelArg(kernel_of(self), (cl_uint)argument, sizeof(cl_mem), &handle);
}

/* A list that has never had items has no memory, and nothing reads the stand-in. */
static cl_int set_shelf(const weft_walker *self, int argument, const weft_shelf *shelf)
{
    return set_memory(self, argument, shelf->room ? shelf->memory.handle : self->state.handle);
}

static void bind_arguments(weft_walker *self)
{
    const weft_walk_plan *walk = self->walk;
    int argument = WEFT_WALK_FIXED_ARGS;
    cl_int code = set_memory(self, WEFT_WALK_ARG_SUMS, self->sums.handle) |
                  set_memory(self, WEFT_WALK_ARG_STATE, self->state.handle) |
                  set_memory(self, WEFT_WALK_ARG_FACTS, self->state.handle) |
                  set_memory(self, WEFT_WALK_ARG_FAULT, self->run->fault.handle);
    WEFT_EACH (n, walk->lists) {
        const bool is_spilt = walk->lists.items[n].is_drained && self->is_in_spill;
        code |= set_shelf(self, argument++, is_spilt ? &self->spilt : &items_of(self, n)->front);
        code |= set_shelf(self, argument++, destination(self, n));
    }
    WEFT_EACH (n, walk->buffers)
        code |= set_memory(self, argument++, weft_storage_of(self->run, walk->buffers.items[n]));
    weft_run_check(self->run, code, walk->name, "clSetKernelArg");
}

static void launch(const weft_walker *self, cl_int job, size_t workers)
{
    weft_runner *run = self->run;
    if (!weft_run_check(run, clSetKernelArg(kernel_of(self), WEFT_WALK_ARG_JOB, sizeof job, &job),
                        self->walk->name, "clSetKernelArg"))
        return;
    weft_queue_launch(run, self->queue, self->step, 1, &workers, &run->plan->group_size);
    weft_queue_account(run, self->queue, 0);
}

static void write_state(const weft_walker *self)
{
    weft_run_check(self->run,
                   clEnqueueWriteBuffer(self->run->queues[self->queue].handle, self->state.handle, CL_FALSE,
                                        0, self->word_bytes, self->words, 0, NULL, NULL),
                   self->walk->name, "clEnqueueWriteBuffer");
}

static void on_state(weft_ticket *ticket)
{
    ((weft_walker *)ticket)->is_waiting = false;
}

static weft_progress await(weft_walker *self, cl_int code, cl_event event)
{
    weft_run_check(self->run, code, self->walk->name, "clEnqueueReadBuffer");
    self->is_begun = self->is_waiting = true;
    self->ticket.on_done = on_state;
    weft_ticket_await(self->run, &self->ticket, self->queue, event);
    return WEFT_MOVED;
}

/* Closing the batch first brings the fault word no later than the state. */
static weft_progress read_state(weft_walker *self)
{
    cl_event event = NULL;
    weft_queue_close_batch(self->run, self->queue);
    const cl_int code = clEnqueueReadBuffer(self->run->queues[self->queue].handle, self->state.handle,
                                            CL_FALSE, 0, self->word_bytes, self->words, 0, NULL, &event);
    return await(self, code, event);
}

static weft_progress launch_rounds(weft_walker *self)
{
    bind_arguments(self);
    write_state(self);
    for (int round = 0; round < self->rounds; round++) {
        launch(self, WEFT_JOB_ADMIT + round % 2, self->run->plan->group_size);
        WEFT_EACH (body, self->walk->drain->bodies)
            launch(self, 2 * body + round % 2, (size_t)self->walk->workers);
    }
    self->rounds = WEFT_MIN(2 * self->rounds, MOST_ROUNDS);
    return read_state(self);
}

static weft_progress launch_slice(weft_walker *self)
{
    const weft_walk *drain = self->walk->drain;
    const int64_t done = self->is_in_spill ? self->spill.done : self->inputs.done;
    self->words[WEFT_WALK_NEXT] = done;
    self->words[WEFT_WALK_END] =
        WEFT_MIN(done + self->slice, self->is_in_spill ? self->spill.total : INT64_MAX);
    self->words[WEFT_WALK_WINDOW] = self->slice;
    if (drain)
        *word_of(self, weft_walked_list_of(self->walk, drain->list), WEFT_LIST_COUNT) =
            self->is_in_spill ? self->spill.total : weft_items_of(self->run, drain->list)->count;
    self->launched_at = weft_now();
    bind_arguments(self);
    write_state(self);
    launch(self, WEFT_JOB_WALK, (size_t)self->walk->workers);
    return read_state(self);
}

/* Notes what a slice has done. False if nothing is left. */
static bool take_stock(weft_walker *self)
{
    const weft_walk *drain = self->walk->drain;
    span *walked = self->is_in_spill ? &self->spill : &self->inputs;
    walked->total = self->is_in_spill ? walked->total : self->words[WEFT_WALK_TOTAL];
    if (walked->total - walked->done >= self->slice) {
        const double factor = slice_seconds / fmax(self->ticket.done_at - self->launched_at, 1e-6);
        self->slice = WEFT_MAX((int64_t)((double)self->slice * fmin(fmax(factor, 0.5), 16)),
                               (int64_t)self->walk->workers * LEAST_SLICE_A_WORKER);
    }
    walked->done = WEFT_MIN(self->words[WEFT_WALK_END], walked->total);
    if (drain && self->spill.done == self->spill.total) {
        const int list = weft_walked_list_of(self->walk, drain->list);
        self->spill = (span){0, *word_of(self, list, WEFT_LIST_LENGTH)};
        *word_of(self, list, WEFT_LIST_LENGTH) = 0;
        if (self->spill.total) {
            swap_shelves(&self->spilt, &self->work);
            reserve_work(self, list);
        }
    }
    self->is_in_spill = self->spill.done < self->spill.total;
    return self->is_in_spill || self->inputs.done < self->inputs.total;
}

static int64_t length_reached(const weft_walker *self, int list)
{
    int64_t length = *word_of(self, list, WEFT_LIST_LENGTH);
    for (int n = 0; self->walk->lists.items[list].is_drained && n < weft_walk_queues(self->walk); n++)
        length = WEFT_MAX(length, *word_of(self, self->walk->lists.count, n));
    return length;
}

/* Enlarges each list that has overflowed, to what all the inputs would append at the rate so far. False if
 * none has: a body has failed. */
static bool grow(weft_walker *self)
{
    const span reached =
        self->is_in_spill ? self->inputs : (span){self->words[WEFT_WALK_NEXT], self->words[WEFT_WALK_TOTAL]};
    const double factor = fmin(fmax((double)reached.total / fmax((double)reached.done, 1), 1), MOST_GROWTH);
    bool has_grown = false;
    WEFT_EACH (n, self->walk->lists) {
        const int64_t length = length_reached(self, n), first = first_length(self, n);
        if (!self->walk->lists.items[n].is_appended || length <= destination(self, n)->room)
            continue;
        has_grown = true;
        if (self->walk->lists.items[n].is_drained) {
            reserve(self, n, length, 4 * length);
            self->least_work = self->work.room;
        } else {
            const int64_t expected = first + (int64_t)(1.25 * factor * (double)(length - first));
            reserve(self, n, length, items_of(self, n)->capacity = WEFT_MAX(expected, 2 * length));
        }
    }
    weft_memory_clear(self->run, self->queue, &self->sums, weft_walk_sum_bytes(self->walk));
    return has_grown;
}

static weft_progress finish(weft_walker *self)
{
    self->is_begun = false;
    self->run->work_done += self->step->seconds;
    return WEFT_FINISHED;
}

static weft_progress commit(weft_walker *self)
{
    if (self->walk->sums.count)
        launch(self, WEFT_JOB_SETTLE, (size_t)self->walk->workers);
    WEFT_EACH (n, self->walk->lists) {
        const weft_walked_list *walked = &self->walk->lists.items[n];
        if (walked->is_rebuilt)
            swap_shelves(&items_of(self, n)->front, &items_of(self, n)->back);
        weft_items_set_count(self->run, self->queue, walked->list, *word_of(self, n, WEFT_LIST_LENGTH));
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
    if (is_halted ? !grow(self) : !self->is_begun && !has_inputs(self))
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
    weft_items *items = items_of(self, 0);
    if (self->is_begun || items->count < 2)
        return finish(self);
    begin(self, at);
    write_state(self);
    for (int pass = 0; (int64_t)1 << pass < items->count && self->run->status == WEFT_OK; pass++) {
        bind_arguments(self);
        launch(self, pass, (size_t)self->walk->workers);
        swap_shelves(&items->front, &items->back);
    }
    return read_state(self);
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
    return await(self, code, event);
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
    weft_shelf *front = &items_of(self, 0)->front;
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
