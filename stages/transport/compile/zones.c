/* What is inside one box: its tests, its zones, and the tallies and boundary conditions of each zone. */
#include <math.h>

#include "stages/transport/compile/geometry.h"

enum { MOST_BISECTIONS = 24, OUTSIDE = -1, SEVERAL_BINS = -2 };

typedef struct {
    transport_compiler *compiler;
    const transport_box *box;
    int first_zone;
    transport_outcome outcome; /* of the zone that is being added */
} box_writer;

static void add_hook(const box_writer *writer, int tally, int bin, int wall, int score)
{
    transport_model *model = writer->compiler->model;
    TRANSPORT_PUSH(writer->compiler->tables->hooks, (hook_row){tally, bin, wall, score});
}

static int bin_of_range(const transport_grid *grid, double low, double high)
{
    if (grid->count == 0 || (grid->count == 1 && grid->edges[0] <= -1e10 && grid->edges[1] >= 1e10))
        return 0;
    low += isfinite(low) ? weft_transport_tolerance(low) / 10 : 0;
    high -= isfinite(high) ? weft_transport_tolerance(high) / 10 : 0;
    if (high <= grid->edges[0] || low >= grid->edges[grid->count])
        return OUTSIDE;
    int bin = 0;
    for (int left = grid->count; left > 1; left -= left / 2)
        bin += grid->edges[bin + left / 2] <= low ? left / 2 : 0;
    return low >= grid->edges[bin] && high <= grid->edges[bin + 1] ? bin : SEVERAL_BINS;
}

/* The offset of the one bin that a track in the box can score in, whatever its place, direction and time. */
static int bin_of_box(const transport_tally *tally, const transport_box *box)
{
    bool is_one = true;
    int offset = 0;
    for (int a = 0; a < TALLY_AXES; a++) {
        const int bin = a < 3 ? bin_of_range(&tally->grids[a], box->low[a], box->high[a])
                        : tally->grids[a].count > 0 ? SEVERAL_BINS
                                                    : 0;
        if (bin == OUTSIDE)
            return OUTSIDE;
        is_one &= bin >= 0;
        offset += bin * tally->strides[a];
    }
    return is_one ? offset : SEVERAL_BINS;
}

static bool responds(const box_writer *writer, int score)
{
    const int groups = writer->compiler->model->groups;
    for (int g = 0; g < groups; g++)
        if (writer->compiler->tables->media.items[writer->outcome.material * groups + g].response[score] > 0)
            return true;
    return false;
}

static void add_direct(const box_writer *writer, int number, int first_bin)
{
    const transport_tally *tally = &writer->compiler->model->tallies.items[number];
    const int first_group = writer->compiler->tables->tallies.items[number].first_group;
    const int bin = tally->scores[0] < TRACK_SCORES ? bin_of_box(tally, writer->box) : OUTSIDE;
    for (int n = 0; n < tally->score_count && bin >= 0; n++)
        if (responds(writer, tally->scores[n]))
            add_hook(writer, first_group, first_bin + n * tally->bins + bin, 0, tally->scores[n]);
}

static void add_walked(const box_writer *writer, int number, int first_bin)
{
    const transport_tally *tally = &writer->compiler->model->tallies.items[number];
    if (tally->scores[0] >= TRACK_SCORES || bin_of_box(tally, writer->box) != SEVERAL_BINS)
        return;
    bool is_needed = false;
    for (int n = 0; n < tally->score_count; n++)
        is_needed |= responds(writer, tally->scores[n]);
    if (is_needed)
        add_hook(writer, number, first_bin, 0, 0);
}

/* The wall by which a particle leaves this side of the marked surface, or NO_WALL if the box has none. */
static int wall_of(const box_writer *writer, const transport_mark *mark, int side)
{
    const transport_placed_surface *surface = weft_transport_placed(writer->compiler, mark->placed);
    if (surface->shape >= TRANSPORT_AXIS_SHAPES)
        return FACES + 2 * mark->placed + side;
    const double face = (side ? writer->box->low : writer->box->high)[surface->shape];
    const bool is_face = fabs(face + surface->constant) <= 1.01 * weft_transport_tolerance(surface->constant);
    return is_face ? 2 * surface->shape + !side : NO_WALL;
}

/* A surface may be marked by several cells around the zone, and counts once. */
static void add_wall_hook(const box_writer *writer, int first, int tally, int wall, int score)
{
    const transport_tables *tables = writer->compiler->tables;
    for (int n = first; n < tables->hooks.count; n++)
        if (tables->hooks.items[n].tally == tally && tables->hooks.items[n].wall == wall)
            return;
    add_hook(writer, tally, tally >= 0 ? tables->first_bins[tally] : 0, wall, score);
}

/* `what` is a boundary condition's hook, a tally of a cell, or SURFACE_TALLIES. */
enum { SURFACE_TALLIES = -3 };

static void add_mark(const box_writer *writer, const transport_mark *mark, int side, int what, int first)
{
    const transport_model *model = writer->compiler->model;
    const int wall = wall_of(writer, mark, side);
    if (wall == NO_WALL)
        return;
    if (what == SURFACE_TALLIES) {
        const weft_ints *tallies = &writer->compiler->surface_tallies[mark->given];
        WEFT_EACH (n, *tallies)
            if (model->tallies.items[tallies->items[n]].cells.count == 0)
                add_wall_hook(writer, first, tallies->items[n], wall,
                              side == mark->is_swapped ? SCORE_OUT : SCORE_IN);
    } else if (what >= 0
                   ? model->tallies.items[what].surface == mark->given
                   : mark->boundary == (what == HOOK_VACUUM ? TRANSPORT_VACUUM : TRANSPORT_REFLECTIVE)) {
        add_wall_hook(writer, first, what, wall, 0);
    }
}

static void add_marks(const box_writer *writer, int what)
{
    const transport_compiler *compiler = writer->compiler;
    const int first = compiler->tables->hooks.count;
    for (int at = writer->outcome.instance; at >= 0; at = compiler->instances.items[at].outer)
        for (int n = compiler->instances.items[at].first_mark; n < compiler->instances.items[at].end_mark;
             n++)
            for (int side = 0; side < 2; side++)
                add_mark(writer, &compiler->marks.items[n], side, what, first);
}

/* The first gate says that the zone is in the cell, also if no wall of it is on the tally's surface. */
static void add_gates(const box_writer *writer, int number, int first_bin)
{
    const transport_tally *tally = &writer->compiler->model->tallies.items[number];
    if (tally->scores[0] < TRACK_SCORES)
        return;
    add_hook(writer, number, first_bin, tally->surface < 0 ? ANY_WALL : NO_WALL, 0);
    if (tally->surface >= 0)
        add_marks(writer, number);
}

/* Gives the position of the first hook that it adds. */
static int add_for_tallies(const box_writer *writer,
                           void (*add)(const box_writer *, int tally, int first_bin))
{
    const transport_compiler *compiler = writer->compiler;
    const int first = compiler->tables->hooks.count, *first_bins = compiler->tables->first_bins;
    WEFT_EACH (n, compiler->global_tallies)
        add(writer, compiler->global_tallies.items[n], first_bins[compiler->global_tallies.items[n]]);
    for (int at = writer->outcome.instance; at >= 0; at = compiler->instances.items[at].outer) {
        const int cell = compiler->instances.items[at].cell;
        WEFT_EACH (n, compiler->cell_tallies[cell]) {
            const int tally = compiler->cell_tallies[cell].items[n];
            add(writer, tally, first_bins[tally] + compiler->cell_bins[cell].items[n]);
        }
    }
    return first;
}

static int zone_of(box_writer *writer, int outcome)
{
    transport_compiler *compiler = writer->compiler;
    transport_model *model = compiler->model;
    transport_tables *tables = compiler->tables;
    if (outcome == 0 || compiler->zones[outcome] >= writer->first_zone)
        return compiler->zones[outcome];
    writer->outcome = ((const transport_outcome *)compiler->outcomes.items)[outcome];
    zone_row zone = {.material = writer->outcome.material};
    zone.direct = add_for_tallies(writer, add_direct);
    zone.walked = add_for_tallies(writer, add_walked);
    zone.marks = tables->hooks.count;
    /* A reflection scores nothing, and a vacuum ends the particle. */
    add_marks(writer, HOOK_REFLECT);
    add_marks(writer, SURFACE_TALLIES);
    add_marks(writer, HOOK_VACUUM);
    zone.gates = add_for_tallies(writer, add_gates);
    zone.end = tables->hooks.count;
    TRANSPORT_PUSH(tables->zones, zone);
    return compiler->zones[outcome] = tables->zones.count - 1;
}

static int add_test(const box_writer *writer, int surface, const int *next)
{
    transport_compiler *compiler = writer->compiler;
    transport_model *model = compiler->model;
    const transport_placed_surface *placed = weft_transport_placed(compiler, surface);
    TRANSPORT_PUSH(compiler->tables->tests, (test_row){placed->constant,
                                                       {next[0], next[1]},
                                                       surface,
                                                       compiler->leads[surface],
                                                       *weft_transport_shape(compiler, placed->shape)});
    return compiler->tables->tests.count - 1;
}

/* Gives the first step. */
static int add_as_it_is(box_writer *writer, transport_program program)
{
    const transport_branch *branches = weft_transport_branches(writer->compiler, program);
    const int first = writer->compiler->tables->tests.count;
    for (int n = 0; n < program.count; n++) {
        int next[2];
        for (int side = 0; side < 2; side++) {
            const int target = branches[n].next[side];
            next[side] = target < 0 ? ~zone_of(writer, ~target) : first + target;
        }
        add_test(writer, branches[n].surface, next);
    }
    return program.start < 0 ? ~zone_of(writer, ~program.start) : first + program.start;
}

/* The middle one of the surfaces of the commonest shape, or -1 if no shape is tested twice. */
static int middle_surface(transport_compiler *compiler, transport_program program)
{
    int shape = 0, count = 0;
    if (weft_transport_count_shapes(compiler, program, &shape) == program.count)
        return -1;
    const transport_branch *branches = weft_transport_branches(compiler, program);
    for (int n = 0; n < program.count; n++)
        if (weft_transport_placed(compiler, branches[n].surface)->shape == shape)
            compiler->numbers[count++] = weft_transport_placed(compiler, branches[n].surface)->constant;
    const transport_placed_surface middle = {weft_transport_median(compiler, count), shape, 0};
    return weft_catalogue_add(&compiler->model->arena, &compiler->surfaces, &middle);
}

/* Tests first a surface that halves the program, if there is one. So n shells take log n tests. */
static int add_program(box_writer *writer, transport_program program, int depth)
{
    transport_compiler *compiler = writer->compiler;
    const int surface = depth < MOST_BISECTIONS ? middle_surface(compiler, program) : -1;
    if (surface < 0)
        return add_as_it_is(writer, program);
    const transport_program minus = weft_transport_on_side(compiler, program, surface, 0);
    const transport_program plus = weft_transport_on_side(compiler, program, surface, 1);
    if (minus.count + plus.count >= program.count)
        return add_as_it_is(writer, program);
    int next[2] = {add_program(writer, minus, depth + 1)};
    next[1] = add_program(writer, plus, depth + 1);
    return add_test(writer, surface, next);
}

void weft_transport_add_box(transport_compiler *compiler, transport_program program, const transport_box *box)
{
    transport_model *model = compiler->model;
    box_writer writer = {.compiler = compiler, .box = box, .first_zone = compiler->tables->zones.count};
    box_row row = {.first_zone = writer.first_zone, .first_hook = compiler->tables->hooks.count};
    row.first_step = add_program(&writer, program, 0);
    for (int face = 0; face < FACES; face++)
        row.faces[face] = (face % 2 ? box->high : box->low)[face / 2];
    TRANSPORT_PUSH(compiler->tables->boxes, row);
}
