/* A collision. One draw from an alias table chooses the reaction and the group that is scattered into. The
 * particle goes on as the first neutron of a scattering; all others are new. */

/* So a chain that never dies out reaches MOST_STEPS before it has filled the memory. */
enum { STEPS_OF_A_GENERATION = 200 };

INLINE particle emitted(global const problem *in, const particle *parent, int number, bool is_fission)
{
    global const medium_row *medium = medium_of(in, parent);
    particle child = child_of(parent, number);
    int law = is_fission ? medium->prompt_law : medium->scatter_law;
    if (HAS_DELAYED && is_fission) {
        const dice thrown = throw_dice(&child);
        const int family = follow_law(in, medium->family_law, thrown.word[0]) - 1;
        if (family >= 0) {
            global const family_row *precursor = &in->families[medium->first_family + family];
            law = precursor->law;
            child.time = fma(exponential(thrown.word[1]), precursor->mean_life, child.time);
        }
    }
    const dice thrown = throw_dice(&child);
    child.group = GROUPS > 1 ? follow_law(in, law, thrown.word[0]) : 0;
    child.steps += STEPS_OF_A_GENERATION;
    send_anywhere(&child, thrown);
    return child;
}

WEFT_LIST(collide)
{
    global const problem *in = PROBLEM;
    global const medium_row *medium = medium_of(in, &ITEM);
    fly(in, &ITEM);
    if (HAS_IMPLICIT_CAPTURE)
        ITEM.weight *= medium->survival;
    const dice thrown = throw_dice_fast(&ITEM);
    const int outcome = follow_law(in, medium->reaction_law, thrown.word[0]);
    const bool is_fission = HAS_FISSION && outcome == GROUPS;
    bool goes_on = outcome < GROUPS;
    if (is_fission || (HAS_MULTIPLICITY && goes_on && medium->nu_s != 1)) {
        const double mean = is_fission ? medium->nu / K_EFFECTIVE : medium->nu_s;
        const int count = count_of(mean, throw_dice(&ITEM).word[0]);
        goes_on = goes_on && count > 0;
        ROLLED for (int n = goes_on; n < count; n++) {
            const particle child = emitted(in, &ITEM, n, is_fission);
            if (IS_EIGENVALUE && is_fission) {
                WAIT(child);
                ADD_TO_TOTAL(TOTAL_BANKED, child.weight);
            } else {
                RELEASE(child);
            }
        }
    }
    if (!goes_on || (HAS_IMPLICIT_CAPTURE && ITEM.weight == 0))
        FINISH();
    ITEM.group = outcome;
    send_anywhere(&ITEM, thrown);
}
