WEFT_LIST(thread)
{
    const bead one = {.round = PARAM(round), .place = {INDEX(0), 0.5}};
    APPEND(out, one);
}
