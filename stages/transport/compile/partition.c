/* Cuts space into boxes: at every plane that is normal to an axis, as far as it bounds anything, and
 * elsewhere where a cut parts other surfaces. Each face then learns what lies behind it, as the ropes of a
 * k-d tree do (Havran, Bittner and Zara 1998). */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/descents.h"
#include "stages/transport/compile/geometry.h"

enum { FEW_SHAPES = 3, CROWD = 12, MOST_GROWTH = 50, MOST_DEPTH = 80, MOST_ROWS = 8000000 };

typedef struct {
    int axis; /* -1 for none */
    double at;
    int branches, shapes, most_shapes; /* left on both sides together, and on the worse */
    double growth;
} cut;

static transport_box half_of(transport_box box, int axis, double at, int side)
{
    (side ? box.low : box.high)[axis] = at;
    return box;
}

static cut try_cut(transport_compiler *compiler, transport_program program, const transport_box *box,
                   int axis, double at)
{
    cut tried = {.axis = axis, .at = at, .growth = 1};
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

/* A box that is being divided. */
typedef struct part {
    transport_box box;
    int depth;
    double growth;             /* by which extra cuts on the way here have multiplied the shapes */
    transport_program program; /* for the box, or for one around it */
    const struct part *outer;
} part;

/* A cut that no plane calls for costs crossings, so it must part the shapes well. In a crowd, poor cuts lead
 * to good ones, and are taken while the tables stay small. */
static bool is_worth_it(cut tried, int shapes, double growth)
{
    return tried.most_shapes < shapes &&
           (tried.shapes <= 1.4 * shapes || (shapes > CROWD && growth * tried.shapes / shapes < MOST_GROWTH));
}

static void try_extra_cuts(transport_compiler *compiler, transport_program program, const part *at, cut *best)
{
    const transport_box *box = &at->box;
    const int shapes = weft_transport_count_shapes(compiler, program, NULL);
    for (int axis = 0; axis < 3 && shapes > FEW_SHAPES; axis++) {
        const int ends = gather_ends(compiler, program, box, axis);
        const double places[] = {0.5 * (box->low[axis] + box->high[axis]),
                                 ends ? weft_transport_median(compiler, ends) : NAN};
        for (size_t n = 0; n < WEFT_COUNT(places); n++) {
            if (!is_inside(box, axis, places[n], 1000 * compiler->tables->probe))
                continue;
            cut tried = try_cut(compiler, program, box, axis, places[n]);
            tried.growth = (double)tried.shapes / shapes;
            if (is_worth_it(tried, shapes, at->growth) && tried.branches < best->branches)
                *best = tried;
        }
    }
}

/* No oblique surface can be ruled out of an endless box, so a crowd is first fenced in. */
static cut fence(const transport_compiler *compiler, const transport_box *box)
{
    const transport_box *scene = &compiler->scene;
    cut chosen = {.axis = -1};
    for (int a = 0; a < 3; a++) {
        if (!(scene->high[a] > scene->low[a]))
            continue;
        if (box->low[a] >= scene->high[a] || box->high[a] <= scene->low[a])
            return (cut){.axis = -1};
        if (isinf(box->low[a]) || isinf(box->high[a]))
            chosen = (cut){.axis = a, .at = isinf(box->low[a]) ? scene->low[a] : scene->high[a], .growth = 1};
    }
    return chosen.axis >= 0 && is_inside(box, chosen.axis, chosen.at, 1000 * compiler->tables->probe)
               ? chosen
               : (cut){.axis = -1};
}

static cut choose_cut(transport_compiler *compiler, transport_program program, const part *at)
{
    cut best = {.axis = -1, .branches = INT_MAX};
    const int level = outermost_level(compiler, program);
    for (int n = 0; n < 3 && best.branches > program.count; n++) {
        const int axis = (at->depth + n) % 3, planes = gather_planes(compiler, program, axis, level);
        const cut tried =
            planes ? try_cut(compiler, program, &at->box, axis, weft_transport_median(compiler, planes))
                   : best;
        best = tried.branches < best.branches ? tried : best;
    }
    if (best.branches > program.count && at->depth < MOST_DEPTH)
        try_extra_cuts(compiler, program, at, &best);
    return best.axis < 0 && weft_transport_count_shapes(compiler, program, NULL) > CROWD
               ? fence(compiler, &at->box)
               : best;
}

static part part_beside(const part *at, cut chosen, int side)
{
    return (part){half_of(at->box, chosen.axis, chosen.at, side), at->depth + 1, at->growth * chosen.growth,
                  at->program, at};
}

static cut simplify_and_cut(transport_compiler *compiler, part *at)
{
    at->program = weft_transport_within_box(compiler, at->program, &at->box);
    return choose_cut(compiler, at->program, at);
}

typedef struct {
    transport_compiler *compiler;
    const part *top;
} subtree;

/* Makes one box, which weighs as much as it and its tests have rows, and takes it back. */
static double descend(void *tree, weft_descent *descent)
{
    transport_compiler *compiler = ((subtree *)tree)->compiler;
    const transport_tables before = *compiler->tables;
    const int end = compiler->branches.count;
    part at = *((subtree *)tree)->top;
    for (cut chosen; (chosen = simplify_and_cut(compiler, &at)).axis >= 0;)
        at = part_beside(&at, chosen, weft_descent_turn(descent));
    weft_transport_add_box(compiler, at.program, &at.box);
    const int rows = 1 + compiler->tables->tests.count - before.tests.count;
    *compiler->tables = before;
    compiler->branches.count = end;
    memset(compiler->zones, 0, (size_t)compiler->outcomes.count * sizeof *compiler->zones);
    return rows;
}

/* Planes that cross make many boxes of a short program. Once that shows, the parts around this one are
 * probed. */
static bool is_too_large(transport_compiler *compiler, const part *at)
{
    const transport_tables *tables = compiler->tables;
    if (WEFT_MAX(tables->boxes.count, tables->tests.count) >= MOST_ROWS)
        return true;
    if (tables->boxes.count + tables->tests.count < compiler->rows_before_probing)
        return false;
    compiler->rows_before_probing = INT64_MAX;
    while (at && !weft_descents_exceed(2 * MOST_ROWS, descend, &(subtree){compiler, at}))
        at = at->outer;
    return at != NULL;
}

/* Gives the box's place. */
static int divide(transport_compiler *compiler, part at)
{
    transport_model *model = compiler->model;
    transport_tables *tables = compiler->tables;
    const int end = compiler->branches.count;
    const cut chosen = simplify_and_cut(compiler, &at);
    int place = tables->boxes.count;
    if (is_too_large(compiler, &at))
        weft_transport_refuse(model, model->universes.items[model->root].place,
                              "the geometry needs more than %d boxes, or tests in them", MOST_ROWS);
    if (chosen.axis < 0) {
        weft_transport_add_box(compiler, at.program, &at.box);
    } else {
        split_row split = {.at = chosen.at, .axis = chosen.axis};
        for (int side = 0; side < 2; side++)
            split.next[side] = divide(compiler, part_beside(&at, chosen, side));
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
    compiler->rows_before_probing = WEFT_MAX(MOST_ROWS / 32, 16 * (int64_t)program.count);
    compiler->tables->common.whole_space = divide(compiler, (part){everything, 0, 1, program, NULL});
    link_faces(compiler->tables, compiler->tables->common.whole_space, (neighbours){{0}});
}
