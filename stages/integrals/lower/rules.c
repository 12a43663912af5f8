/* The tables that depend on the species and the quadrature. */
#include <math.h>

#include "stages/integrals/lebedev.h"
#include "stages/integrals/lower/lower.h"
#include "stages/integrals/radial_rule.h"

enum { ZEROS_AFTER_FUNCTION = 4, RADII_PADDING = 3 };

void weft_integrals_put_row(const weft_array *table, int64_t row, int columns, const double *values)
{
    for (int column = 0; column < columns; column++)
        weft_table_put(table, row * columns + column, values[column]);
}

integrals_starts weft_integrals_starts_of(const integrals_structure *structure, int species)
{
    integrals_starts starts = {0};
    for (const integrals_species *earlier = structure->species.items; species--; earlier++) {
        starts.functions += earlier->basis.functions * (earlier->basis.points + ZEROS_AFTER_FUNCTION);
        starts.orbitals += integrals_tiles(&earlier->basis) * TILE;
        starts.channels += earlier->potential.channels;
    }
    return starts;
}

static void add_rays(weft_builder *builder, const integrals_method *method)
{
    const weft_array table =
        weft_builder_table(builder, "rays", INTEGRALS_FORM(method->real, method->rays, 4));
    integrals_ray *rays = WEFT_NEW(method->arena, integrals_ray, method->rays);
    weft_lebedev_rays(method->rays, rays);
    for (int j = 0; j < method->rays; j++)
        INTEGRALS_PUT_ROW(table, j, rays[j].direction[0], rays[j].direction[1], rays[j].direction[2],
                          rays[j].weight);
}

/* `count` numbers for each grid, moved from [-1, 1] to its radii. */
static void add_radii(weft_builder *builder, const integrals_method *method, const char *name,
                      const double *nodes, int count)
{
    const weft_array table =
        weft_builder_table(builder, name, INTEGRALS_FORM(method->real, method->grids.count, count));
    WEFT_EACH (g, method->grids) {
        const integrals_grid *grid = &method->grids.items[g];
        for (int i = 0; i < count; i++)
            weft_table_put(&table, g * count + i,
                           (grid->outer + grid->inner) / 2 + (grid->outer - grid->inner) / 2 * nodes[i]);
    }
}

/* How much of each node's weight goes to each knot. Without a series there is one, which takes it all. */
static double *add_knots(weft_builder *builder, const integrals_method *method, const double *nodes,
                         int count)
{
    double *knots = WEFT_NEW(method->arena, double, count);
    double *shares = WEFT_NEW(method->arena, double, (method->radii * count));
    for (int k = 0; k < count; k++)
        knots[k] = -cos(M_PI * (k + 0.5) / count);
    for (int n = 0; n < method->radii * count; n++)
        shares[n] = weft_integrals_lagrange(knots, count, n % count, nodes[n / count]);
    if (method->uses_series)
        add_radii(builder, method, "knots", knots, count);
    return shares;
}

static void add_radial_rules(weft_builder *builder, const integrals_method *method)
{
    const int count = method->radii, knots = method->uses_series ? method->series.knots : 1;
    double *nodes = WEFT_NEW(method->arena, double, count + RADII_PADDING);
    double *weights = WEFT_NEW(method->arena, double, count),
           *values = WEFT_NEW(method->arena, double, count);
    weft_integrals_gauss_legendre(count, nodes, weights);
    const integrals_radial_rule rule = {count, nodes, weights};
    add_radii(builder, method, "radii", nodes, count + RADII_PADDING);
    const double *shares = add_knots(builder, method, nodes, knots);
    const weft_array table =
        weft_builder_table(builder, "weights",
                           INTEGRALS_FORM(method->real, method->grids.count, count, GRID_PROJECTORS * knots));

    WEFT_EACH (g, method->grids) {
        const integrals_grid *grid = &method->grids.items[g];
        const double *mesh = method->model->structure.species.items[grid->species].potential.mesh;
        for (int p = 0; p < GRID_PROJECTORS && grid->projectors[p]; p++) {
            if (method->model->is_converged)
                weft_integrals_converged_weights(mesh, grid->projectors[p], &rule, values);
            else
                weft_integrals_plain_weights(mesh, grid->projectors[p], &rule, values);
            for (int n = 0; n < count * knots; n++) {
                const int64_t row = (int64_t)g * count + n / knots;
                weft_table_put(&table, (row * GRID_PROJECTORS + p) * knots + n % knots,
                               values[n / knots] * shares[n]);
            }
        }
    }
}

static void put_parities(const weft_array *table, int64_t *place, int l)
{
    for (int m = 0; m <= 2 * l; m++)
        weft_table_put(table, (*place)++, l % 2 ? -1 : 1);
}

static void add_orbitals(weft_builder *builder, const integrals_method *method)
{
    const integrals_structure *structure = &method->model->structure;
    const integrals_starts ends = weft_integrals_starts_of(structure, structure->species.count);
    const weft_array functions =
        weft_builder_table(builder, "functions", INTEGRALS_FORM(method->real, ends.functions));
    const weft_array parities =
        weft_builder_table(builder, "orbital_parities", INTEGRALS_FORM(method->real, ends.orbitals));
    WEFT_EACH (s, structure->species) {
        const integrals_basis *basis = &structure->species.items[s].basis;
        integrals_starts at = weft_integrals_starts_of(structure, s);
        for (int n = 0; n < basis->functions * basis->points; n++)
            weft_table_put(&functions, at.functions + n + n / basis->points * ZEROS_AFTER_FUNCTION,
                           basis->values[n]);
        for (int l = 0; l <= INTEGRALS_MOST_L; l++)
            for (int zeta = 0; zeta < basis->counts[l]; zeta++)
                put_parities(&parities, &at.orbitals, l);
    }
}

typedef struct {
    weft_array starts, columns, strengths, parities;
    int64_t rows, entries;
} sparse_matrix;

/* Without tables, this only counts. */
static void put_strengths(const integrals_potential *potential, sparse_matrix *matrix)
{
    for (int p = 0; p < potential->count; p++) {
        const int l = potential->projectors[p].l;
        for (int m = 0; m <= 2 * l; m++) {
            for (int other = 0; other < potential->count; other++) {
                const double strength = potential->strengths[other * potential->count + p];
                if (potential->projectors[other].l != l || strength == 0)
                    continue;
                weft_table_put(&matrix->columns, matrix->entries, potential->projectors[other].channel + m);
                weft_table_put(&matrix->strengths, matrix->entries++, strength);
            }
            weft_table_put(&matrix->starts, matrix->rows + m + 1, (double)matrix->entries);
        }
        put_parities(&matrix->parities, &matrix->rows, l);
    }
}

static void add_strengths(weft_builder *builder, const integrals_method *method)
{
    const integrals_structure *structure = &method->model->structure;
    sparse_matrix size = {0};
    WEFT_EACH (s, structure->species)
        put_strengths(&structure->species.items[s].potential, &size);
    const int64_t entries = WEFT_MAX(size.entries, 1);
    sparse_matrix matrix = {0};
    matrix.starts = weft_builder_table(builder, "strength_starts", INTEGRALS_FORM(WEFT_I32, size.rows + 1));
    matrix.columns = weft_builder_table(builder, "strength_columns", INTEGRALS_FORM(WEFT_I32, entries));
    matrix.strengths = weft_builder_table(builder, "strengths", INTEGRALS_FORM(method->real, entries));
    matrix.parities =
        weft_builder_table(builder, "channel_parities", INTEGRALS_FORM(method->real, size.rows));
    WEFT_EACH (s, structure->species)
        put_strengths(&structure->species.items[s].potential, &matrix);
}

static void add_series(weft_builder *builder, const integrals_method *method)
{
    const integrals_series *series = &method->series;
    const weft_array axes = weft_builder_table(builder, "axes", INTEGRALS_FORM(method->real, 3, 3));
    const weft_array inverse =
        weft_builder_table(builder, "inverse_axes", INTEGRALS_FORM(method->real, 3, 3));
    const weft_array counts = weft_builder_table(builder, "order_counts", INTEGRALS_FORM(WEFT_I32, 3));
    const weft_array orders =
        weft_builder_table(builder, "orders", INTEGRALS_FORM(WEFT_I32, method->terms, 6));
    for (int axis = 0; axis < 3; axis++) {
        weft_table_put(&counts, axis, series->order_counts[axis]);
        for (int c = 0; c < 3 && series->order_counts[axis] > 1; c++) {
            weft_table_put(&axes, 3 * axis + c, series->directions[axis][c] * series->amplitudes[axis]);
            weft_table_put(&inverse, 3 * axis + c, series->directions[axis][c] / series->amplitudes[axis]);
        }
    }
    for (int n = 0; n < 6 * method->terms; n++) {
        const int term = n / 6, part = n / 3 % 2;
        weft_table_put(&orders, n,
                       term < series->terms[part].count ? series->terms[part].items[term].along[n % 3] : -1);
    }
}

void weft_integrals_lower_rules(weft_builder *builder, const integrals_method *method)
{
    add_rays(builder, method);
    add_radial_rules(builder, method);
    add_orbitals(builder, method);
    add_strengths(builder, method);
    if (method->uses_series) {
        add_series(builder, method);
    } else {
        const weft_array factors = weft_builder_table(builder, "factors", INTEGRALS_FORM(method->real, 1, 2));
        INTEGRALS_PUT_ROW(factors, 0, 1, 1);
    }
}
