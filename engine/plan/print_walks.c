/* A step of list nodes, in a plan's JSON and in its text. */
#include "base/json_build.h"
#include "base/json_fields.h"
#include "plan/print.h"
#include "plan/walks.h"

static const char *const actions[] = {[WEFT_OVER_COUNT] = "runs over a count",
                                      [WEFT_READ_ITEMS] = "reads",
                                      [WEFT_UPDATE_ITEMS] = "updates",
                                      [WEFT_FILTER_ITEMS] = "filters",
                                      [WEFT_DRAIN] = "drains",
                                      [WEFT_RESIZE] = "resizes",
                                      [WEFT_SORT] = "sorts"};

static json_t *node_json(const weft_node *node)
{
    const weft_walk *walk = node->walk;
    json_t *bodies = json_array();
    for (int n = 0; walk->kind == WEFT_DRAIN && n < walk->bodies.count; n++)
        bodies = weft_json_appended(bodies, json_string(walk->bodies.items[n].name));
    return json_pack("{ss ss ss? so sb ss?}", "name", node->name, "action", actions[walk->kind], "list",
                     walk->list ? walk->list->name : NULL, "bodies", bodies, "added", node->is_internal,
                     "why_not_fused", node->why_apart);
}

static const char *schedule_of(const weft_walk_plan *walk)
{
    if (!walk->drain)
        return NULL;
    return walk->by_events
               ? "event by event: a launch for each body, on a queue of its items"
               : "persistent: an item stays in registers until it ends, and new ones go on a stack";
}

static json_t *share_json(const weft_plan *plan, const weft_walk_plan *walk)
{
    const weft_walk_kind kind = walk->nodes.items[0]->walk->kind;
    if (plan->ranks == 1)
        return json_null();
    return json_pack("{ss sI}", "runs",
                     kind == WEFT_RESIZE || kind == WEFT_SORT ? "replicated on every rank" : "split by item",
                     "bytes_exchanged", (json_int_t)(plan->ranks * weft_walk_bytes_sent(plan, walk)));
}

json_t *weft_walk_json(const weft_plan *plan, const weft_walk_plan *walk)
{
    json_t *nodes = json_array();
    const char *sums = walk->sum_copies < walk->workers ? "atomic" : "private to each work-item";
    WEFT_EACH (n, walk->nodes)
        nodes = weft_json_appended(nodes, node_json(walk->nodes.items[n]));
    return json_pack("{ss ss si ss? ss? so so}", "kind", "list step", "name", walk->name, "work_items",
                     walk->workers, "schedule", schedule_of(walk), "exact_sums",
                     walk->sums.count ? sums : NULL, "list_nodes", nodes, "share", share_json(plan, walk));
}

static void print_entry(FILE *to, const json_t *object, const char *key, int indent, const char *label)
{
    const char *text = weft_text_at(object, key);
    if (text)
        fprintf(to, "%*s%s%s\n", indent, "", label, text);
}

void weft_print_walk(FILE *to, const json_t *step, int indent)
{
    size_t n, at;
    json_t *node, *body;
    print_entry(to, step, "schedule", indent, "");
    print_entry(to, step, "exact_sums", indent, "exact sums, ");
    json_array_foreach (json_object_get(step, "list_nodes"), n, node) {
        const char *list = weft_text_at(node, "list");
        fprintf(to, "%*s  %s  (%s%s%s", indent, "", weft_text_at(node, "name"), weft_text_at(node, "action"),
                list ? " " : "", list ? list : "");
        json_array_foreach (json_object_get(node, "bodies"), at, body)
            fprintf(to, "%s%s", at ? ", " : " through ", json_string_value(body));
        fprintf(to, ")\n");
        print_entry(to, node, "why_not_fused", indent + 4, "not fused with the node before: ");
    }
}
