/* Cloud-in-cell deposit of a displaced lattice on a periodic grid, in fixed point: sums += weight / unit * 2^61.
 *
 * The particles that share a grid cell's displacement span less than a cell, so together they reach three points an
 * axis, and their sum there is worked out axis by axis. An item takes a tile of such cells. Neighbours move alike, so
 * it adds them up in a private window, in a fixed order, and then adds the window to the grid. What falls outside the
 * window goes to the grid at once. The stage defines TILE_X, TILE_Y, TILE_Z and MEMBER_LOOP. */

#define JOIN(type, suffix) type##suffix
#define VECTOR_OF(type, suffix) JOIN(type, suffix)
#define REAL4 VECTOR_OF(real, 4)
#define REAL4_AT(cell) (*(VECTOR_OF(real, 4_anywhere) *)&(cell))

#define MARGIN 2
#define WINDOW_X (TILE_X + 2 + 2 * MARGIN)
#define WINDOW_Y (TILE_Y + 2 + 2 * MARGIN)
#define WINDOW_Z (TILE_Z + 4 + 2 * MARGIN)

#define ALONG(axis, x, y, z) (axis == 0 ? x : axis == 1 ? y : z)
#define CELLS(axis) ALONG(axis, EXTENT(sums, 0), EXTENT(sums, 1), EXTENT(sums, 2))
#define PARTICLES(axis) ALONG(axis, EXTENT(weight, 0), EXTENT(weight, 1), EXTENT(weight, 2))
/* Along an axis: the most particles of one cell, and the points that they reach. */
#define MOST(axis) ((PARTICLES(axis) + CELLS(axis) - 1) / CELLS(axis))
#define REACH(axis) (MOST(axis) > 1 ? 3 : 2)
#define MEMBERS(axis, cell) members_of(cell, PARTICLES(axis), CELLS(axis), CONSTANT(origins))
#define WRAP(axis, point) wrapped(point, CELLS(axis))
/* Only the first cell's members start below 0. */
#define PARTICLE(axis, members, n) \
    (CONSTANT(origins) == 1 && members.first + n < 0 ? members.first + n + PARTICLES(axis) : members.first + n)
#define EACH_MEMBER(n, axis, members) \
    _Pragma(MEMBER_LOOP) for (int n = 0; n < MOST(axis); n++) \
        if (PARTICLES(axis) % CELLS(axis) == 0 || n < members.count)
#define EACH_POINT(n, axis) _Pragma("unroll") for (int n = 0; n < REACH(axis); n++)
#define ADD_BLOCK(block, gx, gy, gz, size_x, size_y, size_z)                                         \
    _Pragma("unroll 1") for (int a = 0; a < size_x; a++)                                             \
        _Pragma("unroll 1") for (int b = 0; b < size_y; b++)                                         \
            _Pragma("unroll 1") for (int c = 0; c < size_z; c++)                                     \
                if (block[a][b][c] != 0)                                                             \
                    ADD(sums, WRAP(0, gx + a), WRAP(1, gy + b), WRAP(2, gz + c), \
                        (long)(block[a][b][c] * to_unit * 0x1p61))

typedef struct {
    int first, count;
    real start, spacing; /* in cells; the first lies at cell + start */
} cell_members;

/* The least n with n cells / particles >= cell, or >= cell - 1/2 if the origins are aligned. */
static inline long first_member(long cell, long particles, long cells, bool origins)
{
    if (particles % cells == 0)
        return cell * (particles / cells) - (origins ? particles / cells / 2 : 0);
    const long twice = (2 * cell - origins) * particles;
    return twice < 0 ? twice / (2 * cells) : (twice + 2 * cells - 1) / (2 * cells);
}

static inline cell_members members_of(long cell, long particles, long cells, bool origins)
{
    const long first = first_member(cell, particles, cells, origins);
    const long twice_start = 2 * (first * cells - cell * particles) + (origins ? 0 : cells - particles);
    return (cell_members){first, first_member(cell + 1, particles, cells, origins) - first,
                          twice_start * ((real)0.5 / particles), (real)cells / particles};
}

static inline int wrapped(int point, int cells)
{
    return point >= 0 && point < cells ? point : (point % cells + cells) % cells;
}

static inline int whole_part(real value)
{
    return (int)FLOOR(value);
}

/* Of a particle at `place` above the first of four points. */
static inline REAL4 shares_at(real place)
{
    const REAL4 apart = place - (REAL4)(0, 1, 2, 3), share = 1 - (apart > -apart ? apart : -apart);
    return share > 0 ? share : (REAL4)(0);
}

WEFT_ITEM(deposit_lattice)
{
    const int x0 = (int)INDEX(0) * TILE_X, y0 = (int)INDEX(1) * TILE_Y, z0 = (int)INDEX(2) * TILE_Z;
    const int x1 = min(x0 + TILE_X, CELLS(0)), y1 = min(y0 + TILE_Y, CELLS(1));
    const int z1 = min(z0 + TILE_Z, CELLS(2));
    if (min(x0, min(y0, z0)) < 0 || x0 >= x1 || y0 >= y1 || z0 >= z1)
        return;
    const int xm = (x0 + x1) / 2, ym = (y0 + y1) / 2, zm = (z0 + z1) / 2;
    const int left_x = x0 + whole_part(AT(x, xm, ym, zm)) - MARGIN;
    const int left_y = y0 + whole_part(AT(y, xm, ym, zm)) - MARGIN;
    const int left_z = z0 + whole_part(AT(z, xm, ym, zm)) - MARGIN;
    const real to_unit = 1 / LOAD(unit);
    real window[WINDOW_X][WINDOW_Y][WINDOW_Z] = {{{0}}};

    for (int i = x0; i < x1; i++) {
        const cell_members along_x = MEMBERS(0, i);
        for (int j = y0; j < y1; j++) {
            const cell_members along_y = MEMBERS(1, j);
            /* The rows of a tile are too short for the hardware to see them coming. */
            EACH_MEMBER(a, 0, along_x)
                EACH_MEMBER(b, 1, along_y)
                    _Pragma("unroll 1") for (int n = 0; n < TILE_Z * MOST(2); n += 64 / sizeof(real))
                        PREFETCH(&AT(weight, along_x.first + a, along_y.first + b + MOST(1), MEMBERS(2, z0).first + n));
            for (int k = z0; k < z1; k++) {
                const cell_members along_z = MEMBERS(2, k);
                const real px = along_x.start + AT(x, i, j, k), py = along_y.start + AT(y, i, j, k);
                const real pz = along_z.start + AT(z, i, j, k);
                const real fx = FLOOR(px), fy = FLOOR(py), fz = FLOOR(pz);

                REAL4 cube[3][3] = {{0}};
                EACH_MEMBER(a, 0, along_x) {
                    REAL4 plane[3] = {0};
                    EACH_MEMBER(b, 1, along_y) {
                        REAL4 row = 0;
                        EACH_MEMBER(c, 2, along_z)
                            row += shares_at(pz - fz + c * along_z.spacing) *
                                   (real)AT(weight, PARTICLE(0, along_x, a), PARTICLE(1, along_y, b),
                                            PARTICLE(2, along_z, c));
                        const REAL4 shares = shares_at(py - fy + b * along_y.spacing);
                        plane[0] += shares.s0 * row, plane[1] += shares.s1 * row, plane[2] += shares.s2 * row;
                    }
                    const REAL4 shares = shares_at(px - fx + a * along_x.spacing);
                    EACH_POINT(n, 1) {
                        cube[0][n] += shares.s0 * plane[n];
                        cube[1][n] += shares.s1 * plane[n];
                        cube[2][n] += shares.s2 * plane[n];
                    }
                }

                const int gx = i + (int)fx, gy = j + (int)fy, gz = k + (int)fz;
                const uint wx = gx - left_x, wy = gy - left_y, wz = gz - left_z;
                if (wx <= WINDOW_X - 3 && wy <= WINDOW_Y - 3 && wz <= WINDOW_Z - 4) {
                    EACH_POINT(m, 0)
                        EACH_POINT(n, 1)
                            REAL4_AT(window[wx + m][wy + n][wz]) += cube[m][n];
                    continue;
                }
                real stray[3][3][4];
                EACH_POINT(m, 0)
                    EACH_POINT(n, 1)
                        REAL4_AT(stray[m][n][0]) = cube[m][n];
                ADD_BLOCK(stray, gx, gy, gz, REACH(0), REACH(1), REACH(2));
            }
        }
    }
    ADD_BLOCK(window, left_x, left_y, left_z, WINDOW_X, WINDOW_Y, WINDOW_Z);
}
