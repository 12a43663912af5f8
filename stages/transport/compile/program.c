/* What is left of a program when the sides of some surfaces are known. */
#include <math.h>
#include <stdlib.h>

#include "stages/transport/compile/geometry.h"

enum { EITHER_SIDE = -1, UNREACHED = -2 };

/* All that is known: a box, or the side of one surface, or nothing. */
typedef struct {
    const transport_box *box;
    int surface, side;
} knowledge;

const transport_branch *weft_transport_branches(const transport_compiler *compiler, transport_program program)
{
    return program.count > 0 ? compiler->branches.items + program.first : NULL;
}

const transport_placed_surface *weft_transport_placed(const transport_compiler *compiler, int surface)
{
    return (const transport_placed_surface *)compiler->surfaces.items + surface;
}

const shape_row *weft_transport_shape(const transport_compiler *compiler, int shape)
{
    return (const shape_row *)compiler->shapes.items + shape;
}

double weft_transport_tolerance(double position)
{
    return 1e-9 + 1e-14 * fabs(position);
}

static int implied_side(const transport_compiler *compiler, int known, int side, int other)
{
    const transport_placed_surface *first = weft_transport_placed(compiler, known);
    const transport_placed_surface *second = weft_transport_placed(compiler, other);
    const bool follows = side ? second->constant >= first->constant : second->constant <= first->constant;
    return first->shape == second->shape && follows ? side : EITHER_SIDE;
}

/* The box as the surface sees it at any time, with a margin for the probe and for rounding. */
static transport_box swept_box(const transport_tables *tables, const transport_box *box, int first_leg)
{
    transport_box swept = *box;
    for (const leg_row *leg = tables->legs.items + first_leg; isfinite(leg++->end);) {
        for (int a = 0; a < 3; a++) {
            swept.low[a] = fmin(swept.low[a], box->low[a] - leg->shift[a]);
            swept.high[a] = fmax(swept.high[a], box->high[a] - leg->shift[a]);
        }
    }
    for (int a = 0; a < 3; a++) {
        swept.low[a] -= 100 * tables->probe;
        swept.high[a] += 100 * tables->probe;
    }
    return swept;
}

static int known_side(const transport_compiler *compiler, const knowledge *known, int surface)
{
    if (!known->box)
        return known->side == EITHER_SIDE ? EITHER_SIDE
                                          : implied_side(compiler, known->surface, known->side, surface);
    const transport_placed_surface *placed = weft_transport_placed(compiler, surface);
    if (placed->shape < TRANSPORT_AXIS_SHAPES) {
        const double at = -placed->constant, tolerance = weft_transport_tolerance(at);
        if (at <= known->box->low[placed->shape] + tolerance)
            return 1;
        return at >= known->box->high[placed->shape] - tolerance ? 0 : EITHER_SIDE;
    }
    const shape_row *shape = weft_transport_shape(compiler, placed->shape);
    const transport_box swept = swept_box(compiler->tables, known->box, shape->first_leg);
    return weft_transport_side_of_box(shape, placed->constant, &swept);
}

static void find_sides(transport_compiler *compiler, transport_program program, const knowledge *known)
{
    int *sides = compiler->sides;
    for (int n = 0; n < program.start; n++)
        sides[n] = UNREACHED;
    sides[program.start] = EITHER_SIDE;
    for (int n = program.start; n >= 0; n--) {
        if (sides[n] == UNREACHED)
            continue;
        const transport_branch *branch = &compiler->branches.items[program.first + n];
        sides[n] = known_side(compiler, known, branch->surface);
        for (int side = 0; side < 2; side++)
            if (sides[n] != !side && branch->next[side] >= 0)
                sides[branch->next[side]] = EITHER_SIDE;
    }
}

/* Leads a branch past the targets whose answer its own implies, and says whether there were any. */
static bool skip_implied(const transport_compiler *compiler, int first, transport_branch *branch)
{
    bool has_skipped = false;
    for (int side = 0; side < 2; side++) {
        while (branch->next[side] >= 0) {
            const transport_branch *target = &compiler->branches.items[first + branch->next[side]];
            if (implied_side(compiler, branch->surface, side, target->surface) == EITHER_SIDE)
                break;
            branch->is_kept |= target->is_kept;
            branch->next[side] = target->next[side];
            has_skipped = true;
        }
    }
    return has_skipped;
}

static transport_program simplify(transport_compiler *compiler, transport_program program, knowledge known)
{
    transport_model *model = compiler->model;
    transport_program left = {compiler->branches.count, 0, program.start};
    if (program.start < 0)
        return left;
    find_sides(compiler, program, &known);
    int *images = compiler->images;
    bool has_orphans = false;
    for (int n = 0; n <= program.start; n++) {
        const int side = compiler->sides[n];
        if (side == UNREACHED)
            continue;
        transport_branch branch = compiler->branches.items[program.first + n];
        for (int way = 0; way < 2; way++)
            branch.next[way] = branch.next[way] < 0 ? branch.next[way] : images[branch.next[way]];
        if (side == EITHER_SIDE)
            has_orphans |= skip_implied(compiler, left.first, &branch);
        if (side != EITHER_SIDE || (branch.next[0] == branch.next[1] && !branch.is_kept)) {
            images[n] = branch.next[side == 1];
            continue;
        }
        images[n] = left.count++;
        TRANSPORT_PUSH(compiler->branches, branch);
    }
    left.start = images[program.start];
    return has_orphans ? simplify(compiler, left, (knowledge){.side = EITHER_SIDE}) : left;
}

transport_program weft_transport_within_box(transport_compiler *compiler, transport_program program,
                                            const transport_box *box)
{
    return simplify(compiler, program, (knowledge){.box = box});
}

transport_program weft_transport_on_side(transport_compiler *compiler, transport_program program, int surface,
                                         int side)
{
    return simplify(compiler, program, (knowledge){.surface = surface, .side = side});
}

int weft_transport_count_shapes(transport_compiler *compiler, transport_program program, int *commonest)
{
    const transport_branch *branches = weft_transport_branches(compiler, program);
    int count = 0, most = 0;
    for (int n = 0; n < program.count; n++) {
        const int shape = weft_transport_placed(compiler, branches[n].surface)->shape;
        count += ++compiler->shape_counts[shape] == 1;
        if (commonest && compiler->shape_counts[shape] > most) {
            most++;
            *commonest = shape;
        }
    }
    for (int n = 0; n < program.count; n++)
        compiler->shape_counts[weft_transport_placed(compiler, branches[n].surface)->shape] = 0;
    return count;
}

static int compare_numbers(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double weft_transport_median(transport_compiler *compiler, int count)
{
    qsort(compiler->numbers, (size_t)count, sizeof *compiler->numbers, compare_numbers);
    return compiler->numbers[count / 2];
}
