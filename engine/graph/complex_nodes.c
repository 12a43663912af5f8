/* Nodes that cannot take a complex buffer as its two parts, written as ones that can. */
#include <inttypes.h>
#include <string.h>

#include "base/json_fields.h"
#include "graph/complex.h"
#include "graph/loader.h"
#include "io/array_source.h"

static int complex_buffer_in(const weft_loader *loader, const char *text)
{
    const int length = text ? (int)weft_name_length(text) : 0;
    if (!length || text[length] == '.')
        return -1;
    return weft_names_find(&loader->complex_names, weft_arena_format(loader->arena, "%.*s", length, text));
}

static json_t *value_of(json_t *argument)
{
    return json_object_iter_value(json_object_iter(argument));
}

/* Takes the result of a call of jansson's that gives 0 unless memory is short. */
static weft_status allocated(const weft_expansion *expansion, int result)
{
    return result == 0 ? WEFT_OK
                       : weft_fail(expansion->err, WEFT_NO_MEMORY, "%s: out of memory",
                                   expansion->loader->graph->path);
}

static weft_status add_node(const weft_expansion *expansion, json_t *node)
{
    return allocated(expansion, json_array_append_new(json_object_get(expansion->added, "nodes"), node));
}

static weft_status set(const weft_expansion *expansion, json_t *object, const char *key, json_t *value)
{
    return allocated(expansion, json_object_set_new(object, key, value));
}

static weft_status add_copy_of_node(const weft_expansion *expansion, json_t **copy)
{
    *copy = json_deep_copy(expansion->node->value);
    WEFT_TRY(add_node(expansion, *copy));
    json_object_del(*copy, "when");
    return set(expansion, *copy, "name", json_string(expansion->name));
}

/* Reads `of` as it stands, so that a message gives its own columns. */
static weft_status check_sum(const weft_expansion *expansion, int target)
{
    weft_loader *loader = expansion->loader;
    const weft_json op = weft_json_key(expansion->node, "op"), of = weft_json_key(expansion->node, "of");
    const char *name;
    WEFT_TRY(weft_json_string(&op, &name, loader->err));
    if (strcasecmp(name, "sum") != 0)
        return weft_fail_at(loader->err, &op, "complex values have no order, so only \"sum\" applies");
    weft_node *trial = weft_node_create(loader, WEFT_NODE_GRID, expansion->node);
    const weft_expr *value;
    trial->name = expansion->name;
    WEFT_TRY(weft_load_reduced_value(loader, trial, expansion->node, true, &value));
    WEFT_EACH (id, trial->pool.exprs) {
        const weft_expr *expr = trial->pool.exprs.items[id];
        if ((expr->op == WEFT_OP_READ || expr->op == WEFT_OP_GATHER) && expr->which == target)
            return weft_fail_at(loader->err, &of, "a complex sum cannot read the buffer that it goes into");
    }
    return WEFT_OK;
}

static weft_status expand_reduce(const weft_expansion *expansion)
{
    json_t *of = json_object_get(expansion->node->value, "of");
    const char *into = weft_text_at(expansion->node->value, "into");
    const int length = (int)weft_name_length(into);
    WEFT_TRY(check_sum(expansion, complex_buffer_in(expansion->loader, into)));
    for (int part = 0; part < 2; part++) {
        json_t *node;
        WEFT_TRY(add_copy_of_node(expansion, &node));
        if (json_is_string(of) || part)
            WEFT_TRY(set(expansion, node, "of",
                         json_sprintf("%s(%s)", part ? "imag" : "real",
                                      json_is_string(of) ? json_string_value(of) : "0")));
        WEFT_TRY(set(expansion, node, "into",
                     json_sprintf("%.*s.%s%s", length, into, part ? "im" : "re", into + length)));
    }
    return WEFT_OK;
}

typedef struct {
    const char *name, *pairs;
    const char *outer, *last; /* "i, j, " and "k" */
    bool is_scalar;
} interleaving;

static interleaving interleaving_of(const weft_expansion *expansion, const char *name)
{
    const weft_loader *loader = expansion->loader;
    const int rank = loader->graph->buffers.items[complex_buffer_in(loader, name)].form.rank;
    const int last = WEFT_MAX(rank - 1, 0);
    return (interleaving){name, weft_arena_format(loader->arena, "%s%s", expansion->prefix, name),
                          weft_arena_format(loader->arena, "%.*s", 3 * last, "i, j, k, "),
                          weft_arena_format(loader->arena, "%c", "ijkl"[last]), rank == 0};
}

static weft_status add_map(const weft_expansion *expansion, const char *verb, const char *target,
                           json_t *value)
{
    return add_node(expansion,
                    json_pack("{sosss{so}}", "name", json_sprintf("%s (%s)", expansion->name, verb), "stage",
                              "map", "set", target, value));
}

static weft_status interleave(const weft_expansion *expansion, const char *name)
{
    const weft_loader *loader = expansion->loader;
    const interleaving z = interleaving_of(expansion, name);
    const weft_array *form = &loader->graph->buffers.items[complex_buffer_in(loader, name)].form;
    json_t *buffers = json_object_get(expansion->added, "buffers");
    if (json_object_get(buffers, z.pairs))
        return WEFT_OK;
    weft_array pairs = z.is_scalar ? (weft_array){.rank = 1, .shape = {1}} : *form;
    pairs.shape[pairs.rank - 1] *= 2;
    WEFT_TRY(set(
        expansion, buffers, z.pairs,
        json_pack("{ssso}", "type", weft_type_names[form->type], "shape", weft_array_shape_json(&pairs))));
    const char *cell =
        z.is_scalar ? "" : weft_arena_format(loader->arena, "[%sfloor(%s / 2)]", z.outer, z.last);
    return add_map(expansion, "interleave", z.pairs,
                   json_sprintf("where(%s %% 2, %s.im%s, %s.re%s)", z.last, name, cell, name, cell));
}

static weft_status separate(const weft_expansion *expansion, const char *name)
{
    const interleaving z = interleaving_of(expansion, name);
    const char *last = z.is_scalar ? "0" : z.last;
    return add_map(expansion, "separate", name,
                   json_sprintf("complex(%s[%s2 * %s], %s[%s2 * %s + 1])", z.pairs, z.outer, last, z.pairs,
                                z.outer, last));
}

/* The name, if this argument is a complex buffer. */
static const char *complex_argument(const weft_loader *loader, json_t *argument)
{
    const char *name = json_string_value(value_of(argument));
    return name && weft_names_find(&loader->complex_names, name) >= 0 ? name : NULL;
}

/* A kernel sees pairs of real and imaginary parts. */
static weft_status expand_kernel(const weft_expansion *expansion)
{
    const weft_loader *loader = expansion->loader;
    json_t *arguments = json_object_get(expansion->node->value, "args"), *argument;
    size_t n;
    json_array_foreach (arguments, n, argument)
        if (complex_argument(loader, argument))
            WEFT_TRY(interleave(expansion, complex_argument(loader, argument)));
    json_t *kernel;
    WEFT_TRY(add_copy_of_node(expansion, &kernel));
    json_array_foreach (arguments, n, argument) {
        const char *name = complex_argument(loader, argument);
        if (!name)
            continue;
        json_t *given = value_of(json_array_get(json_object_get(kernel, "args"), n));
        WEFT_TRY(allocated(expansion, json_string_set(given, interleaving_of(expansion, name).pairs)));
        if (!json_object_get(argument, "read"))
            WEFT_TRY(separate(expansion, name));
    }
    return WEFT_OK;
}

weft_expander *weft_complex_expander(const weft_loader *loader, json_t *node)
{
    json_t *argument;
    size_t n;
    json_array_foreach (json_object_get(node, "args"), n, argument)
        if (complex_argument(loader, argument))
            return expand_kernel;
    return complex_buffer_in(loader, weft_text_at(node, "into")) >= 0 ? expand_reduce : NULL;
}
