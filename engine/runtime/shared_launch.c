/* One rank's part of a kernel. The interior runs while halos travel, and each round of a frame while the one
 * before it is handed back and the next is fetched. */
#include "runtime/exchange.h"
#include "runtime/own_tasks.h"

typedef struct {
    weft_runner *run;
    const weft_step *step;
    weft_occasion occasion;
} launcher;

static weft_occasion occasion_of(const launcher *self, int round, bool hands_back)
{
    weft_occasion occasion = self->occasion;
    occasion.which.round = round;
    occasion.which.hands_back = hands_back;
    return occasion;
}

static void finish(const launcher *self, int queue)
{
    weft_run_check(self->run, clFinish(self->run->queues[queue].handle), self->step->kernel->name,
                   "clFinish");
}

static void start(const launcher *self, int queue, const weft_launch *launch)
{
    if (!launch->global || self->run->status != WEFT_OK)
        return;
    weft_launch_part(self->run, self->step, queue, launch);
    weft_run_check(self->run, clFlush(self->run->queues[queue].handle), self->step->kernel->name, "clFlush");
}

static void fetch(const launcher *self, int round)
{
    weft_exchange_carry_out(self->run, occasion_of(self, round, false));
    weft_exchange_remember(self->run, occasion_of(self, round, true));
}

static void run_rounds(const launcher *self, const weft_own_phase *own)
{
    const int rounds = self->step->kernel->share->rounds;
    fetch(self, 0);
    for (int round = 0; round < rounds && self->run->status == WEFT_OK; round++) {
        if (round < own->outer.count)
            start(self, 0, &own->outer.items[round]);
        if (!weft_ranks_overlap_exchanges(self->run->plan))
            finish(self, 0);
        if (round > 0)
            weft_exchange_carry_out(self->run, occasion_of(self, round - 1, true));
        if (round + 1 < rounds)
            fetch(self, round + 1);
        finish(self, 0);
    }
    weft_exchange_carry_out(self->run, occasion_of(self, rounds - 1, true));
}

static void run_phase(const launcher *self, const weft_own_phase *own)
{
    weft_runner *run = self->run;
    const bool has_frames = self->step->kernel->share->frames.count > 0;
    const bool waits = has_frames || weft_exchange_concerns_rank(run, occasion_of(self, WEFT_WINDOWS, false));
    if (waits)
        finish(self, 0);
    start(self, 0, &own->inner);
    fetch(self, WEFT_WINDOWS);
    /* Cores that the interior leaves free can begin at once. */
    const bool runs_beside = waits && own->inner.global && self->step->kernel->loop;
    if (has_frames)
        run_rounds(self, own);
    for (int n = 0; n < own->outer.count && !has_frames; n++)
        start(self, runs_beside ? WEFT_SIDE_QUEUE : 0, &own->outer.items[n]);
    if (runs_beside) {
        weft_queue_close_batch(run, WEFT_SIDE_QUEUE);
        weft_queue_follow(run, WEFT_SIDE_QUEUE, 0);
    }
    if (weft_exchange_concerns_rank(run, occasion_of(self, WEFT_WINDOWS, true))) {
        finish(self, 0);
        weft_exchange_carry_out(run, occasion_of(self, WEFT_WINDOWS, true));
    }
}

void weft_launch_share(weft_runner *run, const weft_step *step, const weft_point *at, int passes)
{
    launcher self = {run, step, {{.kernel = step->kernel}, at, passes}};
    for (int n = 0; n < step->kernel->phases.count && run->status == WEFT_OK; n++) {
        self.occasion.which.phase = n;
        run_phase(&self, &run->own->phases[step->timer][n]);
    }
}
