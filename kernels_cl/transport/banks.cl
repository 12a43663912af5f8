/* The bank of neutrons that wait: for a later time step, or for the next cycle. Each decision is one particle's,
 * given exact totals, so the bank's order does not matter. */

WEFT_LIST(census)
{
    if (HAS_CENSUS && STEP_END < PROBLEM->common.end_time) {
        fly(PROBLEM, &ITEM);
        ITEM.time = STEP_END;
        WAIT(ITEM);
    }
    DROP();
}

WEFT_LIST(count_due)
{
    if (ITEM.time < STEP_END)
        ADD(due, 1.0);
}

/* Population control: a neutron whose turn it is becomes `copies` neutrons on average. */
WEFT_LIST(promote)
{
    if (HAS_CENSUS && ITEM.time >= STEP_END)
        return;
    particle parent = ITEM;
    const int count = count_of(LOAD(copies), throw_dice(&parent).word[0]);
    ROLLED for (int n = 0; n < count; n++) {
        particle copy = child_of(&parent, n);
        copy.weight *= LOAD(gain);
        copy.steps = 0;
        APPEND(active, copy);
    }
    DROP();
}
