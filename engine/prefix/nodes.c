/* Ends a copy of the document's nodes at a moment. */
#include <inttypes.h>

#include "prefix/prefix.h"

json_t *weft_moment_nodes(const weft_moment *moment, const weft_document *document, int level)
{
    json_t *nodes = json_object_get(weft_document_root(document), "nodes");
    for (int outer = 0; outer < level; outer++)
        nodes = json_object_get(json_array_get(nodes, (size_t)moment->levels[outer].done), "nodes");
    return nodes;
}

typedef struct {
    weft_arena *arena;
    const weft_moment *moment;
    weft_text is_earlier; /* an expression that holds in the passes before the moment's; empty for none */
    bool has_failed;
} cutter;

/* A value that the graph has already accepted as an expression. */
static const char *expression_of(weft_arena *arena, const json_t *value)
{
    if (json_is_string(value))
        return json_string_value(value);
    return weft_arena_adopt(arena, json_dumps(value, JSON_ENCODE_ANY));
}

static void set_text(cutter *cut, json_t *node, const char *key, const char *text)
{
    cut->has_failed |= json_object_set_new(node, key, json_string(text)) != 0;
}

static void end_loop_at(cutter *cut, json_t *loop, int level)
{
    const int64_t pass = cut->moment->levels[level].pass;
    const char *count = expression_of(cut->arena, json_object_get(loop, "repeat"));
    const char *shortened = weft_arena_format(cut->arena, "min(%s, %" PRId64 ")", count, pass + 1);
    if (cut->is_earlier.length)
        shortened = weft_arena_format(cut->arena, "where(%s, %s, %s)", weft_text_string(&cut->is_earlier),
                                      count, shortened);
    set_text(cut, loop, "repeat", shortened);
    if (pass == 0)
        return;
    if (!json_object_get(loop, "index"))
        set_text(cut, loop, "index", weft_arena_format(cut->arena, "weft_prefix_pass_%d", level));
    if (!cut->has_failed)
        weft_text_add(&cut->is_earlier, "%s%s < %" PRId64, cut->is_earlier.length ? " || " : "",
                      json_string_value(json_object_get(loop, "index")), pass);
}

/* Nodes from `first` on run in the earlier passes alone. They stay even if there are none, since other nodes
 * may be valid only beside them. */
static void leave_out_rest(cutter *cut, json_t *nodes, size_t first)
{
    for (size_t n = first; n < json_array_size(nodes); n++) {
        json_t *node = json_array_get(nodes, n);
        const json_t *own = json_object_get(node, "when");
        const char *guard = cut->is_earlier.length ? weft_text_string(&cut->is_earlier) : "0";
        if (own && cut->is_earlier.length)
            guard = weft_arena_format(cut->arena, "(%s) && (%s)", guard, expression_of(cut->arena, own));
        set_text(cut, node, "when", guard);
    }
}

bool weft_prefix_cut_nodes(weft_prefix *prefix, const weft_moment *moment, const weft_document *document,
                           weft_arena *arena)
{
    json_t *nodes = prefix->nodes = json_deep_copy(weft_moment_nodes(moment, document, 0));
    cutter cut = {arena, moment, {.arena = arena}, !nodes};
    for (int level = 0; level <= moment->depth && !cut.has_failed; level++) {
        const size_t done = (size_t)moment->levels[level].done;
        leave_out_rest(&cut, nodes, done + (level < moment->depth));
        if (level < moment->depth) {
            end_loop_at(&cut, json_array_get(nodes, done), level + 1);
            nodes = json_object_get(json_array_get(nodes, done), "nodes");
        }
    }
    return !cut.has_failed;
}
