#include "cli/job/frames.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/message.h"
#include "cli/job/inputs.h"
#include "cli/job/results.h"
#include "weft/result.h"

static const char frames_file[] = "unfinished-frames.h5";
static const char unfinished_xdmf_file[] = "unfinished-frames.xdmf";
static const char xdmf_file[] = "frames.xdmf";

/* An earlier run's description would point at frames that are no longer there. */
static weft_status remove_xdmf(const char *folder, const char *name, weft_error *err)
{
    char *path = weft_path_join(folder, name);
    if (!path)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a file's name", folder);
    weft_status status = WEFT_OK;
    if (unlink(path) != 0 && errno != ENOENT)
        status = weft_fail(err, WEFT_FAILED, "%s: cannot remove: %s", path, strerror(errno));
    free(path);
    return status;
}

/* Stages `name` if the file at `result_path` has frames to describe, and sets *staged to its waiting path. */
static weft_status stage_xdmf(weft_output *output, const char *name, const char *result_path,
                              const char *result_name, const char **staged, weft_error *err)
{
    weft_xdmf *xdmf = NULL;
    WEFT_TRY(weft_xdmf_create(result_path, &xdmf, err));
    if (!xdmf)
        return WEFT_OK;
    weft_status status = weft_output_stage(output, name, staged, err);
    if (status == WEFT_OK)
        status = weft_xdmf_save(xdmf, *staged, result_name, err);
    weft_xdmf_destroy(xdmf);
    return status;
}

static weft_status describe_kept_frames(weft_output *output, const char *folder, const char *frames_path,
                                        weft_error *err)
{
    const char *staged = NULL;
    WEFT_TRY(remove_xdmf(folder, unfinished_xdmf_file, err));
    WEFT_TRY(stage_xdmf(output, unfinished_xdmf_file, frames_path, frames_file, &staged, err));
    if (!staged)
        return WEFT_OK;
    char *path = weft_path_join(folder, unfinished_xdmf_file);
    weft_status status = WEFT_OK;
    if (!path || rename(staged, path) != 0)
        status = weft_fail(err, WEFT_FAILED, "%s/%s: cannot write: %s", folder, unfinished_xdmf_file,
                           strerror(errno));
    free(path);
    return status;
}

void weft_cli_frames_keep(const weft_cli_job *job, const char *result_path, const char *folder,
                          weft_output *output, weft_error *err)
{
    if (!weft_document_has_stage(job->lowered->document, "write"))
        return;
    char *path = weft_path_join(folder, frames_file);
    if (path && !weft_cli_inputs_include(job, path) && weft_result_file_has_frames(result_path) &&
        rename(result_path, path) == 0) {
        weft_error why;
        const bool described = describe_kept_frames(output, folder, path, &why) == WEFT_OK;
        weft_error_append(err, "; the frames so far are in %s%s%.1000s", path, described ? "" : "; ",
                          described ? "" : why.message);
    }
    free(path);
}

weft_status weft_cli_frames_describe(weft_output *output, const char *result_path, bool *is_described,
                                     weft_error *err)
{
    const char *staged = NULL;
    const weft_status status = stage_xdmf(output, xdmf_file, result_path, WEFT_CLI_RESULT_FILE, &staged, err);
    *is_described = staged != NULL;
    return status;
}

weft_status weft_cli_frames_remove_description(const char *folder, weft_error *err)
{
    return remove_xdmf(folder, xdmf_file, err);
}

void weft_cli_frames_remove_kept(const weft_cli_job *job, const char *folder)
{
    weft_error ignored;
    char *path = weft_path_join(folder, frames_file);
    if (path && !weft_cli_inputs_include(job, path)) {
        remove_xdmf(folder, unfinished_xdmf_file, &ignored);
        unlink(path);
    }
    free(path);
}
