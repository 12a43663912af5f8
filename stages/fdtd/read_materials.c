/* `background`, `materials` and `materialAssociations`. A material that nothing uses is not read. */
#include <stdlib.h>

#include "stages/fdtd/reader.h"

enum { PEC, PMC, ISOTROPIC };
static const char *const supported[] = {"pec", "pmc", "isotropic", NULL};
static const char *const unsupported[] = {
    "wire",
    "terminal",
    "lumped",
    "multilayeredSurface",
    "shieldedMultiwire",
    "unshieldedMultiwire",
    "connector",
    "conformalPec",
    "thinSlot",
    NULL,
};

weft_status weft_fdtd_add_solid(fdtd_reader *reader, fdtd_interval interval, int medium,
                                fdtd_priority priority)
{
    fdtd_model *model = reader->model;
    if (model->solid_count == reader->solid_capacity) {
        const size_t capacity = 2 * reader->solid_capacity + 16;
        fdtd_solid *grown = reallocarray(model->solids, capacity, sizeof *grown);
        if (!grown)
            return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");
        model->solids = grown;
        reader->solid_capacity = capacity;
    }
    model->solids[model->solid_count] = (fdtd_solid){interval, medium, priority, model->solid_count};
    model->solid_count++;
    return WEFT_OK;
}

static weft_status read_background(fdtd_reader *reader, fdtd_medium *medium)
{
    const weft_json at = weft_json_key(&reader->root, "background");
    if (at.value)
        WEFT_TRY(weft_json_object(&at, reader->err));
    WEFT_TRY(weft_fdtd_read_number(reader, &at, "absolutePermittivity", FDTD_POSITIVE, FDTD_EPS0,
                                   &medium->permittivity));
    return weft_fdtd_read_number(reader, &at, "absolutePermeability", FDTD_POSITIVE, FDTD_MU0,
                                 &medium->permeability);
}

static weft_status read_medium(fdtd_reader *reader, const weft_json *at, fdtd_medium *medium)
{
    int type;
    WEFT_TRY(weft_fdtd_read_type(reader, at, supported, unsupported, &type));
    *medium = reader->model->media[FDTD_BACKGROUND];
    medium->is_pec = type == PEC;
    medium->is_pmc = type == PMC;
    if (type != ISOTROPIC)
        return WEFT_OK;

    double permittivity, permeability;
    WEFT_TRY(weft_fdtd_read_number(reader, at, "relativePermittivity", FDTD_POSITIVE, 1, &permittivity));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "relativePermeability", FDTD_POSITIVE, 1, &permeability));
    medium->permittivity = permittivity * FDTD_EPS0;
    medium->permeability = permeability * FDTD_MU0;
    WEFT_TRY(weft_fdtd_read_number(reader, at, "electricConductivity", FDTD_NOT_NEGATIVE, 0,
                                   &medium->conductivity[FDTD_E]));
    return weft_fdtd_read_number(reader, at, "magneticConductivity", FDTD_NOT_NEGATIVE, 0,
                                 &medium->conductivity[FDTD_H]);
}

static fdtd_priority priority_of(const fdtd_medium *medium, const fdtd_interval *interval)
{
    if (medium->is_pec || medium->is_pmc)
        return medium->is_pec ? FDTD_PRIORITY_PEC : FDTD_PRIORITY_PMC;
    if (interval->dimensions == 1)
        return FDTD_PRIORITY_LINE;
    return interval->dimensions == 2 ? FDTD_PRIORITY_SURFACE : FDTD_PRIORITY_VOLUME;
}

static weft_status fill_element(fdtd_reader *reader, const weft_json *id, int medium)
{
    fdtd_interval *intervals = NULL;
    size_t count = 0;
    weft_status status = weft_fdtd_read_intervals(reader, id, FDTD_CELL, &intervals, &count);
    for (size_t i = 0; i < count && status == WEFT_OK; i++)
        status = weft_fdtd_add_solid(reader, intervals[i], medium,
                                     priority_of(&reader->model->media[medium], &intervals[i]));
    free(intervals);
    return status;
}

static weft_status read_association(fdtd_reader *reader, const fdtd_catalogue *materials, const weft_json *at)
{
    WEFT_TRY(weft_json_object(at, reader->err));
    const weft_json material_id = weft_json_key(at, "materialId");
    weft_json material;
    WEFT_TRY(weft_fdtd_find_id(reader, materials, &material_id, &material));
    const int medium = FDTD_FIRST_MATERIAL + (int)material.index;
    WEFT_TRY(read_medium(reader, &material, &reader->model->media[medium]));

    const weft_json ids = weft_json_key(at, "elementIds");
    size_t count;
    WEFT_TRY(weft_json_list(&ids, &count, reader->err));
    for (size_t i = 0; i < count; i++) {
        const weft_json id = weft_json_item(&ids, i);
        WEFT_TRY(fill_element(reader, &id, medium));
    }
    return WEFT_OK;
}

static weft_status read_associations(fdtd_reader *reader, const fdtd_catalogue *materials)
{
    fdtd_model *model = reader->model;
    model->medium_count = FDTD_FIRST_MATERIAL + json_array_size(materials->list.value);
    model->media = weft_fdtd_allocate(reader, model->medium_count, sizeof *model->media);
    if (!model->media)
        return WEFT_NO_MEMORY;
    WEFT_TRY(read_background(reader, &model->media[FDTD_BACKGROUND]));
    model->media[FDTD_VACUUM] = (fdtd_medium){.permittivity = FDTD_EPS0, .permeability = FDTD_MU0};

    const weft_json list = weft_json_key(&reader->root, "materialAssociations");
    size_t count;
    WEFT_TRY(weft_fdtd_read_optional_list(reader, &list, &count));
    for (size_t i = 0; i < count; i++) {
        const weft_json association = weft_json_item(&list, i);
        WEFT_TRY(read_association(reader, materials, &association));
    }
    return WEFT_OK;
}

weft_status weft_fdtd_read_materials(fdtd_reader *reader)
{
    fdtd_catalogue materials;
    weft_status status =
        weft_fdtd_read_catalogue(reader, weft_json_key(&reader->root, "materials"), "material", &materials);
    if (status == WEFT_OK)
        status = read_associations(reader, &materials);
    json_decref(materials.positions);
    return status;
}
