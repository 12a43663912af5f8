/* Layered surfaces. A node solves the line of each edge with the factors of layers.h, unrolled. Lines of
 * about the same length share that node, whatever their material and direction, so the nodes stay few. */
#include <stdlib.h>
#include <sys/param.h>

#include "stages/fdtd/item_list.h"
#include "stages/fdtd/layered_edges.h"
#include "stages/fdtd/layers.h"
#include "stages/fdtd/lower.h"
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
    fdtd_text name;
    int longer_than, cells;
    int factor_count; /* of a row */
    fdtd_item_list edges;
} line_group;

/* Finds the group of the next shorter lines. Start from one that is longer than any. */
static bool next_group(const fdtd_model *model, line_group *group)
{
    int cells = 0;
    for (size_t s = 0; s < model->stack_count; s++)
        if (model->stacks[s].cell_count <= group->longer_than)
            cells = MAX(cells, model->stacks[s].cell_count);
    *group = (line_group){
        .name = weft_fdtd_text("layers%d", cells),
        .longer_than = cells > SHORT_LINE ? cells / 2 : 0,
        .cells = cells,
        .factor_count = FDTD_LINE_ABOVE,
    };
    group->edges.name = group->name;
    return cells > 0;
}

static bool is_in_group(const line_group *group, const fdtd_layered_edge *edge)
{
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
        weft_fdtd_add_table(builder, FDTD_TEXT("%s_lines", group->name.text),
                            (weft_array){.type = builder->real, .rank = 1, .shape = {size}});
    fdtd_line_row *rows = weft_fdtd_need(builder, calloc((size_t)group->cells + 1, sizeof *rows));
    int64_t offset = 0;
    for (const fdtd_layered_edge *edge = examples; rows && edge < examples + count; edge++) {
        weft_fdtd_factor_line(edge->stack, builder->model->dt, normal_dual_step(builder->model, edge),
                              edge->is_rim, group->cells, rows);
        for (int row = 0; row <= group->cells; row++)
            for (int factor = 0; factor < group->factor_count; factor++)
                weft_fdtd_put(&table, offset++, rows[row][factor]);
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
    fdtd_layered_edge *examples = members ? weft_fdtd_need(builder, calloc(members, sizeof *examples)) : NULL;
    if (!examples)
        return false;

    group->edges = weft_fdtd_add_list(builder, group->name.text, members, LINKS, FACTORS);
    const fdtd_item_list below =
        weft_fdtd_add_list(builder, FDTD_TEXT("%s_below", group->name.text), members, 0, 0);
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

static fdtd_text state_e(const line_group *group, int node)
{
    return weft_fdtd_text("%s_state[%d, item]", group->name.text, node);
}

static fdtd_text state_h(const line_group *group, int cell)
{
    return state_e(group, group->cells + 1 + cell);
}

/* A value times one of the line's factors, which is 1 if the group does not hold it. */
static fdtd_text times(const line_group *group, int row, fdtd_line_factor factor, const char *value)
{
    if ((int)factor >= group->factor_count)
        return weft_fdtd_text("%s", value);
    return weft_fdtd_text("gather(%s_lines, line + %d) * %s", group->name.text,
                          row * group->factor_count + (int)factor, value);
}

/* What the grid's H adds to the first and the last row. */
static void let_drives(fdtd_builder *builder, const line_group *group, json_t *map)
{
    const fdtd_item_list *list = &group->edges;
    weft_fdtd_let_h_round_edge(builder, map);
    weft_fdtd_define(builder, map, "let", "normal_is_a",
                     FDTD_TEXT("%s == (axis + 2) %% 3", weft_fdtd_link(list, H_AXIS).text));
    weft_fdtd_define(builder, map, "let", "across", "where(normal_is_a, h_a_below - h_a, h_b - h_b_below)");
    weft_fdtd_define(builder, map, "let", "lower_drive",
                     FDTD_TEXT("%s * across - where(normal_is_a, h_b_below, -h_a_below)",
                               weft_fdtd_factor(list, LOWER_ACROSS).text));
    weft_fdtd_define(
        builder, map, "let", "upper_drive",
        FDTD_TEXT("%s * across + where(normal_is_a, h_b, -h_a)", weft_fdtd_factor(list, UPPER_ACROSS).text));
}

static void solve_lines(fdtd_builder *builder, const line_group *group)
{
    const int last = group->cells;
    weft_fdtd_add_item_state(builder, &group->edges, FDTD_TEXT("%s_state", group->name.text), 2 * last + 1);
    json_t *map = weft_fdtd_add_list_map(builder, &group->edges, FDTD_TEXT("%s e", group->name.text));
    weft_fdtd_define(builder, map, "let", "axis", weft_fdtd_link(&group->edges, AXIS).text);
    weft_fdtd_define(builder, map, "let", "line", weft_fdtd_link(&group->edges, LINE).text);
    let_drives(builder, group, map);

    for (int i = 0; i <= last; i++) {
        const fdtd_text above = i == last ? weft_fdtd_text("upper_drive")
                                          : times(group, i, FDTD_LINE_ABOVE, state_h(group, i).text);
        /* The previous row comes last, which keeps the chain of operations short. */
        const fdtd_text below =
            i == 0 ? weft_fdtd_text("+ lower_drive")
                   : weft_fdtd_text("- %s + %s",
                                    times(group, i, FDTD_LINE_BELOW, state_h(group, i - 1).text).text,
                                    times(group, i - 1, FDTD_LINE_COUPLING, FDTD_TEXT("y%d", i - 1)).text);
        weft_fdtd_define(builder, map, "let", FDTD_TEXT("y%d", i),
                         FDTD_TEXT("%s + %s %s", times(group, i, FDTD_LINE_MASS, state_e(group, i).text).text,
                                   above.text, below.text));
    }
    for (int i = last; i >= 0; i--) {
        fdtd_text sum = times(group, i, FDTD_LINE_INVERSE_PIVOT, FDTD_TEXT("y%d", i));
        if (i < last) {
            sum = weft_fdtd_text("%s + %s", sum.text,
                                 times(group, i, FDTD_LINE_COUPLING, FDTD_TEXT("s%d", i + 1)).text);
            weft_fdtd_define(
                builder, map, "set", state_h(group, i).text,
                FDTD_TEXT("%s + %s", times(group, i, FDTD_LINE_DECAY, state_h(group, i).text).text,
                          times(group, i, FDTD_LINE_GAIN, FDTD_TEXT("(s%d - s%d)", i + 1, i)).text));
        }
        weft_fdtd_define(builder, map, "let", FDTD_TEXT("s%d", i), sum.text);
        weft_fdtd_define(builder, map, "set", state_e(group, i).text,
                         FDTD_TEXT("s%d - %s", i, state_e(group, i).text));
    }
    weft_fdtd_define(
        builder, map, "let", "mean",
        FDTD_TEXT("((s0 - %s) + (s%d - %s)) / 2", state_e(group, 0).text, last, state_e(group, last).text));
    weft_fdtd_set_along_axis(builder, map, FDTD_E, "mean");
}

void weft_fdtd_lower_layer_lines(fdtd_builder *builder)
{
    if (builder->model->stack_count == 0)
        return;
    size_t count;
    fdtd_layered_edge *edges = weft_fdtd_need(builder, weft_fdtd_layered_edges(builder->model, &count));
    for (line_group group = {.longer_than = INT_MAX}; edges && next_group(builder->model, &group);)
        if (add_lists(builder, &group, edges, count))
            solve_lines(builder, &group);
    free(edges);
}

static void add_to_h(fdtd_builder *builder, json_t *map, const line_group *group, const char *change)
{
    weft_fdtd_define(builder, map, "let", "h_axis", weft_fdtd_link(&group->edges, H_AXIS).text);
    weft_fdtd_define(builder, map, "let", "change", change);
    for (int axis = 0; axis < 3; axis++)
        weft_fdtd_define(builder, map, "set", FDTD_TEXT("h%c", 'x' + axis),
                         FDTD_TEXT("h%c + where(h_axis == %d, change, 0)", 'x' + axis, axis));
}

/* The ordinary update gave the H on either side the mean E of the two faces, where each should see its own.
 * The H below lies in another cell, so it takes its change from a second list. */
static void correct_faces(fdtd_builder *builder, const line_group *group)
{
    const char *name = group->name.text;
    const fdtd_text gain = weft_fdtd_factor(&group->edges, H_GAIN);
    const fdtd_text lower_change = weft_fdtd_text("%s_lower_change[item]", name);
    weft_fdtd_add_item_state(builder, &group->edges, FDTD_TEXT("%s_lower_change", name), 0);
    json_t *map = weft_fdtd_add_list_map(builder, &group->edges, FDTD_TEXT("%s h above", name));
    weft_fdtd_define(builder, map, "let", "axis", weft_fdtd_link(&group->edges, AXIS).text);
    weft_fdtd_define(builder, map, "let", "e", FDTD_EDGE_E);
    add_to_h(builder, map, group, FDTD_TEXT("%s * (e - %s)", gain.text, state_e(group, group->cells).text));
    weft_fdtd_define(builder, map, "set", lower_change.text,
                     FDTD_TEXT("%s * (%s - e)", gain.text, state_e(group, 0).text));

    const fdtd_item_list below = {.name = weft_fdtd_text("%s_below", name)};
    map = weft_fdtd_add_list_map(builder, &below, FDTD_TEXT("%s h below", name));
    add_to_h(builder, map, group, lower_change.text);
}

void weft_fdtd_lower_layer_faces(fdtd_builder *builder)
{
    for (line_group group = {.longer_than = INT_MAX}; next_group(builder->model, &group);) {
        group.edges.count = weft_fdtd_list_length(builder, group.name.text);
        if (group.edges.count > 0)
            correct_faces(builder, &group);
    }
}
