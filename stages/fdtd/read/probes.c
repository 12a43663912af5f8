/* `probes`: where each one lies, and the names of its files. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

#include "stages/fdtd/read/reader.h"

enum { MOST_TRACES = 10000000 };

static const char *const axis_names[] = {"x", "y", "z", NULL};

static weft_status allocate_traces(fdtd_reader *reader, fdtd_probe *probe, size_t count)
{
    probe->traces = weft_fdtd_allocate(reader, count, sizeof *probe->traces);
    probe->trace_count = probe->traces ? count : 0;
    return probe->traces ? WEFT_OK : WEFT_NO_MEMORY;
}

static weft_status refuse_outside(fdtd_reader *reader, const weft_json *at, int axis, int index)
{
    const weft_json ids = weft_json_key(at, "elementIds");
    return weft_fail_at(reader->err, &ids,
                        "the probe is outside the grid: its %s index is %d, not in 0 to %d", axis_names[axis],
                        index, reader->model->grid.axes[axis].cells);
}

static weft_status check_inside(fdtd_reader *reader, const weft_json *at, const fdtd_interval *interval)
{
    for (int axis = 0; axis < 3; axis++) {
        if (interval->lo[axis] < 0)
            return refuse_outside(reader, at, axis, interval->lo[axis]);
        if (interval->hi[axis] > reader->model->grid.axes[axis].cells)
            return refuse_outside(reader, at, axis, interval->hi[axis]);
    }
    return WEFT_OK;
}

static weft_status read_point(fdtd_reader *reader, const weft_json *at, fdtd_probe *probe)
{
    static const char *const fields[] = {"electric", "magnetic", NULL};
    int field;
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "field", fields, FDTD_E, &field));
    probe->field = (fdtd_field)field;
    probe->has_incident = reader->model->plane_wave_count > 0;
    WEFT_TRY(weft_fdtd_read_only_element(reader, at, FDTD_NODE, &probe->intervals, &probe->interval_count));
    WEFT_TRY(check_inside(reader, at, probe->intervals));

    const weft_json directions = weft_json_key(at, "directions");
    size_t count = 3;
    if (directions.value)
        WEFT_TRY(weft_json_list(&directions, &count, reader->err));
    if (count < 1 || count > 3)
        return weft_fail_at(reader->err, &directions, "expected one to three directions, got %zu", count);
    WEFT_TRY(allocate_traces(reader, probe, count));
    for (size_t i = 0; i < count; i++) {
        const weft_json direction = weft_json_item(&directions, i);
        probe->traces[i].axis = (int)i;
        if (directions.value)
            WEFT_TRY(weft_json_choice(&direction, axis_names, &probe->traces[i].axis, reader->err));
    }
    return WEFT_OK;
}

typedef struct {
    int asked_axis, axis, first, count;
} bulk_planes;

static weft_status find_planes(fdtd_reader *reader, const weft_json *at, const fdtd_interval *interval,
                               bulk_planes *planes)
{
    const bool has_own_axis = interval->dimensions == 1 || interval->dimensions == 2;
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "direction", axis_names, has_own_axis ? interval->axis : -1,
                                   &planes->asked_axis));
    const int axis = planes->axis = has_own_axis ? interval->axis : planes->asked_axis;
    const int last = MIN(weft_fdtd_top(interval, axis), reader->model->grid.axes[axis].cells - 1);
    planes->first = MAX(interval->lo[axis], 0);
    planes->count = MAX(last - planes->first, 0) + 1;
    return WEFT_OK;
}

static weft_status read_bulk_current(fdtd_reader *reader, const weft_json *at, fdtd_probe *probe)
{
    const fdtd_axis *axes = reader->model->grid.axes;
    WEFT_TRY(weft_fdtd_read_only_element(reader, at, FDTD_CELL, &probe->intervals, &probe->interval_count));
    const fdtd_interval *interval = probe->intervals;
    for (int axis = 0; axis < 3; axis++) {
        if (weft_fdtd_top(interval, axis) < 0)
            return refuse_outside(reader, at, axis, weft_fdtd_top(interval, axis));
        if (interval->lo[axis] > axes[axis].cells)
            return refuse_outside(reader, at, axis, interval->lo[axis]);
    }

    bulk_planes planes;
    WEFT_TRY(find_planes(reader, at, interval, &planes));
    const weft_json direction = weft_json_key(at, "direction");
    if (planes.axis != planes.asked_axis)
        weft_fdtd_notify(reader, &direction, "ignored, because the interval itself gives %s",
                         axis_names[planes.axis]);

    WEFT_TRY(allocate_traces(reader, probe, (size_t)planes.count));
    for (int n = 0; n < planes.count; n++)
        probe->traces[n] = (fdtd_trace){.axis = planes.axis, .plane = planes.first + n};
    return WEFT_OK;
}

static weft_status read_line(fdtd_reader *reader, const weft_json *at, fdtd_probe *probe)
{
    int field;
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "field", (const char *[]){"electric", NULL}, 0, &field));
    WEFT_TRY(
        weft_fdtd_read_only_element(reader, at, FDTD_POLYLINE, &probe->intervals, &probe->interval_count));
    size_t legs = 0;
    for (size_t i = 0; i < probe->interval_count; i++) {
        WEFT_TRY(check_inside(reader, at, &probe->intervals[i]));
        if (probe->intervals[i].dimensions == 1)
            probe->intervals[legs++] = probe->intervals[i];
    }
    probe->interval_count = legs;
    const weft_json ids = weft_json_key(at, "elementIds");
    if (legs == 0)
        return weft_fail_at(reader->err, &ids, "the polyline has no length");
    return allocate_traces(reader, probe, 1);
}

static void describe_place(const fdtd_wires *wires, const fdtd_probe *probe, const fdtd_trace *trace,
                           fdtd_place text)
{
    if (probe->type == FDTD_WIRE_PROBE) {
        const fdtd_wire_segment *segment = &wires->segments[probe->segment];
        snprintf(text, sizeof(fdtd_place), "W%s_%d_%d_%d_s%zu", axis_names[segment->axis], segment->cell[0],
                 segment->cell[1], segment->cell[2], segment->number);
        return;
    }
    const fdtd_interval *interval = probe->intervals;
    int lo[3], top[3];
    for (int axis = 0; axis < 3; axis++) {
        lo[axis] = interval->lo[axis];
        top[axis] = weft_fdtd_top(interval, axis);
    }
    if (probe->type == FDTD_POINT) {
        snprintf(text, sizeof(fdtd_place), "%c%s_%d_%d_%d", "EH"[probe->field], axis_names[trace->axis],
                 lo[0], lo[1], lo[2]);
    } else if (probe->type == FDTD_LINE) {
        const int *edge = interval->sign > 0 ? lo : top;
        snprintf(text, sizeof(fdtd_place), "LI_%d_%d_%d", edge[0], edge[1], edge[2]);
    } else {
        lo[trace->axis] = top[trace->axis] = trace->plane;
        snprintf(text, sizeof(fdtd_place), "J%s_%d_%d_%d__%d_%d_%d", axis_names[trace->axis], lo[0], lo[1],
                 lo[2], top[0], top[1], top[2]);
    }
}

/* The name without the blanks around it. */
static weft_status read_name(fdtd_reader *reader, const weft_json *at, const char **name, int *length)
{
    WEFT_TRY(weft_json_string(at, name, reader->err));
    *name += strspn(*name, " ");
    *length = 0;
    for (int i = 0; (*name)[i]; i++) {
        if ((*name)[i] == '/' || iscntrl((unsigned char)(*name)[i]))
            return weft_fail_at(
                reader->err, at,
                "becomes part of a file name, so it cannot hold \"/\" or a control character");
        if ((*name)[i] != ' ')
            *length = i + 1;
    }
    return WEFT_OK;
}

/* The probe's number keeps the name unique, whatever is lost of the user's text. */
static void name_dataset(char dataset[64], size_t number, const char *name, int length)
{
    snprintf(dataset, 64, "probe%zu_%.*s", number, MIN(length, 32), name);
    for (char *c = dataset; *c; c++)
        if (!isascii(*c) || !isalnum((unsigned char)*c))
            *c = '_';
}

weft_status weft_fdtd_name_probe(fdtd_reader *reader, const weft_json *at, bool is_logarithmic,
                                 const char *place, const char *ending, char stem[NAME_MAX + 1],
                                 char dataset[64])
{
    const weft_json key = weft_json_key(at, "name");
    const char *name;
    int length;
    WEFT_TRY(read_name(reader, &key, &name, &length));
    name_dataset(dataset, at->index, name, length);

    const char *input = basename(weft_document_path(reader->lowered->document));
    const int stem_length = (int)(strlen(input) - strlen(".json"));
    const int written = snprintf(stem, NAME_MAX + 1, "%.*s_%.*s%s_%s", stem_length, input, length, name,
                                 is_logarithmic ? "_log_" : "", place);
    if ((size_t)written + strlen("_normalization_df.dat") > NAME_MAX)
        return weft_fail_at(reader->err, &key, "too long to be part of a file name");
    const json_t *writer = json_object_get(reader->probe_files, stem);
    if (writer)
        return weft_fail_at(reader->err, &key, "probes[%lld] already writes a file named \"%s%s\"",
                            json_integer_value(writer), stem, ending);
    if (json_object_set_new_nocheck(reader->probe_files, stem, json_integer((json_int_t)at->index)))
        return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");
    return WEFT_OK;
}

static weft_status name_files(fdtd_reader *reader, const weft_json *at, bool is_logarithmic,
                              fdtd_probe *probe)
{
    for (fdtd_trace *trace = probe->traces; trace < probe->traces + probe->trace_count; trace++) {
        fdtd_place place;
        describe_place(&reader->model->wires, probe, trace, place);
        WEFT_TRY(weft_fdtd_name_probe(reader, at, is_logarithmic, place, ".dat", trace->file_stem,
                                      probe->dataset));
    }
    /* As in semba-fdtd, the file's name decides. */
    probe->is_logarithmic = strstr(probe->traces[0].file_stem, "_log_") != NULL;
    return WEFT_OK;
}

static weft_status read_probe(fdtd_reader *reader, const weft_json *at)
{
    enum { FAR_FIELD, MOVIE, FIRST_SERIES };
    static const char *const supported[] = {"farField", "movie", "point", "bulkCurrent",
                                            "line",     "wire",  NULL};
    static const char *const spacings[] = {"linear", "logarithmic", NULL};

    int type, is_logarithmic;
    WEFT_TRY(weft_json_object(at, reader->err));
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "type", supported, -1, &type));
    fdtd_model *model = reader->model;
    if (type == FAR_FIELD)
        return weft_fdtd_read_far_field(reader, at, &model->far_fields[model->far_field_count++]);
    if (type == MOVIE)
        return weft_fdtd_read_movie(reader, at, &model->movies[model->movie_count++]);

    fdtd_probe *probe = &model->probes[model->probe_count++];
    type -= FIRST_SERIES;
    probe->type = (fdtd_probe_type)type;
    if (type == FDTD_POINT)
        WEFT_TRY(read_point(reader, at, probe));
    else if (type == FDTD_BULK_CURRENT)
        WEFT_TRY(read_bulk_current(reader, at, probe));
    else if (type == FDTD_WIRE_PROBE)
        WEFT_TRY(weft_fdtd_read_wire_probe(reader, at, probe));
    else
        WEFT_TRY(read_line(reader, at, probe));

    const weft_json domain = weft_json_key(at, "domain");
    if (domain.value)
        WEFT_TRY(weft_json_object(&domain, reader->err));
    WEFT_TRY(weft_fdtd_read_choice(reader, &domain, "frequencySpacing", spacings, 0, &is_logarithmic));
    WEFT_TRY(name_files(reader, at, is_logarithmic, probe));
    WEFT_TRY(weft_fdtd_read_domain(reader, &domain, probe));
    if (probe->frequencies && probe->is_logarithmic && !is_logarithmic)
        weft_fdtd_notify(reader, &domain,
                         "frequencies are logarithmic, because the file's name holds \"_log_\"");
    return WEFT_OK;
}

static bool has_type(const weft_json *object, const char *type)
{
    const char *given = json_string_value(json_object_get(object->value, "type"));
    return given && strcasecmp(given, type) == 0;
}

/* What is malformed counts for little here, and is refused when the probe is read. */
static weft_status count_traces(fdtd_reader *reader, const weft_json *at, size_t *count)
{
    const json_t *directions = json_object_get(at->value, "directions");
    *count = !has_type(at, "point") ? 1 : directions ? MIN(json_array_size(directions), 3) : 3;
    if (!has_type(at, "bulkCurrent"))
        return WEFT_OK;
    fdtd_interval interval = {0};
    bulk_planes planes;
    WEFT_TRY(weft_fdtd_read_only_interval(reader, at, &interval));
    if (find_planes(reader, at, &interval, &planes) == WEFT_OK)
        *count = (size_t)planes.count;
    return WEFT_OK;
}

/* Before any probe has its lists of traces and frequencies. */
static weft_status check_totals(fdtd_reader *reader, const weft_json *list)
{
    size_t traces = 0, own;
    double spectral_values = 0;
    for (size_t i = 0; i < json_array_size(list->value); i++) {
        const weft_json at = weft_json_item(list, i), domain = weft_json_key(&at, "domain");
        const weft_json number = weft_json_key(&domain, "numberOfFrequencies");
        const double frequencies = json_number_value(number.value);
        WEFT_TRY(count_traces(reader, &at, &own));
        traces += own;
        if (traces > MOST_TRACES)
            return weft_fail_at(reader->err, &at, "with this one, the probes have more than %d traces",
                                MOST_TRACES);
        if (!(has_type(&domain, "frequency") || has_type(&domain, "timeFrequency")) ||
            frequencies > FDTD_MOST_FREQUENCIES)
            continue;
        spectral_values += (double)own * frequencies;
        WEFT_TRY(weft_fdtd_check_size(reader, &number, "the spectra", 64 * spectral_values));
    }
    return WEFT_OK;
}

weft_status weft_fdtd_read_probes(fdtd_reader *reader)
{
    fdtd_model *model = reader->model;
    const weft_json list = weft_json_key(&reader->root, "probes");
    size_t count;
    WEFT_TRY(weft_fdtd_read_optional_list(reader, &list, &count));
    WEFT_TRY(check_totals(reader, &list));
    model->probes = weft_fdtd_allocate(reader, count, sizeof *model->probes);
    model->far_fields = weft_fdtd_allocate(reader, count, sizeof *model->far_fields);
    model->movies = weft_fdtd_allocate(reader, count, sizeof *model->movies);
    if (!model->probes || !model->far_fields || !model->movies)
        return WEFT_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        const weft_json probe = weft_json_item(&list, i);
        WEFT_TRY(read_probe(reader, &probe));
    }
    return WEFT_OK;
}
