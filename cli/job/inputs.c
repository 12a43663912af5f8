#include "cli/job/inputs.h"

#include "base/file.h"

weft_status weft_cli_inputs_visit(const weft_cli_job *job, weft_file_visitor visit, void *state,
                                  weft_error *err)
{
    for (const char *const *file = weft_case_origin(job->lowered).files; *file; file++)
        WEFT_TRY(visit(state, *file, err));
    return weft_document_visit_files(job->lowered->document, visit, state, err);
}

static weft_status spare_from_output(void *output, const char *path, weft_error *err)
{
    return weft_output_spare(output, path, err);
}

weft_status weft_cli_inputs_spare(const weft_cli_job *job, weft_output *output, weft_error *err)
{
    return weft_cli_inputs_visit(job, spare_from_output, output, err);
}

static weft_status spare_from_trace(void *state, const char *path, weft_error *err)
{
    const weft_cli_job *job = state;
    if (!weft_paths_are_same(job->options->trace, path))
        return WEFT_OK;
    return weft_fail(err, WEFT_BAD_INPUT, "%s: is %s input, and --trace would replace it", path,
                     weft_paths_are_same(path, job->input) ? "the" : "an");
}

weft_status weft_cli_inputs_spare_from_trace(const weft_cli_job *job, weft_error *err)
{
    return job->options->trace ? weft_cli_inputs_visit(job, spare_from_trace, (void *)job, err) : WEFT_OK;
}
