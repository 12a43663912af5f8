#include "support/engine.h"

#include <hdf5.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stages/case.h"
#include "support/scratch.h"
#include "support/testing.h"

const weft_device made_up_cpu = {.name = "made-up CPU",
                                 .is_cpu = true,
                                 .has_f64 = true,
                                 .compute_units = 2,
                                 .f32_lanes = 8,
                                 .f64_lanes = 4,
                                 .max_group_size = 1024,
                                 .max_argument_bytes = 1024,
                                 .memory_bytes = 16ULL << 30,
                                 .max_buffer_bytes = 4ULL << 30,
                                 .core_cache_bytes = 512 << 10,
                                 .shared_cache_bytes = 16 << 20};

weft_context *trial_context(void)
{
    static weft_context *context;
    weft_device device;
    weft_error err;
    if (!context) {
        assert_ok(weft_device_choose(NULL, true, &device, &err), &err);
        assert_ok(weft_context_create(&device, &context, &err), &err);
    }
    return context;
}

weft_team *trial_team;

weft_context *trial_context_for(int ranks)
{
    static weft_context *contexts[WEFT_MAX_OWN_DEVICES + 1];
    const weft_device *first = weft_context_device(trial_context());
    weft_rank_devices devices = {.team = trial_team, .ranks = ranks};
    weft_device *known = NULL;
    size_t count = 0;
    weft_error err;
    if (ranks < 2 || contexts[ranks])
        return ranks < 2 ? trial_context() : contexts[ranks];
    assert_ok(weft_device_list(&known, &count, &err), &err);
    for (size_t n = 0; devices.count < (trial_team ? 1 : ranks); n = (n + 1) % count)
        if (strcmp(known[n].name, first->name) == 0)
            devices.indices[devices.count++] = known[n].index;
    free(known);
    assert_ok(weft_context_create_shared(&devices, &contexts[ranks], &err), &err);
    return contexts[ranks];
}

weft_status trial_load(trial *self, const char *graph, const char *const *settings)
{
    *self = (trial){0};
    scratch_write_json("trial.weft.json", graph);
    WEFT_TRY(weft_document_read("trial.weft.json", &self->document, &self->err));
    return weft_graph_create(self->document, &(weft_graph_options){weft_builtin_stages, settings},
                             &self->graph, &self->err);
}

weft_status trial_plan(trial *self, const weft_device *device, weft_plan_options options)
{
    weft_plan_destroy(self->plan);
    self->plan = NULL;
    return weft_plan_create_shared(self->graph, device ? device : weft_context_device(trial_context()),
                                   &options, WEFT_MAX(self->ranks, 1), &self->plan, &self->err);
}

weft_status trial_run(trial *self)
{
    return weft_run(self->plan, trial_context_for(self->plan->ranks),
                    &(weft_run_options){.result_path = "result.h5"}, &self->report, &self->err);
}

void trial_release(trial *self)
{
    weft_plan_destroy(self->plan);
    weft_graph_destroy(self->graph);
    weft_document_destroy(self->document);
}

trial trial_of(const char *graph, weft_plan_options options)
{
    trial self;
    assert_ok(trial_load(&self, graph, NULL), &self.err);
    assert_ok(trial_plan(&self, NULL, options), &self.err);
    assert_ok(trial_run(&self), &self.err);
    return self;
}

trial trial_planned(const char *graph, weft_plan_options options)
{
    trial self;
    assert_ok(trial_load(&self, graph, NULL), &self.err);
    assert_ok(trial_plan(&self, &made_up_cpu, options), &self.err);
    return self;
}

weft_status trial_run_graph(const weft_graph *graph, weft_plan_options planning,
                            const weft_run_options *options, weft_run_report *report, weft_error *err)
{
    weft_plan *plan = NULL;
    assert_ok(weft_plan_create(graph, weft_context_device(trial_context()), &planning, &plan, err), err);
    const weft_status status = weft_run(plan, trial_context(), options, report, err);
    weft_plan_destroy(plan);
    return status;
}

double *trial_result(const char *name, size_t count)
{
    double *values = calloc(count + 1, sizeof *values);
    const hid_t file = H5Fopen("result.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    assert_non_null(values);
    assert_int_equal(H5Sget_simple_extent_npoints(space), count);
    assert_true(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    H5Sclose(space);
    H5Dclose(dataset);
    H5Fclose(file);
    return values;
}

double *trial_kept_result(const char *name, int count)
{
    double *values = trial_result(name, (size_t)count);
    double *kept = weft_arena_copy(test_arena(), values, (size_t)count + 1, sizeof *values);
    free(values);
    return kept;
}

const double *kept_dataset(const char *source, weft_array form)
{
    weft_error err;
    form.type = WEFT_F64;
    assert_ok(weft_array_load(source, &form, &err), &err);
    const double *kept =
        weft_arena_copy(test_arena(), form.data, (size_t)weft_array_count(&form), sizeof *kept);
    weft_array_release(&form);
    return kept;
}

char *trial_printed(const trial *self, weft_plan_format format)
{
    char *text = NULL;
    size_t size;
    weft_error err;
    FILE *stream = open_memstream(&text, &size);
    assert_ok(weft_plan_print(self->plan, format, stream, &err), &err);
    fclose(stream);
    return text;
}

const weft_placed *trial_buffer(const trial *self, const char *name)
{
    WEFT_EACH (n, self->plan->buffers)
        if (strcmp(self->plan->buffers.items[n].buffer.name, name) == 0)
            return &self->plan->buffers.items[n];
    return NULL;
}

weft_arena *test_arena(void)
{
    static weft_arena arena;
    return &arena;
}

char *formatted(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = weft_arena_vformat(test_arena(), format, values);
    va_end(values);
    return text;
}

void check_close(double got, double expected, double tolerance, const char *file, int line)
{
    if (got == expected || (isnan(got) && isnan(expected)) ||
        (isfinite(expected) && fabs(got - expected) <= tolerance * fmax(1, fabs(expected))))
        return;
    print_error("%.17g is not within %g of %.17g\n", got, tolerance, expected);
    _fail(file, line);
}
