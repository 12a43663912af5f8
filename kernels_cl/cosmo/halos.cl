/* Halos in each cell of the linear density: a Poisson number of them, with masses from the conditional mass function
 * and places uniform in the cell. `table` holds ln N(> M), with a row for each density from `empty` to `collapsed`,
 * and in column n the mass cell_mass (lightest / cell_mass)^(t^2), t = n / last column. Lengths are Mpc. */

enum { HALO_COUNTS, HALO_PROPERTIES };

/* Four numbers between 0 and 1, of 23 bits each. */
static float4 halo_uniforms(long seed, long cell, uint draw, uint stream)
{
    uint word[4] = {(uint)cell, (uint)(cell >> 32), draw, stream};
    for (uint round = 0; round < PHILOX_ROUNDS; round++)
        philox_round(word, (ulong)seed, round);
    return (convert_float4((uint4)(word[0], word[1], word[2], word[3]) >> 9) + 0.5f) * 0x1p-23f;
}

/* A sum of Poisson numbers is one too, so a large mean is cut into parts whose distribution can be inverted. */
static long halo_poisson(halo_real mean, long seed, long cell)
{
    const uint parts = (uint)(mean / 16) + 1;
    const halo_real part_mean = mean / parts, none = exp(-part_mean);
    long count = 0;
    for (uint part = 0; part < parts; part++) {
        halo_real chance = none, left = halo_uniforms(seed, cell, part, HALO_COUNTS).s0;
        int n = 0;
        while (left > chance && (n < part_mean || chance > 1e-8f)) {
            left -= chance;
            chance *= part_mean / ++n;
        }
        count += n;
    }
    return count;
}

/* Two neighbouring rows of the table, and the weight of the second. */
typedef struct {
    global const halo_real *below, *above;
    halo_real share;
    int last;
} halo_rows;

static halo_real halo_log_above(const halo_rows *rows, int column)
{
    return rows->below[column] + rows->share * (rows->above[column] - rows->below[column]);
}

/* The t above whose mass a share u of the halos lie. */
static halo_real halo_quantile(const halo_rows *rows, halo_real u)
{
    const halo_real wanted = halo_log_above(rows, rows->last) + log(u);
    int low = 0, high = rows->last;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        if (halo_log_above(rows, middle) < wanted)
            low = middle;
        else
            high = middle;
    }
    const halo_real from = halo_log_above(rows, low), rise = halo_log_above(rows, high) - from;
    return (low + (rise > 0 ? clamp((wanted - from) / rise, (halo_real)0, (halo_real)1) : 1)) / rows->last;
}

/* From cells to a length in [0, cells * cell_length). */
static halo_real halo_wrapped(halo_real place, int cells, halo_real cell_length)
{
    const halo_real length = (place - cells * floor(place / cells)) * cell_length;
    return length >= 0 && length < cells * cell_length ? length : 0;
}

#define HALO_CELL                                                                                           \
    const long cell = INDEX(0), line = cell / EXTENT(density, 2);                                           \
    const int x = line / EXTENT(density, 1), y = line % EXTENT(density, 1), z = cell % EXTENT(density, 2);  \
    const halo_real empty = PARAM(empty), collapsed = PARAM(collapsed), own = AT(density, x, y, z);         \
    const halo_real share = clamp((own - empty) / (collapsed - empty), (halo_real)0, (halo_real)1);         \
    const halo_real place = share * (EXTENT(table, 0) - 1);                                                 \
    const int row = min((int)place, (int)EXTENT(table, 0) - 2);                                             \
    const halo_rows rows = {&AT(table, row, 0), &AT(table, row + 1, 0), place - row, EXTENT(table, 1) - 1}

WEFT_LIST(count_halos)
{
    HALO_CELL;
    AT(count, x, y, z) = own >= collapsed ? 1
                         : own > empty    ? halo_poisson(exp(halo_log_above(&rows, rows.last)), PARAM(seed), cell)
                                          : 0;
}

WEFT_LIST(sample_halos)
{
    HALO_CELL;
    const halo_real cell_mass = PARAM(cell_mass), lightest = PARAM(lightest), span = log(cell_mass / lightest);
    for (long n = 0; n < AT(count, x, y, z); n++) {
        const float4 u = halo_uniforms(PARAM(seed), cell, (uint)n, HALO_PROPERTIES);
        const halo_real t = own >= collapsed ? 0 : halo_quantile(&rows, u.s3);
        halo made = {.mass = fmax(cell_mass * exp(-span * t * t), lightest)};
        made.start[0] = halo_wrapped(x + ((halo_real)u.s0 - 0.5f), EXTENT(density, 0), PARAM(cell_length));
        made.start[1] = halo_wrapped(y + ((halo_real)u.s1 - 0.5f), EXTENT(density, 1), PARAM(cell_length));
        made.start[2] = halo_wrapped(z + ((halo_real)u.s2 - 0.5f), EXTENT(density, 2), PARAM(cell_length));
        AT(catalogue, AT(first, x, y, z) + n) = made;
    }
}

/* Each halo moves as the nearest cell of the shifts does. They are in cells. */
WEFT_LIST(move_halos)
{
    const halo_real cell_length = PARAM(cell_length);
    const halo_real px = ITEM.start[0] / cell_length, py = ITEM.start[1] / cell_length;
    const halo_real pz = ITEM.start[2] / cell_length;
    const int x = (int)(px + 0.5f) % EXTENT(shift_x, 0), y = (int)(py + 0.5f) % EXTENT(shift_x, 1);
    const int z = (int)(pz + 0.5f) % EXTENT(shift_x, 2);
    ITEM.moved[0] = halo_wrapped(px + AT(shift_x, x, y, z), EXTENT(shift_x, 0), cell_length);
    ITEM.moved[1] = halo_wrapped(py + AT(shift_y, x, y, z), EXTENT(shift_x, 1), cell_length);
    ITEM.moved[2] = halo_wrapped(pz + AT(shift_z, x, y, z), EXTENT(shift_x, 2), cell_length);
}
