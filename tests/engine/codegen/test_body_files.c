/* What a body's file declares reaches no other code, and bodies share only the code that they may. */
#include <math.h>
#include <stdlib.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { CELLS = 40 };

/* Each file's `first` and `second` add to a buffer of zeros. */
static const struct file {
    const char *name, *text;
    double sum;
} files[] = {
    {"a macro with the name of the engine's",
     "#define FLOOR 0.5\n"
     "WEFT_BODY(first) { STORE(u, LOAD(u) + FLOOR); }\n"
     "WEFT_BODY(second) { STORE(u, LOAD(u) + 2 * FLOOR); }\n",
     1.5},
    {"a macro with the name of a built-in function",
     "#define max(a, b) ((a) + (b))\n#undef min\n"
     "WEFT_BODY(first) { STORE(u, max(LOAD(u), 1)); }\n"
     "WEFT_BODY(second) { STORE(u, max(LOAD(u), 2)); }\n",
     3},
    {"a function with the name of a built-in one",
     "static lanes min(lanes x);\nstatic lanes min(lanes x) { return x + 2; }\n"
     "WEFT_BODY(first) { STORE(u, min(LOAD(u))); }\n"
     "WEFT_BODY(second) { STORE(u, 2 * min(LOAD(u))); }\n",
     8},
    {"macros inside bodies",
     "WEFT_BODY(first) {\n#define i 1\nSTORE(u, LOAD(u) + i); }\n"
     "WEFT_BODY(second) {\n#ifndef i\n#define i 4\n#endif\nSTORE(u, LOAD(u) + i); }\n",
     5},
    {"brackets in quotes",
     "constant char text[] = \"(\", letter = '[', mark = '\\'';\n"
     "static lanes next(lanes x) { return x + 1; }\n"
     "WEFT_BODY(first) { STORE(u, next(LOAD(u))); }\n"
     "WEFT_BODY(second) { STORE(u, 3 * next(LOAD(u))); }\n",
     6},
    {"brackets and macros in a body's quotes, after a BOM",
     "\xEF\xBB\xBFWEFT_BODY(first) { STORE(u, LOAD(u) + '}' - '\"' /* \" */ + sizeof(\") LOAD(v)\")); }\n"
     "WEFT_BODY(second) { STORE(u, LOAD(u) + ')'); }\n",
     '}' - '"' + 10 + ')'},
    {"a named constant that one body defines anew",
     "WEFT_BODY(first) {\n#define M_E 0.511\nSTORE(u, LOAD(u) + M_E); }\n"
     "WEFT_BODY(second) { STORE(u, LOAD(u) + M_E); }\n",
     0.511 + M_E},
    {"every named constant is a float",
     "WEFT_BODY(first) { STORE(u, LOAD(u) + M_E + M_LOG2E + M_LOG10E + M_LN2 + M_LN10 + M_SQRT2); }\n"
     "WEFT_BODY(second) {\n"
     "    STORE(u, LOAD(u) + M_PI + M_PI_2 + M_PI_4 + M_1_PI + M_2_PI + M_2_SQRTPI + M_SQRT1_2); }\n",
     M_E + M_LOG2E + M_LOG10E + M_LN2 + M_LN10 + M_SQRT2 + M_PI + M_PI_2 + M_PI_4 + M_1_PI + M_2_PI +
         M_2_SQRTPI + M_SQRT1_2},
};

static void check_beside_generated_code(const struct file *row, const char *nodes,
                                        const weft_stage *const *stages)
{
    trial self = {0};
    scratch_write_json(
        "trial.weft.json",
        formatted("{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [%d]}}, 'nodes': [%s,"
                  "{'stage': 'map', 'set': {'u': 'u + max(floor(i / 2.0), min(u, 0))'}}], 'outputs': ['u']}",
                  CELLS, nodes));
    assert_ok(weft_document_read("trial.weft.json", &self.document, &self.err), &self.err);
    assert_ok(weft_graph_create(self.document, &(weft_graph_options){stages, NULL}, &self.graph, &self.err),
              &self.err);
    assert_ok(trial_plan(&self, NULL, (weft_plan_options){.shape = WEFT_SHAPE_CPU}), &self.err);
    assert_ok(trial_run(&self), &self.err);
    double *u = trial_result("u", CELLS);
    for (int i = 0; i < CELLS; i++)
        assert_close(u[i], row->sum + floor(i / 2.0), 1e-6);
    free(u);
    trial_release(&self);
}

/* A stage from outside weft may declare the same names. */
static void runs_as_bodies_and_as_stages(void **state)
{
    const struct file *row = *state;
    const weft_port ports[] = {{.name = "u", .mode = WEFT_UPDATE}, {0}};
    const weft_stage first = {
        .name = "first", .source = "f.cl", .text = row->text, .entry = "first", .ports = ports};
    weft_stage second = first;
    second.name = second.entry = "second";
    scratch_write("f.cl", row->text);
    check_beside_generated_code(
        row,
        "{'name': 'a', 'stage': 'body', 'source': 'f.cl', 'entry': 'first', 'ports': {'u': {'update': 'u'}}},"
        "{'name': 'b', 'stage': 'body', 'source': 'f.cl', 'entry': 'second', 'ports': {'u': {'update': "
        "'u'}}}",
        NULL);
    check_beside_generated_code(row,
                                "{'name': 'a', 'stage': 'first', 'buffers': {'u': 'u'}}, {'name': 'b', "
                                "'stage': 'second', 'buffers': {'u': 'u'}}",
                                (const weft_stage *const[]){&first, &second, NULL});
}

static weft_status define_two(const weft_stage_use *use, FILE *to, weft_error *err)
{
    (void)use, (void)err;
    fputs("#define FLOOR 2", to);
    return WEFT_OK;
}

static void a_stages_definitions_are_private_and_need_no_line_end(void **state)
{
    (void)state;
    const weft_port ports[] = {{.name = "u", .mode = WEFT_UPDATE, .whole_axes = 1}, {0}};
    const weft_stage stage = {
        .name = "fill",
        .source = "f.cl",
        .entry = "fill",
        .ports = ports,
        .define = define_two,
        .text = "WEFT_ITEM(fill) { for (int n = 0; n < EXTENT(u, 0); n++) PUT(u, n, FLOOR); }"};
    check_beside_generated_code(&(struct file){.sum = 2}, "{'stage': 'fill', 'buffers': {'u': 'u[:]'}}",
                                (const weft_stage *const[]){&stage, NULL});
}

static weft_status expand_to_itself(const weft_expansion *expansion)
{
    json_array_append(json_object_get(expansion->added, "nodes"), expansion->node->value);
    return WEFT_OK;
}

static void a_stage_that_expands_to_itself_is_refused(void **state)
{
    (void)state;
    const weft_stage stage = {.name = "again", .ports = (const weft_port[]){{0}}, .expand = expand_to_itself};
    trial self = {0};
    assert_ok(weft_document_parse("g", "{\"weft\": 1, \"buffers\": {}, \"nodes\": [{\"stage\": \"again\"}]}",
                                  &self.document, &self.err),
              &self.err);
    const weft_graph_options options = {(const weft_stage *const[]){&stage, NULL}, NULL};
    assert_int_equal(weft_graph_create(self.document, &options, &self.graph, &self.err), WEFT_BAD_INPUT);
    assert_contains(self.err.message, "64 deep in composite stages");
    trial_release(&self);
}

/* The longer views get smaller work-groups, though the code is the same. */
static void one_body_runs_in_groups_of_two_sizes(void **state)
{
    (void)state;
    scratch_write("f.cl", "WEFT_ITEM(f) { PUT(u, 0, INDEX(1)); }\n");
    trial self = trial_of(
        "{'weft': 1, 'buffers': {'a': {'type': 'f32', 'shape': [2, 8]}, 'b': {'type': 'f32', 'shape': [5000, "
        "8]}},"
        "'nodes': [{'stage': 'body', 'source': 'f.cl', 'entry': 'f', 'ports': {'u': {'update': 'a[:, j]'}}},"
        "{'stage': 'body', 'source': 'f.cl', 'entry': 'f', 'ports': {'u': {'update': 'b[:, j]'}}}],"
        "'outputs': ['a', 'b']}",
        (weft_plan_options){.shape = WEFT_SHAPE_GPU});
    double *a = trial_result("a", 16), *b = trial_result("b", 40000);
    for (int j = 0; j < 8; j++) {
        assert_close(a[j], j, 0);
        assert_close(b[j], j, 0);
    }
    free(a);
    free(b);
    trial_release(&self);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(files) + 3] = {
        scratch_test(one_body_runs_in_groups_of_two_sizes),
        scratch_test(a_stages_definitions_are_private_and_need_no_line_end),
        scratch_test(a_stage_that_expands_to_itself_is_refused)};
    for (size_t n = 0; n < WEFT_COUNT(files); n++)
        tests[n + 3] = scratch_row(runs_as_bodies_and_as_stages, &files[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
