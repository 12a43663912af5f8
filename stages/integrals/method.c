#include "stages/integrals/method.h"

#include <math.h>
#include <string.h>

static const double most_series_bytes = 1 << 30;
static const double task_batch_bytes = 1 << 27; /* of samples, if they are not fused away */
static const double step_batch_bytes = 1 << 22;
static const int64_t longest_axis = 2000000000;

int64_t weft_integrals_panel_size(const integrals_method *method, const integrals_bond *bond)
{
    const integrals_species *species = method->model->structure.species.items;
    return (int64_t)integrals_tiles(&species[bond->orbital_species].basis) * TILE *
           species[bond->projector_species].potential.channels * method->parts * 2;
}

int weft_integrals_pair_size(const integrals_model *model, const integrals_pair *pair)
{
    return integrals_orbitals_of(model, pair->orbital_atom) *
           integrals_species_of(&model->structure, pair->projector_atom)->potential.channels;
}

bool weft_integrals_is_own_adjoint(const integrals_key *block)
{
    return block->parts[0] == block->parts[1] && !block->parts[2] && !block->parts[3] && !block->parts[4];
}

int weft_integrals_sum_columns(const integrals_method *method)
{
    return GRID_PROJECTORS * (method->uses_series ? method->series.knots : integrals_phase_width(method));
}

int64_t weft_integrals_basis_size(const integrals_method *method)
{
    return (int64_t)method->grids.count * method->rays * method->series.knots * integrals_phase_width(method);
}

static void join_grid(integrals_method *method, int species, const integrals_projector *projector)
{
    const double *mesh = method->model->structure.species.items[species].potential.mesh;
    WEFT_EACH (i, method->grids) {
        integrals_grid *grid = &method->grids.items[i];
        if (grid->species == species && grid->projectors[0]->points == projector->points &&
            !grid->projectors[1]) {
            grid->projectors[1] = projector;
            return;
        }
    }
    WEFT_PUSH(method->arena, method->grids,
              (integrals_grid){species, {projector}, mesh[0], mesh[projector->points - 1]});
}

static void list_grids(integrals_method *method)
{
    const integrals_structure *structure = &method->model->structure;
    WEFT_EACH (atom, structure->atoms) {
        const int species = structure->atoms.items[atom].species;
        const integrals_potential *potential = &structure->species.items[species].potential;
        const bool is_first = !atom || structure->atoms.items[atom - 1].species != species;
        for (int i = 0; is_first && i < potential->count; i++)
            join_grid(method, species, &potential->projectors[i]);
    }
}

static integrals_kind *kind_of(integrals_method *method, const integrals_basis *basis)
{
    WEFT_EACH (i, method->kinds)
        if (memcmp(method->kinds.items[i].basis->counts, basis->counts, sizeof basis->counts) == 0)
            return &method->kinds.items[i];
    WEFT_PUSH(method->arena, method->kinds, (integrals_kind){.basis = basis});
    return &method->kinds.items[method->kinds.count - 1];
}

/* Makes batches of one size, of at most `most` things but at least one. */
static void share_out(int count, double most, int *batch, int *batches)
{
    *batches = (int)ceil(count / fmax(1, floor(most)));
    *batch = (count + *batches - 1) / *batches;
}

static void list_tasks(integrals_method *method)
{
    WEFT_EACH (grid, method->grids)
        WEFT_EACH (i, method->lists.bonds) {
            const integrals_bond *bond = &method->lists.bonds.items[i];
            const integrals_basis *basis =
                &method->model->structure.species.items[bond->orbital_species].basis;
            if (bond->projector_species != method->grids.items[grid].species ||
                sqrt(integrals_dot(bond->offset, bond->offset)) >=
                    basis->radius + method->grids.items[grid].outer)
                continue;
            integrals_kind *kind = kind_of(method, basis);
            WEFT_PUSH(method->arena, kind->tasks, (integrals_task){i, grid});
        }
    WEFT_EACH (i, method->kinds) {
        integrals_kind *kind = &method->kinds.items[i];
        const double reals = (double)method->rays * kind->basis->orbitals *
                             (method->radii + weft_integrals_sum_columns(method));
        share_out(kind->tasks.count, task_batch_bytes / reals / (double)weft_type_size(method->real),
                  &kind->batch, &kind->batches);
        kind->first_task = method->task_rows;
        method->task_rows += kind->batch * kind->batches;
    }
}

static void count_elements(integrals_method *method)
{
    const integrals_lists *lists = &method->lists;
    method->panel_starts = WEFT_NEW(method->arena, int64_t, 2 * lists->bonds.count);
    WEFT_EACH (i, lists->bonds) {
        const int64_t size = weft_integrals_panel_size(method, &lists->bonds.items[i]);
        for (int side = 0; side < 2; side++) {
            method->panel_starts[2 * i + side] =
                lists->bonds.items[i].is_needed[side] ? method->all_panels : -1;
            method->all_panels += lists->bonds.items[i].is_needed[side] * size;
        }
        method->largest_panel = WEFT_MAX(method->largest_panel, size);
        method->term_size += size;
    }
    for (int i = 0; integrals_wants_pairs(method->model) && i < lists->pairs.count; i++)
        method->pair_elements += weft_integrals_pair_size(method->model, &lists->pairs.items[i]);
    WEFT_EACH (i, lists->blocks) {
        const integrals_key *block = integrals_block_key(lists, i);
        method->block_elements += (weft_integrals_is_own_adjoint(block) ? 1 : 2) *
                                  integrals_orbitals_of(method->model, block->parts[0]) *
                                  integrals_orbitals_of(method->model, block->parts[1]);
    }
}

static double widest_grid(const integrals_method *method)
{
    double radius = 0;
    WEFT_EACH (i, method->grids)
        radius = fmax(radius, method->grids.items[i].outer);
    return radius;
}

/* Compares rough counts of a core's cycles for one orbital on one ray, half of which lies inside it. */
static bool is_series_cheaper(const integrals_method *method)
{
    const double inside = method->radii / 2.0, sampling = 0.8 * inside, each_ray = 20;
    const double knots = method->series.knots, terms = method->series.term_count;
    const double steps = method->stepping == INTEGRALS_ALL_STEPS ? method->model->steps.count : 1e4;
    const double direct = steps * (sampling + inside * integrals_phase_width(method) / 4 + each_ray);
    const double expanding = 3.0 * method->parts / method->rays;
    return sampling + inside * knots / 4 + terms * (2 * knots + each_ray + steps * expanding) < direct;
}

static bool wants_series(integrals_method *method)
{
    /* A host code's own A is a little different from the rounded samples that describe its range. */
    const double widening = method->stepping == INTEGRALS_STEP_IN_RANGE ? 1.05 : 1;
    if (method->series_choice == INTEGRALS_NEVER || method->stepping == INTEGRALS_ANY_STEP ||
        !method->grids.count)
        return false;
    weft_series_enclose(method->model, widening, &method->series);
    if (!weft_series_choose_orders(method->arena, widest_grid(method), method->tolerance, &method->series))
        return false;
    const double reals =
        (double)method->series.term_count * (method->term_size + weft_integrals_basis_size(method));
    return reals * (double)weft_type_size(method->real) <= most_series_bytes &&
           (method->series_choice == INTEGRALS_ALWAYS || is_series_cheaper(method));
}

/* The converged rules grow with the phase across a projector, in radians. */
static weft_status choose_rules(integrals_method *method, weft_error *err)
{
    const integrals_model *model = method->model;
    const double most_turn = 50;
    double turn = 0;
    method->radii = model->radii;
    method->rays = model->rays;
    if (!model->is_converged)
        return WEFT_OK;
    WEFT_EACH (i, model->steps)
        turn = fmax(turn, sqrt(integrals_dot(model->steps.items[i].along, model->steps.items[i].along)));
    turn *= widest_grid(method);
    if (turn > most_turn)
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "%s: quadrature: \"converged\" needs |A| times a projector's radius to be at most %g, not %g",
            model->path, most_turn, turn);
    method->radii = 128 + 32 * (int)(turn / 16);
    method->rays = turn < 16 ? 2030 : 5810;
    return WEFT_OK;
}

weft_status weft_integrals_choose_method(integrals_method *method, weft_error *err)
{
    const integrals_model *model = method->model;
    method->tolerance = method->real == WEFT_F32 ? 1e-7 : model->is_converged ? 1e-8 : 1e-11;
    method->parts = model->wants[INTEGRALS_PR] || model->wants[INTEGRALS_J] ? 4 : 1;
    /* Wrapping leaves 2e-12 of a cell's edge as noise in each position. */
    WEFT_TRY(weft_integrals_list_pairs(method->arena, &model->structure, 6 * method->tolerance,
                                       &method->lists, err));
    if (integrals_wants_blocks(model))
        WEFT_TRY(weft_integrals_list_blocks(method->arena, &model->structure, &method->lists, err));
    count_elements(method);
    if (WEFT_MAX(method->all_panels, 2 * WEFT_MAX(method->pair_elements, method->block_elements)) >
        longest_axis)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: one step would have more than a billion matrix elements",
                         model->structure.path);
    list_grids(method);
    WEFT_TRY(choose_rules(method, err));
    method->uses_series = wants_series(method);
    method->terms = method->uses_series ? method->series.term_count : 1;
    list_tasks(method);

    const double step_reals =
        2.0 * (method->all_panels + method->parts * (method->pair_elements + method->block_elements));
    method->steps = method->stepping == INTEGRALS_ALL_STEPS ? model->steps.count : 1;
    share_out(method->steps,
              method->uses_series ? step_batch_bytes / step_reals / (double)weft_type_size(method->real) : 1,
              &method->batch, &method->batches);
    return WEFT_OK;
}
