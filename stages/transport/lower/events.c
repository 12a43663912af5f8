/* The life of a particle, one node for each event. The engine makes them one kernel. */
#include "stages/transport/lower/lower.h"

/* What a node may do to a particle, which tells its ports. */
enum { ENDS = 1, LOSES = 2 | ENDS, SCORES = 4, SPAWNS = 8, BANKS = 16, KEEPS_TIME = 32 };

static json_t *add_event(transport_lowering *self, const char *file, const char *entry, const char *over,
                         int deeds)
{
    const bool is_eigenvalue = self->model->eigenmode_place != NULL;
    json_t *node = weft_transport_body(self, file, entry, over);
    weft_transport_port(self, node, "tables", "read", "tables[:]");
    if (deeds & SCORES || (deeds & ENDS && is_eigenvalue))
        weft_builder_set(&self->graph, weft_transport_port(self, node, "sums", "accumulate", "sums[:]"),
                         "largest", json_real(self->largest_sum));
    if ((deeds & LOSES) == LOSES) {
        weft_transport_port(self, node, "lost", "append", "lost");
        TRANSPORT_DEFINE(node, "params", "batch", self->batch);
    }
    if (deeds & SPAWNS)
        weft_transport_port(self, node, "active", "append", "active");
    if (deeds & BANKS && (self->tables->step_ends.count > 1 || is_eigenvalue))
        weft_transport_port(self, node, "waiting", "append", "waiting");
    if (deeds & (KEEPS_TIME | BANKS) && self->tables->has_time)
        weft_transport_port(self, node, "step_end", "read", self->step_end);
    return node;
}

static json_t *only_after(transport_lowering *self, json_t *node, int event)
{
    weft_builder_set(&self->graph, node, "where", json_pack("{si}", "event", event));
    return node;
}

static void only_if_scoring(transport_lowering *self, json_t *node)
{
    if (self->scoring)
        weft_builder_set_text(&self->graph, node, "when", self->scoring);
}

json_t *weft_transport_lower_source(transport_lowering *self, const char *count, const char *first)
{
    json_t *node = add_event(self, "source.cl", "source", count, SPAWNS | BANKS);
    TRANSPORT_DEFINE(node, "params", "first", first);
    TRANSPORT_DEFINE(node, "params", "batch", self->batch);
    TRANSPORT_DEFINE(node, "params", "seed", "seed");
    return node;
}

void weft_transport_lower_promotion(transport_lowering *self)
{
    json_t *node = add_event(self, "banks.cl", "promote", "waiting", SPAWNS | KEEPS_TIME);
    weft_builder_set_text(&self->graph, node, "items", "filter");
    weft_transport_port(self, node, "copies", "read", "copies");
    weft_transport_port(self, node, "gain", "read", "gain");
}

void weft_transport_lower_events(transport_lowering *self)
{
    const transport_model *model = self->model;
    const transport_hook_kinds has = weft_transport_hook_kinds(self->tables);
    json_t *around = self->graph.nodes;
    json_t *drain = weft_builder_append(&self->graph, around,
                                        json_pack("{sssss[]}", "name", "events", "drain", "active", "nodes"));
    self->graph.nodes = json_object_get(drain, "nodes");

    add_event(self, "locate.cl", "locate", NULL, LOSES);
    if (has.gates || has.currents)
        only_if_scoring(self, only_after(self, add_event(self, "cross.cl", "change_cells", NULL, SCORES),
                                         EVENT_CROSSING));
    if (model->windows.count > 0 || model->roulette.lower > 0)
        weft_builder_set(&self->graph, add_event(self, "window.cl", "window", NULL, ENDS | SPAWNS), "where",
                         json_pack("{s[ii]}", "event", EVENT_COLLISION, EVENT_CROSSING));
    TRANSPORT_DEFINE(
        add_event(self, "advance.cl", "advance", NULL, LOSES | KEEPS_TIME), "failures", "endless",
        "a history has not ended after 100,000,000 steps or 500,000 generations, so the bank \"active\" "
        "never empties: the system is supercritical, or particles are never lost from it; give a "
        "time_boundary");
    if (has.direct || has.walked)
        only_if_scoring(self, add_event(self, "score.cl", "score", NULL, SCORES));
    json_t *collide = only_after(self, add_event(self, "collide.cl", "collide", NULL, ENDS | SPAWNS | BANKS),
                                 EVENT_COLLISION);
    if (model->eigenmode_place)
        weft_transport_port(self, collide, "k_effective", "read", "k_effective");
    json_t *cross = add_event(self, "cross.cl", "cross", NULL, ENDS | SCORES);
    TRANSPORT_DEFINE(only_after(self, cross, EVENT_CROSSING), "params", "is_scoring",
                     self->scoring ? self->scoring : "1");
    if (self->tables->has_time)
        only_after(self, add_event(self, "banks.cl", "census", NULL, BANKS), EVENT_CENSUS);
    self->graph.nodes = around;
}
