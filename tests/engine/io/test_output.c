#include "support/scratch.h"
#include "support/testing.h"
#include "weft/document.h"

static weft_output *create_output(const char *folder)
{
    weft_error err;
    weft_output *output = NULL;
    assert_ok(weft_output_create(folder, &output, &err), &err);
    return output;
}

static void stage_text(weft_output *output, const char *name, const char *text)
{
    weft_error err;
    const char *path = NULL;
    assert_ok(weft_output_stage(output, name, &path, &err), &err);
    scratch_write(path, text);
}

static void files_take_their_names_at_the_commit(void **state)
{
    (void)state;
    scratch_write("out/a", "old");
    weft_output *output = create_output("out");
    stage_text(output, "a", "new");
    stage_text(output, "b", "new");
    assert_file_contains("out/a", "old");
    assert_false(scratch_exists("out/b"));
    weft_error err;
    assert_ok(weft_output_commit(output, &err), &err);
    weft_output_destroy(output);
    assert_file_contains("out/a", "new");
    assert_int_equal(scratch_count_entries("out"), 2);
}

static void a_file_never_written_stops_the_whole_commit(void **state)
{
    (void)state;
    scratch_write("out/a", "old");
    weft_output *output = create_output("out");
    stage_text(output, "a", "new");
    weft_error err;
    const char *path = NULL;
    assert_ok(weft_output_stage(output, "b", &path, &err), &err);
    assert_int_equal(weft_output_commit(output, &err), WEFT_FAILED);
    weft_output_destroy(output);
    assert_file_contains("out/a", "old");
    assert_int_equal(scratch_count_entries("out"), 1);
}

static void without_a_commit_only_the_new_folders_go(void **state)
{
    (void)state;
    weft_output *outer = create_output("was"), *inner = create_output("was/a//b/");
    stage_text(inner, "a", "new");
    weft_output_destroy(inner);
    assert_true(scratch_exists("was"));
    assert_false(scratch_exists("was/a"));
    weft_output_destroy(outer);
    assert_int_equal(scratch_count_entries("."), 0);
}

static void refuses_names_that_leave_the_folder_or_clash(void **state)
{
    (void)state;
    scratch_write("out/folder/a", "old");
    weft_output *output = create_output("out");
    stage_text(output, "a", "new");
    weft_error err;
    const char *path = NULL, *const names[] = {"a", "../a", "..", ""};
    for (size_t i = 0; i < WEFT_COUNT(names); i++)
        assert_int_equal(weft_output_stage(output, names[i], &path, &err), WEFT_BAD_INPUT);
    assert_int_equal(weft_output_stage(output, "folder", &path, &err), WEFT_FAILED);
    weft_output_destroy(output);
    assert_int_equal(weft_output_create("out/folder/a", &output, &err), WEFT_FAILED);
    assert_string_equal(err.message, "out/folder/a: cannot make the folder: Not a directory");
}

static weft_status export_to(const weft_document *document, const char *folder, weft_error *err)
{
    weft_output *output = create_output(folder);
    weft_status status = weft_document_export(document, output, err);
    if (status == WEFT_OK)
        status = weft_output_commit(output, err);
    weft_output_destroy(output);
    return status;
}

static void an_export_stands_alone(void **state)
{
    (void)state;
    scratch_write("case/one/a.h5", "first");
    scratch_write("a.h5", "second");
    scratch_write("case/k.cl", "third");
    scratch_write_json("case/graph.weft.json",
                       "{'buffers': {'a': {'from': 'one/a.h5:/x'}, 'b': {'from': '../a.h5:/y'},"
                       " 'c': {'from': 'one/a.h5:/z'}, 'd': {'from': 'table.npy'}},"
                       " 'nodes': [{'nodes': [{'stage': 'kernel', 'source': 'k.cl'}]}]}");
    weft_error err;
    weft_document *document = NULL;
    assert_ok(weft_document_read("case/graph.weft.json", &document, &err), &err);
    assert_true(weft_document_has_stage(document, "kernel"));
    assert_false(weft_document_has_stage(document, "write"));
    weft_array table = {WEFT_I32, 1, {2}, NULL};
    assert_ok(weft_array_allocate(&table, &err), &err);
    ((int32_t *)table.data)[1] = 7;
    assert_ok(weft_document_add_table(document, "table.npy", &table, &err), &err);

    assert_ok(export_to(document, "out", &err), &err);
    assert_int_equal(scratch_count_entries("out"), 5);
    assert_file_contains("out/graph.weft.json", "\"a\": {\"from\": \"a.h5:/x\"}");
    assert_file_contains("out/graph.weft.json", "\"b\": {\"from\": \"2_a.h5:/y\"}");
    assert_file_contains("out/graph.weft.json", "\"c\": {\"from\": \"a.h5:/z\"}");
    assert_file_contains("out/a.h5", "first");
    assert_file_contains("out/2_a.h5", "second");
    assert_file_contains("out/k.cl", "third");
    assert_ok(weft_array_load("out/table.npy", &table, &err), &err);
    assert_int_equal(((int32_t *)table.data)[1], 7);
    weft_array_release(&table);

    assert_int_equal(export_to(document, "case", &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "case/graph.weft.json: is an input");
    assert_int_equal(export_to(document, ".", &err), WEFT_BAD_INPUT);
    assert_file_contains("a.h5", "second");
    weft_document_destroy(document);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(files_take_their_names_at_the_commit),
        scratch_test(a_file_never_written_stops_the_whole_commit),
        scratch_test(without_a_commit_only_the_new_folders_go),
        scratch_test(refuses_names_that_leave_the_folder_or_clash),
        scratch_test(an_export_stands_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
