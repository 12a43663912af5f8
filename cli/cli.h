/* The subcommands, and how they end. Each takes its own name as argv[0] and returns the exit status. */
#ifndef WEFT_CLI_CLI_H
#define WEFT_CLI_CLI_H

#include "weft/status.h"

enum { WEFT_EXIT_DONE, WEFT_EXIT_FAILED, WEFT_EXIT_BAD_INPUT, WEFT_EXIT_DIFFERENT, WEFT_EXIT_SIGNAL = 128 };

int weft_cli_run(int argc, char **argv);
int weft_cli_plan(int argc, char **argv);
int weft_cli_check(int argc, char **argv);
int weft_cli_devices(int argc, char **argv);
int weft_cli_stages(int argc, char **argv);
int weft_cli_plot(int argc, char **argv);
int weft_cli_diff(int argc, char **argv);
int weft_cli_verify(int argc, char **argv);
int weft_cli_tune(int argc, char **argv);
int weft_cli_bench(int argc, char **argv);
int weft_cli_history(int argc, char **argv);

/* Prints the message of a failure, and gives the exit status. */
int weft_cli_finish(weft_status status, const weft_error *err);

#endif
