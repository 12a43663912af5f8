/* The tables that depend on the atoms, with their columns in the order of records.cl. */
#include "stages/integrals/lower/lower.h"

static void put_task(const integrals_method *method, const integrals_task *task, const weft_array *tasks,
                     const weft_array *spheres, int row)
{
    const integrals_structure *structure = &method->model->structure;
    const integrals_bond *bond = &method->lists.bonds.items[task->bond];
    const integrals_basis *basis = &structure->species.items[bond->orbital_species].basis;
    const integrals_projector *const *projectors = method->grids.items[task->grid].projectors;
    INTEGRALS_PUT_ROW(*tasks, row, task->grid,
                      weft_integrals_starts_of(structure, bond->orbital_species).functions, basis->points,
                      task->bond, projectors[0]->l, projectors[1] ? projectors[1]->l : -1,
                      projectors[0]->channel, projectors[1] ? projectors[1]->channel : 0);
    INTEGRALS_PUT_ROW(*spheres, row, bond->offset[0], bond->offset[1], bond->offset[2], basis->radius,
                      1 / basis->spacing);
}

static void add_tasks(weft_builder *builder, const integrals_method *method)
{
    const weft_array tasks =
        weft_builder_table(builder, "tasks", INTEGRALS_FORM(WEFT_I32, method->task_rows, TASK_COLUMNS));
    const weft_array spheres = weft_builder_table(
        builder, "spheres", INTEGRALS_FORM(method->real, method->task_rows, SPHERE_COLUMNS));
    WEFT_EACH (k, method->kinds) {
        const integrals_kind *kind = &method->kinds.items[k];
        WEFT_EACH (i, kind->tasks)
            put_task(method, &kind->tasks.items[i], &tasks, &spheres, kind->first_task + i);
        for (int idle = kind->tasks.count; idle < kind->batch * kind->batches; idle++)
            INTEGRALS_PUT_ROW(tasks, kind->first_task + idle, 0, 0, 0, 0, -1, -1, 0, 0);
    }
}

static void add_bonds(weft_builder *builder, const integrals_method *method)
{
    const integrals_structure *structure = &method->model->structure;
    const weft_array bonds = weft_builder_table(
        builder, "bonds", INTEGRALS_FORM(WEFT_I32, method->lists.bonds.count, BOND_COLUMNS));
    int64_t moments = 0;
    WEFT_EACH (i, method->lists.bonds) {
        const integrals_bond *bond = &method->lists.bonds.items[i];
        INTEGRALS_PUT_ROW(bonds, i, moments,
                          integrals_tiles(&structure->species.items[bond->orbital_species].basis),
                          structure->species.items[bond->projector_species].potential.channels,
                          weft_integrals_starts_of(structure, bond->orbital_species).orbitals,
                          weft_integrals_starts_of(structure, bond->projector_species).channels,
                          method->panel_starts[2 * i], method->panel_starts[2 * i + 1]);
        moments += method->terms * weft_integrals_panel_size(method, bond);
    }
}

static int64_t panel_of(const integrals_method *method, const integrals_pair *pair)
{
    return method->panel_starts[2 * pair->bond + pair->is_inverted];
}

static int channels_of(const integrals_method *method, const integrals_pair *pair)
{
    return integrals_species_of(&method->model->structure, pair->projector_atom)->potential.channels;
}

static void add_pairs(weft_builder *builder, const integrals_method *method)
{
    const int count = method->lists.pairs.count;
    const weft_array pairs =
        weft_builder_table(builder, "pairs", INTEGRALS_FORM(WEFT_I32, count, PAIR_COLUMNS));
    const weft_array centres = weft_builder_table(builder, "centres", INTEGRALS_FORM(method->real, count, 3));
    int64_t offset = 0;
    for (int i = 0; i < count; i++) {
        const integrals_pair *pair = &method->lists.pairs.items[i];
        INTEGRALS_PUT_ROW(pairs, i, panel_of(method, pair),
                          integrals_orbitals_of(method->model, pair->orbital_atom), channels_of(method, pair),
                          offset);
        weft_integrals_put_row(&centres, i, 3,
                               method->model->structure.atoms.items[pair->projector_atom].position);
        offset += weft_integrals_pair_size(method->model, pair);
    }
}

static void add_blocks(weft_builder *builder, const integrals_method *method)
{
    const integrals_lists *lists = &method->lists;
    const int count = lists->blocks.count, couple_count = lists->couple_starts[count];
    const weft_array blocks =
        weft_builder_table(builder, "blocks", INTEGRALS_FORM(WEFT_I32, count, BLOCK_COLUMNS));
    const weft_array couples =
        weft_builder_table(builder, "couples", INTEGRALS_FORM(WEFT_I32, couple_count, COUPLE_COLUMNS));
    int64_t offset = 0;
    for (int i = 0; i < count; i++) {
        const integrals_key *key = integrals_block_key(lists, i);
        const int height = integrals_orbitals_of(method->model, key->parts[0]);
        const int width = integrals_orbitals_of(method->model, key->parts[1]);
        const bool has_mirror = !weft_integrals_is_own_adjoint(key);
        INTEGRALS_PUT_ROW(blocks, i, lists->couple_starts[i], lists->couple_starts[i + 1], height, width,
                          offset, has_mirror ? offset + height * width : -1);
        offset += (1 + has_mirror) * height * width;
    }
    for (int i = 0; i < couple_count; i++) {
        const integrals_pair *left = &lists->pairs.items[lists->couples[i].left];
        const integrals_pair *right = &lists->pairs.items[lists->couples[i].right];
        INTEGRALS_PUT_ROW(couples, i, panel_of(method, left), panel_of(method, right),
                          channels_of(method, left));
    }
}

void weft_integrals_lower_lists(weft_builder *builder, const integrals_method *method)
{
    add_tasks(builder, method);
    add_bonds(builder, method);
    if (integrals_wants_pairs(method->model))
        add_pairs(builder, method);
    if (integrals_wants_blocks(method->model))
        add_blocks(builder, method);
}
