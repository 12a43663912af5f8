/* The sums along a ray: sums[orbital, column] = sum over i of samples[orbital, i] weights[i, column].
 * The weights belong to the grid, or to the grid and the ray; neighbouring items share them.
 * One item for each ray and task. It sets nothing if the span is empty. */
WEFT_ITEM(radial)
{
    const int grid = AT(tasks, (int)PARAM(first_task) + INDEX(0) % CONSTANT(batch), TASK_GRID);
    const int table = CONSTANT(ray_tables) ? grid * CONSTANT(ray_tables) + INDEX(0) / CONSTANT(batch) : grid;
    const int first = AT(span, 0), length = AT(span, 1) - first, orbitals = EXTENT(sums, 0);

#pragma nounroll
    for (int pass = 0; length > 0 && pass < PASSES(orbitals); pass++) {
        const int top = TOP_ROW(orbitals, pass);
#pragma nounroll
        for (int column = 0; column < EXTENT(sums, 1); column += 4) {
            real4 sum[MOST_ROWS];
#pragma unroll
            for (int row = 0; row < ROWS(orbitals); row++)
                sum[row] = 0;
#pragma nounroll
            for (long i = 0; i < length; i++) {
                const real4 weight = FOUR_AT(AT(weights, table, first + i, column));
#pragma unroll
                for (int row = 0; row < ROWS(orbitals); row++)
                    sum[row] = AT(samples, top + row, i) * weight + sum[row];
            }
#pragma unroll
            for (int row = 0; row < ROWS(orbitals); row++)
                FOUR_AT(AT(sums, top + row, column)) = sum[row];
        }
    }
}
