/* Sides, distances and normals of the surfaces that are no faces of boxes. A particle is judged from PROBE
 * ahead of where it is, so on a surface its direction decides. Terms that no surface has are compiled out. */

/* The quadratic part as a symmetric form. */
INLINE double quadratic(global const shape_row *shape, const double *p, const double *q)
{
    double sum = -0.0;
    FOR_AXES(a, SQUARE_AXES) sum = fma(shape->square[a] * p[a], q[a], sum);
    FOR_AXES(a, CROSS_AXES) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        sum = fma(0.5 * shape->cross[a], fma(p[b], q[c], p[c] * q[b]), sum);
    }
    return sum;
}

INLINE double plus_linear(global const shape_row *shape, const double *p, double factor, double sum)
{
    FOR_AXES(a, LINEAR_AXES) sum = fma(factor * shape->linear[a], p[a], sum);
    return sum;
}

INLINE ring ring_of(global const test_row *test)
{
    global const shape_row *shape = &test->shape;
    const ring torus = {{shape->linear[0], shape->linear[1], shape->linear[2]}, shape->square[0], -test->level};
    return torus;
}

/* p counts from the centre. */
INLINE double surface_value(global const test_row *test, const double *p)
{
    if (HAS_TORI && test->shape.is_torus) {
        const ring torus = ring_of(test);
        double slope;
        return torus_value(&torus, p, p, 0, &slope);
    }
    return plus_linear(&test->shape, p, 1, quadratic(&test->shape, p, p) + test->level);
}

/* Where sign * f next turns negative along p + s v, or FAR. Along the ray a quadric is a s^2 + 2 b s + c, and
 * each case takes the form of the root that does not cancel. */
INLINE double surface_distance(global const test_row *test, const double *p, const double *v, double sign)
{
    if (HAS_TORI && test->shape.is_torus) {
        const ring torus = ring_of(test);
        const double from[3] = {p[0], p[1], p[2]}, along[3] = {v[0], v[1], v[2]};
        return torus_distance(&torus, from, along, sign);
    }
    const double value = surface_value(test, p), bend = quadratic(&test->shape, v, v);
    const double slope = plus_linear(&test->shape, v, 0.5, quadratic(&test->shape, p, v));
    const double spread = fma(slope, slope, -bend * value);
    const double sum = sqrt(most(spread, 0)) + fabs(slope);
    /* Vectors, so that the compiler blends: no branch on these signs can be predicted. */
    const double2 nearing = (double2)(most(sign * value, 0), sum), leaving = (double2)(sum, -sign * bend);
    const long2 is_nearing = (double2)(sign * slope) < 0;
    const double2 ratio = is_nearing ? nearing : leaving;
    const long2 hits = (is_nearing ? (double2)(spread) : leaving.yy) > 0;
    return (hits ? (double2)(ratio.x / ratio.y) : (double2)(FAR)).x;
}

INLINE global const leg_row *leg_at(global const problem *in, int first, double time)
{
    global const leg_row *leg = &in->legs[first];
    ROLLED while (leg->end <= time)
        leg++;
    return leg;
}

/* The shift at `later` after `time`. They are apart because `later` may be below time's rounding. */
INLINE double shift_on(global const leg_row *leg, int axis, double time, double later)
{
    return fma(leg->velocity[axis], (time - leg->start) + later, leg->shift[axis]);
}

/* In each leg the surface rests and the particle has the relative velocity. */
INLINE double moving_distance(global const problem *in, global const test_row *test, const particle *p,
                              const double *probe, double slowness, double sign)
{
    global const leg_row *leg = leg_at(in, test->shape.first_leg, p->time);
    double from[3], along[3], flown = 0;
    FOR_XYZ(a) from[a] = probe[a];
    ROLLED for (;; leg++) {
        FOR_XYZ(a) along[a] = fma(-slowness, leg->velocity[a], p->u[a]);
        const double length = most((leg->end - p->time) / slowness - flown, 0);
        const double distance = surface_distance(test, from, along, sign);
        if (!(distance > length))
            return flown + distance;
        FOR_XYZ(a) from[a] = fma(length, along[a], from[a]);
        flown += length;
    }
}

/* Of any length, at a point of a surface that rests. */
INLINE void surface_normal(global const test_row *test, const double *x, double *normal)
{
    double p[3];
    FOR_XYZ(a) p[a] = x[a] - test->shape.centre[a];
    if (HAS_TORI && test->shape.is_torus) {
        const ring torus = ring_of(test);
        const double h = dot3(p, torus.axis);
        FOR_XYZ(a) normal[a] = fma(-h, torus.axis[a], p[a]);
        const double scale = torus.major / sqrt(dot3(normal, normal));
        FOR_XYZ(a) normal[a] = fma(-scale, normal[a], p[a]);
        return;
    }
    FOR_XYZ(a) {
        const double along[3] = {a == 0, a == 1, a == 2};
        normal[a] = plus_linear(&test->shape, along, 0.5, quadratic(&test->shape, p, along));
    }
}
