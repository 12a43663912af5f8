/* What the kernels of list nodes share: handing out items, and ordering them. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
/* The compiler may otherwise fuse a product with a sum in one kernel and not in another. */
#pragma OPENCL FP_CONTRACT OFF

#define WEFT_INLINE __attribute__((always_inline)) static inline

/* Words of the state; see plan/walks.h. */
enum { WEFT_NEXT, WEFT_END, WEFT_TOTAL, WEFT_HALT, WEFT_WINDOW, WEFT_ADMITTED, WEFT_IN_FLIGHT, WEFT_RANK, WEFT_RANKS };

/* Inputs are dealt to the ranks in turn. A rank counts its own only. */
#define WEFT_OWN_COUNT(total) (((total) + weft_facts[WEFT_RANKS] - 1 - weft_facts[WEFT_RANK]) / weft_facts[WEFT_RANKS])
#define WEFT_OWN_INPUT(number) ((number) * weft_facts[WEFT_RANKS] + weft_facts[WEFT_RANK])

static bool weft_is_halted(global long *state)
{
    return atom_add(state + WEFT_HALT, 0L) != 0;
}

static bool weft_halt(global long *state)
{
    atom_xchg(state + WEFT_HALT, 1L);
    return true;
}

/* Claims the next chunk of this launch's inputs. False if there is none. There are enough chunks to even out
 * the work-items, and few enough that claiming one costs nothing. */
static bool weft_claim(global long *state, long total, long most, long *at, long *end)
{
    const long last = min(total, state[WEFT_END]);
    const long chunk = clamp(min(last, state[WEFT_WINDOW]) / (128 * (long)get_global_size(0)), 1L, most);
    if (weft_is_halted(state))
        return false;
    *at = atom_add(state + WEFT_NEXT, chunk);
    *end = min(*at + chunk, last);
    return *at < last;
}

/* Loops in which each work-item takes some of `total` things: as it comes to need them, or a fixed share. */
#define WEFT_CLAIM_INPUTS(total, most)                                                      \
    for (long weft_at, weft_end; weft_claim(weft_state, total, most, &weft_at, &weft_end);) \
        for (long weft_own = weft_at, weft_last = weft_end; weft_own < weft_last && !*weft_halted; weft_own++)
#define WEFT_SHARE_OUT(total, chunk)                                                                         \
    for (long weft_at = get_global_id(0) * chunk; weft_at < total; weft_at += get_global_size(0) * chunk) \
        for (long weft_index = weft_at; weft_index < min(weft_at + chunk, total); weft_index++)

/* Begins a round of a drain that runs event by event: empties the queues of the round before, and admits as many
 * new items as the window has room for. Each body has two queues, for even rounds and for odd ones. */
static void weft_admit(global long *state, global long *lengths, int bodies, int round)
{
    long waiting = 0;
    if (state[WEFT_HALT])
        return;
    for (int body = 0; body < bodies; body++) {
        waiting += lengths[2 * body + round];
        lengths[2 * body + !round] = 0;
    }
    state[WEFT_ADMITTED] = clamp(state[WEFT_WINDOW] - waiting, 0L, state[WEFT_END] - state[WEFT_NEXT]);
    state[WEFT_NEXT] += state[WEFT_ADMITTED];
    state[WEFT_IN_FLIGHT] = waiting + state[WEFT_ADMITTED];
}

/* The first body after this one among those that take an item, going round. */
WEFT_INLINE int weft_next_body(ulong takers, int body)
{
    const ulong later = takers & ~1UL << body, first = later ? later : takers;
    return 63 - (int)clz(first & (0 - first));
}

static bool weft_give_up(global long *state, global int *fault, int message)
{
    atomic_cmpxchg(fault, 0, message);
    return weft_halt(state);
}

/* Keys that order reals as integers do, NaN and -0 included. */
#define WEFT_KEY_float(value) (as_int(value) ^ (as_int(value) < 0 ? INT_MAX : 0))
#define WEFT_KEY_double(value) (as_long(value) ^ (as_long(value) < 0 ? LONG_MAX : 0))
#define WEFT_KEY_uchar(value) (value)
#define WEFT_KEY_int(value) (value)
#define WEFT_KEY_long(value) (value)
#define WEFT_FIELD(item, type, offset, n) WEFT_KEY_##type(((global const type *)((global const uchar *)item + offset))[n])
#define WEFT_COMPARE(type, offset, count)                                      \
    for (int n = 0; n < count; n++)                                            \
        if (WEFT_FIELD(a, type, offset, n) != WEFT_FIELD(b, type, offset, n)) \
            return WEFT_FIELD(a, type, offset, n) < WEFT_FIELD(b, type, offset, n);
