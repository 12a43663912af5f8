#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/cli.h"
#include "cli/job/checkpoint.h"
#include "cli/job/folder.h"
#include "cli/sweep/sweep.h"
#include "cli/units.h"

static weft_status check_folder(weft_cli_job *job, const char *folder, weft_error *err)
{
    WEFT_TRY(weft_cli_folder_vet(job, folder, err));
    char *checkpoint = weft_path_join(folder, WEFT_CLI_CHECKPOINT_FILE);
    if (!checkpoint)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a file's name", folder);
    const weft_status status =
        access(checkpoint, F_OK) == 0 ? weft_cli_checkpoint_resume(job, checkpoint, err) : WEFT_OK;
    free(checkpoint);
    return status;
}

static weft_status check_once(const weft_cli_options *options, const char *folder, weft_error *err)
{
    weft_cli_job job;
    weft_context *context = NULL;
    weft_status status = weft_cli_job_plan(&job, options->inputs.items[0], options, err);
    if (status == WEFT_OK)
        status = weft_cli_job_check_source(&job, &context, err);
    if (status == WEFT_OK)
        status = check_folder(&job, folder, err);
    if (status == WEFT_OK && !options->quiet)
        printf("%s: ok; needs %s on %s\n", job.input, weft_cli_bytes((double)job.summary.device_bytes).text,
               job.device.name);
    weft_context_destroy(context);
    weft_cli_job_release(&job);
    return status;
}

static weft_status check(const weft_cli_options *options, weft_error *err)
{
    char *folder = NULL;
    WEFT_TRY(weft_cli_options_folder(options, options->inputs.items[0], &folder, err));
    const weft_status status =
        options->sweep ? weft_cli_sweep_check(options, folder, err) : check_once(options, folder, err);
    free(folder);
    return status;
}

int weft_cli_check(int argc, char **argv)
{
    const weft_cli_syntax syntax = {
        .usage = "INPUT [OPTION]...",
        .description = "Finds what `weft run` would refuse with the same options. Runs and writes nothing.",
        .fewest_words = 1,
        .most_words = 1};
    weft_error err;
    weft_cli_options options;
    weft_status status = weft_cli_options_parse(argc, argv, syntax, &options, &err);
    if (status == WEFT_OK && !options.helped)
        status = check(&options, &err);
    weft_cli_options_release(&options);
    return weft_cli_finish(status, &err);
}
