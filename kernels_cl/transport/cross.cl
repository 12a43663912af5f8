/* A particle at a wall: boundary conditions, currents, and the way into the next box. */

/* The wall as hooks name it: by its surface, where locating gave one of the tests of that surface. */
INLINE int named_wall(global const problem *in, int wall)
{
    if (!HAS_TESTS || wall < FACES)
        return wall;
    return FACES + 2 * in->tests[(wall - FACES) / 2].surface + (wall & 1);
}

INLINE void reflect(global const problem *in, particle *p)
{
    if (!HAS_TESTS || p->wall < FACES) {
        FOR_XYZ(a) {
            const double sign = p->wall / 2 == a ? -1 : 1;
            p->u[a] *= sign;
            p->per_u[a] *= sign;
        }
        return;
    }
    double normal[3], u[3];
    surface_normal(&in->tests[(p->wall - FACES) / 2], p->x, normal);
    const double along = -2 * dot3(p->u, normal) / dot3(normal, normal);
    FOR_XYZ(a) u[a] = fma(along, normal[a], p->u[a]);
    aim(p, u);
}

/* `current` is SCORE_IN or SCORE_OUT. */
INLINE void score_current(global const problem *in, hook_row hook, const particle *p, int current, weft_sums sums)
{
    global const tally_row *tally = &in->tallies[hook.tally];
    int bin = first_bin(in, p) + hook.bin;
    global const axis_row *time = &tally->axes[AXIS_TIME];
    if (HAS_TIME && (p->time == time->high || !filter_on(in, time, p->time, &bin)))
        return;
    if (!filter_flight(in, tally, p, &bin))
        return;
    ROLLED for (int n = 0; n < tally->score_count; n++) {
        const int score = tally->scores[n];
        if (score == current || score == SCORE_NET)
            weft_add(sums, bin + n * tally->bins, score == SCORE_NET && current == SCORE_IN ? -p->weight : p->weight);
    }
}

APART bool has_hook(global const problem *in, int zone, int tally, int wall)
{
    ROLLED for (int n = in->zones[zone].marks; n < in->zones[zone].end; n++)
        if (in->hooks[n].tally == tally && (wall == ANY_WALL || in->hooks[n].wall == wall))
            return true;
    return false;
}

/* Scores the cells that hold `zone` and not the other, at a wall as `zone` sees it. On the way in it also scores
 * the surfaces that only this side's cells name, which `cross` has not seen. */
INLINE void pass_gates(global const problem *in, int zone, int other, int wall, const particle *p, bool is_in,
                       weft_sums sums)
{
    global const zone_row *own = &in->zones[zone];
    ROLLED for (int n = is_in ? own->marks : own->gates; n < own->end; n++) {
        const hook_row hook = in->hooks[n];
        const bool is_gate = n >= own->gates;
        if (hook.tally < 0 || (hook.wall != ANY_WALL && hook.wall != wall) ||
            has_hook(in, other, hook.tally, is_gate ? ANY_WALL : wall ^ 1))
            continue;
        score_current(in, hook, p, (is_gate ? is_in : hook.score == SCORE_OUT) ? SCORE_IN : SCORE_OUT, sums);
    }
}

WEFT_LIST(cross)
{
    global const problem *in = PROBLEM;
    global const zone_row *zone = &in->zones[ITEM.zone];
    fly(in, &ITEM);
    ITEM.zone_left = ITEM.zone;
    ROLLED for (int n = zone->marks; n < zone->gates; n++) {
        const hook_row hook = in->hooks[n];
        if (hook.wall != named_wall(in, ITEM.wall))
            continue;
        if (HAS_REFLECTION && hook.tally == HOOK_REFLECT) {
            reflect(in, &ITEM);
            ITEM.wall_left = NO_WALL;
            return;
        }
        if (hook.tally == HOOK_VACUUM) {
            if (HAS_GATES && PARAM(is_scoring))
                pass_gates(in, ITEM.zone, NO_ZONE, hook.wall, &ITEM, false, SUMS(sums));
            FINISH();
        }
        if (HAS_CURRENTS && PARAM(is_scoring))
            score_current(in, hook, &ITEM, hook.score, SUMS(sums));
    }
    ITEM.wall_left = ITEM.wall;
    ITEM.place = in->boxes[ITEM.place].beyond[ITEM.wall < FACES ? ITEM.wall : FACES];
}

/* Follows `locate`, when the zone behind the wall is known. */
WEFT_LIST(change_cells)
{
    if (ITEM.wall_left == NO_WALL || ITEM.zone == ITEM.zone_left)
        return;
    const int wall = named_wall(PROBLEM, ITEM.wall_left);
    ROLLED for (int is_in = 0; is_in < 2; is_in++)
        pass_gates(PROBLEM, is_in ? ITEM.zone : ITEM.zone_left, is_in ? ITEM.zone_left : ITEM.zone, wall ^ is_in,
                   &ITEM, is_in, SUMS(sums));
}
