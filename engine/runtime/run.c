/* A run from start to end: a libuv loop that issues steps whenever a completion makes room, reports progress,
 * takes signals and times checkpoints. It ends only when nothing is in flight, whatever the reason. */
#include <signal.h>

#include "base/c_locale.h"
#include "runtime/ranks.h"
#include "runtime/runner.h"
#include "runtime/saver.h"
#include "runtime/writer.h"

enum { MOVES_A_TURN = 4096, SAME_SIGNAL_MILLISECONDS = 500 };

/* A rank's moves may wait for other ranks, and signals are taken between turns. */
static const double longest_turn_seconds = 0.05;

static const int taken_signals[] = {SIGINT, SIGTERM, SIGUSR1};

typedef struct {
    weft_runner run;
    weft_cursor *cursor;
    bool is_issued;
    bool is_stopping;
    /* A checkpoint: loops pause, the buffers are read, and then the run goes on while they are written. */
    enum { NO_CHECKPOINT, PAUSING, READING, WRITING } saving;
    bool wants_checkpoint;
    bool wishes_checkpoint; /* which the ranks have yet to hear of */
    weft_meetings meetings;
    uv_timer_t progress, next_checkpoint, second_signal;
    uv_signal_t signals[WEFT_COUNT(taken_signals)];
    struct sigaction earlier_handlers[WEFT_COUNT(taken_signals)];
    size_t signal_count;
} driver;

static void give_back_signals(driver *self)
{
    for (size_t n = 0; n < WEFT_MIN(self->signal_count, WEFT_COUNT(taken_signals)); n++) {
        uv_signal_stop(&self->signals[n]);
        sigaction(taken_signals[n], &self->earlier_handlers[n], NULL);
    }
    self->signal_count = 0;
}

static void interrupt(weft_runner *run)
{
    const int number = run->report->signal;
    run->status = weft_fail(run->err, WEFT_INTERRUPTED, "interrupted%s",
                            !number            ? ""
                            : number == SIGINT ? " by SIGINT"
                                               : " by SIGTERM");
}

/* A run that is stopping has asked for its last. */
static void want_checkpoint(driver *self)
{
    *(self->run.team ? &self->wishes_checkpoint : &self->wants_checkpoint) |= !self->is_stopping;
    uv_async_send(&self->run.wake);
}

static void on_checkpoint_due(uv_timer_t *timer)
{
    want_checkpoint(timer->data);
}

static void schedule_checkpoint(driver *self)
{
    const double seconds = self->run.options->checkpoint.every_seconds;
    uv_update_time(&self->run.loop);
    if (self->run.saver && seconds > 0)
        uv_timer_start(&self->next_checkpoint, on_checkpoint_due, (uint64_t)WEFT_MIN(1e3 * seconds + 1, 1e15),
                       0);
}

static bool is_asked_to_stop(const weft_runner *run)
{
    const uint64_t limit = run->options->checkpoint.stop_after_launches;
    return run->report->signal || run->context->is_cancelled || (limit && run->report->launches >= limit);
}

/* Without a checkpoint to save, a run stops at once, but never leaves a frame half written. */
static void attend_to_requests(driver *self)
{
    weft_runner *run = &self->run;
    if (!self->is_stopping && !run->team && is_asked_to_stop(run))
        self->is_stopping = self->wants_checkpoint = true;
    if (!run->saver) {
        if (self->is_stopping && !run->writer->open_nodes)
            interrupt(run);
        return;
    }
    if (self->saving == WRITING && weft_saver_has_saved(run)) {
        run->report->checkpoints++;
        self->saving = NO_CHECKPOINT;
        if (self->is_stopping && !self->wants_checkpoint)
            interrupt(run);
        schedule_checkpoint(self);
    }
    if (self->saving == NO_CHECKPOINT && self->wants_checkpoint && (!self->is_issued || self->is_stopping))
        self->saving = PAUSING;
    run->is_pausing = self->saving == PAUSING || self->is_stopping || (run->team && self->wants_checkpoint);
}

static void meet_ranks(weft_runner *run, double seconds)
{
    driver *self = (driver *)run;
    weft_wishes wishes = {run->report->signal, is_asked_to_stop(run),
                          self->wishes_checkpoint && self->saving == NO_CHECKPOINT};
    if (self->is_stopping || !weft_ranks_meet(run, &self->meetings, seconds, &wishes))
        return;
    run->report->signal = wishes.signal;
    self->is_stopping = wishes.stops;
    self->wants_checkpoint = wishes.stops || wishes.wants_checkpoint;
    self->wishes_checkpoint &= !self->wants_checkpoint;
    attend_to_requests(self);
}

static weft_progress make_move(driver *self)
{
    weft_runner *run = &self->run;
    if (self->saving == READING) {
        self->saving = weft_saver_advance(run) ? WRITING : READING;
        return self->saving == WRITING ? WEFT_MOVED : WEFT_BLOCKED;
    }
    const weft_progress progress = weft_cursor_advance(run, self->cursor);
    self->is_issued = progress == WEFT_FINISHED;
    if (self->saving != PAUSING || progress == WEFT_MOVED || run->status != WEFT_OK ||
        !weft_cursor_is_paused(self->cursor))
        return progress;
    self->wants_checkpoint = false;
    self->saving = self->is_issued && !self->is_stopping ? NO_CHECKPOINT : READING;
    if (self->saving == READING)
        weft_saver_begin(run, self->cursor);
    return WEFT_MOVED;
}

static bool may_issue(driver *self)
{
    if (self->run.status == WEFT_OK)
        attend_to_requests(self);
    return self->run.status == WEFT_OK && (!self->is_issued || self->saving != NO_CHECKPOINT);
}

static void issue(driver *self)
{
    weft_runner *run = &self->run;
    const double began = weft_now();
    const uint64_t launches = run->report->launches;
    weft_progress progress = WEFT_MOVED;
    for (int moves = 0; moves < MOVES_A_TURN && progress == WEFT_MOVED && may_issue(self); moves++) {
        progress = make_move(self);
        if (run->team && weft_now() - began > longest_turn_seconds)
            break;
    }
    if (progress == WEFT_MOVED && may_issue(self))
        uv_async_send(&run->wake);
    if (run->report->launches > launches) {
        run->report->enqueue_seconds += weft_now() - began;
        weft_trace_span(run, -1, "issue", began, weft_now());
    }
}

static void on_wake(uv_async_t *wake)
{
    driver *self = wake->data;
    weft_runner *run = &self->run;
    weft_tickets_collect(run);
    issue(self);
    if (may_issue(self))
        return;
    weft_run_close_batches(run);
    if (!run->tickets && !run->writer->conveyor.first && weft_saver_is_idle(run))
        uv_stop(&run->loop);
}

static void on_second_signal_due(uv_timer_t *timer)
{
    give_back_signals(timer->data);
}

/* A second signal goes to whoever had it before, so a kernel that never ends can still be left. One that
 * follows at once does not count: timeout(1) signals both the process and its group. */
static void on_signal(uv_signal_t *handle, int number)
{
    driver *self = handle->data;
    if (number != SIGUSR1 && !self->run.report->signal) {
        self->run.report->signal = number;
        uv_update_time(&self->run.loop);
        uv_timer_start(&self->second_signal, on_second_signal_due, SAME_SIGNAL_MILLISECONDS, 0);
        uv_async_send(&self->run.wake);
    } else {
        want_checkpoint(self);
    }
}

static void on_progress(uv_timer_t *timer)
{
    const driver *self = timer->data;
    const weft_run_options *options = self->run.options;
    if (self->run.started_at == 0)
        return;
    const weft_run_state state = weft_run_state_of(&self->run, self->cursor);
    if (options->on_progress)
        options->on_progress(options->listener, state.share, state.seconds);
    if (options->on_state)
        options->on_state(options->listener, &state);
}

static int start_handles(driver *self)
{
    weft_runner *run = &self->run;
    int code = 0;
    run->wake.data = self;
    if (run->options->on_progress || run->options->on_state) {
        uv_timer_init(&run->loop, &self->progress);
        self->progress.data = self;
        code = uv_timer_start(&self->progress, on_progress, WEFT_PROGRESS_MILLISECONDS,
                              WEFT_PROGRESS_MILLISECONDS);
    }
    uv_timer_init(&run->loop, &self->next_checkpoint);
    uv_timer_init(&run->loop, &self->second_signal);
    self->next_checkpoint.data = self->second_signal.data = self;
    schedule_checkpoint(self);
    for (size_t n = 0; n < WEFT_COUNT(taken_signals) && !code && run->options->stop_on_signals; n++) {
        sigaction(taken_signals[n], NULL, &self->earlier_handlers[n]);
        code = uv_signal_init(&run->loop, &self->signals[n]);
        self->signals[n].data = self;
        code = code ? code : uv_signal_start(&self->signals[n], on_signal, taken_signals[n]);
        self->signal_count += !code;
    }
    return code ? code : uv_async_send(&run->wake);
}

static weft_status carry_out(driver *self, weft_error *err)
{
    weft_runner *run = &self->run;
    WEFT_TRY(weft_runner_open(run, on_wake, err));
    self->cursor = weft_cursor_create(run->plan->root);
    if (!self->cursor)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the executor");
    const int code = start_handles(self);
    if (!code)
        uv_run(&run->loop, UV_RUN_DEFAULT);
    give_back_signals(self);
    weft_message_explain_failure(run);
    return code ? weft_fail(err, WEFT_FAILED, "cannot start the run: %s", uv_strerror(code)) : WEFT_OK;
}

static weft_status run_rank(const weft_plan *plan, weft_context *context, weft_team *team,
                            const weft_run_options *options, weft_run_report *report, weft_error *err)
{
    WEFT_IN_C_LOCALE;
    driver self = {.run = {.plan = plan,
                           .context = context,
                           .team = team,
                           .options = options,
                           .report = report,
                           .err = err,
                           .before_pass = team ? meet_ranks : NULL}};
    weft_runner *run = &self.run;
    weft_error failure;
    weft_run_note(run, carry_out(&self, &failure), &failure);
    report->execute_seconds = run->finished_at - run->started_at;
    weft_cursor_destroy(self.cursor);
    weft_runner_close(run);
    return run->status;
}

weft_status weft_run(const weft_plan *plan, weft_context *context, const weft_run_options *options,
                     weft_run_report *report, weft_error *err)
{
    *report = (weft_run_report){0};
    if (!options->result_path && weft_team_rank(context->team) == 0)
        return weft_team_agree(
            context->team, weft_fail(err, WEFT_BAD_INPUT, "%s: a run needs a result_path", plan->graph->path),
            err);
    return weft_ranks_run(run_rank, plan, context, options, report, err);
}
