/* Weight windows, then Russian roulette. Both keep the mean weight. */

INLINE bool survives(particle *p, window_row window)
{
    if (p->weight >= window.lower)
        return true;
    const bool is_lucky = unit(throw_dice(p).word[0]) * window.target < p->weight;
    p->weight = window.target;
    return is_lucky;
}

/* -1 outside the windows. */
INLINE int find_window(global const problem *in, const particle *p)
{
    int bin = 0;
    bool is_inside = filter_group(in, in->common.window_first_group, p, &bin);
    FOR_XYZ(a) is_inside &= filter_on(in, &in->common.window_axes[a], fma(PROBE, p->u[a], p->x[a]), &bin);
    return is_inside ? bin : -1;
}

WEFT_LIST(window)
{
    global const problem *in = PROBLEM;
    const int bin = HAS_WINDOWS ? find_window(in, &ITEM) : -1;
    if (bin >= 0) {
        const window_row bounds = in->windows[bin];
        if (ITEM.weight > bounds.upper) {
            const int copies = (int)least(ITEM.weight / bounds.target, 2e9);
            ITEM.draws++;
            ROLLED for (int n = 0; n < copies; n++) {
                particle copy = child_of(&ITEM, n);
                copy.weight = bounds.target;
                APPEND(active, copy);
            }
            ITEM.weight = fma((double)-copies, bounds.target, ITEM.weight);
        }
        if (!survives(&ITEM, bounds))
            FINISH();
    }
    if (HAS_ROULETTE && !survives(&ITEM, in->common.roulette))
        FINISH();
}
