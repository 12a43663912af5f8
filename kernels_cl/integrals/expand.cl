/* A bond's panel at one A: the sum of its moments times the factors of their terms, of which the real and the
 * imaginary parts each have their own. One item for each bond and step. */
WEFT_ITEM(expand)
{
    const int size = TILE * PANEL_VECTORS(AT(bond, BOND_TILES), AT(bond, BOND_CHANNELS), CONSTANT(parts));
    global const real *terms = &AT(moments, AT(bond, BOND_MOMENTS));
    for (long n = 0; n < size; n += 2 * TILE) {
        real4 re = 0, im = 0;
        for (long term = 0; term < EXTENT(factors, 0) / 2; term++) {
            re += AT(factors, 2 * term) * FOUR_AT(terms[term * size + n]);
            im += AT(factors, 2 * term + 1) * FOUR_AT(terms[term * size + n + TILE]);
        }
        FOUR_AT(AT(panel, n)) = re;
        FOUR_AT(AT(panel, n + TILE)) = im;
    }
}
