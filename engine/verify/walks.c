/* A step of list nodes. Its work-items run side by side, its sums and counts change when it ends, and it
 * starts again if a list overflows. So no node may wait for another's results, except for an item that is
 * handed on, and nothing that the step reads may change before it ends. */
#include "plan/walks.h"
#include "verify/verify.h"

typedef struct {
    int position; /* of the node in its step */
    const weft_node *node;
    weft_walk_use use;
    bool changes;
} list_use;

static list_use use_at(const weft_walk_plan *walk, int position, int access)
{
    const weft_node *node = walk->nodes.items[position];
    return (list_use){position, node, (weft_walk_use)node->walk->uses.items[access],
                      node->accesses.items[access].mode & WEFT_WRITE};
}

static bool hands_items_on(const weft_walk_plan *walk, int first, int last)
{
    for (int n = first; n <= last; n++) {
        const weft_walk *own = walk->nodes.items[n]->walk;
        if (!weft_walk_visits_once(own) || own->list != walk->nodes.items[first]->walk->list)
            return false;
    }
    return true;
}

static const char *flaw_between(const weft_walk_plan *walk, const weft_buffer *buffer, list_use a, list_use b)
{
    const bool looks = b.use != WEFT_ACCUMULATES && b.use != WEFT_APPENDS;
    if (a.use == WEFT_WALKS && b.use == WEFT_WALKS)
        return hands_items_on(walk, a.position, b.position) ? NULL : "each walks it on its own";
    if (a.use == WEFT_APPENDS && b.use == WEFT_DRAINS)
        return NULL;
    if (a.changes && looks)
        return "the second would not see what the first does";
    if (buffer->list && !buffer->field)
        return NULL;
    if (a.use == WEFT_SCATTERS || (b.changes && looks))
        return "it changes while the other uses it";
    return NULL;
}

static weft_status verify_pair(weft_verifier *verifier, const weft_walk_plan *walk, int first, int second)
{
    const weft_node *earlier = walk->nodes.items[first], *later = walk->nodes.items[second];
    WEFT_EACH (a, earlier->accesses)
        WEFT_EACH (b, later->accesses) {
            const int number = later->accesses.items[b].buffer;
            const weft_buffer *buffer = &verifier->plan->buffers.items[number].buffer;
            const char *flaw =
                earlier->accesses.items[a].buffer != number
                    ? NULL
                    : flaw_between(walk, buffer, use_at(walk, first, a), use_at(walk, second, b));
            if (flaw)
                return weft_refute(verifier, "\"%s\" and \"%s\" share a kernel and \"%s\", but %s",
                                   earlier->name, later->name, buffer->name, flaw);
        }
    return WEFT_OK;
}

static bool has_own_sums(const weft_plan *plan, const weft_walk_plan *walk, const weft_node *node, int buffer)
{
    const weft_placed *placed = &plan->buffers.items[buffer];
    const int64_t cells = (int64_t)(placed->bytes / weft_type_size(placed->buffer.form.type));
    WEFT_EACH (n, walk->sums) {
        const weft_sums *sums = &walk->sums.items[n];
        const int64_t end = n + 1 < walk->sums.count ? sums[1].offset : walk->sum_words;
        if (sums->node == node && sums->buffer == buffer)
            return sums->cells == cells &&
                   sums->offset + cells * (placed->buffer.form.type == WEFT_I64 ? 1 : 2) <= end &&
                   (walk->sum_copies == 1 || walk->sum_copies == walk->workers);
    }
    return false;
}

static const char *flaw_in_list(const weft_walk_plan *walk, const weft_item_list *list, list_use use)
{
    const weft_walk_kind kind = use.use == WEFT_WALKS ? use.node->walk->kind : WEFT_OVER_COUNT;
    const weft_walked_list *walked = NULL;
    bool may_start_again = false;
    WEFT_EACH (n, walk->lists) {
        walked = walk->lists.items[n].list == list ? &walk->lists.items[n] : walked;
        may_start_again |= walk->lists.items[n].is_appended;
    }
    if (!walked || (use.use == WEFT_APPENDS && !walked->is_appended) ||
        (use.use == WEFT_DRAINS && !walked->is_drained) ||
        (kind == WEFT_FILTER_ITEMS && !walked->is_filtered) ||
        (kind == WEFT_UPDATE_ITEMS && !walked->is_updated))
        return "its step does not provide for that";
    const bool needs_old_items =
        kind == WEFT_FILTER_ITEMS || kind == WEFT_SORT || (kind == WEFT_UPDATE_ITEMS && may_start_again);
    return needs_old_items && !walked->is_rebuilt ? "overwrites items that are still needed" : NULL;
}

static weft_status verify_node(weft_verifier *verifier, const weft_walk_plan *walk, int position)
{
    const weft_node *node = walk->nodes.items[position];
    const weft_walk_kind kind = node->walk->kind;
    const bool needs_own_step = kind == WEFT_RESIZE || kind == WEFT_SORT || walk->by_events ||
                                (node->when && (node->when->reads || kind == WEFT_DRAIN));
    if ((needs_own_step && walk->nodes.count > 1) || (kind == WEFT_DRAIN) != (walk->drain == node->walk) ||
        (kind == WEFT_DRAIN && position + 1 < walk->nodes.count))
        return weft_refute(verifier, "\"%s\" cannot run at its place in \"%s\"", node->name, walk->name);
    WEFT_EACH (n, node->accesses) {
        const int number = node->accesses.items[n].buffer;
        const weft_buffer *buffer = &verifier->plan->buffers.items[number].buffer;
        const list_use use = use_at(walk, position, n);
        const char *flaw = buffer->field ? flaw_in_list(walk, buffer->list, use) : NULL;
        if (use.use == WEFT_ACCUMULATES && !has_own_sums(verifier->plan, walk, node, number))
            flaw = "has no room of its own for the sums";
        if (flaw)
            return weft_refute(verifier, "\"%s\" uses \"%s\", but %s", node->name, buffer->name, flaw);
    }
    return WEFT_OK;
}

weft_status weft_verify_walk(weft_verifier *verifier, const weft_level_facts *level, int step)
{
    const weft_step *own = &level->block->steps.items[step];
    const weft_walk_plan *walk = own->walk;
    const weft_nodes *program = level->loop ? &level->loop->nodes : &verifier->plan->nodes;
    int found = 0;
    WEFT_EACH (n, *program)
        found += found < walk->nodes.count && program->items[n] == walk->nodes.items[found];
    if (found < walk->nodes.count || own->node->when != (found > 1 ? NULL : walk->nodes.items[0]->when))
        return weft_refute(verifier, "\"%s\" runs its nodes out of order, or under another condition",
                           walk->name);
    WEFT_EACH (later, walk->nodes) {
        WEFT_TRY(verify_node(verifier, walk, later));
        for (int earlier = 0; earlier < later; earlier++)
            WEFT_TRY(verify_pair(verifier, walk, earlier, later));
    }
    return WEFT_OK;
}
