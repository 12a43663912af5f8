/* phi(s u + d) = f(|s u + d|) Y_lm for every orbital of an atom, at the radii s in a ray's span, four at a time.
 * f is the cubic through the four table values that start below the radius, and 0 in the last two intervals.
 * One item for each ray and task. It sets as many samples of each orbital as the span has radii. */
INLINE real4 interpolate(global const real *table, int4 cell, const real4 *weights)
{
    const real8 ab = (real8)(FOUR_AT(table[cell.x]), FOUR_AT(table[cell.y]));
    const real8 cd = (real8)(FOUR_AT(table[cell.z]), FOUR_AT(table[cell.w]));
    const real8 even = (real8)(ab.s0426, cd.s0426), odd = (real8)(ab.s1537, cd.s1537);
    return (weights[0] * even.s0145 + weights[1] * odd.s0145) + (weights[2] * even.s2367 + weights[3] * odd.s2367);
}

INLINE int4 find_stencil(real4 position, int points, real4 *weights)
{
    const real4 bounded = position < (real)(points - 3) ? position : (real4)(points);
    const int4 cell = CONVERTED(bounded, int4);
    const real4 x = bounded - CONVERTED(cell, real4);
    const real4 early = x * (1.0 - x), late = (2.0 - x) * (3.0 - x);
    weights[0] = (1.0 / 6 - x * (1.0 / 6)) * late;
    weights[1] = 0.5 * x * late;
    weights[2] = early * (0.5 * x - 1.5);
    weights[3] = early * (1.0 / 3 - x * (1.0 / 6));
    return cell;
}

#define SAMPLE_SHELL(l, count)                                                  \
    _Pragma("unroll") for (int zeta = 0; zeta < (count); zeta++)                \
    {                                                                           \
        const real4 value = interpolate(table, cell, weights);                  \
        _Pragma("unroll") for (int m = 0; m <= 2 * l; m++)                      \
            FOUR_AT(AT(samples, orbital + m, i)) = value * harmonics[l * l + m]; \
        orbital += 2 * l + 1;                                                   \
        table += points + 4;                                                    \
    }

WEFT_ITEM(sample)
{
    const int task = (int)PARAM(first_task) + INDEX(0) % CONSTANT(batch), ray = INDEX(0) / CONSTANT(batch);
    const int points = AT(tasks, task, TASK_POINTS), length = AT(span, 1) - AT(span, 0);
    global const real *along = &AT(radii, AT(tasks, task, TASK_GRID), AT(span, 0));
    global const real *tables = &AT(functions, AT(tasks, task, TASK_FUNCTIONS));
    const real ux = AT(rays, ray, 0), uy = AT(rays, ray, 1), uz = AT(rays, ray, 2);
    const real dx = AT(spheres, task, 0), dy = AT(spheres, task, 1), dz = AT(spheres, task, 2);
    const real inverse_spacing = AT(spheres, task, SPHERE_INVERSE_SPACING);

    /* The distances wait in the first orbital's row, so that the main loop need not wait for square roots. */
    for (int i = 0; i < length; i += 4) {
        const real4 radius = FOUR_AT(along[i]);
        const real4 x = radius * ux + dx, y = radius * uy + dy, z = radius * uz + dz;
        FOUR_AT(AT(samples, 0, i)) = sqrt(x * x + y * y + z * z);
    }
    for (int i = 0; i < length; i += 4) {
        const real4 radius = FOUR_AT(along[i]), r = FOUR_AT(AT(samples, 0, i));
        const real4 inverse = r > 1e-10 ? 1.0 / r : (real4)(0);
        real4 weights[4], harmonics[HARMONICS];
        const int4 cell = find_stencil(r * inverse_spacing, points, weights);
        harmonics_of((radius * ux + dx) * inverse, (radius * uy + dy) * inverse,
                     r > 1e-10 ? (radius * uz + dz) * inverse : (real4)(1), harmonics);

        global const real *table = tables;
        int orbital = 0;
        SAMPLE_SHELL(0, CONSTANT(s))
        SAMPLE_SHELL(1, CONSTANT(p))
        SAMPLE_SHELL(2, CONSTANT(d))
        SAMPLE_SHELL(3, CONSTANT(f))
        SAMPLE_SHELL(4, CONSTANT(g))
    }
}
