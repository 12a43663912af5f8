/* Proves that an index stays in range. Interval arithmetic settles most at once; where it is too coarse, the
 * domain is bisected, down to single points if need be, so a refusal always comes with a real example. */
#include <inttypes.h>
#include <math.h>

#include "base/descents.h"
#include "graph/loader.h"

/* For a whole graph, in expression nodes visited: a few seconds. */
static const int64_t max_steps = 200000000;
enum { MAX_SIZE = 4096 };

typedef struct {
    weft_point first, last;
} domain;

typedef struct {
    weft_scope *scope;
    const weft_expr *expr;
    double least, greatest;
    unsigned loops; /* those that matter */
    unsigned moving_loops;
    domain whole;
    int64_t bisections;
    bool gave_up;
    weft_point example;
} proof;

static bool never_holds(const weft_expr *when, const weft_point *first, const weft_point *last)
{
    if (!when || when->reads)
        return false;
    const weft_range range = weft_expr_range(when, first, last);
    return range.lo == 0 && range.hi == 0;
}

static int64_t clamped(double value, int64_t lo, int64_t hi)
{
    return value <= (double)lo ? lo : value >= (double)hi ? hi : (int64_t)value;
}

/* Shrinks the domain to where the node runs. False if that is nowhere. */
static bool narrow(const weft_scope *scope, weft_point *first, weft_point *last)
{
    const weft_loader *loader = scope->loader;
    const weft_node *node = scope->node;
    for (int depth = 0; depth < loader->depth; depth++) {
        const weft_node *loop = loader->loops[depth];
        const double count = weft_expr_range(loop->count, first, last).hi;
        last->loops[depth] = clamped(count - 1, -1, last->loops[depth]);
        if (last->loops[depth] < first->loops[depth] || never_holds(loop->when, first, last))
            return false;
    }
    for (int axis = 0; axis < scope->rank; axis++) {
        if (node->box_moves) {
            const double lo = weft_expr_range(node->lo[axis], first, last).lo;
            const double hi = weft_expr_range(node->hi[axis], first, last).hi;
            first->axes[axis] = clamped(lo, first->axes[axis], INT32_MAX);
            last->axes[axis] = clamped(hi - 1, INT32_MIN, last->axes[axis]);
        }
        if (last->axes[axis] < first->axes[axis])
            return false;
    }
    return !never_holds(node->when, first, last);
}

static bool plainly_holds(const proof *claim, domain *part)
{
    if (!narrow(claim->scope, &part->first, &part->last))
        return true;
    const weft_range range = weft_expr_range(claim->expr, &part->first, &part->last);
    return range.is_whole && range.lo >= claim->least && range.hi <= claim->greatest;
}

/* Cuts the longest side that matters, or first a loop that moves both the box and the index, since intervals
 * cannot see that the two keep step. False for a single point. */
static bool bisect(const proof *claim, const domain *part, domain halves[2])
{
    halves[0] = halves[1] = *part;
    int64_t *from = NULL, *to = NULL;
    bool has_moving_loop = false;
    for (int n = 0; n < WEFT_POSITIONS + WEFT_MAX_LOOP_DEPTH; n++) {
        const int loop = n - WEFT_POSITIONS;
        const bool matters = (loop < 0 ? claim->expr->axes >> n : claim->loops >> loop) & 1;
        const bool moves = loop >= 0 && claim->moving_loops >> loop & 1;
        int64_t *lo = loop < 0 ? &halves[1].first.axes[n] : &halves[1].first.loops[loop];
        int64_t *hi = loop < 0 ? &halves[0].last.axes[n] : &halves[0].last.loops[loop];
        if (matters && moves >= has_moving_loop &&
            *hi - *lo > (from && moves == has_moving_loop ? *to - *from : 0)) {
            from = lo;
            to = hi;
            has_moving_loop = moves;
        }
    }
    if (!from)
        return false;
    *to = *from + (*to - *from) / 2;
    *from = *to + 1;
    return true;
}

static double descend(void *tree, weft_descent *descent)
{
    const proof *claim = tree;
    domain part = claim->whole, halves[2];
    while (!plainly_holds(claim, &part) && bisect(claim, &part, halves))
        part = halves[weft_descent_turn(descent)];
    return 1;
}

/* Counts a bisection. A proof that has taken a while is asked once whether it can end at all. */
static bool must_give_up(proof *claim)
{
    const int64_t cost = claim->expr->size + 8, affordable = max_steps / cost;
    claim->scope->loader->proof_steps += cost;
    return claim->scope->loader->proof_steps > max_steps ||
           (++claim->bisections == affordable / 100 &&
            weft_descents_exceed((double)affordable + 1, descend, claim));
}

static bool holds(proof *claim, domain part)
{
    if (plainly_holds(claim, &part))
        return true;
    domain halves[2];
    claim->gave_up = must_give_up(claim);
    if (claim->gave_up || !bisect(claim, &part, halves)) {
        claim->example = part.first;
        return false;
    }
    return holds(claim, halves[0]) && holds(claim, halves[1]);
}

static unsigned loops_that_move(const weft_scope *scope, unsigned axes)
{
    unsigned loops = 0;
    for (int axis = 0; axis < scope->rank && scope->node->box_moves; axis++)
        if (axes >> axis & 1)
            loops |= scope->node->lo[axis]->loops | scope->node->hi[axis]->loops;
    return loops;
}

static unsigned loops_that_matter(const weft_scope *scope, const weft_expr *expr)
{
    const weft_node *node = scope->node;
    unsigned loops = expr->loops | (node->when ? node->when->loops : 0) | loops_that_move(scope, ~0U);
    for (int depth = 0; depth < scope->loader->depth; depth++) {
        const weft_node *loop = scope->loader->loops[depth];
        loops |= loop->count->loops | (loop->when ? loop->when->loops : 0);
    }
    return loops;
}

static const char *describe_example(const proof *claim)
{
    const weft_loader *loader = claim->scope->loader;
    weft_text text = {.arena = loader->arena};
    const double value = weft_expr_value(claim->expr, &claim->example).real;
    const char *joint = " at";
    weft_text_add(&text, "is %.15g", value);
    for (int axis = 0; axis < WEFT_POSITIONS; axis++)
        if (claim->expr->axes >> axis & 1) {
            weft_text_add(&text, "%s %s = %" PRId64, joint,
                          (const char *[]){"i", "j", "k", "l", "item"}[axis], claim->example.axes[axis]);
            joint = ",";
        }
    for (int depth = 0; depth < loader->depth; depth++)
        if (claim->loops >> depth & 1) {
            weft_text_add(&text, "%s %s = %" PRId64, joint, loader->loops[depth]->index_name,
                          claim->example.loops[depth]);
            joint = ",";
        }
    if (isfinite(value) && value != floor(value))
        weft_text_add(&text, ", which is not whole (write floor(...) to round down)");
    return weft_text_string(&text);
}

bool weft_prove(weft_scope *scope, const weft_expr *expr, double least, double greatest, const char **why)
{
    if (expr->size > MAX_SIZE) {
        *why = weft_arena_format(scope->loader->arena, "has more than %d terms", MAX_SIZE);
        return false;
    }
    proof claim = {scope,
                   expr,
                   least,
                   greatest,
                   .loops = loops_that_matter(scope, expr),
                   .moving_loops = expr->loops & loops_that_move(scope, expr->axes)};
    weft_point first = {0}, last = {0};
    for (int depth = 0; depth < scope->loader->depth; depth++)
        last.loops[depth] = INT64_MAX / 2;
    for (int axis = 0; axis < scope->rank; axis++) {
        first.axes[axis] = scope->node->box.lo[axis];
        last.axes[axis] = scope->node->box.hi[axis] - 1;
    }
    last.axes[WEFT_ITEM_AXIS] = scope->rank && scope->node->list ? scope->node->list->count - 1 : 0;
    claim.whole = (domain){first, last};
    if (holds(&claim, claim.whole))
        return true;
    *why = claim.gave_up ? "is too intricate to prove whole and in range (wrap it in floor, min and max)"
                         : describe_example(&claim);
    return false;
}

weft_status weft_parse_whole(weft_loader *loader, weft_node *node, const weft_json *at, const char *role,
                             double least, double greatest, const weft_expr **out)
{
    weft_scope scope = {.loader = loader, .node = node, .role = role};
    const char *why;
    WEFT_TRY(weft_parse(&scope, at, out));
    if (!weft_prove(&scope, *out, least, greatest, &why))
        return weft_fail_at(loader->err, at, "%s must be a whole number from %.15g to %.15g, but it %s", role,
                            least, greatest, why);
    *out = weft_expr_as_integer(&node->pool, *out);
    return WEFT_OK;
}
