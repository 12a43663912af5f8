/* The expression language, by recursive descent. Only numbers and names that the graph declares get through,
 * so no text of a graph file ever reaches a kernel. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "graph/complex.h"
#include "graph/loader.h"

enum { MAX_HOST_TERMS = 1000000 };
enum { MAX_NESTING = 200, MAX_DEPTH = 5000, MAX_TERMS = 100000, MAX_LITERAL_LENGTH = 400 };

static const char digits[] = "0123456789";

typedef struct {
    weft_scope *scope;
    weft_pool *pool;
    weft_arena *arena;
    const char *text, *at, *place;
    int nesting;
    bool takes_colons;
} parser;

/* Longer spellings come first. */
static const struct {
    weft_op op;
    int precedence;
} binary_ops[] = {
    {WEFT_OP_OR, 1},         {WEFT_OP_AND, 2},           {WEFT_OP_EQUAL, 3},    {WEFT_OP_NOT_EQUAL, 3},
    {WEFT_OP_LESS_EQUAL, 4}, {WEFT_OP_GREATER_EQUAL, 4}, {WEFT_OP_LESS, 4},     {WEFT_OP_GREATER, 4},
    {WEFT_OP_ADD, 5},        {WEFT_OP_SUBTRACT, 5},      {WEFT_OP_MULTIPLY, 6}, {WEFT_OP_DIVIDE, 6},
    {WEFT_OP_MODULO, 6},
};

/* Habits from other languages. */
static const struct {
    const char *spelling, *advice;
} foreign[] = {
    {"**", "there is no ** operator: write pow(a, b)"},
    {"^", "there is no ^ operator: write pow(a, b)"},
    {"//", "there is no // operator, and an expression holds no comments: write floor(a / b) to divide"},
    {"/*", "an expression holds no comments: use \"description\""},
    {"and ", "write && for \"and\""},
    {"or ", "write || for \"or\""},
    {"?", "there is no ?: operator: write where(condition, a, b)"},
    {":", "there are no slices: choose the cells with the node's \"box\""},
    {"[", "put all indices in one pair of brackets after a buffer's name, as in u[i, j]"},
    {";", "unexpected \";\": an expression is one formula, not OpenCL code (for that, use a \"body\" node)"},
};

static void WEFT_PRINTF(3, 4) complain(const parser *p, const char *where, const char *format, ...)
{
    weft_error *err = p->scope->loader->err;
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    weft_error_prefix(err, "%s, column %td: ", p->place, where - p->text + 1);
}

#define refuse(p, where, ...) (complain((p), (where), __VA_ARGS__), WEFT_BAD_INPUT)

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static char peek(parser *p)
{
    p->at += strspn(p->at, " \t\r\n");
    return *p->at;
}

static bool accept(parser *p, char wanted)
{
    const bool found = peek(p) == wanted;
    p->at += found;
    return found;
}

static void complain_of_next(parser *p, const char *expected)
{
    const char next = peek(p);
    int length = (int)WEFT_MAX(weft_name_length(p->at), 1);
    while (next && ((unsigned char)p->at[length] & 0xC0) == 0x80)
        length++;
    if (!next)
        complain(p, p->at, "expected %s, but the expression ends", expected);
    else if (strchr("=&|", next))
        complain(p, p->at, "there is no %c operator: write %c%c", next, next, next);
    else
        complain(p, p->at, "expected %s, found \"%.*s\"", expected, length, p->at);
}

#define unexpected(p, expected) (complain_of_next((p), (expected)), WEFT_BAD_INPUT)

size_t weft_name_length(const char *text)
{
    const char *end = text;
    while ((*end >= 'a' && *end <= 'z') || (*end >= 'A' && *end <= 'Z') || *end == '_' ||
           (end > text && *end >= '0' && *end <= '9'))
        end++;
    return (size_t)(end - text);
}

/* A name may be that of a part, as in z.re or bank.count. */
static size_t dotted_name_length(const char *text)
{
    const size_t length = weft_name_length(text);
    const size_t part = length && text[length] == '.' ? weft_name_length(text + length + 1) : 0;
    return part ? length + 1 + part : length;
}

static const char *take_name(parser *p)
{
    peek(p);
    const int length = (int)dotted_name_length(p->at);
    p->at += length;
    return weft_arena_format(p->arena, "%.*s", length, p->at - length);
}

static weft_status apply(parser *p, const char *where, weft_op op, int count,
                         const weft_expr *const *operands, const weft_expr **out)
{
    *out = weft_complex_apply(p->pool, op, count, operands);
    if (!*out)
        return refuse(p, where, "%s takes no complex value here: use real(), imag() or abs()",
                      weft_ops[op].spelling);
    return WEFT_OK;
}

static const weft_expr *read_of(parser *p, weft_op op, int buffer, bool is_complex,
                                const weft_expr *const *indices)
{
    const weft_array *form = &p->scope->loader->graph->buffers.items[buffer].form;
    const weft_expr *value = weft_expr_read(p->pool, op, buffer, form->type, form->rank, indices);
    return is_complex ? weft_complex(p->pool, value, read_of(p, op, buffer + 1, false, indices)) : value;
}

static weft_status parse_number(parser *p, const weft_expr **out)
{
    const char *start = p->at, *end = start + strspn(start, digits), *whole_end = end;
    if (*end == '.')
        end += 1 + strspn(end + 1, digits);
    const char *exponent = *end && strchr("eEdD", *end) ? end : NULL;
    if (exponent)
        end += 1 + (end[1] == '+' || end[1] == '-');
    const bool lacks_digits = exponent ? !strspn(end, digits) : end == start + 1 && *start == '.';
    end += strspn(end, digits);
    if (lacks_digits || weft_name_length(end) || *end == '.' || end - start > MAX_LITERAL_LENGTH)
        return refuse(p, start, "malformed number \"%.*s\" (numbers take no suffix, and a product needs *)",
                      (int)WEFT_MIN(end - start + (ptrdiff_t)weft_name_length(end), 40), start);
    char *literal = weft_arena_format(p->arena, "%.*s", (int)(end - start), start);
    if (exponent)
        literal[exponent - start] = 'e';
    errno = 0;
    weft_value value = weft_integer(strtoll(literal, NULL, 10));
    if (end != whole_end || errno)
        value = weft_real(strtod(literal, NULL));
    if (!isfinite(value.real))
        return refuse(p, start, "the number %s is too large", literal);
    p->at = end;
    *out = weft_expr_constant(p->pool, value, 0);
    return WEFT_OK;
}

static weft_status parse_binary(parser *p, int precedence, const weft_expr **out);

static weft_status parse_real(parser *p, const char *role, const weft_expr **out)
{
    const char *where = (peek(p), p->at);
    WEFT_TRY(parse_binary(p, 1, out));
    if (weft_is_complex(*out))
        return refuse(p, where, "%s must be real, but this is complex: use real(), imag() or abs()", role);
    return WEFT_OK;
}

static const char *shape_text(const parser *p, const weft_array *form)
{
    weft_text text = {.arena = p->arena};
    for (int axis = 0; axis < form->rank; axis++)
        weft_text_add(&text, "%s%" PRId64, axis ? ", " : "", form->shape[axis]);
    return weft_text_string(&text);
}

static weft_status check_index(parser *p, const char *where, const char *spelling, const weft_buffer *buffer,
                               int axis, const weft_expr **index)
{
    const char *why;
    if ((*index)->reads)
        return refuse(p, where, "the index %s of \"%s\" depends on data: use gather(table, index)", spelling,
                      buffer->name);
    if (!weft_prove(p->scope, *index, 0, (double)buffer->form.shape[axis] - 1, &why)) {
        const char *advice = (*index)->op == WEFT_OP_AXIS
                                 ? "; make the shapes match, or give a \"box\" that fits both"
                             : (*index)->axes ? "; shrink the node's \"box\", or wrap the index with %"
                             : (*index)->range.hi < 0 ? "; count from the end by subtracting from the extent"
                                                      : "";
        return refuse(p, where,
                      "node \"%s\" can leave buffer \"%s\" of shape [%s]: the index %s on axis %d %s%s",
                      p->scope->node->name, buffer->name, shape_text(p, &buffer->form), spelling, axis, why,
                      strstr(why, "whole") ? "" : advice);
    }
    *index = weft_expr_as_integer(p->pool, *index);
    return WEFT_OK;
}

static weft_status own_cell(parser *p, const char *where, const weft_buffer *buffer,
                            const weft_expr **indices)
{
    if (buffer->form.rank && !p->scope->rank)
        return refuse(
            p, where,
            "\"%s\" has shape [%s], but %s takes single values: give every index, as in %s[%.*s], or use a "
            "scalar that a \"reduce\" sets; to choose cell by cell, use where(...) in a map",
            buffer->name, shape_text(p, &buffer->form), p->scope->role, buffer->name,
            3 * buffer->form.rank - 2, "0, 0, 0, 0");
    if (buffer->form.rank > p->scope->rank)
        return refuse(
            p, where,
            "\"%s\" has shape [%s], but the node has %d ax%cs here: give every index, as in %s[%.*s]",
            buffer->name, shape_text(p, &buffer->form), p->scope->rank, p->scope->rank == 1 ? 'i' : 'e',
            buffer->name, 3 * buffer->form.rank - 2, "0, 0, 0, 0");
    for (int axis = 0; axis < buffer->form.rank; axis++) {
        const char name[] = {"ijkl"[axis], 0};
        indices[axis] = weft_find_value(p->scope, name);
        WEFT_TRY(check_index(p, where, name, buffer, axis, &indices[axis]));
    }
    return WEFT_OK;
}

static weft_status parse_indices(parser *p, const char *where, const weft_buffer *buffer,
                                 const weft_expr **indices)
{
    if (!accept(p, '['))
        return own_cell(p, where, buffer, indices);
    const int rank = buffer->form.rank;
    const char *starts[WEFT_MAX_RANK], *spellings[WEFT_MAX_RANK];
    int count = 0;
    for (bool more = peek(p) != ']'; more; count++) {
        const char *start = (peek(p), p->at);
        const weft_expr *index = NULL;
        if (!p->takes_colons || p->nesting || !accept(p, ':'))
            WEFT_TRY(parse_real(p, "an index", &index));
        if (count < rank) {
            indices[count] = index;
            starts[count] = start;
            spellings[count] = weft_arena_format(p->arena, "%.*s", (int)(p->at - start), start);
        }
        more = accept(p, ',');
    }
    if (!accept(p, ']'))
        return unexpected(p, "\",\" or \"]\"");
    if (count != rank && rank == 0)
        return refuse(p, where, "\"%s\" is a scalar and takes no index", buffer->name);
    if (count != rank)
        return refuse(p, where, "\"%s\" has %d ax%cs but %d ind%s: write %s[%.*s]", buffer->name, rank,
                      rank == 1 ? 'i' : 'e', count, count == 1 ? "ex" : "ices", buffer->name, 3 * rank - 2,
                      "i, j, k, l");
    for (int axis = 0; axis < rank; axis++)
        if (indices[axis])
            WEFT_TRY(check_index(p, starts[axis], spellings[axis], buffer, axis, &indices[axis]));
    return WEFT_OK;
}

/* -1 if there is none. */
static int buffer_named(const weft_loader *loader, const char *name, bool *is_complex)
{
    const int real_part = weft_names_find(&loader->complex_names, name);
    *is_complex = real_part >= 0;
    return *is_complex ? real_part : weft_names_find(&loader->buffer_names, name);
}

static weft_status take_buffer(parser *p, int *out, bool *is_complex)
{
    const char *where = (peek(p), p->at), *name = take_name(p);
    if (!name[0])
        return unexpected(p, "a buffer's name");
    *out = buffer_named(p->scope->loader, name, is_complex);
    if (*out < 0)
        return refuse(p, where, "unknown buffer \"%s\"%s", name, weft_suggest_name(p->scope, name, false));
    return WEFT_OK;
}

static weft_status parse_gather(parser *p, const char *where, const weft_expr **out)
{
    int table;
    bool is_complex;
    const weft_expr *index;
    WEFT_TRY(take_buffer(p, &table, &is_complex));
    const weft_buffer *buffer = &p->scope->loader->graph->buffers.items[table];
    if (buffer->form.rank != 1 || !buffer->form.shape[0])
        return refuse(p, where,
                      "gather reads a buffer of one axis with values in it, but \"%s\" has shape [%s]",
                      buffer->name, shape_text(p, &buffer->form));
    if (!accept(p, ','))
        return unexpected(p, "\",\" and an index");
    WEFT_TRY(parse_real(p, "an index", &index));
    if (!accept(p, ')'))
        return unexpected(p, "\")\"");
    *out = read_of(p, WEFT_OP_GATHER, table, is_complex, &index);
    return WEFT_OK;
}

static weft_status make_random(parser *p, const char *where, weft_op op, const weft_expr *seed,
                               const weft_expr **out)
{
    const weft_expr *operands[WEFT_MAX_OPERANDS] = {seed};
    const char *why = "depends on real data";
    if (!seed->is_integer && (seed->reads || !weft_prove(p->scope, seed, -0x1p53, 0x1p53, &why)))
        return refuse(p, where, "the seed of %s must be an integer, but it %s", weft_ops[op].spelling, why);
    if (!seed->is_integer)
        operands[0] = weft_expr_as_integer(p->pool, seed);
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        operands[1 + axis] = axis < p->scope->rank ? weft_find_value(p->scope, (char[]){"ijkl"[axis], 0})
                                                   : weft_expr_constant(p->pool, weft_integer(0), 0);
    *out = weft_expr_apply(p->pool, op, WEFT_MAX_OPERANDS, operands);
    return WEFT_OK;
}

static void complain_of_function(parser *p, const char *where, const char *name)
{
    weft_text known = {.arena = p->arena};
    for (weft_op op = 0; op < WEFT_OP_COUNT; op++)
        if (weft_ops[op].arguments)
            weft_text_add(&known, " %s", weft_ops[op].spelling);
    if (weft_names_find(&p->scope->loader->buffer_names, name) >= 0)
        complain(p, where, "\"%s\" is a buffer: index it with brackets, as in %s[i]", name, name);
    else
        complain(p, where, "unknown function \"%s\"%s; the functions are%s%s", name,
                 weft_suggest_name(p->scope, name, true), weft_text_string(&known),
                 strcmp(name, "sum") == 0 ? "; a sum is a \"reduce\" node" : "");
}

static weft_status parse_call(parser *p, const char *where, const char *name, const weft_expr **out)
{
    const weft_op op = weft_find_function(name);
    if (op == WEFT_OP_COUNT) {
        complain_of_function(p, where, name);
        return WEFT_BAD_INPUT;
    }
    const bool is_random = op == WEFT_OP_UNIFORM || op == WEFT_OP_NORMAL;
    if ((is_random || op == WEFT_OP_GATHER) && !p->scope->may_read)
        return refuse(p, where, "%s cannot call %s", p->scope->role, name);
    if (op == WEFT_OP_GATHER)
        return parse_gather(p, where, out);
    const weft_expr *operands[WEFT_MAX_OPERANDS] = {0};
    int count = 0;
    for (bool more = peek(p) != ')'; more; count++) {
        WEFT_TRY(parse_binary(p, 1, &operands[WEFT_MIN(count, WEFT_MAX_OPERANDS - 1)]));
        more = accept(p, ',');
    }
    if (!accept(p, ')'))
        return unexpected(p, "\",\" or \")\"");
    if (!count || count != weft_ops[op].arguments)
        return refuse(p, where, "%s takes %d argument%s, not %d", name, weft_ops[op].arguments,
                      weft_ops[op].arguments == 1 ? "" : "s", count);
    if (is_random && !weft_is_complex(operands[0]))
        return make_random(p, where, op, operands[0], out);
    return apply(p, where, op, count, operands, out);
}

static weft_status parse_name(parser *p, const weft_expr **out)
{
    const weft_loader *loader = p->scope->loader;
    const char *where = p->at, *name = take_name(p);
    if (accept(p, '('))
        return parse_call(p, where, name, out);
    *out = weft_find_value(p->scope, name);
    if (*out)
        return WEFT_OK;
    bool is_complex;
    const int found = buffer_named(loader, name, &is_complex);
    if (found < 0 && !name[1] && strchr("ijkl", name[0]))
        return p->scope->rank ? refuse(p, where, "there is no axis %s: the node has only %.*s", name,
                                       3 * p->scope->rank - 2, "i, j, k, l")
                              : refuse(p, where, "there is no axis %s in %s", name, p->scope->role);
    if (found < 0)
        return refuse(p, where, "unknown %s \"%s\"%s",
                      !p->scope->may_read ? "param"
                      : peek(p) == '['    ? "buffer"
                                          : "buffer or param",
                      name, weft_suggest_name(p->scope, name, false));
    if (!p->scope->may_read)
        return refuse(p, where, "%s cannot read the buffer \"%s\"", p->scope->role, name);
    const weft_buffer *buffer = &loader->graph->buffers.items[found];
    const weft_expr *indices[WEFT_MAX_RANK];
    WEFT_TRY(parse_indices(p, where, buffer, indices));
    *out = read_of(p, WEFT_OP_READ, found, is_complex, indices);
    return WEFT_OK;
}

static weft_status parse_operand(parser *p, const weft_expr **out)
{
    const char next = peek(p), *where = p->at;
    if (++p->nesting > MAX_NESTING)
        return refuse(p, p->at, "the expression is nested more than %d deep", MAX_NESTING);
    if (accept(p, '-') || accept(p, '!') || accept(p, '+')) {
        WEFT_TRY(parse_operand(p, out));
        if (next != '+')
            WEFT_TRY(apply(p, where, next == '-' ? WEFT_OP_NEGATE : WEFT_OP_NOT, 1, out, out));
    } else if (accept(p, '(')) {
        WEFT_TRY(parse_binary(p, 1, out));
        if (!accept(p, ')'))
            return unexpected(p, "an operator or \")\"");
    } else if (next == '.' || (next >= '0' && next <= '9')) {
        WEFT_TRY(parse_number(p, out));
    } else if (weft_name_length(p->at)) {
        WEFT_TRY(parse_name(p, out));
    } else {
        return unexpected(p, "a number, a name or \"(\"");
    }
    p->nesting--;
    return WEFT_OK;
}

static weft_status parse_binary(parser *p, int precedence, const weft_expr **out)
{
    WEFT_TRY(parse_operand(p, out));
    for (int previous = 0;;) {
        if ((*out)->depth > MAX_DEPTH || p->pool->exprs.count > MAX_TERMS)
            return refuse(p, p->at, "a node may have %d terms, %d deep; split this one", MAX_TERMS,
                          MAX_DEPTH);
        peek(p);
        for (size_t n = 0; n < WEFT_COUNT(foreign); n++)
            if (starts_with(p->at, foreign[n].spelling))
                return refuse(p, p->at, "%s", foreign[n].advice);
        size_t n = 0;
        while (n < WEFT_COUNT(binary_ops) && !starts_with(p->at, weft_ops[binary_ops[n].op].spelling))
            n++;
        if (n == WEFT_COUNT(binary_ops) || binary_ops[n].precedence < precedence)
            return WEFT_OK;
        if (previous == 4 && binary_ops[n].precedence == 4)
            return refuse(p, p->at, "comparisons do not chain: write a < b && b < c");
        previous = binary_ops[n].precedence;
        const char *where = p->at;
        const weft_expr *operands[] = {*out, NULL};
        p->at += strlen(weft_ops[binary_ops[n].op].spelling);
        WEFT_TRY(parse_binary(p, previous + 1, &operands[1]));
        WEFT_TRY(apply(p, where, binary_ops[n].op, 2, operands, out));
    }
}

static parser parser_for(weft_scope *scope, const char *text, const char *place)
{
    return (parser){scope, &scope->node->pool, scope->loader->arena, text, text, place, 0, false};
}

weft_status weft_check_host_expr(const weft_loader *loader, const char *place, const weft_expr *expr)
{
    if (expr->size > MAX_HOST_TERMS)
        return weft_fail(loader->err, WEFT_BAD_INPUT,
                         "%s: with its powers and complex products written out, this has more than %d terms",
                         place, MAX_HOST_TERMS);
    return WEFT_OK;
}

weft_status weft_parse_text(weft_scope *scope, const char *text, const char *place, const weft_expr **out)
{
    parser p = parser_for(scope, text, place);
    WEFT_TRY(scope->takes_complex ? parse_binary(&p, 1, out) : parse_real(&p, "the value", out));
    if (peek(&p))
        return unexpected(&p, "an operator");
    return scope->may_read ? WEFT_OK : weft_check_host_expr(scope->loader, place, *out);
}

weft_status weft_parse(weft_scope *scope, const weft_json *at, const weft_expr **out)
{
    if (json_is_string(at->value))
        return weft_parse_text(scope, json_string_value(at->value), weft_place(scope->loader, at), out);
    if (!json_is_number(at->value))
        return weft_fail_at(scope->loader->err, at, "%sexpected a number, or an expression in quotes",
                            at->value ? "" : "missing: ");
    const weft_value value = json_is_integer(at->value) ? weft_integer(json_integer_value(at->value))
                                                        : weft_real(json_real_value(at->value));
    *out = weft_expr_constant(&scope->node->pool, value, 0);
    return WEFT_OK;
}

static weft_status parse_place(parser *p, weft_target *out)
{
    bool is_complex;
    WEFT_TRY(take_buffer(p, &out->buffer, &is_complex));
    const weft_buffer *buffer = &p->scope->loader->graph->buffers.items[out->buffer];
    if (is_complex)
        return refuse(p, p->text, "the buffer is complex: name one part, such as %s", buffer->name);
    WEFT_TRY(parse_indices(p, p->text, buffer, out->indices));
    return peek(p) ? unexpected(p, "just a buffer and its indices") : WEFT_OK;
}

weft_status weft_parse_target_text(weft_scope *scope, const char *text, const char *place, weft_target *out)
{
    parser p = parser_for(scope, text, place);
    return parse_place(&p, out);
}

weft_status weft_parse_view(weft_scope *scope, const weft_json *at, weft_target *out)
{
    const char *text;
    WEFT_TRY(weft_json_string(at, &text, scope->loader->err));
    parser p = parser_for(scope, text, weft_place(scope->loader, at));
    p.takes_colons = true;
    return parse_place(&p, out);
}

weft_status weft_parse_target(weft_scope *scope, const weft_json *at, weft_target *out)
{
    const char *text;
    WEFT_TRY(weft_json_string(at, &text, scope->loader->err));
    return weft_parse_target_text(scope, text, weft_place(scope->loader, at), out);
}

int weft_first_buffer_in(const weft_loader *loader, const char *text)
{
    while (*text) {
        const size_t length = dotted_name_length(text);
        const char *name = weft_arena_format(loader->arena, "%.*s", (int)length, text);
        bool is_complex;
        const bool is_call = length && text[length + strspn(text + length, " \t\r\n")] == '(' &&
                             weft_find_function(name) != WEFT_OP_COUNT;
        const int buffer = length && !is_call ? buffer_named(loader, name, &is_complex) : -1;
        if (buffer >= 0)
            return buffer;
        /* The exponent of a number is no name. */
        const size_t number = strspn(text, "0123456789.");
        text += number ? number + weft_name_length(text + number) : WEFT_MAX(length, 1);
    }
    return -1;
}
