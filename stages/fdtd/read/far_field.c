/* A `farField` probe: its box, angles and frequencies. Those are counted in f32, as semba-fdtd does, because
 * the number of rows depends on it. */
#include <stdio.h>
#include <string.h>

#include "stages/fdtd/far_faces.h"
#include "stages/fdtd/read/reader.h"

enum { MOST_ANGLES = 1 << 20, MOST_DIRECTIONS = 1 << 28 };

static weft_status read_box(fdtd_reader *reader, const weft_json *at, fdtd_interval *nodes)
{
    const weft_json ids = weft_json_key(at, "elementIds");
    WEFT_TRY(weft_fdtd_read_only_interval(reader, at, nodes));
    if (nodes->dimensions != 3)
        return weft_fail_at(reader->err, &ids, "a farField's interval must be a volume");
    for (int axis = 0; axis < 3; axis++) {
        nodes->hi[axis] = weft_fdtd_top(nodes, axis);
        const bool is_below = nodes->lo[axis] <= 0;
        if (is_below || nodes->hi[axis] >= reader->model->grid.axes[axis].cells)
            return weft_fail_at(reader->err, &ids,
                                "a farField box with a face on or beyond a wall is not supported: its %s %c "
                                "face is at node %d",
                                is_below ? "lower" : "upper", 'x' + axis,
                                is_below ? nodes->lo[axis] : nodes->hi[axis]);
    }
    for (int index = 0; index < FDTD_FAR_FACES; index++) {
        const fdtd_wave_face face = weft_fdtd_far_face(nodes, index).samples;
        if (weft_fdtd_box_count(face.box) > 0)
            WEFT_TRY(weft_fdtd_check_face_is_clear(reader, at, "farField", &face));
    }
    return WEFT_OK;
}

/* Stores the angles if there is room for them, and stops at one too many. */
static size_t sweep_angles(float initial, float final, float step, double *angles)
{
    size_t count = 0;
    for (float angle = initial - step; angle < final && count <= MOST_ANGLES; count++) {
        angle = fminf(angle + step, final);
        if (angles)
            angles[count] = angle;
    }
    return count;
}

static weft_status read_angles(fdtd_reader *reader, const weft_json *probe, const char *key,
                               fdtd_sweep *sweep)
{
    const weft_json at = weft_json_key(probe, key);
    double initial, final, step;
    WEFT_TRY(weft_json_object(&at, reader->err));
    WEFT_TRY(weft_fdtd_read_number(reader, &at, "initial", FDTD_ANY_SIGN, NAN, &initial));
    WEFT_TRY(weft_fdtd_read_number(reader, &at, "final", FDTD_ANY_SIGN, NAN, &final));
    WEFT_TRY(weft_fdtd_read_number(reader, &at, "step", FDTD_NOT_NEGATIVE, NAN, &step));
    sweep->count = step == 0 ? 1 : sweep_angles((float)initial, (float) final, (float)step, NULL);
    if (sweep->count == 0 && final < initial)
        return weft_fail_at(reader->err, &at, "has no angles, as final, %g, is below initial, %g", final,
                            initial);
    if (sweep->count == 0 || sweep->count > MOST_ANGLES)
        return weft_fail_at(reader->err, &at, "the step, %g, is too small; there may be at most %d angles",
                            step, MOST_ANGLES);

    sweep->values = weft_fdtd_allocate(reader, sweep->count, sizeof *sweep->values);
    if (!sweep->values)
        return WEFT_NO_MEMORY;
    if (step == 0)
        sweep->values[0] = (float)initial;
    else
        sweep_angles((float)initial, (float) final, (float)step, sweep->values);
    return WEFT_OK;
}

static double largest_angle(const fdtd_sweep *sweep)
{
    return fmax(fabs(sweep->values[0]), fabs(sweep->values[sweep->count - 1]));
}

static weft_status read_directions(fdtd_reader *reader, const weft_json *at, fdtd_far_field *far)
{
    WEFT_TRY(read_angles(reader, at, "theta", &far->theta));
    WEFT_TRY(read_angles(reader, at, "phi", &far->phi));
    if (far->theta.count * far->phi.count > MOST_DIRECTIONS)
        return weft_fail_at(reader->err, at, "theta and phi give more than %d directions", MOST_DIRECTIONS);
    const bool is_in_degrees = reader->has_angles_in_degrees;
    far->angle_unit = is_in_degrees ? M_PI / 180 : 1;
    const double largest = fmax(largest_angle(&far->theta), largest_angle(&far->phi));
    if (!is_in_degrees && largest > (float)(2 * M_PI))
        weft_fdtd_notify(reader, at,
                         "theta and phi are taken as radians, though one reaches %g; for degrees, use --set "
                         "farfield_angles=degrees",
                         largest);
    return WEFT_OK;
}

static weft_status read_frequencies(fdtd_reader *reader, const weft_json *domain, bool is_logarithmic,
                                    fdtd_sweep *sweep)
{
    fdtd_band band;
    WEFT_TRY(weft_fdtd_read_band(reader, domain, &band));
    const weft_json initial = weft_json_key(domain, "initialFrequency");
    if (is_logarithmic && band.lowest == 0)
        return weft_fail_at(reader->err, &initial,
                            "must be above 0 for a farField's logarithmic frequencies");
    sweep->count = (size_t)band.intervals + 1;
    sweep->values = weft_fdtd_allocate(reader, sweep->count, sizeof *sweep->values);
    if (!sweep->values)
        return WEFT_NO_MEMORY;
    for (size_t i = 0; i < sweep->count; i++)
        sweep->values[i] = is_logarithmic ? band.lowest * pow((double)band.highest / band.lowest,
                                                              (double)i / (double)sweep->count)
                                          : band.lowest + (float)i * band.step;
    return WEFT_OK;
}

static weft_status read_domain(fdtd_reader *reader, const weft_json *at, fdtd_far_field *far)
{
    static const char *const spacings[] = {"linear", "logarithmic", NULL};
    const weft_json domain = weft_json_key(at, "domain"), type_key = weft_json_key(&domain, "type");
    const weft_json file = weft_json_key(&domain, "magnitudeFile");
    fdtd_domain_type type;
    WEFT_TRY(weft_fdtd_read_domain_type(reader, &domain, &type));
    if (type == FDTD_TIME)
        return weft_fail_at(reader->err, &type_key, "must be \"frequency\" for a farField");
    if (file.value)
        return weft_fail_at(reader->err, &file,
                            "not supported for a farField, whose RCS is relative to the source's own file");
    fdtd_window window;
    WEFT_TRY(weft_fdtd_read_window(reader, &domain, FDTD_NEVER, &window));

    int is_logarithmic;
    WEFT_TRY(weft_fdtd_read_choice(reader, &domain, "frequencySpacing", spacings, 0, &is_logarithmic));
    const int *lo = far->nodes.lo, *hi = far->nodes.hi;
    fdtd_place place;
    snprintf(place, sizeof place, "FF_%d_%d_%d__%d_%d_%d", lo[0], lo[1], lo[2], hi[0], hi[1], hi[2]);
    WEFT_TRY(weft_fdtd_name_probe(reader, at, is_logarithmic, place, ".dat", far->file_stem, far->dataset));
    const bool is_named_log = strstr(far->file_stem, "_log_") != NULL;
    if (is_named_log && !is_logarithmic)
        weft_fdtd_notify(reader, &domain,
                         "frequencies are logarithmic, because the file's name holds \"_log_\"");
    return read_frequencies(reader, &domain, is_named_log, &far->frequencies);
}

static weft_status read_source(fdtd_reader *reader, const weft_json *at, fdtd_far_field *far)
{
    const weft_json sources = weft_json_key(&reader->root, "sources");
    if (json_array_size(sources.value) != 1)
        return weft_fail_at(reader->err, at,
                            "a farField needs exactly one entry in sources, and there are %zu",
                            json_array_size(sources.value));
    const weft_json source = weft_json_item(&sources, 0), file = weft_json_key(&source, "magnitudeFile");
    return weft_fdtd_read_magnitude(reader, &file, &far->magnitude);
}

static weft_status check_size(fdtd_reader *reader, const weft_json *at, const fdtd_far_field *far)
{
    const fdtd_far_layout layout = weft_fdtd_far_layout(far);
    const double real = (double)weft_type_size(reader->options->real);
    const double samples = (double)FDTD_FAR_FACES * layout.extents[0] * layout.extents[1];
    const double rows = (double)far->frequencies.count * (double)far->theta.count * (double)far->phi.count;
    const double sums = (3 * samples + 2 * (double)reader->model->steps) * layout.width;
    return weft_fdtd_check_size(reader, at, "the far field's sums and results",
                                real * (sums + 18 * rows) + 6 * sizeof(double) * rows);
}

weft_status weft_fdtd_read_far_field(fdtd_reader *reader, const weft_json *at, fdtd_far_field *far)
{
    far->index = at->index;
    WEFT_TRY(read_box(reader, at, &far->nodes));
    WEFT_TRY(read_source(reader, at, far));
    WEFT_TRY(read_domain(reader, at, far));
    WEFT_TRY(read_directions(reader, at, far));
    return check_size(reader, at, far);
}
