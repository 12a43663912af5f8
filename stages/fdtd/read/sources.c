/* `sources`: plane waves and nodal sources. Generators belong to their wires. */
#include <stdlib.h>

#include "stages/fdtd/paint.h"
#include "stages/fdtd/read/reader.h"
#include "stages/fdtd/wave_box.h"

/* The device finds a row of a plane wave's waveform in f32, which counts exactly up to here. */
enum { MOST_WAVE_ROWS = 1 << 24 };

weft_status weft_fdtd_read_waveform(fdtd_reader *reader, const weft_json *source, size_t *index)
{
    const weft_json at = weft_json_key(source, "magnitudeFile");
    WEFT_TRY(weft_fdtd_read_magnitude(reader, &at, index));
    const fdtd_magnitude *magnitude = &reader->model->magnitudes[*index];
    if (magnitude->uneven_line && !reader->ignores_sampling_errors)
        return weft_fail_at(reader->err, &at,
                            "%s, line %zu: times are unevenly spaced, where the first two are %g s apart; "
                            "resample the file, or put -ignoresamplingerrors in general.additionalArguments",
                            json_string_value(at.value), magnitude->uneven_line, magnitude->spacing);
    if (fabs(magnitude->rows[0].time) > magnitude->spacing / 2)
        weft_fdtd_notify(reader, &at, "the first row of %s, at %g s, counts as time 0",
                         json_string_value(at.value), magnitude->rows[0].time);
    if (magnitude->peak == 0)
        weft_fdtd_notify(reader, &at, "every value of %s is 0", json_string_value(at.value));
    reader->model->source_peak = fmax(reader->model->source_peak, magnitude->peak);
    return WEFT_OK;
}

static weft_status keep_lines(fdtd_reader *reader, const weft_json *ids, fdtd_nodal_source *source)
{
    size_t lines = 0, wider = 0;
    for (size_t i = 0; i < source->line_count; i++) {
        const fdtd_interval interval = source->lines[i];
        wider += interval.dimensions > 1;
        if (interval.dimensions == 1) {
            source->lines[lines++] = interval;
            WEFT_TRY(weft_fdtd_add_solid(reader, interval, FDTD_VACUUM, FDTD_PRIORITY_LINE));
        }
    }
    source->line_count = lines;
    if (wider > 0 && lines == 0)
        return weft_fail_at(reader->err, ids, "a nodal source acts on lines, not on surfaces or volumes");
    if (wider > 0)
        weft_fdtd_notify(reader, ids, "a nodal source acts on lines; its surfaces and volumes are ignored");
    if (lines == 0)
        weft_fdtd_notify(reader, ids, "there is no line here, so the source does nothing");
    return WEFT_OK;
}

static weft_status read_nodal_source(fdtd_reader *reader, const weft_json *at, fdtd_nodal_source *source)
{
    int field, hardness;
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "field", (const char *[]){"current", NULL}, 0, &field));
    WEFT_TRY(
        weft_fdtd_read_choice(reader, at, "hardness", (const char *[]){"soft", "hard", NULL}, 0, &hardness));
    source->index = at->index;
    source->is_hard = hardness == 1;

    const weft_json ids = weft_json_key(at, "elementIds");
    size_t count;
    WEFT_TRY(weft_json_list(&ids, &count, reader->err));
    for (size_t i = 0; i < count; i++) {
        const weft_json id = weft_json_item(&ids, i);
        WEFT_TRY(weft_fdtd_read_intervals(reader, &id, FDTD_CELL, &source->lines, &source->line_count));
    }
    WEFT_TRY(keep_lines(reader, &ids, source));
    return weft_fdtd_read_waveform(reader, at, &source->magnitude);
}

static weft_status read_unit_vector(fdtd_reader *reader, const weft_json *at, double vector[3])
{
    double theta, phi;
    WEFT_TRY(weft_json_object(at, reader->err));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "theta", FDTD_ANY_SIGN, NAN, &theta));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "phi", FDTD_ANY_SIGN, NAN, &phi));
    vector[0] = sin(theta) * cos(phi);
    vector[1] = sin(theta) * sin(phi);
    vector[2] = cos(theta);
    return WEFT_OK;
}

static weft_status read_wave_box(fdtd_reader *reader, const weft_json *at, fdtd_plane_wave *wave)
{
    WEFT_TRY(weft_fdtd_read_only_interval(reader, at, &wave->box));
    const weft_json ids = weft_json_key(at, "elementIds");
    fdtd_wave_face faces[FDTD_MOST_WAVE_FACES];
    if (wave->box.dimensions != 3)
        return weft_fail_at(reader->err, &ids, "a plane wave's interval must be a volume");
    if (weft_fdtd_wave_faces(&reader->model->grid, wave, faces) == 0)
        return weft_fail_at(reader->err, &ids, "the plane wave's box has no face inside the grid");
    return WEFT_OK;
}

static weft_status read_plane_wave(fdtd_reader *reader, const weft_json *at, fdtd_plane_wave *wave)
{
    const weft_json direction = weft_json_key(at, "direction");
    const weft_json polarization = weft_json_key(at, "polarization");
    double *k = wave->direction, *e = wave->amplitude[FDTD_E];
    wave->index = at->index;
    WEFT_TRY(read_unit_vector(reader, &direction, k));
    WEFT_TRY(read_unit_vector(reader, &polarization, e));
    const double cosine = k[0] * e[0] + k[1] * e[1] + k[2] * e[2];
    if (fabs(cosine) >= 1e-4)
        return weft_fail_at(reader->err, &polarization,
                            "must be perpendicular to the direction, but the cosine between them is %g "
                            "(angles are in radians)",
                            cosine);
    for (int axis = 0; axis < 3; axis++) {
        const int a = (axis + 1) % 3, b = (axis + 2) % 3;
        wave->amplitude[FDTD_H][axis] = (k[a] * e[b] - k[b] * e[a]) / FDTD_Z0;
    }
    WEFT_TRY(read_wave_box(reader, at, wave));
    return weft_fdtd_read_waveform(reader, at, &wave->magnitude);
}

weft_status weft_fdtd_read_sources(fdtd_reader *reader)
{
    enum { PLANE_WAVE, NODAL_SOURCE, GENERATOR };
    static const char *const types[] = {"planewave", "nodalSource", "generator", NULL};

    fdtd_model *model = reader->model;
    const weft_json list = weft_json_key(&reader->root, "sources");
    size_t count;
    WEFT_TRY(weft_fdtd_read_optional_list(reader, &list, &count));
    model->nodal_sources = weft_fdtd_allocate(reader, count, sizeof *model->nodal_sources);
    model->plane_waves = weft_fdtd_allocate(reader, count, sizeof *model->plane_waves);
    if (!model->nodal_sources || !model->plane_waves)
        return WEFT_NO_MEMORY;

    for (size_t i = 0; i < count; i++) {
        const weft_json source = weft_json_item(&list, i);
        int type;
        WEFT_TRY(weft_json_object(&source, reader->err));
        WEFT_TRY(weft_fdtd_read_choice(reader, &source, "type", types, -1, &type));
        if (type == PLANE_WAVE)
            WEFT_TRY(read_plane_wave(reader, &source, &model->plane_waves[model->plane_wave_count++]));
        else if (type == GENERATOR)
            WEFT_TRY(weft_fdtd_read_generator(reader, &source));
        else
            WEFT_TRY(read_nodal_source(reader, &source, &model->nodal_sources[model->nodal_source_count++]));
    }
    return WEFT_OK;
}

/* Refuses a place on the face, away from the walls, where `depth` edges along the normal are all PEC. */
static weft_status check_edges(fdtd_reader *reader, const weft_json *owner, const char *type,
                               const fdtd_wave_face *face, int edge_axis, int depth)
{
    const fdtd_model *model = reader->model;
    const fdtd_component e = {FDTD_E, edge_axis};
    fdtd_box box = face->box;
    for (int axis = 0; axis < 3; axis++) {
        if (axis == face->e_axis && axis != edge_axis)
            box.hi[axis]++;
        if (axis != edge_axis) {
            box.lo[axis] += box.lo[axis] == 0;
            box.hi[axis] -= box.hi[axis] > model->grid.axes[axis].cells;
        }
    }
    fdtd_box painted = box;
    painted.lo[face->normal] -= depth - 1;
    int *media = weft_fdtd_paint(model, e, painted);
    if (!media)
        return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");

    weft_status status = WEFT_OK;
    for (int i = box.lo[0]; i < box.hi[0]; i++)
        for (int j = box.lo[1]; j < box.hi[1]; j++)
            for (int k = box.lo[2]; k < box.hi[2] && status == WEFT_OK; k++) {
                int first[3] = {i, j, k};
                first[face->normal] = painted.lo[face->normal];
                if (model->media[media[weft_fdtd_box_offset(&painted, i, j, k)]].is_pec &&
                    model->media[media[weft_fdtd_box_offset(&painted, first[0], first[1], first[2])]].is_pec)
                    status = weft_fail_at(
                        reader->err, owner, "PEC crosses the %s %c face of the %s box at node (%d, %d, %d)",
                        face->side == FDTD_LOWER ? "lower" : "upper", 'x' + face->normal, type, i, j, k);
            }
    free(media);
    return status;
}

weft_status weft_fdtd_check_face_is_clear(fdtd_reader *reader, const weft_json *owner, const char *type,
                                          const fdtd_wave_face *face)
{
    WEFT_TRY(check_edges(reader, owner, type, face, face->e_axis, 1));
    return check_edges(reader, owner, type, face, face->normal, 2);
}

weft_status weft_fdtd_check_plane_waves(fdtd_reader *reader)
{
    const fdtd_model *model = reader->model;
    const weft_json list = weft_json_key(&reader->root, "sources");
    size_t rows = 0;
    for (size_t w = 0; w < model->plane_wave_count; w++) {
        const fdtd_plane_wave *wave = &model->plane_waves[w];
        const weft_json source = weft_json_item(&list, wave->index);
        rows += model->magnitudes[wave->magnitude].count;
        if (rows > MOST_WAVE_ROWS)
            return weft_fail_at(reader->err, &source,
                                "the plane waves' magnitude files have more than %d rows", MOST_WAVE_ROWS);
        fdtd_wave_face faces[FDTD_MOST_WAVE_FACES];
        const int count = weft_fdtd_wave_faces(&model->grid, wave, faces);
        for (const fdtd_wave_face *face = faces; face < faces + count; face++)
            WEFT_TRY(weft_fdtd_check_face_is_clear(reader, &source, "planewave", face));
    }
    return WEFT_OK;
}
