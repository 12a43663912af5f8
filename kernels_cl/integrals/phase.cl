/* w_i s_i b_p(s_i) exp(-i s_i A.u_j) for the projectors p of a grid; A is in 1/bohr and s in bohr.
 * One item for each grid and ray j. */
WEFT_ITEM(phase)
{
    const int grid = INDEX(0) / EXTENT(rays, 0), ray = INDEX(0) % EXTENT(rays, 0);
    const int width = PHASE_WIDTH(CONSTANT(parts));
    real along = 0;
    for (int c = 0; c < 3; c++)
        along += AT(potentials, (int)PARAM(step), c) * AT(rays, ray, c);

    for (int first = 0; first < EXTENT(weights, 1); first += 4) {
        const real4 radii4 = FOUR_AT(AT(radii, grid, first));
        const real4 cosines = cos(along * radii4), sines = -sin(along * radii4);
        const real2 phases[4] = {(real2)(cosines.x, sines.x), (real2)(cosines.y, sines.y),
                                 (real2)(cosines.z, sines.z), (real2)(cosines.w, sines.w)};
        for (int i = first; i < min(first + 4, (int)EXTENT(weights, 1)); i++)
            for (int p = 0; p < GRID_PROJECTORS; p++) {
                const real2 value = AT(weights, grid, i, p) * phases[i - first];
                TWO_AT(AT(phased, i, p * width)) = value;
                if (width > 2)
                    TWO_AT(AT(phased, i, p * width + 2)) = AT(radii, grid, i) * value;
            }
    }
}
