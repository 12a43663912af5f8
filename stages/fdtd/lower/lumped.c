/* Lumped elements: one list, whose node takes the place of the ordinary update on their edges. A resistor is
 * a conductivity, a capacitor adds a permittivity, and an inductor a current density J with its own state. */
#include "stages/fdtd/lower/item_list.h"
#include "stages/fdtd/lower/lower.h"

enum { AXIS, FIRST_STEP, LAST_STEP, LINKS };
enum { INVERSE_A, INVERSE_B, DECAY, GAIN, J_DECAY, J_GAIN, FACTORS };

static void put_element(const fdtd_builder *builder, const fdtd_item_list *list, size_t item,
                        const fdtd_lumped *lumped)
{
    const fdtd_axis *axes = builder->model->grid.axes;
    const double dt = builder->model->dt, steps = (double)builder->model->steps;
    const int a = (lumped->axis + 1) % 3, b = (lumped->axis + 2) % 3;
    const double inverse_a = 1 / weft_fdtd_dual_step(&axes[a], lumped->cell[a]);
    const double inverse_b = 1 / weft_fdtd_dual_step(&axes[b], lumped->cell[b]);
    const double length_per_area =
        weft_fdtd_step(&axes[lumped->axis], lumped->cell[lumped->axis]) * inverse_a * inverse_b;
    const double impedance = 2 * lumped->inductance / dt + lumped->resistance;
    const double sigma = length_per_area / impedance;
    const double storage = (FDTD_EPS0 + length_per_area * lumped->capacitance) / dt;

    weft_fdtd_put_home(builder, list, item, lumped->cell);
    weft_fdtd_put_link(list, AXIS, item, lumped->axis);
    /* The times are rounded like the time step, so that one which equals a step's time includes it. */
    weft_fdtd_put_link(list, FIRST_STEP, item, (int64_t)fmin(ceil((float)lumped->first_time / dt), steps));
    weft_fdtd_put_link(list, LAST_STEP, item, (int64_t)fmin(floor((float)lumped->last_time / dt), steps));
    weft_fdtd_put_factor(list, INVERSE_A, item, inverse_a);
    weft_fdtd_put_factor(list, INVERSE_B, item, inverse_b);
    weft_fdtd_put_factor(list, DECAY, item, (storage - sigma / 2) / (storage + sigma / 2));
    weft_fdtd_put_factor(list, GAIN, item, 1 / (storage + sigma / 2));
    if (lumped->inductance > 0) {
        weft_fdtd_put_factor(list, J_DECAY, item, 1 - 2 * lumped->resistance / impedance);
        weft_fdtd_put_factor(list, J_GAIN, item, sigma);
    }
}

static void add_update(fdtd_builder *builder, const fdtd_item_list *list)
{
    weft_fdtd_add_item_state(builder, list, "lumped_state", 2);
    json_t *map = weft_fdtd_add_list_map(builder, list, "lumped elements");
    weft_builder_define(builder->graph, map, "let", "axis", weft_fdtd_link(builder, list, AXIS));
    weft_fdtd_let_h_round_edge(builder, map);
    weft_builder_define(builder->graph, map, "let", "e", FDTD_EDGE_E);
    weft_builder_define(builder->graph, map, "let", "curl",
                        FDTD_TEXT(builder, "(h_b - h_b_below) * %s - (h_a - h_a_below) * %s",
                                  weft_fdtd_factor(builder, list, INVERSE_A),
                                  weft_fdtd_factor(builder, list, INVERSE_B)));
    weft_builder_define(builder->graph, map, "let", "keep", weft_fdtd_factor(builder, list, J_DECAY));
    weft_builder_define(builder->graph, map, "let", "density",
                        FDTD_TEXT(builder, "keep * lumped_state[0, item] + %s * (e + lumped_state[1, item])",
                                  weft_fdtd_factor(builder, list, J_GAIN)));
    weft_builder_define(builder->graph, map, "let", "closed",
                        FDTD_TEXT(builder, "%s * e + %s * (curl - (1 + keep) * density / 2)",
                                  weft_fdtd_factor(builder, list, DECAY),
                                  weft_fdtd_factor(builder, list, GAIN)));
    weft_builder_define(builder->graph, map, "let", "updated",
                        FDTD_TEXT(builder, "where(n >= %s && n <= %s, closed, e + %s * curl)",
                                  weft_fdtd_link(builder, list, FIRST_STEP),
                                  weft_fdtd_link(builder, list, LAST_STEP),
                                  weft_builder_number(builder->graph, builder->model->dt / FDTD_EPS0)));
    weft_builder_define(builder->graph, map, "set", "lumped_state[0, item]", "density");
    weft_builder_define(builder->graph, map, "set", "lumped_state[1, item]", "e");
    weft_fdtd_set_along_axis(builder, map, FDTD_E, "updated");
}

void weft_fdtd_lower_lumped(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    size_t count = 0;
    for (size_t i = 0; i < model->lumped_count; i++)
        count += model->lumped[i].is_placed;
    if (count == 0)
        return;
    const fdtd_item_list list = weft_fdtd_add_list(builder, "lumped", count, LINKS, FACTORS);
    for (size_t i = 0, item = 0; i < model->lumped_count; i++)
        if (model->lumped[i].is_placed)
            put_element(builder, &list, item++, &model->lumped[i]);
    add_update(builder, &list);
}
