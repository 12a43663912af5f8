/* Datasets, sinks and messages. Each buffer holds the number of its own cell, so every value is known. */
#include <hdf5.h>
#include <stdlib.h>
#include <string.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

#define SHAPE(...) (int)WEFT_COUNT(((const hsize_t[]){__VA_ARGS__})), ((const hsize_t[]){__VA_ARGS__})

/* The caller frees the values, which are (re, im) pairs if the dataset is complex. */
static double *read_dataset(const char *path, const char *name, int rank, const hsize_t *shape)
{
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT),
                dataset = H5Dopen2(file, name, H5P_DEFAULT);
    const hid_t space = H5Dget_space(dataset), type = H5Dget_type(dataset);
    const hid_t pair = H5Tcreate(H5T_COMPOUND, 2 * sizeof(double));
    hsize_t found[H5S_MAX_RANK];
    H5Tinsert(pair, "r", 0, H5T_NATIVE_DOUBLE);
    H5Tinsert(pair, "i", sizeof(double), H5T_NATIVE_DOUBLE);
    assert_int_equal(H5Sget_simple_extent_dims(space, found, NULL), rank);
    for (int axis = 0; axis < rank; axis++)
        assert_int_equal(found[axis], shape[axis]);
    double *values = calloc((size_t)H5Sget_simple_extent_npoints(space) + 1, 2 * sizeof *values);
    assert_true(H5Dread(dataset, H5Tget_class(type) == H5T_COMPOUND ? pair : H5T_NATIVE_DOUBLE, H5S_ALL,
                        H5S_ALL, H5P_DEFAULT, values) >= 0);
    const hid_t handles[] = {pair, type, space, dataset, file};
    for (size_t n = 0; n < WEFT_COUNT(handles); n++)
        H5Idec_ref(handles[n]);
    return values;
}

/* It holds first, first + 1, and so on. */
static void assert_counts(const char *name, int rank, const hsize_t *shape, int64_t first, int parts)
{
    double *values = read_dataset("result.h5", name, rank, shape);
    int64_t count = parts;
    for (int axis = 0; axis < rank; axis++)
        count *= (int64_t)shape[axis];
    for (int64_t n = 0; n < count; n++)
        if (values[n] != (double)(first + n))
            fail_msg("%s[%lld] is %g", name, (long long)n, values[n]);
    free(values);
}

static bool has_dataset(const char *name)
{
    const hid_t file = H5Fopen("result.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    const bool has = H5Lexists(file, name, H5P_DEFAULT) > 0;
    H5Fclose(file);
    return has;
}

static void outputs_take_names_shapes_and_stretches(void **state)
{
    (void)state;
    trial self = trial_of(
        "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [6, 30]}, 'v': {'type': 'i32', 'shape': [50]},"
        "  'z': {'type': 'c64', 'shape': [6, 30]}, 'n': {'type': 'i64', 'shape': []}}, 'nodes': ["
        " {'stage': 'map', 'set': {'u': '30 * i + j', 'z': 'complex(60 * i + 2 * j, 60 * i + 2 * j + 1)'}},"
        " {'stage': 'map', 'set': {'v': 'i'}}, {'stage': 'map', 'set': {'n': '4'}}], 'outputs': ['u', 'z',"
        " {'buffer': 'u', 'dataset': '/a/b/deep', 'shape': [1, 2, 3, 1, 2, 3, 5, 1]},"
        " {'buffer': 'u', 'dataset': 'a/first rows', 'rows': 'n'}, {'buffer': 'z', 'dataset': 'no', 'rows': "
        "'n - 4'},"
        " {'buffer': 'v', 'dataset': 'stretch', 'start': 7, 'shape': [4, 5]},"
        " {'buffer': 'v', 'dataset': 'scalar', 'start': 49, 'shape': []},"
        " {'buffer': 'u', 'dataset': 'empty', 'shape': [3, 0, 2]},"
        " {'buffer': 'v', 'dataset': 'wanted', 'when': 'n == 4'}, {'buffer': 'v', 'when': 'n > 4'}]}",
        (weft_plan_options){0});
    assert_counts("u", SHAPE(6, 30), 0, 1);
    assert_counts("z", SHAPE(6, 30), 0, 2);
    assert_counts("a/b/deep", SHAPE(1, 2, 3, 1, 2, 3, 5, 1), 0, 1);
    assert_counts("a/first rows", SHAPE(4, 30), 0, 1);
    assert_counts("no", SHAPE(0, 30), 0, 2);
    assert_counts("stretch", SHAPE(4, 5), 7, 1);
    assert_counts("scalar", 0, NULL, 49, 1);
    assert_counts("empty", SHAPE(3, 0, 2), 0, 1);
    assert_counts("wanted", SHAPE(50), 0, 1);
    assert_false(has_dataset("v"));
    trial_release(&self);
}

/* What the host has got from a run. */
typedef struct {
    char text[4096];
    double values[4096];
    size_t count;
    int open_nodes;
} log_book;

static void note_line(void *listener, const char *line)
{
    log_book *book = listener;
    const size_t used = strlen(book->text);
    snprintf(book->text + used, sizeof book->text - used, "%s\n", line);
}

static weft_status note_slab(void *state, const weft_sink_slab *slab, weft_error *err)
{
    log_book *book = state;
    const size_t count = (size_t)slab->count * (slab->is_complex ? 2 : 1);
    book->open_nodes += slab->is_first;
    if (book->open_nodes != 1 || slab->type != WEFT_F64 || book->count + count > WEFT_COUNT(book->values))
        return weft_fail(err, WEFT_FAILED, "the sink \"%s\" is out of step", slab->sink);
    memcpy(book->values + book->count, slab->data, count * sizeof(double));
    book->count += count;
    book->open_nodes -= slab->is_last;
    return WEFT_OK;
}

static weft_status run_into(log_book *book, const weft_graph *graph, const char *result, uint64_t stop_after,
                            weft_error *err)
{
    weft_run_report report;
    const weft_run_options options = {result, .listener = book, .on_print = note_line,
                                      .sink = {book, note_slab},
                                      .checkpoint = {"checkpoint", .stop_after_launches = stop_after}};
    return trial_run_graph(graph, (weft_plan_options){0}, &options, &report, err);
}

/* 11 steps in batches of 3. `series` gets its first row from another buffer, whose node nothing else holds
 * up. */
static const char streams[] =
    "{'weft': 1, 'buffers': {'batch': {'type': 'f64', 'shape': [3, 10]}, 'row': {'type': 'f64', 'shape': "
    "[2]},"
    "  'slab': {'type': 'c128', 'shape': [5, 7, 3]}, 'left': {'type': 'i32', 'shape': []},"
    "  'first': {'type': 'f64', 'shape': [2]}}, 'nodes': ["
    " {'repeat': 3, 'nodes': [{'stage': 'map', 'set': {'first': 'max(first, i)'}}]},"
    " {'stage': 'write', 'sink': 'rows', 'buffers': [{'buffer': 'first', 'dataset': 'series'}]},"
    " {'repeat': 4, 'index': 'b', 'nodes': ["
    "  {'stage': 'map', 'set': {'batch': '30 * b + 10 * i + j'}}, {'stage': 'map', 'set': {'left': '11 - 3 * "
    "b'}},"
    "  {'stage': 'map', 'set': {'slab': 'complex(2 * (77 * i + 11 * j + 3 * b + k), 2 * (77 * i + 11 * j + 3 "
    "* b + k) + 1)'}},"
    "  {'stage': 'map', 'set': {'row': '2 * b + i + 2'}},"
    "  {'stage': 'write', 'buffers': [{'buffer': 'batch', 'dataset': 'steps/P', 'shape': [3, 5, 2], 'rows': "
    "'min(3, 11 - 3 * b)'},"
    "    {'buffer': 'slab', 'dataset': 'cone', 'axis': 2, 'rows': 'min(left, 3)'}, {'buffer': 'batch', "
    "'dataset': 'boxes'}]},"
    "  {'stage': 'write', 'sink': 'rows', 'buffers': [{'buffer': 'row', 'dataset': 'series'}]}]}],"
    " 'outputs': [{'buffer': 'first', 'dataset': 'early', 'rows': 'first[1]'}]}";

static void assert_streamed(const log_book *book)
{
    assert_counts("steps/P", SHAPE(11, 5, 2), 0, 1);
    assert_counts("cone", SHAPE(5, 7, 11), 0, 2);
    assert_counts("boxes", SHAPE(4, 3, 10), 0, 1);
    assert_counts("series", SHAPE(5, 2), 0, 1);
    assert_counts("early", SHAPE(1), 0, 1);
    assert_int_equal(book->count, 10);
    for (size_t n = 0; n < book->count; n++)
        assert_close(book->values[n], (double)n, 0);
}

static void write_nodes_append_rows_and_frames(void **state)
{
    (void)state;
    trial self;
    log_book book = {0};
    assert_ok(trial_load(&self, streams, NULL), &self.err);
    assert_ok(run_into(&book, self.graph, "result.h5", 0, &self.err), &self.err);
    assert_streamed(&book);
    trial_release(&self);
}

static void streams_and_sinks_survive_checkpoints(void **state)
{
    (void)state;
    trial self;
    log_book book = {0};
    int stops = 0;
    assert_ok(trial_load(&self, streams, NULL), &self.err);
    weft_status status = run_into(&book, self.graph, "result.h5", 1, &self.err);
    for (; status == WEFT_INTERRUPTED; stops++) {
        weft_checkpoint *checkpoint = NULL;
        book = (log_book){0};
        assert_ok(weft_checkpoint_open("checkpoint", self.graph, &checkpoint, &self.err), &self.err);
        status = run_into(&book, weft_checkpoint_remainder(checkpoint), "result.h5", 1, &self.err);
        weft_checkpoint_close(checkpoint);
    }
    assert_ok(status, &self.err);
    assert_true(stops >= 4);
    assert_streamed(&book);
    trial_release(&self);
}

typedef struct {
    int64_t slices, wrong;
    int slabs;
} slice_count;

enum { OUTER = 3, MIDDLE = 700, INNER = 301 };

static weft_status check_slices(void *state, const weft_sink_slab *slab, weft_error *err)
{
    slice_count *seen = state;
    const double *value = slab->data;
    (void)err;
    seen->wrong += slab->first != seen->slices || slab->is_last != (slab->first + slab->count == MIDDLE);
    for (int64_t i = 0; i < OUTER; i++)
        for (int64_t j = slab->first; j < slab->first + slab->count; j++)
            for (int64_t k = 0; k < 2L * INNER; k++)
                seen->wrong += *value++ != (double)((i * MIDDLE + j) * 2 * INNER + k);
    seen->slices += slab->count;
    seen->slabs++;
    return WEFT_OK;
}

/* More than a slab, with padded rows, and cut where the dataset's rows are not. */
static void large_buffers_go_in_slabs(void **state)
{
    (void)state;
    trial self =
        trial_of("{'weft': 1, 'buffers': {'z': {'type': 'c128', 'shape': [3, 700, 1, 301]}}, 'nodes': "
                 "[{'stage': 'map',"
                 " 'let': {'n': '2 * ((700 * i + j) * 301 + l)'}, 'set': {'z': 'complex(n, n + 1)'}},"
                 " {'stage': 'write', 'sink': 'field', 'buffers': [{'buffer': 'z', 'axis': 1}]},"
                 " {'stage': 'write', 'buffers': [{'buffer': 'z', 'dataset': 'rows', 'shape': [43, 100, "
                 "147], 'rows': 41}]}],"
                 " 'outputs': [{'buffer': 'z', 'shape': [7, 43, 2100]}]}",
                 (weft_plan_options){0});
    assert_counts("z", SHAPE(7, 43, 2100), 0, 2);
    assert_counts("rows", SHAPE(41, 100, 147), 0, 2);
    assert_counts("frames/z", SHAPE(1, OUTER, MIDDLE, 1, INNER), 0, 2);
    slice_count seen = {0};
    const weft_run_options options = {"result.h5", .sink = {&seen, check_slices}};
    assert_ok(weft_run(self.plan, trial_context(), &options, &self.report, &self.err), &self.err);
    assert_int_equal(seen.wrong, 0);
    assert_int_equal(seen.slices, MIDDLE);
    assert_int_equal(seen.slabs, 2);
    assert_false(has_dataset("frames"));
    trial_release(&self);
}

/* The sink's buffer and the assert's have nothing to do with each other. */
static void nothing_is_delivered_after_a_failed_assert(void **state)
{
    (void)state;
    trial self;
    log_book book = {0};
    assert_ok(
        trial_load(
            &self,
            "{'weft': 1, 'buffers': {'x': {'type': 'f32', 'shape': []}, 'y': {'type': 'f64', 'shape': []}},"
            " 'nodes': [{'repeat': 100000, 'index': 't', 'nodes': ["
            "  {'stage': 'map', 'set': {'x': 'x + 0.5'}}, {'stage': 'map', 'set': {'y': 't'}},"
            "  {'stage': 'print', 'when': 'x > 100.25', 'message': '{}: {:.2f} {:.1e} {}',"
            "   'values': ['t', 'x', '-x', 'sqrt(-x)']},"
            "  {'stage': 'assert', 'that': 'x < 101', 'message': 'x is {} in step {}', 'values': ['x', 't + "
            "1']},"
            "  {'stage': 'print', 'when': 't > 199', 'message': '{plain}'},"
            "  {'stage': 'write', 'sink': 'y', 'buffers': ['y']}]}]}",
            NULL),
        &self.err);
    assert_int_equal(run_into(&book, self.graph, "result.h5", 0, &self.err), WEFT_FAILED);
    assert_contains(self.err.message, "nodes[0].nodes[3]: assertion failed: x is 101 in step 202");
    assert_string_equal(book.text, "200: 100.50 -1.0e+02 nan\n{plain}\n201: 101.00 -1.0e+02 nan\n");
    assert_int_equal(book.count, 201);
    assert_close(book.values[200], 200, 0);
    trial_release(&self);
}

static void too_many_rows_from_the_device_fail_the_run(void **state)
{
    (void)state;
    trial self;
    log_book book = {0};
    assert_ok(trial_load(&self,
                         "{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [3]}}, 'nodes': [],"
                         " 'outputs': [{'buffer': 'u', 'rows': 'u[0] + 4'}]}",
                         NULL),
              &self.err);
    assert_int_equal(run_into(&book, self.graph, "result.h5", 0, &self.err), WEFT_FAILED);
    assert_contains(self.err.message, "outputs[0].rows: is 4, but \"u\" has 3");
    trial_release(&self);
}

#define WRITE(entries) "{'stage': 'write', 'buffers': [" entries "]}"
#define NAMED(name) "{'buffer': 'u', 'dataset': '" name "'}"

static const struct refusal {
    const char *name, *nodes, *outputs, *message;
} refusals[] = {
    {"another count of cells", "", "{'buffer': 'u', 'shape': [5]}", "has 5 cells, but \"u\" has 6"},
    {"nine axes", "", "{'buffer': 'u', 'shape': [1, 1, 1, 1, 1, 1, 1, 1, 6]}", "at most 8 axes"},
    {"a stretch past the end", "", "{'buffer': 'u', 'start': 4, 'shape': [3]}", "has 2 from the start on"},
    {"a way out of the group", "", NAMED("a/../b"), "has no part that is empty"},
    {"an empty name", "", NAMED(""), "has no part that is empty"},
    {"a line break", "", NAMED("a\\nb"), "no control characters"},
    {"among the frames", "", NAMED("frames/u"), "cannot begin with \"frames\""},
    {"one name twice", "", "'u', " NAMED("u"), "\"u\" is listed twice"},
    {"an output over a stream", WRITE(NAMED("a")), NAMED("a"), "\"a\" is listed twice"},
    {"a dataset as a group", "", NAMED("a") ", " NAMED("a/b"),
     "\"a\" is a dataset, so it cannot hold \"a/b\""},
    {"a group as a dataset", "", NAMED("a/b") ", " NAMED("a"), "keeps other datasets under this name"},
    {"too many rows", "{'repeat': 8, 'index': 't', 'nodes': [" WRITE("{'buffer': 'u', 'rows': 't'}") "]}", "",
     "is 7"},
    {"other rows", WRITE(NAMED("a")) ", " WRITE("{'buffer': 'u', 'dataset': 'a', 'rows': 1}"), "",
     "another type, shape or axis"},
    {"an axis without rows", WRITE("{'buffer': 'u', 'axis': 0}"), "", "this needs \"rows\""},
    {"an axis that is not there", WRITE("{'buffer': 'u', 'axis': 1, 'rows': 1}"), "", "axis"},
    {"such an axis in a node that never runs",
     "{'stage': 'write', 'when': 0, 'buffers': [{'buffer': 'u', 'axis': 100000000, 'rows': 1}]}", "",
     "an axis must be a whole number from 0 to 0"},
    {"a negative extent in a node that never runs",
     "{'stage': 'write', 'when': 0, 'buffers': [{'buffer': 'u', 'shape': [-1]}]}", "", "but it is -1"},
    {"too few values", "{'stage': 'print', 'message': '{} {}', 'values': [1]}", "",
     "places for 2 values, not 1"},
    {"a format of C's", "{'stage': 'print', 'message': '{:%s}', 'values': [1]}", "", "expected {}"},
    {"a value outside its buffer", "{'stage': 'assert', 'that': 1, 'message': '{}', 'values': ['u[6]']}", "",
     "values[0]"},
};

static void refuses(void **state)
{
    const struct refusal *row = *state;
    trial self;
    assert_int_equal(
        trial_load(&self,
                   formatted("{'weft': 1, 'buffers': {'u': {'type': 'f32', 'shape': [6]}}, 'nodes':"
                             " [{'stage': 'map', 'set': {'u': 'i'}}%s%s], 'outputs': [%s]}",
                             row->nodes[0] ? ", " : "", row->nodes, row->outputs),
                   NULL),
        WEFT_BAD_INPUT);
    assert_contains(self.err.message, row->message);
    trial_release(&self);
}

int main(void)
{
    enum { PLAIN_TESTS = 6 };
    struct CMUnitTest tests[PLAIN_TESTS + WEFT_COUNT(refusals)] = {
        scratch_test(outputs_take_names_shapes_and_stretches),
        scratch_test(write_nodes_append_rows_and_frames),
        scratch_test(streams_and_sinks_survive_checkpoints),
        scratch_test(large_buffers_go_in_slabs),
        scratch_test(nothing_is_delivered_after_a_failed_assert),
        scratch_test(too_many_rows_from_the_device_fail_the_run)};
    for (size_t n = 0; n < WEFT_COUNT(refusals); n++)
        tests[PLAIN_TESTS + n] = scratch_row(refuses, &refusals[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
