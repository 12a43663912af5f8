/* Persistent items. List nodes share one kernel if none needs what another leaves behind, except item by
 * item: a node may take each item from the one before it, and a drain takes what the nodes before it append.
 */
#include "plan/passes.h"
#include "plan/walks.h"

/* By the earlier use and the later. Sums and appended items show only when the step has ended. */
static const bool may_overlap[WEFT_WALK_USES][WEFT_WALK_USES] = {
    [WEFT_READS] = {[WEFT_READS] = true, [WEFT_ACCUMULATES] = true, [WEFT_APPENDS] = true},
    [WEFT_ACCUMULATES] = {[WEFT_ACCUMULATES] = true},
    [WEFT_APPENDS] = {[WEFT_APPENDS] = true, [WEFT_DRAINS] = true},
    [WEFT_WALKS] = {[WEFT_APPENDS] = true},
};

static const char *const verbs[WEFT_WALK_USES] = {
    "reads", "accumulates into", "scatters into", "appends to", "walks", "drains"};

bool weft_walks_chain(const weft_node *before, const weft_node *node)
{
    return weft_walk_visits_once(before->walk) && weft_walk_visits_once(node->walk) &&
           before->walk->list == node->walk->list;
}

static const char *conflict_between(weft_plan *plan, const weft_node *earlier, const weft_node *later,
                                    bool is_chained)
{
    WEFT_EACH (a, earlier->accesses)
        WEFT_EACH (b, later->accesses) {
            const int number = later->accesses.items[b].buffer;
            if (earlier->accesses.items[a].buffer != number)
                continue;
            const weft_buffer *buffer = &plan->buffers.items[number].buffer;
            const int first = earlier->walk->uses.items[a], second = later->walk->uses.items[b];
            const bool reads_count = first == WEFT_READS && buffer->list && !buffer->field;
            if (!may_overlap[first][second] && !reads_count &&
                !(is_chained && first == WEFT_WALKS && second == WEFT_WALKS))
                return weft_arena_format(&plan->arena, "it %s \"%s\", which \"%s\" %s", verbs[second],
                                         buffer->list && second != WEFT_READS ? buffer->list->name
                                                                              : buffer->name,
                                         earlier->name, verbs[first]);
        }
    return NULL;
}

static const char *kind_refusal(const weft_node *node)
{
    if (node->walk->kind == WEFT_RESIZE || node->walk->kind == WEFT_SORT)
        return "a list is resized or sorted as a whole";
    if (node->when && node->when->reads)
        return "a condition reads a buffer";
    return node->when && node->walk->kind == WEFT_DRAIN ? "the drain has a condition" : NULL;
}

static int arguments_of(weft_plan *plan, const weft_node *leader, const weft_node *node)
{
    weft_ints buffers = {0};
    int count = WEFT_WALK_FIXED_ARGS;
    for (int n = 0; n < leader->accesses.count + node->accesses.count; n++) {
        const int own = n - leader->accesses.count;
        weft_ints_add(&plan->arena, &buffers,
                      own < 0 ? leader->accesses.items[n].buffer : node->accesses.items[own].buffer);
    }
    WEFT_EACH (n, buffers) {
        const weft_buffer *buffer = &plan->buffers.items[buffers.items[n]].buffer;
        count += buffer->field ? 0 : buffer->list ? 3 : 1;
    }
    return count;
}

const char *weft_walks_refusal(weft_plan *plan, const weft_node *leader, const weft_node *node)
{
    const weft_node *const *parts = leader->parts.count ? (const weft_node **)leader->parts.items : &leader;
    const int count = WEFT_MAX(leader->parts.count, 1);
    if (plan->options.no_fuse)
        return "fusion is turned off";
    if (parts[count - 1]->walk->kind == WEFT_DRAIN)
        return "a drain is the last node of its kernel";
    const char *why = kind_refusal(node);
    why = why ? why : kind_refusal(parts[0]);
    bool is_chained = true;
    for (int n = count - 1; n >= 0 && !why; n--) {
        is_chained &= weft_walks_chain(parts[n], node);
        why = conflict_between(plan, parts[n], node, is_chained);
    }
    if (!why && (size_t)arguments_of(plan, leader, node) * sizeof(int64_t) > plan->device.max_argument_bytes)
        return "one kernel would need more buffers than it takes as arguments";
    return why;
}

weft_node *weft_walks_join(weft_plan *plan, weft_node *leader, weft_node *node)
{
    weft_node *joint = leader;
    if (!leader->parts.count) {
        joint = weft_node_clone(plan, leader);
        joint->when = NULL;
        joint->when_key = "";
        WEFT_PUSH(&plan->arena, joint->parts, leader);
    }
    WEFT_PUSH(&plan->arena, joint->parts, node);
    joint->name = weft_arena_format(&plan->arena, "%s +%d", node->name, joint->parts.count - 1);
    WEFT_EACH (n, node->accesses)
        WEFT_PUSH(&plan->arena, joint->accesses, node->accesses.items[n]);
    return joint;
}
