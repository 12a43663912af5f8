/* The loops around the events: batches and their time steps, or the cycles of an eigenvalue run. */
#include <math.h>

#include "stages/transport/lower/lower.h"

enum { LOST_SHOWN = 10, LOST_COLUMNS = 8 };

#define TEXT(...) weft_builder_text(&self->graph, __VA_ARGS__)

int64_t weft_transport_histories(const transport_model *model)
{
    const transport_setting *settings = model->settings;
    return settings[TRANSPORT_PARTICLES].whole *
           (model->eigenmode_place ? settings[TRANSPORT_INACTIVE].whole + settings[TRANSPORT_ACTIVE].whole
                                   : settings[TRANSPORT_BATCHES].whole);
}

/* Exact sums span 34 decades. The smallest terms that the problem suggests get 8 of them below, and what is
 * left is room for long tracks and for growth. */
static double choose_largest_sum(const transport_tables *tables)
{
    const transport_model *model = tables->model;
    double weight = 1, response = 1;
    for (int n = 0; n < model->windows.count; n++)
        weight = fmin(weight, model->windows.rows[n].lower);
    WEFT_EACH (n, tables->media)
        response = fmin(response, tables->media.items[n].response[SCORE_DENSITY]);
    const double least = 1e6 * (double)WEFT_MAX(model->settings[TRANSPORT_PARTICLES].whole, 1000000);
    return pow(10, ceil(log10(fmax(least, fmin(1e20, 1e26 * weight * response)))));
}

static json_t *with_values(transport_lowering *self, json_t *node, const char *message,
                           const char *const *values)
{
    weft_builder_set_text(&self->graph, node, "message", message);
    json_t *list = weft_builder_set(&self->graph, node, "values", json_array());
    for (; *values; values++)
        weft_builder_append(&self->graph, list, json_string(*values));
    return node;
}

static json_t *begin_batches(transport_lowering *self, const char *name, const char *count, const char *index)
{
    json_t *around = self->graph.nodes;
    weft_builder_set_text(&self->graph, weft_builder_loop(&self->graph, name, count, index), "until",
                          "lost.count > most_lost");
    return around;
}

/* Welford's update of each bin's mean and sum of squares, by sample number `count`. */
static json_t *close_batch(transport_lowering *self, const char *count, const char *histories)
{
    json_t *node = weft_builder_node(&self->graph, "close", "map");
    TRANSPORT_DEFINE(node, "let", "sample", TEXT("sums * strength / %s", histories));
    TRANSPORT_DEFINE(node, "let", "average",
                     TEXT("where(%s > 1, means + (sample - means) / (%s), sample)", count, count));
    TRANSPORT_DEFINE(node, "set", "means", "average");
    TRANSPORT_DEFINE(node, "set", "squares",
                     TEXT("where(%s > 1, squares + (sample - means) * (sample - average), 0)", count));
    TRANSPORT_DEFINE(node, "set", "sums", "0");
    return node;
}

static void declare_control(transport_lowering *self)
{
    weft_transport_table(self, "copies", &(double){1}, 0);
    weft_transport_table(self, "gain", &(double){1}, 0);
}

static void control_census(transport_lowering *self)
{
    weft_transport_buffer(self, "due", 0);
    json_t *count = weft_transport_body(self, "banks.cl", "count_due", "waiting");
    weft_builder_set_text(&self->graph, count, "items", "read");
    weft_transport_port(self, count, "step_end", "read", self->step_end);
    weft_transport_port(self, count, "due", "accumulate", "due");
    json_t *control = weft_builder_map(&self->graph, "control", "copies", "particles / max(due, 1)");
    TRANSPORT_DEFINE(control, "set", "gain", "due / particles");
    TRANSPORT_DEFINE(control, "set", "due", "0");
}

static void lower_time_steps(transport_lowering *self)
{
    json_t *around = self->graph.nodes;
    self->step_end = "step_ends[step]";
    declare_control(self);
    weft_builder_loop(&self->graph, "time steps", TEXT("%d", self->tables->step_ends.count), "step");
    if (self->model->has_population_control)
        control_census(self);
    weft_transport_lower_promotion(self);
    weft_builder_set_text(&self->graph, weft_transport_lower_source(self, "particles", "0"), "when",
                          "step == 0");
    weft_transport_lower_events(self);
    self->graph.nodes = around;
}

static void lower_batches(transport_lowering *self)
{
    json_t *around = begin_batches(self, "batches", "batches", "batch");
    self->batch = "batch";
    if (self->tables->step_ends.count > 1) {
        lower_time_steps(self);
    } else {
        weft_transport_lower_source(self, "particles", "0");
        weft_transport_lower_events(self);
    }
    close_batch(self, "batch + 1", "particles");
    with_values(self, weft_builder_node(&self->graph, "progress", "progress"), "batch {} of {}",
                TRANSPORT_WORDS("batch + 1", "batches"));
    self->graph.nodes = around;
}

/* Each history is a sample. A pass runs as many as there are copies of the bins. */
static void lower_one_batch(transport_lowering *self)
{
    const int copies = self->tables->copies;
    const char *count = TEXT("min(%d, particles - pass * %d)", copies, copies);
    json_t *around =
        begin_batches(self, "histories", TEXT("floor((particles + %d) / %d)", copies - 1, copies), "pass");
    self->batch = "0";
    weft_transport_lower_source(self, count, TEXT("pass * %d", copies));
    weft_transport_lower_events(self);
    weft_builder_range(&self->graph, close_batch(self, "pass + 1", "1"), "0",
                       TEXT("%s * %d", count, self->tables->common.bin_count));
    self->graph.nodes = around;
}

/* The bank is scaled to the weight of N_particle, and under population control also to that number. */
static void end_cycle(transport_lowering *self)
{
    const char *active = "max(cycle - inactive + 1, 1)";
    json_t *next = weft_builder_node(&self->graph, "control", "map");
    TRANSPORT_DEFINE(next, "let", "each",
                     self->model->has_population_control ? "particles / max(waiting.count, 1)" : "1");
    TRANSPORT_DEFINE(next, "set", "k_effective", TEXT("sums[%d] / particles", TOTAL_YIELD));
    TRANSPORT_DEFINE(next, "set", "copies", "each");
    TRANSPORT_DEFINE(next, "set", "gain", TEXT("particles / (sums[%d] * each)", TOTAL_BANKED));
    weft_builder_range(&self->graph, weft_builder_map(&self->graph, "record k", "k_cycle", "k_effective"),
                       "cycle", "cycle + 1");
    close_batch(self, active, "particles");
    with_values(
        self,
        weft_builder_assert(&self->graph, "the chain goes on", "waiting.count > 0 || lost.count > most_lost",
                            ""),
        "the fission bank is empty after cycle {}; use more particles, or a source nearer to the fuel",
        TRANSPORT_WORDS("cycle + 1"));
    with_values(
        self, weft_builder_node(&self->graph, "progress", "progress"), "cycle {}: k = {:.5f} +- {:.5f}",
        TRANSPORT_WORDS("cycle + 1", TEXT("means[%d]", TOTAL_YIELD),
                        TEXT("sqrt(squares[%d] / (%s * max(cycle - inactive, 1)))", TOTAL_YIELD, active)));
}

static void lower_cycles(transport_lowering *self)
{
    const transport_setting *settings = self->model->settings;
    weft_builder_param(&self->graph, "inactive", json_integer(settings[TRANSPORT_INACTIVE].whole));
    weft_builder_set(&self->graph, json_object_get(self->graph.root, "buffers"), "k_cycle",
                     json_pack("{sss[s]}", "type", "f64", "shape", "inactive + batches"));
    weft_transport_table(self, "k_effective", &settings[TRANSPORT_K_INIT].real, 0);
    declare_control(self);
    json_t *around = begin_batches(self, "cycles", "inactive + batches", "cycle");
    self->batch = "cycle";
    self->scoring = "cycle >= inactive";
    weft_transport_lower_promotion(self);
    weft_builder_set_text(&self->graph, weft_transport_lower_source(self, "particles", "0"), "when",
                          "cycle == 0");
    weft_transport_lower_events(self);
    end_cycle(self);
    self->graph.nodes = around;
}

static void report_lost(transport_lowering *self)
{
    weft_builder *graph = &self->graph;
    json_t *around = graph->nodes;
    weft_builder_buffer(graph, "first_lost",
                        (weft_array){.type = WEFT_F64, .rank = 2, .shape = {LOST_SHOWN, LOST_COLUMNS}});
    weft_builder_set_text(&self->graph, weft_builder_node(graph, "order the lost", "sort"), "list", "lost");
    json_t *show = weft_transport_body(self, "results.cl", "show_lost", TEXT("%d", LOST_SHOWN));
    weft_transport_port(self, show, "lost", "read", "lost");
    weft_transport_port(self, show, "shown", "scatter", "first_lost[:, :]");
    weft_builder_loop(graph, "name the lost", TEXT("%d", LOST_SHOWN), "row");
    const char *values[LOST_COLUMNS + 1] = {0};
    for (int n = 0; n < LOST_COLUMNS; n++)
        values[n] = TEXT("first_lost[row, %d]", n);
    json_t *line = with_values(
        self, weft_builder_node(graph, "lost particle", "print"),
        "lost particle: batch {}, history {}, at ({}, {}, {}), direction ({:.6f}, {:.6f}, {:.6f})", values);
    weft_builder_set_text(&self->graph, line, "when", "row < lost.count");
    graph->nodes = around;
    with_values(self, weft_builder_assert(graph, "few are lost", "lost.count <= most_lost", ""),
                "{} particles are lost, and at most {} may be: they are in no cell, or would fly for ever",
                TRANSPORT_WORDS("lost.count", "most_lost"));
    weft_transport_buffer(self, "lost_particles", 0);
    weft_builder_map(graph, "count the lost", "lost_particles", "lost.count");
}

static void summarise(transport_lowering *self)
{
    const char *bins = TEXT("%d", self->tables->common.bin_count);
    json_t *node = weft_transport_body(self, "results.cl", "summarise", bins);
    TRANSPORT_DEFINE(node, "params", "samples", self->tables->copies > 1 ? "particles" : "batches");
    TRANSPORT_DEFINE(node, "params", "copies", TEXT("%d", self->tables->copies));
    TRANSPORT_DEFINE(node, "params", "bins", bins);
    weft_transport_port(self, node, "means", "read", "means[:]");
    weft_transport_port(self, node, "squares", "read", "squares[:]");
    weft_transport_port(self, node, "mean", "scatter", "mean[:]");
    weft_transport_port(self, node, "sdev", "scatter", "sdev[:]");
}

void weft_transport_lower_run(transport_lowering *self)
{
    const transport_model *model = self->model;
    const transport_tables *tables = self->tables;
    const transport_setting *settings = model->settings;
    weft_builder *graph = &self->graph;
    weft_builder_param(graph, "particles", json_integer(settings[TRANSPORT_PARTICLES].whole));
    weft_builder_param(
        graph, "batches",
        json_integer(settings[model->eigenmode_place ? TRANSPORT_ACTIVE : TRANSPORT_BATCHES].whole));
    weft_builder_param(graph, "seed", json_integer(settings[TRANSPORT_SEED].whole));
    weft_builder_param(graph, "strength", json_real(model->strength));
    weft_builder_param(graph, "most_lost",
                       json_integer(WEFT_MAX(10, weft_transport_histories(model) / 1000000)));
    /* Rounded up, so that similar problems share a program. */
    const int64_t cells = ((int64_t)tables->common.bin_count * tables->copies + 1023) / 1024 * 1024;
    for (const char *const *name = TRANSPORT_WORDS("sums", "means", "squares"); *name; name++)
        weft_transport_buffer(self, *name, cells);
    for (const char *const *name = TRANSPORT_WORDS("mean", "sdev"); *name; name++)
        weft_transport_buffer(self, *name, (tables->common.bin_count + 1023) / 1024 * 1024);
    if (tables->has_time)
        weft_transport_table(self, "step_ends", tables->step_ends.items, tables->step_ends.count);
    self->step_end = "step_ends[0]";
    self->largest_sum = choose_largest_sum(tables);
    if (model->eigenmode_place)
        lower_cycles(self);
    else if (tables->copies > 1)
        lower_one_batch(self);
    else
        lower_batches(self);
    report_lost(self);
    summarise(self);
}
