/* A `movie` probe: its box, its component and the steps that it shows. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "stages/fdtd/read/reader.h"

static weft_status read_shown(fdtd_reader *reader, const weft_json *at, fdtd_component *shown)
{
    static const char *const fields[] = {"electric", "magnetic", NULL};
    static const char *const components[] = {"x", "y", "z", "magnitude", NULL};
    const weft_json key = weft_json_key(at, "field");
    if (json_is_string(key.value) && strcasecmp(json_string_value(key.value), "currentDensity") == 0)
        return weft_fail_at(reader->err, &key, "a movie of \"currentDensity\" is not supported");
    int field;
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "field", fields, FDTD_E, &field));
    shown->field = (fdtd_field)field;
    return weft_fdtd_read_choice(reader, at, "component", components, FDTD_MAGNITUDE, &shown->axis);
}

static weft_status read_box(fdtd_reader *reader, const weft_json *at, fdtd_box *box)
{
    fdtd_interval interval;
    WEFT_TRY(weft_fdtd_read_only_interval(reader, at, &interval));
    const weft_json ids = weft_json_key(at, "elementIds");
    for (int axis = 0; axis < 3; axis++) {
        const int cells = reader->model->grid.axes[axis].cells, top = weft_fdtd_top(&interval, axis);
        if (top < 0 || interval.lo[axis] >= cells)
            return weft_fail_at(reader->err, &ids,
                                "the movie is outside the grid: its %c indices are %d to %d, not in 0 to %d",
                                'x' + axis, interval.lo[axis], top, cells - 1);
        box->lo[axis] = interval.lo[axis] > 0 ? interval.lo[axis] : 0;
        box->hi[axis] = top < cells ? top + 1 : cells;
    }
    return WEFT_OK;
}

/* How many of the steps 0, stride, 2 stride ... are before a time, or also at it. */
static int64_t count_strides_before(const fdtd_model *model, int64_t stride, double time, bool is_closed)
{
    int64_t before = 0, rest = (model->steps - 1) / stride + 1;
    while (before < rest) {
        const int64_t middle = (before + rest) / 2;
        const double at = (double)(middle * stride) * model->dt;
        if (at < time || (is_closed && at == time))
            before = middle + 1;
        else
            rest = middle;
    }
    return before;
}

static weft_status read_steps(fdtd_reader *reader, const weft_json *at, fdtd_movie *movie)
{
    const fdtd_model *model = reader->model;
    const weft_json domain = weft_json_key(at, "domain"), type_key = weft_json_key(&domain, "type");
    fdtd_domain_type type;
    WEFT_TRY(weft_fdtd_read_domain_type(reader, &domain, &type));
    if (type != FDTD_TIME)
        return weft_fail_at(reader->err, &type_key, "a movie in the frequency domain is not supported");

    fdtd_window window;
    WEFT_TRY(weft_fdtd_read_window(reader, &domain, FDTD_ALWAYS, &window));
    const int64_t skipped = count_strides_before(model, window.stride, window.first, false);
    movie->stride = window.stride;
    movie->first_step = skipped * window.stride;
    movie->frame_count = count_strides_before(model, window.stride, window.last, true) - skipped;

    const weft_json final = weft_json_key(&domain, "finalTime");
    if (movie->frame_count == 0)
        weft_fdtd_notify(reader, &domain, "the run ends at %g s, so the movie has no frames",
                         (double)(model->steps - 1) * model->dt);
    else if (json_number_value(final.value) == 0)
        weft_fdtd_notify(reader, &final, "not set, so the movie ends after one sampling period");
    return WEFT_OK;
}

weft_status weft_fdtd_read_movie(fdtd_reader *reader, const weft_json *at, fdtd_movie *movie)
{
    static const char *const tags[2][4] = {{"ExC", "EyC", "EzC", "ME"}, {"HxC", "HyC", "HzC", "MH"}};
    WEFT_TRY(read_shown(reader, at, &movie->shown));
    WEFT_TRY(read_box(reader, at, &movie->box));
    WEFT_TRY(read_steps(reader, at, movie));

    const int *lo = movie->box.lo, *hi = movie->box.hi;
    fdtd_place place;
    snprintf(place, sizeof place, "%s_%d_%d_%d__%d_%d_%d_time", tags[movie->shown.field][movie->shown.axis],
             lo[0], lo[1], lo[2], hi[0] - 1, hi[1] - 1, hi[2] - 1);
    WEFT_TRY(weft_fdtd_name_probe(reader, at, false, place, ".h5", movie->file_stem, movie->dataset));
    const weft_json name = weft_json_key(at, "name");
    if (strpbrk(movie->file_stem, ":|"))
        weft_fdtd_notify(reader, &name, "XDMF readers cannot open a file with : or | in its name, \"%s.h5\"",
                         movie->file_stem);
    return WEFT_OK;
}
