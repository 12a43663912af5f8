/* Takes a graph through libweft, in the working folder. Graphs are JSON with ' for ". */
#ifndef WEFT_TESTS_ENGINE_H
#define WEFT_TESTS_ENGINE_H

#include "plan/plan.h"
#include "weft/team.h"

typedef struct {
    weft_document *document;
    weft_graph *graph;
    weft_plan *plan;
    weft_run_report report;
    weft_error err;
    int ranks; /* for the next plan; 0 stands for 1 */
} trial;

/* Two cores with AVX2 and small caches. Plans for it cannot be run. */
extern const weft_device made_up_cpu;

/* The device that trials run on, and its context, which lasts as long as the test program. */
weft_context *trial_context(void);
/* The same for several ranks: those of trial_team, or else threads, on all the devices of that kind in turn.
 */
weft_context *trial_context_for(int ranks);
/* The processes of a test program that runs under mpirun; it sets this itself. */
extern weft_team *trial_team;

/* Each stops at the first failure, with its message in trial.err. `settings` may be NULL. */
weft_status trial_load(trial *self, const char *graph, const char *const *settings);
/* NULL for the real device. Replaces an earlier plan. */
weft_status trial_plan(trial *self, const weft_device *device, weft_plan_options options);
weft_status trial_run(trial *self);
void trial_release(trial *self);

/* All three, failing the test if one fails. */
trial trial_of(const char *graph, weft_plan_options options);
/* Loads and plans for made_up_cpu, failing the test if that fails. */
trial trial_planned(const char *graph, weft_plan_options options);
/* Plans and runs a graph that no trial owns, such as what a checkpoint leaves to do. Planning must succeed.
 */
weft_status trial_run_graph(const weft_graph *graph, weft_plan_options planning,
                            const weft_run_options *options, weft_run_report *report, weft_error *err);

/* A dataset of the latest run's result, converted. The caller frees it. */
double *trial_result(const char *name, size_t count);
/* The same in test_arena(). */
double *trial_kept_result(const char *name, int count);
/* FILE:/DATASET as doubles in test_arena(). It must have the rank and shape of `form`. */
const double *kept_dataset(const char *source, weft_array form);
/* The caller frees the text. */
char *trial_printed(const trial *self, weft_plan_format format);
const weft_placed *trial_buffer(const trial *self, const char *name);

/* A string that lasts until the test program ends. */
char *formatted(const char *format, ...) WEFT_PRINTF(1, 2);
weft_arena *test_arena(void);

#define assert_close(got, expected, tolerance) check_close((got), (expected), (tolerance), __FILE__, __LINE__)
/* Relative to the larger of 1 and the expected value. NaN equals NaN. */
void check_close(double got, double expected, double tolerance, const char *file, int line);

#endif
