/* An input file lowered to a graph. A front end builds the graph and formats its results, and runs nothing.
 */
#ifndef WEFT_CASE_H
#define WEFT_CASE_H

#include "weft/weft.h"

WEFT_API_BEGIN

typedef struct {
    weft_type real;              /* WEFT_F32 or WEFT_F64 */
    const char *const *settings; /* "name=value", ended by NULL; a front end refuses those that it lacks */
    void (*notify)(void *listener, const char *message); /* for what the user should know; may be NULL */
    void *listener;
    bool uses_default_real; /* the front end's own, in place of `real` */
    bool first_lowering;    /* the graph that a checkpoint of format 1 was made from */
    const char *folder;     /* of the results, if the user has named it; else NULL */
    int ranks; /* that will share the case, so that it may be larger than this machine; 0 stands for 1 */
    /* On this machine's devices, so what they cannot hold may be refused before its tables are made. */
    bool runs_here;
} weft_case_options;

typedef struct weft_case weft_case;

struct weft_case {
    weft_document *document;
    bool is_graph_file; /* then the settings are the graph's params, and the planner counts the work */
    double work;
    const char *work_unit;
    /* Stages the domain's own files from the run's finished HDF5 file. May be NULL. */
    weft_status (*write_files)(const weft_case *lowered, const char *result_path, weft_output *output,
                               weft_error *err);
    void *state; /* the front end's own */
    void (*destroy_state)(void *state);
    weft_type real; /* that the front end was given */
    /* Gives the sink of the graph's write nodes, just before a run whose results go to `folder`. After a
     * success `close_sink` follows, however the run ends. Both may be NULL. */
    weft_status (*open_sink)(const weft_case *lowered, const char *folder, weft_sink *sink, weft_error *err);
    weft_status (*close_sink)(void *sink_state, weft_error *err);
    /* A group of result.h5 that gets the seconds `total`, `preparation`, `simulation` and `output`; or NULL.
     */
    const char *times_group;
    char **files, **settings; /* that weft_case_origin gives */
    char size_keys[128]; /* such as "DIM = 2048", for the refusal of a case that is too large; or empty */
};

/* Chooses the front end by the input's name. */
weft_status weft_case_create(const char *path, const weft_case_options *options, weft_case **out,
                             weft_error *err);
void weft_case_destroy(weft_case *lowered);

/* Whether `uses_default_real` means WEFT_F64 for an input of this name. */
bool weft_case_defaults_to_f64(const char *path);

/* It borrows from the case. */
weft_origin weft_case_origin(const weft_case *lowered);

/* Every built-in stage, ended by NULL. */
extern const weft_stage *const weft_builtin_stages[];

/* The back ends of the stage "fft". */
typedef enum { WEFT_FFT_NATIVE, WEFT_FFT_VKFFT, WEFT_FFT_CLFFT } weft_fft_choice;

/* By choice, and ended by NULL. */
extern const char *const weft_fft_backend_names[];

/* weft_builtin_stages, with this back end for "fft". */
const weft_stage *const *weft_builtin_stages_with(weft_fft_choice choice);

/* With the setting "stepwise" of *.integrals.json, the first node that depends on the buffer A: a session's
 * `run_from`. */
#define WEFT_INTEGRALS_STEP "check A"

WEFT_API_END

#endif
