/* Adds weight * Re(f conj(g)), summed along a line of modes, to the one cell of `sum`: by Parseval's theorem, that
 * line's part of the plane average of f g. */
WEFT_LINE(covariance)
{
    lanes total = 0;
    for (int n = 0; n < EXTENT(f_re, 0); n++)
        total += GET(f_re, n) * GET(g_re, n) + GET(f_im, n) * GET(g_im, n);
    PUT(sum, 0, GET(sum, 0) + LOAD(weight) * total);
}
