/* What follows the last batch. */

/* A bin's mean and its standard error. Sample n went to copy n % copies of the bins, and the copies' running
 * means and squares are merged as by Chan, Golub and LeVeque (1979). */
WEFT_LIST(summarise)
{
    const long samples = PARAM(samples), copies = PARAM(copies), bin = INDEX(0);
    double count = 0, average = 0, spread = 0;
    ROLLED for (long copy = 0; copy < copies && copy < samples; copy++) {
        const long cell = copy * PARAM(bins) + bin;
        const double more = (double)((samples - copy + copies - 1) / copies), gap = AT(means, cell) - average;
        average += gap * (more / (count + more));
        spread += AT(squares, cell) + gap * gap * (count * more / (count + more));
        count += more;
    }
    AT(mean, bin) = average;
    AT(sdev, bin) = count > 1 ? sqrt(spread / (count * (count - 1))) : 0;
}

/* Copies the first lost particles to where a message can read them. */
WEFT_LIST(show_lost)
{
    if (INDEX(0) >= COUNT(lost))
        return;
    AT(shown, INDEX(0), 0) = (double)AT(lost, INDEX(0)).batch;
    AT(shown, INDEX(0), 1) = AT(lost, INDEX(0)).history;
    FOR_XYZ(a) {
        AT(shown, INDEX(0), 2 + a) = AT(lost, INDEX(0)).x[a];
        AT(shown, INDEX(0), 5 + a) = AT(lost, INDEX(0)).u[a];
    }
}
