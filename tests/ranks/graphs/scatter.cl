WEFT_ITEM(count)
{
    ADD(bins, (int)LOAD(bin), INDEX(0) % 7, INDEX(0) - 1000);
    PUT(order, INDEX(0) * 7 % 3000, (int)LOAD(bin));
}
