/* What the files of an FDTD run mean. Each is named STEM.fdtd_PROBE_TAG_WHERE and an ending; the tag tells
 * the quantity, and the ending tells a series from its spectra. */
#include "plot/read/fdtd.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "plot/read/grid.h"
#include "plot/read/table.h"

static const weft_quantity time_axis = {"Time", "s", .takes_prefix = true};

/* Series and spectra */

static void add_column(weft_figure *figure, weft_panel *panel, const char *name, const weft_table *table,
                       int column, double factor)
{
    weft_pen pen = weft_pen_start(figure, panel, name, table->row_count);
    for (int row = 0; row < table->row_count; row++)
        weft_pen_add(&pen, weft_table_cell(table, row, 0), factor * weft_table_cell(table, row, column));
}

/* Titles cannot be trusted for this, since a probe's name may have blanks. */
static const char *name_of_trace(const probe_file *file, int trace)
{
    static const char *const voltages[] = {"-E dl", "V+", "V-", "V+ - V-"};
    return trace == 0 ? file->quantity : file->is_wire ? voltages[trace - 1] : "incident";
}

static weft_panel *add_height_panel(weft_figure *figure, const probe_file *file, const char *name,
                                    const char *unit)
{
    weft_quantity value = {name, unit, .takes_prefix = true};
    if (file->kind == TRANSFER)
        value = (weft_quantity){weft_arena_format(figure->arena, "%s / source", name), .unit = "dB"};
    else if (file->kind == NORMALIZATION)
        value = (weft_quantity){"|Source|", .unit = "its unit × s"};
    else if (file->kind == SPECTRUM)
        value = (weft_quantity){weft_arena_format(figure->arena, "|%s|", name),
                                .unit = weft_arena_format(figure->arena, "%s per Hz", unit),
                                .takes_prefix = true};
    return weft_figure_add_panel(figure, WEFT_PANEL_CURVES,
                                 file->kind == SERIES ? time_axis : frequency_axis(file), value);
}

/* Whether a linear scale would flatten most of a spectrum. */
static bool spans_decades(const weft_panel *panel)
{
    double least = INFINITY, greatest = 0;
    WEFT_EACH (c, panel->curves) {
        WEFT_EACH (i, panel->curves.items[c]->points) {
            least = fmin(least, panel->curves.items[c]->points.items[i].y);
            greatest = fmax(greatest, panel->curves.items[c]->points.items[i].y);
        }
    }
    return least > 0 && greatest > 100 * least;
}

static weft_status read_traces(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                               weft_error *err)
{
    const probe_file *file = result->details;
    WEFT_TRY(weft_view_of_curves(view, false, err));
    const int width = file->kind == SERIES ? 1 : 2, most_traces = file->is_wire ? 5 : 2;
    weft_table table;
    WEFT_TRY(weft_table_read(figure->arena, result->path, 1 + width, &table, err));
    const int traces = (table.column_count - 1) / width;
    if (traces > most_traces || 1 + traces * width != table.column_count)
        return weft_fail(err, WEFT_BAD_INPUT, "line 2: no probe of this kind has %d columns",
                         table.column_count);

    weft_panel *panel = add_height_panel(figure, file, file->quantity, file->unit);
    for (int trace = 0; trace < traces; trace++) {
        if (file->is_wire && trace == 1)
            panel = add_height_panel(figure, file, "Voltage", "V");
        add_column(figure, panel, name_of_trace(file, trace), &table, 1 + trace * width, 1);
        panel->value.is_log = (file->kind == SPECTRUM || file->kind == NORMALIZATION) && spans_decades(panel);
    }
    if (file->kind == SERIES)
        return WEFT_OK;
    panel = weft_figure_add_panel(figure, WEFT_PANEL_CURVES, frequency_axis(file),
                                  (weft_quantity){"Phase", "degrees", .has_range = true, -190, 190});
    for (int trace = 0; trace < (file->is_wire ? 1 : traces); trace++)
        add_column(figure, panel, name_of_trace(file, trace), &table, 2 + trace * width, 1 / DEGREE);
    if (file->is_wire)
        panel->value.name = "Phase of the current";
    return WEFT_OK;
}

/* Movies */

static weft_status remark_on_time(const char *path, int64_t frame, weft_figure *figure, weft_error *err)
{
    weft_grid times;
    double time = 0;
    weft_status status = weft_grid_open(figure->arena, path, "Time", &times, err);
    if (status == WEFT_OK && (times.rank != 1 || times.shape[0] <= frame))
        status = weft_fail(err, WEFT_BAD_INPUT, "expected a time for each frame");
    if (status == WEFT_OK)
        status = weft_grid_read(&times, &frame, (int64_t[]){1}, &time, err);
    weft_grid_close(&times);
    if (status != WEFT_OK)
        weft_error_prefix(err, "Time: ");
    else if (time > 0) /* semba-fdtd leaves zeros */
        weft_figure_add_remark(figure, "t = %.5g ns", time * 1e9);
    return status;
}

static weft_status read_movie(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                              weft_error *err)
{
    const probe_file *file = result->details;
    weft_grid grid;
    int64_t frame = -1;
    weft_status status = weft_grid_open(figure->arena, result->path, "data", &grid, err);
    if (status == WEFT_OK && grid.rank != 4)
        status = weft_fail(err, WEFT_BAD_INPUT, "data: expected 4 axes, got %d", grid.rank);
    if (status == WEFT_OK) {
        grid.has_frames = true;
        grid.value = (weft_quantity){file->quantity, file->unit, .takes_prefix = true,
                                     .is_signed = !file->is_magnitude};
        for (int axis = 0; axis < 4; axis++) {
            grid.axis_names[axis] = (const char *[]){"frame", "z", "y", "x"}[axis];
            grid.first[axis] = axis ? WEFT_MAX(file->corner[3 - axis], 0) : 0;
        }
        status = weft_grid_add_panel(&grid, view, figure, &frame, err);
    }
    const bool has_time = status == WEFT_OK && frame >= 0 && H5Lexists(*grid.file, "Time", H5P_DEFAULT) > 0;
    weft_grid_close(&grid);
    return has_time ? remark_on_time(result->path, frame, figure, err) : status;
}

/* Names */

static bool read_tag(weft_arena *arena, const char *tag, probe_file *file)
{
    /* '?' stands for an axis. */
    static const struct {
        const char *tag, *quantity, *unit;
    } tags[] = {
        {"E?", "E", "V/m"},
        {"H?", "H", "A/m"},
        {"E?C", "E", "V/m"},
        {"H?C", "H", "A/m"},
        {"ME", "|E|", "V/m"},
        {"MH", "|H|", "A/m"},
        {"J?", "Current along ", "A"},
        {"LI", "Voltage", "V"},
        {"FF", "", ""},
        {"W?", "Current along ", "A"},
    };
    const bool has_axis = tag[0] && tag[1] && strchr("xyz", tag[1]);
    const char *general = has_axis ? weft_arena_format(arena, "%c?%s", tag[0], tag + 2) : tag;
    for (size_t i = 0; i < WEFT_COUNT(tags); i++) {
        if (strcmp(general, tags[i].tag) != 0)
            continue;
        file->is_wire = tag[0] == 'W';
        file->is_magnitude = tag[0] == 'M';
        file->quantity = file->is_wire
                             ? "Current"
                             : weft_arena_format(arena, "%s%.*s", tags[i].quantity, has_axis, tag + 1);
        file->unit = tags[i].unit;
        if (tag[0] == 'F')
            file->kind = FAR_FIELD;
        return true;
    }
    return false;
}

/* Cuts the ending off `name`, and reads what is left from the right, since a probe may be called anything. */
static bool read_name(weft_arena *arena, char *name, probe_file *file)
{
    static const struct {
        const char *text;
        file_kind kind;
    } endings[] = {{"_normalization_df.dat", NORMALIZATION},
                   {"_df.dat", SPECTRUM},
                   {"_tr.dat", TRANSFER},
                   {".dat", SERIES},
                   {"_time.h5", MOVIE}};
    size_t found = 0;
    while (found < WEFT_COUNT(endings) && !weft_path_has_suffix(name, endings[found].text))
        found++;
    if (found == WEFT_COUNT(endings))
        return false;
    file->kind = endings[found].kind;
    char *where = name + strlen(name) - strlen(endings[found].text);
    *where = '\0';
    while (where > name && strchr("0123456789_-s", where[-1]))
        where--;
    if (*where != '_')
        return false;
    *where = '\0';
    for (int axis = 0; axis < 3 && (axis == 0 || *where); axis++)
        file->corner[axis] = strtol(where + 1, &where, 10) % INT32_MAX;
    const char *tag = strrchr(name, '_');
    return tag && read_tag(arena, tag + 1, file);
}

/* The probes' tables in result.h5 hold the same numbers as the files, without their units. */
static void mark_repeats(weft_results *results)
{
    WEFT_EACH (i, results->list) {
        weft_plot_result *result = &results->list.items[i];
        const char *name = result->dataset ? basename(result->dataset) : "";
        result->is_repeat = strcmp(name, "time") == 0 || strncmp(name, "probe", strlen("probe")) == 0;
    }
}

weft_status weft_find_fdtd_files(weft_results *results, weft_error *err)
{
    (void)err;
    static const char stem_end[] = ".fdtd_";
    weft_arena *arena = results->arena;
    const char *angles =
        json_string_value(json_object_get(json_object_get(results->record, "params"), "farfield_angles"));
    weft_names taken = {0};
    WEFT_EACH (i, results->files) {
        const char *file_name = results->files.items[i], *stem = strcasestr(file_name, stem_end);
        probe_file *file = WEFT_NEW(arena, probe_file, 1);
        if (!stem || !read_name(arena, weft_arena_format(arena, "%s", stem), file))
            continue;
        file->has_log_frequencies = strstr(file_name, "_log_") != NULL;
        file->radians_per_angle = angles && strcmp(angles, "degrees") == 0 ? DEGREE : 1;

        /* Only a second case in the folder keeps its stem. */
        const char *start = stem + strlen(stem_end), *end = strrchr(file_name, '.');
        const char *name = weft_arena_format(arena, "%.*s", (int)(end - start), start);
        if (weft_names_find(&taken, name) >= 0)
            name = weft_arena_format(arena, "%.*s", (int)(end - file_name), file_name);
        weft_names_add(arena, &taken, name, i);
        WEFT_PUSH(
            arena, results->list,
            (weft_plot_result){.name = name,
                               .path = weft_arena_adopt(arena, weft_path_join(results->folder, file_name)),
                               .details = file,
                               .read = file->kind == MOVIE       ? read_movie
                                       : file->kind == FAR_FIELD ? weft_read_far_field
                                                                 : read_traces});
    }
    if (taken.count)
        mark_repeats(results);
    return WEFT_OK;
}
