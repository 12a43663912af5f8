#include "cli/history/history.h"

#include <string.h>

#include "base/json_build.h"
#include "base/suggest.h"
#include "cli/cli.h"

typedef struct {
    const char *name, *usage, *summary;
    size_t fewest_words, most_words;
    const char *flags; /* besides --db and --format, each followed by a blank */
    weft_status (*run)(weft_cli_history_call *call, weft_error *err);
} subcommand;

#define SELECTING "--machine --settings "

static const subcommand subcommands[] = {
    {"list", "[NAME]...", "List the series, with the latest result of each", 0, SIZE_MAX, SELECTING,
     weft_cli_history_list},
    {"show", "NAME...", "Show a benchmark revision by revision", 1, SIZE_MAX, SELECTING "--metric --last ",
     weft_cli_history_show},
    {"compare", "A B [NAME]...", "Compare revision B with revision A, and name the kernels that changed", 2,
     SIZE_MAX, SELECTING "--threshold --alpha ", weft_cli_history_compare},
    {"check", "[NAME]...", "Exit with 3 if a benchmark is significantly and noticeably slower", 0, SIZE_MAX,
     SELECTING "--revision --baseline --require-baseline --threshold --alpha ", weft_cli_history_check},
    {"accept", "[NAME]...", "Accept a shift, so that check holds later revisions to the new level", 0,
     SIZE_MAX, SELECTING "--revision --note ", weft_cli_history_accept},
    {"changes", "[NAME]...", "Find the revisions at which a benchmark moved to a new level", 0, SIZE_MAX,
     SELECTING "--metric --threshold ", weft_cli_history_changes},
    {"report", "[NAME]...", "Write one HTML page with a chart for each series (default: weft-history.html)",
     0, SIZE_MAX, SELECTING "--out --threshold ", weft_cli_history_report},
    {"sql", "QUERY", "Run a read-only query, such as: SELECT * FROM samples", 1, 1, "", weft_cli_history_sql},
    {"import", "FILE...", "Add results from Google Benchmark JSON, hyperfine JSON or CSV", 1, SIZE_MAX,
     "--revision --machine ", weft_cli_history_import},
    {"export", "[FILE]", "Write the whole history as JSON, for merge (default: to standard output)", 0, 1,
     "--out ", weft_cli_history_export},
    {"merge", "FILE...", "Add everything from exports or from other history files", 1, SIZE_MAX, "",
     weft_cli_history_merge},
};

weft_status weft_cli_history_select(weft_cli_history_call *call, size_t first_name, weft_error *err)
{
    WEFT_TRY(weft_store_open(call->db, WEFT_STORE_READ, &call->store, err));
    const size_t count = call->words.count - first_name;
    const weft_selection selection = {count ? call->words.items + first_name : NULL, count, call->machine,
                                      call->settings};
    return weft_store_series(call->store, &selection, &call->series, err);
}

weft_status weft_cli_history_add_row(weft_cli_history_call *call, json_t *series, json_t *figures,
                                     weft_error *err)
{
    if (json_array_append_new(call->rows, figures) != 0 || weft_json_add_missing(figures, series) != 0)
        return weft_fail_memory(err);
    return WEFT_OK;
}

weft_status weft_cli_history_threshold(const weft_cli_history_call *call, double *share, weft_error *err)
{
    if (!call->threshold)
        return WEFT_OK;
    char number[64];
    const size_t length = strlen(call->threshold);
    snprintf(number, sizeof number, "%.*s", (int)length - (call->threshold[length - 1] == '%'),
             call->threshold);
    WEFT_TRY(weft_cli_number_parse("--threshold", number, 0, 10000, share, err));
    *share /= 100;
    return WEFT_OK;
}

static weft_status run_subcommand(const subcommand *chosen, int argc, char **argv,
                                  weft_cli_history_call *call, weft_error *err)
{
    const char *format = NULL;
    const weft_cli_flag all[] = {
        {"--machine", "NAME", "Only this machine's series; for import, the machine of the results",
         .value = &call->machine},
        {"--settings", "TEXT", "Only series whose settings contain this, such as n=64",
         .value = &call->settings},
        {"--metric", "NAME", "execute, compile, peak_bytes, kernel:NAME, ... (default: value)",
         .value = &call->metric},
        {"--last", "N", "Only the last N revisions (default: 40 in a table, else 5000)",
         .value = &call->last},
        {"--revision", "REV", "The revision in question (default: the checkout's)", .value = &call->revision},
        {"--baseline", "REV", "Compare with this revision (default: the last 10 ancestors)",
         .value = &call->baseline},
        {"--require-baseline", NULL, "Exit with 2 if there is nothing to compare with",
         .is_set = &call->require_baseline},
        {"--threshold", "PERCENT", "The smallest change that counts (default: 7; 3 for changes of level)",
         .value = &call->threshold},
        {"--alpha", "P", "The largest p-value that is significant (default: 0.05)", .value = &call->alpha},
        {"--note", "TEXT", "Why the shift is acceptable", .value = &call->note},
        {"--out", "FILE", "Where to write; - for standard output", .value = &call->out},
    };
    weft_cli_flag flags[WEFT_COUNT(all) + 3] = {
        {"--db", "FILE", "The history (default: $WEFT_DB, else weft/history.db in the XDG data folder)",
         .value = &call->db},
        {"--format", "table|json|csv", "How to print the answer", .value = &format},
    };
    for (size_t i = 0, count = 2; i < WEFT_COUNT(all); i++) {
        const char *listed = strstr(chosen->flags, all[i].name);
        if (listed && listed[strlen(all[i].name)] == ' ')
            flags[count++] = all[i];
    }
    const weft_cli_syntax syntax = {chosen->usage,      chosen->summary, chosen->fewest_words,
                                    chosen->most_words, flags,           NULL};
    bool helped = false;
    WEFT_TRY(weft_cli_parse(argc, argv, &syntax, &call->words, &helped, err));
    if (helped)
        return WEFT_OK;
    WEFT_TRY(weft_cli_format_parse(format, &call->format, err));
    call->rows = json_array();
    return call->rows ? chosen->run(call, err) : weft_fail_memory(err);
}

static void print_help(FILE *to)
{
    fputs("Usage: weft history SUBCOMMAND [--db FILE] [--format table|json|csv]\n\n"
          "Answers from the results that `weft bench` has stored, and from imported ones.\n\nSubcommands:\n",
          to);
    for (size_t i = 0; i < WEFT_COUNT(subcommands); i++)
        fprintf(to, "  %-8s %-14s %s\n", subcommands[i].name, subcommands[i].usage, subcommands[i].summary);
    fputs("\n`weft history SUBCOMMAND --help` gives a subcommand's options.\n", to);
}

/* --db and --format may come before it. */
static int find_subcommand_word(int argc, char **argv)
{
    int at = 1;
    while (at < argc && (strncmp(argv[at], "--db", 4) == 0 || strncmp(argv[at], "--format", 8) == 0))
        at += strchr(argv[at], '=') ? 1 : 2;
    return at;
}

int weft_cli_history(int argc, char **argv)
{
    const int at = find_subcommand_word(argc, argv);
    if (at >= argc || strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0) {
        print_help(at >= argc ? stderr : stdout);
        return at >= argc ? WEFT_EXIT_BAD_INPUT : WEFT_EXIT_DONE;
    }
    weft_suggestion suggestion = {.misspelt = argv[at]};
    const subcommand *chosen = NULL;
    for (size_t i = 0; i < WEFT_COUNT(subcommands); i++) {
        chosen = strcmp(argv[at], subcommands[i].name) == 0 ? &subcommands[i] : chosen;
        weft_suggestion_offer(&suggestion, subcommands[i].name);
    }
    if (!chosen) {
        fprintf(stderr, "weft history: unknown subcommand \"%s\"%s; see `weft history --help`\n", argv[at],
                suggestion.hint);
        return WEFT_EXIT_BAD_INPUT;
    }
    static char full_name[32];
    snprintf(full_name, sizeof full_name, "history %s", chosen->name);
    memmove(argv + 2, argv + 1, (size_t)(at - 1) * sizeof *argv);
    argv[1] = full_name;

    weft_error err;
    weft_cli_history_call call = {0};
    const weft_status status = run_subcommand(chosen, argc - 1, argv + 1, &call, &err);
    weft_cli_words_release(&call.words);
    weft_store_close(call.store);
    json_decref(call.series);
    json_decref(call.rows);
    return status == WEFT_OK ? call.exit_status : weft_cli_finish(status, &err);
}
