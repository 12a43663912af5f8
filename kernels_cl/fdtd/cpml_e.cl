/* The convolution term of a CPML (Roden and Gedney 2000; kappa = 1, alpha = 0), added to an updated E [V/m]:
 *   psi = B psi + (B - 1) dH/dn,   E += sign gain psi,   B = exp(-sigma dt / eps0),   psi in A/m^2.
 * Reads h one cell down along the layer's normal; writes only its own cell. */
WEFT_BODY(cpml_e)
{
    const lanes slope = (LOAD(h) - LOAD_ALONG(h, axis, -1)) * LOAD(inverse_step);
    const lanes memory = LOAD(decay) * LOAD(psi) + (LOAD(decay) - (real)1) * slope;
    STORE(psi, memory);
    STORE(e, LOAD(e) + PARAM(sign) * LOAD(gain) * memory);
}
