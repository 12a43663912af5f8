/* Finds a particle's zone, and the distance to the nearest wall that may end it. */

INLINE double on_axis(const double *vector, int axis)
{
    return axis == 0 ? vector[0] : axis == 1 ? vector[1] : vector[2];
}

/* Mostly a crossing has led straight to a box. */
INLINE void find_box(global const problem *in, particle *p)
{
    ROLLED while (p->place < 0) {
        global const split_row *split = &in->splits[~p->place];
        const double x = on_axis(p->x, split->axis);
        p->place = split->next[(x > split->at) | ((x == split->at) & (on_axis(p->per_u, split->axis) > 0))];
    }
}

INLINE void find_face(global const box_row *box, particle *p)
{
    double nearest = FAR;
    int wall = 0;
    FOR_AXES(a, BOX_AXES) {
        const int face = 2 * a + (p->per_u[a] > 0);
        const double distance = (box->faces[face] - p->x[a]) * p->per_u[a];
        wall ^= (wall ^ face) & -(int)(distance < nearest);
        nearest = least(distance, nearest);
    }
    p->distance = most(nearest, 0);
    p->wall = wall;
}

/* While the surfaces of this box are tested, the rows of the next can come into the cache. */
INLINE void look_ahead(global const problem *in, global const box_row *box, int face)
{
    global const box_row *next = &in->boxes[max(box->beyond[face], 0)];
    PREFETCH(next);
    PREFETCH(&in->tests[max(next->first_step, 0)]);
    PREFETCH(&in->zones[next->first_zone]);
    PREFETCH(&in->hooks[next->first_hook]);
}

/* The zone stays the same until the particle crosses a face or one of the surfaces that were tested. Here a
 * wall is FACES + 2 * test + side. */
INLINE void find_zone(global const problem *in, particle *p, double slowness)
{
    global const box_row *box = &in->boxes[p->place];
    find_face(box, p);
    if (HAS_MANY_BOXES)
        look_ahead(in, box, p->wall);
    double best = p->distance;
    int step = box->first_step;
    ROLLED while (HAS_TESTS && step >= 0) {
        global const test_row *test = &in->tests[step];
        double probe[3];
        FOR_XYZ(a) probe[a] = fma(PROBE, p->u[a], p->x[a] - test->shape.centre[a]);
        if (HAS_MOVING_SURFACES) {
            global const leg_row *leg = leg_at(in, test->shape.first_leg, p->time);
            FOR_XYZ(a) probe[a] -= shift_on(leg, a, p->time, PROBE * p->slowness);
        }
        const double value = surface_value(test, probe);
        const int side = as_long(value) >= 0;
        const double sign = as_double((as_long(value) & LONG_MIN) | as_long(1.0));
        const double distance = PROBE + (HAS_MOVING_SURFACES ? moving_distance(in, test, p, probe, slowness, sign)
                                                             : surface_distance(test, probe, p->u, sign));
        const double rank = distance - test->lead;
        p->wall ^= (p->wall ^ (FACES + 2 * step + side)) & -(int)(rank < best);
        p->distance = ((double2)(rank) < best ? (double2)(distance) : (double2)(p->distance)).x;
        best = least(rank, best);
        step = test->next[side];
    }
    p->zone = ~step;
    p->material = in->zones[p->zone].material;
}

INLINE void locate_particle(global const problem *in, particle *p)
{
    find_box(in, p);
    if (!HAS_MOVING_SURFACES) {
        find_zone(in, p, 0);
        return;
    }
    /* The way to a moving surface depends on the speed, which belongs to the material that is being sought. */
    double guess = p->slowness > 0 ? p->slowness : 1;
    ROLLED for (int pass = 0; pass < 2; pass++) {
        find_zone(in, p, guess);
        const double found = medium_of(in, p)->response[SCORE_DENSITY];
        if (found == guess)
            break;
        guess = found;
    }
    p->slowness = guess;
}

WEFT_LIST(locate)
{
    locate_particle(PROBLEM, &ITEM);
    if (ITEM.zone == NO_ZONE)
        LOSE();
}

/* The material at each point of a lattice of points, at time 0, or -1 where there is no cell. */
WEFT_LIST(slice)
{
    const long columns = PARAM(columns), row = INDEX(0) / columns, column = INDEX(0) % columns;
    const double u[3] = {0.6, 0.48, 0.64};
    particle point = {.place = PROBLEM->common.whole_space};
    FOR_XYZ(a) point.x[a] = AT(frame, a) + (double)row * AT(frame, 3 + a) + (double)column * AT(frame, 6 + a);
    aim(&point, u);
    find_box(PROBLEM, &point);
    find_zone(PROBLEM, &point, 1);
    AT(materials, INDEX(0)) = point.zone == NO_ZONE ? -1 : point.material;
}
