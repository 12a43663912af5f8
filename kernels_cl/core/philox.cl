/* One of the PHILOX_ROUNDS rounds of Philox-4x32-10 (Salmon, Moraes, Dror and Shaw 2011). They turn a counter of four
 * words into four random ones. The caller has the loop, and so chooses whether it is unrolled. */
enum { PHILOX_ROUNDS = 10 };

static inline __attribute__((always_inline)) void philox_round(uint *word, ulong key, uint round)
{
    const ulong first = (ulong)word[0] * 0xD2511F53u, second = (ulong)word[2] * 0xCD9E8D57u;
    const uint low = (uint)key + round * 0x9E3779B9u, high = (uint)(key >> 32) + round * 0xBB67AE85u;
    word[0] = (uint)(second >> 32) ^ (word[1] ^ low);
    word[1] = (uint)second;
    word[2] = (uint)(first >> 32) ^ (word[3] ^ high);
    word[3] = (uint)first;
}
