#include "graph/body_reader.h"

#include <inttypes.h>
#include <string.h>

static const char *const openings[] = {[WEFT_CELL_BODY] = "WEFT_BODY",
                                       [WEFT_LINE_BODY] = "WEFT_LINE",
                                       [WEFT_ITEM_BODY] = "WEFT_ITEM",
                                       [WEFT_LIST_BODY] = "WEFT_LIST"};

static int line_at(const weft_body_reader *r, const char *where)
{
    int line = 1;
    for (const char *c = r->text; c < where; c++)
        line += *c == '\n';
    return line;
}

const char *weft_reader_place(const weft_body_reader *r)
{
    return weft_arena_format(r->loader->arena, "%s: %s:%d", r->node->place, r->stage->source,
                             line_at(r, r->at));
}

static void blank(char *from, const char *to)
{
    for (; from < to; from++)
        *from = *from == '\n' ? '\n' : ' ';
}

size_t weft_quoted_length(const char *text)
{
    if (*text != '"' && *text != '\'')
        return 0;
    for (size_t at = 1; text[at] && text[at] != '\n'; at += 1 + (text[at] == '\\' && text[at + 1]))
        if (text[at] == *text)
            return at + 1;
    return 0;
}

/* Of a name, of something in quotes, or else of one character. */
static size_t token_length(const char *text)
{
    return WEFT_MAX(weft_name_length(text) + weft_quoted_length(text), 1);
}

/* An embedded file may still have its BOM. */
static char *without_comments(weft_arena *arena, const char *text)
{
    char *copy = weft_arena_format(arena, "%s", text + (strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0));
    for (char *c = copy; *c; c += token_length(c)) {
        const char *end = c[0] == '/' && c[1] == '*' ? strstr(c + 2, "*/") : NULL;
        if (end)
            blank(c, end + 2);
        else if (c[0] == '/' && c[1] == '/')
            blank(c, c + strcspn(c, "\n"));
    }
    return copy;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

const char *weft_find_outside_brackets(const char *text, const char *stops)
{
    for (int depth = 0; *text && (depth || !strchr(stops, *text)); text += token_length(text))
        depth += (strchr("([{", *text) != NULL) - (strchr(")]}", *text) != NULL);
    return text;
}

int weft_reader_count_arguments(const weft_body_reader *r)
{
    int count = 0;
    for (const char *at = skip_blanks(r->at); *at == '(' || *at == ','; count++)
        at = weft_find_outside_brackets(at + 1, ",)");
    return count;
}

weft_status weft_reader_arguments(weft_body_reader *r, const char *macro, int most, bool is_complete,
                                  weft_macro_arguments *taken)
{
    const char *at = skip_blanks(r->at);
    *taken = (weft_macro_arguments){0, {"", "", "", "", ""}};
    if (*at != '(')
        return weft_reader_refuse(r, "expected \"(\" after %s", macro);
    for (taken->count = 0; taken->count < most && (*at == '(' || *at == ','); taken->count++) {
        const char *start = skip_blanks(at + 1), *end = at = weft_find_outside_brackets(start, ",)");
        while (end > start && strchr(" \t\r\n", end[-1]))
            end--;
        taken->items[taken->count] = weft_arena_format(r->loader->arena, "%.*s", (int)(end - start), start);
    }
    if (*at != (is_complete ? ')' : ','))
        return weft_reader_refuse(r, "%s has the wrong number of arguments, or lacks its \")\"", macro);
    for (; r->at <= at; r->at++)
        if (*r->at == '\n')
            weft_text_add(&r->out, "\n");
    return WEFT_OK;
}

weft_status weft_reader_port(const weft_body_reader *r, const char *name, weft_mode mode,
                             const weft_binding **out)
{
    for (*out = r->bindings; *out < r->bindings + r->binding_count; ++*out)
        if (strcmp((*out)->port->name, name) == 0)
            return !mode || (*out)->port->mode & mode
                       ? WEFT_OK
                       : weft_reader_refuse(r, "the port \"%s\" is not declared to be %s; make it \"update\"",
                                            name, mode == WEFT_READ ? "read" : "written");
    return weft_reader_refuse(r, "the node has no port \"%s\"", name);
}

weft_status weft_reader_constant(weft_body_reader *r, const char *text, int64_t *out)
{
    const weft_expr *expr;
    if (weft_parse_text(r->params, text, "", &expr) != WEFT_OK || expr->op != WEFT_OP_CONSTANT ||
        !expr->range.is_whole || expr->range.lo < -WEFT_MAX_EXTENT || expr->range.hi > WEFT_MAX_EXTENT)
        return weft_reader_refuse(
            r,
            "an offset or axis must be a whole constant, made of numbers and the node's "
            "\"params\", but \"%s\" is not; macros and variables cannot serve",
            text);
    *out = (int64_t)expr->value.real;
    return WEFT_OK;
}

weft_status weft_reader_axis(weft_body_reader *r, const char *text, int64_t *axis)
{
    WEFT_TRY(weft_reader_constant(r, text, axis));
    if (*axis < 0 || *axis >= r->node->rank)
        return weft_reader_refuse(r, "there is no axis %" PRId64 ": the node has %d", *axis, r->node->rank);
    return WEFT_OK;
}

int weft_reader_input(const weft_body_reader *r, const weft_expr *value, bool is_param)
{
    weft_body *body = r->body;
    WEFT_EACH (n, body->inputs)
        if (body->inputs.items[n] == value && body->is_param.items[n] == is_param)
            return n;
    WEFT_PUSH(r->loader->arena, body->inputs, value);
    WEFT_PUSH(r->loader->arena, body->is_param, is_param);
    return body->inputs.count - 1;
}

weft_status weft_reader_param(weft_body_reader *r, const char *macro, const weft_expr **out)
{
    weft_macro_arguments taken;
    WEFT_TRY(weft_reader_arguments(r, macro, 1, true, &taken));
    *out = weft_find_value(r->params, taken.items[0]);
    if (!*out)
        return weft_reader_refuse(r, "unknown param \"%s\"%s", taken.items[0],
                                  weft_suggest_name(r->params, taken.items[0], false));
    return WEFT_OK;
}

weft_status weft_read_param_macro(weft_body_reader *r)
{
    const weft_expr *value;
    WEFT_TRY(weft_reader_param(r, "PARAM", &value));
    weft_text_add(&r->out, "weft_in%d", weft_reader_input(r, value, true));
    return WEFT_OK;
}

weft_status weft_read_index_macro(weft_body_reader *r)
{
    weft_macro_arguments taken;
    int64_t axis;
    WEFT_TRY(weft_reader_arguments(r, "INDEX", 1, true, &taken));
    WEFT_TRY(weft_reader_axis(r, taken.items[0], &axis));
    const weft_box *box = &r->node->box;
    const weft_expr *value =
        weft_expr_index(&r->node->pool, WEFT_OP_AXIS, (int)axis, box->lo[axis], box->hi[axis] - 1);
    weft_text_add(&r->out, "weft_in%d", weft_reader_input(r, value, false));
    return WEFT_OK;
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && strncmp(word, text, length) == 0;
}

static const weft_body_macro *macro_named(const weft_body_reader *r, const char *text, size_t length)
{
    for (const weft_body_macro *macro = r->macros; macro->name; macro++)
        if (*text == *macro->name && is_word(text, length, macro->name))
            return macro;
    return NULL;
}

/* With `is_shared`, a macro that makes no sense to this node is left alone, for another body of the file. */
static weft_status rewrite_text(weft_body_reader *r, const char *end, bool is_shared, const char **out)
{
    r->out = (weft_text){.arena = r->loader->arena};
    while (r->at < end) {
        const char *plain = r->at;
        while (r->at < end && !macro_named(r, r->at, weft_name_length(r->at)))
            r->at += token_length(r->at);
        weft_text_add(&r->out, "%.*s", (int)(r->at - plain), plain);
        if (r->at >= end)
            break;
        const char *word = r->at;
        const size_t length = weft_name_length(word), written = r->out.length;
        const weft_body_macro *macro = macro_named(r, word, length);
        r->at += length;
        const weft_status status = macro->read(r);
        if (status != WEFT_OK && !is_shared)
            return status;
        if (status != WEFT_OK) {
            r->out.length = written;
            r->at = word + length;
            weft_text_add(&r->out, "%.*s", (int)length, word);
        }
    }
    *out = weft_text_string(&r->out);
    r->out = (weft_text){.arena = r->loader->arena};
    return WEFT_OK;
}

/* Refuses what would compile to something else than it seems, or not at all. The prelude has no bodies left.
 */
static weft_status check_words(weft_body_reader *r, const char *prelude)
{
    static const char *const of_work_items[] = {"get_global_id", "get_local_id", "get_group_id",
                                                "get_global_size", "barrier"};
    for (size_t at = 0, length; r->text[at]; at += length) {
        const bool is_outside = prelude[at] == r->text[at];
        r->at = r->text + at;
        length = token_length(r->at);
        if (is_outside && r->body->kind == WEFT_CELL_BODY && macro_named(r, r->at, length))
            return weft_reader_refuse(
                r, "%.*s works only directly inside a WEFT_BODY: pass its value to a function or macro",
                (int)length, r->at);
        for (size_t n = 0; n < WEFT_COUNT(of_work_items); n++)
            if (*r->at == *of_work_items[n] && is_word(r->at, length, of_work_items[n]))
                return weft_reader_refuse(
                    r, "a body has no work-items, so it cannot call %s: its cell's position is INDEX(axis)",
                    of_work_items[n]);
    }
    return WEFT_OK;
}

/* The next body of any kind, or NULL. */
static const char *find_opening(const char *text, weft_body_kind *kind)
{
    for (; (text = strstr(text, "WEFT_")) != NULL; text++)
        for (*kind = 0; *kind < WEFT_COUNT(openings); ++*kind)
            if (is_word(text, weft_name_length(text), openings[*kind]))
                return text;
    return NULL;
}

weft_body_kind weft_body_kind_of(weft_arena *arena, const weft_stage *stage)
{
    weft_body_kind kind;
    const char *at = without_comments(arena, stage->text);
    while ((at = find_opening(at, &kind)) != NULL) {
        at = skip_blanks(at + strlen(openings[kind]));
        at = skip_blanks(at + (*at == '('));
        if (is_word(at, weft_name_length(at), stage->entry))
            return kind;
    }
    return WEFT_CELL_BODY;
}

/* Rewrites the entry's body, and blanks every body in the prelude. */
static weft_status read_entry(weft_body_reader *r, char *prelude)
{
    weft_body_kind kind;
    for (const char *start = r->text; (start = find_opening(start, &kind)) != NULL; start = r->at) {
        weft_macro_arguments taken;
        r->at = start + strlen(openings[kind]);
        WEFT_TRY(weft_reader_arguments(r, openings[kind], 1, true, &taken));
        r->at = skip_blanks(r->at);
        const char *end = *r->at == '{' ? weft_find_outside_brackets(r->at + 1, "}") : "";
        if (!*end++)
            return weft_reader_refuse(r, "the body \"%s\" lacks a brace or a bracket", taken.items[0]);
        blank(prelude + (start - r->text), prelude + (end - r->text));
        if (r->stage->entry && strcmp(taken.items[0], r->stage->entry) == 0) {
            if (r->body->text)
                return weft_reader_refuse(r, "a second body is named \"%s\"", taken.items[0]);
            r->body->line = line_at(r, r->at);
            WEFT_TRY(rewrite_text(r, end, false, &r->body->text));
        }
        r->at = end;
    }
    if (!r->body->text && r->stage->entry)
        return weft_fail(r->loader->err, WEFT_BAD_INPUT, "%s: %s has no WEFT_BODY(%s)", r->node->place,
                         r->stage->source, r->stage->entry);
    return WEFT_OK;
}

weft_body_reader weft_body_reader_for(weft_scope *params, const weft_stage *stage,
                                      const weft_binding *bindings, int binding_count, weft_body *body,
                                      const weft_body_macro *macros)
{
    weft_arena *arena = params->loader->arena;
    return (weft_body_reader){params,
                              params->loader,
                              params->node,
                              stage,
                              bindings,
                              binding_count,
                              body,
                              macros,
                              .text = without_comments(arena, stage->text),
                              .out.arena = arena,
                              .is_stored = WEFT_NEW(arena, bool, params->node->stores.count)};
}

weft_status weft_reader_run(weft_body_reader *r)
{
    char *prelude = weft_arena_format(r->loader->arena, "%s", r->text);
    WEFT_TRY(read_entry(r, prelude));
    WEFT_TRY(check_words(r, prelude));
    r->body->source = r->stage->source;
    r->body->prelude = *skip_blanks(prelude) ? prelude : "";
    if (r->body->kind == WEFT_CELL_BODY)
        return WEFT_OK;
    r->at = r->text = r->body->prelude;
    return rewrite_text(r, r->at + strlen(r->at), true, &r->body->prelude);
}

weft_status weft_reader_check_stored(const weft_body_reader *r, const weft_binding *binding,
                                     const char *macro)
{
    if (binding->port->mode & WEFT_WRITE && !r->is_stored[binding->store])
        return weft_fail(r->loader->err, WEFT_BAD_INPUT, "%s: the body in %s has no %s(%s, ...)",
                         binding->place, r->stage->source, macro, binding->port->name);
    return WEFT_OK;
}
