/* mean = sqrt(|a b|) exp(j (arg a + arg b) / 2), in the unit of a and b. That is the product of their
 * principal roots, which needs no angles. It is negated where a and b face each other across the negative
 * real axis. Touches only its own cell. */

/* The larger of the two parts of a square root. It is scaled so that no square underflows. */
static lanes larger_root_part(lanes re, lanes im)
{
    const lanes size = fabs(re) + fabs(im);
    const lanes x = fabs(re) / size, y = im / size;
    return size > 0 ? sqrt(size * (sqrt(x * x + y * y) + x) / 2) : size;
}

static lanes smaller_root_part(lanes im, lanes larger)
{
    return larger > 0 ? fabs(im) / (2 * larger) : larger;
}

WEFT_BODY(geometric_mean)
{
    const lanes ax = LOAD(a_re), ay = LOAD(a_im), bx = LOAD(b_re), by = LOAD(b_im);
    const lanes a_larger = larger_root_part(ax, ay), a_smaller = smaller_root_part(ay, a_larger);
    const lanes b_larger = larger_root_part(bx, by), b_smaller = smaller_root_part(by, b_larger);
    const lanes a_root_re = ax < 0 ? a_smaller : a_larger,
                a_root_im = copysign(ax < 0 ? a_larger : a_smaller, ay);
    const lanes b_root_re = bx < 0 ? b_smaller : b_larger,
                b_root_im = copysign(bx < 0 ? b_larger : b_smaller, by);

    const lanes re = a_root_re * b_root_re - a_root_im * b_root_im;
    const lanes im = a_root_re * b_root_im + a_root_im * b_root_re;
    /* With both to the left, the right mean is there too. */
    STORE(mean_re, ax < 0 && bx < 0 && re > 0 ? -re : re);
    STORE(mean_im, ax < 0 && bx < 0 && re > 0 ? -im : im);
}
