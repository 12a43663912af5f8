#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "cli/cli.h"
#include "cli/ranks.h"
#include "cli/signals.h"
#include "weft/weft.h"

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} subcommands[] = {
    {"run", weft_cli_run, "Run a graph or a case"},
    {"plan", weft_cli_plan, "Show what would run, fused how, in how much memory"},
    {"check", weft_cli_check, "Check an input without running it"},
    {"plot", weft_cli_plot, "Draw the results of a run"},
    {"diff", weft_cli_diff, "Compare two results, dataset by dataset"},
    {"verify", weft_cli_verify, "Find the first node at which two ways of running an input differ"},
    {"devices", weft_cli_devices, "List the OpenCL devices"},
    {"stages", weft_cli_stages, "List the built-in stages, or describe one"},
    {"tune", weft_cli_tune, "Search for faster tiles or work-groups, and store them for `run`"},
    {"bench", weft_cli_bench, "Time benchmarks or any input, and store the samples"},
    {"history", weft_cli_history, "Compare, check, chart and import benchmark results"},
};

static void print_help(FILE *to)
{
    fputs("Usage: weft COMMAND [ARGUMENT]...\n\n"
          "Runs simulations written as graphs of stages on any OpenCL device.\n\nCommands:\n",
          to);
    for (size_t i = 0; i < WEFT_COUNT(subcommands); i++)
        fprintf(to, "  %-9s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\n`weft COMMAND --help` describes a command, and `weft --version` gives the version.\n"
          "Exit status: 0 done, 1 the run failed, 2 bad input or usage, 3 a comparison failed,\n"
          "128 + the signal when interrupted.\n",
          to);
}

int weft_cli_finish(weft_status status, const weft_error *err)
{
    if (status == WEFT_OK)
        return WEFT_EXIT_DONE;
    fprintf(stderr, "%s\n", err->message);
    if (status == WEFT_INTERRUPTED)
        return WEFT_EXIT_SIGNAL + weft_cli_signals_received();
    return status == WEFT_BAD_INPUT ? WEFT_EXIT_BAD_INPUT : WEFT_EXIT_FAILED;
}

static int refuse_subcommand(const char *name)
{
    weft_suggestion suggestion = {.misspelt = name};
    for (size_t i = 0; i < WEFT_COUNT(subcommands); i++)
        weft_suggestion_offer(&suggestion, subcommands[i].name);
    fprintf(stderr, "weft: unknown command \"%s\"%s; see `weft --help`\n", name, suggestion.hint);
    return WEFT_EXIT_BAD_INPUT;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 1) {
        print_help(stderr);
        return WEFT_EXIT_BAD_INPUT;
    }
    const char *name = argv[0];
    if (strcmp(name, "help") == 0 && argc > 1)
        return dispatch(2, (char *[]){argv[1], "--help", NULL});
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_help(stdout);
        return WEFT_EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        puts("weft " WEFT_VERSION);
        return WEFT_EXIT_DONE;
    }
    for (size_t i = 0; i < WEFT_COUNT(subcommands); i++)
        if (strcmp(name, subcommands[i].name) == 0)
            return subcommands[i].run(argc, argv);
    return refuse_subcommand(name);
}

int main(int argc, char **argv)
{
    weft_error err;
    weft_cli_signals_install();
    const weft_status joined = weft_cli_ranks_join(argc > 1 ? argv[1] : "", &err);
    if (joined != WEFT_OK)
        return weft_cli_ranks_leave(weft_cli_finish(joined, &err));
    /* Only `run` has work for more ranks than the first. */
    const bool takes_part = weft_team_rank(weft_cli_team()) == 0 || (argc > 1 && strcmp(argv[1], "run") == 0);
    const int status = takes_part ? dispatch(argc - 1, argv + 1) : WEFT_EXIT_DONE;
    /* A reader that has seen enough, such as `head`, is no failure. */
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE && status == WEFT_EXIT_DONE) {
        fprintf(stderr, "weft: cannot write to standard output: %s\n", strerror(errno));
        return weft_cli_ranks_leave(WEFT_EXIT_FAILED);
    }
    return weft_cli_ranks_leave(status);
}
