/* Layered surfaces. A node solves the line of each edge with the factors of layers.h, unrolled. Lines of
 * about the same length share that node, whatever their material and direction, so the nodes stay few. */
#include <stdlib.h>
#include <sys/param.h>

#include "stages/fdtd/layered_edges.h"
#include "stages/fdtd/layers.h"
#include "stages/fdtd/lower/item_list.h"
#include "stages/fdtd/lower/layer_cores.h"
#include "stages/fdtd/lower/lower.h"
#include "stages/fdtd/paint.h"

/* Lines up to this long always share a group. */
enum { SHORT_LINE = 8 };

/* The edge's axis, that of the H which faces the surface, and where the line's factors start. */
enum { AXIS, H_AXIS, LINE, LINKS };
/* The weights of the normal H's difference at the two faces, and of a face's E in the H beside it. */
enum { LOWER_ACROSS, UPPER_ACROSS, H_GAIN, FACTORS };

/* The lines of more than `longer_than` cells, padded to `cells`. Rows 0 to `cells` of its state are E at the
 * nodes, and the rest are H. */
typedef struct {
    const char *name;
    int longer_than, cells;
    const fdtd_stack *thick; /* unless NULL, the group has this stack's lines instead */
    int factor_count;        /* of a row */
    fdtd_item_list edges;
} line_group;

static bool have_one_line(const fdtd_stack *a, const fdtd_stack *b)
{
    return a->material_id == b->material_id && (a->sign == b->sign || a->has_one_layer);
}

/* The next stack with cores that is not like an earlier one, or NULL. */
static const fdtd_stack *next_thick_stack(const fdtd_model *model, const fdtd_stack *after)
{
    for (size_t s = after ? (size_t)(after - model->stacks) + 1 : 0; s < model->stack_count; s++) {
        const fdtd_stack *first = model->stacks;
        while (!have_one_line(first, &model->stacks[s]))
            first++;
        if (first->core_count && first == &model->stacks[s])
            return first;
    }
    return NULL;
}

/* Finds the group of the next shorter lines, and after those that of each thick stack. Start from one that is
 * longer than any. */
static bool next_group(const fdtd_builder *builder, line_group *group)
{
    const fdtd_model *model = builder->model;
    int cells = 0;
    for (size_t s = 0; s < model->stack_count; s++)
        if (!model->stacks[s].core_count && model->stacks[s].cell_count <= group->longer_than)
            cells = MAX(cells, model->stacks[s].cell_count);
    const fdtd_stack *thick = cells ? NULL : next_thick_stack(model, group->thick);
    *group = (line_group){
        .name = thick ? FDTD_TEXT(builder, "thick%td", thick - model->stacks)
                      : FDTD_TEXT(builder, "layers%d", cells),
        .longer_than = cells > SHORT_LINE ? cells / 2 : 0,
        .cells = thick ? thick->cell_count : cells,
        .thick = thick,
        .factor_count = FDTD_LINE_ABOVE,
    };
    group->edges.name = group->name;
    return group->cells > 0;
}

static bool is_in_group(const line_group *group, const fdtd_layered_edge *edge)
{
    if (group->thick || edge->stack->core_count)
        return group->thick && have_one_line(group->thick, edge->stack);
    return edge->stack->cell_count > group->longer_than && edge->stack->cell_count <= group->cells;
}

static double normal_dual_step(const fdtd_model *model, const fdtd_layered_edge *edge)
{
    const int normal = edge->stack->normal;
    return weft_fdtd_dual_step(&model->grid.axes[normal], edge->cell[normal]);
}

/* Edges share their factors if stack, step and rim agree. `examples` keeps one edge of each kind. */
static size_t find_kind(const fdtd_model *model, const fdtd_layered_edge *edge, fdtd_layered_edge *examples,
                        size_t *count)
{
    const double step = normal_dual_step(model, edge);
    for (size_t kind = *count; kind-- > 0;)
        if (examples[kind].stack == edge->stack && examples[kind].is_rim == edge->is_rim &&
            normal_dual_step(model, &examples[kind]) == step)
            return kind;
    examples[*count] = *edge;
    return (*count)++;
}

static void add_line_factors(fdtd_builder *builder, const line_group *group,
                             const fdtd_layered_edge *examples, size_t count)
{
    const int64_t size = (int64_t)count * (group->cells + 1) * group->factor_count;
    const weft_array table =
        weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_lines", group->name),
                           (weft_array){.type = builder->real, .rank = 1, .shape = {size}});
    fdtd_line_row *rows = weft_builder_need(builder->graph, calloc((size_t)group->cells + 1, sizeof *rows));
    int64_t offset = 0;
    for (const fdtd_layered_edge *edge = examples; rows && edge < examples + count; edge++) {
        weft_fdtd_factor_line(edge->stack, builder->model->dt, normal_dual_step(builder->model, edge),
                              edge->is_rim, group->cells, rows);
        for (int row = 0; row <= group->cells; row++)
            for (int factor = 0; factor < group->factor_count; factor++)
                weft_table_put(&table, offset++, rows[row][factor]);
    }
    free(rows);
}

static void put_edge(const fdtd_builder *builder, const line_group *group, const fdtd_item_list *below,
                     size_t item, const fdtd_layered_edge *edge)
{
    const fdtd_model *model = builder->model;
    const fdtd_item_list *list = &group->edges;
    const fdtd_stack *stack = edge->stack;
    const int normal = stack->normal, third = 3 - normal - edge->axis;
    int lower[3] = {edge->cell[0], edge->cell[1], edge->cell[2]};
    lower[normal]--;
    weft_fdtd_put_home(builder, list, item, edge->cell);
    weft_fdtd_put_home(builder, below, item, lower);
    weft_fdtd_put_link(list, AXIS, item, edge->axis);
    weft_fdtd_put_link(list, H_AXIS, item, third);

    const double step = normal_dual_step(model, edge);
    const double across = 2 * weft_fdtd_dual_step(&model->grid.axes[third], edge->cell[third]);
    weft_fdtd_put_factor(list, LOWER_ACROSS, item, (step + stack->cells[0].size) / across);
    weft_fdtd_put_factor(list, UPPER_ACROSS, item,
                         (step + stack->cells[stack->cell_count - 1].size) / across);
    weft_fdtd_put_factor(list, H_GAIN, item,
                         (normal == (edge->axis + 1) % 3 ? 1 : -1) *
                             weft_fdtd_coefficients(model, stack->medium, FDTD_H).gain /
                             weft_fdtd_step(&model->grid.axes[normal], edge->cell[normal]));
}

/* Returns false if no edge is in the group. */
static bool add_lists(fdtd_builder *builder, line_group *group, const fdtd_layered_edge *edges, size_t count)
{
    size_t members = 0, kinds = 0;
    for (const fdtd_layered_edge *edge = edges; edge < edges + count; edge++) {
        members += is_in_group(group, edge);
        if (is_in_group(group, edge) && edge->stack->has_magnetic_loss)
            group->factor_count = FDTD_LINE_FACTORS;
    }
    fdtd_layered_edge *examples =
        members ? weft_builder_need(builder->graph, calloc(members, sizeof *examples)) : NULL;
    if (!examples)
        return false;

    group->edges = weft_fdtd_add_list(builder, group->name, members, LINKS, FACTORS);
    const fdtd_item_list below =
        weft_fdtd_add_list(builder, FDTD_TEXT(builder, "%s_below", group->name), members, 0, 0);
    size_t item = 0;
    for (const fdtd_layered_edge *edge = edges; edge < edges + count; edge++) {
        if (!is_in_group(group, edge))
            continue;
        const size_t kind = find_kind(builder->model, edge, examples, &kinds);
        weft_fdtd_put_link(&group->edges, LINE, item,
                           (int64_t)kind * (group->cells + 1) * group->factor_count);
        put_edge(builder, group, &below, item++, edge);
    }
    add_line_factors(builder, group, examples, kinds);
    free(examples);
    return true;
}

static const char *state_e(const fdtd_builder *builder, const line_group *group, int node)
{
    return FDTD_TEXT(builder, "%s_state[%d, item]", group->name, node);
}

static const char *state_h(const fdtd_builder *builder, const line_group *group, int cell)
{
    return state_e(builder, group, group->cells + 1 + cell);
}

/* A value times one of the line's factors, which is 1 if the group does not hold it. */
static const char *times(const fdtd_builder *builder, const line_group *group, int row,
                         fdtd_line_factor factor, const char *value)
{
    if ((int)factor >= group->factor_count)
        return FDTD_TEXT(builder, "%s", value);
    return FDTD_TEXT(builder, "gather(%s_lines, line + %d) * %s", group->name,
                     row * group->factor_count + (int)factor, value);
}

/* What the grid's H adds to the first and the last row. */
static void let_drives(fdtd_builder *builder, const line_group *group, json_t *map)
{
    const fdtd_item_list *list = &group->edges;
    weft_fdtd_let_h_round_edge(builder, map);
    weft_builder_define(builder->graph, map, "let", "normal_is_a",
                        FDTD_TEXT(builder, "%s == (axis + 2) %% 3", weft_fdtd_link(builder, list, H_AXIS)));
    weft_builder_define(builder->graph, map, "let", "across",
                        "where(normal_is_a, h_a_below - h_a, h_b - h_b_below)");
    weft_builder_define(builder->graph, map, "let", "lower_drive",
                        FDTD_TEXT(builder, "%s * across - where(normal_is_a, h_b_below, -h_a_below)",
                                  weft_fdtd_factor(builder, list, LOWER_ACROSS)));
    weft_builder_define(builder->graph, map, "let", "upper_drive",
                        FDTD_TEXT(builder, "%s * across + where(normal_is_a, h_b, -h_a)",
                                  weft_fdtd_factor(builder, list, UPPER_ACROSS)));
}

static void solve_lines(fdtd_builder *builder, const line_group *group)
{
    const int last = group->cells;
    weft_fdtd_add_item_state(builder, &group->edges, FDTD_TEXT(builder, "%s_state", group->name),
                             2 * last + 1);
    json_t *map = weft_fdtd_add_list_map(builder, &group->edges, FDTD_TEXT(builder, "%s e", group->name));
    weft_builder_define(builder->graph, map, "let", "axis", weft_fdtd_link(builder, &group->edges, AXIS));
    weft_builder_define(builder->graph, map, "let", "line", weft_fdtd_link(builder, &group->edges, LINE));
    let_drives(builder, group, map);
    if (group->thick)
        weft_fdtd_let_branch_currents(builder, &group->edges, group->thick, map);

    for (int i = 0; i <= last; i++) {
        const char *above = i == last ? FDTD_TEXT(builder, "upper_drive")
                                      : times(builder, group, i, FDTD_LINE_ABOVE, state_h(builder, group, i));
        /* The previous row comes last, which keeps the chain of operations short. */
        const char *below =
            i == 0 ? FDTD_TEXT(builder, "+ lower_drive")
                   : FDTD_TEXT(
                         builder, "- %s + %s",
                         times(builder, group, i, FDTD_LINE_BELOW, state_h(builder, group, i - 1)),
                         times(builder, group, i - 1, FDTD_LINE_COUPLING, FDTD_TEXT(builder, "y%d", i - 1)));
        weft_builder_define(
            builder->graph, map, "let", FDTD_TEXT(builder, "y%d", i),
            FDTD_TEXT(builder, "%s + %s%s %s",
                      times(builder, group, i, FDTD_LINE_MASS, state_e(builder, group, i)), above,
                      group->thick ? weft_fdtd_branch_terms(builder, group->thick, i) : "", below));
    }
    for (int i = last; i >= 0; i--) {
        const char *sum = times(builder, group, i, FDTD_LINE_INVERSE_PIVOT, FDTD_TEXT(builder, "y%d", i));
        if (i < last) {
            sum = FDTD_TEXT(builder, "%s + %s", sum,
                            times(builder, group, i, FDTD_LINE_COUPLING, FDTD_TEXT(builder, "s%d", i + 1)));
            weft_builder_define(
                builder->graph, map, "set", state_h(builder, group, i),
                FDTD_TEXT(
                    builder, "%s + %s", times(builder, group, i, FDTD_LINE_DECAY, state_h(builder, group, i)),
                    times(builder, group, i, FDTD_LINE_GAIN, FDTD_TEXT(builder, "(s%d - s%d)", i + 1, i))));
        }
        weft_builder_define(builder->graph, map, "let", FDTD_TEXT(builder, "s%d", i), sum);
        weft_builder_define(builder->graph, map, "set", state_e(builder, group, i),
                            FDTD_TEXT(builder, "s%d - %s", i, state_e(builder, group, i)));
    }
    weft_builder_define(builder->graph, map, "let", "mean",
                        FDTD_TEXT(builder, "((s0 - %s) + (s%d - %s)) / 2", state_e(builder, group, 0), last,
                                  state_e(builder, group, last)));
    weft_fdtd_set_along_axis(builder, map, FDTD_E, "mean");
    if (group->thick)
        weft_fdtd_step_branches(builder, &group->edges, group->thick, map);
}

void weft_fdtd_lower_layer_lines(fdtd_builder *builder)
{
    if (builder->model->stack_count == 0)
        return;
    size_t count;
    fdtd_layered_edge *edges =
        weft_builder_need(builder->graph, weft_fdtd_layered_edges(builder->model, &count));
    for (line_group group = {.longer_than = INT_MAX}; edges && next_group(builder, &group);)
        if (add_lists(builder, &group, edges, count))
            solve_lines(builder, &group);
    free(edges);
}

static void add_to_h(fdtd_builder *builder, json_t *map, const line_group *group, const char *change)
{
    weft_builder_define(builder->graph, map, "let", "h_axis", weft_fdtd_link(builder, &group->edges, H_AXIS));
    weft_builder_define(builder->graph, map, "let", "change", change);
    for (int axis = 0; axis < 3; axis++)
        weft_builder_define(builder->graph, map, "set", FDTD_TEXT(builder, "h%c", 'x' + axis),
                            FDTD_TEXT(builder, "h%c + where(h_axis == %d, change, 0)", 'x' + axis, axis));
}

/* The ordinary update gave the H on either side the mean E of the two faces, where each should see its own.
 * The H below lies in another cell, so it takes its change from a second list. */
static void correct_faces(fdtd_builder *builder, const line_group *group)
{
    const char *name = group->name;
    const char *gain = weft_fdtd_factor(builder, &group->edges, H_GAIN);
    const char *lower_change = FDTD_TEXT(builder, "%s_lower_change[item]", name);
    weft_fdtd_add_item_state(builder, &group->edges, FDTD_TEXT(builder, "%s_lower_change", name), 0);
    json_t *map = weft_fdtd_add_list_map(builder, &group->edges, FDTD_TEXT(builder, "%s h above", name));
    weft_builder_define(builder->graph, map, "let", "axis", weft_fdtd_link(builder, &group->edges, AXIS));
    weft_builder_define(builder->graph, map, "let", "e", FDTD_EDGE_E);
    add_to_h(builder, map, group,
             FDTD_TEXT(builder, "%s * (e - %s)", gain, state_e(builder, group, group->cells)));
    weft_builder_define(builder->graph, map, "set", lower_change,
                        FDTD_TEXT(builder, "%s * (%s - e)", gain, state_e(builder, group, 0)));

    const fdtd_item_list below = {.name = FDTD_TEXT(builder, "%s_below", name)};
    map = weft_fdtd_add_list_map(builder, &below, FDTD_TEXT(builder, "%s h below", name));
    add_to_h(builder, map, group, lower_change);
}

void weft_fdtd_lower_layer_faces(fdtd_builder *builder)
{
    for (line_group group = {.longer_than = INT_MAX}; next_group(builder, &group);) {
        group.edges.count = weft_fdtd_list_length(builder, group.name);
        if (group.edges.count > 0)
            correct_faces(builder, &group);
    }
}
