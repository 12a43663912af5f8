/* Random numbers as a function of a seed and a position: Threefry-4x32 with 12 rounds (Salmon, Moraes, Dror and
 * Shaw 2011). It needs only additions, rotations and xor, so it runs on whole vectors.
 * The counter is the position; the key is the seed's two words, and 0 for uniform or 1 for normal.
 * The engine defines lanes, real, WORDS (uint lanes), SEEDS (long lanes), POSITIONS (int lanes), TO(value, type)
 * and NAMED(function) before each use of this file. */

#define MIX(a, b, bits) (a += b, b = (b << bits | b >> (32 - bits)) ^ a)
#define FOUR_ROUNDS(r0, r1, r2, r3, r4, r5, r6, r7)                                     \
    (MIX(x[0], x[1], r0), MIX(x[2], x[3], r1), MIX(x[0], x[3], r2), MIX(x[2], x[1], r3), \
     MIX(x[0], x[1], r4), MIX(x[2], x[3], r5), MIX(x[0], x[3], r6), MIX(x[2], x[1], r7))
#define ADD_KEY(n) (x[0] += key[n], x[1] += key[n + 1], x[2] += key[(n + 2) % 5], x[3] += key[(n + 3) % 5] + n)

static inline void NAMED(threefry)(WORDS *x, SEEDS seed, uint stream)
{
    WORDS key[5] = {TO(seed, WORDS), TO(seed >> 32, WORDS), (WORDS)(stream), (WORDS)(0)};
    key[4] = key[0] ^ key[1] ^ key[2] ^ 0x1BD11BDAu;
    ADD_KEY(0);
    FOUR_ROUNDS(10, 26, 11, 21, 13, 27, 23, 5);
    ADD_KEY(1);
    FOUR_ROUNDS(6, 20, 17, 11, 25, 10, 18, 20);
    ADD_KEY(2);
    FOUR_ROUNDS(10, 26, 11, 21, 13, 27, 23, 5);
    ADD_KEY(3);
}

/* The middle of one of 2^23 or 2^52 equal parts of 0 to 1, so never 0 or 1. */
static inline lanes NAMED(unit_interval)(WORDS high, WORDS low)
{
    if (sizeof(real) == 4)
        return (TO(TO(high >> 9, POSITIONS), lanes) + (real)0.5f) * (real)0x1p-23f;
    return TO(TO(high >> 1, POSITIONS), lanes) * (real)0x1p-31f +
           (TO(TO((high & 1) << 20 | low >> 12, POSITIONS), lanes) + (real)0.5f) * (real)0x1p-52f;
}

static inline lanes NAMED(uniform)(SEEDS seed, POSITIONS i, POSITIONS j, POSITIONS k, POSITIONS l)
{
    WORDS x[4] = {TO(i, WORDS), TO(j, WORDS), TO(k, WORDS), TO(l, WORDS)};
    NAMED(threefry)(x, seed, 0);
    return NAMED(unit_interval)(x[0], x[1]);
}

/* Box and Muller's transform. */
static inline lanes NAMED(normal)(SEEDS seed, POSITIONS i, POSITIONS j, POSITIONS k, POSITIONS l)
{
    WORDS x[4] = {TO(i, WORDS), TO(j, WORDS), TO(k, WORDS), TO(l, WORDS)};
    NAMED(threefry)(x, seed, 1);
    return sqrt(-2 * log(NAMED(unit_interval)(x[0], x[1]))) * cospi(2 * NAMED(unit_interval)(x[2], x[3]));
}

#undef MIX
#undef FOUR_ROUNDS
#undef ADD_KEY
