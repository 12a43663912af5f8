/* Meshes and tallies. */
#include <math.h>

#include "stages/transport/json/reader.h"

static const char *const score_names[] = {"flux",       "density",     "collision",   "capture", "fission",
                                          "current-in", "current-out", "current-net", NULL};
static const int scores[] = {SCORE_FLUX,    SCORE_DENSITY, SCORE_COLLISION, SCORE_CAPTURE,
                             SCORE_FISSION, SCORE_IN,      SCORE_OUT,       SCORE_NET};

static transport_grid read_mesh_axis(transport_model *model, const weft_json *at, bool is_uniform)
{
    static const double everywhere[] = {-1e10, 1e10};
    if (!at->value)
        return (transport_grid){.count = 1, .edges = everywhere};
    if (!is_uniform)
        return weft_transport_read_grid(model, at);
    double first = 0, step = 0;
    int count = 0;
    weft_transport_read_steps(model, at, &first, &step, &count);
    return weft_transport_even_grid(model, weft_transport_place(model, at), first, first + step * count,
                                    count);
}

static void read_mesh(transport_reader *reader, const weft_json *entry)
{
    transport_model *model = reader->model;
    weft_transport_keys(model, entry, TRANSPORT_WORDS("type", "x", "y", "z"));
    const weft_json type = weft_json_key(entry, "type");
    const bool is_uniform =
        weft_transport_choice(model, &type, TRANSPORT_WORDS("MeshStructured", "MeshUniform"));
    transport_mesh mesh;
    for (int a = 0; a < 3; a++) {
        const weft_json axis = weft_json_key(entry, weft_transport_axis_keys[a]);
        mesh.axes[a] = read_mesh_axis(model, &axis, is_uniform);
    }
    TRANSPORT_PUSH(reader->mesh_list, mesh);
}

static bool has_bin_without_group(const transport_grid *grid, int groups)
{
    for (int n = 0; n < grid->count; n++)
        if (ceil(fmax(weft_transport_edge(grid, n), 0)) >= fmin(weft_transport_edge(grid, n + 1), groups))
            return true;
    return false;
}

static transport_grid read_group_grid(transport_model *model, const weft_json *at)
{
    const transport_grid grid = weft_transport_read_grid(model, at);
    const bool has_empty_bin = has_bin_without_group(&grid, model->groups);
    if (has_empty_bin || (grid.count > 1 && weft_transport_edge(&grid, grid.count) > model->groups + 1))
        weft_transport_notify(
            model, weft_transport_place(model, at),
            TRANSPORT_TEXT("%s: the edges are on the group's index, 0 to %d, and are not energies",
                           has_empty_bin ? "a bin holds no group" : "the grid ends far beyond the last group",
                           model->groups - 1));
    return grid;
}

/* Values lie within `most` of 0. A grid may cover a part of that, or all of it with a margin. */
static void check_range(transport_model *model, const weft_json *at, const transport_grid *grid, double most,
                        const char *range)
{
    if (grid->count == 0)
        return;
    const double low = weft_transport_edge(grid, 0), high = weft_transport_edge(grid, grid->count);
    const double inner = 0.99 * most, outer = 1.01 * most;
    const bool is_shifted = (high > outer && low > -inner) || (low < -outer && high < inner);
    if (is_shifted || weft_transport_edge(grid, 1) < -most ||
        weft_transport_edge(grid, grid->count - 1) > most)
        weft_transport_notify(
            model, weft_transport_place(model, at),
            TRANSPORT_TEXT("the grid runs from %g to %g, but %s; nothing scores outside that", low, high,
                           range));
}

transport_grid weft_transport_read_energy(transport_model *model, const weft_json *owner)
{
    const weft_json at = weft_json_key(owner, "energy");
    if (!json_is_string(at.value))
        return read_group_grid(model, &at);
    weft_transport_choice(model, &at, TRANSPORT_WORDS("all_groups"));
    return weft_transport_even_grid(model, model->path, -0.5, model->groups - 0.5, model->groups);
}

int *weft_transport_group_bins(transport_model *model, transport_grid energy, int stride)
{
    if (energy.count == 0)
        return NULL;
    int *bins = TRANSPORT_NEW(int, model->groups);
    int edges_below = 0;
    for (int g = 0; g < model->groups; g++) {
        while (edges_below <= energy.count && weft_transport_edge(&energy, edges_below) <= g)
            edges_below++;
        bins[g] = edges_below == 0 || edges_below > energy.count ? -1 : (edges_below - 1) * stride;
    }
    return bins;
}

static void read_scores(transport_model *model, const weft_json *entry, transport_tally *tally)
{
    const weft_json list = weft_json_key(entry, "scores");
    for (size_t n = 0; n < weft_transport_length(model, &list); n++) {
        const weft_json item = weft_json_item(&list, n);
        const int choice = weft_transport_choice(model, &item, score_names);
        weft_transport_add_score(model, weft_transport_place(model, &item), tally, scores[choice],
                                 score_names[choice]);
    }
}

static void read_scope(transport_reader *reader, const weft_json *entry, transport_tally *tally)
{
    transport_model *model = reader->model;
    const weft_json mesh = weft_json_key(entry, "mesh"), cell = weft_json_key(entry, "cell");
    const weft_json surface = weft_json_key(entry, "surface");
    const bool is_current = tally->scores[0] >= TRACK_SCORES;
    if (is_current && mesh.value)
        TRANSPORT_REFUSE(&mesh, "a mesh goes with track scores only");
    if (!is_current && surface.value)
        TRANSPORT_REFUSE(&surface, "a surface goes with crossing scores only");
    if (is_current && !surface.value && !cell.value)
        TRANSPORT_REFUSE(entry, "crossing scores need a surface or a cell");
    for (int a = 0; a < 3 && mesh.value; a++)
        tally->grids[a] =
            reader->mesh_list.items[weft_transport_find(model, &mesh, &reader->meshes, "mesh")].axes[a];
    if (surface.value)
        tally->surface = weft_transport_find(model, &surface, &reader->surfaces, "surface");
    if (cell.value) {
        const transport_cell_bin only = {weft_transport_find(model, &cell, &reader->cells, "cell"), 0};
        TRANSPORT_PUSH(tally->cells, only);
    }
}

/* The datasets' axes are mu, azi, energy, time, x, y and z, less those of length 1. */
static void lay_out_bins(transport_model *model, transport_tally *tally)
{
    enum { ENERGY = -1 };
    static const int order[] = {AXIS_MU, AXIS_AZIMUTH, ENERGY, AXIS_TIME, 0, 1, 2};
    for (size_t n = WEFT_COUNT(order); n-- > 0;) {
        if (order[n] == ENERGY)
            tally->group_bins = weft_transport_group_bins(
                model, tally->energy,
                weft_transport_add_bins(model, tally, WEFT_MAX(tally->energy.count, 1)));
        else if (tally->grids[order[n]].count > 0)
            tally->strides[order[n]] = weft_transport_add_bins(model, tally, tally->grids[order[n]].count);
    }
    for (size_t n = 0; n < WEFT_COUNT(order); n++) {
        const int count = order[n] == ENERGY ? tally->energy.count : tally->grids[order[n]].count;
        if (count > 1)
            TRANSPORT_PUSH(tally->shape, count);
    }
}

static void read_tally(transport_reader *reader, const weft_json *entry)
{
    transport_model *model = reader->model;
    weft_transport_keys(model, entry,
                        TRANSPORT_WORDS("scores", "mesh", "cell", "surface", "time", "mu", "azi", "energy"));
    transport_tally tally = {
        .name = entry->key, .place = weft_transport_place(model, entry), .surface = -1, .bins = 1};
    read_scores(model, entry, &tally);
    read_scope(reader, entry, &tally);
    for (int axis = AXIS_TIME; axis < TALLY_AXES; axis++) {
        const weft_json grid = weft_json_key(entry, TRANSPORT_WORDS("time", "mu", "azi")[axis - AXIS_TIME]);
        tally.grids[axis] = weft_transport_read_grid(model, &grid);
        if (axis == AXIS_MU)
            check_range(model, &grid, &tally.grids[axis], 1, "mu is a cosine, from -1 to 1");
        if (axis == AXIS_AZIMUTH)
            check_range(model, &grid, &tally.grids[axis], M_PI, "azi is in radians, from -pi to pi");
    }
    tally.energy = weft_transport_read_energy(model, entry);
    lay_out_bins(model, &tally);
    TRANSPORT_PUSH(model->tallies, tally);
}

void weft_transport_read_tallies(transport_reader *reader)
{
    weft_transport_name_entries(reader, "meshes", &reader->meshes);
    weft_transport_read_entries(reader, "meshes", read_mesh);
    weft_transport_read_entries(reader, "tallies", read_tally);
}
