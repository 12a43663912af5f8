/* The convolution term of a CPML (Roden and Gedney 2000; kappa = 1, alpha = 0), added to an updated H [A/m]:
 *   psi = B psi + (B - 1) dE/dn,   H -= sign gain psi,   B = exp(-sigma dt / eps0),   psi in V/m^2.
 * Reads e one cell up along the layer's normal; writes only its own cell. */
WEFT_BODY(cpml_h)
{
    const lanes slope = (LOAD_ALONG(e, axis, 1) - LOAD(e)) * LOAD(inverse_step);
    const lanes memory = LOAD(decay) * LOAD(psi) + (LOAD(decay) - (real)1) * slope;
    STORE(psi, memory);
    STORE(h, LOAD(h) - PARAM(sign) * LOAD(gain) * memory);
}
