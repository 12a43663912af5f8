#include "cli/job/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/job/checkpoint.h"
#include "cli/job/inputs.h"
#include "cli/job/results.h"
#include "cli/stored_data.h"

/* The ranks of a job that has been killed take a moment to go. */
enum { LOCK_TRIES = 60, MICROSECONDS_BETWEEN_TRIES = 50000 };

static weft_status vet_result(const weft_cli_job *job, const char *folder, const char *name, weft_error *err)
{
    char path[PATH_MAX];
    struct stat facts;
    if (snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX || lstat(path, &facts) != 0)
        return WEFT_OK;
    if (S_ISDIR(facts.st_mode))
        return weft_fail(err, WEFT_FAILED, "%s: cannot write: a folder has this name", path);
    if (weft_cli_inputs_include(job, path))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: is an input, and a result would replace it; write elsewhere", path);
    return WEFT_OK;
}

static bool is_named_in(const char *path, const char *folder, const char *name)
{
    char parent[PATH_MAX];
    snprintf(parent, sizeof parent, "%s", path);
    const char *last = strrchr(path, '/'), *own_folder = dirname(parent);
    return strcmp(last ? last + 1 : path, name) == 0 &&
           (strcmp(own_folder, folder) == 0 || weft_paths_are_same(own_folder, folder));
}

static weft_status vet_trace(const weft_cli_job *job, const char *folder, weft_error *err)
{
    static const char *const names[] = {WEFT_CLI_RESULT_FILE, WEFT_CLI_RECORD_FILE, WEFT_CLI_CHECKPOINT_FILE};
    const char *trace = job->options->trace;
    if (weft_cli_inputs_include(job, trace))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: is %s input, and --trace would replace it", trace,
                         weft_paths_are_same(trace, job->input) ? "the" : "an");
    for (size_t n = 0; n < WEFT_COUNT(names); n++)
        if (is_named_in(trace, folder, names[n]))
            return weft_fail(err, WEFT_BAD_INPUT,
                             "%s: the run has its own use for this name; give --trace another", trace);
    return weft_cli_stored_data_spare(trace, "--trace", err);
}

weft_status weft_cli_folder_vet(const weft_cli_job *job, const char *folder, weft_error *err)
{
    WEFT_TRY(vet_result(job, folder, WEFT_CLI_RESULT_FILE, err));
    WEFT_TRY(vet_result(job, folder, WEFT_CLI_RECORD_FILE, err));
    return job->options->trace ? vet_trace(job, folder, err) : WEFT_OK;
}

weft_status weft_cli_folder_hold(const weft_cli_options *options, const char *folder, int *lock,
                                 weft_error *err)
{
    const int kind = options->resume || options->checkpoint_seconds > 0 ? LOCK_EX : LOCK_SH;
    if (*lock >= 0 || (*lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return WEFT_OK;
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (flock(*lock, kind | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            return WEFT_OK;
        usleep(MICROSECONDS_BETWEEN_TRIES);
    }
    return weft_fail(err, WEFT_BAD_INPUT,
                     "%s: another run is using this folder; wait for it, or name another with --out", folder);
}
