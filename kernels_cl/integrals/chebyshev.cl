/* T_n0(t_0) T_n1(t_1) T_n2(t_2) for each term of the series, where t are the coordinates of A along the axes.
 * One item for each step. */
WEFT_ITEM(chebyshev)
{
    real values[3][MOST_ORDERS];
    for (int axis = 0; axis < 3; axis++) {
        real t = 0;
        for (int c = 0; c < 3; c++)
            t += AT(potentials, (int)PARAM(step) + INDEX(0), c) * AT(inverse_axes, axis, c);
        values[axis][0] = 1;
        values[axis][1] = t;
        for (int n = 2; n < AT(order_counts, axis); n++)
            values[axis][n] = 2 * t * values[axis][n - 1] - values[axis][n - 2];
    }
    for (int n = 0; n < EXTENT(factors, 0); n++) {
        real product = 1;
        for (int axis = 0; axis < 3; axis++)
            product *= values[axis][max(0, AT(orders, n / 2, n % 2 * 3 + axis))];
        AT(factors, n) = product;
    }
}
