/* A bond's panels for d and for -d: Q(-d) = (-1)^(l + l') conj Q(d), and Qr has one more minus sign.
 * One item for each bond and step. */
WEFT_ITEM(orient)
{
    const int channels = AT(bond, BOND_CHANNELS), vectors = PANEL_VECTORS(1, 1, CONSTANT(parts));
    const int forward = AT(bond, BOND_PANEL), backward = AT(bond, BOND_PANEL + 1);
    for (int tile = 0; tile < AT(bond, BOND_TILES); tile++)
        for (int p = 0; p < channels; p++) {
            const real4 parity = FOUR_AT(AT(orbital_parities, AT(bond, BOND_FIRST_ORBITAL) + tile * TILE)) *
                                 AT(channel_parities, AT(bond, BOND_FIRST_CHANNEL) + p);
            for (int n = 0; n < vectors; n++) {
                const int place = ((tile * channels + p) * vectors + n) * TILE;
                const real4 value = FOUR_AT(AT(panel, place));
                if (forward >= 0)
                    FOUR_AT(AT(panels, INDEX(1), forward + place)) = value;
                if (backward >= 0)
                    FOUR_AT(AT(panels, INDEX(1), backward + place)) = (n % 2 != (n > 1) ? -parity : parity) * value;
            }
        }
}
