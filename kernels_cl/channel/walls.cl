/* What the solves along y share. Points 0 and LAST are the ghosts, and points 1 and LAST - 1 the walls.
 * Each body defines STENCIL, since only its own file may name a port. */
#define LEAD 8 /* points by which prefetches run ahead */
#define LAST (POINTS - 1)
#define D0(point, n) STENCIL(point, 0, n)
#define D1(point, n) STENCIL(point, 1, n)
#define D2(point, n) STENCIL(point, 2, n)
#define D4(point, n) STENCIL(point, 3, n)

/* Each ghost as a sum over the four points next to it, the nearest first. */
typedef struct {
    real lower[4], upper[4];
} ghost_rule;

/* The ghosts that make the operator D vanish at the point `depth` from each end. */
#define FIND_GHOST_RULE(rule, D, depth)                                 \
    for (int n = 0; n < 4; n++) {                                       \
        rule.lower[n] = -D(depth, n + 1) / D(depth, 0);                 \
        rule.upper[n] = -D(LAST - depth, 3 - n) / D(LAST - depth, 4);   \
    }

/* Takes the ghost out of the row next to each wall. */
static inline __attribute__((always_inline)) void fold_ghosts(lanes *entries, const ghost_rule *rule, int point,
                                                              int last)
{
    if (point == 2) {
#pragma unroll
        for (int n = 0; n < 4; n++)
            entries[1 + n] += entries[0] * rule->lower[n];
    }
    if (point == last - 2) {
#pragma unroll
        for (int n = 0; n < 4; n++)
            entries[3 - n] += entries[4] * rule->upper[n];
    }
}

/* A ghost counts as 0 while its part is folded into the other points. */
static inline void fix_ends(band_row *rows, int last, int side, lanes lower, lanes upper)
{
    band_fix(&rows[0], side, 0);
    band_fix(&rows[1], side, lower);
    band_fix(&rows[last - 1], side, upper);
    band_fix(&rows[last], side, 0);
}

static inline void restore_ghosts(band_row *rows, const ghost_rule *rule, int last)
{
    for (int side = 0; side < SIDES; side++)
        for (int n = 0; n < 4; n++) {
            rows[0].sides[side] += rule->lower[n] * rows[1 + n].sides[side];
            rows[last].sides[side] += rule->upper[n] * rows[last - 1 - n].sides[side];
        }
}
