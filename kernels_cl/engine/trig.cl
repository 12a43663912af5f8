/* sin and cos of f32 vectors, several times faster than pocl's and within 2 units in the last place. The angle is
 * reduced by quarter turns, with pi/2 in three parts, and the Taylor series are then exact to 2e-9. Large angles,
 * and devices without a fused multiply-add, go to the library.
 * The engine defines lanes, POSITIONS (int lanes), TO(value, type) and NAMED(function) before each use of this file. */

static inline lanes NAMED(sine_after)(lanes x, int quarter_turns)
{
    const lanes rounder = 0x1.8p23f, turns = fma(x, (lanes)(0.636619772f), rounder) - rounder;
    const lanes r = fma(turns, (lanes)(0x1.ee59dap-50f), fma(turns, (lanes)(0x1.777a5cp-25f), fma(turns, (lanes)(-0x1.921fb6p0f), x)));
    const lanes s = r * r;
    const lanes sine = r + r * s * (-1.0f / 6 + s * (1.0f / 120 + s * (-1.0f / 5040 + s * (1.0f / 362880))));
    const lanes cosine = 1 + s * (-0.5f + s * (1.0f / 24 + s * (-1.0f / 720 + s * (1.0f / 40320 + s * (-1.0f / 3628800)))));
    const POSITIONS quarter = TO(turns, POSITIONS) + quarter_turns;
    const lanes value = (quarter & 1) != 0 ? cosine : sine;
    return (quarter & 2) != 0 ? -value : value;
}

#ifdef __FMA__
#define QUICKLY(function, quarter_turns)                                          \
    const POSITIONS is_large = !(fabs(x) < 1e5f);                                 \
    const lanes quick = NAMED(sine_after)(is_large ? (lanes)(0) : x, quarter_turns); \
    return any(is_large) ? (is_large ? function(x) : quick) : quick
#else
#define QUICKLY(function, quarter_turns) return function(x)
#endif

static inline lanes NAMED(sin)(lanes x)
{
    QUICKLY(sin, 0);
}

static inline lanes NAMED(cos)(lanes x)
{
    QUICKLY(cos, 1);
}

#undef QUICKLY
