/* `background`, `materials` and `materialAssociations`. A material that nothing uses is not read. */
#include <stdlib.h>

#include "stages/fdtd/read/reader.h"

enum { PEC, PMC, ISOTROPIC, WIRE, TERMINAL, LUMPED, LAYERS };
static const char *const supported[] = {"pec",      "pmc",    "isotropic",           "wire",
                                        "terminal", "lumped", "multilayeredSurface", NULL};
static const char *const unsupported[] = {
    "shieldedMultiwire", "unshieldedMultiwire", "connector", "conformalPec", "thinSlot", NULL};

weft_status weft_fdtd_add_solid(fdtd_reader *reader, fdtd_interval interval, int medium,
                                fdtd_priority priority)
{
    fdtd_model *model = reader->model;
    WEFT_TRY(FDTD_MAKE_ROOM(reader, model->solids, model->solid_count));
    model->solids[model->solid_count] = (fdtd_solid){interval, medium, priority, model->solid_count};
    model->solid_count++;
    return WEFT_OK;
}

weft_status weft_fdtd_add_medium(fdtd_reader *reader, fdtd_medium medium, int *index)
{
    fdtd_model *model = reader->model;
    fdtd_medium *grown = reallocarray(model->media, model->medium_count + 1, sizeof *grown);
    if (!grown)
        return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");
    model->media = grown;
    *index = (int)model->medium_count++;
    grown[*index] = medium;
    return WEFT_OK;
}

static weft_status keep_intervals(fdtd_reader *reader, const weft_json *ids, int dimensions, const char *noun,
                                  fdtd_interval *intervals, size_t *count)
{
    const char *wanted = dimensions == 1 ? "lines" : "surfaces";
    size_t kept = 0, others = 0;
    for (size_t i = 0; i < *count; i++) {
        if (intervals[i].dimensions == dimensions)
            intervals[kept++] = intervals[i];
        else
            others += intervals[i].dimensions > 0;
    }
    *count = kept;
    if (others > 0 && kept == 0)
        return weft_fail_at(reader->err, ids, "%s lies on %s, and there are none here", noun, wanted);
    if (others > 0)
        weft_fdtd_notify(reader, ids, "%s lies on %s; the other intervals here are ignored", noun, wanted);
    return WEFT_OK;
}

weft_status weft_fdtd_read_intervals_of(fdtd_reader *reader, const weft_json *association, int dimensions,
                                        const char *noun, fdtd_interval **intervals, size_t *count)
{
    const weft_json ids = weft_json_key(association, "elementIds");
    size_t id_count = 0;
    *intervals = NULL;
    *count = 0;
    weft_status status = weft_json_list(&ids, &id_count, reader->err);
    for (size_t i = 0; i < id_count && status == WEFT_OK; i++) {
        const weft_json id = weft_json_item(&ids, i);
        status = weft_fdtd_read_intervals(reader, &id, FDTD_CELL, intervals, count);
    }
    if (status == WEFT_OK)
        status = keep_intervals(reader, &ids, dimensions, noun, *intervals, count);
    if (status != WEFT_OK)
        free(*intervals);
    return status;
}

static void note_unread_keys(const fdtd_reader *reader, const weft_json *at, const char *const *keys,
                             const char *rule)
{
    for (; *keys; keys++) {
        const weft_json member = weft_json_key(at, *keys);
        if (member.value)
            weft_fdtd_notify(reader, &member, "ignored: %s", rule);
    }
}

static weft_status read_background(fdtd_reader *reader, fdtd_medium *medium)
{
    const weft_json at = weft_json_key(&reader->root, "background");
    if (at.value)
        WEFT_TRY(weft_json_object(&at, reader->err));
    note_unread_keys(reader, &at,
                     (const char *[]){"relativePermittivity", "relativePermeability", "electricConductivity",
                                      "magneticConductivity", NULL},
                     "the background takes only absolutePermittivity and absolutePermeability");
    WEFT_TRY(weft_fdtd_read_number(reader, &at, "absolutePermittivity", FDTD_POSITIVE, FDTD_EPS0,
                                   &medium->permittivity));
    return weft_fdtd_read_number(reader, &at, "absolutePermeability", FDTD_POSITIVE, FDTD_MU0,
                                 &medium->permeability);
}

static weft_status read_medium(fdtd_reader *reader, const weft_json *at, int type, fdtd_medium *medium)
{
    const bool is_first_use = medium->permittivity == 0;
    *medium = reader->model->media[FDTD_BACKGROUND];
    medium->material_id = weft_fdtd_id_of(at);
    medium->is_pec = type == PEC;
    medium->is_pmc = type == PMC;
    if (type != ISOTROPIC)
        return WEFT_OK;

    if (is_first_use)
        note_unread_keys(reader, at, (const char *[]){"absolutePermittivity", "absolutePermeability", NULL},
                         "an isotropic material takes relativePermittivity and relativePermeability");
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

static bool holds_a_sample(const fdtd_grid *grid, const fdtd_interval *interval)
{
    for (int n = 0; n < 6; n++) {
        const fdtd_component component = {n < 3 ? FDTD_E : FDTD_H, n % 3};
        if (weft_fdtd_box_count(weft_fdtd_box_overlap(weft_fdtd_samples_in(interval, component),
                                                      weft_fdtd_samples_inside(grid, component))) > 0)
            return true;
    }
    return false;
}

/* The association's solids are those from `first` on. */
static void note_idle_association(const fdtd_reader *reader, const weft_json *at, size_t first)
{
    const fdtd_model *model = reader->model;
    for (size_t i = first; i < model->solid_count; i++)
        if (holds_a_sample(&model->grid, &model->solids[i].interval))
            return;
    if (first < model->solid_count)
        weft_fdtd_notify(reader, at, "its intervals are points or lie outside the grid, so it fills nothing");
}

static weft_status read_association(fdtd_reader *reader, const fdtd_catalogue *materials, const weft_json *at)
{
    WEFT_TRY(weft_json_object(at, reader->err));
    const weft_json material_id = weft_json_key(at, "materialId");
    weft_json material;
    WEFT_TRY(weft_fdtd_find_id(reader, materials, &material_id, &material));
    int type;
    WEFT_TRY(weft_fdtd_read_type(reader, &material, supported, unsupported, &type));
    if (type == WIRE)
        return weft_fdtd_read_wire(reader, materials, at, &material);
    if (type == LUMPED)
        return weft_fdtd_read_lumped(reader, at, &material);
    if (type == LAYERS)
        return weft_fdtd_read_layers(reader, at, &material);
    if (type == TERMINAL)
        return weft_fail_at(
            reader->err, &material_id,
            "a \"terminal\" fills nothing; name it in a wire's initialTerminalId or endTerminalId");

    const int medium = FDTD_FIRST_MATERIAL + (int)material.index;
    WEFT_TRY(read_medium(reader, &material, type, &reader->model->media[medium]));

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
        const size_t first = model->solid_count, lumped = model->lumped_count;
        WEFT_TRY(read_association(reader, materials, &association));
        if (model->lumped_count == lumped) /* those have a notice of their own */
            note_idle_association(reader, &association, first);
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
