/* Adds one particle's weight to the grid points around it, in fixed point: sums += weight / unit * 2^61.
 * Point n of an axis lies at position n. Cloud-in-cell gives 1 - |position - n| to each of two points an axis;
 * otherwise the nearest point takes all, the upper one in a tie. Every axis is periodic unless `drops`. */

typedef struct {
    long points[2]; /* -1 for none */
    real shares[2];
} axis_cloud;

static axis_cloud cloud_along(real position, long extent, bool is_linear, bool drops)
{
    const real below = floor(position), above_share = position - below;
    const long first = (long)below + (!is_linear && above_share >= 0.5);
    axis_cloud cloud = {.shares = {is_linear ? 1 - above_share : 1, is_linear ? above_share : 0}};
    for (int n = 0; n < 2; n++) {
        const long point = first + n;
        cloud.points[n] = !drops ? (point % extent + extent) % extent : point >= 0 && point < extent ? point : -1;
    }
    return cloud;
}

WEFT_ITEM(deposit_points)
{
    const axis_cloud x = cloud_along(LOAD(x), EXTENT(sums, 0), CONSTANT(linear), CONSTANT(drops));
    const axis_cloud y = cloud_along(LOAD(y), EXTENT(sums, 1), CONSTANT(linear), CONSTANT(drops));
    const axis_cloud z = cloud_along(LOAD(z), EXTENT(sums, 2), CONSTANT(linear), CONSTANT(drops));
    const real weight = LOAD(weight) / LOAD(unit) * 0x1p61;
    for (int a = 0; a < 2; a++)
        for (int b = 0; b < 2; b++)
            for (int c = 0; c < 2; c++) {
                const real part = weight * x.shares[a] * y.shares[b] * z.shares[c];
                if (part != 0 && x.points[a] >= 0 && y.points[b] >= 0 && z.points[c] >= 0)
                    ADD(sums, x.points[a], y.points[b], z.points[c], (long)part);
            }
}
