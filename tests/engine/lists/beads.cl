/* Beads that score, split, wait and end as a hash of their history says; test_item_lists.c has the same in C. */

enum { SCORES, SPLITS, WAITS, ENDS };

static long mixed(long id, long salt)
{
    ulong bits = ((ulong)id + (ulong)salt) * 0x9E3779B97F4A7C15UL;
    bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9UL;
    return (long)((bits ^ bits >> 32) >> 1);
}

static void score_in(weft_sums sums, long stride, const bead *scored, double worth)
{
    weft_add(sums, scored->id % 7 * stride, (scored->id & 8 ? -worth : worth) * scored->weight);
}

#define SEND_OFF(copy) APPEND(active, copy)

WEFT_LIST(start)
{
    const bead born = {mixed(INDEX(0), PARAM(seed)), 0, {1, 2, (float)INDEX(0)}, 1};
    if (born.id % 5)
        SEND_OFF(born);
    else
        APPEND(waiting, born);
}

WEFT_LIST(age)
{
    ITEM.id = mixed(ITEM.id, LOAD(queued));
}

WEFT_LIST(wake)
{
    if (ITEM.id % 3 == 0)
        return;
    ADD(woken, 1);
    SEND_OFF(ITEM);
    DROP();
}

WEFT_LIST(roll)
{
    ITEM.id = mixed(ITEM.id, 1);
    ITEM.event = ITEM.id >> 20 & 3;
    ITEM.tint[0] += 1;
}

WEFT_LIST(score)
{
    score_in(SUMS(sums), STRIDE(sums, 0), &ITEM, AT(worth, ITEM.id % EXTENT(worth, 0)));
    ADD(total, ITEM.weight);
}

WEFT_LIST(split)
{
    const long children = ITEM.depth >= CONSTANT(deepest) ? 0 : ITEM.id % 61 ? ITEM.id % 3 : PARAM(burst);
    bead child = ITEM;
    child.depth += children > 2 ? CONSTANT(deepest) : 1;
    child.weight /= 4;
    for (long n = 0; n < children; n++) {
        child.id = mixed(ITEM.id, 2 + n);
        SEND_OFF(child);
    }
    ADD(total, -ITEM.weight / 2);
}

WEFT_LIST(leave)
{
    if (ITEM.event == WAITS)
        APPEND(waiting, ITEM);
    else if (ITEM.id % 4 == 0)
        APPEND(ended, ITEM);
    DROP();
}
