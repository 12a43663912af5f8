#include <sys/stat.h>

#include "base/file.h"
#include "cli/cli.h"
#include "cli/compare/tolerance.h"
#include "cli/job/results.h"

typedef struct {
    weft_arena arena;
    weft_cli_words words;
    weft_comparison_rules rules;
    bool quiet, differs;
} diff_job;

static weft_status diff(diff_job *job, weft_error *err)
{
    if (setjmp(job->arena.out_of_memory))
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the comparison", job->words.items[0]);
    const char *sources[2];
    for (int side = 0; side < 2; side++) {
        struct stat facts;
        sources[side] = job->words.items[side];
        if (stat(sources[side], &facts) == 0 && S_ISDIR(facts.st_mode))
            sources[side] =
                weft_arena_adopt(&job->arena, weft_path_join(sources[side], WEFT_CLI_RESULT_FILE));
    }
    job->rules.only = job->words.count > 2 ? job->words.items + 2 : NULL;
    weft_comparison comparison;
    WEFT_TRY(weft_compare_results(&job->arena, sources, &job->rules, &comparison, err));
    if (comparison.counts[WEFT_SKIPPED] == comparison.datasets.count)
        return weft_fail(err, WEFT_BAD_INPUT, "%s and %s: there is no dataset to compare", sources[0],
                         sources[1]);
    job->differs = comparison.counts[WEFT_DIFFERENT] > 0;
    weft_comparison_print(&comparison, job->quiet ? WEFT_DIFFERENT : WEFT_SKIPPED, stdout);
    if (!job->quiet)
        puts(weft_comparison_summary(&comparison, &job->arena));
    return WEFT_OK;
}

int weft_cli_diff(int argc, char **argv)
{
    diff_job job = {0};
    weft_cli_tolerance typed = {0};
    const weft_cli_flag flags[] = {
        WEFT_CLI_TOLERANCE_FLAGS(typed),
        {"--common", NULL, "Compare only the datasets, frames and rows that both have",
         .is_set = &job.rules.is_common_enough},
        {"--quiet", NULL, "Print only the datasets that differ", .is_set = &job.quiet},
        {0}};
    const weft_cli_syntax syntax = {
        .usage = "A B [PATTERN]... [OPTION]...",
        .description = "Compares two results dataset by dataset, and exits with 3 if they differ. Each is "
                       "the folder of a\n"
                       "run, an HDF5 file, FILE:/GROUP or FILE:/DATASET. Patterns choose datasets or groups.",
        .fewest_words = 2,
        .most_words = SIZE_MAX,
        .flags = flags};
    weft_error err;
    bool helped = false;
    weft_status status = weft_cli_parse(argc, argv, &syntax, &job.words, &helped, &err);
    if (status == WEFT_OK && !helped)
        status = weft_cli_tolerance_read(argv[0], &typed, &job.rules, &err);
    if (status == WEFT_OK && !helped)
        status = diff(&job, &err);
    weft_arena_release(&job.arena);
    weft_cli_words_release(&job.words);
    weft_cli_words_release(&typed.ignored);
    return job.differs ? WEFT_EXIT_DIFFERENT : weft_cli_finish(status, &err);
}
