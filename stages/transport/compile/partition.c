/* Cuts space into boxes: at every plane that is normal to an axis, as far as it bounds anything, and
 * elsewhere where a cut parts other surfaces. Each face then learns what lies behind it, as the ropes of a
 * k-d tree do (Havran, Bittner and Zara 1998). */
#include <limits.h>
#include <math.h>

#include "stages/transport/compile/geometry.h"

enum { FEW_SHAPES = 3, MOST_DEPTH = 80, MOST_BOXES = 8000000 };

typedef struct {
    int axis; /* -1 for none */
    double at;
    int branches, shapes, most_shapes; /* left on both sides together, and on the worse */
} cut;

static transport_box half_of(transport_box box, int axis, double at, int side)
{
    (side ? box.low : box.high)[axis] = at;
    return box;
}

static cut try_cut(transport_compiler *compiler, transport_program program, const transport_box *box,
                   int axis, double at)
{
    cut tried = {.axis = axis, .at = at};
    for (int side = 0; side < 2; side++) {
        const int end = compiler->branches.count;
        const transport_box half = half_of(*box, axis, at, side);
        const transport_program left = weft_transport_within_box(compiler, program, &half);
        const int shapes = weft_transport_count_shapes(compiler, left, NULL);
        tried.branches += left.count;
        tried.shapes += shapes;
        tried.most_shapes = WEFT_MAX(tried.most_shapes, shapes);
        compiler->branches.count = end;
    }
    return tried;
}

/* An outer universe's planes come first, so that an inner one's do not reach beyond it. */
static int outermost_level(const transport_compiler *compiler, transport_program program)
{
    const transport_branch *branches = weft_transport_branches(compiler, program);
    int level = INT_MAX;
    for (int n = 0; n < program.count; n++)
        if (weft_transport_placed(compiler, branches[n].surface)->shape < TRANSPORT_AXIS_SHAPES)
            level = WEFT_MIN(level, branches[n].level);
    return level;
}

static int gather_planes(transport_compiler *compiler, transport_program program, int axis, int level)
{
    const transport_branch *branches = weft_transport_branches(compiler, program);
    int count = 0;
    for (int n = 0; n < program.count; n++) {
        const transport_placed_surface *surface = weft_transport_placed(compiler, branches[n].surface);
        if (surface->shape == axis && branches[n].level == level)
            compiler->numbers[count++] = -surface->constant;
    }
    return count;
}

static bool is_inside(const transport_box *box, int axis, double at, double margin)
{
    return at > box->low[axis] + margin && at < box->high[axis] - margin;
}

/* The places just beside the surfaces that end along the axis. */
static int gather_ends(transport_compiler *compiler, transport_program program, const transport_box *box,
                       int axis)
{
    const transport_branch *branches = weft_transport_branches(compiler, program);
    int count = 0;
    for (int n = 0; n < program.count; n++) {
        const transport_placed_surface *surface = weft_transport_placed(compiler, branches[n].surface);
        const transport_box bounds =
            weft_transport_bounds(weft_transport_shape(compiler, surface->shape), surface->constant);
        const double gap = 1e-3 * (bounds.high[axis] - bounds.low[axis]) + 1000 * compiler->tables->probe;
        for (int side = 0; side < 2; side++) {
            const double at = side ? bounds.high[axis] + gap : bounds.low[axis] - gap;
            if (is_inside(box, axis, at, gap))
                compiler->numbers[count++] = at;
        }
    }
    return count;
}

/* A cut that no plane calls for costs crossings, so it must part the shapes well. */
static void try_extra_cuts(transport_compiler *compiler, transport_program program, const transport_box *box,
                           cut *best)
{
    const int shapes = weft_transport_count_shapes(compiler, program, NULL);
    for (int axis = 0; axis < 3 && shapes > FEW_SHAPES; axis++) {
        const int ends = gather_ends(compiler, program, box, axis);
        const double places[] = {0.5 * (box->low[axis] + box->high[axis]),
                                 ends ? weft_transport_median(compiler, ends) : NAN};
        for (size_t n = 0; n < WEFT_COUNT(places); n++) {
            if (!is_inside(box, axis, places[n], 1000 * compiler->tables->probe))
                continue;
            const cut tried = try_cut(compiler, program, box, axis, places[n]);
            if (tried.most_shapes < shapes && tried.shapes <= 1.4 * shapes && tried.branches < best->branches)
                *best = tried;
        }
    }
}

static cut choose_cut(transport_compiler *compiler, transport_program program, const transport_box *box,
                      int depth)
{
    cut best = {.axis = -1, .branches = INT_MAX};
    const int level = outermost_level(compiler, program);
    for (int n = 0; n < 3 && best.branches > program.count; n++) {
        const int axis = (depth + n) % 3, planes = gather_planes(compiler, program, axis, level);
        const cut tried =
            planes ? try_cut(compiler, program, box, axis, weft_transport_median(compiler, planes)) : best;
        best = tried.branches < best.branches ? tried : best;
    }
    if (best.branches > program.count && depth < MOST_DEPTH)
        try_extra_cuts(compiler, program, box, &best);
    return best;
}

/* Gives the box's place. */
static int divide(transport_compiler *compiler, transport_program outer, transport_box box, int depth)
{
    transport_model *model = compiler->model;
    transport_tables *tables = compiler->tables;
    const int end = compiler->branches.count;
    const transport_program program = weft_transport_within_box(compiler, outer, &box);
    const cut chosen = choose_cut(compiler, program, &box, depth);
    int place = tables->boxes.count;
    if (place >= MOST_BOXES)
        weft_transport_refuse(model, model->universes.items[model->root].place,
                              "the planes cut the geometry into more than %d boxes", MOST_BOXES);
    if (chosen.axis < 0) {
        weft_transport_add_box(compiler, program, &box);
    } else {
        split_row split = {.at = chosen.at, .axis = chosen.axis};
        for (int side = 0; side < 2; side++)
            split.next[side] =
                divide(compiler, program, half_of(box, chosen.axis, chosen.at, side), depth + 1);
        place = ~tables->splits.count;
        TRANSPORT_PUSH(tables->splits, split);
    }
    compiler->branches.count = end;
    return place;
}

/* The smallest part of a place that holds all that touches the face. */
static int narrow(const transport_tables *tables, const box_row *box, int face, int place)
{
    while (place < 0) {
        const split_row *split = &tables->splits.items[~place];
        const double *ends = &box->faces[2 * split->axis], tolerance = weft_transport_tolerance(split->at);
        if (split->axis == face / 2)
            place = split->next[!(face % 2)];
        else if (split->at <= ends[0] + tolerance)
            place = split->next[1];
        else if (split->at >= ends[1] - tolerance)
            place = split->next[0];
        else
            break;
    }
    return place;
}

typedef struct {
    int behind[FACES];
} neighbours;

static void link_faces(transport_tables *tables, int place, neighbours around)
{
    if (place >= 0) {
        box_row *box = &tables->boxes.items[place];
        for (int face = 0; face < FACES; face++)
            box->beyond[face] = narrow(tables, box, face, around.behind[face]);
        box->beyond[FACES] = place;
        return;
    }
    const split_row *split = &tables->splits.items[~place];
    for (int side = 0; side < 2; side++) {
        neighbours inner = around;
        inner.behind[2 * split->axis + !side] = split->next[!side];
        link_faces(tables, split->next[side], inner);
    }
}

void weft_transport_partition(transport_compiler *compiler, transport_program program)
{
    const transport_box everything = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
    compiler->tables->common.whole_space = divide(compiler, program, everything, 0);
    link_faces(compiler->tables, compiler->tables->common.whole_space, (neighbours){{0}});
}
