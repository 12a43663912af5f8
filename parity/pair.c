#include "parity/pair.h"

#include <string.h>

#include "base/text.h"

static weft_status read_form(weft_slab_side *side, weft_error *err)
{
    static const double most_cells = 0x1p40;
    const hid_t space = H5Dget_space(side->dataset);
    side->type = H5Dget_type(side->dataset);
    side->rank = H5Sget_simple_extent_type(space) == H5S_NULL
                     ? 1
                     : H5Sget_simple_extent_dims(space, side->shape, NULL);
    weft_hdf5_release(space);
    double cells = 1;
    for (int axis = 0; axis < side->rank; axis++)
        cells *= (double)side->shape[axis];
    if (side->rank < 0 || side->type < 0 || !(cells <= most_cells))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: is damaged, or has more than 2^40 values", side->source);
    return WEFT_OK;
}

static const char *name_shape(const weft_slab_side *side, weft_arena *arena)
{
    weft_text text = {.arena = arena};
    for (int axis = 0; axis < side->rank; axis++)
        weft_text_add(&text, "%s%llu", axis ? " x " : "", (unsigned long long)side->shape[axis]);
    return side->rank ? weft_text_string(&text) : "a scalar";
}

static bool have_one_shape(const weft_slab_side *sides)
{
    hsize_t kept[2][H5S_MAX_RANK];
    int ranks[2] = {0};
    for (int side = 0; side < 2; side++)
        for (int axis = 0; axis < sides[side].rank; axis++)
            if (sides[side].shape[axis] != 1)
                kept[side][ranks[side]++] = sides[side].shape[axis];
    return ranks[0] == ranks[1] && memcmp(kept[0], kept[1], (size_t)ranks[0] * sizeof(hsize_t)) == 0;
}

/* A run that went on for longer has more frames or rows, and the earlier ones can still be compared. */
static bool keep_common_rows(weft_slab_side *sides)
{
    const int rank = sides[0].rank;
    if (!rank || rank != sides[1].rank ||
        memcmp(sides[0].shape + 1, sides[1].shape + 1, (size_t)(rank - 1) * sizeof(hsize_t)) != 0)
        return false;
    sides[0].shape[0] = sides[1].shape[0] = WEFT_MIN(sides[0].shape[0], sides[1].shape[0]);
    return true;
}

static weft_status compare_values(weft_arena *arena, weft_slabs *slabs, const weft_comparison_rules *rules,
                                  weft_difference *out, weft_error *err)
{
    if (weft_holds_numbers(slabs->sides[0].type) && weft_holds_numbers(slabs->sides[1].type))
        return weft_compare_numbers(arena, slabs, rules, out, err);
    return weft_compare_others(arena, slabs, out, err);
}

weft_status weft_compare_pair(weft_arena *arena, weft_slabs *slabs, const weft_comparison_rules *rules,
                              weft_difference *out, weft_error *err)
{
    weft_slab_side *sides = slabs->sides;
    WEFT_TRY(read_form(&sides[0], err));
    WEFT_TRY(read_form(&sides[1], err));
    if (have_one_shape(sides))
        return compare_values(arena, slabs, rules, out, err);

    const char *shapes = weft_arena_format(arena, "the shape is %s against %s", name_shape(&sides[0], arena),
                                           name_shape(&sides[1], arena));
    if (!keep_common_rows(sides)) {
        out->verdict = WEFT_DIFFERENT;
        out->remark = shapes;
        return WEFT_OK;
    }
    WEFT_TRY(compare_values(arena, slabs, rules, out, err));
    out->remark = weft_arena_format(arena, "%s; %s in the first %llu%s%s", shapes,
                                    out->verdict == WEFT_DIFFERENT ? "they also differ" : "they agree",
                                    (unsigned long long)sides[0].shape[0], out->remark ? "; " : "",
                                    out->remark ? out->remark : "");
    if (!rules->is_common_enough)
        out->verdict = WEFT_DIFFERENT;
    return WEFT_OK;
}
