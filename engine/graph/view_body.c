/* A line or item body. It addresses its views itself, through macros that the code generator defines. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/body_reader.h"

/* The type, and the extents of the whole axes. */
static weft_array form_of(const weft_body_reader *r, const weft_binding *binding)
{
    if (binding->view < 0)
        return (weft_array){0};
    const weft_access *access = &r->node->accesses.items[r->body->views.items[binding->view].access];
    const weft_array *whole = &r->loader->graph->buffers.items[access->buffer].form;
    weft_array form = {.type = whole->type};
    for (int axis = 0; axis < whole->rank; axis++)
        if (!access->axes[axis].index)
            form.shape[form.rank++] = whole->shape[axis];
    return form;
}

static bool is_bound(const weft_binding *binding)
{
    return binding->view >= 0 || binding->value;
}

/* The indices and the value stay in the text. */
static weft_status read_access(weft_body_reader *r, const char *macro, weft_mode mode, int values)
{
    const int count = weft_reader_count_arguments(r);
    const bool adds = strcmp(macro, "ADD") == 0;
    weft_macro_arguments taken;
    const weft_binding *binding;
    WEFT_TRY(weft_reader_arguments(r, macro, 1, count == 1, &taken));
    WEFT_TRY(weft_reader_port(r, taken.items[0], mode, &binding));
    if (binding->value)
        return weft_reader_refuse(r, "the port \"%s\" is bound to a value, not a view with \":\": use LOAD",
                                  taken.items[0]);
    const int rank = form_of(r, binding).rank;
    if (is_bound(binding) && count != 1 + rank + values)
        return weft_reader_refuse(r, "%s takes the port \"%s\", an index for each of its %d \":\"%s", macro,
                                  taken.items[0], rank, values ? ", and a value" : "");
    if (adds != (binding->port->sharing == WEFT_ACCUMULATE))
        return weft_reader_refuse(
            r, "ADD, and nothing else, goes with an \"accumulate\" port, but \"%s\" has %s", taken.items[0],
            macro);
    if (binding->port->mode & WEFT_WRITE && mode != WEFT_READ && strcmp(macro, "AHEAD") != 0 &&
        is_bound(binding))
        r->is_stored[binding->store] = true;
    weft_text_add(&r->out, "weft_%s_%s%d(%s", macro, is_bound(binding) ? "" : "unbound", abs(binding->view),
                  count == 1 ? ")" : "");
    return WEFT_OK;
}

static weft_status read_get(weft_body_reader *r)
{
    return read_access(r, "GET", WEFT_READ, 0);
}

static weft_status read_put(weft_body_reader *r)
{
    return read_access(r, "PUT", WEFT_WRITE, 1);
}

static weft_status read_add(weft_body_reader *r)
{
    return read_access(r, "ADD", WEFT_WRITE, 1);
}

static weft_status read_ahead(weft_body_reader *r)
{
    r->body->looks_ahead = true;
    return read_access(r, "AHEAD", 0, 0);
}

static weft_status read_at(weft_body_reader *r)
{
    if (r->body->kind == WEFT_LINE_BODY)
        return weft_reader_refuse(r, "a line has no addresses, so no %s: use GET and PUT", "AT");
    return read_access(r, "AT", 0, 0);
}

static weft_status read_whole_axis(weft_body_reader *r, const char *macro, const weft_binding **binding,
                                   int64_t *axis)
{
    weft_macro_arguments taken;
    WEFT_TRY(weft_reader_arguments(r, macro, 2, true, &taken));
    WEFT_TRY(weft_reader_port(r, taken.items[0], 0, binding));
    WEFT_TRY(weft_reader_constant(r, taken.items[1], axis));
    if (*axis < 0 || *axis >= (is_bound(*binding) ? form_of(r, *binding).rank : WEFT_MAX_RANK))
        return weft_reader_refuse(r, "the port \"%s\" has no \":\" number %" PRId64 "; they count from 0",
                                  taken.items[0], *axis);
    return WEFT_OK;
}

static weft_status read_extent(weft_body_reader *r)
{
    const weft_binding *binding;
    int64_t axis;
    WEFT_TRY(read_whole_axis(r, "EXTENT", &binding, &axis));
    weft_text_add(&r->out, "%" PRId64, form_of(r, binding).shape[axis]);
    return WEFT_OK;
}

static weft_status read_stride(weft_body_reader *r)
{
    const weft_binding *binding;
    int64_t axis;
    WEFT_TRY(read_whole_axis(r, "STRIDE", &binding, &axis));
    weft_text_add(&r->out, "weft_STRIDE_%s%d_%" PRId64, is_bound(binding) ? "" : "unbound",
                  abs(binding->view), axis);
    return WEFT_OK;
}

static weft_status read_port_alone(weft_body_reader *r, const char *macro, weft_mode mode,
                                   const weft_binding **binding)
{
    weft_macro_arguments taken;
    WEFT_TRY(weft_reader_arguments(r, macro, 1, true, &taken));
    return weft_reader_port(r, taken.items[0], mode, binding);
}

static weft_status read_bound(weft_body_reader *r)
{
    const weft_binding *binding;
    WEFT_TRY(read_port_alone(r, "BOUND", 0, &binding));
    weft_text_add(&r->out, "%d", is_bound(binding));
    return WEFT_OK;
}

static weft_status read_load(weft_body_reader *r)
{
    const weft_binding *binding;
    WEFT_TRY(read_port_alone(r, "LOAD", WEFT_READ, &binding));
    if (binding->view >= 0)
        return weft_reader_refuse(r, "the port \"%s\" is bound to a view: use GET", binding->port->name);
    if (binding->value)
        weft_text_add(&r->out, "weft_in%d", weft_reader_input(r, binding->value, false));
    else
        weft_text_add(&r->out, "weft_unbound");
    return WEFT_OK;
}

static weft_status read_constant(weft_body_reader *r)
{
    const weft_expr *expr;
    WEFT_TRY(weft_reader_param(r, "CONSTANT", &expr));
    if (expr->op != WEFT_OP_CONSTANT || !isfinite(expr->value.real))
        return weft_reader_refuse(r, "%s takes a finite param that depends on no loop index: use PARAM",
                                  "CONSTANT");
    if (expr->is_integer)
        weft_text_add(&r->out, "(%" PRId64 ")", expr->value.integer);
    else if (expr->range.is_whole && fabs(expr->value.real) <= INT32_MAX)
        weft_text_add(&r->out, "(%d)", (int)expr->value.real);
    else
        weft_text_add(&r->out, "(%a)", expr->value.real);
    return WEFT_OK;
}

static weft_status add_definitions(const weft_body_reader *r)
{
    weft_loader *loader = r->loader;
    double *params = WEFT_NEW(loader->arena, double, r->params->locals.count);
    weft_array *views = WEFT_NEW(loader->arena, weft_array, r->binding_count);
    WEFT_EACH (n, r->params->locals) {
        const weft_expr *value = r->params->locals.items[n].value;
        params[n] = value->op == WEFT_OP_CONSTANT ? value->value.real : NAN;
    }
    for (int n = 0; n < r->binding_count; n++)
        views[n] = form_of(r, &r->bindings[n]);
    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    if (!to)
        return weft_fail(loader->err, WEFT_NO_MEMORY, "%s: out of memory", r->node->place);
    const weft_status status = r->stage->define(
        &(weft_stage_use){weft_real_of_accesses(loader->graph, r->node), params, views}, to, loader->err);
    fclose(to);
    r->body->definitions = weft_arena_adopt(loader->arena, text);
    if (status != WEFT_OK)
        weft_error_prefix(loader->err, "%s: ", r->node->place);
    return status;
}

weft_status weft_read_view_body(weft_scope *params, const weft_stage *stage, const weft_binding *bindings,
                                int binding_count, weft_body *body)
{
    static const weft_body_macro macros[] = {{"GET", read_get},
                                             {"PUT", read_put},
                                             {"AT", read_at},
                                             {"ADD", read_add},
                                             {"AHEAD", read_ahead},
                                             {"EXTENT", read_extent},
                                             {"STRIDE", read_stride},
                                             {"BOUND", read_bound},
                                             {"LOAD", read_load},
                                             {"CONSTANT", read_constant},
                                             {"PARAM", weft_read_param_macro},
                                             {"INDEX", weft_read_index_macro},
                                             {0}};
    weft_body_reader r = weft_body_reader_for(params, stage, bindings, binding_count, body, macros);
    WEFT_TRY(weft_reader_run(&r));
    for (const weft_binding *binding = bindings; binding < bindings + binding_count; binding++)
        if (is_bound(binding))
            WEFT_TRY(weft_reader_check_stored(&r, binding,
                                              binding->port->sharing == WEFT_ACCUMULATE ? "ADD" : "PUT"));
    return stage->define ? add_definitions(&r) : WEFT_OK;
}
