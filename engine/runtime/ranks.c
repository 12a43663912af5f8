#include "runtime/ranks.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/runner.h"

enum { MOST_PASSES_BETWEEN_MEETINGS = 1024, STACK_BYTES = 16 << 20 };

static const double seconds_between_meetings = 0.05;

typedef struct {
    weft_rank_run *run;
    const weft_plan *plan;
    weft_context *context;
    weft_team *team;
    weft_run_options options;
    weft_run_report report;
    weft_error err;
    uv_thread_t thread;
    uv_sem_t *start; /* posted once all threads exist, or one cannot */
    const bool *has_all;
} member;

typedef struct {
    char plan_hash[sizeof((weft_plan_summary *)0)->plan_hash];
    bool has_sink, has_checkpoints;
} terms;

static weft_status take_nothing(void *state, const weft_sink_slab *slab, weft_error *err)
{
    (void)state;
    (void)slab;
    (void)err;
    return WEFT_OK;
}

/* The others deliver nothing, but must take the same steps as the first. */
static weft_status settle_terms(member *self)
{
    terms all[WEFT_MAX_RANKS];
    const int rank = weft_team_rank(self->team);
    all[rank] = (terms){.has_sink = self->options.sink.take != NULL,
                        .has_checkpoints = self->options.checkpoint.path != NULL};
    memcpy(all[rank].plan_hash, self->plan->summary.plan_hash, sizeof all->plan_hash);
    WEFT_TRY(weft_team_gather(self->team, all, sizeof *all, &self->err));
    if (strcmp(all[0].plan_hash, all[rank].plan_hash) != 0)
        return weft_fail(
            &self->err, WEFT_BAD_INPUT,
            "%s: rank %d has made another plan than rank 0; all need the same weft, options and files",
            self->plan->graph->path, rank);
    if (rank)
        self->options =
            (weft_run_options){.stop_on_signals = self->options.stop_on_signals,
                               .checkpoint.path = all[0].has_checkpoints ? self->plan->graph->path : NULL,
                               .sink.take = all[0].has_sink ? take_nothing : NULL};
    return WEFT_OK;
}

static weft_status take_part(member *self)
{
    weft_status status = settle_terms(self);
    if (status == WEFT_OK)
        status = self->run(self->plan, self->context, self->team, &self->options, &self->report, &self->err);
    return weft_team_agree(self->team, status, &self->err);
}

static void run_thread(void *state)
{
    member *self = state;
    uv_sem_wait(self->start);
    if (*self->has_all)
        take_part(self);
}

static weft_status run_threads(member *members, int count)
{
    const uv_thread_options_t stack = {UV_THREAD_HAS_STACK_SIZE, STACK_BYTES};
    uv_sem_t start;
    bool has_all = uv_sem_init(&start, 0) == 0;
    int started = 1;
    if (!has_all)
        return weft_fail(&members->err, WEFT_NO_MEMORY, "cannot start a thread for each device");
    for (; started < count && has_all; started += has_all) {
        members[started].start = &start;
        members[started].has_all = &has_all;
        has_all = uv_thread_create_ex(&members[started].thread, &stack, run_thread, &members[started]) == 0;
    }
    for (int n = 1; n < started; n++)
        uv_sem_post(&start);
    const weft_status status =
        has_all ? take_part(members)
                : weft_fail(&members->err, WEFT_NO_MEMORY, "cannot start a thread for each device");
    for (int n = 1; n < started; n++)
        uv_thread_join(&members[n].thread);
    uv_sem_destroy(&start);
    return status;
}

static weft_status run_on_own_devices(member *members, int count)
{
    weft_team *teams[WEFT_MAX_OWN_DEVICES];
    WEFT_TRY(weft_team_create_threads(count, teams, &members->err));
    for (int n = 1; n < count; n++)
        members[n] =
            (member){.run = members->run, .plan = members->plan, .context = members[n - 1].context->next};
    for (int n = 0; n < count; n++)
        members[n].team = teams[n];
    const weft_status status = run_threads(members, count);
    for (int n = 0; n < count; n++)
        weft_team_leave(teams[n]);
    return status;
}

weft_status weft_ranks_run(weft_rank_run *run, const weft_plan *plan, weft_context *context,
                           const weft_run_options *options, weft_run_report *report, weft_error *err)
{
    int count = 1;
    for (const weft_context *own = context->next; own; own = own->next)
        count++;
    if (plan->ranks != count * weft_team_size(context->team))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: the plan is for %d ranks, but the context has %d",
                         plan->graph->path, plan->ranks, count * weft_team_size(context->team));
    if (plan->ranks == 1)
        return run(plan, context, NULL, options, report, err);
    member *members = calloc((size_t)count, sizeof *members);
    if (!members)
        return weft_team_agree(context->team,
                               weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the ranks of a run"), err);
    members[0] =
        (member){.run = run, .plan = plan, .context = context, .team = context->team, .options = *options};
    const weft_status status = context->team ? take_part(members) : run_on_own_devices(members, count);
    *report = members[0].report;
    if (status != WEFT_OK)
        *err = members[0].err;
    free(members);
    return status;
}

bool weft_ranks_meet(weft_runner *run, weft_meetings *meetings, double planned_seconds, weft_wishes *wishes)
{
    struct {
        weft_wishes wishes;
        int interval;
    } all[WEFT_MAX_RANKS];
    weft_error err;
    meetings->planned_seconds += planned_seconds;
    if (++meetings->passes < meetings->interval && meetings->planned_seconds < seconds_between_meetings)
        return false;
    /* The plan cannot know what a user's kernel costs, so the first rank's clock has a say. */
    const int rank = weft_team_rank(run->team);
    const double now = weft_now();
    const double fitting =
        meetings->passes * seconds_between_meetings / WEFT_MAX(now - meetings->last_at, 1e-6);
    memset(&all[rank], 0, sizeof all[rank]);
    all[rank].wishes = *wishes;
    if (!run->options->checkpoint.stop_after_launches)
        all[rank].interval =
            (int)WEFT_MIN(fitting, WEFT_MIN(2 * meetings->passes, MOST_PASSES_BETWEEN_MEETINGS));
    if (!weft_run_note(run, weft_team_gather(run->team, all, sizeof all[0], &err), &err))
        return false;
    *meetings = (weft_meetings){.interval = all[0].interval, .last_at = now};
    *wishes = all[0].wishes;
    for (int other = 1; other < run->plan->ranks; other++) {
        wishes->stops |= all[other].wishes.stops;
        wishes->signal = wishes->signal ? wishes->signal : all[other].wishes.signal;
    }
    return true;
}

void weft_ranks_share_faults(weft_runner *run)
{
    cl_int faults[WEFT_MAX_RANKS] = {0};
    weft_error err;
    if (!run->team || !run->plan->graph->faults.count)
        return;
    const cl_int code =
        clEnqueueReadBuffer(run->queues[0].handle, run->fault.handle, CL_TRUE, 0, sizeof *faults,
                            &faults[weft_team_rank(run->team)], 0, NULL, NULL);
    if (weft_run_check(run, code, run->plan->graph->path, "clEnqueueReadBuffer"))
        weft_run_note(run, weft_team_gather(run->team, faults, sizeof *faults, &err), &err);
    for (int rank = 0; rank < run->plan->ranks; rank++)
        if (faults[rank])
            weft_run_note(run, weft_run_fault(run, faults[rank], &err), &err);
}
