/* The datasets of result.h5. */
#include "stages/integrals/lower/lower.h"

static weft_array add_label(weft_builder *builder, const char *buffer, const char *dataset, weft_array form)
{
    json_t *entry = weft_builder_dataset(builder, json_object_get(builder->root, "outputs"), buffer, dataset);
    if (!form.shape[0]) {
        weft_builder_set(builder, entry, "shape", json_pack("[iI]", 0, (json_int_t)form.shape[1]));
        form.shape[0] = 1;
    }
    return weft_builder_table(builder, buffer, form);
}

static void add_atoms(weft_builder *builder, const integrals_structure *structure)
{
    const int count = structure->atoms.count;
    const weft_array positions =
        add_label(builder, "position", "atoms/position", INTEGRALS_FORM(WEFT_F64, count, 3));
    const weft_array orbitals = add_label(builder, "norb", "atoms/norb", INTEGRALS_FORM(WEFT_I32, count));
    const weft_array channels = add_label(builder, "nproj", "atoms/nproj", INTEGRALS_FORM(WEFT_I32, count));
    for (int atom = 0; atom < count; atom++) {
        weft_integrals_put_row(&positions, atom, 3, structure->atoms.items[atom].position);
        weft_table_put(&orbitals, atom, integrals_species_of(structure, atom)->basis.orbitals);
        weft_table_put(&channels, atom, integrals_species_of(structure, atom)->potential.channels);
    }
}

static void add_pair_keys(weft_builder *builder, const integrals_method *method)
{
    const int count = method->lists.pairs.count;
    const weft_array keys = add_label(builder, "pair_key", "pairs/key", INTEGRALS_FORM(WEFT_I32, count, 5));
    const weft_array offsets =
        add_label(builder, "pair_offset", "pairs/offset", INTEGRALS_FORM(WEFT_I64, count + 1));
    double offset = 0;
    for (int i = 0; i < count; i++) {
        const integrals_pair *pair = &method->lists.pairs.items[i];
        INTEGRALS_PUT_ROW(keys, i, pair->projector_atom, pair->orbital_atom, pair->cell[0], pair->cell[1],
                          pair->cell[2]);
        weft_table_put(&offsets, i + 1, offset += weft_integrals_pair_size(method->model, pair));
    }
}

/* Each block is followed by its adjoint. */
static void add_block_keys(weft_builder *builder, const integrals_method *method)
{
    const integrals_lists *lists = &method->lists;
    int count = 0, row = 0;
    WEFT_EACH (i, lists->blocks)
        count += 2 - weft_integrals_is_own_adjoint(integrals_block_key(lists, i));
    const weft_array keys = add_label(builder, "block_key", "blocks/key", INTEGRALS_FORM(WEFT_I32, count, 5));
    const weft_array offsets =
        add_label(builder, "block_offset", "blocks/offset", INTEGRALS_FORM(WEFT_I64, count + 1));
    double offset = 0;
    WEFT_EACH (i, lists->blocks) {
        const int64_t *key = integrals_block_key(lists, i)->parts;
        for (int side = 0; side < 2 - weft_integrals_is_own_adjoint(integrals_block_key(lists, i)); side++) {
            const int sign = side ? -1 : 1;
            INTEGRALS_PUT_ROW(keys, row, key[side], key[!side], sign * key[2], sign * key[3], sign * key[4]);
            offset +=
                integrals_orbitals_of(method->model, key[0]) * integrals_orbitals_of(method->model, key[1]);
            weft_table_put(&offsets, ++row, offset);
        }
    }
}

void weft_integrals_lower_labels(weft_builder *builder, const integrals_method *method)
{
    const integrals_model *model = method->model;
    const weft_array given = add_label(builder, "given_A", "A", INTEGRALS_FORM(WEFT_F64, method->steps, 3));
    const weft_array used =
        weft_builder_table(builder, "A", INTEGRALS_FORM(method->real, method->batch * method->batches, 3));
    for (int step = 0; step < method->steps; step++) {
        weft_integrals_put_row(&given, step, 3, model->steps.items[step].along);
        weft_integrals_put_row(&used, step, 3, model->steps.items[step].along);
    }
    add_atoms(builder, &model->structure);
    if (integrals_wants_pairs(model))
        add_pair_keys(builder, method);
    if (integrals_wants_blocks(model))
        add_block_keys(builder, method);
}

static void add_result(weft_builder *builder, const integrals_method *method, json_t *list,
                       integrals_output output)
{
    static const char *const names[] = {"P", "Pr", "H", "J"};
    const bool is_of_pairs = output == INTEGRALS_P || output == INTEGRALS_PR;
    const bool is_vector = output == INTEGRALS_PR || output == INTEGRALS_J;
    const json_int_t elements = is_of_pairs ? method->pair_elements : method->block_elements;
    const int64_t reals = WEFT_MAX(2 * elements, 1);
    weft_builder_buffer(builder, names[output],
                        is_vector ? INTEGRALS_FORM(method->real, method->batch, 3, reals)
                                  : INTEGRALS_FORM(method->real, method->batch, reals));
    json_t *entry = weft_builder_dataset(
        builder, list, names[output],
        weft_builder_text(builder, "%s/%s", is_of_pairs ? "pairs" : "blocks", names[output]));
    weft_builder_set(builder, entry, "shape",
                     is_vector ? json_pack("[iiIi]", method->batch, 3, elements, 2)
                               : json_pack("[iIi]", method->batch, elements, 2));
    if (method->batches > 1)
        weft_builder_set(
            builder, entry, "rows",
            json_sprintf("min(%d, %d - %d * batch)", method->batch, method->steps, method->batch));
}

void weft_integrals_lower_results(weft_builder *builder, const integrals_method *method)
{
    json_t *list = json_object_get(builder->root, "outputs");
    if (method->batches > 1)
        list =
            weft_builder_set(builder, weft_builder_node(builder, "write", "write"), "buffers", json_array());
    for (integrals_output output = INTEGRALS_P; output <= INTEGRALS_J; output++)
        if (method->model->wants[output])
            add_result(builder, method, list, output);
}
