/* An outbreak as a branching process. Each day a patient infects one more person with probability `spread`, and
 * recovers with probability `recovery`. So of n first cases, n (1 + spread - recovery)^d are expected on day d. */

enum { STAYS_ILL, RECOVERS };

/* SplitMix64. A patient carries the state, so no number depends on the order in which patients are followed. */
static ulong next_bits(patient *ill)
{
    ulong bits = ill->seed = (long)((ulong)ill->seed + 0x9E3779B97F4A7C15UL);
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9UL;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBUL;
    return bits ^ bits >> 31;
}

static bool happens(patient *ill, double probability)
{
    return (double)(next_bits(ill) >> 11) < probability * 0x1p53;
}

WEFT_LIST(arrive)
{
    patient first = {.origin = INDEX(0), .seed = INDEX(0)};
    first.seed = next_bits(&first);
    APPEND(ill, first);
}

/* The cost of care falls as a patient gets better. */
WEFT_LIST(spend_day)
{
    ADD(cases, ITEM.day, 1);
    ADD(cost, ITEM.day, 1.0 / (1 + ITEM.day - ITEM.since));
    ITEM.day++;
    if (happens(&ITEM, PARAM(spread))) {
        const patient infected = {.origin = ITEM.origin, .day = ITEM.day, .since = ITEM.day, .seed = next_bits(&ITEM)};
        APPEND(ill, infected);
    }
    ITEM.outcome = happens(&ITEM, PARAM(recovery)) ? RECOVERS : STAYS_ILL;
}

WEFT_LIST(recover)
{
    DROP();
}

WEFT_LIST(outlast)
{
    if (ITEM.day == PARAM(days)) {
        APPEND(still_ill, ITEM);
        DROP();
    }
}
