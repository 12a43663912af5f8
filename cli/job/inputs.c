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

static weft_status stop_at(void *sought, const char *path, weft_error *err)
{
    (void)err;
    return weft_paths_are_same(sought, path) ? WEFT_BAD_INPUT : WEFT_OK;
}

bool weft_cli_inputs_include(const weft_cli_job *job, const char *path)
{
    weft_error ignored;
    return weft_cli_inputs_visit(job, stop_at, (void *)path, &ignored) == WEFT_BAD_INPUT;
}
