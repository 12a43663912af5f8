#include <stdlib.h>

#include "base/suggest.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/json.h"

static const struct bad_file {
    const char *name, *text, *place, *cause;
    unsigned flags;
} bad_files[] = {
    {"cut off", "{\n \"a\": [1,\n 2", "line 3, column 2", "cut off", 0},
    {"empty", "", "line 1", "the file is empty", 0},
    {"duplicate key", "{\"a\": 1,\n\"a\": 2}", "line 2, column 3", "duplicate", 0},
    {"not finite", "{\"a\": \"x\\\":\", \"b\": [NaN]}", "line 1, column 23", "the last key is \"b\"", 0},
    {"trailing comma", "{\"a\": [1, ]}", "line 1, column 11", "remove the comma", 0},
    {"comment", "{\n// why\n}", "line 2, column 1", "no comments", 0},
    {"single quotes", "{'a': 1}", "line 1, column 2", "double quotes", 0},
    {"Latin-1", "{\"a\": \"\xE9\"}", "line 1", "UTF-8", 0},
    {"a lone comma is no trailing one", "[,]", "line 1, column 2", "','", WEFT_JSON_TRAILING_COMMAS},
};

static void refuses_bad_file(void **state)
{
    const struct bad_file *row = *state;
    scratch_write("in.json", row->text);
    weft_error err;
    json_t *root = NULL;
    assert_int_equal(weft_json_load("in.json", row->flags, &root, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "in.json: line ");
    assert_contains(err.message, row->place);
    assert_contains(err.message, row->cause);
}

static void refuses_what_is_no_text_file(void **state)
{
    (void)state;
    weft_error err;
    json_t *root = NULL;
    assert_int_equal(weft_json_load("none.json", 0, &root, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "none.json: cannot open: No such file");
    assert_int_equal(weft_json_load(".", 0, &root, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "a folder");
    scratch_write_bytes("utf16.json", "\xFF\xFE{\0}\0", 6);
    assert_int_equal(weft_json_load("utf16.json", 0, &root, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "byte 4 is NUL");
}

static void skips_a_bom_and_trailing_commas_outside_strings(void **state)
{
    (void)state;
    scratch_write("in.json", "\xEF\xBB\xBF{\"a\": [1, 2,\r\n],\t\"b\": \"\\\", ]\",}");
    weft_error err;
    json_t *root = NULL;
    assert_ok(weft_json_load("in.json", WEFT_JSON_TRAILING_COMMAS, &root, &err), &err);
    assert_int_equal(json_array_size(json_object_get(root, "a")), 2);
    assert_string_equal(json_string_value(json_object_get(root, "b")), "\", ]");
    json_decref(root);
}

static void messages_give_the_path_of_the_value(void **state)
{
    (void)state;
    json_t *value = json_pack("{s[i{sf sf ss}]}", "nodes", 0, "dt", 2.5, "steps", 50.0, "op", "SUM");
    const weft_json root = weft_json_root(value, "f.json"), nodes = weft_json_key(&root, "nodes");
    const weft_json node = weft_json_item(&nodes, 1), dt = weft_json_key(&node, "dt");
    const weft_json steps = weft_json_key(&node, "steps"), op = weft_json_key(&node, "op");
    const weft_json absent = weft_json_key(&node, "dx");
    weft_error err;
    int64_t whole = 0;
    double real = 0;
    int choice = 0;

    assert_ok(weft_json_integer(&steps, &whole, &err), &err);
    assert_int_equal(whole, 50);
    assert_int_equal(weft_json_integer(&dt, &whole, &err), WEFT_BAD_INPUT);
    assert_string_equal(err.message, "f.json: nodes[1].dt: expected a whole number, got 2.5");
    assert_int_equal(weft_json_number(&absent, &real, &err), WEFT_BAD_INPUT);
    assert_string_equal(err.message, "f.json: nodes[1].dx: missing; expected a number");

    bool flag = true;
    assert_ok(weft_json_flag(&absent, &flag, &err), &err);
    assert_false(flag);
    assert_int_equal(weft_json_flag(&dt, &flag, &err), WEFT_BAD_INPUT);
    assert_string_equal(err.message, "f.json: nodes[1].dt: expected true or false, got 2.5");

    assert_ok(weft_json_choice(&op, (const char *[]){"min", "sum", NULL}, &choice, &err), &err);
    assert_int_equal(choice, 1);
    assert_int_equal(weft_json_choice(&op, (const char *[]){"min", "max", NULL}, &choice, &err),
                     WEFT_BAD_INPUT);
    assert_string_equal(err.message, "f.json: nodes[1].op: expected \"min\" or \"max\", got \"SUM\"");

    assert_int_equal(weft_json_known_keys(&node, (const char *[]){"dt", "op", "step", NULL}, &err),
                     WEFT_BAD_INPUT);
    assert_string_equal(err.message, "f.json: nodes[1]: unknown key \"steps\" (did you mean \"step\"?)");
    json_decref(value);
}

static void saved_json_reads_back_equal(void **state)
{
    (void)state;
    json_t *many = json_array();
    for (int i = 1; i < 60; i++)
        json_array_append_new(many, json_real(1.0 / i));
    json_t *saved = json_pack("{s[f f f I] ss so s{} s[b n]}", "box", 0.1, 3.0, 1e-300, (json_int_t)INT64_MAX,
                              "a \"key\"\\\n", "\xC3\xA9\t\"", "many", many, "none", "other", 1);
    weft_error err;
    json_t *loaded = NULL;
    assert_ok(weft_json_save("out.json", saved, &err), &err);
    assert_ok(weft_json_load("out.json", 0, &loaded, &err), &err);
    assert_true(json_equal(saved, loaded));
    char *text = scratch_read("out.json");
    assert_contains(text, "\"box\": [0.1, 3.0, 1e-300, 9223372036854775807],\n");
    free(text);

    assert_int_equal(weft_json_save("/dev/full", saved, &err), WEFT_FAILED);
    assert_contains(err.message, "No space left");
    json_decref(loaded);
    json_decref(saved);
}

static void suggests_only_a_near_name(void **state)
{
    (void)state;
    static const char *const rows[][2] = {
        {"tmep", " (did you mean \"temp\"?)"},
        {"ENERGY", " (did you mean \"energy\"?)"},
        {"temps2", " (did you mean \"temp2\"?)"},
        {"v", ""},
        {"pressure", ""},
    };
    static const char *const known[] = {"u", "temp", "temp2", "energy"};
    for (size_t row = 0; row < WEFT_COUNT(rows); row++) {
        weft_suggestion suggestion = {.misspelt = rows[row][0]};
        for (size_t i = 0; i < WEFT_COUNT(known); i++)
            weft_suggestion_offer(&suggestion, known[i]);
        assert_string_equal(suggestion.hint, rows[row][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(refuses_what_is_no_text_file),
        scratch_test(skips_a_bom_and_trailing_commas_outside_strings),
        cmocka_unit_test(messages_give_the_path_of_the_value),
        scratch_test(saved_json_reads_back_equal),
        cmocka_unit_test(suggests_only_a_near_name),
    };
    struct CMUnitTest rows[WEFT_COUNT(bad_files)];
    for (size_t i = 0; i < WEFT_COUNT(bad_files); i++)
        rows[i] = scratch_row(refuses_bad_file, &bad_files[i]);
    return cmocka_run_group_tests(tests, NULL, NULL) + cmocka_run_group_tests(rows, NULL, NULL);
}
