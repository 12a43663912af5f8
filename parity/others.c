/* Datasets that hold no numbers. */
#include <string.h>

#include "parity/values.h"

enum { LONGEST_QUOTE = 60, MOST_TEXTS = 1024 };

static bool has_varying_length(hid_t type)
{
    const H5T_class_t kind = H5Tget_class(type);
    bool varies = kind == H5T_VLEN || kind == H5T_REFERENCE || H5Tis_variable_str(type) > 0;
    const int parts = kind == H5T_COMPOUND ? H5Tget_nmembers(type) : kind == H5T_ARRAY;
    for (int n = 0; n < parts && !varies; n++) {
        const hid_t part = kind == H5T_ARRAY ? H5Tget_super(type) : H5Tget_member_type(type, (unsigned)n);
        varies = has_varying_length(part);
        weft_hdf5_release(part);
    }
    return varies;
}

static bool is_text(const weft_slab_side *side)
{
    return H5Tget_class(side->type) == H5T_STRING;
}

/* Texts end in a NUL, and records have no gaps. */
static hid_t create_memory_type(const weft_slab_side *side)
{
    const hid_t type = H5Tget_native_type(side->type, H5T_DIR_DEFAULT);
    if (H5Tget_class(type) == H5T_COMPOUND)
        H5Tpack(type);
    if (is_text(side) && !has_varying_length(type)) {
        H5Tset_size(type, H5Tget_size(type) + 1);
        H5Tset_strpad(type, H5T_STR_NULLTERM);
    }
    return type;
}

static const char *item_at(const weft_slab_side *side, int64_t cell)
{
    if (H5Tis_variable_str(side->memory_type) <= 0)
        return (const char *)side->slab + (size_t)cell * H5Tget_size(side->memory_type);
    const char *text = ((char *const *)side->slab)[cell];
    return text ? text : "";
}

static void compare_slab(weft_arena *arena, const weft_slabs *slabs, weft_difference *out)
{
    const weft_slab_side *sides = slabs->sides;
    for (int64_t cell = 0; cell < slabs->count && !out->remark; cell++) {
        const char *a = item_at(&sides[0], cell), *b = item_at(&sides[1], cell);
        if (is_text(sides) && strcmp(a, b) != 0)
            out->remark = weft_arena_format(
                arena, "the first text that differs is %s: \"%.*s\" against \"%.*s\"",
                weft_slabs_place(slabs, slabs->first + cell, arena), LONGEST_QUOTE, a, LONGEST_QUOTE, b);
        else if (!is_text(sides) && memcmp(a, b, H5Tget_size(sides->memory_type)) != 0)
            out->remark = weft_arena_format(arena, "the first record that differs is %s",
                                            weft_slabs_place(slabs, slabs->first + cell, arena));
    }
    for (const weft_slab_side *side = sides; side < sides + 2; side++)
        for (int64_t cell = 0; H5Tis_variable_str(side->memory_type) > 0 && cell < slabs->count; cell++)
            H5free_memory(((char **)side->slab)[cell]);
}

weft_status weft_compare_others(weft_arena *arena, weft_slabs *slabs, weft_difference *out, weft_error *err)
{
    weft_slab_side *sides = slabs->sides;
    size_t size = 1;
    for (int side = 0; side < 2; side++) {
        sides[side].memory_type = create_memory_type(&sides[side]);
        size = WEFT_MAX(size, H5Tget_size(sides[side].memory_type));
    }
    const bool are_texts = is_text(&sides[0]) && is_text(&sides[1]);
    slabs->most_cells = (int64_t)WEFT_MIN(WEFT_SLAB_BYTES / size, MOST_TEXTS);
    if (!are_texts && H5Tequal(sides[0].memory_type, sides[1].memory_type) <= 0)
        out->remark = "the types cannot be compared";
    else if (slabs->most_cells == 0 || (!are_texts && has_varying_length(sides[0].type)))
        out->remark = "values of this type cannot be compared";
    while (!out->remark && weft_slabs_are_left(slabs)) {
        WEFT_TRY(weft_slabs_next(slabs, err));
        compare_slab(arena, slabs, out);
    }
    out->verdict = out->remark ? WEFT_DIFFERENT : WEFT_IDENTICAL;
    return WEFT_OK;
}
