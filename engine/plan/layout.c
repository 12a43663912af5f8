/* Strides. Rows are padded to whole vectors, so that stores are aligned and a row's last vector stays in the
 * row. A buffer that a user's kernel sees stays dense, and the code generator handles its row ends lane by
 * lane. */
#include "plan/passes.h"

/* Rows or planes a multiple of this apart fall in the same cache sets. */
enum { CONFLICT_BYTES = 4096, CACHE_LINE_BYTES = 64, GPU_ROW_BYTES = 128 };

void weft_set_strides(const weft_plan *plan, weft_placed *placed, const weft_array *form)
{
    const bool is_cpu = plan->options.shape == WEFT_SHAPE_CPU;
    const int64_t size = (int64_t)weft_type_size(form->type),
                  row = form->rank ? form->shape[form->rank - 1] : 1;
    const int64_t unit = is_cpu ? plan->device.f32_lanes : GPU_ROW_BYTES / size;
    /* Padding may add half to a row in the CPU shape, where it saves scalar code, and an eighth otherwise. */
    const int64_t padded = (row + unit - 1) / unit * unit;
    const bool pads = !placed->is_dense && form->rank > 1 && padded - row <= row / (is_cpu ? 2 : 8);
    placed->pitch = pads ? padded : row;
    /* Lines walk across rows, and scratch can afford the room. */
    if (pads && placed->slot_bytes && padded * size % (4L * CACHE_LINE_BYTES) == 0)
        placed->pitch += CACHE_LINE_BYTES / size;
    int64_t stride = 1;
    for (int axis = form->rank - 1; axis >= 0; axis--) {
        int64_t extent = axis == form->rank - 1 ? placed->pitch : form->shape[axis];
        placed->strides[axis] = stride;
        if (pads && is_cpu && axis > 0 && axis >= form->rank - 2 &&
            stride * extent * size % CONFLICT_BYTES == 0 && extent >= 16)
            extent += axis == form->rank - 1 ? 2 * unit : 1;
        if (axis == form->rank - 1)
            placed->pitch = extent;
        stride *= extent;
    }
    placed->bytes = placed->buffer.field ? 0 : (uint64_t)(stride * size);
}

/* A node cannot be split, so where one has too many buffers, some of them share the pool's argument. */
static weft_status fit_arguments(weft_plan *plan, const weft_nodes *nodes, weft_error *err)
{
    const int limit = weft_argument_limit(plan);
    WEFT_EACH (at, *nodes) {
        const weft_node *node = nodes->items[at];
        weft_ints separate = {0};
        WEFT_TRY(fit_arguments(plan, &node->nodes, err));
        if (node->kind != WEFT_NODE_GRID || node->accesses.count <= limit)
            continue;
        WEFT_EACH (n, node->accesses)
            if (node->accesses.items[n].mode &&
                !plan->buffers.items[node->accesses.items[n].buffer].is_pooled)
                weft_ints_add(&plan->arena, &separate, node->accesses.items[n].buffer);
        int count = separate.count;
        for (int n = separate.count - 1; n >= 0 && count > limit; n--) {
            weft_placed *placed = &plan->buffers.items[separate.items[n]];
            placed->is_pooled = !placed->is_swapped && !placed->is_dense;
            count -= placed->is_pooled;
        }
        if (count > limit)
            return weft_fail(err, WEFT_BAD_INPUT,
                             "%s: the node needs %d buffers, and a kernel on %s takes %d; split it",
                             node->place, count, plan->device.name, limit);
    }
    return WEFT_OK;
}

weft_status weft_lay_out(weft_plan *plan, weft_error *err)
{
    WEFT_EACH (n, plan->buffers) {
        weft_placed *placed = &plan->buffers.items[n];
        placed->is_pooled = placed->buffer.is_internal;
        placed->is_dense |=
            placed->buffer.is_internal || (placed->twin >= 0 && plan->buffers.items[placed->twin].is_dense);
        weft_set_strides(plan, placed, &placed->buffer.form);
    }
    return fit_arguments(plan, &plan->nodes, err);
}
