/* Walks the plan and issues its steps. A cursor stands in one pass of one block, with a lane for each of the
 * block's queues. Lanes take turns and never wait, so two independent loops are issued side by side. */
#include <stdlib.h>

#include "runtime/items.h"

/* A flag that the device set. */
typedef struct {
    weft_ticket ticket;
    cl_long value;
    bool has_arrived;
} flag_read;

typedef struct {
    int step; /* the next of its queue's; all before it are issued */
    enum { WAITING, DECIDING, WORKING } stage;
    flag_read condition;
    weft_write_position written;
} lane;

struct weft_cursor {
    const weft_block *block;
    const weft_node *loop; /* NULL for the top level */
    int depth;             /* loops around the block's steps */
    weft_point at;
    int64_t pass, end;
    bool may_pause;    /* not inside a tiled loop, whose other nodes may be passes ahead */
    bool is_announced; /* the coming pass, to run->before_pass */
    int passes;        /* that the block's tiled step runs this time */
    enum { BETWEEN_PASSES, IN_PASS, TESTING } stage;
    flag_read stop;
    lane lanes[WEFT_BLOCK_QUEUES];
    struct {
        weft_cursor *body;
        cl_event signal;
    } steps[];
};

static weft_cursor *create_cursor(const weft_block *block, const weft_node *loop, int depth, bool may_pause)
{
    weft_cursor *cursor = calloc(1, sizeof *cursor + (size_t)block->steps.count * sizeof cursor->steps[0]);
    if (!cursor)
        return NULL;
    *cursor =
        (weft_cursor){.block = block, .loop = loop, .depth = depth, .end = 1, .may_pause = may_pause && loop};
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        cursor->steps[n].body =
            step->body ? create_cursor(step->body, step->node, depth + 1, may_pause && block->tiled_step < 0)
                       : NULL;
        if (step->body && !cursor->steps[n].body) {
            weft_cursor_destroy(cursor);
            return NULL;
        }
    }
    return cursor;
}

weft_cursor *weft_cursor_create(const weft_block *root)
{
    return create_cursor(root, NULL, 0, true);
}

static void release_signals(weft_cursor *cursor)
{
    WEFT_EACH (n, cursor->block->steps) {
        if (cursor->steps[n].signal)
            clReleaseEvent(cursor->steps[n].signal);
        cursor->steps[n].signal = NULL;
    }
}

void weft_cursor_destroy(weft_cursor *cursor)
{
    if (!cursor)
        return;
    release_signals(cursor);
    WEFT_EACH (n, cursor->block->steps)
        weft_cursor_destroy(cursor->steps[n].body);
    free(cursor);
}

static void on_flag(weft_ticket *ticket)
{
    ((flag_read *)ticket)->has_arrived = true;
}

static void read_flag(weft_runner *run, int queue, int buffer, flag_read *read)
{
    cl_event event = NULL;
    *read = (flag_read){.ticket.on_done = on_flag};
    weft_run_check(run, weft_storage_copy(run, queue, buffer, NULL, NULL, &read->value, &event),
                   run->plan->buffers.items[buffer].buffer.place, "clEnqueueReadBufferRect");
    weft_ticket_await(run, &read->ticket, queue, event);
}

static cl_event signal_from(weft_runner *run, int queue)
{
    cl_event event = NULL;
    cl_command_queue handle = run->queues[queue].handle;
    if (weft_run_check(run, clEnqueueMarkerWithWaitList(handle, 0, NULL, &event), run->plan->graph->path,
                       "clEnqueueMarkerWithWaitList"))
        weft_run_check(run, clFlush(handle), run->plan->graph->path, "clFlush");
    return event;
}

static void wait_for(weft_runner *run, int queue, cl_event event)
{
    weft_run_check(run, clEnqueueBarrierWithWaitList(run->queues[queue].handle, 1, &event, NULL),
                   run->plan->graph->path, "clEnqueueBarrierWithWaitList");
}

void weft_queue_follow(weft_runner *run, int from, int to)
{
    cl_event event = signal_from(run, from);
    if (event) {
        wait_for(run, to, event);
        clReleaseEvent(event);
    }
}

/* A pass forks from its loop's queue and joins it again. */
static void link_side_queues(weft_runner *run, const weft_cursor *cursor, bool joins)
{
    const weft_ints *queues = &cursor->block->queues;
    for (int side = 1; side < queues->count && cursor->loop; side++)
        weft_queue_follow(run, queues->items[joins ? side : 0], queues->items[joins ? 0 : side]);
}

static void swap_buffers(weft_runner *run, const weft_node *loop, int64_t times)
{
    for (int n = 0; times % 2 && n < loop->swaps.count; n += 2) {
        weft_memory *a = &run->storages[run->plan->buffers.items[loop->swaps.items[n]].storage];
        weft_memory *b = &run->storages[run->plan->buffers.items[loop->swaps.items[n + 1]].storage];
        const weft_memory kept = *a;
        *a = *b;
        *b = kept;
    }
}

static bool any_runs(const weft_cursor *cursor, int first, int end, int64_t pass)
{
    weft_point at = cursor->at;
    at.loops[cursor->depth - 1] = pass;
    for (int n = first; n < end; n++)
        if (weft_expr_value(cursor->block->steps.items[n].node->when, &at).real != 0)
            return true;
    return false;
}

/* The tiled step runs on until a step before or after it is due. */
static int passes_in_block(const weft_cursor *cursor)
{
    const weft_block *block = cursor->block;
    const int tiled = block->tiled_step;
    if (tiled < 0)
        return 1;
    const int most =
        (int)WEFT_MIN(block->steps.items[tiled].kernel->tiling.depth, cursor->end - cursor->pass);
    int passes = block->steps.count == 1 ? most : 1;
    while (passes < most && !any_runs(cursor, tiled + 1, block->steps.count, cursor->pass + passes - 1) &&
           !any_runs(cursor, 0, tiled, cursor->pass + passes))
        passes++;
    return passes;
}

static void seek(const weft_block *block, lane *walker, int queue, int from)
{
    while (from < block->steps.count && block->steps.items[from].queue != queue)
        from++;
    walker->step = from;
    walker->stage = WAITING;
}

static void begin_pass(weft_runner *run, weft_cursor *cursor)
{
    if (cursor->loop)
        cursor->at.loops[cursor->depth - 1] = cursor->pass;
    cursor->passes = passes_in_block(cursor);
    cursor->stage = IN_PASS;
    cursor->is_announced = false;
    link_side_queues(run, cursor, false);
    WEFT_EACH (queue, cursor->block->queues)
        seek(cursor->block, &cursor->lanes[queue], queue, 0);
}

/* False while a step that this one waits for is still to be issued. */
static bool begin_step(weft_runner *run, weft_cursor *cursor, lane *walker, int queue)
{
    const weft_step *steps = cursor->block->steps.items, *step = &steps[walker->step];
    WEFT_EACH (n, step->waits)
        if (cursor->lanes[steps[step->waits.items[n]].queue].step <= step->waits.items[n])
            return false;
    WEFT_EACH (n, step->waits)
        wait_for(run, queue, cursor->steps[step->waits.items[n]].signal);
    WEFT_EACH (n, step->clears)
        weft_storage_clear(run, queue, step->clears.items[n]);
    const weft_expr *when = step->node ? step->node->when : NULL;
    if (when && when->reads)
        read_flag(run, queue, when->which, &walker->condition);
    else
        walker->condition =
            (flag_read){.has_arrived = true, .value = !when || weft_expr_value(when, &cursor->at).real != 0};
    walker->stage = DECIDING;
    return true;
}

static weft_progress work(weft_runner *run, weft_cursor *cursor, lane *walker, int queue)
{
    const weft_step *step = &cursor->block->steps.items[walker->step];
    weft_cursor *body = cursor->steps[walker->step].body;
    const int passes = walker->step == cursor->block->tiled_step ? cursor->passes : 1;
    if (walker->stage == DECIDING && body) {
        body->at = cursor->at;
        body->pass = step->node->first_pass;
        body->end = body->pass + weft_expr_value(step->node->count, &cursor->at).integer;
        body->stage = BETWEEN_PASSES;
    }
    if (walker->stage == DECIDING)
        walker->written = (weft_write_position){0};
    walker->stage = WORKING;
    if (body)
        return weft_cursor_advance(run, body);
    if (step->walk)
        return weft_walker_advance(run, step, queue, &cursor->at);
    if (!step->kernel && !step->node->kernel)
        return weft_writer_advance(run, step->node, queue, &cursor->at, &walker->written) ? WEFT_FINISHED
                                                                                          : WEFT_BLOCKED;
    if (!weft_queue_has_room(run, queue))
        return WEFT_BLOCKED;
    if (step->kernel)
        weft_launch_kernel(run, step, queue, &cursor->at, passes);
    else
        weft_launch_users_kernel(run, step, queue, &cursor->at);
    weft_queue_account(run, queue, step->seconds * passes);
    /* The steps that follow belong to the block's last pass. With `until`, the device says which that was. */
    if (passes > 1 && cursor->loop->stop_flag < 0) {
        swap_buffers(run, cursor->loop, passes - 1);
        cursor->at.loops[cursor->depth - 1] = cursor->pass += passes - 1;
    }
    return WEFT_FINISHED;
}

static weft_progress advance_lane(weft_runner *run, weft_cursor *cursor, int number)
{
    lane *walker = &cursor->lanes[number];
    const int queue = cursor->block->queues.items[number];
    if (walker->step == cursor->block->steps.count)
        return WEFT_FINISHED;
    if ((walker->stage == WAITING && !begin_step(run, cursor, walker, queue)) ||
        !walker->condition.has_arrived)
        return WEFT_BLOCKED;
    const weft_progress progress = walker->condition.value ? work(run, cursor, walker, queue) : WEFT_FINISHED;
    if (progress != WEFT_FINISHED)
        return progress;
    if (cursor->block->steps.items[walker->step].signals)
        cursor->steps[walker->step].signal = signal_from(run, queue);
    seek(cursor->block, walker, number, walker->step + 1);
    return WEFT_MOVED;
}

static void end_pass(weft_runner *run, weft_cursor *cursor)
{
    link_side_queues(run, cursor, true);
    if (cursor->block->queues.count > 1)
        release_signals(cursor);
    if (cursor->loop && cursor->loop->stop_flag >= 0) {
        read_flag(run, cursor->block->queues.items[0], cursor->loop->stop_flag, &cursor->stop);
        cursor->stage = TESTING;
        return;
    }
    if (cursor->loop)
        swap_buffers(run, cursor->loop, 1);
    cursor->pass++;
    cursor->stage = BETWEEN_PASSES;
}

/* Of the passes that begin together. */
static double own_seconds(const weft_block *block)
{
    return block->seconds *
           (block->tiled_step < 0 ? 1 : block->steps.items[block->tiled_step].kernel->tiling.depth);
}

weft_progress weft_cursor_advance(weft_runner *run, weft_cursor *cursor)
{
    if (cursor->stage == TESTING) {
        if (!cursor->stop.has_arrived)
            return WEFT_BLOCKED;
        swap_buffers(run, cursor->loop,
                     cursor->stop.value ? cursor->stop.value - cursor->pass : cursor->passes);
        cursor->pass = cursor->stop.value ? cursor->end : cursor->pass + cursor->passes;
        cursor->stage = BETWEEN_PASSES;
    }
    if (cursor->stage == BETWEEN_PASSES) {
        if (cursor->pass >= cursor->end)
            return WEFT_FINISHED;
        if (run->before_pass && cursor->may_pause && !cursor->is_announced)
            run->before_pass(run, own_seconds(cursor->block));
        cursor->is_announced = true;
        if (run->status != WEFT_OK || (run->is_pausing && cursor->may_pause))
            return WEFT_BLOCKED;
        if (cursor->loop && cursor->loop->is_session && cursor->pass == run->session_runs)
            return WEFT_BLOCKED;
        begin_pass(run, cursor);
    }
    bool has_moved = false, has_finished = true;
    for (int number = 0; number < cursor->block->queues.count && run->status == WEFT_OK; number++) {
        const weft_progress progress = advance_lane(run, cursor, number);
        has_moved |= progress == WEFT_MOVED;
        has_finished &= progress == WEFT_FINISHED;
    }
    if (has_finished && run->status == WEFT_OK)
        end_pass(run, cursor);
    return has_moved || has_finished ? WEFT_MOVED : WEFT_BLOCKED;
}

bool weft_cursor_is_paused(const weft_cursor *cursor)
{
    if (cursor->stage != IN_PASS)
        return cursor->stage == BETWEEN_PASSES;
    WEFT_EACH (number, cursor->block->queues) {
        const lane *walker = &cursor->lanes[number];
        if (walker->stage == WAITING)
            continue;
        const weft_cursor *body = cursor->steps[walker->step].body;
        if (walker->stage == DECIDING || !body || !weft_cursor_is_paused(body))
            return false;
    }
    return true;
}

weft_step_state weft_cursor_step(const weft_cursor *cursor, int step, const weft_cursor **body)
{
    const lane *walker = &cursor->lanes[cursor->block->steps.items[step].queue];
    *body = cursor->steps[step].body;
    if (step < walker->step)
        return WEFT_ISSUED;
    return step == walker->step && walker->stage == WORKING ? WEFT_UNDER_WAY : WEFT_PENDING;
}

int64_t weft_cursor_pass(const weft_cursor *cursor)
{
    return cursor->pass;
}

bool weft_cursor_is_in_pass(const weft_cursor *cursor)
{
    return cursor->stage == IN_PASS;
}
