/* Q D, in rydberg, with D given by its entries that are not 0. One item for each bond and step. */
WEFT_ITEM(weigh)
{
    const int channels = AT(bond, BOND_CHANNELS), size = TILE * PANEL_VECTORS(1, 1, CONSTANT(parts));
    global const int *start = &AT(starts, AT(bond, BOND_FIRST_CHANNEL));
    for (int tile = 0; tile < AT(bond, BOND_TILES); tile++)
        for (int p = 0; p < channels; p++)
            for (int n = 0; n < size; n += 2 * TILE) {
                real4 re = 0, im = 0;
                for (int entry = start[p]; entry < start[p + 1]; entry++) {
                    const int from = (tile * channels + AT(columns, entry)) * size + n;
                    re += AT(strengths, entry) * FOUR_AT(AT(panel, from));
                    im += AT(strengths, entry) * FOUR_AT(AT(panel, from + TILE));
                }
                FOUR_AT(AT(weighed, (tile * channels + p) * size + n)) = re;
                FOUR_AT(AT(weighed, (tile * channels + p) * size + n + TILE)) = im;
            }
}
