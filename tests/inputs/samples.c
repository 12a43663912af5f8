#include "inputs/samples.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "bench/import/import.h"
#include "inputs/result_readers.h"
#include "inputs/sketch.h"
#include "io/checkpoint_file.h"
#include "io/identity.h"
#include "stages/cosmo/cosmo.h"
#include "stages/transport/transport_testing.h"

#define OWN "tests/inputs/samples/"
#define FIRST_CHECKPOINT "tests/cli/checkpoint_v1/"
#define SECOND_CHECKPOINT "tests/cli/checkpoint_v2/"
#define INTEGRALS "examples/integrals/"
#define CRYSTAL                                                                               \
    "crystal.integrals.json",                                                                 \
    {                                                                                         \
        OWN "crystal.integrals.json", INTEGRALS "STRU", INTEGRALS "X.upf", INTEGRALS "X.orb", \
            INTEGRALS "At.dat"                                                                \
    }
#define RESULT(sketch) sketch, NULL, {OWN sketch}, .adapt = build_result, .is_binary = true

typedef struct {
    char text[PATH_MAX];
} path;

static path path_in(const char *folder, const char *name)
{
    path joined;
    snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name);
    return joined;
}

static path path_beside(const char *file, const char *name)
{
    path joined;
    snprintf(joined.text, sizeof joined.text, "%.*s%s", (int)(basename(file) - file), file, name);
    return joined;
}

static weft_status read_graph(const char *input, sample_reading *reading)
{
    const weft_case_options options = {.uses_default_real = true, .settings = (const char *const[]){NULL}};
    WEFT_TRY(weft_case_create(input, &options, &reading->lowered, &reading->err));
    return weft_graph_create(reading->lowered->document, &(weft_graph_options){.stages = weft_builtin_stages},
                             &reading->graph, &reading->err);
}

static weft_status plan(const weft_graph *graph, sample_reading *reading)
{
    return weft_plan_create(graph, &made_up_cpu, &(weft_plan_options){0}, &reading->plan, &reading->err);
}

static weft_status read_and_plan(const char *input, sample_reading *reading)
{
    WEFT_TRY(read_graph(input, reading));
    return plan(reading->graph, reading);
}

static weft_status read_checkpoint(const char *input, sample_reading *reading)
{
    WEFT_TRY(read_graph(input, reading));
    WEFT_TRY(weft_checkpoint_open(path_beside(input, "checkpoint.weft").text, reading->graph,
                                  &reading->checkpoint, &reading->err));
    return plan(weft_checkpoint_remainder(reading->checkpoint), reading);
}

static weft_status read_array(const char *input, sample_reading *reading)
{
    reading->array = (weft_array){WEFT_F32, 2, {2, 3}, NULL};
    return weft_array_load(input, &reading->array, &reading->err);
}

/* The graph of the input is not the checkpoint's, which therefore takes the one that it has stored. */
static weft_status read_stored_graph(const char *input, sample_reading *reading)
{
    const weft_origin origin = {.files = (const char *const[]){input, NULL}};
    WEFT_TRY(read_graph(input, reading));
    WEFT_TRY(weft_checkpoint_open_case(path_beside(input, "checkpoint.weft").text, reading->graph, &origin,
                                       weft_builtin_stages, &reading->checkpoint, &reading->err));
    return plan(weft_checkpoint_remainder(reading->checkpoint), reading);
}

static weft_status read_datasets(const char *input, sample_reading *reading)
{
    WEFT_TRY(read_graph(input, reading));
    WEFT_EACH (n, reading->graph->buffers) {
        const weft_buffer *buffer = &reading->graph->buffers.items[n];
        weft_array_release(&reading->array);
        reading->array = buffer->form;
        if (buffer->source)
            WEFT_TRY(weft_array_load_part(buffer->source, buffer->part, &reading->array, &reading->err));
    }
    return WEFT_OK;
}

static weft_status plot(const char *input, sample_reading *reading)
{
    return result_read(result_plot, path_beside(input, "").text, &reading->text, &reading->err);
}

static weft_status plot_curves(const char *input, sample_reading *reading)
{
    return result_read(result_plot_curves, path_beside(input, "").text, &reading->text, &reading->err);
}

static weft_status compare(const char *input, sample_reading *reading)
{
    return result_read(result_compare, path_beside(input, "").text, &reading->text, &reading->err);
}

static weft_status read_import(const char *input, sample_reading *reading)
{
    WEFT_TRY(weft_batch_create(&reading->batch, &reading->err));
    return weft_import_file(input, &(weft_import_options){0}, reading->batch, &reading->err);
}

static weft_status read_export(const char *input, sample_reading *reading)
{
    WEFT_TRY(weft_batch_create(&reading->batch, &reading->err));
    return weft_import_history(input, reading->batch, &reading->err);
}

/* Fluid at rest at time 0.02, on the grid of the samples' dns.in. */
static void write_field_file(void)
{
    enum { NX = 1, NY = 8, NZ = 1, FIELDS = 4 };
    const struct __attribute__((packed)) {
        int32_t sizes[3];
        double reals[7], modes[FIELDS][NX + 1][2 * NZ + 1][NY + 3][2];
    } field = {.sizes = {NX, NY, NZ}, .reals = {1, 2, 0.01, 1.2, 0, 2, 0.02}};
    scratch_write_bytes("Dati.cart.out", &field, sizeof field);
}

static void mend_checksum(const sample *self)
{
    size_t size = 0;
    char *bytes = sample_load(self, ".", &size);
    if (size >= sizeof(uint64_t)) {
        const uint64_t sum = XXH3_64bits(bytes, size - sizeof sum);
        memcpy(bytes + size - sizeof sum, &sum, sizeof sum);
        scratch_write_bytes(self->file, bytes, size);
    }
    free(bytes);
}

/* Makes a checkpoint of the input, with the file as its index and small numbers in every array. */
static void wrap_in_checkpoint(const sample *self)
{
    json_t *index = json_load_file(self->file, 0, NULL);
    json_object_set_new(
        index, "origin",
        weft_identity_of_origin(&(weft_origin){.files = (const char *const[]){self->input, NULL}}));
    char *bytes = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&bytes, &size);
    assert_non_null(file);
    fwrite(&weft_checkpoint_own_header, sizeof weft_checkpoint_own_header, 1, file);
    for (int32_t n = 0; n < 256; n++)
        fwrite(&(int32_t){n % 3}, sizeof n, 1, file);
    const weft_checkpoint_trailer end = {.index_offset = (uint64_t)ftell(file)};
    json_dumpf(index, file, 0);
    fwrite(&end, sizeof end, 1, file);
    fclose(file);
    scratch_write_bytes("checkpoint.weft", bytes, size);
    mend_checksum(&(sample){.file = "checkpoint.weft"});
    free(bytes);
    json_decref(index);
}

static void build_result(const sample *self)
{
    sketch_build(self->file, "result.h5");
}

static void build_library(const sample *self)
{
    sketch_build(self->file, "mgxs.h5");
}

static void build_reference(void)
{
    sketch_build("kinds.sketch", "reference.h5");
}

static void write_cosmo_records(void)
{
    scratch_write_json("run.json", "{'input': 'box.cosmo.json'}");
    scratch_write_json(COSMO_PARAMETERS_FILE,
                       "{'BOX_LEN': 8, 'redshifts': [8, 7], 'linear_k': [0.1, 1], 'linear_mass': [1e9]}");
}

/* Makes the file's text the value of "@" in the input, whose pattern has the suffix ".in". */
static void quote_in_input(const sample *self)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, "%s.in", self->input);
    char *pattern = scratch_read(name), *text = scratch_read(self->file), *input = NULL;
    json_t *string = weft_text_from_bytes(text);
    char *quoted = json_dumps(string, JSON_ENCODE_ANY), *mark = strstr(pattern, "\"@\"");
    assert_true(quoted && mark);
    assert_true(asprintf(&input, "%.*s%s%s", (int)(mark - pattern), pattern, quoted, mark + 3) > 0);
    scratch_write(self->input, input);
    json_decref(string);
    free(quoted);
    free(input);
    free(text);
    free(pattern);
}

const sample samples[] = {
    {"graph",
     "conjugate_gradients.weft.json",
     NULL,
     {"examples/conjugate_gradients.weft.json"},
     .read = read_and_plan},
    {"graph-of-stages", "burgers.weft.json", NULL, {"examples/burgers.weft.json"}, .read = read_and_plan},
    {"graph-of-lists",
     "outbreak.weft.json",
     NULL,
     {"examples/lists/outbreak.weft.json", "examples/lists/outbreak.cl"},
     .read = read_and_plan},
    {"expression",
     "expression.txt",
     "expression.weft.json",
     {OWN "expression.txt", OWN "expression.weft.json.in"},
     .read = read_and_plan,
     .adapt = quote_in_input,
     .is_one_line = true},
    {"cell-body",
     "drude.cl",
     "drude.weft.json",
     {"examples/drude.weft.json", "examples/drude.cl"},
     .read = read_and_plan},
    {"list-body",
     "outbreak.cl",
     "outbreak.weft.json",
     {"examples/lists/outbreak.weft.json", "examples/lists/outbreak.cl"},
     .read = read_and_plan},
    {"npy", "start.npy", NULL, {FIRST_CHECKPOINT "start.npy"}, .read = read_array, .is_binary = true},
    {"checkpoint-1",
     "checkpoint.weft",
     "graph.weft.json",
     {FIRST_CHECKPOINT "checkpoint.weft", FIRST_CHECKPOINT "graph.weft.json", FIRST_CHECKPOINT "start.npy"},
     .read = read_checkpoint,
     .adapt = mend_checksum,
     .is_binary = true},
    {"checkpoint-2",
     "checkpoint.weft",
     "graph.weft.json",
     {SECOND_CHECKPOINT "checkpoint.weft", SECOND_CHECKPOINT "graph.weft.json", SECOND_CHECKPOINT "beads.cl"},
     .read = read_checkpoint,
     .adapt = mend_checksum,
     .is_binary = true},
    {"stored-graph",
     "index.json",
     "heat.weft.json",
     {OWN "index.json", "examples/heat.weft.json"},
     .read = read_stored_graph,
     .adapt = wrap_in_checkpoint,
     .is_binary = true},
    {"datasets",
     "kinds.sketch",
     "datasets.weft.json",
     {OWN "kinds.sketch", OWN "datasets.weft.json"},
     .read = read_datasets,
     .adapt = build_result,
     .is_binary = true},

    {"fdtd", "rig.fdtd.json", NULL, {OWN "rig.fdtd.json", "examples/pulse.exc"}, .read = read_graph},
    {"magnitude",
     "pulse.exc",
     "cavity.fdtd.json",
     {"examples/cavity.fdtd.json", "examples/pulse.exc"},
     .read = read_graph},
    {"cosmo", "box.cosmo.json", NULL, {OWN "box.cosmo.json"}, .read = read_graph},
    {"power-table",
     "power.txt",
     "table.cosmo.json",
     {OWN "table.cosmo.json", OWN "power.txt"},
     .read = read_graph},
    {"lattice",
     "assembly.transport.json",
     NULL,
     {"examples/transport/assembly.transport.json"},
     .read = read_graph},
    {"torus", "pulse.transport.json", NULL, {"examples/transport/pulse.transport.json"}, .read = read_graph},
    {"region",
     "region.txt",
     "region.transport.json",
     {OWN "region.txt", OWN "region.transport.json.in"},
     .read = read_graph,
     .adapt = quote_in_input,
     .is_one_line = true},
    {"openmc",
     "model.xml",
     NULL,
     {OWN "model.xml"},
     .read = read_graph,
     .make_files = transport_write_library},
    {"openmc-library",
     "mgxs.sketch",
     "model.xml",
     {OWN "model.xml", OWN "mgxs.sketch"},
     .read = read_graph,
     .adapt = build_library,
     .is_binary = true},
    {"integrals", "crystal.integrals.json", CRYSTAL, .read = read_graph},
    {"stru", "STRU", CRYSTAL, .read = read_graph},
    {"upf", "X.upf", CRYSTAL, .read = read_graph},
    {"orbitals", "X.orb", CRYSTAL, .read = read_graph},
    {"potentials", "At.dat", CRYSTAL, .read = read_graph},
    {"dns", "dns.in", NULL, {OWN "dns.in"}, .read = read_graph},
    {"field-file",
     "Dati.cart.out",
     "dns.in",
     {OWN "dns.in"},
     .read = read_graph,
     .make_files = write_field_file,
     .is_binary = true},
    {"runtimedata",
     "Runtimedata",
     "dns.in",
     {OWN "dns.in", OWN "Runtimedata"},
     .read = read_graph,
     .make_files = write_field_file},

    {"diff", RESULT("kinds.sketch"), .read = compare, .make_files = build_reference},
    {"plot", RESULT("graph.sketch"), .read = plot},
    {"plot-cosmo", RESULT("cosmo.sketch"), .read = plot_curves, .make_files = write_cosmo_records},
    {"plot-transport", RESULT("transport.sketch"), .read = plot_curves},
    {"plot-channel", RESULT("channel.sketch"), .read = plot_curves},
    {"plot-integrals", RESULT("integrals.sketch"), .read = plot_curves},

    {"csv", "timings.csv", NULL, {OWN "timings.csv"}, .read = read_import},
    {"gbench", "gbench.json", NULL, {OWN "gbench.json"}, .read = read_import},
    {"hyperfine", "hyperfine.json", NULL, {OWN "hyperfine.json"}, .read = read_import},
    {"export", "export.json", NULL, {OWN "export.json"}, .read = read_export},
};

const size_t sample_count = WEFT_COUNT(samples);

int sample_run_tests(void (*test)(void **state))
{
    struct CMUnitTest tests[WEFT_COUNT(samples)];
    cmocka_set_test_filter(getenv("WEFT_SAMPLE"));
    for (size_t n = 0; n < WEFT_COUNT(samples); n++)
        tests[n] = scratch_row(test, &samples[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}

static void adapt(const sample *self, const char *folder)
{
    assert_int_equal(chdir(folder), 0);
    if (self->adapt)
        self->adapt(self);
    assert_int_equal(chdir(".."), 0);
}

void sample_lay_out(const sample *self, const char *folder)
{
    weft_error err;
    assert_ok(weft_folder_make(folder, NULL, &err), &err);
    assert_int_equal(chdir(folder), 0);
    for (const char *const *copy = self->copies; *copy; copy++)
        assert_ok(weft_file_copy(path_in(WEFT_SOURCE_DIR, *copy).text, basename(*copy), &err), &err);
    if (self->make_files)
        self->make_files();
    assert_int_equal(chdir(".."), 0);
    adapt(self, folder);
}

char *sample_load(const sample *self, const char *folder, size_t *size)
{
    weft_error err;
    char *bytes = NULL;
    assert_ok(weft_file_read(path_in(folder, self->file).text, SIZE_MAX, &bytes, size, &err), &err);
    return bytes;
}

void sample_replace(const sample *self, const char *folder, const void *bytes, size_t size)
{
    scratch_write_bytes(path_in(folder, self->file).text, bytes, size);
    adapt(self, folder);
}

weft_status sample_read(const sample *self, const char *folder, sample_reading *reading)
{
    *reading = (sample_reading){0};
    return self->read(path_in(folder, self->input ? self->input : self->file).text, reading);
}

/* Without blanks and #line, which a user's own bodies bring along. */
static uint64_t hash_program(const char *source)
{
    uint64_t hash = 0;
    for (const char *at = source; *at; at++) {
        if (strncmp(at, "#line", strlen("#line")) == 0)
            at += strcspn(at, "\n") - 1;
        else if (!isspace((unsigned char)*at))
            hash = XXH3_64bits_withSeed(at, 1, hash);
    }
    return hash;
}

static json_t *graph_meaning(const sample_reading *reading)
{
    json_t *code = reading->plan ? json_object() : weft_identity_of_code(reading->graph);
    json_t *meaning = weft_identity_of(reading->graph, code);
    json_decref(code);
    if (reading->plan)
        json_object_set_new(meaning, "graph", json_integer((int64_t)hash_program(reading->plan->source)));
    return meaning;
}

static json_t *batch_meaning(const weft_batch *batch)
{
    json_t *meaning = json_pack("[OOOO]", batch->commits, batch->revisions, batch->accepted, batch->tunings);
    for (const weft_batch_entry *row = batch->results; row < batch->results + batch->count; row++)
        json_array_append_new(meaning, json_pack("[s?s?s?s?s?O]", row->key.benchmark, row->key.machine,
                                                 row->key.unit, row->revision, row->failure, row->metrics));
    return meaning;
}

/* Without the lines that have an id of cairo's, which counts on from picture to picture. */
static json_t *text_meaning(const char *text)
{
    uint64_t hash = 0;
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        if (!memmem(text, length, "\"at", 3) && !memmem(text, length, "#at", 3))
            hash = XXH3_64bits_withSeed(text, length, hash);
    }
    return json_integer((int64_t)hash);
}

char *sample_meaning(const sample_reading *reading)
{
    const weft_array *array = &reading->array;
    const size_t bytes = (size_t)weft_array_count(array) * weft_type_size(array->type);
    json_t *meaning = reading->graph   ? graph_meaning(reading)
                      : reading->batch ? batch_meaning(reading->batch)
                      : reading->text  ? text_meaning(reading->text)
                                       : json_integer((int64_t)XXH3_64bits(array->data, bytes));
    char *text = json_dumps(meaning, JSON_ENCODE_ANY | JSON_SORT_KEYS);
    json_decref(meaning);
    assert_non_null(text);
    return text;
}

void sample_release(sample_reading *reading)
{
    weft_plan_destroy(reading->plan);
    weft_checkpoint_close(reading->checkpoint);
    weft_graph_destroy(reading->graph);
    weft_case_destroy(reading->lowered);
    weft_array_release(&reading->array);
    weft_batch_destroy(reading->batch);
    free(reading->text);
}

bool sample_ended_well(weft_status status, const sample_reading *reading, const char *folder)
{
    return status == WEFT_OK || (status == WEFT_BAD_INPUT && strstr(reading->err.message, folder));
}
