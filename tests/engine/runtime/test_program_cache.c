#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/engine.h"
#include "support/programs.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/session.h"

static const char source[] = "kernel void answer(global int *out) { *out = ANSWER; }";

static weft_context *create_context(void)
{
    weft_error err;
    weft_context *context = NULL;
    assert_ok(weft_context_create(&programs_device, &context, &err), &err);
    return context;
}

static int run_in_new_context(const char *text, const char *options)
{
    weft_context *context = create_context();
    weft_error err;
    cl_program program = NULL;
    assert_ok(weft_program_build(context, text, options, &program, &err), &err);
    const int answer = programs_answer(context, program);
    clReleaseProgram(program);
    weft_context_destroy(context);
    return answer;
}

static struct stat find_only_entry(char path[FILENAME_MAX])
{
    glob_t found;
    assert_int_equal(glob("cache/programs/*", 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, FILENAME_MAX, "%s", found.gl_pathv[0]);
    globfree(&found);
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    return facts;
}

/* An entry is replaced by a rename, so its inode tells whether it was built again. */
static void an_entry_serves_the_same_source_and_options_only(void **state)
{
    (void)state;
    char path[FILENAME_MAX];
    assert_int_equal(run_in_new_context(source, "-DANSWER=1"), 1);
    const ino_t first = find_only_entry(path).st_ino;
    assert_int_equal(run_in_new_context(source, "-DANSWER=1"), 1);
    assert_int_equal(find_only_entry(path).st_ino, first);
    assert_int_equal(run_in_new_context(source, "-DANSWER=2"), 2);
    assert_int_equal(scratch_count_entries("cache/programs"), 2);
}

static void a_damaged_entry_is_rebuilt(void **state)
{
    (void)state;
    char path[FILENAME_MAX];
    assert_int_equal(run_in_new_context(source, "-DANSWER=1"), 1);
    struct stat before = find_only_entry(path);
    const off_t middle = before.st_size / 2;
    for (int damage = 0; damage < 3; damage++) {
        if (damage < 2) {
            assert_int_equal(truncate(path, damage * middle), 0);
        } else {
            char *bytes = scratch_read(path);
            bytes[middle] ^= 1;
            scratch_write_bytes(path, bytes, (size_t)before.st_size);
            free(bytes);
        }
        assert_int_equal(run_in_new_context(source, "-DANSWER=1"), 1);
        const struct stat after = find_only_entry(path);
        assert_int_not_equal(after.st_ino, before.st_ino);
        before = after;
    }
}

static void a_context_keeps_its_programs_without_a_cache(void **state)
{
    (void)state;
    scratch_write("cache", "a file, where the folder should be");
    weft_context *context = create_context();
    weft_error err;
    cl_program first = NULL, second = NULL;
    assert_ok(weft_program_build(context, source, "-DANSWER=1", &first, &err), &err);
    assert_ok(weft_context_shed_compiler(context, &err), &err);
    assert_ok(weft_program_build(context, source, "-DANSWER=1", &second, &err), &err);
    assert_ptr_equal(first, second);
    clReleaseProgram(first);
    clReleaseProgram(second);
    weft_context_destroy(context);
}

/* The second plan is compiled beside the first one's session, whose buffers must stay usable. */
static void a_large_plan_runs_without_its_compiler(void **state)
{
    (void)state;
    static const char graph[] = "{'weft': 1, 'params': {'step': 1}, 'buffers': {'u': {'type': 'f32', "
                                "'shape': [8192, 8192]}, 'last': {'type': 'f32', 'shape': []}},"
                                " 'nodes': [{'stage': 'map', 'box': [[0, 1], [0, 8]], 'set': {'u': 'u + "
                                "step'}}, {'stage': 'map', 'set': {'last': 'u[0, 7]'}}],"
                                " 'outputs': ['last']}";
    weft_context *context = create_context();
    weft_session *session = NULL;
    trial first, second;
    float last = 0;
    assert_ok(trial_load(&first, graph, NULL), &first.err);
    assert_ok(trial_plan(&first, &programs_device, (weft_plan_options){0}), &first.err);
    assert_ok(weft_plan_compile(first.plan, context, &first.err), &first.err);
    assert_false(context->has_compiled);
    assert_int_equal(scratch_count_entries("cache/programs"), 1);

    assert_ok(weft_session_create(first.document, context, &(weft_session_options){0}, &session, &first.err),
              &first.err);
    assert_ok(trial_load(&second, graph, (const char *const[]){"step=5", NULL}), &second.err);
    assert_ok(trial_plan(&second, &programs_device, (weft_plan_options){0}), &second.err);
    assert_ok(weft_plan_compile(second.plan, context, &second.err), &second.err);
    assert_true(context->has_compiled);
    assert_ok(weft_session_run(session, &first.err), &first.err);
    assert_ok(weft_session_read(session, "last", &last, sizeof last, &first.err), &first.err);
    assert_near(last, 1, 0);
    weft_session_destroy(session);
    trial_release(&second);
    trial_release(&first);
    weft_context_destroy(context);
}

static void a_change_to_an_included_file_is_seen(void **state)
{
    (void)state;
    char folder[FILENAME_MAX], text[2 * FILENAME_MAX];
    assert_non_null(getcwd(folder, sizeof folder));
    snprintf(text, sizeof text, "#include \"%s/answer.h\"\n%s", folder, source);
    scratch_write("answer.h", "#define ANSWER 3\n");
    assert_int_equal(run_in_new_context(text, ""), 3);
    scratch_write("answer.h", "#define ANSWER 4\n");
    assert_int_equal(run_in_new_context(text, ""), 4);
}

static void bad_source_gives_the_compilers_log(void **state)
{
    (void)state;
    weft_context *context = create_context();
    weft_error err;
    cl_program program = NULL;
    assert_int_equal(weft_program_build(context, source, "", &program, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "ANSWER");
    assert_int_equal(scratch_count_entries("cache/programs"), 0);
    weft_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(an_entry_serves_the_same_source_and_options_only),
        scratch_test(a_damaged_entry_is_rebuilt),
        scratch_test(a_large_plan_runs_without_its_compiler),
        scratch_test(a_context_keeps_its_programs_without_a_cache),
        scratch_test(a_change_to_an_included_file_is_seen),
        scratch_test(bad_source_gives_the_compilers_log),
    };
    return cmocka_run_group_tests(tests, programs_set_up, NULL);
}
