/* The wall-parallel velocities of one Fourier mode, from continuity and the wall-normal vorticity eta, which u
 * holds on entry: with g = dv/dy from D0 g = D1 v,  u = i (alpha g - beta eta) / k2  and  w = i (beta g + alpha eta) / k2.
 * In the mean mode eta is U + i W. Dimensionless. Touches whole lines of its own mode. */
#define STENCIL(point, which, n) GET(stencils, point, which, n)
#define V_RE(point) GET(v_re, point)
#define V_IM(point) GET(v_im, point)

#define SLOPE(part, p, first)                                                           \
    (D1(p, 0) * part(first) + D1(p, 1) * part(first + 1) + D1(p, 2) * part(first + 2) + \
     D1(p, 3) * part(first + 3) + D1(p, 4) * part(first + 4))
#define FORWARD(g, part, p) \
    g[p] = (SLOPE(part, p, p - 2) - GET(factors, p, 0) * g[p - 2] - GET(factors, p, 1) * g[p - 1]) * GET(factors, p, 2)
#define BACKWARD(g, p) g[p] = g[p] - GET(factors, p, 4) * g[p + 2] - GET(factors, p, 3) * g[p + 1]

WEFT_LINE(recover)
{
    lanes g_re[POINTS], g_im[POINTS];
    for (int n = 0; n < 4; n++) {
        const int p = n < 2 ? n : POINTS - 4 + n, first = n < 2 ? 0 : POINTS - 5;
        g_re[p] = SLOPE(V_RE, p, first);
        g_im[p] = SLOPE(V_IM, p, first);
    }
    for (int p = 2; p <= LAST - 2; p++) {
        AHEAD(v_re, p + LEAD), AHEAD(v_im, p + LEAD), AHEAD(u_re, p), AHEAD(u_im, p), AHEAD(w_re, p), AHEAD(w_im, p);
        FORWARD(g_re, V_RE, p);
        FORWARD(g_im, V_IM, p);
    }

    const lanes alpha = LOAD(alpha), beta = LOAD(beta), k2 = alpha * alpha + beta * beta;
    const lanes mean = k2 == 0 ? (lanes)(1) : (lanes)(0), a = alpha / (k2 + mean), b = beta / (k2 + mean);
    for (int p = LAST; p >= 0; p--) {
        if (p >= 2 && p <= LAST - 2) {
            BACKWARD(g_re, p);
            BACKWARD(g_im, p);
        }
        const lanes eta_re = GET(u_re, p), eta_im = GET(u_im, p);
        PUT(u_re, p, b * eta_im - a * g_im[p] + mean * eta_re);
        PUT(u_im, p, a * g_re[p] - b * eta_re);
        PUT(w_re, p, (mean - a) * eta_im - b * g_im[p]);
        PUT(w_im, p, b * g_re[p] + a * eta_re);
    }
}
