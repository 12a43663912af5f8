/* The state of one run, shared by the files that carry it out. Everything happens on the libuv loop's thread,
 * except writes to files and the OpenCL callback that marks a ticket done. */
#ifndef WEFT_RUNTIME_RUN_H
#define WEFT_RUNTIME_RUN_H

#include <uv.h>

#include "io/dataset.h"
#include "mpi/team.h"
#include "plan/plan.h"
#include "runtime/context.h"

typedef struct weft_runner weft_runner;

/* A command whose completion the host waits for. */
typedef struct weft_ticket {
    weft_runner *run;
    struct weft_ticket *next;
    cl_event event;
    void (*on_done)(struct weft_ticket *ticket); /* also after a failure; it may free the ticket */
    bool is_done;
    cl_int outcome;
    double done_at;
} weft_ticket;

typedef struct {
    cl_command_queue handle;
    struct weft_batch *open; /* launches that no ticket follows yet */
    int batches_in_flight;
    int batch_limit;
    double last_done_at;
} weft_queue;

typedef struct {
    cl_mem handle;
    void *mapping; /* host memory behind it, or NULL */
    size_t mapped_bytes;
    char *host; /* its first byte, in the mapping */
} weft_memory;

typedef struct {
    cl_kernel handle;
    size_t local[3]; /* that a user's kernel requires, or zeros */
    bool is_bound;
    uint64_t name_hash;
    size_t widest; /* of its launches so far */
} weft_built_kernel;

typedef struct {
    int first_item, first_constant;
    size_t global; /* 0 if there is nothing to launch */
} weft_launch;

struct weft_runner {
    const weft_plan *plan;
    weft_context *context;
    weft_team *team; /* NULL for a run on one device */
    const weft_run_options *options;
    weft_run_report *report;
    weft_status status; /* the first failure */
    weft_error *err;

    weft_built_kernel *kernels; /* by timer */
    weft_memory *storages;      /* a swap exchanges two of these */
    weft_memory fault, constants, tasks, item_starts;
    struct weft_items *items;    /* by list */
    struct weft_walker *walkers; /* by step of list nodes */
    uint64_t item_bytes;         /* that these two hold */
    weft_queue queues[WEFT_MAX_QUEUES];

    uv_loop_t loop;
    uv_async_t wake;
    uv_mutex_t lock; /* guards tickets' outcomes */
    weft_ticket *tickets;
    struct weft_writer *writer;
    struct weft_saver *saver; /* NULL if the run has no checkpoints */
    struct weft_trace *trace;
    bool is_pausing;      /* loops begin no further pass */
    int64_t session_runs; /* the passes that a session's loop may make */
    bool is_on_pocl;
    weft_runner *next_on_pocl; /* see pocl_launch.h */

    /* With a team */
    struct weft_own_tasks *own;
    struct weft_courier *courier;
    /* Called once before each pass at which the run could pause, with its rough cost. */
    void (*before_pass)(weft_runner *run, double seconds);

    double started_at, finished_at; /* of launches; 0 before the first */
    double work_done;               /* in the plan's rough seconds */
    double clock_offset;            /* from the device's clock to the host's */
};

double weft_now(void);
/* Keeps the first failure. Returns whether there is none. */
bool weft_run_note(weft_runner *run, weft_status status, const weft_error *err);
bool weft_run_check(weft_runner *run, cl_int code, const char *what, const char *call);

/* kernels.c */

weft_status weft_kernels_build(weft_runner *run, weft_error *err);
void weft_kernels_release(weft_runner *run);

/* launch.c */

void weft_launch_kernel(weft_runner *run, const weft_step *step, int queue, const weft_point *at, int passes);
/* One of the launches that weft_launch_kernel makes. */
void weft_launch_part(weft_runner *run, const weft_step *step, int queue, const weft_launch *launch);
void weft_launch_users_kernel(weft_runner *run, const weft_step *step, int queue, const weft_point *at);

/* shared_launch.c */

/* This rank's launches of a kernel, and the exchanges around them. It waits for the other ranks. */
void weft_launch_share(weft_runner *run, const weft_step *step, const weft_point *at, int passes);

/* storage.c */

/* Allocates, and loads the buffers that start from data. */
weft_status weft_storage_create(weft_runner *run, weft_error *err);
void weft_storage_release(weft_runner *run);
/* Zeroed. `number` chooses its place in the cache. */
weft_status weft_memory_allocate(weft_runner *run, weft_memory *memory, uint64_t wanted, int number,
                                 int queue, weft_error *err);
void weft_memory_clear(weft_runner *run, int queue, const weft_memory *memory, uint64_t bytes);
void weft_memory_release(weft_memory *memory);
/* The buffer's form; that of a list's field has a row for each item that there is now. */
weft_array weft_storage_form(const weft_runner *run, int buffer);
cl_mem weft_storage_of(const weft_runner *run, int buffer);
void weft_storage_clear(weft_runner *run, int queue, int buffer);
/* Copies a box of whole rows, or part of one row, between a buffer without a home and dense host memory.
 * Writes block. */
cl_int weft_storage_copy(const weft_runner *run, int queue, int buffer, const int64_t *start,
                         const int64_t *count, void *host, cl_event *read_done);

/* Writes such a box of any buffer, or what this rank stores of it. */
weft_status weft_storage_load(weft_runner *run, int buffer, const int64_t *start, const int64_t *count,
                              void *host, weft_error *err);

/* pacing.c: bounds the work in flight, and takes its completions. */

/* Takes the event. on_done runs on the loop, exactly once. */
void weft_ticket_await(weft_runner *run, weft_ticket *ticket, int queue, cl_event event);
void weft_tickets_collect(weft_runner *run);
bool weft_queue_has_room(const weft_runner *run, int queue);
void weft_queue_launch(weft_runner *run, int queue, const weft_step *step, int dimensions,
                       const size_t *global, const size_t *local);
/* It counts as one launch, and is not timed. */
void weft_queue_call_library(weft_runner *run, int queue, const weft_node *node);
/* Counts work that was issued, and closes the queue's batch if that fills it. */
void weft_queue_account(weft_runner *run, int number, double seconds);
void weft_queue_close_batch(weft_runner *run, int number);

/* writer.c */

/* How far a write node is issued. All zeros is its start. */
typedef struct {
    weft_ticket ticket; /* for a count of rows from the device */
    cl_long count;
    enum { WEFT_BEFORE_ENTRY, WEFT_COUNTING, WEFT_COUNTED, WEFT_IN_ENTRY } stage;
    int entry;
    weft_slab slab; /* the latest */
} weft_write_position;

/* Issues as much of a write node as the bound on staged data allows. True when all of it is issued. */
bool weft_writer_advance(weft_runner *run, const weft_node *node, int queue, const weft_point *at,
                         weft_write_position *position);

/* executor.c */

typedef struct weft_cursor weft_cursor;
typedef enum { WEFT_BLOCKED, WEFT_MOVED, WEFT_FINISHED } weft_progress;

/* NULL when out of memory. */
weft_cursor *weft_cursor_create(const weft_block *root);
void weft_cursor_destroy(weft_cursor *cursor);
/* Issues the next step of each branch that can go on. It never waits. */
weft_progress weft_cursor_advance(weft_runner *run, weft_cursor *cursor);
/* After an advance that did not move: whether only the pause of loops keeps it from going on. */
bool weft_cursor_is_paused(const weft_cursor *cursor);
/* What is issued on queue `to` from now on follows all that has been issued on `from`. */
void weft_queue_follow(weft_runner *run, int from, int to);

typedef enum { WEFT_PENDING, WEFT_UNDER_WAY, WEFT_ISSUED } weft_step_state;

/* These three describe a paused or finished cursor. A step that is under way is a loop, and has a body. */
weft_step_state weft_cursor_step(const weft_cursor *cursor, int step, const weft_cursor **body);
int64_t weft_cursor_pass(const weft_cursor *cursor);
bool weft_cursor_is_in_pass(const weft_cursor *cursor);

/* snapshot.c */

/* A node's place in its document, such as nodes[2].nodes[0].when. */
const char *weft_node_path(const weft_graph *graph, const weft_node *node);
/* The position of a paused run, as a checkpoint holds it; NULL when out of memory. For each of the graph's
 * buffers, `holders` gets the plan's buffer with its value, or -1 if a resumed run needs none. */
json_t *weft_snapshot_take(const weft_plan *plan, const weft_cursor *root, int *holders);

/* restore.c */

/* Loads a buffer from the checkpoint that the graph resumes. */
weft_status weft_restore_buffer(weft_runner *run, int buffer, weft_error *err);

/* trace.c */

weft_status weft_trace_open(weft_runner *run, weft_error *err);
/* Times are weft_now's. The queue is -1 for the host, or the track of one of its conveyors. */
void weft_trace_span(weft_runner *run, int queue, const char *name, double start, double end);
void weft_trace_close(weft_runner *run);

#endif
