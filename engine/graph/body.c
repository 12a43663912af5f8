/* Reads a body's OpenCL text and replaces each LOAD, PARAM and INDEX by an input, and each STORE by an
 * output. The footprint that the planner uses thus comes from the text itself, and cannot differ from it. */
#include <inttypes.h>
#include <string.h>

#include "graph/loader.h"

enum { MAX_MACRO_ARGUMENTS = 1 + WEFT_MAX_RANK };

typedef struct {
    weft_scope *params;
    weft_loader *loader;
    weft_node *node;
    const weft_stage *stage;
    const weft_binding *bindings;
    int binding_count;
    weft_body *body;
    const char *text; /* without comments */
    const char *at;
    weft_text out;
    bool *is_stored; /* by store */
} reader;

typedef struct {
    int count;
    const char *items[MAX_MACRO_ARGUMENTS];
} arguments;

static int line_at(const reader *r, const char *where)
{
    int line = 1;
    for (const char *c = r->text; c < where; c++)
        line += *c == '\n';
    return line;
}

static const char *place_of(const reader *r)
{
    return weft_arena_format(r->loader->arena, "%s: %s:%d", r->node->place, r->stage->source,
                             line_at(r, r->at));
}

#define refuse(r, format, ...) \
    weft_fail((r)->loader->err, WEFT_BAD_INPUT, "%s: " format, place_of(r), __VA_ARGS__)

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        *from = *from == '\n' ? '\n' : ' ';
}

static char *without_comments(weft_arena *arena, const char *text)
{
    char *copy = weft_arena_format(arena, "%s", text);
    for (char *c = copy; *c; c++) {
        const char *end = c[0] == '/' && c[1] == '*' ? strstr(c + 2, "*/") : NULL;
        if (end)
            blank(c, end + 2);
        else if (c[0] == '/' && c[1] == '/')
            blank(c, c + strcspn(c, "\n"));
        else if (*c == '"')
            c += strcspn(c + 1, "\"\n") + (c[1 + strcspn(c + 1, "\"\n")] != 0);
    }
    return copy;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* The first of `stops` outside any brackets, or the end of the text. */
static const char *find_outside_brackets(const char *text, const char *stops)
{
    for (int depth = 0; *text && (depth || !strchr(stops, *text)); text++)
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    return text;
}

/* Takes up to `most` arguments and what follows each. The lines that they span stay in the output. */
static weft_status take_arguments(reader *r, const char *macro, int most, bool is_complete, arguments *taken)
{
    const char *at = skip_blanks(r->at);
    *taken = (arguments){0, {"", "", "", "", ""}};
    if (*at != '(')
        return refuse(r, "expected \"(\" after %s", macro);
    for (taken->count = 0; taken->count < most && (*at == '(' || *at == ','); taken->count++) {
        const char *start = skip_blanks(at + 1), *end = at = find_outside_brackets(start, ",)");
        while (end > start && strchr(" \t\r\n", end[-1]))
            end--;
        taken->items[taken->count] = weft_arena_format(r->loader->arena, "%.*s", (int)(end - start), start);
    }
    if (*at != (is_complete ? ')' : ','))
        return refuse(r, "%s has the wrong number of arguments, or lacks its \")\"", macro);
    for (; r->at <= at; r->at++)
        if (*r->at == '\n')
            weft_text_add(&r->out, "\n");
    return WEFT_OK;
}

static weft_status find_port(const reader *r, const char *name, weft_mode mode, const weft_binding **out)
{
    for (*out = r->bindings; *out < r->bindings + r->binding_count; ++*out)
        if (strcmp((*out)->port->name, name) == 0)
            return (*out)->port->mode & mode
                       ? WEFT_OK
                       : refuse(r, "the port \"%s\" is not declared to be %s; make it \"update\"", name,
                                mode == WEFT_READ ? "read" : "written");
    return refuse(r, "the node has no port \"%s\"", name);
}

static weft_status constant_of(reader *r, const char *text, int64_t *out)
{
    const weft_expr *expr;
    if (weft_parse_text(r->params, text, "", &expr) != WEFT_OK || expr->op != WEFT_OP_CONSTANT ||
        !expr->range.is_whole || expr->range.lo < -WEFT_MAX_EXTENT || expr->range.hi > WEFT_MAX_EXTENT)
        return refuse(r,
                      "an offset or axis must be a whole constant, made of numbers and the node's "
                      "\"params\", but \"%s\" is not; macros and variables cannot serve",
                      text);
    *out = (int64_t)expr->value.real;
    return WEFT_OK;
}

static weft_status axis_of(reader *r, const char *text, int64_t *axis)
{
    WEFT_TRY(constant_of(r, text, axis));
    if (*axis < 0 || *axis >= r->node->rank)
        return refuse(r, "there is no axis %" PRId64 ": the node has %d", *axis, r->node->rank);
    return WEFT_OK;
}

static int add_input(const reader *r, const weft_expr *value, bool is_param)
{
    weft_body *body = r->body;
    WEFT_EACH (n, body->inputs)
        if (body->inputs.items[n] == value && body->is_param.items[n] == is_param)
            return n;
    WEFT_PUSH(r->loader->arena, body->inputs, value);
    WEFT_PUSH(r->loader->arena, body->is_param, is_param);
    return body->inputs.count - 1;
}

/* Shifting made new reads, from `first_id` on, that the parser has not proved. */
static weft_status prove_new_reads(reader *r, const weft_binding *binding, int first_id)
{
    weft_scope cells = {r->loader, r->node, r->node->rank, .may_read = true};
    for (int id = first_id; id < r->node->pool.exprs.count; id++) {
        const weft_expr *expr = r->node->pool.exprs.items[id];
        for (int axis = 0; expr->op == WEFT_OP_READ && axis < expr->count; axis++) {
            const weft_buffer *buffer = &r->loader->graph->buffers.items[expr->which];
            const char *why;
            if (!weft_prove(&cells, expr->operands[axis], 0, (double)buffer->form.shape[axis] - 1, &why))
                return refuse(r,
                              "node \"%s\" can leave buffer \"%s\" through port \"%s\": axis %d has %" PRId64
                              " cells, and the index %s; shrink the node's \"box\"",
                              r->node->name, buffer->name, binding->port->name, axis,
                              buffer->form.shape[axis], why);
        }
    }
    return WEFT_OK;
}

static weft_status add_load(reader *r, const char *port_name, const int64_t *offsets)
{
    const weft_binding *binding;
    WEFT_TRY(find_port(r, port_name, WEFT_READ, &binding));
    const weft_port *port = binding->port;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        if (offsets[axis] < -port->reach_below[axis] || offsets[axis] > port->reach_above[axis])
            return refuse(r,
                          "the load at offset %" PRId64
                          " on axis %d is outside the footprint [%d, %d] that port "
                          "\"%s\" declares; widen its \"footprint\"",
                          offsets[axis], axis, -port->reach_below[axis], port->reach_above[axis], port->name);
        if (offsets[axis] && axis >= r->node->rank)
            return refuse(r, "there is no axis %d: the node has %d", axis, r->node->rank);
    }
    const int first_id = r->node->pool.exprs.count;
    const weft_expr *value = weft_expr_shift(&r->node->pool, binding->value, offsets);
    WEFT_TRY(prove_new_reads(r, binding, first_id));
    weft_text_add(&r->out, "weft_in%d", add_input(r, value, false));
    return WEFT_OK;
}

static weft_status read_load(reader *r)
{
    arguments taken;
    int64_t offsets[WEFT_MAX_RANK] = {0};
    WEFT_TRY(take_arguments(r, "LOAD", MAX_MACRO_ARGUMENTS, true, &taken));
    if (taken.count > 1 && taken.count - 1 < r->node->rank)
        return refuse(r, "LOAD needs an offset for each of the node's %d axes, or none", r->node->rank);
    for (int n = 1; n < taken.count; n++)
        WEFT_TRY(constant_of(r, taken.items[n], &offsets[n - 1]));
    return add_load(r, taken.items[0], offsets);
}

static weft_status read_load_along(reader *r)
{
    arguments taken;
    int64_t offsets[WEFT_MAX_RANK] = {0}, axis;
    WEFT_TRY(take_arguments(r, "LOAD_ALONG", 3, true, &taken));
    if (taken.count != 3)
        return refuse(r, "%s takes a port, an axis and an offset", "LOAD_ALONG");
    WEFT_TRY(axis_of(r, taken.items[1], &axis));
    WEFT_TRY(constant_of(r, taken.items[2], &offsets[axis]));
    return add_load(r, taken.items[0], offsets);
}

static weft_status read_param(reader *r)
{
    arguments taken;
    WEFT_TRY(take_arguments(r, "PARAM", 1, true, &taken));
    const weft_expr *value = weft_find_value(r->params, taken.items[0]);
    if (!value)
        return refuse(r, "unknown param \"%s\"%s", taken.items[0],
                      weft_suggest_name(r->params, taken.items[0], false));
    weft_text_add(&r->out, "weft_in%d", add_input(r, value, true));
    return WEFT_OK;
}

static weft_status read_index(reader *r)
{
    arguments taken;
    int64_t axis;
    WEFT_TRY(take_arguments(r, "INDEX", 1, true, &taken));
    WEFT_TRY(axis_of(r, taken.items[0], &axis));
    const weft_box *box = &r->node->box;
    const weft_expr *value =
        weft_expr_index(&r->node->pool, WEFT_OP_AXIS, (int)axis, box->lo[axis], box->hi[axis] - 1);
    weft_text_add(&r->out, "weft_in%d", add_input(r, value, false));
    return WEFT_OK;
}

/* The value stays in the text, and the macro's ")" closes the assignment. */
static weft_status read_store(reader *r)
{
    arguments taken;
    const weft_binding *binding;
    WEFT_TRY(take_arguments(r, "STORE", 1, false, &taken));
    if (*find_outside_brackets(r->at, ",)") != ')')
        return refuse(r, "%s takes a port and a value: a body writes only its own cell", "STORE");
    WEFT_TRY(find_port(r, taken.items[0], WEFT_WRITE, &binding));
    r->is_stored[binding->store] = true;
    weft_text_add(&r->out, "(*weft_out%d =", binding->store);
    return WEFT_OK;
}

static const struct {
    const char *name;
    weft_status (*read)(reader *r);
} macros[] = {{"LOAD", read_load},
              {"LOAD_ALONG", read_load_along},
              {"PARAM", read_param},
              {"INDEX", read_index},
              {"STORE", read_store}};

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(word, text, length) == 0;
}

/* Its position in `macros`, or -1. */
static int macro_named(const char *text, size_t length)
{
    for (size_t n = 0; n < WEFT_COUNT(macros); n++)
        if (is_word(text, length, macros[n].name))
            return (int)n;
    return -1;
}

static weft_status rewrite_text(reader *r, const char *end)
{
    while (r->at < end) {
        const size_t length = WEFT_MAX(weft_name_length(r->at), 1);
        const int macro = macro_named(r->at, length);
        r->at += length;
        if (macro >= 0)
            WEFT_TRY(macros[macro].read(r));
        else
            weft_text_add(&r->out, "%.*s", (int)length, r->at - length);
    }
    return WEFT_OK;
}

/* Refuses what would compile to something else than it seems, or not at all. The prelude has no bodies left.
 */
static weft_status check_words(reader *r, const char *prelude)
{
    static const char *const of_work_items[] = {"get_global_id", "get_local_id", "get_group_id",
                                                "get_global_size", "barrier"};
    for (size_t at = 0, length; r->text[at]; at += length) {
        const bool is_outside = prelude[at] == r->text[at];
        r->at = r->text + at;
        length = WEFT_MAX(weft_name_length(r->at), 1);
        if (is_outside && macro_named(r->at, length) >= 0)
            return refuse(
                r, "%.*s works only directly inside a WEFT_BODY: pass its value to a function or macro",
                (int)length, r->at);
        for (size_t n = 0; n < WEFT_COUNT(of_work_items); n++)
            if (is_word(r->at, length, of_work_items[n]))
                return refuse(
                    r, "a body has no work-items, so it cannot call %s: its cell's position is INDEX(axis)",
                    of_work_items[n]);
    }
    return WEFT_OK;
}

/* Rewrites the entry's body, and blanks every body in the prelude. */
static weft_status read_entry(reader *r, char *prelude)
{
    static const char opening[] = "WEFT_BODY";
    for (const char *start = r->text; (start = strstr(start, opening)) != NULL; start = r->at) {
        arguments taken;
        r->at = start + strlen(opening);
        WEFT_TRY(take_arguments(r, opening, 1, true, &taken));
        r->at = skip_blanks(r->at);
        const char *end = *r->at == '{' ? find_outside_brackets(r->at + 1, "}") : "";
        if (!*end++)
            return refuse(r, "the body \"%s\" lacks a brace or a bracket", taken.items[0]);
        blank(prelude + (start - r->text), prelude + (end - r->text));
        if (strcmp(taken.items[0], r->stage->entry) == 0) {
            if (r->body->text)
                return refuse(r, "a second body is named \"%s\"", taken.items[0]);
            r->body->line = line_at(r, r->at);
            r->out = (weft_text){.arena = r->loader->arena};
            WEFT_TRY(rewrite_text(r, end));
            r->body->text = weft_text_string(&r->out);
            r->out = (weft_text){.arena = r->loader->arena};
        }
        r->at = end;
    }
    if (!r->body->text)
        return weft_fail(r->loader->err, WEFT_BAD_INPUT, "%s: %s has no WEFT_BODY(%s)", r->node->place,
                         r->stage->source, r->stage->entry);
    return WEFT_OK;
}

weft_status weft_read_body(weft_scope *params, const weft_stage *stage, const weft_binding *bindings,
                           int binding_count, weft_body *body)
{
    weft_loader *loader = params->loader;
    reader r = {params,   loader,        params->node, stage,
                bindings, binding_count, body,         .out.arena = loader->arena};
    r.text = without_comments(loader->arena, stage->text);
    r.is_stored = WEFT_NEW(loader->arena, bool, r.node->stores.count);
    char *prelude = weft_arena_format(loader->arena, "%s", r.text);
    WEFT_TRY(read_entry(&r, prelude));
    WEFT_TRY(check_words(&r, prelude));
    body->source = stage->source;
    body->prelude = *skip_blanks(prelude) ? prelude : "";
    for (const weft_binding *binding = bindings; binding < bindings + binding_count; binding++) {
        if (!(binding->port->mode & WEFT_WRITE))
            continue;
        if (!r.is_stored[binding->store])
            return weft_fail(loader->err, WEFT_BAD_INPUT, "%s: the body in %s has no STORE(%s, ...)",
                             binding->place, stage->source, binding->port->name);
        WEFT_PUSH(loader->arena, body->initial, binding->value ? add_input(&r, binding->value, false) : -1);
    }
    return WEFT_OK;
}
