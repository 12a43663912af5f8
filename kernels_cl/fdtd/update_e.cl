/* Ampere's law for the component along axis c:  eps dE_c/dt + sigma E_c = dH_b/da - dH_a/db   (Yee 1966),
 * with a = c + 1 and b = c + 2, modulo 3. E [V/m] and H [A/m] are half a step apart; gain is in ohm m.
 * Reads h_b one cell down along a and h_a one cell down along b; writes only its own cell. */
WEFT_BODY(update_e)
{
    const lanes along_a = (LOAD(h_b) - LOAD_ALONG(h_b, (axis + 1) % 3, -1)) * LOAD(inverse_a);
    const lanes along_b = (LOAD(h_a) - LOAD_ALONG(h_a, (axis + 2) % 3, -1)) * LOAD(inverse_b);
    STORE(e, LOAD(decay) * LOAD(e) + LOAD(gain) * (along_a - along_b));
}
