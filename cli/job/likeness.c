#include "cli/job/likeness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/json_build.h"
#include "bench/tune/spelling.h"
#include "cli/job/inputs.h"
#include "cli/ranks.h"

enum { PIECE_BYTES = 64 << 10 };

static uint64_t hash_stamp(const struct stat *file)
{
    const int64_t facts[] = {(int64_t)file->st_ino, file->st_size, file->st_ctim.tv_sec,
                             file->st_ctim.tv_nsec};
    return XXH3_64bits(facts, sizeof facts);
}

/* 0 if the file cannot be opened. */
static uint64_t hash_content(const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return 0;
    char piece[PIECE_BYTES];
    uint64_t hash = 1;
    for (size_t bytes; (bytes = fread(piece, 1, sizeof piece, file)) > 0;)
        hash = XXH3_64bits_withSeed(piece, bytes, hash);
    fclose(file);
    return hash;
}

weft_status weft_cli_likeness_of_file(weft_team *team, const char *path, weft_error *err)
{
    if (!team)
        return WEFT_OK;
    struct stat file;
    const bool exists = path && stat(path, &file) == 0 && S_ISREG(file.st_mode);
    const char *shown = exists ? path : "no such file";
    /* A file may be huge, and ranks that see the very same one need not read it. */
    const weft_status status =
        weft_cli_ranks_match(team, "a file", exists ? hash_stamp(&file) : 0, shown, err);
    if (status != WEFT_BAD_INPUT)
        return status;
    return weft_cli_ranks_match(team, "the content of a file", exists ? hash_content(path) : 0, shown, err);
}

/* `files` has the paths as its keys, so each is there once. */
static weft_status note_file(void *files, const char *path, weft_error *err)
{
    return json_object_set_new_nocheck(files, path, json_null()) == 0
               ? WEFT_OK
               : weft_fail(err, WEFT_NO_MEMORY, "out of memory");
}

/* A rank whose list ends early has no file where the others have one, so all stop together. */
static weft_status match_files(weft_team *team, json_t *files, weft_error *err)
{
    const char *path;
    json_t *unused;
    json_object_foreach (files, path, unused)
        WEFT_TRY(weft_cli_likeness_of_file(team, path, err));
    return weft_cli_likeness_of_file(team, NULL, err);
}

/* A graph file's settings count by the params that they give, and a front end's as typed too. */
static weft_status match_settings(const weft_cli_job *job, const char *params, weft_error *err)
{
    const weft_cli_words *settings = &job->options->settings;
    uint64_t key = XXH3_64bits(params, strlen(params));
    char shown[WEFT_CLI_LONGEST_SHOWN] = "none";
    for (size_t i = 0; i < settings->count; i++) {
        const size_t used = i ? strlen(shown) : 0;
        snprintf(shown + used, sizeof shown - used, "%s%s", i ? " " : "", settings->items[i]);
        key += job->lowered->is_graph_file ? 0 : XXH3_64bits(settings->items[i], strlen(settings->items[i]));
    }
    return weft_cli_ranks_match(job->options->team, "--set", key, shown, err);
}

/* Causes come before what follows from them. A choice counts as it takes effect, named or by default. */
static weft_status match_job(const weft_cli_job *job, const char *params, json_t *files, weft_error *err)
{
    const weft_cli_options *options = job->options;
    const weft_tuning_text tuning = weft_tuning_spell(&job->tuning);
    const struct {
        const char *flag, *value;
    } choices[] = {
        {"--precision", job->lowered->is_graph_file ? NULL : weft_type_names[job->lowered->real]},
        {"--no-fuse", options->plan.no_fuse ? "it" : NULL},
        {"--shape", job->summary.shape == WEFT_SHAPE_GPU ? "gpu" : "cpu"},
        {"--fft", weft_fft_backend_names[job->fft]},
        {"--tuning", tuning.text[0] ? tuning.text : NULL},
        {"--resume", options->resume ? "it" : NULL},
    };
    WEFT_TRY(weft_cli_likeness_of_file(options->team, job->input, err));
    for (size_t i = 0; i < WEFT_COUNT(choices); i++)
        WEFT_TRY(weft_cli_ranks_match_text(options->team, choices[i].flag, choices[i].value, err));
    WEFT_TRY(match_settings(job, params, err));
    return match_files(options->team, files, err);
}

weft_status weft_cli_likeness_of_job(const weft_cli_job *job, weft_error *err)
{
    if (!job->options->team)
        return WEFT_OK;
    json_t *values = weft_graph_params(job->graph), *files = json_object();
    char *params = values ? weft_json_compact(values) : NULL;
    const weft_status listed = params && files ? weft_cli_inputs_visit(job, note_file, files, err)
                                               : weft_fail(err, WEFT_NO_MEMORY, "out of memory");
    json_object_del(files, job->input);
    weft_status status = weft_team_agree(job->options->team, listed, err);
    if (status == WEFT_OK && params)
        status = match_job(job, params, files, err);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: ", job->input);
    free(params);
    json_decref(files);
    json_decref(values);
    return status;
}
