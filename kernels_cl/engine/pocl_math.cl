
/* In some of pocl's vector functions, one lane's value spoils the others. These overloads take their place, in
 * expressions and in bodies alike: clang prefers one that has enable_if. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#define WEFT_PREFERRED static inline __attribute__((overloadable, enable_if(1, "")))

/* An f32 angle of 2^23 or more has all lanes reduced by a method that is wrong for small ones. */
#define WEFT_SMALL_ANGLES_APART(function, n)                                              \
    static inline float##n weft_pocl_##function##n(float##n x) { return function(x); }    \
    WEFT_PREFERRED float##n function(float##n x)                                          \
    {                                                                                     \
        const int##n is_large = !(fabs(x) < 0x1p23f);                                     \
        const float##n small = weft_pocl_##function##n(is_large ? (float##n)(0) : x);     \
        return any(is_large) ? (is_large ? weft_pocl_##function##n(x) : small) : small;   \
    }
#define WEFT_ANGLES_OF(n)                                               \
    WEFT_SMALL_ANGLES_APART(sin, n)                                     \
    WEFT_SMALL_ANGLES_APART(cos, n)                                     \
    WEFT_SMALL_ANGLES_APART(tan, n)                                     \
    WEFT_PREFERRED float##n sincos(float##n x, private float##n *cosine)\
    {                                                                   \
        *cosine = cos(x);                                               \
        return sin(x);                                                  \
    }
WEFT_ANGLES_OF(2)
WEFT_ANGLES_OF(3)
WEFT_ANGLES_OF(4)
WEFT_ANGLES_OF(8)
WEFT_ANGLES_OF(16)

/* With AVX-512, a zero, tiny or infinite f64 changes another lane's exponent, or the call never ends. Four lanes
 * are sound. */
#if defined(__AVX512F__) && defined(cl_khr_fp64)
#define WEFT_BY_HALVES(function, second, n)                                \
    WEFT_PREFERRED double##n function(double##n x, second##n y)            \
    {                                                                      \
        return (double##n)(function(x.lo, y.lo), function(x.hi, y.hi));    \
    }
#define WEFT_EXPONENTS_OF(n, half_of_n)                                                           \
    WEFT_BY_HALVES(fmod, double, n)                                                               \
    WEFT_BY_HALVES(remainder, double, n)                                                          \
    WEFT_BY_HALVES(pow, double, n)                                                                \
    WEFT_BY_HALVES(powr, double, n)                                                               \
    WEFT_BY_HALVES(pown, int, n)                                                                  \
    WEFT_BY_HALVES(rootn, int, n)                                                                 \
    WEFT_PREFERRED double##n frexp(double##n x, private int##n *exponent)                         \
    {                                                                                             \
        int##half_of_n lo, hi;                                                                    \
        const double##n value = (double##n)(frexp(x.lo, &lo), frexp(x.hi, &hi));                  \
        *exponent = (int##n)(lo, hi);                                                             \
        return value;                                                                             \
    }                                                                                             \
    WEFT_PREFERRED double##n remquo(double##n x, double##n y, private int##n *quotient)           \
    {                                                                                             \
        int##half_of_n lo, hi;                                                                    \
        const double##n value = (double##n)(remquo(x.lo, y.lo, &lo), remquo(x.hi, y.hi, &hi));    \
        *quotient = (int##n)(lo, hi);                                                             \
        return value;                                                                             \
    }
WEFT_EXPONENTS_OF(8, 4)
WEFT_EXPONENTS_OF(16, 8)
#endif
#endif
