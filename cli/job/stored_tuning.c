#include "cli/job/stored_tuning.h"

#include "bench/store/tuning.h"
#include "bench/tune/spelling.h"

static weft_tuning_key key_of(const weft_cli_job *job)
{
    return (weft_tuning_key){job->summary.kernel_hash, job->summary.plan_hash, job->device.name};
}

weft_status weft_cli_tuning_find(const weft_cli_job *job, weft_tuning *tuning, bool *found, weft_error *err)
{
    const weft_tuning_key key = key_of(job);
    weft_tuning_text stored;
    weft_tuning parsed = {0};
    *found = false;
    WEFT_TRY(weft_tuning_look_up(job->options->db, &key, stored.text, sizeof stored.text, err));
    /* Another version of weft may have stored keys that this one lacks. */
    *found = stored.text[0] && weft_tuning_parse(stored.text, &parsed, err) == WEFT_OK &&
             weft_tuning_spell(&parsed).text[0];
    if (*found)
        *tuning = parsed;
    return WEFT_OK;
}

weft_status weft_cli_tuning_store(const weft_cli_job *job, const weft_tuning *tuning, double seconds,
                                  weft_error *err)
{
    const weft_tuning_key key = key_of(job);
    const weft_tuning_text spelt = weft_tuning_spell(tuning);
    return weft_tuning_save(job->options->db, &key, spelt.text[0] ? spelt.text : "depth=0", seconds, err);
}

void weft_cli_tuning_adopt(weft_cli_job *job)
{
    weft_plan_options options = job->options->plan;
    weft_plan *tuned = NULL;
    weft_error err;
    bool found = false;
    weft_status status = weft_cli_tuning_find(job, &options.tuning, &found, &err);
    if (found)
        status = weft_plan_create(job->graph, &job->device, &options, &tuned, &err);
    /* Whoever named the file, or tuned this plan, expects a tuning. Others may never have heard of either. */
    if (status != WEFT_OK && (found || job->options->db) && !job->options->quiet)
        fprintf(stderr, "%s (going on without a stored tuning)\n", err.message);
    if (!tuned)
        return;
    weft_plan_destroy(job->plan);
    job->plan = tuned;
    job->summary = weft_plan_summarise(tuned);
    job->tuning = options.tuning;
    job->is_tuning_stored = true;
    if (!job->options->quiet)
        fprintf(stderr, "%s: using the stored tuning %s\n", job->input, weft_tuning_spell(&job->tuning).text);
}
