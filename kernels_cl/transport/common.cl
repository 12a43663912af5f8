/* Spellings that all of transport shares. */
#ifdef __SPIR__
#define INLINE static /* Oclgrind cannot interpret what is left of an inlined function that returns a struct */
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define APART static __attribute__((noinline))
/* Unrolling a loop of unknown length gains nothing here, and doubles the time to compile. */
#define ROLLED _Pragma("nounroll")
#define UNROLLED _Pragma("unroll")
/* Runs for the axes in a constant mask, so that arrays stay in registers and other axes cost nothing. */
#define FOR_AXES(a, mask) UNROLLED for (int a = 0; a < 4; a++) if ((mask) >> a & 1)
#define FOR_XYZ(a) UNROLLED for (int a = 0; a < 3; a++)
#define PROBLEM ((global const problem *)&AT(tables, 0))

/* A distance that no flight covers. */
#define FAR 1e100

/* fmin and fmax take several instructions to deal with NaN. */
INLINE double least(double a, double b)
{
    return a < b ? a : b;
}

INLINE double most(double a, double b)
{
    return a > b ? a : b;
}

INLINE double dot3(const double *a, const double *b)
{
    return fma(a[2], b[2], fma(a[1], b[1], a[0] * b[0]));
}
