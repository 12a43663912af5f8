/* From the projector's centre R to the cell's origin: P = exp(-i A.R) Q, and Pr = exp(-i A.R) (Qr + R Q).
 * One item for each pair and step. */
INLINE real2 turned(real2 value, real2 phase)
{
    return value.x * phase + value.y * (real2)(-phase.y, phase.x);
}

WEFT_ITEM(shift)
{
    const int step = INDEX(1), channels = AT(pair, PAIR_CHANNELS);
    real angle = 0;
    for (int c = 0; c < 3; c++)
        angle -= AT(potentials, (int)PARAM(step) + step, c) * AT(centre, c);
    const real2 phase = (real2)(cos(angle), sin(angle));

    for (int orbital = 0; orbital < AT(pair, PAIR_ORBITALS); orbital++)
        for (int p = 0; p < channels; p++) {
            const int vector = (orbital / TILE * channels + p) * CONSTANT(parts) * 2;
            global const real *q = &AT(panels, step, AT(pair, PAIR_PANEL) + vector * TILE + orbital % TILE);
            const int place = 2 * (AT(pair, PAIR_OFFSET) + orbital * channels + p);
            const real2 plain = (real2)(q[0], q[TILE]);
#if BOUND(P)
            TWO_AT(AT(P, step, place)) = turned(plain, phase);
#endif
#if BOUND(Pr)
            for (int c = 0; c < 3; c++) {
                const real2 weighted = (real2)(q[(2 * c + 2) * TILE], q[(2 * c + 3) * TILE]);
                TWO_AT(AT(Pr, step, c, place)) = turned(weighted + AT(centre, c) * plain, phase);
            }
#endif
        }
}
