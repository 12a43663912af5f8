#include "stages/fdtd/lower/patches.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_PATCHES = 24, /* beyond this, compiling a node for each costs more than reading a table */
    SEARCH_DEPTH = 256,
};

static fdtd_box enclose(fdtd_box one, fdtd_box other)
{
    for (int axis = 0; axis < 3; axis++) {
        one.lo[axis] = MIN(one.lo[axis], other.lo[axis]);
        one.hi[axis] = MAX(one.hi[axis], other.hi[axis]);
    }
    return one;
}

/* Finds an earlier patch that the one at `index` can join, or returns `index`. */
static size_t find_neighbour(const fdtd_patches *patches, size_t index)
{
    const fdtd_patch *patch = &patches->items[index];
    for (size_t i = index; i-- > 0 && index - i <= SEARCH_DEPTH;) {
        const fdtd_patch *other = &patches->items[i];
        if (weft_fdtd_box_count(weft_fdtd_box_overlap(patch->box, other->box)) > 0) {
            if (patches->later_replaces)
                break;
        } else if (other->weight == patch->weight &&
                   weft_fdtd_box_count(enclose(patch->box, other->box)) ==
                       weft_fdtd_box_count(patch->box) + weft_fdtd_box_count(other->box)) {
            return i;
        }
    }
    return index;
}

void weft_fdtd_patches_add(fdtd_builder *builder, fdtd_patches *patches, fdtd_box box, double weight)
{
    if (patches->count == patches->capacity) {
        const size_t capacity = 2 * patches->capacity + 16;
        fdtd_patch *grown =
            weft_builder_need(builder->graph, reallocarray(patches->items, capacity, sizeof *grown));
        if (!grown)
            return;
        patches->items = grown;
        patches->capacity = capacity;
    }
    fdtd_patch *items = patches->items;
    size_t index = patches->count++;
    items[index] = (fdtd_patch){box, weight};
    for (size_t into; (into = find_neighbour(patches, index)) != index;) {
        /* Where order does not matter, the joined patch goes last, from where it sees all the others. */
        const size_t dropped = patches->later_replaces ? index : into;
        items[into].box = items[index].box = enclose(items[into].box, items[index].box);
        patches->count--;
        memmove(&items[dropped], &items[dropped + 1], (patches->count - dropped) * sizeof *items);
        index = patches->later_replaces ? into : index - 1;
    }
}

void weft_fdtd_patches_finish(fdtd_builder *builder, fdtd_patches *patches, const char *table_name)
{
    if (patches->count <= MOST_PATCHES)
        return;
    fdtd_box all = patches->items[0].box;
    for (size_t p = 1; p < patches->count; p++)
        all = enclose(all, patches->items[p].box);
    const int64_t count = weft_fdtd_box_count(all);
    double *weights = weft_builder_need(builder->graph, calloc((size_t)count, sizeof *weights));
    if (!weights)
        return;

    for (const fdtd_patch *patch = patches->items; patch < patches->items + patches->count; patch++)
        for (int i = patch->box.lo[0]; i < patch->box.hi[0]; i++)
            for (int j = patch->box.lo[1]; j < patch->box.hi[1]; j++)
                for (int k = patch->box.lo[2]; k < patch->box.hi[2]; k++) {
                    double *weight = &weights[weft_fdtd_box_offset(&all, i, j, k)];
                    *weight = patch->weight + (patches->later_replaces ? 0 : *weight);
                }
    const weft_array table =
        weft_builder_table(builder->graph, table_name, weft_fdtd_box_form(builder->real, all));
    for (int64_t i = 0; i < count; i++)
        weft_table_put(&table, i, weights[i]);
    free(weights);

    patches->items[0].box = all;
    patches->count = 1;
    patches->table = weft_fdtd_box_view(builder, table_name, all);
}

const char *weft_fdtd_patch_weight(const fdtd_builder *builder, const fdtd_patches *patches, size_t index)
{
    return patches->table ? patches->table
                          : weft_builder_number(builder->graph, patches->items[index].weight);
}
