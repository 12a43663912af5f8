/* Running sums within one piece of a line, in order, and the piece's total. They are in the type of `sums`. */
WEFT_ITEM(scan_pieces)
{
    const long first = (long)LOAD(piece) * CONSTANT(length);
    const long end = min(first + CONSTANT(length), (long)min(EXTENT(terms, 0), EXTENT(sums, 0)));
    SUM_TYPE sum = 0;
    for (long n = max(first, 0L); n < end; n++) {
        const SUM_TYPE next = sum + (SUM_TYPE)AT(terms, n);
        AT(sums, n) = CONSTANT(inclusive) ? next : sum;
        sum = next;
    }
    AT(total) = sum;
}
