/* Prefixes of graphs: what they save, and that the engine accepts one at any moment of any kind of input. */
#include <glob.h>

#include "base/text.h"
#include "parity/search.h"
#include "stages/case.h"
#include "support/scratch.h"
#include "support/testing.h"

typedef struct {
    weft_case *lowered;
    weft_graph *graph;
    weft_arena arena;
} subject;

static weft_status load(const weft_case *lowered, weft_graph **out, weft_error *err)
{
    return weft_graph_create(lowered->document, &(weft_graph_options){.stages = weft_builtin_stages}, out,
                             err);
}

static void open_subject(const char *path, subject *out)
{
    weft_error err;
    *out = (subject){0};
    const weft_case_options options = {.uses_default_real = true, .settings = (const char *[]){NULL}};
    assert_ok(weft_case_create(path, &options, &out->lowered, &err), &err);
    assert_ok(load(out->lowered, &out->graph, &err), &err);
}

static void close_subject(subject *input)
{
    weft_graph_destroy(input->graph);
    weft_case_destroy(input->lowered);
    weft_arena_release(&input->arena);
}

static weft_prefix *prefix_at(const subject *input, const weft_moment *moment)
{
    weft_error err;
    weft_prefix *prefix = NULL;
    assert_ok(weft_prefix_create(input->graph, moment, &prefix, &err), &err);
    return prefix;
}

static const char *saved_at(subject *input, weft_moment moment)
{
    weft_prefix *prefix = prefix_at(input, &moment);
    weft_text names = {.arena = &input->arena};
    for (int n = 0; n < prefix->buffer_count; n++)
        if (prefix->buffers[n].is_handed_on)
            weft_text_add(&names, "%s", prefix->buffers[n].name);
    weft_prefix_destroy(prefix);
    return weft_text_string(&names);
}

static void a_prefix_saves_only_what_the_rest_reads(void **state)
{
    (void)state;
    scratch_write_json("g.weft.json",
                       "{'weft': 1, 'outputs': ['d'], 'buffers': {'a': {'type': 'f32', 'shape': [8]}, 'b': "
                       "{'type': 'f32', 'shape': [8]},"
                       "  'c': {'type': 'f32', 'shape': [8]}, 'd': {'type': 'f32', 'shape': [8]}},"
                       " 'nodes': [{'stage': 'map', 'set': {'a': 'i'}},"
                       "  {'repeat': 9, 'nodes': [{'stage': 'map', 'box': [[1, 7]], 'set': {'b': 'a + c'}},"
                       "                          {'stage': 'map', 'box': [[1, 7]], 'set': {'c': 'b * b'}}]},"
                       "  {'stage': 'map', 'set': {'d': 'c'}}]}");
    subject input;
    open_subject("g.weft.json", &input);
    assert_string_equal(saved_at(&input, (weft_moment){0, {{0, 1}}}), "a");
    assert_string_equal(saved_at(&input, (weft_moment){1, {{0, 1}, {4, 1}}}), "abc");
    assert_string_equal(saved_at(&input, (weft_moment){1, {{0, 1}, {4, 2}}}), "ac");
    assert_string_equal(saved_at(&input, (weft_moment){0, {{0, 2}}}), "c");
    assert_string_equal(saved_at(&input, (weft_moment){0, {{0, 3}}}), "d");
    const weft_moment outside[] = {
        {0, {{0, 4}}}, {1, {{0, 0}, {0, 1}}}, {1, {{0, 1}, {0, -1}}}, {.depth = 17}};
    for (size_t n = 0; n < WEFT_COUNT(outside); n++)
        assert_int_equal(
            weft_prefix_create(input.graph, &outside[n], &(weft_prefix *){NULL}, &(weft_error){0}),
            WEFT_BAD_INPUT);
    close_subject(&input);
}

static void a_complex_buffer_is_written_by_a_node_that_sets_one_part(void **state)
{
    (void)state;
    scratch_write_json("g.weft.json",
                       "{'weft': 1, 'outputs': ['z'], 'buffers': {'z': {'type': 'c64', 'shape': [8]}},"
                       " 'nodes': [{'stage': 'map', 'set': {'z': 'complex(i, 1)'}}, {'stage': 'map', 'set': "
                       "{'z.re': '2'}}]}");
    subject input;
    open_subject("g.weft.json", &input);
    weft_prefix *prefix = prefix_at(&input, &(weft_moment){0, {{0, 2}}});
    assert_int_equal(prefix->buffer_count, 1);
    assert_string_equal(prefix->buffers[0].dataset, "z");
    assert_int_equal(prefix->buffers[0].last_writer, 1);
    weft_prefix_destroy(prefix);
    close_subject(&input);
}

static void plan_prefix(subject *input, const weft_moment *moment, const weft_device *device)
{
    weft_error err;
    json_t *root = weft_document_root(input->lowered->document), *whole = json_copy(root);
    weft_prefix *prefix = prefix_at(input, moment);
    bool *is_saved = WEFT_NEW(&input->arena, bool, prefix->buffer_count);
    for (int n = 0; n < prefix->buffer_count; n++)
        is_saved[n] = prefix->buffers[n].is_handed_on;
    json_object_set_new(root, "outputs", weft_search_outputs(prefix, is_saved));
    json_object_set(root, "nodes", prefix->nodes);
    weft_prefix_destroy(prefix);
    weft_graph *graph = NULL;
    weft_plan *plan = NULL;
    assert_ok(load(input->lowered, &graph, &err), &err);
    assert_ok(weft_plan_create(graph, device, &(weft_plan_options){0}, &plan, &err), &err);
    weft_plan_destroy(plan);
    weft_graph_destroy(graph);
    json_object_update(root, whole);
    json_decref(whole);
    weft_arena_release(&input->arena);
}

static void plan_prefixes_within(subject *input, weft_moment moment, const weft_device *device)
{
    const json_t *nodes = weft_moment_nodes(&moment, input->lowered->document, moment.depth);
    const int count = (int)json_array_size(nodes), stride = count / 8 + 1;
    for (int position = 0; position < count; position++) {
        moment.levels[moment.depth].done = position + 1;
        if (position % stride == 0)
            plan_prefix(input, &moment, device);
        weft_moment inside = moment;
        inside.levels[inside.depth++].done--;
        for (int pass = 0; pass <= 2 && json_object_get(json_array_get(nodes, (size_t)position), "repeat");
             pass += 2) {
            inside.levels[inside.depth].pass = pass;
            plan_prefixes_within(input, inside, device);
        }
    }
}

static void any_prefix_of_any_kind_of_input_can_be_planned(void **state)
{
    (void)state;
    weft_error err;
    weft_device device;
    assert_ok(weft_device_choose(NULL, true, &device, &err), &err);
    glob_t inputs;
    assert_int_equal(glob(WEFT_SOURCE_DIR "/{tests/oclgrind/{,*/}{*.*.json,*dns.in},examples/*.weft.json}",
                          GLOB_BRACE, NULL, &inputs),
                     0);
    for (size_t n = 0; n < inputs.gl_pathc; n++) {
        subject input;
        open_subject(inputs.gl_pathv[n], &input);
        plan_prefixes_within(&input, (weft_moment){0}, &device);
        close_subject(&input);
    }
    globfree(&inputs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_prefix_saves_only_what_the_rest_reads),
        scratch_test(a_complex_buffer_is_written_by_a_node_that_sets_one_part),
        cmocka_unit_test(any_prefix_of_any_kind_of_input_can_be_planned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
