/* Gives a plane average f(y) the integral `target`, if `impose` is not 0: f += c h, where (rate D0 - nu D2) h = 1
 * with h = 0 at the walls. The summary is then df/dy at each wall, the integral of f, and c.
 * Dimensionless. Touches one whole line. */
#define STENCIL(point, which, n) GET(stencils, point, which, n)

WEFT_LINE(mean_flow)
{
    lanes correction = 0;
    if (PARAM(impose) != 0) {
        ghost_rule rule;
        FIND_GHOST_RULE(rule, D4, 2);
        band_row h[POINTS];
        fix_ends(h, LAST, 0, 0, 0);
        for (int p = 2; p <= LAST - 2; p++) {
            lanes entries[5], side = 1;
            for (int n = 0; n < 5; n++)
                entries[n] = LOAD(rate) * D0(p, n) - PARAM(nu) * D2(p, n);
            fold_ghosts(entries, &rule, p, LAST);
            band_eliminate(&h[p], entries, &side);
        }
        lanes flow = GET(weights, 1) * GET(f, 1) + GET(weights, LAST - 1) * GET(f, LAST - 1), unit_flow = 0;
        for (int p = LAST - 2; p >= 2; p--) {
            band_substitute(&h[p]);
            flow += GET(weights, p) * GET(f, p);
            unit_flow += GET(weights, p) * h[p].sides[0];
        }
        restore_ghosts(h, &rule, LAST);
        correction = (PARAM(target) - flow) / unit_flow;
        for (int p = 0; p <= LAST; p++)
            PUT(f, p, GET(f, p) + correction * h[p].sides[0]);
    }

    lanes lower = 0, upper = 0, integral = 0;
    for (int n = 0; n < 5; n++) {
        lower += D1(1, n) * GET(f, n);
        upper += D1(LAST - 1, n) * GET(f, LAST - 4 + n);
    }
    for (int p = 1; p < LAST; p++)
        integral += GET(weights, p) * GET(f, p);
    PUT(summary, 0, lower);
    PUT(summary, 1, upper);
    PUT(summary, 2, integral);
    PUT(summary, 3, correction);
}
