/* exp(-i A.s) as a Chebyshev series in the coordinates t of A = t_0 e_0 + t_1 e_1 + t_2 e_2, each |t| <= 1:
 *     exp(-i A.s) = sum over terms of  c T_n0(t_0) T_n1(t_1) T_n2(t_2)  +  i c' T_n0'(t_0) T_n1'(t_1) T_n2'(t_2)
 * The real c and c' come from the phase at a few values of A along each axis. One item for each grid, ray and knot. */

/* exp(-i x t) is the sum of c_n T_n(t) over even n, minus i times that over odd n. */
INLINE void interpolate_phase(real x, int orders, real *c)
{
    const int nodes = (orders + 1) / 2; /* the positive ones; the others follow by conjugation */
    for (int n = 0; n < orders; n++)
        c[n] = 0;
    for (int node = 0; node < nodes; node++) {
        const real t = cos(M_PI * (2 * node + 1) / (4 * nodes));
        const real even = cos(x * t) / nodes, odd = sin(x * t) / nodes;
        real below = t, here = 1;
        for (int n = 0; n < orders; n++) {
            const real above = 2 * t * here - below;
            c[n] += (n ? 2 : 1) * here * (n % 2 ? odd : even);
            below = here;
            here = above;
        }
    }
}

WEFT_ITEM(phase_series)
{
    const int knot = INDEX(0) % EXTENT(knots, 1), ray = INDEX(0) / EXTENT(knots, 1) % EXTENT(rays, 0);
    const real radius = AT(knots, INDEX(0) / EXTENT(knots, 1) / EXTENT(rays, 0), knot);
    const int width = PHASE_WIDTH(CONSTANT(parts));
    real along_axis[3][MOST_ORDERS];
    for (int axis = 0; axis < 3; axis++) {
        real along = 0;
        for (int c = 0; c < 3; c++)
            along += AT(axes, axis, c) * AT(rays, ray, c);
        interpolate_phase(along * radius, AT(order_counts, axis), along_axis[axis]);
    }
    for (int term = 0; term < EXTENT(basis, 0); term++)
        for (int part = 0; part < 2; part++) {
            real value = AT(orders, term, 3 * part) >= 0;
            int odd_orders = 0;
            for (int axis = 0; axis < 3; axis++) {
                const int order = max(0, AT(orders, term, 3 * part + axis));
                value *= along_axis[axis][order];
                odd_orders += order % 2;
            }
            value = odd_orders == 1 || odd_orders == 2 ? -value : value;
            AT(basis, term, INDEX(0) * width + part) = value;
            if (width > 2)
                AT(basis, term, INDEX(0) * width + 2 + part) = radius * value;
        }
}
