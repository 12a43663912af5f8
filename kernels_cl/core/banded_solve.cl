/* Solves (A + shift I) solution = rhs on each line, where A[n, n + d - BELOW] = bands[d, n].
 * Reads whole lines of bands and rhs before it writes any of solution. */
#define ROWS EXTENT(rhs, 0)
#define WIDTH (BELOW + 1 + ABOVE)

/* Entries that lie outside the matrix are not used, whatever they hold. */
#define READ_ROW(entries, n)                                                    \
    for (int d = 0; d < WIDTH; d++) {                                           \
        const int column = n + d - BELOW;                                       \
        entries[d] = column >= 0 && column < ROWS ? (lanes)(GET(bands, d, n)) : (lanes)(0); \
    }                                                                           \
    entries[BELOW] += shift

/* A row's entries from its first column on, then its right side. */
typedef struct {
    lanes at[WIDTH + 1];
} open_row;

/* Of two rows that start in one column, keeps the one with the larger entry there as the pivot, and clears that
 * entry of the other, which then starts a column later. Each lane chooses for itself. */
static inline void eliminate_with_larger(open_row *pivot, open_row *other)
{
    const lanes kept = pivot->at[0], offered = other->at[0];
#define LARGER(a, b) (fabs(offered) > fabs(kept) ? (b) : (a))
    const lanes factor = LARGER(offered, kept) == 0 ? (lanes)(0) : LARGER(offered, kept) / LARGER(kept, offered);
    pivot->at[0] = LARGER(kept, offered);
    for (int d = 1; d <= WIDTH; d++) {
        const lanes a = pivot->at[d], b = other->at[d];
        pivot->at[d] = LARGER(a, b);
        other->at[d < WIDTH ? d - 1 : d] = LARGER(b, a) - factor * LARGER(a, b);
    }
    other->at[WIDTH - 1] = 0;
}

WEFT_LINE(banded_solve)
{
#if BOUND(shift)
    const lanes shift = LOAD(shift);
#else
    const lanes shift = 0;
#endif
#if PIVOTS
    /* Rows of the identity stand before the first and after the last. */
    open_row stored[BELOW + ROWS + WIDTH], *rows = stored + BELOW;
    for (int n = -BELOW; n < 0; n++)
        for (int d = 0; d <= WIDTH; d++)
            rows[n].at[d] = d == 0;
    for (int n = 0; n < ROWS; n++) {
        READ_ROW(rows[n].at, n);
        rows[n].at[WIDTH] = GET(rhs, n);
        for (int earlier = n - BELOW; earlier < n; earlier++)
            eliminate_with_larger(&rows[earlier], &rows[n]);
    }
    for (int n = ROWS; n < ROWS + WIDTH; n++)
        rows[n].at[WIDTH] = 0;
    for (int n = ROWS - 1; n >= 0; n--) {
        lanes x = rows[n].at[WIDTH];
        for (int d = WIDTH - 1; d > 0; d--)
            x -= rows[n].at[d] * rows[n + d].at[WIDTH];
        rows[n].at[WIDTH] = x / rows[n].at[0];
        PUT(solution, n, rows[n].at[WIDTH]);
    }
#else
    band_row stored[BELOW + ROWS + ABOVE], *rows = stored + BELOW;
    for (int n = -BELOW; n < 0; n++)
        band_fix(&rows[n], 0, 0);
    for (int n = 0; n < ROWS; n++) {
        lanes entries[WIDTH], side = GET(rhs, n);
        READ_ROW(entries, n);
        band_eliminate(&rows[n], entries, &side);
    }
    for (int n = ROWS; n < ROWS + ABOVE; n++)
        band_fix(&rows[n], 0, 0);
    for (int n = ROWS - 1; n >= 0; n--) {
        band_substitute(&rows[n]);
        PUT(solution, n, rows[n].sides[0]);
    }
#endif
}
