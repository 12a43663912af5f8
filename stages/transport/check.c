/* The rules that involve several parts of an input, or that both kinds of input share. */
#include <math.h>

#include "stages/transport/model.h"

/* Bounds the memory and the time that laying out every instance of every universe takes. */
static const double most_tests = 5e6;

typedef struct {
    double tests; /* in all that it holds */
    int levels;   /* 0 before it is seen, and -1 while it is being measured */
} extent;

static extent measure_universe(transport_model *model, extent *known, int universe, int level);

static extent measure_fill(transport_model *model, extent *known, const transport_cell *cell, int level)
{
    if (cell->fill_kind == TRANSPORT_MATERIAL)
        return (extent){0};
    if (cell->fill_kind == TRANSPORT_UNIVERSE)
        return measure_universe(model, known, cell->fill, level + 1);
    const transport_lattice *lattice = &model->lattices.items[cell->fill];
    extent *all = &known[model->universes.count + cell->fill];
    if (all->levels > 0)
        return *all;
    extent sum = {0};
    for (int n = 0; n < lattice->count[0] * lattice->count[1] * lattice->count[2]; n++) {
        const extent one = measure_universe(model, known, lattice->universes[n], level + 1);
        sum = (extent){sum.tests + one.tests + 1, WEFT_MAX(sum.levels, one.levels)};
    }
    return *all = sum;
}

static extent measure_universe(transport_model *model, extent *known, int universe, int level)
{
    const transport_universe *self = &model->universes.items[universe];
    if (known[universe].levels < 0)
        weft_transport_refuse(model, self->place, "the universe contains itself");
    if (level + known[universe].levels > TRANSPORT_MOST_LEVELS)
        weft_transport_refuse(model, self->place, "more than %d universes inside one another",
                              TRANSPORT_MOST_LEVELS);
    if (known[universe].levels > 0)
        return known[universe];
    known[universe].levels = -1;
    extent sum = {0, 1};
    WEFT_EACH (n, self->cells) {
        const transport_cell *cell = &model->cells.items[self->cells.items[n]];
        const extent inside = measure_fill(model, known, cell, level);
        sum.tests += inside.tests + WEFT_MAX(cell->surfaces.count, 1);
        sum.levels = WEFT_MAX(sum.levels, inside.levels + 1);
    }
    return known[universe] = sum;
}

static void check_nesting(transport_model *model)
{
    extent *known = TRANSPORT_NEW(extent, model->universes.count + model->lattices.count);
    WEFT_EACH (n, model->universes)
        measure_universe(model, known, n, 0);
    const transport_universe *root = &model->universes.items[model->root];
    if (root->cells.count == 0)
        weft_transport_refuse(model, root->place, "the geometry has no cell");
    if (known[model->root].tests > most_tests)
        weft_transport_refuse(model, root->place,
                              "with every universe written out where it is used, the regions "
                              "and lattices have %.3g sides; the most is %.0f",
                              known[model->root].tests, most_tests);
}

static void mark_surfaces(const transport_cell *cell, bool *marks)
{
    WEFT_EACH (n, cell->surfaces)
        marks[cell->surfaces.items[n]] = true;
}

static void check_surfaces(transport_model *model)
{
    bool *is_used = TRANSPORT_NEW(bool, model->surfaces.count);
    bool *is_in_root = TRANSPORT_NEW(bool, model->surfaces.count);
    WEFT_EACH (n, model->cells)
        mark_surfaces(&model->cells.items[n], is_used);
    const weft_ints *root = &model->universes.items[model->root].cells;
    WEFT_EACH (n, *root)
        mark_surfaces(&model->cells.items[root->items[n]], is_in_root);
    WEFT_EACH (n, model->surfaces) {
        const transport_surface *surface = &model->surfaces.items[n];
        if (surface->boundary != TRANSPORT_OPEN && is_used[n] && !is_in_root[n])
            weft_transport_refuse(model, surface->place,
                                  "a boundary condition needs a surface of a cell of the "
                                  "root universe, and only nested cells use this one");
        if (surface->motion.count > 0 && surface->boundary == TRANSPORT_REFLECTIVE)
            weft_transport_refuse(model, surface->place, "a reflective surface cannot move");
        if (surface->motion.count > 0 && model->eigenmode_place)
            weft_transport_refuse(model, surface->place, "nothing can move in an eigenvalue run (eigenmode)");
    }
}

static bool is_all_zero(const double *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i] != 0)
            return false;
    return true;
}

/* Says whether the material is fissile. */
static bool check_fission(transport_model *model, const transport_material *material)
{
    const int groups = model->groups;
    bool has_yield = false;
    for (int g = 0; g < groups; g++) {
        if (material->fission[g] == 0)
            continue;
        has_yield |= weft_transport_nu(model, material, g) > 0;
        if (material->nu_p[g] > 0 && is_all_zero(material->chi_p + g * groups, groups))
            weft_transport_refuse(model, material->place,
                                  "fission in group %d needs a prompt spectrum (chi_p) "
                                  "that is not all zero",
                                  g);
        for (int j = 0; j < material->families; j++)
            if (material->nu_d[j * groups + g] > 0 && is_all_zero(material->chi_d + j * groups, groups))
                weft_transport_refuse(model, material->place,
                                      "delayed family %d needs a spectrum (chi_d) that "
                                      "is not all zero",
                                      j);
    }
    if (!has_yield && !is_all_zero(material->fission, groups))
        weft_transport_refuse(model, material->place, "there is fission but no nu (nu_p or nu_d)");
    return has_yield;
}

static void check_sources(transport_model *model)
{
    double odds = 0;
    WEFT_EACH (n, model->sources) {
        odds += model->sources.items[n].row.odds;
        if (model->sources.items[n].motion.count > 0 && model->eigenmode_place)
            weft_transport_refuse(model, model->sources.items[n].place,
                                  "nothing can move in an eigenvalue run (eigenmode)");
    }
    if (model->sources.count == 0)
        weft_transport_refuse(model, model->sources_place, "there is no source");
    if (!(odds > 0))
        weft_transport_refuse(model, model->sources_place, "the odds of the sources sum to 0");
}

static void check_tallies(transport_model *model)
{
    double bins = 0;
    WEFT_EACH (n, model->tallies) {
        const transport_tally *tally = &model->tallies.items[n];
        if (tally->score_count == 0)
            weft_transport_refuse(model, tally->place, "a tally needs at least one of the scores");
        if (model->eigenmode_place && tally->grids[AXIS_TIME].count > 0)
            weft_transport_refuse(model, tally->place, "an eigenvalue run (eigenmode) has no time bins");
        bins += (double)tally->bins * tally->score_count;
        if (bins > TRANSPORT_MOST_BINS)
            weft_transport_refuse(model, tally->place, "the tallies have more than %d bins in all",
                                  TRANSPORT_MOST_BINS);
    }
}

/* What the root universe holds, on any level. */
typedef struct {
    bool *universes, *lattices, *cells, *surfaces;
} contents;

static void mark_universe(const transport_model *model, int universe, const contents *held)
{
    if (held->universes[universe])
        return;
    held->universes[universe] = true;
    const weft_ints *cells = &model->universes.items[universe].cells;
    WEFT_EACH (n, *cells) {
        const transport_cell *cell = &model->cells.items[cells->items[n]];
        held->cells[cells->items[n]] = true;
        mark_surfaces(cell, held->surfaces);
        if (cell->fill_kind == TRANSPORT_UNIVERSE)
            mark_universe(model, cell->fill, held);
        if (cell->fill_kind != TRANSPORT_LATTICE || held->lattices[cell->fill])
            continue;
        held->lattices[cell->fill] = true;
        const transport_lattice *lattice = &model->lattices.items[cell->fill];
        for (int i = 0; i < lattice->count[0] * lattice->count[1] * lattice->count[2]; i++)
            mark_universe(model, lattice->universes[i], held);
    }
}

static void note_tallies_outside_the_geometry(transport_model *model)
{
    const contents held = {
        TRANSPORT_NEW(bool, model->universes.count), TRANSPORT_NEW(bool, model->lattices.count),
        TRANSPORT_NEW(bool, model->cells.count), TRANSPORT_NEW(bool, model->surfaces.count)};
    mark_universe(model, model->root, &held);
    WEFT_EACH (n, model->tallies) {
        const transport_tally *tally = &model->tallies.items[n];
        if (tally->surface >= 0 && !held.surfaces[tally->surface])
            weft_transport_notify(model, tally->place,
                                  "can never score: no cell of the geometry names its surface");
        WEFT_EACH (i, tally->cells) {
            const int cell = tally->cells.items[i].cell;
            if (held.cells[cell])
                continue;
            weft_transport_notify(
                model, tally->place,
                TRANSPORT_TEXT("can never score in a cell that the root universe does not hold (%s)",
                               model->cells.items[cell].place));
            break;
        }
    }
}

static void note_tallies_outside_the_run(transport_model *model)
{
    const transport_setting *boundary = &model->settings[TRANSPORT_TIME_BOUNDARY];
    double end = boundary->place ? boundary->real : INFINITY;
    WEFT_EACH (n, model->tallies) {
        const transport_grid *time = &model->tallies.items[n].grids[AXIS_TIME];
        if (time->count > 0)
            end = fmin(end, weft_transport_edge(time, time->count));
    }
    WEFT_EACH (n, model->tallies) {
        const transport_grid *time = &model->tallies.items[n].grids[AXIS_TIME];
        if (time->count > 0 && weft_transport_edge(time, time->count - 1) >= end)
            weft_transport_notify(model, model->tallies.items[n].place,
                                  TRANSPORT_TEXT("can never score after %g s, where time_boundary or another "
                                                 "tally's last time ends all particles",
                                                 end));
    }
}

static void check_mode(transport_model *model, bool is_fissile)
{
    const transport_setting *batches = &model->settings[TRANSPORT_BATCHES];
    const transport_setting *boundary = &model->settings[TRANSPORT_TIME_BOUNDARY];
    if (!model->eigenmode_place) {
        if (model->census.edges && batches->whole == 1)
            weft_transport_refuse(model, model->census_place, "a census needs an N_batch of at least 2");
        return;
    }
    if (model->census.edges)
        weft_transport_refuse(model, model->census_place, "an eigenvalue run (eigenmode) has no census");
    if (!is_fissile)
        weft_transport_refuse(model, model->eigenmode_place, "no cell holds a fissile material");
    if (batches->whole > 1)
        weft_transport_notify(model, batches->place, "has no effect: each active cycle is a batch");
    if (boundary->place)
        weft_transport_notify(model, boundary->place, "has no effect: an eigenvalue run ignores time");
}

void weft_transport_check(transport_model *model)
{
    bool *is_fissile = TRANSPORT_NEW(bool, model->materials.count), holds_fissile = false;
    WEFT_EACH (n, model->materials)
        is_fissile[n] = check_fission(model, &model->materials.items[n]);
    WEFT_EACH (n, model->cells)
        holds_fissile |=
            model->cells.items[n].fill_kind == TRANSPORT_MATERIAL && is_fissile[model->cells.items[n].fill];
    check_nesting(model);
    check_surfaces(model);
    check_sources(model);
    check_tallies(model);
    check_mode(model, holds_fissile);
    note_tallies_outside_the_geometry(model);
    note_tallies_outside_the_run(model);
}
