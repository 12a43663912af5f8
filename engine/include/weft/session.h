/* A graph that stays on the device, to be run many times with new values. docs/library.md has the rules. */
#ifndef WEFT_SESSION_H
#define WEFT_SESSION_H

#include "weft/weft.h"

WEFT_API_BEGIN

typedef struct weft_session weft_session;

typedef struct weft_session_options {
    weft_graph_options graph;
    weft_plan_options plan;
    /* Those that the host may write and read, ended by NULL; may be NULL. It may also read the outputs. */
    const char *const *buffers;
    /* The "name" of the top-level node that each run starts with. Those before it run once, when the session
     * is created. NULL for the first node. */
    const char *run_from;
} weft_session_options;

/* Plans, compiles and allocates. Borrows the document and the context. */
weft_status weft_session_create(const weft_document *document, weft_context *context,
                                const weft_session_options *options, weft_session **out, weft_error *err);
void weft_session_destroy(weft_session *session);

/* A complex buffer has the form of its parts, and (re, im) pairs as its cells. */
weft_status weft_session_form(const weft_session *session, const char *buffer, weft_array *form,
                              bool *is_complex, weft_error *err);
/* These copy a whole buffer, dense and in C order. `bytes` must be its size. */
weft_status weft_session_write(weft_session *session, const char *buffer, const void *data, size_t bytes,
                               weft_error *err);
weft_status weft_session_read(weft_session *session, const char *buffer, void *data, size_t bytes,
                              weft_error *err);

/* Runs the nodes, and waits for them. Every buffer keeps its value for the next run. After a failure, every
 * later run, read and write fails with the same message. */
weft_status weft_session_run(weft_session *session, weft_error *err);
/* Has later runs call this about ten times a second, on the thread that runs them. NULL ends that. */
void weft_session_follow(weft_session *session,
                         void (*on_progress)(void *listener, double share, double seconds), void *listener);

WEFT_API_END

#endif
