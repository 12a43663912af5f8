/* Every buffer has room, and buffers that share a storage take turns in it without seeing each other's
 * values.
 */
#include <stdlib.h>
#include <string.h>

#include "graph/region.h"
#include "verify/verify.h"

/* By buffer: the writes so far that fill their regions, in the lists of nodes that are being walked. */
typedef struct fill {
    const weft_nodes *list;
    const weft_node *node;
    const weft_access *access;
    const struct fill *earlier;
} fill;

static bool is_filled(const fill *latest, const weft_nodes *list, const weft_node *reader,
                      const weft_access *read)
{
    for (const fill *write = latest; write; write = write->earlier)
        if (write->list == list && weft_box_contains(&write->access->region, &read->region) &&
            (!write->node->when || strcmp(write->node->when_key, reader->when_key) == 0))
            return true;
    return false;
}

static void find_exposed(weft_verifier *verifier, const weft_nodes *list, const fill **latest)
{
    WEFT_EACH (at, *list) {
        const weft_node *node = list->items[at];
        weft_node always = *node;
        always.when = NULL;
        find_exposed(verifier, &node->nodes, latest);
        WEFT_EACH (n, node->swaps)
            verifier->is_exposed[node->swaps.items[n]] = true;
        for (int n = 0; n < node->accesses.count && node->kind != WEFT_NODE_LOOP; n++) {
            const weft_access *read = &node->accesses.items[n];
            if (read->mode & WEFT_READ && !verifier->is_exposed[read->buffer])
                verifier->is_exposed[read->buffer] = !is_filled(latest[read->buffer], list, node, read);
        }
        WEFT_EACH (n, node->accesses) {
            const weft_access *write = &node->accesses.items[n];
            const int rank = verifier->plan->buffers.items[write->buffer].buffer.form.rank;
            if (weft_access_fills_region(&always, write, rank))
                latest[write->buffer] = weft_arena_copy(
                    &verifier->arena, &(fill){list, node, write, latest[write->buffer]}, 1, sizeof(fill));
        }
    }
}

static bool has_source(const weft_placed *placed)
{
    return placed->buffer.source || placed->buffer.table;
}

static uint64_t end_of(const weft_placed *placed)
{
    return placed->offset + placed->bytes * (uint64_t)placed->copies;
}

static int by_offset(const void *a, const void *b)
{
    const uint64_t first = (*(const weft_placed *const *)a)->offset,
                   second = (*(const weft_placed *const *)b)->offset;
    return (first > second) - (first < second);
}

weft_status weft_verify_placement(weft_verifier *verifier)
{
    const weft_plan *plan = verifier->plan;
    const weft_placed **pooled = WEFT_NEW(&verifier->arena, const weft_placed *, plan->buffers.count);
    size_t count = 0;
    verifier->is_exposed = WEFT_NEW(&verifier->arena, bool, plan->buffers.count);
    find_exposed(verifier, &plan->nodes, WEFT_NEW(&verifier->arena, const fill *, plan->buffers.count));
    WEFT_EACH (n, plan->buffers) {
        const weft_placed *placed = &plan->buffers.items[n];
        if (placed->storage < 0)
            continue;
        if (placed->storage >= plan->storages.count || placed->is_pooled != (placed->storage == 0) ||
            end_of(placed) > plan->storages.items[placed->storage].bytes)
            return weft_refute(verifier, "\"%s\" does not fit its storage", placed->buffer.name);
        if (placed->is_temporary && has_source(placed) && verifier->is_exposed[n])
            return weft_refute(verifier, "\"%s\" is read, but its starting values are not loaded",
                               placed->buffer.name);
        if (placed->is_pooled && placed->bytes)
            pooled[count++] = placed;
    }
    qsort(pooled, count, sizeof(const weft_placed *), by_offset);
    for (size_t n = 1; n < count; n++)
        if (end_of(pooled[n - 1]) > pooled[n]->offset)
            return weft_refute(verifier, "\"%s\" and \"%s\" overlap in the pool", pooled[n - 1]->buffer.name,
                               pooled[n]->buffer.name);
    return WEFT_OK;
}

/* One buffer's time in a storage, within a block. */
typedef struct {
    int storage, buffer;
    const weft_use *first, *last;
    const weft_use *earliest[WEFT_BLOCK_QUEUES], *latest[WEFT_BLOCK_QUEUES]; /* by queue, or NULL */
    bool is_cleared;
} tenancy;

typedef WEFT_LIST(tenancy) tenancies;

static void keep_bounds(const weft_use **earliest, const weft_use **latest, const weft_use *use)
{
    if (!*earliest || use->seat.step < (*earliest)->seat.step)
        *earliest = use;
    if (!*latest || use->seat.step > (*latest)->seat.step)
        *latest = use;
}

static int by_storage_then_steps(const void *a, const void *b)
{
    const tenancy *first = a, *second = b;
    if (first->storage != second->storage)
        return first->storage - second->storage;
    if (first->first->seat.step != second->first->seat.step)
        return first->first->seat.step - second->first->seat.step;
    return first->buffer - second->buffer;
}

/* A clear stands for the zeros that a buffer starts as, so it comes once, before every use. */
static weft_status note_clear(weft_verifier *verifier, const weft_level_facts *level, int step, int buffer,
                              tenancy *stay)
{
    const weft_placed *placed = &verifier->plan->buffers.items[buffer];
    if (!stay || level->loop || placed->is_pooled || has_source(placed) || step != stay->first->seat.step)
        return weft_refute(verifier, "\"%s\" is cleared where it does not start as zeros",
                           placed->buffer.name);
    for (int queue = 0; queue < WEFT_BLOCK_QUEUES; queue++) {
        const weft_use *use = stay->earliest[queue];
        if (use && use->seat.step != step && !weft_step_precedes(level, step, use->seat.step))
            return weft_refute(verifier, "\"%s\" is cleared before \"%s\", which \"%s\" does not wait for",
                               placed->buffer.name, stay->first->node->name, use->node->name);
    }
    stay->is_cleared = true;
    return WEFT_OK;
}

static weft_status find_tenancies(weft_verifier *verifier, const weft_level_facts *level, tenancies *stays)
{
    const weft_plan *plan = verifier->plan;
    int *number = WEFT_NEW(&verifier->arena, int, plan->buffers.count); /* counted from 1 */
    WEFT_EACH (n, level->uses) {
        const weft_use *use = &level->uses.items[n];
        const int buffer = use->access->buffer, queue = level->block->steps.items[use->seat.step].queue;
        const weft_placed *placed = &plan->buffers.items[buffer];
        if ((!placed->in_registers && placed->storage < 0) ||
            ((placed->in_registers || placed->slot_bytes) && use->node->kind != WEFT_NODE_GRID))
            return weft_refute(verifier, "\"%s\" %s \"%s\", which has no storage", use->node->name,
                               weft_use_verb(use), placed->buffer.name);
        if (placed->in_registers || placed->is_pooled)
            continue;
        if (!number[buffer]) {
            WEFT_PUSH(&verifier->arena, *stays, (tenancy){.storage = placed->storage, .buffer = buffer});
            number[buffer] = stays->count;
        }
        tenancy *stay = &stays->items[number[buffer] - 1];
        keep_bounds(&stay->first, &stay->last, use);
        keep_bounds(&stay->earliest[queue], &stay->latest[queue], use);
    }
    WEFT_EACH (at, level->block->steps)
        WEFT_EACH (n, level->block->steps.items[at].clears) {
            const int buffer = level->block->steps.items[at].clears.items[n];
            WEFT_TRY(note_clear(verifier, level, at, buffer,
                                number[buffer] ? &stays->items[number[buffer] - 1] : NULL));
        }
    if (stays->count)
        qsort(stays->items, (size_t)stays->count, sizeof(tenancy), by_storage_then_steps);
    return WEFT_OK;
}

static weft_status verify_turns(weft_verifier *verifier, const weft_level_facts *level, const tenancy *before,
                                const tenancy *after)
{
    const int step = before->first->seat.step;
    /* Two that lie within one loop take turns in its block. */
    if (level->block->steps.items[step].body && before->last->seat.step == step &&
        after->last->seat.step == step)
        return WEFT_OK;
    for (int from = 0; from < WEFT_BLOCK_QUEUES; from++)
        for (int to = 0; to < WEFT_BLOCK_QUEUES; to++) {
            const weft_use *a = before->latest[from], *b = after->earliest[to];
            if (a && b && !weft_step_precedes(level, a->seat.step, b->seat.step))
                return weft_refute(verifier,
                                   "\"%s\" and \"%s\" share a storage, but \"%s\" need not finish with the "
                                   "first before \"%s\" %s the second",
                                   weft_used_name(verifier, a), weft_used_name(verifier, b), a->node->name,
                                   b->node->name, weft_use_verb(b));
        }
    return WEFT_OK;
}

static weft_status verify_start(weft_verifier *verifier, const tenancy *before, const tenancy *after)
{
    const weft_placed *placed = &verifier->plan->buffers.items[after->buffer];
    if (has_source(placed) && !placed->is_temporary)
        return weft_refute(verifier, "\"%s\" is loaded into a storage that \"%s\" still needs",
                           placed->buffer.name, weft_used_name(verifier, before->first));
    if (!verifier->is_exposed[after->buffer] || after->is_cleared)
        return WEFT_OK;
    return weft_refute(
        verifier,
        "\"%s\" is not cleared before \"%s\", and may show what \"%s\" left of \"%s\" in their "
        "storage",
        weft_used_name(verifier, after->first), after->first->node->name, before->last->node->name,
        weft_used_name(verifier, before->last));
}

static weft_status verify_swaps(weft_verifier *verifier, const weft_node *loop)
{
    const weft_plan *plan = verifier->plan;
    for (int n = 0; n < loop->swaps.count; n += 2) {
        const weft_placed *a = &plan->buffers.items[loop->swaps.items[n]],
                          *b = &plan->buffers.items[loop->swaps.items[n + 1]];
        if (a->twin != loop->swaps.items[n + 1] || b->twin != loop->swaps.items[n] || a->storage < 1 ||
            b->storage < 1 || a->bytes != b->bytes ||
            plan->storages.items[a->storage].bytes != plan->storages.items[b->storage].bytes)
            return weft_refute(verifier, "\"%s\" swaps \"%s\" and \"%s\", whose storages are not alike",
                               loop->name, a->buffer.name, b->buffer.name);
    }
    return WEFT_OK;
}

weft_status weft_verify_sharing(weft_verifier *verifier, const weft_level_facts *level)
{
    tenancies stays = {0};
    WEFT_TRY(find_tenancies(verifier, level, &stays));
    for (int n = 1; n < stays.count; n++) {
        const tenancy *before = &stays.items[n - 1], *after = &stays.items[n];
        if (before->storage != after->storage)
            continue;
        WEFT_TRY(verify_turns(verifier, level, before, after));
        WEFT_TRY(verify_start(verifier, before, after));
        /* The next pass finds what this one left. */
        if (level->loop)
            WEFT_TRY(verify_start(verifier, after, before));
    }
    return level->loop ? verify_swaps(verifier, level->loop) : WEFT_OK;
}
