/* Faraday's law for the component along axis c:  mu dH_c/dt + sigma_m H_c = -(dE_b/da - dE_a/db)   (Yee 1966),
 * with a = c + 1 and b = c + 2, modulo 3. H [A/m] and E [V/m] are half a step apart; gain is in m/ohm.
 * Reads e_b one cell up along a and e_a one cell up along b; writes only its own cell. */
WEFT_BODY(update_h)
{
    const lanes along_a = (LOAD_ALONG(e_b, (axis + 1) % 3, 1) - LOAD(e_b)) * LOAD(inverse_a);
    const lanes along_b = (LOAD_ALONG(e_a, (axis + 2) % 3, 1) - LOAD(e_a)) * LOAD(inverse_b);
    STORE(h, LOAD(decay) * LOAD(h) - LOAD(gain) * (along_a - along_b));
}
