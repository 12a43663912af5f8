#include "cli/job/checkpoint.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/message.h"

static bool is_absent(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

weft_status weft_cli_checkpoint_resume(weft_cli_job *job, const char *path, weft_error *err)
{
    if (!job->options->resume)
        return WEFT_OK;
    if (is_absent(path)) {
        fprintf(stderr, "%s: no checkpoint to resume; starting afresh\n", path);
        return WEFT_OK;
    }
    weft_plan_destroy(job->plan);
    job->plan = NULL;
    if (!job->lowered->is_graph_file && weft_checkpoint_format(path) == 1)
        WEFT_TRY(weft_cli_job_lower(job, true, err));
    const weft_origin origin = weft_case_origin(job->lowered);
    WEFT_TRY(weft_checkpoint_open_case(path, job->graph, job->lowered->is_graph_file ? NULL : &origin,
                                       weft_builtin_stages_with(job->fft), &job->checkpoint, err));
    const double start = weft_cli_now();
    weft_plan_options options = job->options->plan;
    options.tuning = job->tuning;
    WEFT_TRY(
        weft_cli_job_plan_graph(job, weft_checkpoint_remainder(job->checkpoint), &options, &job->plan, err));
    job->plan_seconds += weft_cli_now() - start;
    if (!job->options->quiet)
        fprintf(stderr, "%s: resuming, with %.0f%% of the work left\n", path,
                100 * weft_cli_job_share_left(job));
    return WEFT_OK;
}

weft_status weft_cli_checkpoint_set_aside(const weft_cli_job *job, const char *path, weft_error *err)
{
    if (job->options->resume || is_absent(path))
        return WEFT_OK;
    char *aside = NULL;
    if (asprintf(&aside, "%s.old", path) < 0)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a file's name", path);
    const bool replaces = !is_absent(aside);
    weft_status status = WEFT_OK;
    if (rename(path, aside) != 0)
        status = weft_fail(err, WEFT_FAILED, "%s: cannot rename it to %s: %s", path, aside, strerror(errno));
    else
        fprintf(stderr, "%s: starting afresh, since there is no --resume; the checkpoint is kept as %s%s\n",
                path, aside, replaces ? ", in place of an older one" : "");
    free(aside);
    return status;
}

void weft_cli_checkpoint_mention(const char *path, weft_error *err)
{
    if (!is_absent(path))
        weft_error_append(err, "; --resume goes on from %s", path);
}
