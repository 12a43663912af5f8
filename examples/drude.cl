/* The free electrons of a Drude medium:  dJ/dt + collisions J = plasma^2 E,  and  dE/dt = curl H - J.
 * Times are in steps, and eps0 = 1. Takes J from step n-1/2 to n+1/2 with E at step n, then takes J from E;
 * fdtd.update_e adds the curl. Reads and writes only its own cell. */
WEFT_BODY(drude)
{
    const lanes drive = LOAD(plasma) * LOAD(plasma) * LOAD(e);
    const lanes drag = PARAM(collisions) / 2;
    const lanes next = ((1 - drag) * LOAD(current) + drive) / (1 + drag);
    STORE(current, next);
    STORE(e, LOAD(e) - next);
}
