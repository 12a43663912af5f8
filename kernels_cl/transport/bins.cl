/* From a particle to a bin. A bin holds its lower edge. */

APART int search_edges(global const double *edges, int count, double value)
{
    int bin = 0;
    ROLLED for (int left = count; left > 1; left -= left / 2)
        bin += left / 2 & -(int)(edges[bin + left / 2] <= value);
    return bin;
}

/* The nearest bin to a value outside. */
INLINE int bin_on(global const problem *in, global const axis_row *axis, double value)
{
    if (HAS_UNEVEN_BINS && axis->width == 0)
        return search_edges(&in->edges[axis->first_edge], axis->count, value);
    return (int)least(most((value - axis->low) * axis->per_width, 0), axis->count - 1);
}

/* Adds the value's offset to *bin. Here the last bin holds its upper edge too. A beam may lie on an edge, so the
 * edges overrule the rounding of a division by the width. */
INLINE bool filter_on(global const problem *in, global const axis_row *axis, double value, int *bin)
{
    const int near = bin_on(in, axis, value);
    global const double *edges = &in->edges[axis->first_edge + near];
    *bin += axis->stride * clamp(near + (value >= edges[1]) - (value < edges[0]), 0, axis->count - 1);
    return value >= axis->low && value <= axis->high;
}

INLINE bool filter_group(global const problem *in, int first, const particle *p, int *bin)
{
    const int offset = HAS_GROUP_BINS ? in->group_bins[first + p->group] : 0;
    *bin += offset;
    return offset >= 0;
}

/* The filters that are the same all along a flight. */
INLINE bool filter_flight(global const problem *in, global const tally_row *tally, const particle *p, int *bin)
{
    global const axis_row *mu = &tally->axes[AXIS_MU], *azimuth = &tally->axes[AXIS_AZIMUTH];
    if (HAS_MU_BINS && !filter_on(in, mu, least(most(p->u[2], -1), 1), bin))
        return false;
    if (HAS_AZIMUTH_BINS && azimuth->stride > 0 && !filter_on(in, azimuth, atan2(p->u[1] + 0.0, p->u[0] + 0.0), bin))
        return false;
    return filter_group(in, tally->first_group, p, bin);
}

/* With one batch each history is a sample, so those that run together have copies of the bins. */
INLINE int first_bin(global const problem *in, const particle *p)
{
    return COPIES > 1 ? (p->history & (COPIES - 1)) * in->common.bin_count : 0;
}
