/* One substep of one Fourier mode along y: (rate M - L) x' = (rate M + L) x + q E - r history, then history = E.
 *   order 4, the wall-normal velocity: M = D2 - k2 D0, L = nu (D4 - 2 k2 D2 + k2^2 D0), E = D1 flux + (D2 + k2 D0) source
 *   order 2, the vorticity or a scalar: M = D0,        L = nu (D2 - k2 D0),             E = D1 flux + D0 source
 * x' takes the given values at the walls, where its slope (order 4), or next to which D4 x' (order 2), is 0.
 * Dimensionless. Touches whole lines of its own mode. */
#define STENCIL(point, which, n) GET(stencils, point, which, n)

WEFT_LINE(advance)
{
    const lanes k2 = LOAD(k2), rate = LOAD(rate);
    const real nu = PARAM(nu), q = PARAM(q), r = PARAM(r);
    const bool keeps_history = PARAM(keep) != 0;
    ghost_rule rule;
#if CONSTANT(order) == 4
    FIND_GHOST_RULE(rule, D1, 1);
    const lanes old_d0 = (nu * k2 - rate) * k2, old_d2 = rate - 2 * nu * k2;
    const lanes new_d0 = -(nu * k2 + rate) * k2, new_d2 = rate + 2 * nu * k2;
#define OLD(p, n) (old_d0 * D0(p, n) + (old_d2 * D2(p, n) + nu * D4(p, n)))
#define NEW(p, n) (new_d0 * D0(p, n) + (new_d2 * D2(p, n) - nu * D4(p, n)))
#define SOURCE(p, n) (k2 * D0(p, n) + D2(p, n))
#else
    FIND_GHOST_RULE(rule, D4, 2);
    const lanes old_d0 = rate - nu * k2, new_d0 = rate + nu * k2;
#define OLD(p, n) (old_d0 * D0(p, n) + nu * D2(p, n))
#define NEW(p, n) (new_d0 * D0(p, n) - nu * D2(p, n))
#define SOURCE(p, n) D0(p, n)
#endif

    band_row rows[POINTS];
    fix_ends(rows, LAST, 0, LOAD(lower), LOAD(upper));
    fix_ends(rows, LAST, 1, 0, 0);
    for (int p = 2; p <= LAST - 2; p++) {
        const int soon = p + LEAD;
        AHEAD(x_re, soon), AHEAD(x_im, soon), AHEAD(source_re, soon), AHEAD(source_im, soon);
        AHEAD(flux_re, soon), AHEAD(flux_im, soon), AHEAD(history_re, soon), AHEAD(history_im, soon);
        lanes entries[5], sides[2] = {0, 0}, term_re = 0, term_im = 0;
#pragma unroll
        for (int n = 0; n < 5; n++) {
            const lanes old = OLD(p, n), source = SOURCE(p, n);
            sides[0] += old * GET(x_re, p + n - 2);
            sides[1] += old * GET(x_im, p + n - 2);
            term_re += source * GET(source_re, p + n - 2);
            term_im += source * GET(source_im, p + n - 2);
            term_re += D1(p, n) * GET(flux_re, p + n - 2);
            term_im += D1(p, n) * GET(flux_im, p + n - 2);
            entries[n] = NEW(p, n);
        }
        sides[0] += q * term_re;
        sides[1] += q * term_im;
        if (r != 0) {
            sides[0] -= r * GET(history_re, p);
            sides[1] -= r * GET(history_im, p);
        }
        if (keeps_history) {
            PUT(history_re, p, term_re);
            PUT(history_im, p, term_im);
        }
        fold_ghosts(entries, &rule, p, LAST);
        band_eliminate(&rows[p], entries, sides);
    }
    for (int p = LAST - 2; p >= 2; p--)
        band_substitute(&rows[p]);
    restore_ghosts(rows, &rule, LAST);
    for (int p = 0; p <= LAST; p++) {
        PUT(x_re, p, rows[p].sides[0]);
        PUT(x_im, p, rows[p].sides[1]);
    }
}
