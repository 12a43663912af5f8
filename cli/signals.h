/* Signals outside weft_run, which takes SIGINT and SIGTERM itself: they remove what is unfinished and end the
 * process at once, with 128 + the signal. */
#ifndef WEFT_CLI_SIGNALS_H
#define WEFT_CLI_SIGNALS_H

#include "weft/output.h"
#include "weft/weft.h"

/* Call it again after whatever replaces the handlers: the start of an OpenCL runtime, and weft_run. */
void weft_cli_signals_install(void);
/* The process then ends without a word. */
void weft_cli_signals_mute(void);

/* The signal that interrupted weft_run, for the exit status. */
void weft_cli_signals_note(int signal);
int weft_cli_signals_received(void);
/* weft_run, which then installs the handlers again and notes the signal that interrupted it. */
weft_status weft_cli_signals_run(const weft_plan *plan, weft_context *context,
                                 const weft_run_options *options, weft_run_report *report, weft_error *err);

/* The weft_output calls of the same names, for one output at a time, which a signal cannot leave half done.
 */
weft_status weft_cli_output_create(const char *folder, weft_output **out, weft_error *err);
weft_status weft_cli_output_commit(weft_output *output, weft_error *err);
void weft_cli_output_destroy(weft_output *output);

#endif
