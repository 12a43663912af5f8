/* How far a run has come. The work that the device has finished tells, unless loops end early and so skip
 * some of what the plan has counted. Then the passes of the loops tell, though they are a little ahead. */
#include "runtime/runner.h"
#include "runtime/writer.h"

static bool may_end_early(const weft_step *step)
{
    if (!step->body)
        return false;
    WEFT_EACH (n, step->body->steps)
        if (may_end_early(&step->body->steps.items[n]))
            return true;
    return step->node->stop_flag >= 0;
}

static double share_issued(const weft_block *block, const weft_cursor *cursor)
{
    double issued = 0, all = 0;
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        const weft_cursor *body;
        const weft_step_state state = weft_cursor_step(cursor, n, &body);
        double share = state == WEFT_ISSUED;
        if (state == WEFT_UNDER_WAY && body)
            share = ((double)(weft_cursor_pass(body) - step->node->first_pass) +
                     (weft_cursor_is_in_pass(body) ? share_issued(step->body, body) : 0)) /
                    step->node->passes;
        issued += WEFT_MIN(share, 1) * step->seconds * step->share;
        all += step->seconds * step->share;
    }
    return all > 0 ? issued / all : 0;
}

double weft_session_share(const weft_runner *run, const weft_cursor *root)
{
    WEFT_EACH (n, run->plan->root->steps) {
        const weft_step *step = &run->plan->root->steps.items[n];
        const weft_cursor *body;
        if (weft_cursor_step(root, n, &body) == WEFT_UNDER_WAY && body && step->node->is_session &&
            weft_cursor_is_in_pass(body))
            return share_issued(step->body, body);
    }
    return 1;
}

weft_run_state weft_run_state_of(const weft_runner *run, const weft_cursor *root)
{
    const weft_block *block = run->plan->root;
    weft_run_state state = {run->writer->share, .is_of_whole = run->writer->has_share,
                            .seconds = weft_now() - run->started_at, .text = run->writer->progress};
    bool skips = false;
    if (state.is_of_whole)
        return state;
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        const weft_cursor *body;
        skips |= may_end_early(step);
        state.is_least |= step->body && step->node->stop_flag >= 0 && step->seconds > block->seconds / 2 &&
                          weft_cursor_step(root, n, &body) != WEFT_ISSUED;
    }
    state.share =
        WEFT_MIN(skips ? share_issued(block, root) : run->work_done / WEFT_MAX(block->seconds, 1e-9), 1);
    return state;
}
