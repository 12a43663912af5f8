/* A node that reads neighbours in the buffer that it writes gets a second buffer to write. Later nodes use
 * that one, and a loop swaps the two after each pass. Cells outside the node's box are copied across before
 * the loop, and again each pass only where some node of the loop writes them. Where that would copy more than
 * the box holds, or the node does not always run, the box is copied back instead. */
#include <string.h>

#include "plan/passes.h"

enum { MAX_PARTS = 2 * WEFT_MAX_RANK };

typedef struct {
    weft_plan *plan;
    int *current; /* by buffer of the graph: the version that holds its value */
} renamer;

/* What a loop writes in the parts of a buffer that lie outside a store's region. */
typedef struct {
    int origin;
    weft_box region, changing[MAX_PARTS];
} rim;

typedef struct {
    weft_node *loop; /* NULL at the top level */
    weft_nodes *before_loop;
    weft_nodes nodes;
    WEFT_LIST(rim) rims;  /* kept, because finding one takes a walk of the loop */
    weft_ints primed;     /* the buffers that a store has swapped */
    weft_ints is_flipped; /* by place in `primed`: an odd number of stores have */
} level;

static bool reads_across_cells(const weft_node *node, const weft_access *store)
{
    const weft_touch write = {node, store, store->region};
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        const weft_touch read = {node, access, access->region};
        if (access->mode == WEFT_READ && access->buffer == store->buffer &&
            weft_touches_conflict(&read, &write) && weft_touch_nearness(&read, &write) != WEFT_SAME_CELL)
            return true;
    }
    return false;
}

static int twin_of(weft_plan *plan, const weft_node *cause, int buffer)
{
    if (plan->buffers.items[buffer].twin < 0) {
        const weft_buffer original = plan->buffers.items[buffer].buffer;
        const int twin = weft_add_buffer(plan, cause, weft_arena_format(&plan->arena, "%s'", original.name),
                                         original.form);
        plan->buffers.items[twin].buffer.is_internal = false;
        plan->buffers.items[twin].buffer.place = original.place;
        plan->buffers.items[twin].origin = plan->buffers.items[twin].twin = buffer;
        plan->buffers.items[buffer].twin = twin;
    }
    return plan->buffers.items[buffer].twin;
}

static void add_copy(weft_plan *plan, weft_node *node, int from, int to, const weft_expr *const *indices)
{
    weft_node_store(plan, node, to, indices, weft_node_read(plan, node, from, indices));
}

static void copy_part(weft_plan *plan, const weft_node *cause, int from, const weft_box *part,
                      weft_nodes *into)
{
    const weft_placed *placed = &plan->buffers.items[from];
    const char *name =
        weft_arena_format(&plan->arena, "rim of %s", plan->buffers.items[placed->origin].buffer.name);
    weft_node *node = weft_node_over(plan, cause, name, placed->buffer.form.rank, part);
    const weft_expr *position[WEFT_MAX_RANK];
    weft_node_position(node, position);
    add_copy(plan, node, from, placed->twin, position);
    WEFT_PUSH(&plan->arena, *into, node);
}

static int parts_outside(weft_box rest, const weft_box *box, weft_box *parts)
{
    int count = 0;
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++) {
        parts[count] = rest;
        parts[count].hi[axis] = rest.lo[axis] = box->lo[axis];
        count += !weft_box_is_empty(&parts[count]);
        parts[count] = rest;
        parts[count].lo[axis] = rest.hi[axis] = box->hi[axis];
        count += !weft_box_is_empty(&parts[count]);
    }
    return count;
}

static const weft_box *changing_parts(weft_plan *plan, level *here, const weft_access *store,
                                      const weft_box *parts, int count)
{
    rim found = {plan->buffers.items[store->buffer].origin, store->region, {{{0}, {0}}}};
    WEFT_EACH (n, here->rims)
        if (here->rims.items[n].origin == found.origin &&
            memcmp(&here->rims.items[n].region, &found.region, sizeof found.region) == 0)
            return here->rims.items[n].changing;
    for (int n = 0; n < count; n++)
        weft_writes_within(plan, here->loop, store->buffer, &parts[n], &found.changing[n]);
    WEFT_PUSH(&plan->arena, here->rims, found);
    return here->rims.items[here->rims.count - 1].changing;
}

/* Adds the copies that let the twin take over after this store. False if copying back is cheaper. */
static bool prepare_swap(weft_plan *plan, level *here, const weft_node *node, const weft_access *store)
{
    static const weft_box nothing[MAX_PARTS];
    const weft_array *form = &plan->buffers.items[store->buffer].buffer.form;
    if (!weft_access_fills_region(node, store, form->rank))
        return false;
    weft_box parts[MAX_PARTS + 1];
    const int count = parts_outside(weft_box_of(form), &store->region, parts);
    const weft_box *changing =
        here->loop && count ? changing_parts(plan, here, store, parts, count) : nothing;
    double copied = 0;
    for (int n = 0; n < count; n++) {
        copied +=
            weft_box_cells(&parts[n]) / (here->loop ? here->loop->passes + here->loop->other_passes : 1);
        if (!weft_box_is_empty(&changing[n]))
            copied += weft_box_cells(&changing[n]);
    }
    if (copied > weft_box_cells(&store->region))
        return false;
    const int place = weft_ints_add(&plan->arena, &here->primed, plan->buffers.items[store->buffer].origin);
    if (place == here->is_flipped.count)
        WEFT_PUSH(&plan->arena, here->is_flipped, false);
    const int at_entry =
        here->is_flipped.items[place] ? plan->buffers.items[store->buffer].twin : store->buffer;
    for (int n = 0; n < count; n++) {
        copy_part(plan, node, here->loop ? at_entry : store->buffer, &parts[n],
                  here->loop ? here->before_loop : &here->nodes);
        if (!weft_box_is_empty(&changing[n]))
            copy_part(plan, node, store->buffer, &changing[n], &here->nodes);
    }
    here->is_flipped.items[place] ^= true;
    return true;
}

static int stores_to(const weft_plan *plan, const weft_node *node, int buffer)
{
    int count = 0;
    WEFT_EACH (n, node->stores)
        count += plan->buffers.items[node->accesses.items[node->stores.items[n].access].buffer].origin ==
                 plan->buffers.items[buffer].origin;
    return count;
}

static void rename_stores(renamer *rename, level *here, weft_node *node)
{
    weft_plan *plan = rename->plan;
    weft_node *back = NULL;
    for (int n = 0; n < node->stores.count && !node->reduction && !node->list && !weft_node_has_views(node);
         n++) {
        weft_access *store = &node->accesses.items[node->stores.items[n].access];
        if (!reads_across_cells(node, store))
            continue;
        const int buffer = store->buffer, twin = twin_of(plan, node, buffer);
        if (stores_to(plan, node, buffer) == 1 && prepare_swap(plan, here, node, store)) {
            rename->current[plan->buffers.items[buffer].origin] = twin;
        } else {
            const weft_expr *indices[WEFT_MAX_RANK];
            for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
                indices[axis] = store->axes[axis].index;
            back = back ? back : weft_node_sequel(plan, node, "copy back");
            add_copy(plan, back, twin, buffer, indices);
        }
        store->buffer = twin;
    }
    WEFT_PUSH(&plan->arena, here->nodes, node);
    if (back)
        WEFT_PUSH(&plan->arena, here->nodes, back);
}

/* The swap puts each value back under the name that it had when the loop began. */
static void close_loop(renamer *rename, const level *body)
{
    weft_plan *plan = rename->plan;
    weft_ints *swaps = &body->loop->swaps;
    WEFT_EACH (n, body->primed) {
        const int origin = body->primed.items[n], twin = plan->buffers.items[origin].twin;
        if (!body->is_flipped.items[n])
            continue;
        WEFT_PUSH(&plan->arena, *swaps, origin);
        WEFT_PUSH(&plan->arena, *swaps, twin);
        plan->buffers.items[origin].is_swapped = plan->buffers.items[twin].is_swapped = true;
        rename->current[origin] = plan->buffers.items[rename->current[origin]].twin;
    }
    body->loop->nodes = body->nodes;
}

static void rename_nodes(renamer *rename, level *here, const weft_nodes *nodes)
{
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        WEFT_EACH (n, node->accesses)
            node->accesses.items[n].buffer = rename->current[node->accesses.items[n].buffer];
        if (node->kind == WEFT_NODE_LOOP) {
            level body = {.loop = node, .before_loop = &here->nodes};
            rename_nodes(rename, &body, &node->nodes);
            close_loop(rename, &body);
            here->rims.count = 0; /* the inner loop has gained copies */
        }
        rename_stores(rename, here, node);
    }
}

void weft_rename(weft_plan *plan)
{
    renamer rename = {plan, WEFT_NEW(&plan->arena, int, plan->buffers.count)};
    level top = {0};
    WEFT_EACH (buffer, plan->buffers)
        rename.current[buffer] = buffer;
    rename_nodes(&rename, &top, &plan->nodes);
    plan->nodes = top.nodes;
}
