/* Writes every instance of every cell into one program. It is built backwards: each part is given the targets
 * to go on to, and gives its own start. */
#include <string.h>

#include "stages/transport/compile/geometry.h"

enum { NO_CELL = ~0 };

/* Where a universe or a lattice is. */
typedef struct {
    transport_frame frame;
    int instance, level;
} setting;

typedef struct {
    int surface;
    bool is_swapped;
} placement;

/* A motion is as many as the orientations that its surface has. */
static int place_motion(transport_compiler *compiler, int given, const transport_frame *frame)
{
    transport_model *model = compiler->model;
    const transport_motion *motion = &model->surfaces.items[given].motion;
    if (motion->count == 0)
        return 0;
    transport_frame key = {.origin = {given}};
    memcpy(key.matrix, frame->matrix, sizeof key.matrix);
    const int number = weft_catalogue_add(&model->arena, &compiler->motions, &key);
    if (number == compiler->first_legs.count)
        TRANSPORT_PUSH(compiler->first_legs, weft_transport_add_legs(compiler->tables, motion, frame));
    return compiler->first_legs.items[number];
}

static placement place_shape(transport_compiler *compiler, shape_row shape, double constant,
                             const setting *at)
{
    weft_arena *arena = &compiler->model->arena;
    const bool is_swapped = weft_transport_move_out(&at->frame, &shape, &constant);
    const transport_placed_surface placed = {constant, weft_catalogue_add(arena, &compiler->shapes, &shape),
                                             0};
    return (placement){weft_catalogue_add(arena, &compiler->surfaces, &placed), is_swapped};
}

static placement place_surface(transport_compiler *compiler, int given, const setting *at)
{
    const transport_surface *surface = &compiler->model->surfaces.items[given];
    shape_row shape = surface->shape;
    shape.first_leg = place_motion(compiler, given, &at->frame);
    return place_shape(compiler, shape, surface->constant, at);
}

static int add_branch(transport_compiler *compiler, placement placed, const setting *at, int minus, int plus)
{
    transport_model *model = compiler->model;
    transport_branch branch = {.surface = placed.surface, .level = (short)at->level};
    branch.next[placed.is_swapped] = minus;
    branch.next[!placed.is_swapped] = plus;
    TRANSPORT_PUSH(compiler->branches, branch);
    return compiler->branches.count - 1;
}

static int add_region(transport_compiler *compiler, const transport_region *region, const setting *at,
                      int outside, int inside)
{
    const int no = region->is_negated ? inside : outside, yes = region->is_negated ? outside : inside;
    if (region->kind == TRANSPORT_SIDE)
        return add_branch(compiler, place_surface(compiler, region->surface, at), at, no, yes);
    int rest = region->kind == TRANSPORT_ALL ? yes : no;
    for (int n = region->parts.count; n-- > 0;)
        rest = region->kind == TRANSPORT_ALL ? add_region(compiler, region->parts.items[n], at, no, rest)
                                             : add_region(compiler, region->parts.items[n], at, rest, yes);
    return rest;
}

static int add_universe(transport_compiler *compiler, int universe, const setting *at);

static int add_wall(transport_compiler *compiler, const transport_lattice *lattice, int axis, int index,
                    const setting *at, int below, int above)
{
    shape_row plane = {0};
    plane.linear[axis] = 1;
    const double position = lattice->low[axis] + index * lattice->pitch[axis];
    return add_branch(compiler, place_shape(compiler, plane, -position, at), at, below, above);
}

/* The elements [low, high) of a lattice. */
typedef struct {
    int low[3], high[3];
} block;

static int add_block(transport_compiler *compiler, const transport_lattice *lattice, block part,
                     const setting *at)
{
    for (int a = 0; a < 3; a++) {
        if (part.high[a] - part.low[a] == 1)
            continue;
        block first = part, second = part;
        first.high[a] = second.low[a] = (part.low[a] + part.high[a]) / 2;
        const int below = add_block(compiler, lattice, first, at),
                  above = add_block(compiler, lattice, second, at);
        return add_wall(compiler, lattice, a, second.low[a], at, below, above);
    }
    transport_frame centred = weft_transport_same_frame;
    for (int a = 0; a < 3; a++)
        centred.origin[a] = lattice->low[a] + (part.low[a] + 0.5) * lattice->pitch[a];
    const setting inner = {weft_transport_compose(&at->frame, &centred), at->instance, at->level + 1};
    const int element = (part.low[2] * lattice->count[1] + part.low[1]) * lattice->count[0] + part.low[0];
    return add_universe(compiler, lattice->universes[element], &inner);
}

static int add_lattice(transport_compiler *compiler, const transport_lattice *lattice, const setting *at)
{
    const block all = {.high = {lattice->count[0], lattice->count[1], lattice->count[2]}};
    int start = add_block(compiler, lattice, all, at);
    for (int a = 0; a < 3; a++) {
        if (lattice->pitch[a] == 0)
            continue;
        start = add_wall(compiler, lattice, a, 0, at, NO_CELL, start);
        start = add_wall(compiler, lattice, a, lattice->count[a], at, start, NO_CELL);
    }
    return start;
}

/* Cells that nothing tells apart need no instance, and then no wall between them if they have one material. A
 * weight window acts at every wall, so those stay. */
static transport_instance mark_cell(transport_compiler *compiler, int cell, setting *at)
{
    transport_model *model = compiler->model;
    const weft_ints *surfaces = &model->cells.items[cell].surfaces;
    transport_instance instance = {at->instance, cell, compiler->marks.count, 0};
    WEFT_EACH (n, *surfaces) {
        const int given = surfaces->items[n];
        const transport_boundary boundary =
            at->level == 0 ? model->surfaces.items[given].boundary : TRANSPORT_OPEN;
        if ((boundary == TRANSPORT_OPEN && compiler->surface_tallies[given].count == 0) ||
            weft_ints_find(surfaces, given) < n)
            continue;
        const placement placed = place_surface(compiler, given, at);
        TRANSPORT_PUSH(compiler->marks, (transport_mark){placed.surface, given, placed.is_swapped, boundary});
    }
    instance.end_mark = compiler->marks.count;
    if (instance.end_mark > instance.first_mark || compiler->cell_tallies[cell].count > 0 ||
        model->windows.count > 0) {
        at->instance = compiler->instances.count;
        TRANSPORT_PUSH(compiler->instances, instance);
    }
    return instance;
}

static int add_fill(transport_compiler *compiler, const transport_cell *cell, const setting *at)
{
    transport_model *model = compiler->model;
    if (cell->fill_kind == TRANSPORT_MATERIAL)
        return ~weft_catalogue_add(&model->arena, &compiler->outcomes,
                                   &(transport_outcome){cell->fill, at->instance});
    const setting inner = {weft_transport_compose(&at->frame, &cell->frame), at->instance, at->level + 1};
    if (cell->fill_kind == TRANSPORT_UNIVERSE)
        return add_universe(compiler, cell->fill, &inner);
    return add_lattice(compiler, &model->lattices.items[cell->fill], &inner);
}

static int add_cell(transport_compiler *compiler, int number, setting at, int outside)
{
    const transport_cell *cell = &compiler->model->cells.items[number];
    const transport_instance instance = mark_cell(compiler, number, &at);
    int inside = add_fill(compiler, cell, &at);
    for (int n = instance.first_mark; n < instance.end_mark; n++) {
        inside =
            add_branch(compiler, (placement){compiler->marks.items[n].placed, false}, &at, inside, inside);
        compiler->branches.items[inside].is_kept = true;
    }
    return cell->region ? add_region(compiler, cell->region, &at, outside, inside) : inside;
}

static int add_universe(transport_compiler *compiler, int universe, const setting *at)
{
    const weft_ints *cells = &compiler->model->universes.items[universe].cells;
    int rest = NO_CELL;
    for (int n = cells->count; n-- > 0;)
        rest = add_cell(compiler, cells->items[n], *at, rest);
    return rest;
}

transport_program weft_transport_flatten(transport_compiler *compiler)
{
    weft_arena *arena = &compiler->model->arena;
    compiler->shapes.size = sizeof(shape_row);
    compiler->surfaces.size = sizeof(transport_placed_surface);
    compiler->outcomes.size = sizeof(transport_outcome);
    compiler->motions.size = sizeof(transport_frame);
    for (int a = 0; a < TRANSPORT_AXIS_SHAPES; a++)
        weft_catalogue_add(arena, &compiler->shapes, &(shape_row){.linear = {a == 0, a == 1, a == 2}});
    weft_catalogue_add(arena, &compiler->outcomes, &(transport_outcome){-1, -1});
    const int start =
        add_universe(compiler, compiler->model->root, &(setting){weft_transport_same_frame, -1, 0});
    return (transport_program){0, compiler->branches.count, start};
}
