/* H = sum of Q1 D Q2^+ [Ry] and J = -i/2 sum of (Qr1 D Q2^+ - Q1 D Qr2^+) [Ha bohr] over the couples of a block,
 * in the order of their list. One item for each block and step; it also sets the adjoint block.
 * The sums of a *sheet* of tiles stay in private memory while the couples pass. A tile's sums are
 * [row][H, Jx, Jy, Jz][re, im], each a vector of columns. */
#define SHEET 4
#if BOUND(J)
#define SUMS 8
#define ROWS_AT_ONCE 1
#else
#define SUMS 2
#define ROWS_AT_ONCE TILE
#endif

/* `left` points at the first of the rows. The sums of J lack their factor -i/2. */
INLINE void add_rows(global const real *left, global const real *right, int channels, int parts,
                     global const real *ahead, real4 *sums)
{
    real4 sum[ROWS_AT_ONCE][SUMS];
#pragma unroll
    for (int n = 0; n < ROWS_AT_ONCE * SUMS; n++)
        sum[n / SUMS][n % SUMS] = sums[n];
#pragma nounroll
    for (int p = 0; p < channels; p++, left += parts * 2 * TILE, right += parts * 2 * TILE) {
        PREFETCH(ahead + p * 8);
        const real4 re = FOUR_AT(right[0]), im = FOUR_AT(right[TILE]);
#pragma unroll
        for (int row = 0; row < ROWS_AT_ONCE; row++)
#pragma unroll
            for (int n = 0; n < SUMS; n += 2) {
                const real a = left[n * TILE + row], b = left[(n + 1) * TILE + row];
                sum[row][n] = b * im + (a * re + sum[row][n]);
                sum[row][n + 1] = -a * im + (b * re + sum[row][n + 1]);
                if (n > 0) {
                    const real4 weighted_re = FOUR_AT(right[n * TILE]), weighted_im = FOUR_AT(right[(n + 1) * TILE]);
                    sum[row][n] = -left[TILE + row] * weighted_im + (-left[row] * weighted_re + sum[row][n]);
                    sum[row][n + 1] = left[row] * weighted_im + (-left[TILE + row] * weighted_re + sum[row][n + 1]);
                }
            }
    }
#pragma unroll
    for (int n = 0; n < ROWS_AT_ONCE * SUMS; n++)
        sums[n] = sum[n / SUMS][n % SUMS];
}

/* A tile's first row and column, the size of its block, and where that and its adjoint go, if anywhere. */
typedef struct {
    int top, side, height, width, offset, mirror;
    bool is_turned;
} tile_place;

/* Stores one result of a tile, times a complex factor. */
INLINE void store_tile(const real *sums, real2 factor, tile_place at, global real *to)
{
#pragma nounroll
    for (int row = at.top; row < at.top + TILE && row < at.height; row++, sums += SUMS * TILE)
#pragma nounroll
        for (int n = 0, column = at.side; n < TILE && column < at.width; n++, column++) {
            const real2 value = sums[n] * factor + sums[TILE + n] * (real2)(-factor.y, factor.x);
            if (at.offset >= 0)
                TWO_AT(to[2 * (at.offset + row * at.width + column)]) = value;
            if (at.mirror >= 0)
                TWO_AT(to[2 * (at.mirror + column * at.height + row)]) = value * (real2)(1, -1);
        }
}

/* Rows cost and columns are free, so a narrow tile is computed as its adjoint. */
INLINE void place_tile(tile_place sheet, int row, int column, tile_place *at)
{
    const int top = sheet.top + row * TILE, side = sheet.side + column * TILE;
    if (ROWS_AT_ONCE < TILE && sheet.width - side < TILE && sheet.width - side < sheet.height - top)
        *at = (tile_place){side, top, sheet.width, sheet.height, sheet.mirror, sheet.offset, true};
    else
        *at = (tile_place){top, side, sheet.height, sheet.width, sheet.offset, sheet.mirror, false};
}

#define EACH_TILE(sheet, row, column)                                                              \
    _Pragma("nounroll") for (int row = 0; row < SHEET && sheet.top + row * TILE < sheet.height; row++) \
        _Pragma("nounroll") for (int column = 0; column < SHEET && sheet.side + column * TILE < sheet.width; column++)

/* `next` is the couple whose panels are fetched meanwhile, in turn, a cache line for each channel of each row. */
INLINE void add_couple(global const real *left, global const real *right, global const int *couple,
                       global const int *next, int parts, tile_place sheet, real4 *sums)
{
    const int channels = couple[COUPLE_CHANNELS], size = PANEL_VECTORS(1, channels, parts);
    global const real *ahead = right + next[COUPLE_RIGHT] + sheet.side * size;
    global const real *later = left + next[COUPLE_LEFT] + sheet.top * size;
    EACH_TILE(sheet, down, across)
    {
        tile_place at;
        place_tile(sheet, down, across, &at);
        const int first = couple[at.is_turned ? COUPLE_RIGHT : COUPLE_LEFT] + at.top * size;
        const int second = couple[at.is_turned ? COUPLE_LEFT : COUPLE_RIGHT] + at.side * size;
#pragma nounroll
        for (int row = 0; row < TILE && at.top + row < at.height; row += ROWS_AT_ONCE) {
            add_rows(left + first + row, right + second, channels, parts, ahead,
                     sums + ((down * SHEET + across) * TILE + row) * SUMS);
            global const real *fetched = ahead + channels * 8;
            ahead = later;
            later = fetched;
        }
    }
}

WEFT_ITEM(assemble)
{
    tile_place sheet = {.height = AT(block, BLOCK_HEIGHT),
                        .width = AT(block, BLOCK_WIDTH),
                        .offset = AT(block, BLOCK_OFFSET),
                        .mirror = AT(block, BLOCK_MIRROR)};
    for (sheet.top = 0; sheet.top < sheet.height; sheet.top += SHEET * TILE)
        for (sheet.side = 0; sheet.side < sheet.width; sheet.side += SHEET * TILE) {
            real4 sums[SHEET][SHEET][TILE * SUMS];
            EACH_TILE(sheet, down, across)
            {
#pragma unroll
                for (int n = 0; n < TILE * SUMS; n++)
                    sums[down][across][n] = 0;
            }
            for (int n = AT(block, BLOCK_FIRST_COUPLE); n < AT(block, BLOCK_END_COUPLE); n++)
                add_couple(&AT(left, INDEX(1), 0), &AT(right, INDEX(1), 0), &AT(couples, n, 0),
                           &AT(couples, n + (n + 1 < EXTENT(couples, 0)), 0), CONSTANT(parts), sheet, sums[0][0]);
            EACH_TILE(sheet, down, across)
            {
                tile_place at;
                place_tile(sheet, down, across, &at);
                const real *tile = (const real *)sums[down][across];
#if BOUND(H)
                store_tile(tile, (real2)(1, 0), at, &AT(H, INDEX(1), 0));
#endif
#if BOUND(J)
#pragma nounroll
                for (int c = 0; c < 3; c++)
                    store_tile(tile + (2 * c + 2) * TILE, (real2)(0, -0.5), at, &AT(J, INDEX(1), c, 0));
#endif
            }
        }
}
