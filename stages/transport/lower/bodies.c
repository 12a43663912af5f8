/* What every node of a transport graph shares: files, records, lists and tables. */
#include <string.h>

#include "stages/transport/lower/lower.h"

#define DEFINITIONS(X) X(random) X(torus) X(surfaces) X(particle) X(bins)
#define BODIES(X) X(source) X(locate) X(advance) X(score) X(collide) X(cross) X(window) X(banks) X(results)
#define FILES(X) X(common) X(tables) DEFINITIONS(X) BODIES(X)

#define DECLARE(name) extern const char weft_kernels_cl_transport_##name##_cl[];
FILES(DECLARE)
extern const char weft_kernels_cl_core_philox_cl[];

#define NAME(name) #name ".cl",
#define TEXT(name) weft_kernels_cl_transport_##name##_cl,
static const char *const file_names[] = {"philox.cl", FILES(NAME)};
static const char *const file_texts[] = {weft_kernels_cl_core_philox_cl, FILES(TEXT)};
static const char *const includes[] = {"common.cl", "tables.cl", "problem.cl", "philox.cl",
                                       DEFINITIONS(NAME)};

typedef struct {
    const char *name, *type;
    int count; /* 0 for a single value */
} field;

static const field particle_fields[] = {
    {"id", "i64", 0},        {"x", "f64", 3},        {"u", "f64", 3},        {"per_u", "f64", 3},
    {"weight", "f64", 0},    {"time", "f64", 0},     {"slowness", "f64", 0}, {"depth", "f64", 0},
    {"distance", "f64", 0},  {"yield", "f64", 0},    {"density", "f64", 0},  {"draws", "i32", 0},
    {"history", "i32", 0},   {"group", "i32", 0},    {"event", "i32", 0},    {"place", "i32", 0},
    {"zone", "i32", 0},      {"material", "i32", 0}, {"wall", "i32", 0},     {"zone_left", "i32", 0},
    {"wall_left", "i32", 0}, {"steps", "i32", 0},    {"stalls", "i32", 0},   {0}};
static const field lost_fields[] = {
    {"batch", "i64", 0}, {"history", "i32", 0}, {"x", "f64", 3}, {"u", "f64", 3}, {0}};

static json_t *record_of(weft_builder *graph, const field *fields)
{
    json_t *record = json_object();
    for (; fields->name; fields++)
        weft_builder_set(graph, record, fields->name,
                         fields->count ? json_pack("[si]", fields->type, fields->count)
                                       : json_string(fields->type));
    return record;
}

static void add_lists(transport_lowering *self)
{
    weft_builder *graph = &self->graph;
    const transport_setting *settings = self->model->settings;
    const json_int_t given = settings[TRANSPORT_CAPACITY].whole,
                     particles = settings[TRANSPORT_PARTICLES].whole;
    weft_builder_set(graph, graph->root, "records",
                     json_pack("{soso}", "particle", record_of(graph, particle_fields), "lost_particle",
                               record_of(graph, lost_fields)));
    json_t *lists = weft_builder_set(graph, graph->root, "lists",
                                     json_pack("{s{sssI}s{ss}}", "active", "of", "particle", "capacity",
                                               given ? given : WEFT_MIN(particles + 1024, 1 << 17), "lost",
                                               "of", "lost_particle"));
    if (self->model->eigenmode_place || self->tables->step_ends.count > 1)
        weft_builder_set(graph, lists, "waiting",
                         json_pack("{sssI}", "of", "particle", "capacity",
                                   given ? given : WEFT_MIN(particles * 3 / 2 + 1024, 1 << 22)));
}

void weft_transport_declare(transport_lowering *self)
{
    weft_builder *graph = &self->graph;
    for (size_t n = 0; n < WEFT_COUNT(file_names); n++)
        weft_builder_source(graph, file_names[n], file_texts[n]);
    weft_builder_source(graph, "problem.cl", weft_transport_definitions(self->tables));
    add_lists(self);
    const int64_t words = (int64_t)(weft_transport_pack(self->tables, NULL) / sizeof(int64_t));
    const weft_array table =
        weft_builder_table(graph, "tables", (weft_array){.type = WEFT_I64, .rank = 1, .shape = {words}});
    if (table.data)
        weft_transport_pack(self->tables, table.data);
}

json_t *weft_transport_body(transport_lowering *self, const char *file, const char *entry, const char *over)
{
    weft_builder *graph = &self->graph;
    json_t *node = weft_builder_node(graph, entry, "body");
    weft_builder_set_text(&self->graph, node, "source", file);
    weft_builder_set_text(&self->graph, node, "entry", entry);
    if (over)
        weft_builder_set_text(&self->graph, node, "over", over);
    json_t *list = weft_builder_set(graph, node, "include", json_array());
    for (size_t n = 0; n < WEFT_COUNT(includes); n++)
        weft_builder_append(graph, list, json_string(includes[n]));
    weft_builder_set(graph, node, "ports", json_object());
    return node;
}

json_t *weft_transport_port(transport_lowering *self, json_t *node, const char *port, const char *mode,
                            const char *bound)
{
    return weft_builder_set(&self->graph, json_object_get(node, "ports"), port,
                            json_pack("{ss}", mode, bound));
}

void weft_transport_buffer(transport_lowering *self, const char *name, int64_t count)
{
    weft_builder_buffer(&self->graph, name,
                        (weft_array){.type = WEFT_F64, .rank = count > 0, .shape = {count}});
}

void weft_transport_table(transport_lowering *self, const char *name, const double *values, int64_t count)
{
    const weft_array table = weft_builder_table(
        &self->graph, name, (weft_array){.type = WEFT_F64, .rank = count > 0, .shape = {count}});
    if (table.data)
        memcpy(table.data, values, sizeof *values * (size_t)WEFT_MAX(count, 1));
}
