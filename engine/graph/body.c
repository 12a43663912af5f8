/* A body for one cell. Each LOAD, PARAM and INDEX becomes an input, and each STORE an output. */
#include <inttypes.h>

#include "graph/body_reader.h"

/* Shifting made new reads, from `first_id` on, that the parser has not proved. */
static weft_status prove_new_reads(weft_body_reader *r, const weft_binding *binding, int first_id)
{
    weft_scope cells = {r->loader, r->node, r->node->rank, .may_read = true};
    for (int id = first_id; id < r->node->pool.exprs.count; id++) {
        const weft_expr *expr = r->node->pool.exprs.items[id];
        for (int axis = 0; expr->op == WEFT_OP_READ && axis < expr->count; axis++) {
            const weft_buffer *buffer = &r->loader->graph->buffers.items[expr->which];
            const char *why;
            if (!weft_prove(&cells, expr->operands[axis], 0, (double)buffer->form.shape[axis] - 1, &why))
                return weft_reader_refuse(
                    r,
                    "node \"%s\" can leave buffer \"%s\" through port \"%s\": axis %d has %" PRId64
                    " cells, and the index %s; shrink the node's \"box\"",
                    r->node->name, buffer->name, binding->port->name, axis, buffer->form.shape[axis], why);
        }
    }
    return WEFT_OK;
}

static weft_status add_load(weft_body_reader *r, const char *port_name, const int64_t *offsets)
{
    const weft_binding *binding;
    WEFT_TRY(weft_reader_port(r, port_name, WEFT_READ, &binding));
    const weft_port *port = binding->port;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        if (offsets[axis] < -port->reach_below[axis] || offsets[axis] > port->reach_above[axis])
            return weft_reader_refuse(
                r,
                "the load at offset %" PRId64 " on axis %d is outside the footprint [%d, %d] that port "
                "\"%s\" declares; widen its \"footprint\"",
                offsets[axis], axis, -port->reach_below[axis], port->reach_above[axis], port->name);
        if (offsets[axis] && axis >= r->node->rank)
            return weft_reader_refuse(r, "there is no axis %d: the node has %d", axis, r->node->rank);
    }
    const int first_id = r->node->pool.exprs.count;
    const weft_expr *value = weft_expr_shift(&r->node->pool, binding->value, offsets);
    WEFT_TRY(prove_new_reads(r, binding, first_id));
    weft_text_add(&r->out, "weft_in%d", weft_reader_input(r, value, false));
    return WEFT_OK;
}

static weft_status read_load(weft_body_reader *r)
{
    weft_macro_arguments taken;
    int64_t offsets[WEFT_MAX_RANK] = {0};
    WEFT_TRY(weft_reader_arguments(r, "LOAD", WEFT_MAX_MACRO_ARGUMENTS, true, &taken));
    if (taken.count > 1 && taken.count - 1 < r->node->rank)
        return weft_reader_refuse(r, "LOAD needs an offset for each of the node's %d axes, or none",
                                  r->node->rank);
    for (int n = 1; n < taken.count; n++)
        WEFT_TRY(weft_reader_constant(r, taken.items[n], &offsets[n - 1]));
    return add_load(r, taken.items[0], offsets);
}

static weft_status read_load_along(weft_body_reader *r)
{
    weft_macro_arguments taken;
    int64_t offsets[WEFT_MAX_RANK] = {0}, axis;
    WEFT_TRY(weft_reader_arguments(r, "LOAD_ALONG", 3, true, &taken));
    if (taken.count != 3)
        return weft_reader_refuse(r, "%s takes a port, an axis and an offset", "LOAD_ALONG");
    WEFT_TRY(weft_reader_axis(r, taken.items[1], &axis));
    WEFT_TRY(weft_reader_constant(r, taken.items[2], &offsets[axis]));
    return add_load(r, taken.items[0], offsets);
}

/* The value stays in the text, and the macro's ")" closes the assignment. */
static weft_status read_store(weft_body_reader *r)
{
    weft_macro_arguments taken;
    const weft_binding *binding;
    WEFT_TRY(weft_reader_arguments(r, "STORE", 1, false, &taken));
    if (*weft_find_outside_brackets(r->at, ",)") != ')')
        return weft_reader_refuse(r, "%s takes a port and a value: a body writes only its own cell", "STORE");
    WEFT_TRY(weft_reader_port(r, taken.items[0], WEFT_WRITE, &binding));
    r->is_stored[binding->store] = true;
    weft_text_add(&r->out, "(*weft_out%d =", binding->store);
    return WEFT_OK;
}

weft_status weft_read_body(weft_scope *params, const weft_stage *stage, const weft_binding *bindings,
                           int binding_count, weft_body *body)
{
    static const weft_body_macro macros[] = {{"LOAD", read_load},
                                             {"LOAD_ALONG", read_load_along},
                                             {"PARAM", weft_read_param_macro},
                                             {"INDEX", weft_read_index_macro},
                                             {"STORE", read_store},
                                             {0}};
    weft_body_reader r = weft_body_reader_for(params, stage, bindings, binding_count, body, macros);
    WEFT_TRY(weft_reader_run(&r));
    for (const weft_binding *binding = bindings; binding < bindings + binding_count; binding++) {
        WEFT_TRY(weft_reader_check_stored(&r, binding, "STORE"));
        if (binding->port->mode & WEFT_WRITE)
            WEFT_PUSH(r.loader->arena, body->initial,
                      binding->value ? weft_reader_input(&r, binding->value, false) : -1);
    }
    return WEFT_OK;
}
