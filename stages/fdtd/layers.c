#include "stages/fdtd/layers.h"

#include <string.h>

#include "stages/fdtd/layer_core.h"
#include "stages/fdtd/paint.h"

double weft_fdtd_layer_cell_count(const fdtd_layer_cell *layer)
{
    const double frequency = 1e9, sigma = layer->conductivity[FDTD_E], eps = layer->permittivity;
    const double attenuation = M_SQRT2 * M_PI * frequency *
                               sqrt(FDTD_MU0 * hypot(2 * eps, sigma / (M_PI * frequency))) *
                               sin(atan2(2 * M_PI * eps, -sigma / frequency) / 2);
    return fmax(2, 1 + trunc(layer->size * attenuation));
}

/* A node's update, and the distance between the two H that drive it. */
static fdtd_coefficients node_update(const fdtd_stack *stack, int node, double dt, double dual_step,
                                     bool is_rim, double *span)
{
    if (node > 0 && node < stack->cell_count) {
        const fdtd_layer_cell *below = &stack->cells[node - 1], *above = below + 1;
        const double share = below->size / (below->size + above->size);
        *span = (below->size + above->size) / 2;
        return weft_fdtd_lossy_update(
            share * below->permittivity + (1 - share) * above->permittivity,
            share * below->conductivity[FDTD_E] + (1 - share) * above->conductivity[FDTD_E], dt);
    }
    const fdtd_layer_cell *cell = &stack->cells[node ? node - 1 : 0];
    const double share = cell->size / (dual_step + cell->size) / (is_rim ? 2 : 1);
    *span = (dual_step + cell->size) / 2;
    return weft_fdtd_lossy_update((1 - share) * FDTD_EPS0 + share * cell->permittivity,
                                  share * cell->conductivity[FDTD_E], dt);
}

/* What a cell adds to the system: `shared` couples its two nodes, and `own` loads each. */
typedef struct {
    double own, shared;
} cell_load;

/* Lengthens the cell of a row if it is a core. */
static cell_load load_of_cell(const fdtd_stack *stack, int cell, double dt, double *row)
{
    cell_load load = {0};
    for (size_t c = 0; c < stack->core_count; c++) {
        const fdtd_layer_core *core = &stack->cores[c];
        if (core->cell != cell)
            continue;
        row[FDTD_LINE_GAIN] /= core->span;
        for (int n = 0; n < core->branch_count; n++) {
            const double even =
                weft_fdtd_branch_step(&stack->cells[cell], dt, core->branches[FDTD_EVEN][n]).h_gain;
            const double odd =
                weft_fdtd_branch_step(&stack->cells[cell], dt, core->branches[FDTD_ODD][n]).h_gain;
            load.own += even;
            load.shared += (odd - even) / 2;
        }
    }
    load.shared += row[FDTD_LINE_GAIN] / 2;
    return load;
}

static void pad_line(int from, int to, fdtd_line_row *rows)
{
    const double mass = rows[from][FDTD_LINE_MASS], inverse_pivot = rows[from][FDTD_LINE_INVERSE_PIVOT];
    rows[from][FDTD_LINE_MASS] = rows[from][FDTD_LINE_INVERSE_PIVOT] = 0;
    for (int row = from; row < to; row++)
        rows[row][FDTD_LINE_COUPLING] = 1;
    rows[to][FDTD_LINE_MASS] = mass;
    rows[to][FDTD_LINE_INVERSE_PIVOT] = inverse_pivot;
}

void weft_fdtd_factor_line(const fdtd_stack *stack, double dt, double dual_step, bool is_rim, int cells,
                           fdtd_line_row *rows)
{
    const int last = stack->cell_count;
    memset(rows, 0, (size_t)(cells + 1) * sizeof *rows);
    for (int i = 0; i < last; i++) {
        const fdtd_layer_cell *cell = &stack->cells[i];
        const fdtd_coefficients h =
            weft_fdtd_lossy_update(cell->permeability, cell->conductivity[FDTD_H], dt);
        rows[i][FDTD_LINE_DECAY] = h.decay;
        rows[i][FDTD_LINE_GAIN] = h.gain / (2 * cell->size);
        /* The two faces take the mean of H as if it had no loss. */
        rows[i][FDTD_LINE_ABOVE] = i == 0 ? 1 : (1 + h.decay) / 2;
        rows[i + 1][FDTD_LINE_BELOW] = i + 1 == last ? 1 : (1 + h.decay) / 2;
    }

    double left_by_lower_rows = 0;
    for (int i = 0; i <= last; i++) {
        double span;
        const fdtd_coefficients e = node_update(stack, i, dt, dual_step, is_rim, &span);
        const cell_load above = load_of_cell(stack, i, dt, rows[i]);
        const double own = span / e.gain + left_by_lower_rows + above.own, shared = above.shared;
        rows[i][FDTD_LINE_MASS] = (1 + e.decay) * span / e.gain;
        rows[i][FDTD_LINE_INVERSE_PIVOT] = 1 / (own + shared);
        rows[i][FDTD_LINE_COUPLING] = shared / (own + shared);
        left_by_lower_rows = own * rows[i][FDTD_LINE_COUPLING] + above.own;
    }
    pad_line(last, cells, rows);
}
