/* Fits the kernels to one problem. Sizes and the places of tables become constants, and each feature that the
 * problem lacks is compiled out. Numbers stay in the tables, so new dimensions or cross sections compile
 * nothing. */
#include <math.h>
#include <string.h>

#include "stages/transport/compile/tables.h"

typedef struct {
    const char *type, *name;
    const void *rows;
    size_t size, count;
} table;

enum { TABLE_COUNT = 14, MANY_BOXES = 64 /* so that their rows overflow the first cache */ };

static void list_tables(const transport_tables *tables, table *out)
{
#define TABLE(type, name)                                                          \
    {                                                                              \
#type, #name, tables->name.items, sizeof(type), (size_t)tables->name.count \
    }
    const transport_windows *windows = &tables->model->windows;
    const table all[TABLE_COUNT] = {
        TABLE(box_row, boxes),
        TABLE(test_row, tests),
        TABLE(medium_row, media),
        TABLE(zone_row, zones),
        TABLE(hook_row, hooks),
        TABLE(split_row, splits),
        TABLE(leg_row, legs),
        TABLE(tally_row, tallies),
        TABLE(double, edges),
        TABLE(int, group_bins),
        TABLE(family_row, families),
        TABLE(source_row, sources),
        {"law_row", "laws", tables->laws.items, sizeof(law_row),
         (size_t)tables->laws.count << tables->law_bits},
        {"window_row", "windows", windows->rows, sizeof(window_row), (size_t)windows->count},
    };
    memcpy(out, all, sizeof all);
}

/* Rounded up, so that similar problems share a program. Every table is then whole cache lines. */
static size_t room_for(size_t count)
{
    size_t room = 64;
    while (room < count)
        room += WEFT_MIN(3 * room, (size_t)1 << 16);
    return room + 16;
}

size_t weft_transport_pack(const transport_tables *tables, char *out)
{
    table all[TABLE_COUNT];
    list_tables(tables, all);
    size_t used = 0;
    for (int n = 0; n < TABLE_COUNT; n++) {
        if (out && all[n].count > 0)
            memcpy(out + used, all[n].rows, all[n].count * all[n].size);
        used += room_for(all[n].count) * all[n].size;
    }
    if (out)
        memcpy(out + used, &tables->common, sizeof tables->common);
    return used + sizeof tables->common;
}

static void define(weft_text *text, const char *name, int value)
{
    weft_text_add(text, "#define %s %d\n", name, value);
}

static void define_geometry(weft_text *text, const transport_tables *tables)
{
    int box_axes = 0, square_axes = 0, cross_axes = 0, linear_axes = 0;
    bool has_tori = false, has_motion = false;
    WEFT_EACH (n, tables->splits)
        box_axes |= 1 << tables->splits.items[n].axis;
    WEFT_EACH (n, tables->tests) {
        const shape_row *shape = &tables->tests.items[n].shape;
        has_tori |= shape->is_torus;
        has_motion |= shape->first_leg > 0;
        for (int a = 0; a < 3 && !shape->is_torus; a++) {
            square_axes |= (shape->square[a] != 0) << a;
            cross_axes |= (shape->cross[a] != 0) << a;
            linear_axes |= (shape->linear[a] != 0) << a;
        }
    }
    weft_text_add(text, "#define PROBE %.0e\n", tables->probe);
    define(text, "BOX_AXES", box_axes);
    define(text, "SQUARE_AXES", square_axes);
    define(text, "CROSS_AXES", cross_axes);
    define(text, "LINEAR_AXES", linear_axes);
    define(text, "HAS_MANY_BOXES", tables->boxes.count > MANY_BOXES);
    define(text, "HAS_TESTS", tables->tests.count > 0);
    define(text, "HAS_TORI", has_tori);
    define(text, "HAS_MOVING_SURFACES", has_motion);
}

transport_hook_kinds weft_transport_hook_kinds(const transport_tables *tables)
{
    transport_hook_kinds has = {0};
    WEFT_EACH (n, tables->zones) {
        const zone_row *zone = &tables->zones.items[n];
        has.direct |= zone->walked > zone->direct;
        has.walked |= zone->marks > zone->walked;
        has.gates |= zone->end > zone->gates;
        for (int mark = zone->marks; mark < zone->gates; mark++) {
            has.currents |= tables->hooks.items[mark].tally >= 0;
            has.reflection |= tables->hooks.items[mark].tally == HOOK_REFLECT;
        }
    }
    return has;
}

static void define_tallies(weft_text *text, const transport_tables *tables)
{
    int axes = 0, most_scores = 1;
    bool is_uneven = false;
    WEFT_EACH (n, tables->tallies) {
        const tally_row *tally = &tables->tallies.items[n];
        for (int a = 0; a < TALLY_AXES; a++) {
            const axis_row *axis = &tally->axes[a];
            axes |= (axis->count > 1 || axis->low > -1e10 || axis->high < (a < 3 ? 1e10 : 1e90)) << a;
            is_uneven |= axis->width == 0;
        }
        if (tally->scores[0] < TRACK_SCORES)
            most_scores = WEFT_MAX(most_scores, tally->score_count);
    }
    for (int a = 0; a < 3; a++)
        is_uneven |= tables->model->windows.count > 0 && tables->common.window_axes[a].width == 0;
    const transport_hook_kinds has = weft_transport_hook_kinds(tables);
    define(text, "COPIES", tables->copies);
    define(text, "MOST_SCORES", most_scores);
    define(text, "WALKED_MASK", axes & ((1 << WALKED_AXES) - 1));
    define(text, "HAS_MU_BINS", axes >> AXIS_MU & 1);
    define(text, "HAS_AZIMUTH_BINS", axes >> AXIS_AZIMUTH & 1);
    define(text, "HAS_GROUP_BINS", tables->group_bins.count > tables->model->groups);
    define(text, "HAS_UNEVEN_BINS", is_uneven);
    define(text, "HAS_DIRECT_SCORES", has.direct);
    define(text, "HAS_WALKED_TALLIES", has.walked);
    define(text, "HAS_CURRENTS", has.currents);
    define(text, "HAS_GATES", has.gates);
    define(text, "HAS_REFLECTION", has.reflection);
}

static void define_physics(weft_text *text, const transport_tables *tables)
{
    const transport_model *model = tables->model;
    bool has_fission = false, has_multiplicity = false;
    WEFT_EACH (n, tables->media) {
        has_fission |= tables->media.items[n].response[SCORE_FISSION] > 0;
        has_multiplicity |= tables->media.items[n].nu_s != 1;
    }
    define(text, "GROUPS", model->groups);
    define(text, "LAW_BITS", tables->law_bits);
    define(text, "IS_EIGENVALUE", model->eigenmode_place != NULL);
    define(text, "HAS_FISSION", has_fission);
    define(text, "HAS_MULTIPLICITY", has_multiplicity);
    define(text, "HAS_DELAYED", tables->families.count > 0);
    define(text, "HAS_TIME", tables->has_time);
    define(text, "HAS_CENSUS", tables->step_ends.count > 1);
    define(text, "HAS_IMPLICIT_CAPTURE", model->has_implicit_capture);
    define(text, "HAS_ROULETTE", model->roulette.lower > 0);
    define(text, "HAS_WINDOWS", model->windows.count > 0);
}

const char *weft_transport_definitions(const transport_tables *tables)
{
    weft_text text = {.arena = &tables->model->arena};
    weft_text_add(&text,
                  "/* Generated for one transport problem. A set of axes is a mask, with bit 0 for x. */\n");
    define_geometry(&text, tables);
    define_tallies(&text, tables);
    define_physics(&text, tables);
    table all[TABLE_COUNT];
    list_tables(tables, all);
    weft_text_add(&text, "\ntypedef struct {\n");
    for (int n = 0; n < TABLE_COUNT; n++)
        weft_text_add(&text, "    %s %s[%zu];\n", all[n].type, all[n].name, room_for(all[n].count));
    weft_text_add(&text, "    common_row common;\n} problem;\n");
    return weft_text_string(&text);
}
