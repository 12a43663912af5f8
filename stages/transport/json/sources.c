#include <math.h>

#include "stages/transport/json/reader.h"

/* Leaves [start, length] as it is if the key is absent. */
static bool read_range(transport_model *model, const weft_json *source, const char *key, transport_sign sign,
                       double *range)
{
    const weft_json at = weft_json_key(source, key);
    if (!at.value)
        return false;
    const double *ends = weft_transport_array(model, &at, 1, (const int[]){2}, sign);
    if (ends[1] < ends[0])
        TRANSPORT_REFUSE(&at, "expected [low, high], got [%g, %g]", ends[0], ends[1]);
    range[0] = ends[0];
    range[1] = ends[1] - ends[0];
    return true;
}

static void read_place(transport_model *model, const weft_json *source, source_row *row)
{
    const double *position = weft_transport_vector(model, source, "position", 3, false);
    for (int a = 0; a < 3; a++) {
        row->place[a][0] = position[a];
        if (read_range(model, source, weft_transport_axis_keys[a], TRANSPORT_ANY_SIGN, row->place[a]) &&
            json_object_get(source->value, "position"))
            TRANSPORT_REFUSE(source, "give a position or a box (x, y, z), not both");
    }
}

static void read_direction(transport_model *model, const weft_json *source, source_row *row)
{
    const weft_json beam = weft_json_key(source, "direction"),
                    white = weft_json_key(source, "white_direction");
    const weft_json isotropic = weft_json_key(source, "isotropic"),
                    cosine = weft_json_key(source, "polar_cosine");
    const int kinds = weft_transport_flag(model, source, "isotropic") + !!beam.value + !!white.value;
    if (kinds > 1 || (kinds == 0 && isotropic.value))
        TRANSPORT_REFUSE(source, "give one of isotropic: true, direction and white_direction");
    const bool has_cosine = read_range(model, source, "polar_cosine", TRANSPORT_ANY_SIGN, row->cosine);
    const bool has_azimuth = read_range(model, source, "azimuthal", TRANSPORT_ANY_SIGN, row->turns);
    if ((has_cosine || has_azimuth) && !beam.value)
        TRANSPORT_REFUSE(source, "polar_cosine and azimuthal need a direction");
    if (row->cosine[0] < -1 || row->cosine[0] + row->cosine[1] > 1 + 1e-15)
        TRANSPORT_REFUSE(&cosine, "a cosine lies between -1 and 1");
    for (int n = 0; n < 2 && has_azimuth; n++)
        row->turns[n] /= 2 * acos(-1);
    if (beam.value && !has_cosine && !has_azimuth) {
        row->cosine[0] = 1;
        row->cosine[1] = 0;
    }
    row->is_white = white.value != NULL;
    const weft_json *pole = beam.value ? &beam : &white;
    if (pole->value)
        weft_transport_aim_source(model, weft_transport_place(model, pole),
                                  weft_transport_vector(model, source, pole->key, 3, true), row);
}

static void read_groups(transport_model *model, const weft_json *source, double *odds)
{
    const weft_json at = weft_json_key(source, "energy_group");
    if (!at.value)
        return;
    odds[0] = 0;
    if (!json_is_array(at.value)) {
        odds[weft_transport_integer(model, &at, 0, model->groups - 1)] = 1;
        return;
    }
    weft_transport_expect_length(model, &at, 2, "lists (the groups and their odds)");
    const weft_json groups = weft_json_item(&at, 0), shares = weft_json_item(&at, 1);
    const int count = (int)weft_transport_length(model, &groups);
    const double *given = weft_transport_array(model, &shares, 1, &count, TRANSPORT_NOT_NEGATIVE);
    double sum = 0;
    for (int n = 0; n < count; n++) {
        const weft_json group = weft_json_item(&groups, (size_t)n);
        odds[weft_transport_integer(model, &group, 0, model->groups - 1)] += given[n];
        sum += given[n];
    }
    if (sum == 0)
        TRANSPORT_REFUSE(&at, "the odds sum to 0");
}

static void read_source(transport_model *model, const weft_json *at)
{
    weft_transport_keys(model, at,
                        TRANSPORT_WORDS("position", "x", "y", "z", "isotropic", "direction",
                                        "white_direction", "polar_cosine", "azimuthal", "energy_group",
                                        "time", "probability", "move"));
    transport_source source = weft_transport_source(model, weft_transport_place(model, at));
    source.row.odds = weft_transport_number_at(model, at, "probability", TRANSPORT_NOT_NEGATIVE, 1);
    read_place(model, at, &source.row);
    read_direction(model, at, &source.row);
    read_groups(model, at, source.group_odds);
    if (json_is_array(json_object_get(at->value, "time")))
        read_range(model, at, "time", TRANSPORT_NOT_NEGATIVE, source.row.time);
    else
        source.row.time[0] = weft_transport_number_at(model, at, "time", TRANSPORT_NOT_NEGATIVE, 0);
    source.motion = weft_transport_read_motion(model, at);
    TRANSPORT_PUSH(model->sources, source);
}

void weft_transport_read_sources(transport_reader *reader)
{
    transport_model *model = reader->model;
    const weft_json list = weft_json_key(&reader->root, "sources");
    model->sources_place = weft_transport_place(model, &list);
    for (size_t n = 0; list.value && n < weft_transport_length(model, &list); n++) {
        const weft_json item = weft_json_item(&list, n);
        read_source(model, &item);
    }
}
