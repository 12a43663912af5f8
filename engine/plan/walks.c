/* What a step of list nodes needs: its lists and buffers, its work-items, and room for its sums. */
#include "plan/walks.h"

enum {
    CPU_STACK_BYTES = 64 << 10,
    CPU_HELD_BYTES = 4 << 10,
    GPU_STACK_BYTES = 512,
    GPU_GROUPS_A_UNIT = 4,
    SUM_ALIGNMENT = 16,          /* in words, so that no two copies share a cache line */
    PRIVATE_SUMS_OF_MEMORY = 16, /* the copies may take this fraction */
};

int weft_walked_list_of(const weft_walk_plan *walk, const weft_item_list *list)
{
    WEFT_EACH (n, walk->lists)
        if (walk->lists.items[n].list == list)
            return n;
    return -1;
}

static weft_walked_list *use_list(weft_plan *plan, weft_walk_plan *walk, const weft_item_list *list)
{
    if (weft_walked_list_of(walk, list) < 0)
        WEFT_PUSH(&plan->arena, walk->lists, (weft_walked_list){.list = list});
    return &walk->lists.items[weft_walked_list_of(walk, list)];
}

/* A drain's bodies share their sums, so that they are rounded once. Two nodes do not, for the same reason. */
static void use_sums(weft_plan *plan, weft_walk_plan *walk, const weft_node *node, const weft_walk_port *port)
{
    const int buffer = node->accesses.items[port->access].buffer;
    WEFT_EACH (n, walk->sums) {
        weft_sums *known = &walk->sums.items[n];
        if (known->node != node || known->buffer != buffer)
            continue;
        known->fault = port->exponent > known->exponent ? port->fault : known->fault;
        known->exponent = WEFT_MAX(known->exponent, port->exponent);
        return;
    }
    const weft_placed *placed = &plan->buffers.items[buffer];
    const weft_type type = placed->buffer.form.type;
    const int64_t cells = (int64_t)(placed->bytes / weft_type_size(type));
    const int width = type == WEFT_I64 ? 1 : 2;
    const bool defers = plan->options.shape == WEFT_SHAPE_CPU && type != WEFT_I64 &&
                        (uint64_t)cells * 2 * sizeof(int64_t) > plan->device.core_cache_bytes / 4;
    WEFT_PUSH(&plan->arena, walk->sums,
              (weft_sums){node, buffer, port->exponent, port->fault, width, cells, walk->sum_words, defers});
    walk->sum_words += (cells * width / SUM_ALIGNMENT + 1) * SUM_ALIGNMENT;
}

static void use_port(weft_plan *plan, weft_walk_plan *walk, const weft_node *node, const weft_walk_port *port)
{
    if (port->list) {
        weft_walked_list *walked = use_list(plan, walk, port->list);
        walked->is_appended |= port->use == WEFT_APPENDS;
        walked->is_scattered |= port->use == WEFT_SCATTERS;
        return;
    }
    const int buffer = node->accesses.items[port->access].buffer;
    weft_ints_add(&plan->arena, &walk->buffers, buffer);
    if (port->use == WEFT_SCATTERS)
        weft_ints_add(&plan->arena, &walk->scattered, buffer);
    if (port->use == WEFT_ACCUMULATES)
        use_sums(plan, walk, node, port);
}

static void use_node(weft_plan *plan, weft_walk_plan *walk, const weft_node *node)
{
    const weft_walk *own = node->walk;
    if (own->list) {
        weft_walked_list *walked = use_list(plan, walk, own->list);
        walked->is_updated |= own->kind == WEFT_UPDATE_ITEMS;
        walked->is_filtered |= own->kind == WEFT_FILTER_ITEMS;
        walked->is_drained |= own->kind == WEFT_DRAIN;
        walked->is_appended |= walked->is_filtered || walked->is_drained;
        walked->is_rebuilt |= own->kind == WEFT_SORT;
    }
    if (own->kind == WEFT_OVER_COUNT && !own->count)
        use_port(plan, walk, node, &own->count_cell);
    WEFT_EACH (body, own->bodies)
        WEFT_EACH (n, own->bodies.items[body].ports)
            use_port(plan, walk, node, &own->bodies.items[body].ports.items[n]);
    walk->drain = own->kind == WEFT_DRAIN ? own : NULL;
}

static void size_lists(const weft_plan *plan, weft_walk_plan *walk)
{
    const bool is_cpu = plan->options.shape == WEFT_SHAPE_CPU;
    bool may_start_again = false;
    WEFT_EACH (n, walk->lists)
        may_start_again |= walk->lists.items[n].is_appended;
    WEFT_EACH (n, walk->lists) {
        weft_walked_list *walked = &walk->lists.items[n];
        const bool is_stack = walked->is_drained && !walk->by_events;
        const int bytes = is_cpu ? (is_stack ? CPU_STACK_BYTES : CPU_HELD_BYTES) : is_stack * GPU_STACK_BYTES;
        walked->is_rebuilt |= walked->is_filtered || (walked->is_updated && may_start_again);
        walked->held = WEFT_MAX(bytes / walked->list->record->bytes, 1);
    }
}

weft_walk_plan *weft_plan_walk(weft_plan *plan, weft_node *leader)
{
    weft_walk_plan *walk = WEFT_NEW(&plan->arena, weft_walk_plan, 1);
    const weft_device *device = &plan->device;
    const bool is_cpu = plan->options.shape == WEFT_SHAPE_CPU;
    walk->name = leader->name;
    walk->number = plan->walks.count;
    walk->nodes = leader->parts;
    if (!leader->parts.count)
        WEFT_PUSH(&plan->arena, walk->nodes, leader);
    WEFT_EACH (n, walk->nodes)
        use_node(plan, walk, walk->nodes.items[n]);
    walk->by_events = walk->drain && plan->options.no_fuse;
    size_lists(plan, walk);
    walk->workers = is_cpu && plan->options.tuning.pieces
                        ? plan->options.tuning.pieces
                        : device->compute_units * (int)plan->group_size *
                              (is_cpu || device->is_cpu ? 1 : GPU_GROUPS_A_UNIT);
    const double private_bytes = (double)walk->workers * (double)walk->sum_words * sizeof(int64_t);
    const bool fits = private_bytes <= (double)device->memory_bytes / PRIVATE_SUMS_OF_MEMORY &&
                      private_bytes <= (double)device->max_buffer_bytes;
    walk->sum_copies = is_cpu && fits ? walk->workers : 1;
    WEFT_PUSH(&plan->arena, plan->walks, walk);
    return walk;
}

static int count_arguments(const weft_walk_plan *walk)
{
    return WEFT_WALK_FIXED_ARGS + 2 * walk->lists.count + walk->buffers.count;
}

int weft_walk_queues(const weft_walk_plan *walk)
{
    return walk->by_events ? 2 * walk->drain->bodies.count : 0;
}

int weft_walk_list_word(int list, int word)
{
    return WEFT_WALK_WORDS + list * WEFT_LIST_WORDS + word;
}

int weft_walk_first_value(const weft_walk_plan *walk)
{
    return weft_walk_list_word(walk->lists.count, weft_walk_queues(walk));
}

uint64_t weft_walk_sum_bytes(const weft_walk_plan *walk)
{
    return (uint64_t)walk->sum_words * (uint64_t)walk->sum_copies * sizeof(int64_t);
}

/* What is added up travels twice, in parts and then as totals. A real sum has a third word for its carries.
 */
double weft_walk_bytes_sent(const weft_plan *plan, const weft_walk_plan *walk)
{
    double added = 0, gathered = 0;
    WEFT_EACH (n, walk->sums)
        added += (double)walk->sums.items[n].cells * (2 * walk->sums.items[n].width - 1) * sizeof(int64_t);
    WEFT_EACH (n, walk->scattered)
        added += (double)plan->buffers.items[walk->scattered.items[n]].bytes;
    WEFT_EACH (n, walk->lists) {
        const weft_walked_list *walked = &walk->lists.items[n];
        const double bytes = (double)walked->list->capacity * walked->list->record->bytes;
        added += weft_list_changes_in_place(walked) ? bytes : 0;
        gathered += walked->is_appended && !walked->is_drained ? bytes : 0;
    }
    return (2 * added + gathered) * (plan->ranks - 1) / plan->ranks;
}

uint64_t weft_lists_bytes(const weft_plan *plan)
{
    uint64_t bytes = 0;
    WEFT_EACH (n, plan->graph->item_lists) {
        const weft_item_list *list = plan->graph->item_lists.items[n];
        if (plan->buffers.items[list->count].is_used)
            bytes += (uint64_t)list->capacity * (uint64_t)list->record->bytes;
    }
    return bytes;
}

uint64_t weft_walks_bytes(const weft_plan *plan)
{
    uint64_t bytes = weft_lists_bytes(plan);
    WEFT_EACH (n, plan->walks)
        bytes += weft_walk_sum_bytes(plan->walks.items[n]);
    return bytes;
}

weft_status weft_check_walks(const weft_plan *plan, weft_error *err)
{
    const weft_device *device = &plan->device;
    WEFT_EACH (n, plan->walks) {
        const weft_walk_plan *walk = plan->walks.items[n];
        const char *place = walk->nodes.items[0]->place;
        const size_t most = device->max_argument_bytes / sizeof(int64_t);
        if ((size_t)count_arguments(walk) > most)
            return weft_fail(
                err, WEFT_BAD_INPUT,
                "%s: the node needs %d arguments, and a kernel on %s takes %zu; use fewer buffers", place,
                count_arguments(walk), device->name, most);
        if (weft_walk_sum_bytes(walk) > device->max_buffer_bytes)
            return weft_fail(err, WEFT_BAD_INPUT,
                             "%s: the node's exact sums are too large for a buffer on %s", place,
                             device->name);
    }
    return WEFT_OK;
}
