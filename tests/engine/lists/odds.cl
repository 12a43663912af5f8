/* A list that is sized and then filled, sums that cancel, and the ways in which a run can fail. */

WEFT_LIST(fill)
{
    const long slot = COUNT(marks) - 1 - INDEX(0);
    AT(marks, slot).place[0] = INDEX(0) + 1;
    AT(marks, slot).place[2] = 3 * (INDEX(0) + 1);
    APPEND(loose, (mark){.kind = PARAM(mischief) == 5 && INDEX(0) == 7, .place = {0, 0, 0}});
    APPEND(twins, (mark){.place = {INDEX(0), 0, 0}});
}

/* It changes its item, so it must not see that change when the list has overflowed and it runs again. */
WEFT_LIST(pair)
{
    ITEM.place[1] += AT(marks, (long)ITEM.place[0]).place[0];
    for (uchar kind = 1; kind < 4; kind++)
        APPEND(twins, (mark){.kind = kind, .place = {ITEM.place[0], 0, kind}});
}

WEFT_LIST(weigh)
{
    if (PARAM(mischief) == 1)
        FAIL(spoilt);
    ADD(sum, PARAM(mischief) == 2 ? NAN : 1e11);
    ADD(sum, -0x1p-60);
    ADD(sum, PARAM(mischief) == 3 ? 0 : -1e11);
    for (int n = 0; n < 2 && PARAM(mischief) == 4; n++)
        APPEND(loose, ITEM);
    DROP();
}
