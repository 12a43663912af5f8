/* The options of `weft run`, which every command that plans an input takes too. */
#ifndef WEFT_CLI_OPTIONS_H
#define WEFT_CLI_OPTIONS_H

#include "cli/flags.h"
#include "weft/team.h"

/* Strings belong to argv, and are NULL where a flag is absent. */
typedef struct {
    weft_cli_words inputs;
    weft_cli_words settings; /* "name=value", each name once */
    const char *out;
    const char *device;
    const char *trace;
    const char *sweep;
    const char *db;
    weft_type precision;
    bool has_precision;
    int fft;      /* a weft_fft_choice, or -1 for the device's default */
    bool has_fft; /* so nothing may take its place */
    weft_plan_options plan;
    weft_team *team;           /* that runs the input together, or NULL */
    int ranks;                 /* to plan for without having them; 0 for the team's or the devices' */
    bool takes_any_size;       /* since the case is only shown */
    bool has_tuning;           /* so a stored one does not apply */
    double checkpoint_seconds; /* 0 without --checkpoint-every */
    bool resume;
    bool time_kernels;
    bool quiet;
    bool helped; /* the help was printed, and the command should do nothing more */
} weft_cli_options;

/* `syntax.flags` are the command's own. The caller releases *out also on failure. */
weft_status weft_cli_options_parse(int argc, char **argv, weft_cli_syntax syntax, weft_cli_options *out,
                                   weft_error *err);
void weft_cli_options_release(weft_cli_options *options);
/* For a command that times runs and keeps none: refuses --sweep and --trace, and says that the options of
 * checkpoints have no effect. */
weft_status weft_cli_options_vet_for_timing(const weft_cli_options *options, weft_error *err);

/* Adds "name=value", in place of an earlier value of that name. */
weft_status weft_cli_settings_add(weft_cli_words *settings, const char *setting, weft_error *err);

/* --out, or NAME.out for the input NAME.weft.json. The caller frees *out. */
weft_status weft_cli_options_folder(const weft_cli_options *options, const char *input, char **out,
                                    weft_error *err);

#endif
