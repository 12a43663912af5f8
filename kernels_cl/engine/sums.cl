/* Sums that are exact, and so the same in any order. Each work-item adds to a copy of its own, or all to one. */

WEFT_INLINE void weft_add_integer(global ulong *sum, long term, bool is_shared)
{
    if (is_shared)
        atom_add(sum, (ulong)term);
    else
        *sum += (ulong)term;
}

/* Adds up the copies of a sum, and leaves them zero. */
static void weft_settle_integer(global long *cell, global ulong *words, int copies, long apart)
{
    ulong sum = as_ulong(*cell);
    for (int copy = 0; copy < copies; copy++, words += apart)
        if (*words) {
            sum += *words;
            *words = 0;
        }
    *cell = as_long(sum);
}

/* Moves the other copies of a sum of one or two words into the first. */
static void weft_fold(global ulong *words, int width, int copies, long apart)
{
    for (global ulong *other = words + apart; other < words + copies * apart; other += apart) {
        words[0] += other[0];
        if (width == 2)
            words[1] += other[1] + (words[0] < other[0]);
        other[0] = other[width - 1] = 0;
    }
}

#ifdef cl_khr_fp64
/* A real sum is a low and a high word, with the point between them. Terms are scaled to lie below this, which
 * leaves 13 bits in which a sum that has grown too large shows. */
#define WEFT_SUM_BOUND 0x1p50

/* Terms whose cells are being fetched. Added together, they overlap their waits for memory. */
enum { WEFT_DEFERRED_TERMS = 128 };
typedef struct {
    long cells[WEFT_DEFERRED_TERMS];
    double terms[WEFT_DEFERRED_TERMS];
} weft_deferred;

typedef struct {
    global ulong *words;
    long first; /* the cell at which the port's view starts */
    double scale;
    global int *fault;
    int message;
    bool is_shared, defers;
    weft_deferred *deferred;
    long *deferred_count;
} weft_sums;

WEFT_INLINE void weft_add_now(global ulong *words, double scaled, global int *fault, int message, bool is_shared)
{
    if (!(fabs(scaled) < WEFT_SUM_BOUND)) {
        atomic_cmpxchg(fault, 0, message);
        return;
    }
    const long whole = (long)scaled, part = (long)((scaled - (double)whole) * 0x1p63);
    const ulong low = (ulong)part << 1, high = (ulong)(whole + (part >> 63));
    if (is_shared) {
        const ulong carried = high + (atom_add(words, low) + low < low);
        if (carried)
            atom_add(words + 1, carried);
    } else {
        words[0] += low;
        words[1] += high + (words[0] < low);
    }
}

__attribute__((noinline)) static void weft_add_all(global ulong *words, const weft_deferred *deferred, long count,
                                                   double scale, global int *fault, int message, bool is_shared)
{
    for (long n = 0; n < count; n++)
        weft_add_now(words + deferred->cells[n], deferred->terms[n] * scale, fault, message, is_shared);
}

WEFT_INLINE void weft_catch_up(const weft_sums sums)
{
    weft_add_all(sums.words, sums.deferred, *sums.deferred_count, sums.scale, sums.fault, sums.message, sums.is_shared);
    *sums.deferred_count = 0;
}

WEFT_INLINE void weft_add(const weft_sums sums, long cell, double term)
{
    const long word = 2 * (sums.first + cell);
    if (!sums.defers) {
        weft_add_now(sums.words + word, term * sums.scale, sums.fault, sums.message, sums.is_shared);
        return;
    }
    PREFETCH(sums.words + word);
    sums.deferred->cells[*sums.deferred_count] = word;
    sums.deferred->terms[*sums.deferred_count] = term;
    if (++*sums.deferred_count == WEFT_DEFERRED_TERMS)
        weft_catch_up(sums);
}

/* The sum of a cell's copies, which are left zero. Which cells have a sum is hard to predict, so there is no
 * branch on that. A sum of nothing is -0, because adding that changes no bit, like a node that is skipped. */
WEFT_INLINE double weft_settle_real(global ulong *words, int copies, long apart, double scale, global int *fault,
                                    int message)
{
    ulong low = 0, high = 0;
    for (int copy = 0; copy < copies; copy++, words += apart) {
        low += words[0];
        high += words[1] + (low < words[0]);
        words[0] = words[1] = 0;
    }
    const ulong sign = (ulong)((long)high >> 63) | -(ulong)!(high | low);
    const ulong whole = (high ^ sign) + (sign & !low), part = (low ^ sign) - sign;
    const double size = (double)(long)whole + (double)(long)(part >> 1) * 0x1p-63;
    if (!(fabs(size) < WEFT_SUM_BOUND))
        atomic_cmpxchg(fault, 0, message);
    return as_double(as_ulong(size * (1 / scale)) | sign << 63);
}
#endif
