#include "stages/fdtd/lower/layer_cores.h"

#include "stages/fdtd/layer_core.h"

static const char *const parity_names[] = {"even", "odd"};

/* The branches of one parity of a core. Each has a row for v in the state, and the next for h. */
typedef struct {
    fdtd_builder *builder;
    const fdtd_item_list *edges;
    const fdtd_layer_cell *cell;
    const fdtd_layer_core *core;
    int parity, first_row;
    const char *name; /* "even3" */
} branch_set;

static const char *name_set(const fdtd_builder *builder, const fdtd_layer_core *core, int parity)
{
    return FDTD_TEXT(builder, "%s%d", parity_names[parity], core->cell);
}

static const char *state_of(const branch_set *set, int branch, fdtd_field field)
{
    return FDTD_TEXT(set->builder, "%s_branches[%d, item]", set->edges->name,
                     set->first_row + 2 * branch + (field == FDTD_H));
}

static fdtd_branch_step step_of(const branch_set *set, int branch)
{
    return weft_fdtd_branch_step(set->cell, set->builder->model->dt,
                                 set->core->branches[set->parity][branch]);
}

static void let_current(const branch_set *set, json_t *map)
{
    fdtd_builder *builder = set->builder;
    const char *all_h = "", *all_q = "";
    for (int n = 0; n < set->core->branch_count; n++) {
        const fdtd_branch_step step = step_of(set, n);
        const char *q = FDTD_TEXT(builder, "%s_q%d", set->name, n), *plus = n ? " + " : "";
        weft_builder_define(builder->graph, map, "let", q,
                            FDTD_TEXT(builder, "%.17g * %s + %.17g * %s", step.from_v,
                                      state_of(set, n, FDTD_E), step.from_h, state_of(set, n, FDTD_H)));
        all_h = FDTD_TEXT(builder, "%s%s%s", all_h, plus, state_of(set, n, FDTD_H));
        all_q = FDTD_TEXT(builder, "%s%s%s", all_q, plus, q);
    }
    const fdtd_branch_step any = step_of(set, 0);
    weft_builder_define(
        builder->graph, map, "let", set->name,
        FDTD_TEXT(builder, "%.17g * (%s) - %.17g * (%s)", (1 + any.decay) / 2, all_h, any.gain / 2, all_q));
}

static void step_set(const branch_set *set, json_t *map)
{
    fdtd_builder *builder = set->builder;
    const char *drive = FDTD_TEXT(builder, "%s_drive", set->name);
    weft_builder_define(
        builder->graph, map, "let", drive,
        FDTD_TEXT(builder, "s%d %c s%d", set->core->cell, "+-"[set->parity], set -> core -> cell + 1));
    for (int n = 0; n < set->core->branch_count; n++) {
        const fdtd_branch_step step = step_of(set, n);
        const char *v = state_of(set, n, FDTD_E), *h = state_of(set, n, FDTD_H),
                   *q = FDTD_TEXT(builder, "%s_q%d", set->name, n);
        weft_builder_define(builder->graph, map, "set", v,
                            FDTD_TEXT(builder, "%s - %s + %.17g * %s", q, v, step.v_gain, drive));
        weft_builder_define(builder->graph, map, "set", h,
                            FDTD_TEXT(builder, "%.17g * %s + (%.17g * %s - %.17g * %s)", step.decay, h,
                                      step.h_gain, drive, step.gain, q));
    }
}

/* Gives the rows of their state. */
static int visit_sets(fdtd_builder *builder, const fdtd_item_list *edges, const fdtd_stack *stack,
                      json_t *map, void (*visit)(const branch_set *set, json_t *map))
{
    int rows = 0;
    for (const fdtd_layer_core *core = stack->cores; core < stack->cores + stack->core_count; core++) {
        for (int parity = FDTD_EVEN; parity <= FDTD_ODD; parity++) {
            visit(&(branch_set){builder, edges, &stack->cells[core->cell], core, parity, rows,
                                name_set(builder, core, parity)},
                  map);
            rows += 2 * core->branch_count;
        }
    }
    return rows;
}

void weft_fdtd_let_branch_currents(fdtd_builder *builder, const fdtd_item_list *edges,
                                   const fdtd_stack *stack, json_t *map)
{
    const int rows = visit_sets(builder, edges, stack, map, let_current);
    weft_fdtd_add_item_state(builder, edges, FDTD_TEXT(builder, "%s_branches", edges->name), rows);
}

const char *weft_fdtd_branch_terms(const fdtd_builder *builder, const fdtd_stack *stack, int row)
{
    for (const fdtd_layer_core *core = stack->cores; core < stack->cores + stack->core_count; core++)
        if (row == core->cell || row == core->cell + 1)
            return FDTD_TEXT(builder, " - (%s %c %s)", name_set(builder, core, FDTD_EVEN),
                             "+-"[row - core->cell], name_set(builder, core, FDTD_ODD));
    return "";
}

void weft_fdtd_step_branches(fdtd_builder *builder, const fdtd_item_list *edges, const fdtd_stack *stack,
                             json_t *map)
{
    visit_sets(builder, edges, stack, map, step_set);
}
