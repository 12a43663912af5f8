/* libweft: document -> graph -> plan -> run. Each object borrows the one that it was made from. */
#ifndef WEFT_WEFT_H
#define WEFT_WEFT_H

#include <stdio.h>

#include "weft/device.h"
#include "weft/document.h"
#include "weft/sink.h"
#include "weft/stage.h"

WEFT_API_BEGIN

#define WEFT_VERSION "0.1.0"

/* That of the library, which may be later than that of the headers. */
const char *weft_version(void);

typedef struct weft_graph weft_graph;
typedef struct weft_plan weft_plan;

typedef struct {
    const weft_stage *const *stages; /* the stages that nodes may name, ended by NULL; may be NULL */
    const char *const *settings;     /* "name=value" for params, ended by NULL; may be NULL */
} weft_graph_options;

/* Checks every name, type and index. */
weft_status weft_graph_create(const weft_document *document, const weft_graph_options *options,
                              weft_graph **out, weft_error *err);
void weft_graph_destroy(weft_graph *graph);
bool weft_graph_needs_f64(const weft_graph *graph);
/* The params' values after the settings, as an object that the caller owns. */
json_t *weft_graph_params(const weft_graph *graph);

typedef enum { WEFT_SHAPE_AUTO, WEFT_SHAPE_CPU, WEFT_SHAPE_GPU } weft_shape;

/* Choices that change speed and never an answer. Zero leaves a choice to the planner. */
typedef struct {
    int depth;       /* passes of a loop in one tiled block; 1 means untiled */
    int tile[2];     /* rows along the two outer axes that stay in the shared cache for a block */
    int strip[2];    /* rows of a tile that stay in a core's cache ... */
    int strip_depth; /* ... for this many passes */
    int pieces;      /* parts of a grid that run side by side */
    int group_size;  /* work-items in a group, in the GPU shape */
} weft_tuning;

typedef struct {
    bool no_fuse;
    weft_shape shape;
    weft_tuning tuning;
} weft_plan_options;

/* Refuses a graph that does not fit the device. Allocates and compiles nothing on it. */
weft_status weft_plan_create(const weft_graph *graph, const weft_device *device,
                             const weft_plan_options *options, weft_plan **out, weft_error *err);
/* The same for a graph up to 1,024 times too large. The plan is only to be printed or summed up. */
weft_status weft_plan_preview(const weft_graph *graph, const weft_device *device,
                              const weft_plan_options *options, weft_plan **out, weft_error *err);
void weft_plan_destroy(weft_plan *plan);
/* Proves, apart from the planner, that the plan keeps every dependency of its graph; WEFT_FAILED names one
 * that it breaks. weft_plan_create calls this if the environment variable WEFT_VERIFY_PLANS is set. */
weft_status weft_plan_verify(const weft_plan *plan, weft_error *err);

typedef struct {
    size_t nodes;   /* as written in the graph, loops aside */
    size_t kernels; /* generated and the user's own */
    uint64_t device_bytes;
    weft_shape shape;
    bool has_f64; /* some arithmetic is in f64 */
    bool has_f32;
    double cell_updates;  /* cells of each loop body's largest node, times its passes */
    double bytes_moved;   /* if each kernel's nodes streamed their buffers once a pass */
    char plan_hash[17];   /* kernels, order and tiles */
    char kernel_hash[17]; /* the OpenCL source alone: the same for any tuning of tiles */
} weft_plan_summary;

weft_plan_summary weft_plan_summarise(const weft_plan *plan);
/* What the kernel with the most work really got. A choice that has no bearing on it is zero. */
weft_tuning weft_plan_tuning(const weft_plan *plan);

typedef enum { WEFT_PLAN_TEXT, WEFT_PLAN_JSON, WEFT_PLAN_DOT, WEFT_PLAN_CL } weft_plan_format;

weft_status weft_plan_print(const weft_plan *plan, weft_plan_format format, FILE *to, weft_error *err);
/* Builds the plan's programs, which checks the user's own kernels, and runs nothing. */
weft_status weft_plan_compile(const weft_plan *plan, weft_context *context, weft_error *err);

typedef struct weft_checkpoint weft_checkpoint;

/* Refuses, as bad input, a file that is damaged, of a newer format, or from another input than the graph's.
 */
weft_status weft_checkpoint_open(const char *path, const weft_graph *graph, weft_checkpoint **out,
                                 weft_error *err);

/* What a front end made a graph from. A checkpoint that is given this holds the graph too. */
typedef struct {
    const char *const *files;    /* the input, then those that it names; ended by NULL */
    const char *const *settings; /* "name=value", ended by NULL */
} weft_origin;

/* The same for a front end's graph. If that has changed and its origin has not, the checkpoint's own graph
 * goes on, with these stages. */
weft_status weft_checkpoint_open_case(const char *path, const weft_graph *graph, const weft_origin *origin,
                                      const weft_stage *const *stages, weft_checkpoint **out,
                                      weft_error *err);
/* The format that a checkpoint says it has, or 0. */
uint64_t weft_checkpoint_format(const char *path);
/* What is left to run, to be planned and run as any graph. Its result is that of the whole. */
const weft_graph *weft_checkpoint_remainder(const weft_checkpoint *checkpoint);
void weft_checkpoint_close(weft_checkpoint *checkpoint);
/* Removes a checkpoint, and what a kill has left of its successor. */
void weft_checkpoint_remove(const char *path);

typedef struct {
    const char *path;     /* NULL for no checkpoints. With stop_on_signals, those and SIGUSR1 save one */
    double every_seconds; /* from the end of one to the start of the next; 0 for none by the clock */
    uint64_t stop_after_launches; /* saves one, and ends the run with WEFT_INTERRUPTED; 0 for never */
    const weft_origin *origin;    /* may be NULL */
    uint64_t most_copied_bytes;   /* of the state, that may wait for the disk; 0 for half the free memory */
} weft_checkpoint_options;

typedef struct {
    double share;     /* of the work, that is done */
    bool is_least;    /* a loop may end early, so at least that share is done */
    bool is_of_whole; /* a progress node gave it, so it counts the work before a checkpoint too */
    double seconds;
    const char *text; /* of the latest progress node, or "" */
} weft_run_state;

typedef struct {
    const char *result_path; /* the HDF5 file to write */
    const char *trace_path;  /* Chrome trace JSON; may be NULL */
    bool time_kernels;
    bool stop_on_signals; /* SIGINT and SIGTERM end the run with WEFT_INTERRUPTED */
    /* Called about ten times a second with the share of the work that is done; may be NULL. */
    void (*on_progress)(void *listener, double share, double seconds);
    void *listener;
    weft_checkpoint_options checkpoint;
    weft_sink sink; /* all zeros for none */
    /* These may be NULL. The first is called as on_progress is, and the second for each print node. */
    void (*on_state)(void *listener, const weft_run_state *state);
    void (*on_print)(void *listener, const char *line);
} weft_run_options;

typedef struct {
    const char *name; /* owned by the plan; made of node names, so it is the same from build to build */
    uint64_t launches;
    double seconds;
    double bytes; /* as weft_plan_summary.bytes_moved */
} weft_kernel_time;

typedef struct {
    uint64_t launches;
    double compile_seconds;
    double execute_seconds;
    double enqueue_seconds;    /* the host's time in weft's own code while it issued launches */
    uint64_t checkpoints;      /* that were saved */
    int signal;                /* the one that interrupted the run, or 0 */
    weft_kernel_time *kernels; /* with time_kernels or a trace, else NULL; the caller frees it */
    size_t kernel_count;
    uint64_t grown_bytes; /* the most that lists have taken beyond the plan's device_bytes */
} weft_run_report;

weft_status weft_run(const weft_plan *plan, weft_context *context, const weft_run_options *options,
                     weft_run_report *report, weft_error *err);

WEFT_API_END

#endif
