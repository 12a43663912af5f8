/* core.deposit. Sums are 64-bit integers, so their order cannot matter. A first pass over the weights chooses
 * the power of two that they count in. */
#include "stages/core/deposit.h"

#include "stages/builder.h"

typedef struct {
    const weft_expansion *expansion;
    weft_builder *builder;
    weft_named_buffer grid;
    const char *weight;
    const char
        *places[3]; /* positions or displacements; "0" on the axes that the grid lacks, which come first */
    json_t *box;    /* of the particles, borrowed; NULL for a lattice */
    int is_linear, drops, aligns_origins;
} deposit_parts;

#define TEXT(...) weft_builder_text(parts->builder, __VA_ARGS__)
#define OWN(name) TEXT("%s%s", parts->expansion->prefix, (name))

static weft_status read_expression(const deposit_parts *parts, const weft_json *at, const char **out)
{
    if (!json_is_number(at->value))
        return weft_json_string(at, out, parts->expansion->err);
    *out = weft_builder_number(parts->builder, json_number_value(at->value));
    return WEFT_OK;
}

static weft_status read_choice(const deposit_parts *parts, const char *key, const char *usual,
                               const char *other, int *is_other)
{
    const weft_json at = weft_json_key(parts->expansion->node, key);
    return at.value
               ? weft_json_choice(&at, (const char *[]){usual, other, NULL}, is_other, parts->expansion->err)
               : WEFT_OK;
}

static weft_status refuse_keys(const deposit_parts *parts, const char *const *keys, const char *form)
{
    for (; *keys; keys++) {
        const weft_json at = weft_json_key(parts->expansion->node, *keys);
        if (at.value)
            return weft_fail_at(parts->expansion->err, &at, "does not go with \"%s\"", form);
    }
    return WEFT_OK;
}

static weft_status read_places(deposit_parts *parts, const weft_json *list)
{
    const size_t rank = (size_t)parts->grid.form.rank;
    size_t count;
    WEFT_TRY(weft_json_list(list, &count, parts->expansion->err));
    if (count != rank)
        return weft_fail_at(parts->expansion->err, list,
                            "expected one for each of the %zu axes of \"%s\", got %zu", rank,
                            parts->grid.name, count);
    for (size_t axis = 0; axis < rank; axis++) {
        const weft_json item = weft_json_item(list, axis);
        WEFT_TRY(read_expression(parts, &item, &parts->places[3 - rank + axis]));
    }
    return WEFT_OK;
}

static weft_status read_points(deposit_parts *parts, const weft_json *position)
{
    const weft_json box = weft_json_key(parts->expansion->node, "box"), first = weft_json_item(position, 0);
    int is_nearest = 0;
    WEFT_TRY(refuse_keys(parts, (const char *[]){"displacement", "align", NULL}, "position"));
    WEFT_TRY(read_choice(parts, "scheme", "linear", "nearest", &is_nearest));
    WEFT_TRY(read_choice(parts, "outside", "wrap", "drop", &parts->drops));
    WEFT_TRY(read_places(parts, position));
    parts->is_linear = !is_nearest;
    parts->box = box.value;
    if (parts->box)
        return WEFT_OK;
    weft_named_buffer particles;
    if (weft_expansion_buffer(parts->expansion, &first, &particles) != WEFT_OK)
        return weft_fail_at(parts->expansion->err, &first,
                            "this is no buffer's name, so the node needs a \"box\"");
    json_t *holder = weft_builder_append(parts->builder, parts->builder->texts, json_pack("{s[]}", "box"));
    for (int axis = 0; axis < particles.form.rank; axis++)
        weft_builder_span(parts->builder, holder, 0, particles.form.shape[axis]);
    parts->box = json_object_get(holder, "box");
    return WEFT_OK;
}

static weft_status check_lattice_buffer(const deposit_parts *parts, const weft_json *at, bool may_be_finer)
{
    weft_named_buffer buffer;
    WEFT_TRY(weft_expansion_buffer(parts->expansion, at, &buffer));
    bool fits = buffer.form.rank == 3 && !buffer.is_complex;
    for (int axis = 0; axis < 3; axis++)
        fits &= may_be_finer ? buffer.form.shape[axis] >= parts->grid.form.shape[axis]
                             : buffer.form.shape[axis] == parts->grid.form.shape[axis];
    return fits ? WEFT_OK
                : weft_fail_at(parts->expansion->err, at,
                               "\"%s\" must be real, and have %s cells as \"%s\" on each axis", buffer.name,
                               may_be_finer ? "at least as many" : "as many", parts->grid.name);
}

static weft_status read_lattice(deposit_parts *parts, const weft_json *displacement, const weft_json *weight)
{
    WEFT_TRY(refuse_keys(parts, (const char *[]){"box", "scheme", "outside", NULL}, "displacement"));
    WEFT_TRY(read_choice(parts, "align", "edges", "origins", &parts->aligns_origins));
    if (parts->grid.form.rank != 3)
        return weft_fail_at(parts->expansion->err, displacement,
                            "needs a grid of three axes; give \"position\" for \"%s\"", parts->grid.name);
    WEFT_TRY(read_places(parts, displacement));
    for (size_t axis = 0; axis < 3; axis++) {
        const weft_json item = weft_json_item(displacement, axis);
        WEFT_TRY(check_lattice_buffer(parts, &item, false));
    }
    return check_lattice_buffer(parts, weight, true);
}

static weft_status read_node(deposit_parts *parts)
{
    const weft_json *node = parts->expansion->node;
    const weft_json into = weft_json_key(node, "into"), weight = weft_json_key(node, "weight");
    const weft_json position = weft_json_key(node, "position"),
                    displacement = weft_json_key(node, "displacement");
    WEFT_TRY(weft_expansion_buffer(parts->expansion, &into, &parts->grid));
    const weft_array *form = &parts->grid.form;
    if (parts->grid.is_complex || form->rank < 1 || form->rank > 3 || !weft_array_count(form))
        return weft_fail_at(parts->expansion->err, &into,
                            "\"%s\" must be real, with one to three axes that have cells", parts->grid.name);
    if (weight.value)
        WEFT_TRY(read_expression(parts, &weight, &parts->weight));
    if (position.value)
        return read_points(parts, &position);
    if (displacement.value)
        return read_lattice(parts, &displacement, &weight);
    return weft_fail_at(parts->expansion->err, node,
                        "core.deposit needs the key \"position\" or \"displacement\"");
}

static json_t *over_particles(const deposit_parts *parts, json_t *node)
{
    if (parts->box)
        weft_builder_set(parts->builder, node, "box", json_incref(parts->box));
    return node;
}

static void add_unit(const deposit_parts *parts)
{
    weft_builder *builder = parts->builder;
    const char *name = parts->expansion->name, *sum = OWN("weight_sum"), *farthest = OWN("farthest");
    const weft_array scalar = {.type = parts->grid.form.type == WEFT_F32 ? WEFT_F32 : WEFT_F64};
    const char *most = scalar.type == WEFT_F32 ? "1e37" : "1e307",
               *least = scalar.type == WEFT_F32 ? "1e-37" : "1e-307";
    weft_builder_buffer(builder, sum, scalar);
    weft_builder_buffer(builder, farthest, scalar);
    weft_builder_buffer(builder, OWN("unit"), scalar);
    over_particles(parts, weft_builder_reduce(builder, TEXT("%s (weights)", name), "sum",
                                              TEXT("abs(%s)", parts->weight), sum));
    over_particles(parts, weft_builder_reduce(builder, TEXT("%s (places)", name), "max",
                                              TEXT("abs(%s) + abs(%s) + abs(%s)", parts->places[0],
                                                   parts->places[1], parts->places[2]),
                                              farthest));
    weft_builder_assert(builder, name, TEXT("%s < %s && %s < 1e9", sum, most, farthest),
                        "a particle's weight or place is not finite, or is too large to deposit");
    /* The 1.6 keeps round totals away from the steps, where the sum's own rounding would choose the unit. */
    weft_builder_map(builder, TEXT("%s (unit)", name), OWN("unit"),
                     TEXT("pow(2, floor(log(max(%s, %s)) / log(2) + 1.6))", sum, least));
}

static void add_particles(const deposit_parts *parts, const char *sums)
{
    weft_builder *builder = parts->builder;
    const weft_stage *step = parts->box ? &weft_stage_core_deposit_points : &weft_stage_core_deposit_lattice;
    const char *whole = parts->box ? "" : "[:, :, :]";
    json_t *node = over_particles(parts, weft_builder_node(builder, parts->expansion->name, step->name));
    weft_builder_define(builder, node, "buffers", "sums", TEXT("%s[:, :, :]", sums));
    weft_builder_define(builder, node, "buffers", "unit", OWN("unit"));
    weft_builder_define(builder, node, "buffers", "weight", TEXT("%s%s", parts->weight, whole));
    for (int axis = 0; axis < 3; axis++)
        weft_builder_define(builder, node, "buffers", TEXT("%c", "xyz"[axis]),
                            TEXT("%s%s", parts->places[axis], whole));
    if (parts->box) {
        weft_builder_define(builder, node, "params", "linear", parts->is_linear ? "1" : "0");
        weft_builder_define(builder, node, "params", "drops", parts->drops ? "1" : "0");
        return;
    }
    weft_builder_define(builder, node, "params", "origins", parts->aligns_origins ? "1" : "0");
    for (int axis = 0; axis < 3; axis++)
        weft_builder_span(builder, node, 0, (parts->grid.form.shape[axis] - 1) / weft_deposit_tile[axis] + 1);
}

static void add_nodes(const deposit_parts *parts)
{
    static const char *const indices[] = {"0, 0, i", "0, i, j", "i, j, k"};
    const int rank = parts->grid.form.rank;
    const char *name = parts->expansion->name, *sums = OWN("sums");
    weft_array form = {WEFT_I64, 3, {1, 1, 1}, NULL};
    for (int axis = 0; axis < rank; axis++)
        form.shape[3 - rank + axis] = parts->grid.form.shape[axis];
    weft_builder_buffer(parts->builder, sums, form);
    add_unit(parts);
    weft_builder_map(parts->builder, TEXT("%s (clear)", name), sums, "0");
    add_particles(parts, sums);
    weft_builder_map(parts->builder, TEXT("%s (result)", name), parts->grid.name,
                     TEXT("%s[%s] * pow(2, -61) * %s", sums, indices[rank - 1], OWN("unit")));
}

static weft_status expand(const weft_expansion *expansion)
{
    weft_builder builder = weft_builder_on(expansion->added, expansion->err);
    deposit_parts parts = {expansion, &builder, .weight = "1", .places = {"0", "0", "0"}};
    const weft_status status = read_node(&parts);
    if (status == WEFT_OK)
        add_nodes(&parts);
    const weft_status built = weft_builder_finish(&builder);
    return status == WEFT_OK ? built : status;
}

const weft_stage weft_stage_core_deposit = {
    .name = "core.deposit",
    .summary = "Adds up particles' weights on a grid or in a histogram, the same bits on any schedule",
    .ports = (const weft_port[]){{"into", "The grid, of one to three axes. Its earlier values are replaced",
                                  .mode = WEFT_WRITE},
                                 {0}},
    .params =
        (const weft_param[]){
            {"weight", "An expression; with \"displacement\", a buffer at least as fine as the grid", "1"},
            {"position", "An expression for each axis of the grid, in cells", "none"},
            {"box", "The particles, one for each cell of it", "the shape of the first position"},
            {"scheme", "\"linear\" for cloud-in-cell, or \"nearest\"", "linear"},
            {"outside", "\"wrap\" for a periodic grid, or \"drop\"", "wrap"},
            {"displacement",
             "In place of \"position\": three buffers of the grid's shape that move a lattice", "none"},
            {"align", "What that lattice shares with the grid: \"edges\" or \"origins\"", "edges"},
            {0},
        },
    .expand = expand,
};
