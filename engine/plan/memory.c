/* Gives each buffer storage. Two buffers share one if every step that uses the first has finished, in any
 * order that the queues allow, before any step that uses the second starts. */
#include <inttypes.h>
#include <stdlib.h>

#include "plan/shares.h"
#include "plan/walks.h"

enum { POOL_ALIGNMENT = 128, SEARCHED_STORAGES = 256, LARGE_BYTES = 1 << 20, WORST_FIT = 8 };

/* Among the steps of the block that is the buffer's home. */
typedef struct lifetime {
    const weft_block *home;
    const struct lifetime *loop; /* of the home itself, among the steps around it; NULL at the root */
    int depth;
    int first;
    int start[WEFT_BLOCK_QUEUES]; /* by queue: the steps below have finished before any use */
    int end[WEFT_BLOCK_QUEUES];   /* and all uses lie below these */
    bool first_leads;             /* every other use comes after the first */
} lifetime;

typedef struct {
    weft_plan *plan;
    lifetime *lifetimes;                    /* by buffer */
    weft_ints tenants;                      /* by storage: the latest buffer in it */
    WEFT_LIST(const weft_placed *) by_size; /* the largest last; some have their storage already */
} placer;

static uint64_t allowed(const weft_plan *plan, uint64_t bytes)
{
    return plan->is_preview ? 1024 * bytes : bytes;
}

static weft_status too_large(weft_plan *plan, const weft_placed *placed, uint64_t bytes, weft_error *err)
{
    return weft_fail(err, WEFT_BAD_INPUT,
                     "%s: buffer \"%s\" is too large for the device: it needs %s (%" PRIu64
                     " bytes), and %s allows %s in one buffer",
                     placed->buffer.place, placed->buffer.name,
                     weft_format_bytes(&plan->arena, (double)bytes), bytes, plan->device.name,
                     weft_format_bytes(&plan->arena, (double)plan->device.max_buffer_bytes));
}

weft_status weft_check_buffer_sizes(weft_plan *plan, bool with_temporaries, weft_error *err)
{
    WEFT_EACH (n, plan->buffers) {
        const weft_placed *placed = &plan->buffers.items[n];
        const bool is_long = placed->buffer.form.rank && placed->buffer.form.shape[0] > WEFT_MAX_EXTENT;
        const uint64_t least = with_temporaries ? placed->bytes : placed->bytes / (uint64_t)plan->ranks;
        if (placed->is_used && !placed->in_registers && (with_temporaries || !placed->is_temporary) &&
            (least > allowed(plan, plan->device.max_buffer_bytes) || is_long))
            return too_large(plan, placed, placed->bytes, err);
    }
    return WEFT_OK;
}

/* A temporary of one loop's body lives for part of a pass. Anything else in a loop lives as long as the loop.
 */
static void find_homes(const placer *place, const weft_block *block)
{
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        if (step->body)
            find_homes(place, step->body);
        for (int n = 0; n < step->buffers.count && !step->body; n++) {
            lifetime *life = &place->lifetimes[step->buffers.items[n]];
            const bool stays = place->plan->buffers.items[step->buffers.items[n]].is_temporary;
            life->home = stays && (!life->home || life->home == block) ? block : place->plan->root;
            life->first = -1;
        }
    }
}

static void extend(lifetime *life, const weft_block *block, int at)
{
    const weft_step *step = &block->steps.items[at];
    const bool is_first = life->first < 0;
    life->first = is_first ? at : life->first;
    life->first_leads =
        at == life->first ||
        (life->first_leads && step->finished[block->steps.items[life->first].queue] > life->first);
    life->end[step->queue] = at + 1;
    for (int queue = 0; queue < WEFT_BLOCK_QUEUES; queue++)
        life->start[queue] =
            is_first ? step->finished[queue] : WEFT_MIN(life->start[queue], step->finished[queue]);
}

/* Seen from a block further out, a buffer lives as long as the loop that it is in. */
static bool ends_before(const lifetime *before, const lifetime *after)
{
    while (before->home != after->home) {
        if (before->depth > after->depth)
            before = before->loop;
        else
            after = after->loop;
    }
    for (int queue = 0; queue < WEFT_BLOCK_QUEUES; queue++)
        if (before->end[queue] > after->start[queue])
            return false;
    return true;
}

static uint64_t largest_to_come(placer *place)
{
    while (place->by_size.count && place->by_size.items[place->by_size.count - 1]->storage >= 0)
        place->by_size.count--;
    return place->by_size.count ? place->by_size.items[place->by_size.count - 1]->bytes : 0;
}

static bool can_take(placer *place, int storage, int buffer)
{
    const weft_placed *placed = &place->plan->buffers.items[buffer];
    const uint64_t bytes = place->plan->storages.items[storage].bytes;
    const int tenant = place->tenants.items[storage];
    if (!ends_before(&place->lifetimes[tenant], &place->lifetimes[buffer]) || placed->stays_equal ||
        place->plan->buffers.items[tenant].stays_equal)
        return false;
    /* A small buffer would keep a large storage from one that needs it. */
    if (bytes > LARGE_BYTES && WEFT_MIN(bytes, largest_to_come(place)) / WORST_FIT > placed->bytes)
        return false;
    /* A new storage is zero for nothing, so a small saving does not pay for clearing a large buffer. */
    if (!placed->is_temporary && placed->bytes > LARGE_BYTES && placed->bytes / 2 > bytes)
        return false;
    return (!placed->is_swapped || bytes <= placed->bytes) &&
           (!place->plan->storages.items[storage].is_swapped || bytes >= placed->bytes);
}

/* Room to spare costs something only while a larger buffer might want it. */
static double misfit(placer *place, int storage, uint64_t bytes)
{
    const uint64_t has = place->plan->storages.items[storage].bytes;
    if (has <= bytes)
        return (double)(bytes - has);
    return (double)(has - bytes) / (largest_to_come(place) / 2 > bytes ? 1 : (double)has);
}

static void give_storage(placer *place, weft_block *block, int buffer)
{
    weft_plan *plan = place->plan;
    weft_placed *placed = &plan->buffers.items[buffer];
    const lifetime *life = &place->lifetimes[buffer];
    const bool may_reuse =
        placed->is_temporary || (!placed->buffer.source && !placed->buffer.table && life->first_leads);
    int best = -1;
    for (int storage = WEFT_MAX(1, plan->storages.count - SEARCHED_STORAGES);
         may_reuse && storage < plan->storages.count; storage++)
        if (can_take(place, storage, buffer) &&
            (best < 0 || misfit(place, storage, placed->bytes) < misfit(place, best, placed->bytes)))
            best = storage;
    if (best < 0) {
        best = plan->storages.count;
        WEFT_PUSH(&plan->arena, plan->storages, (weft_storage){0, false});
        WEFT_PUSH(&plan->arena, place->tenants, buffer);
    } else if (!placed->is_temporary) {
        WEFT_PUSH(&plan->arena, block->steps.items[life->first].clears, buffer);
    }
    placed->storage = best;
    plan->storages.items[best].bytes = WEFT_MAX(plan->storages.items[best].bytes, placed->bytes);
    place->tenants.items[best] = buffer;
    plan->storages.items[best].is_swapped |= placed->is_swapped;
}

/* In the order of first use, loops included, so that a storage's latest tenant stands for all before it. */
static void place_block(placer *place, weft_block *block, const lifetime *loop)
{
    const int depth = loop ? loop->depth + 1 : 0;
    weft_ints by_first_use = {0};
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        WEFT_EACH (n, step->buffers) {
            const int buffer = step->buffers.items[n];
            lifetime *life = &place->lifetimes[buffer];
            if (life->home != block || place->plan->buffers.items[buffer].is_pooled)
                continue;
            if (life->first < 0)
                WEFT_PUSH(&place->plan->arena, by_first_use, buffer);
            life->loop = loop;
            life->depth = depth;
            extend(life, block, at);
        }
    }
    int next = 0;
    WEFT_EACH (at, block->steps) {
        while (next < by_first_use.count && place->lifetimes[by_first_use.items[next]].first == at)
            give_storage(place, block, by_first_use.items[next++]);
        if (!block->steps.items[at].body)
            continue;
        lifetime *inner = WEFT_NEW(&place->plan->arena, lifetime, 1);
        *inner = (lifetime){.home = block, .loop = loop, .depth = depth, .first = -1};
        extend(inner, block, at);
        place_block(place, block->steps.items[at].body, inner);
    }
}

static weft_status check_total(weft_plan *plan, weft_error *err)
{
    const weft_placed *largest = NULL;
    uint64_t total =
        (uint64_t)plan->tasks.count * sizeof(weft_task) + (uint64_t)plan->item_starts.count * sizeof(int);
    total += weft_walks_bytes(plan);
    WEFT_EACH (n, plan->storages)
        total += plan->storages.items[n].bytes;
    WEFT_EACH (n, plan->buffers)
        if (plan->buffers.items[n].storage >= 0 &&
            (!largest || plan->buffers.items[n].bytes > largest->bytes))
            largest = &plan->buffers.items[n];
    plan->summary.device_bytes = total;
    if (largest && total > allowed(plan, plan->device.memory_bytes))
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "%s: the graph is too large for the device: it needs %s (%" PRIu64
            " bytes), and %s has %s; its largest buffer, "
            "\"%s\", takes %s (%" PRIu64 " bytes)",
            largest->buffer.place, weft_format_bytes(&plan->arena, (double)total), total, plan->device.name,
            weft_format_bytes(&plan->arena, (double)plan->device.memory_bytes), largest->buffer.name,
            weft_format_bytes(&plan->arena, (double)largest->bytes), largest->bytes);
    return WEFT_OK;
}

static weft_status fill_pool(weft_plan *plan, bool with_copies, uint64_t *used, weft_error *err)
{
    WEFT_EACH (n, plan->buffers) {
        weft_placed *placed = &plan->buffers.items[n];
        if (!placed->is_pooled || !placed->is_used || placed->in_registers ||
            (placed->copies > 1) != with_copies)
            continue;
        placed->storage = 0;
        placed->offset = *used;
        *used +=
            (placed->bytes * (uint64_t)placed->copies + POOL_ALIGNMENT - 1) / POOL_ALIGNMENT * POOL_ALIGNMENT;
        if (*used > allowed(plan, plan->device.max_buffer_bytes))
            return too_large(plan, placed, *used, err);
    }
    return WEFT_OK;
}

static int by_bytes(const void *a, const void *b)
{
    const uint64_t first = (*(const weft_placed *const *)a)->bytes,
                   second = (*(const weft_placed *const *)b)->bytes;
    return (first > second) - (first < second);
}

static void sort_by_size(placer *place)
{
    WEFT_EACH (n, place->plan->buffers)
        if (place->lifetimes[n].home)
            WEFT_PUSH(&place->plan->arena, place->by_size, &place->plan->buffers.items[n]);
    if (place->by_size.count)
        qsort(place->by_size.items, (size_t)place->by_size.count, sizeof(const weft_placed *), by_bytes);
}

weft_status weft_place_in_memory(weft_plan *plan, weft_error *err)
{
    placer place = {plan, WEFT_NEW(&plan->arena, lifetime, plan->buffers.count), {0}, {0}};
    uint64_t pooled = 0;
    /* Buffers with a copy for each pass go last, so that the depth moves no offset that kernels have baked
     * in. */
    WEFT_TRY(fill_pool(plan, false, &pooled, err));
    WEFT_TRY(fill_pool(plan, true, &pooled, err));
    WEFT_PUSH(&plan->arena, plan->storages, (weft_storage){pooled, false});
    WEFT_PUSH(&plan->arena, place.tenants, -1);
    find_homes(&place, plan->root);
    sort_by_size(&place);
    place_block(&place, plan->root, NULL);
    weft_place_frames(plan);
    WEFT_TRY(weft_check_walks(plan, err));
    return check_total(plan, err);
}
