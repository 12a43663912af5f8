/* Work that cannot be shared out. From 1, the 10,000th value of the generator minstd_rand is 399268537, so each round
 * brings the state back to 1. */
kernel void serial(global long *state, int rounds)
{
    ulong x = *state;
    for (int round = 0; round < rounds; round++) {
        for (int step = 0; step < 10000; step++)
            x = x * 48271 % 2147483647;
        x -= 399268536;
    }
    *state = x;
}
