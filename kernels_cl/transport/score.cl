/* Track-length tallies: each piece d of a step inside a bin adds weight * d * response. */

/* A step as a line through x, y, z and time, with the path length as its parameter. */
typedef struct {
    double from[WALKED_AXES], rate[WALKED_AXES], per_rate[WALKED_AXES];
} track;

INLINE track track_of(const particle *p, global const medium_row *medium)
{
    const track line = {{p->x[0], p->x[1], p->x[2], p->time},
                        {p->u[0], p->u[1], p->u[2], medium->response[SCORE_DENSITY]},
                        {p->per_u[0], p->per_u[1], p->per_u[2], medium->speed}};
    return line;
}

/* Narrows [*start, *end] to the tally's bins. It stops a hair early, so rounding takes no step past the last. */
INLINE void clip_track(global const tally_row *tally, const track *line, double *start, double *end)
{
    FOR_AXES(a, WALKED_MASK) {
        const double low = (tally->axes[a].low - line->from[a]) * line->per_rate[a];
        const double high = (tally->axes[a].high - line->from[a]) * line->per_rate[a];
        *start = most(least(low, high), *start);
        *end = least(most(low, high) * (1 - 0x1p-42), *end);
    }
}

INLINE void walk_bins(global const problem *in, global const tally_row *tally, const particle *p, int first,
                      weft_sums sums)
{
    global const medium_row *medium = medium_of(in, p);
    const track line = track_of(p, medium);
    double start = 0, end = p->distance;
    int bin = 0;
    clip_track(tally, &line, &start, &end);
    if (!(start < end) || !filter_flight(in, tally, p, &bin))
        return;

    double next[WALKED_AXES], pace[WALKED_AXES], response[MOST_SCORES];
    int edge[WALKED_AXES], way[WALKED_AXES], stride[WALKED_AXES];
    FOR_AXES(a, WALKED_MASK) {
        global const axis_row *axis = &tally->axes[a];
        const int index = bin_on(in, axis, fma(start, line.rate[a], line.from[a]));
        const int is_rising = line.per_rate[a] > 0;
        bin += index * axis->stride;
        way[a] = 2 * is_rising - 1;
        stride[a] = way[a] * axis->stride;
        edge[a] = axis->first_edge + index + is_rising;
        next[a] = most((in->edges[edge[a]] - line.from[a]) * line.per_rate[a], start);
        pace[a] = axis->width * fabs(line.per_rate[a]);
    }
    const int bins = tally->bins, scores = MOST_SCORES > 1 ? tally->score_count : 1;
    UNROLLED for (int n = 0; n < MOST_SCORES; n++) response[n] = p->weight * medium->response[tally->scores[n]];

    ROLLED while ((uint)bin < (uint)bins) {
        double stop = end;
        FOR_AXES(a, WALKED_MASK) stop = least(next[a], stop);
        UNROLLED for (int n = 0; n < MOST_SCORES; n++)
            if (n < scores)
                weft_add(sums, first + n * bins + bin, (stop - start) * response[n]);
        if (stop >= end)
            break;
        start = stop;
        FOR_AXES(a, WALKED_MASK) {
            const long is_cut = ((double2)(next[a]) <= stop).x;
            bin += stride[a] & (int)is_cut;
            edge[a] += way[a] & (int)is_cut;
            if (HAS_UNEVEN_BINS)
                next[a] = most((in->edges[edge[a]] - line.from[a]) * line.per_rate[a], start);
            else
                next[a] += as_double(as_long(pace[a]) & is_cut);
        }
    }
}

WEFT_LIST(score)
{
    global const problem *in = PROBLEM;
    global const zone_row *zone = &in->zones[ITEM.zone];
    const int first = first_bin(in, &ITEM);
    const double weighted = ITEM.weight * ITEM.distance;
    ROLLED for (int n = zone->direct; HAS_DIRECT_SCORES && n < zone->walked; n++) {
        const hook_row hook = in->hooks[n];
        int bin = first + hook.bin;
        if (filter_group(in, hook.tally, &ITEM, &bin))
            weft_add(SUMS(sums), bin, weighted * medium_of(in, &ITEM)->response[hook.score]);
    }
    ROLLED for (int n = zone->walked; HAS_WALKED_TALLIES && n < zone->marks; n++)
        walk_bins(in, &in->tallies[in->hooks[n].tally], &ITEM, first + in->hooks[n].bin, SUMS(sums));
}
