/* Random numbers as a function of a particle's id and its count of draws: Philox. The logarithm, sine and cosine
 * are polynomials, so every device gives the same bits. */

typedef struct {
    uint word[4];
} dice;

APART dice philox(dice counter, ulong key)
{
    ROLLED for (uint round = 0; round < PHILOX_ROUNDS; round++) philox_round(counter.word, key, round);
    return counter;
}

INLINE long id_from(dice thrown)
{
    return (long)((ulong)thrown.word[1] << 32 | thrown.word[0]);
}

/* The seed is in the id, so the key can be constant. Stream 0 is the particle's own and n + 1 its child n's. */
INLINE dice counter_of(const particle *p, uint stream)
{
    const dice counter = {{(uint)p->id, (uint)(p->id >> 32), (uint)p->draws, stream}};
    return counter;
}

INLINE dice throw_dice(particle *p)
{
    p->draws++;
    return philox(counter_of(p, 0), 0);
}

/* The same, for the throw that every collision waits for. */
INLINE dice throw_dice_fast(particle *p)
{
    p->draws++;
    dice thrown = counter_of(p, 0);
    UNROLLED for (uint round = 0; round < PHILOX_ROUNDS; round++) philox_round(thrown.word, 0, round);
    return thrown;
}

/* The middle of one of 2^32 equal parts of 0 to 1. */
INLINE double unit(uint word)
{
    return fma((double)word, 0x1p-32, 0x1p-33);
}

/* -ln unit(word), to 1e-12. */
INLINE double exponential(uint word)
{
    const long bits = as_long(unit(word));
    const long exponent = (bits - as_long(M_SQRT1_2)) >> 52;
    const double m = as_double(bits - exponent * (1L << 52));
    const double s = (1 - m) / (1 + m), s2 = s * s, s4 = s2 * s2;
    const double even = fma(fma(fma(2.0 / 13, s4, 2.0 / 9), s4, 2.0 / 5), s4, 2.0);
    const double odd = fma(fma(2.0 / 11, s4, 2.0 / 7), s4, 2.0 / 3);
    return fma(fma(odd, s2, even), s, (double)exponent * -M_LN2);
}

/* The cosine and the sine of 2 pi turns. */
INLINE double2 on_circle(double turns)
{
    const double shifted = fma(turns, 4.0, 0x1.8p52);
    const long quarter = as_long(shifted);
    const double a = fma(turns, 4.0, 0x1.8p52 - shifted) * M_PI_2;
    const double2 a2 = a * a, a4 = a2 * a2;
    double2 even = (double2)(1.0 / 479001600, 1.0 / 6227020800), odd = (double2)(-1.0 / 87178291200, 0);
    even = fma(even, a4, (double2)(1.0 / 40320, 1.0 / 362880));
    odd = fma(odd, a4, (double2)(-1.0 / 3628800, -1.0 / 39916800));
    even = fma(even, a4, (double2)(1.0 / 24, 1.0 / 120));
    odd = fma(odd, a4, (double2)(-1.0 / 720, -1.0 / 5040));
    even = fma(even, a4, (double2)(1.0));
    odd = fma(odd, a4, (double2)(-1.0 / 2, -1.0 / 6));
    const double2 near = fma(odd, a2, even) * (double2)(1, a);
    const double2 swapped = (long2)(-(quarter & 1)) ? near.yx : near;
    return as_double2(as_ulong2(swapped) ^ (ulong2)((ulong)(quarter + 1) >> 1 << 63, (ulong)quarter >> 1 << 63));
}

INLINE int follow_law(global const problem *in, int law, uint word)
{
    global const law_row *row = &in->laws[(law << LAW_BITS) + (int)(word >> (32 - LAW_BITS))];
    return row->outcomes[word << LAW_BITS < row->threshold];
}
