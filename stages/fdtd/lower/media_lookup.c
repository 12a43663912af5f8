#include "stages/fdtd/lower/media_lookup.h"

#include <stdlib.h>

static int compare_coefficients(const void *one, const void *other)
{
    const fdtd_coefficients *a = one, *b = other;
    if (a->decay != b->decay)
        return a->decay < b->decay ? -1 : 1;
    return (a->gain > b->gain) - (a->gain < b->gain);
}

/* Lists the distinct coefficients of the media whose entry is not 0, and sets each such entry to its place in
 * that list. */
static size_t list_distinct(const fdtd_model *model, fdtd_field field, int *entries, fdtd_coefficients *list)
{
    size_t used = 0, distinct = 0;
    for (int medium = 0; medium < (int)model->medium_count; medium++)
        if (entries[medium])
            list[used++] = weft_fdtd_coefficients(model, medium, field);
    qsort(list, used, sizeof *list, compare_coefficients);
    for (size_t i = 0; i < used; i++)
        if (i == 0 || compare_coefficients(&list[i], &list[distinct - 1]) != 0)
            list[distinct++] = list[i];

    for (int medium = 0; medium < (int)model->medium_count; medium++)
        if (entries[medium]) {
            const fdtd_coefficients own = weft_fdtd_coefficients(model, medium, field);
            const fdtd_coefficients *found =
                bsearch(&own, list, distinct, sizeof *list, compare_coefficients);
            entries[medium] = (int)(found - list);
        }
    return distinct;
}

static void add_tables(fdtd_builder *builder, fdtd_lookup *lookup, const fdtd_coefficients *list,
                       size_t count)
{
    const char *name = weft_fdtd_field_name(lookup->component);
    const weft_array form = {.type = builder->real, .rank = 1, .shape = {(int64_t)count}};
    const weft_type index_type = count <= UINT8_MAX + 1 ? WEFT_U8 : WEFT_I32;
    lookup->grid = weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_medium", name),
                                      weft_fdtd_box_form(index_type, builder->stored));
    lookup->decays = weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_decay", name), form);
    lookup->gains = weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_gain", name), form);
    for (size_t i = 0; i < count; i++) {
        weft_table_put(&lookup->decays, (int64_t)i, list[i].decay);
        weft_table_put(&lookup->gains, (int64_t)i, list[i].gain);
    }
}

static void fill_grid(const fdtd_builder *builder, const weft_array *grid, fdtd_box box, const int *media,
                      const int *entries)
{
    const int length = box.hi[2] - box.lo[2];
    for (int i = box.lo[0]; i < box.hi[0] && grid->data; i++)
        for (int j = box.lo[1]; j < box.hi[1]; j++, media += length) {
            const int64_t row = weft_fdtd_box_offset(&builder->stored, i, j, box.lo[2]);
            uint8_t *narrow = grid->data;
            int32_t *wide = grid->data;
            if (grid->type == WEFT_U8)
                for (int k = 0; k < length; k++)
                    narrow[row + k] = (uint8_t)entries[media[k]];
            else
                for (int k = 0; k < length; k++)
                    wide[row + k] = entries[media[k]];
        }
}

fdtd_lookup weft_fdtd_add_lookup(fdtd_builder *builder, fdtd_component component)
{
    const fdtd_model *model = builder->model;
    fdtd_lookup lookup = {
        .component = component,
        .everywhere = weft_fdtd_coefficients(model, FDTD_BACKGROUND, component.field),
    };
    const fdtd_box box = weft_fdtd_samples_updated(&model->grid, component);
    const int64_t samples = weft_fdtd_box_count(box);
    if (samples == 0 || weft_fdtd_is_all_background(model, component))
        return lookup;

    int *media = weft_builder_need(builder->graph, weft_fdtd_paint(model, component, box));
    int *entries = weft_builder_need(builder->graph, calloc(model->medium_count, sizeof *entries));
    fdtd_coefficients *list = weft_builder_need(builder->graph, calloc(model->medium_count, sizeof *list));
    if (media && entries && list) {
        for (int64_t i = 0; i < samples; i++)
            entries[media[i]] = 1;
        const size_t count = list_distinct(model, component.field, entries, list);
        lookup.everywhere = list[0];
        if (count > 1) {
            add_tables(builder, &lookup, list, count);
            fill_grid(builder, &lookup.grid, box, media, entries);
        }
    }
    free(list);
    free(entries);
    free(media);
    return lookup;
}

static double look_up(const weft_array *grid, const weft_array *table, int64_t offset)
{
    const int entry =
        grid->type == WEFT_U8 ? ((const uint8_t *)grid->data)[offset] : ((const int32_t *)grid->data)[offset];
    return weft_table_real(table, entry);
}

static const char *bind(const fdtd_builder *builder, const fdtd_lookup *lookup, const weft_array *table,
                        const char *quantity, fdtd_box box)
{
    const char *name = weft_fdtd_field_name(lookup->component);
    const double first = look_up(&lookup->grid, table,
                                 weft_fdtd_box_offset(&builder->stored, box.lo[0], box.lo[1], box.lo[2]));
    for (int i = box.lo[0]; i < box.hi[0]; i++)
        for (int j = box.lo[1]; j < box.hi[1]; j++) {
            const int64_t row = weft_fdtd_box_offset(&builder->stored, i, j, 0);
            for (int k = box.lo[2]; k < box.hi[2]; k++)
                if (look_up(&lookup->grid, table, row + k) != first)
                    return FDTD_TEXT(builder, "gather(%s_%s, %s_medium)", name, quantity, name);
        }
    return weft_builder_number(builder->graph, first);
}

const char *weft_fdtd_decay_in(const fdtd_builder *builder, const fdtd_lookup *lookup, fdtd_box box)
{
    return lookup->decays.data ? bind(builder, lookup, &lookup->decays, "decay", box)
                               : weft_builder_number(builder->graph, lookup->everywhere.decay);
}

const char *weft_fdtd_gain_in(const fdtd_builder *builder, const fdtd_lookup *lookup, fdtd_box box)
{
    return lookup->gains.data ? bind(builder, lookup, &lookup->gains, "gain", box)
                              : weft_builder_number(builder->graph, lookup->everywhere.gain);
}
