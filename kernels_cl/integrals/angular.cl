/* The sum over rays: Q = sum over j of omega_j Y_p(u_j) G_j, and Qr the same with u_j times the sum that has one more s.
 * G is a ray's radial sum as it stands, or its sums at the knots times one term of the phase's series.
 * One item for each task, term and pass of orbitals. It sets those orbitals' entries for the task's channels. */
INLINE real4 phase_at(global const real *place, int width)
{
    return width > 2 ? FOUR_AT(*place) : TWO_AT(*place).xyxy;
}

WEFT_ITEM(angular)
{
    const int task = (int)PARAM(first_task) + INDEX(0), term = INDEX(1);
    const int orbitals = EXTENT(sums, 1), top = TOP_ROW(orbitals, INDEX(2));
    const int parts = CONSTANT(parts), width = PHASE_WIDTH(parts), count = EXTENT(sums, 2) / GRID_PROJECTORS;
    const int bond = AT(tasks, task, TASK_BOND), channels = AT(bonds, bond, BOND_CHANNELS);

    for (int p = 0; p < GRID_PROJECTORS && AT(tasks, task, TASK_L + p) >= 0; p++) {
        const int l = AT(tasks, task, TASK_L + p);
        real4 totals[2 * MOST_L + 1][ROWS(EXTENT(sums, 1))][2]; /* Q and Qx; Qy and Qz */
        for (int m = 0; m <= 2 * l; m++)
            for (int row = 0; row < ROWS(orbitals); row++)
                totals[m][row][0] = totals[m][row][1] = 0;

        for (int ray = 0; ray < EXTENT(rays, 0); ray++) {
            const int item = ray * CONSTANT(batch) + INDEX(0);
            if (AT(spans, item, 1) <= AT(spans, item, 0))
                continue;
            real4 sum[MOST_ROWS];
#if BOUND(basis)
            const long first_knot = ((long)AT(tasks, task, TASK_GRID) * EXTENT(rays, 0) + ray) * count;
#pragma unroll
            for (int row = 0; row < ROWS(orbitals); row++)
                sum[row] = 0;
#pragma nounroll
            for (long knot = 0; knot < count; knot++) {
                const real4 phase = phase_at(&AT(basis, term, (first_knot + knot) * width), width);
#pragma unroll
                for (int row = 0; row < ROWS(orbitals); row++)
                    sum[row] += AT(sums, item, top + row, p * count + knot) * phase;
            }
#else
#pragma unroll
            for (int row = 0; row < ROWS(orbitals); row++)
                sum[row] = phase_at(&AT(sums, item, top + row, p * count), width);
#endif
            const real4 u = FOUR_AT(AT(rays, ray, 0));
#pragma nounroll
            for (int m = 0; m <= 2 * l; m++) {
                const real harmonic = AT(harmonics, ray, l * l + m);
                const real4 early = harmonic * (real4)(1, 1, u.xx), late = harmonic * u.yyzz;
#pragma unroll
                for (int row = 0; row < ROWS(orbitals); row++) {
                    totals[m][row][0] += early * sum[row];
                    if (parts > 1)
                        totals[m][row][1] += late * sum[row].zwzw;
                }
            }
        }

        for (int m = 0; m <= 2 * l; m++)
#pragma nounroll
            for (int orbital = INDEX(2) * ROWS(orbitals); orbital < top + ROWS(orbitals); orbital++) {
                const int tile = term * AT(bonds, bond, BOND_TILES) + orbital / TILE;
                const int channel = tile * channels + AT(tasks, task, TASK_CHANNEL + p) + m;
                const int place = AT(bonds, bond, BOND_MOMENTS) + channel * parts * 2 * TILE + orbital % TILE;
                for (int n = 0; n < 2 * parts; n++)
                    AT(moments, place + n * TILE) = ((const real *)totals[m][orbital - top])[n];
            }
    }
}
