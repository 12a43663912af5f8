/* The verifier accepts what the planner makes, and names what is wrong once a plan is damaged. */
#include <stdlib.h>
#include <string.h>

#include "plan/passes.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

static const weft_device device = {.name = "test device",
                                   .is_cpu = true,
                                   .has_f64 = true,
                                   .compute_units = 4,
                                   .f32_lanes = 8,
                                   .f64_lanes = 4,
                                   .max_group_size = 256,
                                   .max_argument_bytes = 1024,
                                   .memory_bytes = 1ULL << 34,
                                   .max_buffer_bytes = 1ULL << 32,
                                   .core_cache_bytes = 1 << 20,
                                   .shared_cache_bytes = 1 << 25};

#define GRID(name, shape) "'" name "': {'type': 'f32', 'shape': " shape "}"
#define PLANE(name) GRID(name, "[64, 64]")
#define MAP(name, target, value) "{'name': '" name "', 'stage': 'map', 'set': {'" target "': '" value "'}}"
#define PATCH(name, box, target, value) \
    "{'name': '" name "', 'stage': 'map', 'box': " box ", 'set': {'" target "': '" value "'}}"
#define SUM(name, value, target) \
    "{'name': '" name "', 'stage': 'reduce', 'op': 'sum', 'of': '" value "', 'into': '" target "'}"
#define LOOP(nodes) "{'repeat': 12, 'index': 't', 'nodes': [" nodes "]}"
#define GRAPH(buffers, nodes, outputs) \
    "{'weft': 1, 'buffers': {" buffers "}, 'nodes': [" nodes "], 'outputs': [" outputs "]}"

/* clang-format off */
static const char heat[] = GRAPH(GRID("u", "[40, 24, 20]"),
    MAP("start", "u", "i + j") ","
    LOOP(PATCH("diffuse", "[[1, 39], [1, 23], [0, 20]]", "u", "u[i-1,j,k] + u[i+1,j,k] + u[i,j-1,k] + u[i,j+1,k]")),
    "'u'");
static const char ring[] = GRAPH(PLANE("u") "," GRID("energy", "[12]"),
    MAP("start", "u", "i") ","
    LOOP(MAP("shift", "u", "u[(i + 1) % 64, j]") "," SUM("total", "u", "energy[t]")),
    "'u', 'energy'");
static const char line[] = GRAPH(GRID("u", "[40000]"),
    MAP("start", "u", "i") "," LOOP(PATCH("smooth", "[[1, 39999]]", "u", "u[i-1] + u[i+1]")), "'u'");
/* Two loops of one core each, which run side by side. */
static const char branches[] = GRAPH(GRID("a", "[64]") "," GRID("b", "[64]") "," GRID("c", "[64]"),
    LOOP(MAP("left", "a", "a + t")) "," LOOP(MAP("right", "b", "b - t")) "," MAP("join", "c", "a + b"), "'c'");
#define TURNS(first) \
    MAP("one", "a", first) "," MAP("two", "b", "a[j, i]") "," MAP("three", "c", "b[j, i]") "," \
    MAP("four", "d", "c[j, i]")
#define FOUR_PLANES PLANE("a") "," PLANE("b") "," PLANE("c") "," PLANE("d")
static const char turns[] = GRAPH(FOUR_PLANES, TURNS("i"), "'d'");
static const char turns_in_loop[] = GRAPH(FOUR_PLANES, LOOP(TURNS("d[j, i] + t")), "'d'");
/* "c" is mostly zeros, and comes when "a" is done with. */
static const char sparse[] = GRAPH(PLANE("a") "," PLANE("b") "," PLANE("c"),
    MAP("one", "a", "i") "," MAP("two", "b", "a[j, i]") "," PATCH("spot", "[[2, 4], [2, 4]]", "c", "b[j, i]"),
    "'c'");
static const char chain[] = GRAPH(PLANE("a") "," PLANE("b"),
    MAP("one", "a", "i") "," MAP("two", "b", "2 * a"), "'a', 'b'");
/* The two touch different cells of the same rows. */
static const char halves[] = GRAPH(PLANE("a"),
    PATCH("west", "[[0, 64], [0, 30]]", "a", "i") "," PATCH("east", "[[0, 64], [30, 64]]", "a", "j"), "'a'");
/* clang-format on */

static const weft_plan_options plain = {0}, unfused = {.no_fuse = true}, gpu = {.shape = WEFT_SHAPE_GPU},
                               shared_out = {.tuning.pieces = 2},
                               tiled = {
                                   .tuning = {.depth = 4, .strip = {3, 5}, .strip_depth = 2, .pieces = 2}};

static trial plan_of(const char *graph, const weft_plan_options *options)
{
    trial made;
    assert_ok(trial_load(&made, graph, NULL), &made.err);
    assert_ok(trial_plan(&made, &device, *options), &made.err);
    assert_ok(weft_plan_verify(made.plan, &made.err), &made.err);
    return made;
}

typedef struct {
    weft_step *step;
    weft_group *group;
} location;

static location search(const weft_block *block, const char *name)
{
    WEFT_EACH (at, block->steps) {
        weft_step *step = &block->steps.items[at];
        const location inside = step->body ? search(step->body, name) : (location){0};
        if (inside.step)
            return inside;
        for (int group = 0; step->kernel && group < step->kernel->groups.count; group++)
            WEFT_EACH (n, step->kernel->groups.items[group]->nodes)
                if (strcmp(step->kernel->groups.items[group]->nodes.items[n]->name, name) == 0)
                    return (location){step, step->kernel->groups.items[group]};
    }
    return (location){0};
}

static location locate(const weft_plan *plan, const char *name)
{
    const location found = search(plan->root, name);
    if (!found.step)
        abort(); /* the test names a node that its graph lacks */
    return found;
}

static weft_placed *buffer_named(const weft_plan *plan, const char *name)
{
    WEFT_EACH (n, plan->buffers)
        if (strcmp(plan->buffers.items[n].buffer.name, name) == 0)
            return &plan->buffers.items[n];
    abort();
}

static weft_kernel *loop_kernel(const weft_plan *plan)
{
    WEFT_EACH (n, plan->kernels)
        if (plan->kernels.items[n]->loop)
            return plan->kernels.items[n];
    abort();
}

/* The first of the first work-item's tasks in a pass. */
static weft_task *first_task(const weft_plan *plan, int pass)
{
    weft_task *task =
        &plan->tasks.items[plan->item_starts.items[loop_kernel(plan)->phases.items[0].first_item]];
    while (task->pass != pass)
        task++;
    return task;
}

static void remove_wait(weft_plan *plan)
{
    weft_step *join = locate(plan, "join").step;
    assert_int_equal(join->waits.count, 1);
    join->waits.count = 0;
}

static void remove_signal(weft_plan *plan)
{
    plan->root->steps.items[locate(plan, "join").step->waits.items[0]].signals = false;
}

static void move_to_new_queue(weft_plan *plan, const char *name)
{
    locate(plan, name).step->queue = plan->root->queues.count;
    WEFT_PUSH(&plan->arena, plan->root->queues, plan->queue_count++);
}

static void move_consumer(weft_plan *plan)
{
    move_to_new_queue(plan, "two");
}

static void move_other_half(weft_plan *plan)
{
    move_to_new_queue(plan, "east");
}

static void exchange_steps(weft_plan *plan)
{
    weft_step *one = locate(plan, "one").step, *two = locate(plan, "two").step;
    const weft_step kept = *one;
    *one = *two;
    *two = kept;
}

static void merge_launches(weft_plan *plan)
{
    weft_kernel *kernel = loop_kernel(plan);
    assert_true(kernel->phases.count > 1);
    kernel->phases.items[0].items += kernel->phases.items[1].items;
    memmove(kernel->phases.items + 1, kernel->phases.items + 2,
            (size_t)(--kernel->phases.count - 1) * sizeof(weft_phase));
}

static void exchange_launches(weft_plan *plan)
{
    weft_phase *phases = loop_kernel(plan)->phases.items;
    const weft_phase kept = phases[0];
    phases[0] = phases[1];
    phases[1] = kept;
}

/* The fold then runs beside the last tiles. */
static void merge_fold(weft_plan *plan)
{
    weft_kernel *kernel = loop_kernel(plan);
    const int last = --kernel->phases.count;
    kernel->phases.items[last - 1].items += kernel->phases.items[last].items;
}

static void exchange_tasks(weft_plan *plan)
{
    weft_task *a = first_task(plan, 0), *b = first_task(plan, 1);
    const weft_task kept = *a;
    *a = *b;
    *b = kept;
}

static void drop_task(weft_plan *plan)
{
    first_task(plan, 1)->hi0 = first_task(plan, 1)->lo0;
}

static void widen_task(weft_plan *plan)
{
    first_task(plan, 0)->hi0++;
}

static void widen_task_past_box(weft_plan *plan)
{
    first_task(plan, 0)->lo1 = 0;
}

static void share_partials(weft_plan *plan)
{
    buffer_named(plan, "partials of total")->copies = 1;
}

static void share_live_storage(weft_plan *plan)
{
    buffer_named(plan, "b")->storage = buffer_named(plan, "a")->storage;
}

static void share_with_carried_value(weft_plan *plan)
{
    buffer_named(plan, "b")->storage = buffer_named(plan, "d")->storage;
}

static void shrink_storage(weft_plan *plan)
{
    plan->storages.items[buffer_named(plan, "b")->storage].bytes--;
}

static void drop_clear(weft_plan *plan)
{
    weft_step *spot = locate(plan, "spot").step;
    assert_int_equal(spot->clears.count, 1);
    spot->clears.count = 0;
}

static void clear_live_buffer(weft_plan *plan)
{
    WEFT_PUSH(&plan->arena, locate(plan, "two").step->clears,
              (int)(buffer_named(plan, "a") - plan->buffers.items));
}

static void drop_node(weft_plan *plan)
{
    locate(plan, "two").group->nodes.count--;
}

static void repeat_node(weft_plan *plan)
{
    weft_group *group = locate(plan, "one").group;
    weft_group_add(plan, group, group->nodes.items[0]);
}

static void reverse_group(weft_plan *plan)
{
    weft_node **nodes = locate(plan, "one").group->nodes.items, *kept = nodes[0];
    nodes[0] = nodes[1];
    nodes[1] = kept;
}

static void fuse_transpose(weft_plan *plan)
{
    weft_group *from = locate(plan, "two").group;
    weft_group_add(plan, locate(plan, "one").group, from->nodes.items[--from->nodes.count]);
}

static void share_launch(weft_plan *plan)
{
    const location two = locate(plan, "two");
    weft_kernel *into = locate(plan, "one").step->kernel;
    two.step->kernel->groups.count = 0;
    WEFT_PUSH(&plan->arena, into->groups, two.group);
}

static void keep_in_register(weft_plan *plan)
{
    buffer_named(plan, "a")->in_registers = true;
}

static void drop_argument(weft_plan *plan)
{
    locate(plan, "one").step->kernel->arguments.count--;
}

static void lower_argument_limit(weft_plan *plan)
{
    plan->device.max_argument_bytes = (size_t)8 * (WEFT_FIXED_ARGS + 1);
}

static void launch_too_few(weft_plan *plan)
{
    locate(plan, "one").step->kernel->global_size /= 2;
}

static const struct damage {
    const char *name, *graph;
    const weft_plan_options *options;
    void (*apply)(weft_plan *);
    const char *says[3];
} damages[] = {
    {"a wait removed",
     branches,
     &plain,
     remove_wait,
     {"\"left\" writes \"a\" before \"join\" reads it", "no queue or wait"}},
    {"a signal removed", branches, &plain, remove_signal, {"\"join\" waits for a signal"}},
    {"a reader on another queue",
     chain,
     &unfused,
     move_consumer,
     {"\"one\" writes \"a\" before \"two\" reads it"}},
    {"masked stores to one row on two queues",
     halves,
     &unfused,
     move_other_half,
     {"\"west\" writes \"a\" before \"east\" writes it"}},
    {"two steps exchanged",
     turns,
     &unfused,
     exchange_steps,
     {"\"one\" writes \"a\" before \"two\" reads it"}},
    {"two launches merged", heat, &tiled, merge_launches, {"\"diffuse\"", "rows of \"u", "side by side"}},
    {"two launches merged on a ring", ring, &tiled, merge_launches, {"\"shift\"", "side by side"}},
    {"two launches merged on one axis", line, &tiled, merge_launches, {"\"smooth\"", "side by side"}},
    {"two launches exchanged", heat, &tiled, exchange_launches, {"\"diffuse\"", "the other way round"}},
    {"a fold beside its partial results",
     ring,
     &tiled,
     merge_fold,
     {"\"total\" writes rows of \"partials of total\"", "\"total (fold)\" reads", "side by side"}},
    {"two tasks exchanged", heat, &tiled, exchange_tasks, {"\"diffuse\"", "the other way round"}},
    {"a task dropped", heat, &tiled, drop_task, {"\"diffuse\" misses row", "pass 1"}},
    {"a task widened", heat, &tiled, widen_task, {"\"diffuse\" repeats row", "pass 0"}},
    {"a task widened past its box", heat, &tiled, widen_task_past_box, {"\"diffuse\" leaves its box"}},
    {"a task that splits a vector", line, &tiled, widen_task, {"\"smooth\"", "splits a row"}},
    {"one copy of partial results for all passes",
     ring,
     &tiled,
     share_partials,
     {"\"total (fold)\" reads rows of \"partials of total\"", "the other way round"}},
    {"live buffers in one storage",
     turns,
     &unfused,
     share_live_storage,
     {"\"a\" and \"b\" share a storage", "\"two\""}},
    {"live buffers in one storage in a loop",
     turns_in_loop,
     &unfused,
     share_live_storage,
     {"\"a\" and \"b\" share a storage"}},
    {"a temporary over a value for the next pass",
     turns_in_loop,
     &unfused,
     share_with_carried_value,
     {"\"b\" and \"d\" share a storage"}},
    {"a storage too small", turns, &unfused, shrink_storage, {"does not fit its storage"}},
    {"a clear dropped",
     sparse,
     &unfused,
     drop_clear,
     {"\"c\" is not cleared before \"spot\"", "\"two\" left of \"a\""}},
    {"a live buffer cleared", chain, &unfused, clear_live_buffer, {"\"a\" is cleared where"}},
    {"a node dropped", chain, &plain, drop_node, {"\"two\" never runs"}},
    {"a node repeated", chain, &plain, repeat_node, {"\"one\" runs twice"}},
    {"a group reversed",
     chain,
     &plain,
     reverse_group,
     {"\"one\" writes \"a\" before \"two\" reads it", "the other way round"}},
    {"a transpose fused with its producer",
     turns,
     &shared_out,
     fuse_transpose,
     {"\"one\" writes \"a\" before \"two\" reads it", "different cells"}},
    {"dependent groups in one GPU launch",
     turns,
     &gpu,
     share_launch,
     {"\"one\" writes \"a\" before \"two\" reads it", "side by side"}},
    {"a register read at another cell",
     turns,
     &shared_out,
     keep_in_register,
     {"\"two\" reads \"a\", which is a register"}},
    {"an argument dropped", chain, &plain, drop_argument, {"\"two\" writes \"b\", which is not among"}},
    {"too many arguments",
     chain,
     &plain,
     lower_argument_limit,
     {"has 10 arguments, and test device takes 9"}},
    {"too few work-items", chain, &gpu, launch_too_few, {"\"one\" has too few work-items"}},
};

static void finds_damage(void **state)
{
    const struct damage *row = *state;
    trial made = plan_of(row->graph, row->options);
    weft_error err;
    row->apply(made.plan);
    assert_int_equal(weft_plan_verify(made.plan, &err), WEFT_FAILED);
    for (size_t n = 0; n < WEFT_COUNT(row->says) && row->says[n]; n++)
        assert_contains(err.message, row->says[n]);
    trial_release(&made);
}

static void accepts_every_graph_in_every_form(void **state)
{
    (void)state;
    const char *const graphs[] = {heat, ring, line, branches, turns, turns_in_loop, sparse, chain, halves};
    const weft_plan_options *const forms[] = {&plain, &unfused, &gpu, &shared_out, &tiled};
    for (size_t graph = 0; graph < WEFT_COUNT(graphs); graph++)
        for (size_t form = 0; form < WEFT_COUNT(forms); form++) {
            trial made = plan_of(graphs[graph], forms[form]);
            trial_release(&made);
        }
}

/* The planner promises no more events than it needs, so each one must be missed. */
static void misses_each_wait(void **state)
{
    (void)state;
    trial made = plan_of(branches, &plain);
    weft_error err;
    int waits = 0;
    WEFT_EACH (at, made.plan->root->steps) {
        weft_ints *list = &made.plan->root->steps.items[at].waits;
        WEFT_EACH (n, *list) {
            const int kept = list->items[n];
            list->items[n] = list->items[--list->count];
            assert_int_equal(weft_plan_verify(made.plan, &err), WEFT_FAILED);
            list->count++;
            list->items[n] = kept;
            waits++;
        }
    }
    assert_true(waits > 0);
    assert_ok(weft_plan_verify(made.plan, &err), &err);
    trial_release(&made);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(damages) + 2] = {scratch_test(accepts_every_graph_in_every_form),
                                                        scratch_test(misses_each_wait)};
    for (size_t n = 0; n < WEFT_COUNT(damages); n++)
        tests[n + 2] = scratch_row(finds_damage, &damages[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
