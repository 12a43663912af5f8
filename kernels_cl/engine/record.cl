/* Appending and sorting items. The engine defines RECORD, NAMED(function) and NAMED(precedes) before each use of
 * this file. */

/* Reserves, then copies. The length goes on counting past the room, which tells the host how much is needed.
 * True if the step must start again. */
__attribute__((noinline)) static bool NAMED(send)(const RECORD *held, int count, global RECORD *to,
                                                  global long *length, long room, global long *state)
{
    const long first = count ? atom_add(length, (long)count) : 0;
    if (first + count > room)
        return weft_halt(state);
    for (int n = 0; n < count; n++)
        to[first + n] = held[n];
    return false;
}

/* The place for one more item among those that the work-item holds back, to append them with one atomic. */
WEFT_INLINE RECORD *NAMED(slot)(RECORD *held, int *count, int most, global RECORD *to, global long *length,
                                long room, global long *state, bool *is_halted)
{
    if (*count == most) {
        *is_halted |= NAMED(send)(held, most, to, length, room, state);
        *count = 0;
    }
    return held + (*count)++;
}

/* One pass of a merge sort: sorted runs of `run` items become runs of twice that. A work-item finds by bisection
 * where in the two runs its share of the output starts. */
static void NAMED(merge)(global const RECORD *from, global RECORD *into, long count, long run)
{
    const long share = count / (long)get_global_size(0) + 1, start = (long)get_global_id(0) * share;
    const long end = min(start + share, count);
    for (long at = start; at < end;) {
        const long left = at - at % (2 * run), middle = min(left + run, count), right = min(middle + run, count);
        long a = max(left, at - (right - middle));
        for (long above = min(at, middle); a < above;) {
            const long tried = (a + above) / 2;
            if (NAMED(precedes)(from + (middle + at - tried - 1), from + tried))
                above = tried;
            else
                a = tried + 1;
        }
        for (long b = middle + at - a; at < min(end, right); at++)
            into[at] = from[b == right || (a < middle && !NAMED(precedes)(from + b, from + a)) ? a++ : b++];
    }
}
