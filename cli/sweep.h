/* --sweep NAME=A,B,C: one run for each value of a param. */
#ifndef WEFT_CLI_SWEEP_H
#define WEFT_CLI_SWEEP_H

#include "cli/options.h"

weft_status weft_cli_sweep_check(const weft_cli_options *options, weft_error *err);
/* Checks every point, then runs each into FOLDER/NAME=VALUE. Prints a table, and writes it as
 * FOLDER/sweep.csv. A point that fails does not stop the others. */
weft_status weft_cli_sweep_run(const weft_cli_options *options, const char *folder, weft_error *err);

#endif
