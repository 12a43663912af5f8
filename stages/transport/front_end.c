/* From a *.transport.json or a model.xml to a graph: read, check, compile to tables, lower. */
#include <stdlib.h>

#include "stages/transport/lower/lower.h"
#include "stages/transport/transport.h"

typedef struct {
    void (*read)(transport_model *model, void **held);
    void (*release)(void *held);
} input_kind;

/* On the heap, so that it is whole after a jump. */
typedef struct {
    transport_model model;
    transport_tables tables;
    transport_lowering lowering;
    void *held;
} job;

static void build(job *self, const input_kind *kind, weft_case *lowered)
{
    transport_model *model = &self->model;
    kind->read(model, &self->held);
    weft_transport_finish_settings(model);
    weft_transport_check(model);
    WEFT_EACH (n, model->other_files)
        weft_transport_require(model, weft_case_add_input(lowered, model->other_files.items[n], model->err));
    if (model->options->real == WEFT_F32)
        weft_transport_notify(model, model->path,
                              "transport runs in f64 at either --precision: f32 cannot keep particles from "
                              "leaking through surfaces");
    lowered->real = WEFT_F64;
    lowered->work = (double)weft_transport_histories(model);
    lowered->work_unit = "histories";
    lowered->times_group = "runtime";

    weft_transport_compile(model, &self->tables);
    self->lowering =
        (transport_lowering){.graph = weft_builder_begin(model->path, &lowered->document, model->err),
                             .model = model,
                             .tables = &self->tables};
    weft_transport_declare(&self->lowering);
    weft_transport_lower_run(&self->lowering);
    weft_transport_lower_outputs(&self->lowering);
}

static weft_status try_to_build(job *self, const input_kind *kind, weft_case *lowered)
{
    if (setjmp(self->model.arena.out_of_memory))
        return self->model.status != WEFT_OK
                   ? self->model.status
                   : weft_fail(self->model.err, WEFT_NO_MEMORY, "%s: out of memory", self->model.path);
    build(self, kind, lowered);
    return self->lowering.graph.status;
}

static weft_status lower(const input_kind *kind, const char *path, const weft_case_options *options,
                         weft_case *lowered, weft_error *err)
{
    job *self = calloc(1, sizeof *self);
    if (!self)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    self->model = (transport_model){.err = err, .path = path, .options = options, .strength = 1};
    const weft_status status = try_to_build(self, kind, lowered);
    weft_builder_finish(&self->lowering.graph);
    kind->release(self->held);
    weft_arena_release(&self->model.arena);
    free(self);
    return status;
}

static weft_status lower_json(const char *path, const weft_case_options *options, weft_case *lowered,
                              weft_error *err)
{
    return lower(&(input_kind){weft_transport_read_json, weft_transport_release_json}, path, options, lowered,
                 err);
}

static weft_status lower_openmc(const char *path, const weft_case_options *options, weft_case *lowered,
                                weft_error *err)
{
    return lower(&(input_kind){weft_transport_read_openmc, weft_transport_release_openmc}, path, options,
                 lowered, err);
}

const weft_front_end weft_front_end_transport = {
    .suffix = ".transport.json", .lower = lower_json, .default_real = WEFT_F64};
const weft_front_end weft_front_end_openmc = {
    .suffix = "model.xml", .lower = lower_openmc, .default_real = WEFT_F64};
