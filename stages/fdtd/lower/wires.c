/* Thin wires as two lists, nodes and segments, and a third for their probes. A node holds its voltage rather
 * than its charge, which in f32 would be flushed to zero ten orders of magnitude sooner. */
#include <stdlib.h>
#include <sys/param.h>

#include "stages/fdtd/lower/item_list.h"
#include "stages/fdtd/lower/lower.h"
#include "stages/fdtd/paint.h"

/* A current generator is a voltage behind so many ohms that nothing else in its segment matters. */
#define SOURCE_RESISTANCE 1e22

/* Links of a segment and of a probe; only a probe has the last. */
enum { LOWER_NODE = FDTD_LOWER, UPPER_NODE = FDTD_UPPER, AXIS, SEGMENT };
/* Factors of a segment. One more follows for each waveform that generators play. */
enum { FIELD_PER_AMPERE, DECAY, FIELD_GAIN, VOLTAGE_GAIN, FIRST_WAVEFORM };
/* What a probe samples, after the voltages of its two nodes. */
enum { SAMPLED_CURRENT = 2, SAMPLED_FIELD, SAMPLED_COUNT };

/* Sums over the segments that meet at a node. */
typedef struct {
    double length, length_per_inductance;
    int degree;
} node_sums;

/* The caller frees them. */
static node_sums *sum_at_nodes(fdtd_builder *builder)
{
    const fdtd_wires *wires = &builder->model->wires;
    node_sums *sums = weft_builder_need(builder->graph, calloc(wires->node_count, sizeof *sums));
    for (size_t s = 0; sums && s < wires->segment_count; s++)
        for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++) {
            const fdtd_wire_segment *segment = &wires->segments[s];
            node_sums *at = &sums[segment->nodes[side]];
            at->length += segment->length;
            at->length_per_inductance += segment->length / segment->inductance;
            at->degree++;
        }
    return sums;
}

static double slowness_squared(const fdtd_model *model)
{
    return model->media[FDTD_BACKGROUND].permittivity * model->media[FDTD_BACKGROUND].permeability;
}

/* A node's capacitance per metre. */
static double capacitance(const fdtd_model *model, const node_sums *sums)
{
    return slowness_squared(model) * sums->length_per_inductance / sums->length;
}

/* Row r of a node's links and factors, for r below `degree`, is a segment and the volts that one ampere in it
 * adds in a step. The rows after those serve ends on absorbing walls. */
typedef struct {
    fdtd_item_list list;
    int degree;
    bool absorbs;
} node_list;

enum { NEXT_NODE };
enum { MUR_COEFFICIENT, NEXT_RATIO };

static void link_node(const fdtd_model *model, const node_list *nodes, const node_sums *sums, size_t s,
                      fdtd_side side, int row)
{
    const fdtd_wire_segment *segment = &model->wires.segments[s];
    const size_t item = segment->nodes[side], next = segment->nodes[!side];
    const fdtd_wire_node *node = &model->wires.nodes[item];
    const double own = capacitance(model, &sums[item]);
    /* Spare rows name a segment nearby too, because tiles are cut by the distance to it. */
    for (int spare = row; spare < nodes->degree; spare++)
        weft_fdtd_put_link(&nodes->list, spare, item, (int64_t)s);
    if (!node->is_grounded && !node->is_absorbing)
        weft_fdtd_put_factor(&nodes->list, row, item,
                             (side == FDTD_UPPER ? 2 : -2) * model->dt / (own * sums[item].length));
    if (!nodes->absorbs || row > 0)
        return;
    weft_fdtd_put_link(&nodes->list, nodes->degree + NEXT_NODE, item, (int64_t)next);
    if (node->is_absorbing) {
        const double travel = model->dt / sqrt(slowness_squared(model));
        weft_fdtd_put_factor(&nodes->list, nodes->degree + MUR_COEFFICIENT, item,
                             (travel - segment->length) / (travel + segment->length));
        weft_fdtd_put_factor(&nodes->list, nodes->degree + NEXT_RATIO, item,
                             capacitance(model, &sums[next]) / own);
    }
}

static node_list add_nodes(fdtd_builder *builder, const node_sums *sums)
{
    const fdtd_wires *wires = &builder->model->wires;
    node_list nodes = {0};
    for (size_t i = 0; i < wires->node_count; i++) {
        nodes.degree = MAX(nodes.degree, sums[i].degree);
        nodes.absorbs |= wires->nodes[i].is_absorbing;
    }
    nodes.list = weft_fdtd_add_list(builder, "wire_node", wires->node_count, nodes.degree + nodes.absorbs,
                                    nodes.degree + 2 * nodes.absorbs);
    for (size_t i = 0; i < wires->node_count; i++)
        weft_fdtd_put_home(builder, &nodes.list, i, wires->nodes[i].position);

    int *rows_used = weft_builder_need(builder->graph, calloc(wires->node_count + 1, sizeof *rows_used));
    for (size_t s = 0; rows_used && s < wires->segment_count; s++)
        for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++)
            link_node(builder->model, &nodes, sums, s, side, rows_used[wires->segments[s].nodes[side]]++);
    free(rows_used);
    return nodes;
}

/* Mur's condition, on the charge of the ends that have a ratio. */
static void absorb_at_walls(fdtd_builder *builder, const node_list *nodes)
{
    const fdtd_item_list *list = &nodes->list;
    const char *next = weft_fdtd_link(builder, list, nodes->degree + NEXT_NODE);
    json_t *map = weft_fdtd_add_list_map(builder, list, "wire absorbing ends");
    weft_builder_define(builder->graph, map, "let", "mur",
                        weft_fdtd_factor(builder, list, nodes->degree + MUR_COEFFICIENT));
    weft_builder_define(builder->graph, map, "let", "ratio",
                        weft_fdtd_factor(builder, list, nodes->degree + NEXT_RATIO));
    weft_builder_define(builder->graph, map, "let", "next_old",
                        FDTD_TEXT(builder, "gather(wire_old_voltage, %s)", next));
    weft_builder_define(builder->graph, map, "let", "next_new",
                        FDTD_TEXT(builder, "gather(wire_new_voltage, %s)", next));
    weft_builder_define(
        builder->graph, map, "set", "wire_voltage[item]",
        "where(ratio > 0, ratio * next_old + mur * (ratio * next_new - wire_old_voltage[item]), "
        "wire_new_voltage[item])");
}

static void step_voltages(fdtd_builder *builder, const node_list *nodes)
{
    const fdtd_item_list *list = &nodes->list;
    weft_fdtd_add_item_state(builder, list, "wire_voltage", 0);
    json_t *map = weft_fdtd_add_list_map(builder, list, "wire voltage");
    for (int row = 0; row < nodes->degree; row++)
        weft_builder_define(builder->graph, map, "let", FDTD_TEXT(builder, "rise%d", row),
                            FDTD_TEXT(builder, "%s%s * gather(wire_current, %s)",
                                      row ? FDTD_TEXT(builder, "rise%d + ", row - 1) : "",
                                      weft_fdtd_factor(builder, list, row),
                                      weft_fdtd_link(builder, list, row)));
    weft_builder_define(builder->graph, map, "set",
                        nodes->absorbs ? "wire_new_voltage[item]" : "wire_voltage[item]",
                        FDTD_TEXT(builder, "wire_voltage[item] + rise%d", nodes->degree - 1));
    if (nodes->absorbs) {
        weft_fdtd_add_item_state(builder, list, "wire_old_voltage", 0);
        weft_fdtd_add_item_state(builder, list, "wire_new_voltage", 0);
        weft_builder_define(builder->graph, map, "set", "wire_old_voltage[item]", "wire_voltage[item]");
        absorb_at_walls(builder, nodes);
    }
}

static void put_segment(const fdtd_builder *builder, const fdtd_item_list *list, size_t item,
                        const fdtd_wire_segment *segment)
{
    weft_fdtd_put_home(builder, list, item, segment->cell);
    weft_fdtd_put_link(list, LOWER_NODE, item, (int64_t)segment->nodes[FDTD_LOWER]);
    weft_fdtd_put_link(list, UPPER_NODE, item, (int64_t)segment->nodes[FDTD_UPPER]);
    weft_fdtd_put_link(list, AXIS, item, segment->axis);
}

/* `rows` has the row of factors of each magnitude file that a generator plays. */
static void put_segment_factors(const fdtd_model *model, const fdtd_item_list *list, size_t s,
                                const int *rows)
{
    const fdtd_wires *wires = &model->wires;
    const fdtd_wire_segment *segment = &wires->segments[s];
    double resistance = segment->resistance;
    for (size_t g = 0; g < wires->generator_count; g++)
        if (wires->generators[g].segment == s && wires->generators[g].is_current)
            resistance += SOURCE_RESISTANCE / segment->length;
    const double inertia = segment->inductance / model->dt, gain = 1 / (inertia + resistance / 2);
    weft_fdtd_put_factor(list, DECAY, s, (inertia - resistance / 2) * gain);
    weft_fdtd_put_factor(list, VOLTAGE_GAIN, s, gain / segment->length);
    if (!segment->is_shielded) {
        weft_fdtd_put_factor(list, FIELD_GAIN, s, gain);
        weft_fdtd_put_factor(list, FIELD_PER_AMPERE, s,
                             weft_fdtd_coefficients(model, FDTD_BACKGROUND, FDTD_E).gain / segment->area);
    }

    for (size_t g = 0; g < wires->generator_count; g++) {
        if (wires->generators[g].segment != s)
            continue;
        const size_t magnitude = wires->generators[g].magnitude;
        double volts = 0;
        for (size_t other = 0; other < wires->generator_count; other++)
            if (wires->generators[other].segment == s && wires->generators[other].magnitude == magnitude)
                volts += wires->generators[other].is_current ? SOURCE_RESISTANCE : segment->generator_sign;
        weft_fdtd_put_factor(list, rows[magnitude], s, volts * gain / segment->length);
    }
}

static void step_currents(fdtd_builder *builder, const fdtd_item_list *list, const int *rows)
{
    weft_fdtd_add_item_state(builder, list, "wire_current", 0);
    /* A node of its own, because wires that share an edge must all drive it before any reads it. */
    json_t *map = weft_fdtd_add_list_map(builder, list, "wire field");
    weft_builder_define(builder->graph, map, "let", "axis", weft_fdtd_link(builder, list, AXIS));
    weft_builder_define(builder->graph, map, "let", "driven",
                        FDTD_TEXT(builder, FDTD_EDGE_E " - %s * wire_current[item]",
                                  weft_fdtd_factor(builder, list, FIELD_PER_AMPERE)));
    weft_fdtd_set_along_axis(builder, map, FDTD_E, "driven");

    map = weft_fdtd_add_list_map(builder, list, "wire current");
    weft_builder_define(builder->graph, map, "let", "axis", weft_fdtd_link(builder, list, AXIS));
    weft_builder_define(builder->graph, map, "let", "rise",
                        FDTD_TEXT(builder, "gather(wire_voltage, %s) - gather(wire_voltage, %s)",
                                  weft_fdtd_link(builder, list, UPPER_NODE),
                                  weft_fdtd_link(builder, list, LOWER_NODE)));
    const char *push = FDTD_TEXT(builder, "push");
    weft_builder_define(builder->graph, map, "let", push,
                        FDTD_TEXT(builder, "%s * " FDTD_EDGE_E " - %s * rise",
                                  weft_fdtd_factor(builder, list, FIELD_GAIN),
                                  weft_fdtd_factor(builder, list, VOLTAGE_GAIN)));
    for (size_t m = 0; m < builder->model->magnitude_count; m++) {
        if (!rows[m])
            continue;
        const char *sum = FDTD_TEXT(builder, "%s + %s * signals[%zu, n]", push,
                                    weft_fdtd_factor(builder, list, rows[m]), m);
        push = FDTD_TEXT(builder, "push%zu", m);
        weft_builder_define(builder->graph, map, "let", push, sum);
    }
    weft_builder_define(
        builder->graph, map, "set", "wire_current[item]",
        FDTD_TEXT(builder, "%s * wire_current[item] + %s", weft_fdtd_factor(builder, list, DECAY), push));
}

static void add_segments(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    const fdtd_wires *wires = &model->wires;
    int *rows = weft_builder_need(builder->graph, calloc(model->magnitude_count + 1, sizeof *rows));
    if (!rows)
        return;
    int row_count = FIRST_WAVEFORM;
    for (size_t g = 0; g < wires->generator_count; g++)
        if (!rows[wires->generators[g].magnitude])
            rows[wires->generators[g].magnitude] = row_count++;

    const fdtd_item_list list =
        weft_fdtd_add_list(builder, "wire_segment", wires->segment_count, AXIS + 1, row_count);
    for (size_t s = 0; s < wires->segment_count; s++) {
        put_segment(builder, &list, s, &wires->segments[s]);
        put_segment_factors(model, &list, s, rows);
    }
    step_currents(builder, &list, rows);
    free(rows);
}

void weft_fdtd_lower_wires(fdtd_builder *builder)
{
    node_sums *sums = builder->model->wires.segment_count ? sum_at_nodes(builder) : NULL;
    if (!sums)
        return;
    const node_list nodes = add_nodes(builder, sums);
    free(sums);
    step_voltages(builder, &nodes);
    add_segments(builder);
}

static void sample_segments(fdtd_builder *builder, const fdtd_item_list *list)
{
    const weft_array form = {
        .type = builder->real, .rank = 3, .shape = {builder->model->steps, SAMPLED_COUNT, list->count}};
    weft_builder_buffer(builder->graph, "wire_samples", form);
    const char *values[SAMPLED_COUNT] = {
        [LOWER_NODE] =
            FDTD_TEXT(builder, "gather(wire_voltage, %s)", weft_fdtd_link(builder, list, LOWER_NODE)),
        [UPPER_NODE] =
            FDTD_TEXT(builder, "gather(wire_voltage, %s)", weft_fdtd_link(builder, list, UPPER_NODE)),
        [SAMPLED_CURRENT] =
            FDTD_TEXT(builder, "gather(wire_current, %s)", weft_fdtd_link(builder, list, SEGMENT)),
        [SAMPLED_FIELD] = FDTD_TEXT(builder, FDTD_EDGE_E),
    };
    json_t *map = weft_fdtd_add_list_map(builder, list, "wire probes");
    weft_builder_define(builder->graph, map, "let", "axis", weft_fdtd_link(builder, list, AXIS));
    for (int row = 0; row < SAMPLED_COUNT; row++)
        weft_builder_define(builder->graph, map, "set", FDTD_TEXT(builder, "wire_samples[n, %d, item]", row),
                            values[row]);
}

/* In a probe's table, what was sampled a step earlier. */
static const char *previous_sample(const fdtd_builder *builder, int row, size_t item)
{
    return FDTD_TEXT(builder, "where(j > 0, wire_samples[max(j - 1, 0), %d, %zu], 0)", row, item);
}

static void add_probe_tables(fdtd_builder *builder, const fdtd_probe *probe, size_t item,
                             const node_sums *sums)
{
    const fdtd_model *model = builder->model;
    const fdtd_wire_segment *segment = &model->wires.segments[probe->segment];
    json_t *map = weft_builder_node(builder->graph, probe->dataset, "map");
    for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++) {
        /* The node's charge, as a voltage on this segment's own capacitance. */
        const double scale = segment->probe_sign * segment->inductance *
                             capacitance(model, &sums[segment->nodes[side]]) / slowness_squared(model);
        weft_builder_define(builder->graph, map, "let", side == FDTD_UPPER ? "plus" : "minus",
                            FDTD_TEXT(builder, "%s * (wire_samples[j, %d, %zu] + %s)",
                                      weft_builder_number(builder->graph, scale / 2), (int)side, item,
                                      previous_sample(builder, (int)side, item)));
    }
    const char *values[] = {
        FDTD_TEXT(builder, "%d * %s", segment->probe_sign, previous_sample(builder, SAMPLED_CURRENT, item)),
        FDTD_TEXT(builder, "%s * wire_samples[j, %d, %zu]",
                  weft_builder_number(builder->graph, segment->is_shielded ? 0 : -segment->length),
                  SAMPLED_FIELD, item),
        FDTD_TEXT(builder, "plus"),
        FDTD_TEXT(builder, "minus"),
        FDTD_TEXT(builder, "plus - minus"),
    };
    const fdtd_columns columns = weft_fdtd_probe_columns(probe);
    for (size_t column = 0; column < WEFT_COUNT(values); column++) {
        const char *name = FDTD_TEXT(builder, "%s%s", probe->dataset, columns.suffixes[column]);
        weft_builder_buffer(builder->graph, name,
                            (weft_array){.type = builder->real, .rank = 2, .shape = {1, model->steps}});
        weft_builder_output(builder->graph, name);
        weft_builder_define(builder->graph, map, "set", name, values[column]);
    }
}

void weft_fdtd_lower_wire_probes(fdtd_builder *builder, json_t *after_loop)
{
    const fdtd_model *model = builder->model;
    size_t count = 0;
    for (size_t i = 0; i < model->probe_count; i++)
        count += model->probes[i].type == FDTD_WIRE_PROBE;
    node_sums *sums = count ? sum_at_nodes(builder) : NULL;
    if (!sums)
        return;
    const fdtd_item_list list = weft_fdtd_add_list(builder, "wire_probe", count, SEGMENT + 1, 0);
    sample_segments(builder, &list);

    json_t *in_loop = builder->graph->nodes;
    builder->graph->nodes = after_loop;
    size_t item = 0;
    for (const fdtd_probe *probe = model->probes; probe < model->probes + model->probe_count; probe++) {
        if (probe->type != FDTD_WIRE_PROBE)
            continue;
        put_segment(builder, &list, item, &model->wires.segments[probe->segment]);
        weft_fdtd_put_link(&list, SEGMENT, item, (int64_t)probe->segment);
        add_probe_tables(builder, probe, item++, sums);
    }
    builder->graph->nodes = in_loop;
    free(sums);
}
