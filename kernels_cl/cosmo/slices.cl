/* slab[n] = (1 - w) near[p] + w far[p] for the lightcone's slice s = first + n, where w = far_share[s] and p is s
 * modulo the boxes' depth. One item is one line of sight. */
WEFT_ITEM(slices)
{
    const long first = LOAD(first);
    const long count = first < 0 ? 0 : min((long)LOAD(count), EXTENT(far_share, 0) - first);
    for (long n = 0; n < EXTENT(slab, 0); n++) {
        real value = 0;
        if (n < count) {
            const real share = AT(far_share, first + n);
            value = (1 - share) * AT(near, (first + n) % EXTENT(near, 0)) +
                    share * AT(far, (first + n) % EXTENT(far, 0));
        }
        AT(slab, n) = value;
    }
}
