/* Gaussian elimination of a banded system without pivoting, a row at a time, so that the matrix need never be
 * stored. Define BELOW and ABOVE, the diagonals on each side of the main one, and SIDES, the right sides. */

/* After elimination: x[n] = sides - upper . x[n + 1 ..]. After substitution, sides is x[n]. */
typedef struct {
    lanes upper[ABOVE > 0 ? ABOVE : 1];
    lanes sides[SIDES];
} band_row;

/* A row whose unknown is given, such as one beyond an end. */
static inline void band_fix(band_row *row, int side, lanes value)
{
    for (int d = 0; d < ABOVE; d++)
        row->upper[d] = 0;
    row->sides[side] = value;
}

/* The BELOW rows before this one must be there. `entries` and `sides` are used up. */
static inline __attribute__((always_inline)) void band_eliminate(band_row *row, lanes *entries, lanes *sides)
{
#pragma unroll
    for (int d = 0; d < BELOW; d++) {
        const band_row *earlier = row + d - BELOW;
#pragma unroll
        for (int e = 0; e < ABOVE; e++)
            entries[d + 1 + e] -= entries[d] * earlier->upper[e];
#pragma unroll
        for (int side = 0; side < SIDES; side++)
            sides[side] -= entries[d] * earlier->sides[side];
    }
    const lanes inverse = 1 / entries[BELOW];
#pragma unroll
    for (int e = 0; e < ABOVE; e++)
        row->upper[e] = entries[BELOW + 1 + e] * inverse;
#pragma unroll
    for (int side = 0; side < SIDES; side++)
        row->sides[side] = sides[side] * inverse;
}

/* The ABOVE rows after this one must be solved. */
static inline __attribute__((always_inline)) void band_substitute(band_row *row)
{
#pragma unroll
    for (int side = 0; side < SIDES; side++) {
        lanes x = row->sides[side];
#pragma unroll
        for (int e = ABOVE - 1; e >= 0; e--)
            x -= row->upper[e] * row[1 + e].sides[side];
        row->sides[side] = x;
    }
}
