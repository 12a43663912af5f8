/* A matched absorber:  dF/dt = -rate F  for both E and H, over one step. The rate is in 1 / step.
 * Reads and writes only its own cell. */
WEFT_BODY(absorb)
{
    STORE(field, LOAD(field) * exp(-PARAM(rate)));
}
