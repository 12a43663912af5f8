/* The description of frames: what it says of each buffer, and when a run leaves one. */
#include <stdlib.h>
#include <string.h>

#include "io/result_file.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

typedef struct {
    const char *name;
    int frames;
    weft_array form;
} filmed;

static const struct xdmf_case {
    const char *name;
    filmed buffers[5];
    int collections, attributes;
    const char *parts[5];
} cases[] = {
    {"one axis is x",
     {{"u", 2, {WEFT_U8, 1, {7}, NULL}}},
     1,
     2,
     {"\"3DCoRectMesh\" Dimensions=\"1 1 7\"", "\"3 2\">1 0 1 1 1 7<",
      "\"UChar\" Precision=\"1\" Dimensions=\"2 7\">r.h5:/frames/u<"}},
    {"two axes are y and x",
     {{"u", 4, {WEFT_F32, 2, {3, 5}, NULL}}},
     1,
     4,
     {"\"3DCoRectMesh\" Dimensions=\"1 3 5\"", "\"3 3\">3 0 0 1 1 1 1 3 5<",
      "\"Float\" Precision=\"4\" Dimensions=\"4 3 5\">", "<Time Value=\"3\"/>",
      ">r.h5:/frames/u|3 0 0:1 1 1:1 3 5:4 3 5\n"}},
    {"three axes are z, y and x",
     {{"u", 1, {WEFT_I64, 3, {2, 3, 5}, NULL}}},
     1,
     1,
     {"\"3DCoRectMesh\" Dimensions=\"2 3 5\"", "\"3 4\">0 0 0 0 1 1 1 1 1 2 3 5<",
      "\"Int\" Precision=\"8\" Dimensions=\"1 2 3 5\">"}},
    {"equal shapes share a grid",
     {{"a", 2, {WEFT_F64, 2, {3, 5}, NULL}},
      {"b", 2, {WEFT_F32, 2, {5, 3}, NULL}},
      {"c", 2, {WEFT_I32, 2, {3, 5}, NULL}}},
     2,
     6,
     {"\"Float\" Precision=\"8\" Dimensions=\"2 3 5\">r.h5:/frames/a<",
      "\"Int\" Precision=\"4\" Dimensions=\"2 3 5\">r.h5:/frames/c<"}},
    {"unequal frame counts do not",
     {{"a", 2, {WEFT_F32, 1, {4}, NULL}}, {"b", 3, {WEFT_F32, 1, {4}, NULL}}},
     2,
     5,
     {NULL}},
    {"what has no grid is left out",
     {{"a", 2, {WEFT_F32, 0, {0}, NULL}},
      {"b", 2, {WEFT_F32, 4, {2, 2, 2, 2}, NULL}},
      {"c", 0, {WEFT_F32, 1, {4}, NULL}},
      {"d", 2, {WEFT_F32, 1, {4}, NULL}}},
     1,
     2,
     {"r.h5:/frames/d<"}},
    {"zero frames have no description", {{"u", 0, {WEFT_F32, 1, {4}, NULL}}}, 0, 0, {NULL}},
    {"nor has a result without frames", {{0}}, 0, 0, {NULL}},
};

static void write_frames(const filmed *buffers)
{
    static const int64_t zeros[32];
    weft_error err;
    weft_result_file *file = NULL;
    assert_ok(weft_result_file_create("r.h5", &file, &err), &err);
    weft_dataset datasets[16];
    char name[64];
    for (const filmed *buffer = buffers; buffer->name; buffer++) {
        weft_dataset *dataset = &datasets[buffer - buffers];
        snprintf(name, sizeof name, "frames/%s", buffer->name);
        *dataset = (weft_dataset){name, buffer->form.type, .grows = true, .rank = buffer->form.rank + 1,
                                  .shape = {1}};
        memcpy(dataset->shape + 1, buffer->form.shape, sizeof buffer->form.shape);
        assert_ok(weft_result_file_add(file, dataset, &err), &err);
        weft_slab slab = {dataset, 1, 0, 1, 0, weft_array_count(&buffer->form), zeros, true};
        for (; slab.first_row < buffer->frames; slab.first_row++)
            assert_ok(weft_result_file_write(file, &slab, &err), &err);
    }
    assert_ok(weft_result_file_close(file, &err), &err);
}

static int count_parts(const char *text, const char *part)
{
    int count = 0;
    for (const char *at = strstr(text, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

static void describes_frames(void **state)
{
    const struct xdmf_case *row = *state;
    write_frames(row->buffers);
    weft_error err;
    weft_xdmf *xdmf = NULL;
    assert_ok(weft_xdmf_create("r.h5", &xdmf, &err), &err);
    if (row->collections == 0) {
        assert_null(xdmf);
        return;
    }
    assert_ok(weft_xdmf_save(xdmf, "r.xdmf", "r.h5", &err), &err);
    weft_xdmf_destroy(xdmf);
    char *text = scratch_read("r.xdmf");
    assert_int_equal(count_parts(text, "\"Temporal\""), row->collections);
    assert_int_equal(count_parts(text, "<Attribute "), row->attributes);
    assert_int_equal(count_parts(text, "<Grid "), count_parts(text, "</Grid>"));
    for (size_t n = 0; n < WEFT_COUNT(row->parts) && row->parts[n]; n++)
        assert_contains(text, row->parts[n]);
    free(text);
}

static void failed_reads_and_writes_are_errors(void **state)
{
    (void)state;
    weft_error err;
    weft_xdmf *xdmf = NULL;
    assert_int_equal(weft_xdmf_create("r.h5", &xdmf, &err), WEFT_FAILED);
    assert_contains(err.message, "r.h5: cannot read");
    write_frames(cases[0].buffers);
    assert_ok(weft_xdmf_create("r.h5", &xdmf, &err), &err);
    assert_int_equal(weft_xdmf_save(xdmf, "/dev/full", "r.h5", &err), WEFT_FAILED);
    assert_contains(err.message, "/dev/full");
    weft_xdmf_destroy(xdmf);
}

static void an_output_named_frames_has_no_description(void **state)
{
    (void)state;
    weft_error err;
    weft_xdmf *xdmf = NULL;
    weft_result_file *file = NULL;
    const weft_dataset dataset = {"frames", WEFT_F32, .grows = true, .rank = 1, .shape = {1}};
    assert_ok(weft_result_file_create("r.h5", &file, &err), &err);
    assert_ok(weft_result_file_add(file, &dataset, &err), &err);
    assert_ok(weft_result_file_close(file, &err), &err);
    assert_ok(weft_xdmf_create("r.h5", &xdmf, &err), &err);
    assert_null(xdmf);
}

static void run_film(const char *setting, int status)
{
    assert_ends(run_weft("run", "f.weft.json", "--set", setting), status, "");
}

static void each_description_follows_its_own_result(void **state)
{
    (void)state;
    scratch_write_json(
        "f.weft.json",
        "{'weft': 1, 'params': {'steps': 2},"
        " 'buffers': {'u': {'type': 'f32', 'shape': [4]}, 'top': {'type': 'f32', 'shape': []}},"
        " 'nodes': [{'repeat': 'steps', 'nodes': [{'stage': 'map', 'set': {'u': 'u + 1'}},"
        "                                         {'stage': 'write', 'buffers': ['u']}]},"
        "           {'stage': 'reduce', 'op': 'max', 'of': 'u', 'into': 'top'},"
        "           {'stage': 'assert', 'that': 'top < 3', 'message': 'too many'}],"
        " 'outputs': ['top']}");
    run_film("steps=2", 0);
    run_film("steps=3", 1);
    assert_file_contains("f.out/frames.xdmf", "\"2 4\">result.h5:/frames/u<");
    assert_file_contains("f.out/unfinished-frames.xdmf", "\"3 4\">unfinished-frames.h5:/frames/u<");
    run_film("steps=0", 0);
    assert_false(scratch_exists("f.out/frames.xdmf"));
}

int main(void)
{
    struct CMUnitTest tests[3 + WEFT_COUNT(cases)] = {
        scratch_test(failed_reads_and_writes_are_errors),
        scratch_test(an_output_named_frames_has_no_description),
        scratch_test(each_description_follows_its_own_result),
    };
    for (size_t i = 0; i < WEFT_COUNT(cases); i++)
        tests[3 + i] = scratch_row(describes_frames, &cases[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
