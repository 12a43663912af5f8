/* A ray and the torus f = (rho - R)^2 + h^2 - r^2, with h along the axis and rho from it.
 * The quartic along the ray has the sign of f and is monotone between its turning points, so f's signs at those
 * bracket every crossing. The quartic's constant term, which cancels when R >> r, is never formed. */

typedef struct {
    double axis[3], major, minor_squared;
} ring;

/* At p + s u from the centre. *slope is df/ds. */
INLINE double torus_value(const ring *torus, const double *p, const double *u, double s, double *slope)
{
    double at[3], radial[3];
    FOR_XYZ(a) at[a] = fma(s, u[a], p[a]);
    const double h = dot3(at, torus->axis);
    FOR_XYZ(a) radial[a] = fma(-h, torus->axis[a], at[a]);
    const double rho = sqrt(dot3(radial, radial)), gap = rho - torus->major;
    *slope = 2 * (gap * dot3(radial, u) / most(rho, 1e-300) + h * dot3(u, torus->axis));
    return fma(gap, gap, fma(h, h, -torus->minor_squared));
}

/* The real roots of s^3 + p s + q, rising, all within `bound` of 0. A lone root is given three times. */
INLINE void cubic_roots(double p, double q, double bound, double *roots)
{
    /* The root whose sign is not q's is simple, and Newton's method falls to it from above. */
    double size = bound;
    ROLLED for (int step = 0; step < 100; step++) {
        const double next = fma(2 * size * size, size, fabs(q)) / fma(3 * size, size, p);
        if (!(next < size))
            break;
        size = next;
    }
    const double spread = fma(-3 * size, size, -4 * p), half_gap = 0.5 * sqrt(most(spread, 0));
    const double near = spread > 0 ? half_gap - 0.5 * size : size;
    const double far = spread > 0 ? -half_gap - 0.5 * size : size;
    roots[0] = q > 0 ? -size : far;
    roots[1] = q > 0 ? -near : near;
    roots[2] = q > 0 ? -far : size;
}

/* The root between `low`, where sign * f is not negative, and `high`, where it is. */
INLINE double torus_root(const ring *torus, const double *p, const double *u, double sign, double low,
                         double high)
{
    const double enough = 0x1p-51 * torus->major;
    double s = 0.5 * (low + high);
    ROLLED for (int step = 0; step < 100 && high - low > enough; step++) {
        double slope;
        const double value = torus_value(torus, p, u, s, &slope), next = s - value / slope;
        low = sign * value < 0 ? low : s;
        high = sign * value < 0 ? s : high;
        if (fabs(next - s) <= enough)
            break;
        s = next > low && next < high ? next : 0.5 * (low + high);
    }
    return s;
}

/* Where sign * f next turns negative along x + s v, for x from the centre and v of any length. Else FAR. */
APART double torus_distance(const ring *torus, const double *x, const double *v, double sign)
{
    const double pace = sqrt(dot3(v, v));
    double u[3], p[3], turns[4];
    FOR_XYZ(a) u[a] = v[a] / pace;
    const double start = dot3(x, u);
    FOR_XYZ(a) p[a] = fma(-start, u[a], x[a]);
    const double reach = 1.001 * (torus->major + sqrt(torus->minor_squared)), miss = dot3(p, p);
    if (!(miss < reach * reach))
        return FAR;
    turns[3] = sqrt(reach * reach - miss);
    const double h = dot3(p, torus->axis), c = dot3(u, torus->axis), major2 = torus->major * torus->major;
    cubic_roots(miss - torus->minor_squared + major2 * (2 * c * c - 1), 2 * major2 * h * c, 2 * reach, turns);
    double low = most(start, -turns[3]), slope;
    ROLLED for (int n = 0; n < 4; n++) {
        const double high = least(turns[n], turns[3]);
        if (high <= low)
            continue;
        if (sign * torus_value(torus, p, u, high, &slope) < 0)
            return (torus_root(torus, p, u, sign, low, high) - start) / pace;
        low = high;
    }
    return FAR;
}
