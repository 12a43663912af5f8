/* Whichever allocation or write fails while a domain writes its own files, or a plan is printed, weft says so
 * or writes the same as ever. The results are made up, so no device is needed. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "faults/turns.h"
#include "inputs/samples.h"
#include "io/result_file.h"
#include "stages/channel/write/files.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { MOST_TURNS = 40, MOST_VALUES = 4096, FRAMES = 20 };

typedef struct {
    sample_reading reading;
    double values[MOST_VALUES];
} writer;

static weft_status write_own_files(const void *state, weft_error *err)
{
    const weft_case *lowered = ((const writer *)state)->reading.lowered;
    weft_output *output = NULL;
    WEFT_TRY(weft_output_create("out", &output, err));
    weft_status status = lowered->write_files(lowered, "result.h5", output, err);
    if (status == WEFT_OK)
        status = weft_output_commit(output, err);
    weft_output_destroy(output);
    return status;
}

static weft_status write_dataset(weft_result_file *file, const weft_dataset *dataset, weft_error *err)
{
    static unsigned char cells[WEFT_SLAB_BYTES];
    const int64_t rows = dataset->grows ? FRAMES : dataset->rank ? dataset->shape[dataset->axis] : 1;
    if (dataset->grows)
        WEFT_TRY(weft_result_file_add(file, dataset, err));
    for (weft_slab slab = {dataset, rows, .rows = rows, .data = cells}; !slab.is_last;) {
        memset(cells, 0x3f, weft_slab_next(&slab)); /* a plain number, of any type */
        WEFT_TRY(weft_result_file_write(file, &slab, err));
    }
    return WEFT_OK;
}

static weft_status write_result(const weft_graph *graph, const char *path, weft_error *err)
{
    weft_result_file *file = NULL;
    weft_status status = weft_result_file_create(path, &file, err);
    for (int n = 0; n < graph->outputs.results.count && status == WEFT_OK; n++)
        status = write_dataset(file, &graph->outputs.results.items[n].dataset, err);
    const weft_status closed = weft_result_file_close(file, status == WEFT_OK ? err : &(weft_error){0});
    return status == WEFT_OK ? closed : status;
}

/* Transport has no file but the result, which gets the run's times afterwards. */
static weft_status write_result_with_times(const void *state, weft_error *err)
{
    const writer *self = state;
    const char *path = NULL;
    weft_output *output = NULL;
    WEFT_TRY(weft_output_create("out", &output, err));
    weft_status status = weft_output_stage(output, "result.h5", &path, err);
    if (status == WEFT_OK)
        status = write_result(self->reading.graph, path, err);
    if (status == WEFT_OK)
        status =
            weft_result_file_add_numbers(path, self->reading.lowered->times_group,
                                         (const char *const[]){"total", "output", NULL}, self->values, err);
    if (status == WEFT_OK)
        status = weft_output_commit(output, err);
    weft_output_destroy(output);
    return status;
}

/* A row of each history, and then a snapshot together with the field file. */
static weft_status feed_channel(const writer *self, weft_sink sink, weft_error *err)
{
    const channel_model *model = ((const channel_files *)sink.state)->model;
    weft_sink_slab slab = {.type = WEFT_F64, .data = self->values};
    for (int which = 0; which < CHANNEL_HISTORIES; which++) {
        slab.sink = weft_channel_history(model, which).name;
        slab.count = weft_channel_history(model, which).columns;
        WEFT_TRY(sink.take(sink.state, &slab, err));
    }
    slab.sink = CHANNEL_FIELD_SINK;
    slab.count = weft_channel_modes_z(model);
    for (; slab.entry <= weft_channel_fields(model); slab.entry++) {
        slab.is_last = slab.entry == weft_channel_fields(model);
        WEFT_TRY(sink.take(sink.state, &slab, err));
    }
    return WEFT_OK;
}

static weft_status write_through_sink(const void *state, weft_error *err)
{
    const weft_case *lowered = ((const writer *)state)->reading.lowered;
    weft_sink sink;
    WEFT_TRY(weft_folder_make("out", NULL, err));
    WEFT_TRY(lowered->open_sink(lowered, "out", &sink, err));
    const weft_status status = feed_channel(state, sink, err);
    const weft_status closed = lowered->close_sink(sink.state, status == WEFT_OK ? err : &(weft_error){0});
    return status == WEFT_OK ? closed : status;
}

static weft_status export_graph(const void *state, weft_error *err)
{
    weft_output *output = NULL;
    WEFT_TRY(weft_output_create("out", &output, err));
    weft_status status =
        weft_document_export(((const writer *)state)->reading.lowered->document, output, err);
    if (status == WEFT_OK)
        status = weft_output_commit(output, err);
    weft_output_destroy(output);
    return status;
}

static weft_status print_plan(const void *state, weft_error *err)
{
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(FAULT_PRINTED, &file, err));
    weft_status status = WEFT_OK;
    for (weft_plan_format format = WEFT_PLAN_TEXT; format <= WEFT_PLAN_DOT && status == WEFT_OK; format++)
        status = weft_plan_print(((const writer *)state)->reading.plan, format, file, err);
    fclose(file);
    return status;
}

static const struct writer_case {
    const char *name, *sample;
    weft_status (*write)(const void *state, weft_error *err);
    const char *input; /* in place of the sample's; may be NULL */
} cases[] = {
    {"probes, far field, movie and map", "fdtd", write_own_files, NULL},
    {"cosmology's parameters", "cosmo", write_own_files, "{'redshifts': [8], 'outputs': ['growth_factor']}"},
    {"integrals' CSR text", "integrals", write_own_files,
     "{'stru': 'STRU', 'A': [[0.1, 0, 0]], 'quadrature': {'radial': 5, 'angular': 110}, 'outputs': ['csr']}"},
    {"transport's result", "torus", write_result_with_times, NULL},
    {"channel's histories and fields", "dns", write_through_sink, NULL},
    {"a graph with tables", "field-file", export_graph, NULL},
    {"a plan of lists on two ranks", "checkpoint-2", print_plan, NULL},
    {"a plan of stencils on two ranks", "graph", print_plan, NULL},
};

static void prepare(const struct writer_case *row, writer *self)
{
    const sample *input = samples;
    sample_reading *reading = &self->reading;
    while (strcmp(input->name, row->sample) != 0)
        input++;
    sample_lay_out(input, "in");
    if (row->input)
        scratch_write_json(formatted("in/%s", input->file), row->input);
    assert_ok(sample_read(input, "in", reading), &reading->err);
    for (int n = 0; n < MOST_VALUES; n++)
        self->values[n] = n + 1;
    if (row->write == write_own_files)
        assert_ok(write_result(reading->graph, "result.h5", &reading->err), &reading->err);
    if (row->write != print_plan)
        return;
    weft_plan_destroy(reading->plan);
    assert_ok(weft_plan_create_shared(reading->graph, &made_up_cpu, &(weft_plan_options){0}, 2,
                                      &reading->plan, &reading->err),
              &reading->err);
}

static void each_fault_is_reported_and_damages_nothing(void **state)
{
    const struct writer_case *row = *state;
    writer self;
    prepare(row, &self);
    const fault_job job = {row->write, &self, MOST_TURNS,
                           .publishes_one_by_one = row->write == write_through_sink};
    assert_true(fault_take_turns(&job, FAULT_OF_MEMORY) + fault_take_turns(&job, FAULT_OF_JSON_MEMORY) > 0);
    assert_true(fault_take_turns(&job, FAULT_OF_DISK) > 0);
    sample_release(&self.reading);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(cases)];
    cmocka_set_test_filter(getenv("WEFT_SAMPLE"));
    for (size_t n = 0; n < WEFT_COUNT(cases); n++)
        tests[n] = scratch_row(each_fault_is_reported_and_damages_nothing, &cases[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
