/* The discrete Fourier transform of a vector of lines: X[k] = scale * sum over t of x[t] exp(-2 pi i k t / N).
 * Without in_im it is real to complex, and without out_im its inverse. A complex inverse is this transform with
 * the parts exchanged. The spectral side may hold only the lowest modes.
 *
 * Decimation in frequency over a private array; the first pass loads and the last one stores. An even real
 * line is packed into half as many complex points. stages/fft/codelets.c defines
 *   N, POINTS       the line's length, and that of the complex transform
 *   ROOTS           cos and -sin of 2 pi t / N
 *   PASSES          PASS(number, radix, span, GIVE or GIVE_LAST) for each pass
 *   DFT_n, EACH_n   the pass's small transform, and where it leaves each frequency
 *   FREQUENCY(b)    the first frequency of block b in the last pass
 *   PLACES          where each frequency then lies in the private array */
typedef struct {
    lanes re, im;
} pair;

#define INLINE __attribute__((always_inline)) static inline

INLINE pair sum(pair a, pair b) { return (pair){a.re + b.re, a.im + b.im}; }
INLINE pair difference(pair a, pair b) { return (pair){a.re - b.re, a.im - b.im}; }
INLINE pair times_minus_i(pair a) { return (pair){a.im, -a.re}; }
INLINE pair scaled(real c, pair a) { return (pair){c * a.re, c * a.im}; }
INLINE pair plus_scaled(pair a, real c, pair b) { return (pair){c * b.re + a.re, c * b.im + a.im}; }
INLINE pair conjugate(pair a) { return (pair){a.re, -a.im}; }
INLINE pair turned(pair a, real c, real s) { return (pair){a.re * c - a.im * s, a.re * s + a.im * c}; }
INLINE pair by_root(pair a, int t) { return turned(a, ROOTS[2 * t], ROOTS[2 * t + 1]); }

INLINE void dft2(pair *a, pair *b)
{
    const pair even = sum(*a, *b);
    *b = difference(*a, *b);
    *a = even;
}

INLINE void dft3(pair *a, pair *b, pair *c)
{
    const real sine = 0.86602540378443865;
    dft2(b, c);
    const pair middle = plus_scaled(*a, -0.5, *b), side = times_minus_i(*c);
    *a = sum(*a, *b);
    *b = plus_scaled(middle, sine, side);
    *c = plus_scaled(middle, -sine, side);
}

INLINE void dft4(pair *a, pair *b, pair *c, pair *d)
{
    const pair even = sum(*a, *c), odd = sum(*b, *d);
    const pair across = difference(*a, *c), side = times_minus_i(difference(*b, *d));
    *a = sum(even, odd);
    *b = sum(across, side);
    *c = difference(even, odd);
    *d = difference(across, side);
}

INLINE void dft5(pair *a, pair *b, pair *c, pair *d, pair *e)
{
    const real cos1 = 0.30901699437494742, cos2 = -0.80901699437494742;
    const real sin1 = 0.95105651629515357, ratio = 0.61803398874989485;
    dft2(b, e);
    dft2(c, d);
    const pair near = plus_scaled(plus_scaled(*a, cos1, *b), cos2, *c);
    const pair far = plus_scaled(plus_scaled(*a, cos2, *b), cos1, *c);
    const pair near_side = times_minus_i(plus_scaled(*e, ratio, *d));
    const pair far_side = times_minus_i(plus_scaled(*d, -ratio, *e));
    *a = sum(*a, sum(*b, *c));
    *b = plus_scaled(near, sin1, near_side);
    *e = plus_scaled(near, -sin1, near_side);
    *c = plus_scaled(far, -sin1, far_side);
    *d = plus_scaled(far, sin1, far_side);
}

/* Any odd prime, from the sums and differences of opposite points. */
#define DFT_PRIME(v, p)                                                                \
    {                                                                                  \
        pair sums[p / 2], differences[p / 2];                                          \
        const pair first = v[0];                                                       \
        for (int t = 0; t < p / 2; t++) {                                              \
            sums[t] = sum(v[t + 1], v[p - 1 - t]);                                     \
            differences[t] = difference(v[t + 1], v[p - 1 - t]);                       \
            v[0] = sum(v[0], sums[t]);                                                 \
        }                                                                              \
        for (int k = 1; k <= p / 2; k++) {                                             \
            pair even = first, odd = {0, 0};                                           \
            for (int t = 0, root = k * (N / p); t < p / 2; t++) {                      \
                even = plus_scaled(even, ROOTS[2 * root], sums[t]);                    \
                odd = plus_scaled(odd, -ROOTS[2 * root + 1], differences[t]);          \
                root += k * (N / p) - (root + k * (N / p) >= N ? N : 0);               \
            }                                                                          \
            v[k] = sum(even, times_minus_i(odd));                                      \
            v[p - k] = difference(even, times_minus_i(odd));                           \
        }                                                                              \
    }

#define TAKE(r, slot) SOURCE(v[r], base + r * step);
#define GIVE(r, slot) work[base + r * step] = r ? by_root(v[slot], r * offset * (N / span)) : v[slot];
#define GIVE_LAST(r, slot) { DELIVER(v[slot], (FREQUENCY(block) + r * (POINTS / radix)), base + r); }

#define FROM_WORK(into, at) into = work[at]
#define SOURCE(into, at) if (span == POINTS) { FIRST_SOURCE(into, (at)); } else { FROM_WORK(into, at); }

#define PASS(number, its_radix, its_span, give)                        \
    _Pragma("unroll 1") for (int block = 0; block < POINTS / its_span; block++) \
    {                                                                  \
        enum { radix = its_radix, span = its_span, step = span / radix }; \
        _Pragma("unroll 1") for (int offset = 0; offset < step; offset++) \
        {                                                              \
            const int base = block * span + offset;                    \
            pair v[radix];                                             \
            EACH_##number(TAKE) DFT_##number(v) EACH_##number(give)    \
        }                                                              \
    }

#define IN_MODES EXTENT(in_re, 0)
#define OUT_MODES EXTENT(out_re, 0)
#define INPUT(at) ((pair){GET(in_re, at), GET(in_im, at)})
#define SCALED(value) (CONSTANT(scale) == 1 ? (value) : scaled(CONSTANT(scale), value))
#define OUTPUT(at, value) { const pair done = (value); PUT(out_re, at, done.re); PUT(out_im, at, done.im); }
#define ZERO ((pair){0, 0})

#if BOUND(in_im) && BOUND(out_im)
#define FIRST_SOURCE(into, t) \
    into = IN_MODES == N || t < (IN_MODES + 1) / 2 ? INPUT(t) : t >= N - IN_MODES / 2 ? INPUT(t - N + IN_MODES) : ZERO
#define DELIVER(value, frequency, at) {                                     \
        const int k = frequency;                                            \
        if (OUT_MODES == N || k < (OUT_MODES + 1) / 2) OUTPUT(k, SCALED(value)) \
        else if (k >= N - OUT_MODES / 2) OUTPUT(k - N + OUT_MODES, SCALED(value)) }
#elif BOUND(out_im) && N % 2
#define FIRST_SOURCE(into, t) into = (pair){GET(in_re, t), 0}
#define DELIVER(value, frequency, at) if (frequency < OUT_MODES) OUTPUT(frequency, SCALED(value))
#elif BOUND(out_im)
#define FIRST_SOURCE(into, t) into = (pair){GET(in_re, 2 * t), GET(in_re, 2 * t + 1)}
#define DELIVER(value, frequency, at) work[at] = value
#elif N % 2
/* The real part of the inverse is that of the transform of the conjugate. */
#define FIRST_SOURCE(into, t) \
    into = t == 0 ? (pair){GET(in_re, 0), 0} : t < IN_MODES ? conjugate(INPUT(t)) : N - t < IN_MODES ? INPUT(N - t) : ZERO
#define DELIVER(value, frequency, at) PUT(out_re, frequency, SCALED(value).re)
#else
#define FIRST_SOURCE FROM_WORK
#define DELIVER(value, frequency, at) { PUT(out_re, 2 * (frequency), SCALED(value).im); PUT(out_re, 2 * (frequency) + 1, SCALED(value).re); }
#endif

WEFT_LINE(transform)
{
    pair work[POINTS];
#if !BOUND(out_im) && N % 2 == 0
    /* The spectrum of (even points + i odd points), with its parts exchanged. */
    const lanes mean = GET(in_re, 0), highest = POINTS < IN_MODES ? GET(in_re, POINTS) : 0;
    work[0] = (pair){mean - highest, mean + highest};
#pragma unroll 1
    for (int k = 1; k <= POINTS / 2; k++) {
        const pair low = k < IN_MODES ? INPUT(k) : ZERO;
        const pair high = POINTS - k < IN_MODES ? conjugate(INPUT(POINTS - k)) : ZERO;
        const pair even = sum(low, high), odd = turned(difference(low, high), ROOTS[2 * k], -ROOTS[2 * k + 1]);
        work[k] = (pair){even.im + odd.re, even.re - odd.im};
        work[POINTS - k] = (pair){odd.re - even.im, even.re + odd.im};
    }
#endif

    PASSES

#if !BOUND(in_im) && N % 2 == 0
    const pair ends = SCALED(work[0]);
    const real half_scale = CONSTANT(scale) * 0.5;
    OUTPUT(0, ((pair){ends.re + ends.im, 0}))
    if (POINTS < OUT_MODES)
        OUTPUT(POINTS, ((pair){ends.re - ends.im, 0}))
#pragma unroll 1
    for (int k = 1; k <= POINTS / 2 && k < OUT_MODES; k++) {
        const pair low = work[PLACES[k]], high = conjugate(work[PLACES[POINTS - k]]);
        const pair even = sum(low, high), odd = by_root(times_minus_i(difference(low, high)), k);
        OUTPUT(k, scaled(half_scale, sum(even, odd)))
        if (POINTS - k < OUT_MODES)
            OUTPUT(POINTS - k, scaled(half_scale, conjugate(difference(even, odd))))
    }
#endif
}
