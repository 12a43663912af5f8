/* A session is a run whose outermost loop makes a pass whenever it is asked to; see graph/load_session.c.
 * Between passes nothing is in flight. */
#include "weft/session.h"

#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "base/suggest.h"
#include "runtime/runner.h"
#include "runtime/writer.h"

struct weft_session {
    weft_graph *graph;
    weft_plan *plan;
    const weft_node *exchange; /* the plan's */
    weft_run_options options;
    weft_run_report report;
    weft_error failure;
    weft_runner run;
    weft_cursor *cursor;
    double began_at, reported_at; /* in the latest run */
};

static void on_wake(uv_async_t *wake)
{
    (void)wake;
}

static weft_status outcome(const weft_session *session, weft_error *err)
{
    if (session->run.status != WEFT_OK)
        *err = session->failure;
    return session->run.status;
}

static weft_status check_cancelled(const weft_session *session, weft_error *err)
{
    return session->run.context->is_cancelled ? weft_fail(err, WEFT_INTERRUPTED, "interrupted") : WEFT_OK;
}

static void attend_to_host(weft_session *session)
{
    const double now = weft_now();
    if (session->options.on_progress && now - session->reported_at >= 1e-3 * WEFT_PROGRESS_MILLISECONDS) {
        session->reported_at = now;
        session->options.on_progress(session->options.listener,
                                     weft_session_share(&session->run, session->cursor),
                                     now - session->began_at);
    }
    if (session->run.status == WEFT_OK && !weft_cursor_is_paused(session->cursor))
        session->run.status = check_cancelled(session, &session->failure);
}

/* Issues all that may be, and waits for it. */
static weft_status catch_up(weft_session *session, weft_error *err)
{
    weft_runner *run = &session->run;
    for (;;) {
        weft_tickets_collect(run);
        while (run->status == WEFT_OK && weft_cursor_advance(run, session->cursor) == WEFT_MOVED)
            continue;
        attend_to_host(session);
        if (run->status != WEFT_OK || weft_cursor_is_paused(session->cursor)) {
            weft_run_close_batches(run);
            if (!run->tickets)
                break;
        }
        uv_run(&run->loop, UV_RUN_ONCE);
    }
    weft_message_explain_failure(run);
    return outcome(session, err);
}

static const weft_node *find_exchange(const weft_plan *plan)
{
    WEFT_EACH (n, plan->nodes)
        WEFT_EACH (inner, plan->nodes.items[n]->nodes)
            if (plan->nodes.items[n]->nodes.items[inner]->delivery == plan->graph->outputs.exchange->delivery)
                return plan->nodes.items[n]->nodes.items[inner];
    return NULL;
}

static weft_status set_up(weft_session *session, const weft_document *document, weft_context *context,
                          const weft_session_options *options, weft_error *err)
{
    WEFT_TRY(weft_graph_create_for(document, &options->graph, options, &session->graph, err));
    WEFT_TRY(
        weft_plan_create(session->graph, weft_context_device(context), &options->plan, &session->plan, err));
    session->exchange = find_exchange(session->plan);
    session->run = (weft_runner){.plan = session->plan,
                                 .context = context,
                                 .options = &session->options,
                                 .report = &session->report,
                                 .err = &session->failure};
    WEFT_TRY(weft_runner_open(&session->run, on_wake, err));
    session->cursor = weft_cursor_create(session->plan->root);
    if (!session->cursor)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the executor");
    return catch_up(session, err);
}

weft_status weft_session_create(const weft_document *document, weft_context *context,
                                const weft_session_options *options, weft_session **out, weft_error *err)
{
    WEFT_IN_C_LOCALE;
    weft_session *session = calloc(1, sizeof *session);
    if (!session)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the session");
    const weft_status status = set_up(session, document, context, options, err);
    if (status != WEFT_OK) {
        weft_session_destroy(session);
        return status;
    }
    *out = session;
    return WEFT_OK;
}

void weft_session_destroy(weft_session *session)
{
    if (!session)
        return;
    weft_cursor_destroy(session->cursor);
    if (session->run.plan)
        weft_runner_close(&session->run);
    weft_plan_destroy(session->plan);
    weft_graph_destroy(session->graph);
    free(session);
}

weft_status weft_session_run(weft_session *session, weft_error *err)
{
    WEFT_IN_C_LOCALE;
    WEFT_TRY(outcome(session, err));
    WEFT_TRY(check_cancelled(session, err));
    session->run.session_runs++;
    session->began_at = session->reported_at = weft_now();
    return catch_up(session, err);
}

void weft_session_follow(weft_session *session,
                         void (*on_progress)(void *listener, double share, double seconds), void *listener)
{
    session->options.on_progress = on_progress;
    session->options.listener = listener;
}

/* A buffer that the host may touch. */
typedef struct {
    int parts[2]; /* the plan's buffers */
    weft_array form;
    bool is_complex, is_input;
} opening;

static opening opening_of(const weft_session *session, const weft_open_buffer *open)
{
    opening found = {
        {open->buffer}, weft_storage_form(&session->run, open->buffer), open->is_complex, open->is_input};
    for (int part = 0; part <= open->is_complex && !session->graph->buffers.items[open->buffer].field; part++)
        found.parts[part] = session->exchange->accesses.items[open->access + part].buffer;
    return found;
}

static weft_status find_opening(const weft_session *session, const char *name, opening *out, weft_error *err)
{
    weft_suggestion suggestion = {.misspelt = name};
    WEFT_EACH (n, session->graph->outputs.open_buffers) {
        const weft_open_buffer *open = &session->graph->outputs.open_buffers.items[n];
        if (strcmp(open->name, name) == 0) {
            *out = opening_of(session, open);
            return WEFT_OK;
        }
        weft_suggestion_offer(&suggestion, open->name);
    }
    return weft_fail(err, WEFT_BAD_INPUT, "%s: \"%s\" is no output, and none of the session's buffers%s",
                     session->graph->path, name, suggestion.hint);
}

weft_status weft_session_form(const weft_session *session, const char *buffer, weft_array *form,
                              bool *is_complex, weft_error *err)
{
    opening open;
    WEFT_TRY(find_opening(session, buffer, &open, err));
    *form = open.form;
    *is_complex = open.is_complex;
    return WEFT_OK;
}

/* The parts of a complex buffer lie one after the other. */
static void copy_parts(weft_runner *run, const opening *open, char *parts, size_t bytes, bool writes)
{
    const int64_t start[WEFT_MAX_RANK] = {0};
    for (int part = 0; part <= open->is_complex; part++) {
        const int buffer = open->parts[part];
        char *host = parts + (part ? bytes / 2 : 0);
        weft_run_check(run,
                       writes ? weft_storage_copy(run, 0, buffer, start, open->form.shape, host, NULL)
                              : weft_run_read(run, buffer, start, open->form.shape, host),
                       run->plan->buffers.items[buffer].buffer.place, "copying the buffer");
    }
}

static weft_status copy(weft_session *session, const char *name, void *data, size_t bytes, bool writes,
                        weft_error *err)
{
    opening open;
    WEFT_TRY(outcome(session, err));
    WEFT_TRY(find_opening(session, name, &open, err));
    const int64_t cells = weft_array_count(&open.form);
    const size_t has = (size_t)cells * weft_type_size(open.form.type) * (open.is_complex ? 2 : 1);
    if (writes && !open.is_input)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: \"%s\" is an output or part of a list, and the host may only read it",
                         session->graph->path, name);
    if (bytes != has)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: \"%s\" has %zu bytes, not %zu", session->graph->path, name,
                         has, bytes);
    if (!bytes)
        return WEFT_OK;
    void *parts = open.is_complex ? malloc(bytes) : NULL;
    if (open.is_complex && !parts)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a copy of \"%s\"", session->graph->path,
                         name);
    if (parts && writes)
        weft_parts_split(open.form.type, cells, data, parts);
    copy_parts(&session->run, &open, parts ? parts : data, bytes, writes);
    if (parts && !writes)
        weft_parts_join(open.form.type, cells, parts, data);
    free(parts);
    return outcome(session, err);
}

weft_status weft_session_write(weft_session *session, const char *buffer, const void *data, size_t bytes,
                               weft_error *err)
{
    return copy(session, buffer, (void *)data, bytes, true, err);
}

weft_status weft_session_read(weft_session *session, const char *buffer, void *data, size_t bytes,
                              weft_error *err)
{
    return copy(session, buffer, data, bytes, false, err);
}
