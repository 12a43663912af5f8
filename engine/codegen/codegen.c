/* Assembles the program: a function for each group and a kernel that calls them. Buffers have positional
 * names, so groups and kernels that differ only in their buffers share their code. */
#include "codegen/codegen.h"

#include "codegen/emit.h"

extern const char weft_kernels_cl_engine_prelude_cl[], weft_kernels_cl_engine_pocl_math_cl[];

static weft_emitter emitter_for(weft_program *program, const weft_kernel *kernel, const weft_group *group)
{
    weft_arena *arena = &program->plan->arena;
    return (weft_emitter){.program = program,
                          .plan = program->plan,
                          .arena = arena,
                          .kernel = kernel,
                          .group = group,
                          .lanes = group && !weft_node_has_views(group->nodes.items[0]) ? group->lanes : 1,
                          .last = group ? group->rank - 1 : -1,
                          .slices = 1,
                          .text.arena = arena,
                          .indent = 1};
}

static const char *cell_type(const weft_emitter *emit, int buffer)
{
    return weft_c_type(emit->arena, emit->plan->buffers.items[buffer].buffer.form.type, 1);
}

static const char *declare_constants(const weft_emitter *emit)
{
    weft_text text = {.arena = emit->arena};
    WEFT_EACH (n, emit->constants) {
        const weft_value value = emit->constants.items[n].expr->value;
        const weft_type type = emit->constants.items[n].type;
        const char *name = weft_c_type(emit->arena, type, 1);
        weft_constant stored = {.i64 = 0};
        if (type == WEFT_F32)
            stored.f32 = (float)value.real;
        else if (type == WEFT_F64)
            stored.f64 = value.real;
        else if (type == WEFT_I32)
            stored.i32 = (int32_t)value.integer;
        else
            stored.i64 = value.integer;
        WEFT_PUSH(emit->arena, emit->plan->constants, stored);
        weft_text_add(&text, "    const %s c%d = *(global const %s *)(constants + %d);\n", name, n, name, n);
    }
    return weft_text_string(&text);
}

static const char *node_names(weft_arena *arena, const weft_group *group)
{
    weft_text names = {.arena = arena};
    for (int n = 0; n < group->nodes.count && names.length < 200; n++)
        weft_text_add(&names, "%s%s", n ? ", " : "", group->nodes.items[n]->name);
    return weft_harmless(arena, weft_text_string(&names));
}

static const char *shape_parameters(const weft_plan *plan)
{
    if (plan->options.shape == WEFT_SHAPE_CPU)
        return "int lo0, int hi0, int lo1, int hi1";
    return plan->ranks > 1 ? "long item, global const int *task" : "long item";
}

static bool has_seam(const weft_emitter *emit, int buffer, int axis)
{
    const weft_window *window = weft_window_in(emit->plan, emit->kernel, buffer);
    return window && window->wraps[axis];
}

static int group_function(weft_program *program, const weft_kernel *kernel, const weft_group *group)
{
    const bool is_cpu = program->plan->options.shape == WEFT_SHAPE_CPU;
    weft_emitter emit = emitter_for(program, kernel, group);
    weft_text text = {.arena = emit.arena};
    const weft_node *first = group->nodes.items[0];
    (first->list                  ? weft_emit_list_group
     : !is_cpu                    ? weft_emit_gpu_group
     : weft_node_has_views(first) ? weft_emit_cpu_view_group
                                  : weft_emit_cpu_group)(&emit);
    weft_text_add(&text, "(");
    WEFT_EACH (n, group->buffers)
        if (!emit.plan->buffers.items[group->buffers.items[n]].in_registers)
            weft_text_add(&text, "global %s%s *restrict b%d, ", group->is_written.items[n] ? "" : "const ",
                          cell_type(&emit, group->buffers.items[n]), n);
    WEFT_EACH (n, group->buffers)
        for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
            if (has_seam(&emit, group->buffers.items[n], axis))
                weft_text_add(&text, "long seam%d_%d, ", n, axis);
    weft_text_add(&text, "\n    global const long *restrict constants, volatile global int *fault, ");
    for (int depth = 0; depth < kernel->loop_depth; depth++)
        weft_text_add(&text, "long t%d, ", depth);
    weft_text_add(&text, "%s)\n{\n%s%s}\n", shape_parameters(emit.plan), declare_constants(&emit),
                  weft_text_string(&emit.text));
    bool is_new;
    const int number = weft_function_number(program, text.data, &is_new);
    /* Inlining the CPU shape's groups more than doubles the time to compile. */
    if (is_new)
        weft_text_add(&program->text, "\n/* %s */\n__attribute__((%s)) static void weft_group_%d%s",
                      node_names(emit.arena, group), is_cpu ? "noinline" : "always_inline", number,
                      text.data);
    return number;
}

static const char *whole_buffer(const weft_emitter *emit, const weft_kernel *kernel, int buffer)
{
    const weft_placed *placed = &emit->plan->buffers.items[buffer];
    const int own = weft_ints_find(&kernel->arguments, buffer);
    if (placed->copies > 1) {
        /* This offset depends on the depth, which tuning may change. */
        WEFT_PUSH(emit->arena, emit->plan->constants, (weft_constant){.i64 = (int64_t)placed->offset});
        return weft_code(emit, "(global %s *)(pool + constants[first_constant + %d] + pass * %" PRIu64 "L)",
                         cell_type(emit, buffer), emit->plan->constants.count - 1 - kernel->first_constant,
                         placed->bytes);
    }
    if (placed->is_pooled)
        return weft_code(emit, "(global %s *)(pool + %" PRIu64 ")", cell_type(emit, buffer), placed->offset);
    if (kernel->loop && weft_ints_find(&kernel->loop->swaps, buffer) >= 0)
        return weft_code(emit, "pass & 1 ? a%d : a%d", weft_ints_find(&kernel->arguments, placed->twin), own);
    return weft_code(emit, "a%d", own);
}

/* A constant that each rank sets for itself. */
static const char *corner_constant(const weft_emitter *emit, int buffer, int axis)
{
    weft_share *share = emit->kernel->share;
    int at = 0;
    while (at < share->slots.count &&
           (share->slots.items[at].buffer != buffer || share->slots.items[at].axis != axis))
        at++;
    if (at == share->slots.count) {
        WEFT_PUSH(
            emit->arena, share->slots,
            (weft_corner_slot){emit->plan->constants.count - emit->kernel->first_constant, buffer, axis});
        WEFT_PUSH(emit->arena, emit->plan->constants, (weft_constant){.i64 = 0});
    }
    return weft_code(emit, "constants[first_constant + %d]", share->slots.items[at].slot);
}

/* Scratch is moved back by the start of the task's block and strip, and a window by its origin, so that the
 * group indexes it as a whole buffer. */
static const char *buffer_argument(const weft_emitter *emit, const weft_kernel *kernel,
                                   const weft_group *group, int buffer)
{
    const weft_placed *placed = &emit->plan->buffers.items[buffer];
    if (placed->home)
        return weft_code(emit, "(%s) + %s", whole_buffer(emit, kernel, buffer),
                         corner_constant(emit, buffer, -1));
    if (!placed->slot_bytes)
        return whole_buffer(emit, kernel, buffer);
    const char *offset = weft_code(emit, "(long)get_global_id(0) * %" PRIu64,
                                   placed->slot_bytes / weft_type_size(placed->buffer.form.type));
    for (int axis = 0; axis < placed->buffer.form.rank; axis++) {
        const int along = placed->scratch_axes[axis];
        const int64_t size = along == kernel->block_axis ? kernel->block : group->strip;
        if (along >= 0)
            offset = weft_code(emit, "%s - task[%d] / %" PRId64 " * %" PRId64 "L", offset, 2 + 2 * along,
                               size, size * placed->strides[axis]);
    }
    return weft_code(emit, "%s + (%s)", whole_buffer(emit, kernel, buffer), offset);
}

static const char *call_of(weft_emitter *emit, const weft_kernel *kernel, const weft_group *group)
{
    const int first_constant = emit->plan->constants.count - kernel->first_constant;
    weft_text call = {.arena = emit->arena};
    weft_text_add(&call, "weft_group_%d(", group_function(emit->program, kernel, group));
    WEFT_EACH (n, group->buffers)
        if (!emit->plan->buffers.items[group->buffers.items[n]].in_registers)
            weft_text_add(&call, "%s, ", buffer_argument(emit, kernel, group, group->buffers.items[n]));
    WEFT_EACH (n, group->buffers)
        for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
            if (has_seam(emit, group->buffers.items[n], axis))
                weft_text_add(&call, "%s, ", corner_constant(emit, group->buffers.items[n], axis));
    weft_text_add(&call, "constants + first_constant + %d, fault, ", first_constant);
    for (int depth = 0; depth < kernel->loop_depth; depth++)
        weft_text_add(&call, "t%d%s, ", depth,
                      kernel->loop && depth == kernel->loop_depth - 1 ? " + pass" : "");
    return weft_text_string(&call);
}

static void generate_kernel(weft_program *program, weft_kernel *kernel)
{
    weft_plan *plan = program->plan;
    weft_emitter emit = emitter_for(program, kernel, NULL);
    const weft_kernel_code code = {kernel, WEFT_NEW(emit.arena, const char *, kernel->groups.count)};
    weft_text text = {.arena = emit.arena};
    kernel->first_constant = plan->constants.count;
    WEFT_EACH (n, kernel->groups)
        code.calls[n] = call_of(&emit, kernel, kernel->groups.items[n]);
    (plan->options.shape == WEFT_SHAPE_CPU ? weft_emit_cpu_kernel : weft_emit_gpu_kernel)(&emit, &code);
    kernel->constant_count = plan->constants.count - kernel->first_constant;
    weft_text_add(
        &text, "(global uchar *pool, global int *fault, global const long *constants, int first_constant,\n"
               "    global const int *tasks, global const int *item_starts, int first_item, int passes");
    for (int depth = 0; depth < kernel->loop_depth; depth++)
        weft_text_add(&text, ", long t%d", depth);
    WEFT_EACH (n, kernel->arguments)
        weft_text_add(&text, ",%sglobal %s *a%d", n % 5 ? " " : "\n    ",
                      cell_type(&emit, kernel->arguments.items[n]), n);
    weft_text_add(&text, ")\n{\n%s}\n", weft_text_string(&emit.text));
    kernel->entry = weft_add_kernel(program, kernel->name, kernel->group_size, text.data);
}

void weft_generate(weft_plan *plan)
{
    weft_program program = {.plan = plan, .text.arena = &plan->arena};
    weft_text_add(&program.text, "%s%s", weft_kernels_cl_engine_prelude_cl,
                  weft_kernels_cl_engine_pocl_math_cl);
    WEFT_EACH (n, plan->kernels)
        generate_kernel(&program, plan->kernels.items[n]);
    weft_generate_walks(&program);
    plan->source = weft_text_string(&program.text);
}
