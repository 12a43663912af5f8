/* What several events do to a particle. */

INLINE global const medium_row *medium_of(global const problem *in, const particle *p)
{
    return &in->media[p->material * GROUPS + (GROUPS > 1 ? p->group : 0)];
}

/* A component of 0 counts as slightly positive, as a bin holds its lower edge. */
INLINE void aim(particle *p, const double *u)
{
    FOR_XYZ(a) {
        p->u[a] = u[a];
        p->per_u[a] = 1 / (u[a] + 1e-200);
    }
}

/* Starts a flight in any direction, from words 1 to 3. One optical depth lasts until the next collision. */
INLINE void send_anywhere(particle *p, dice thrown)
{
    const double mu = fma(2.0, unit(thrown.word[1]), -1.0);
    const double2 across = on_circle(unit(thrown.word[2])) * sqrt(fma(-mu, mu, 1.0));
    const double u[3] = {across.x, across.y, mu};
    aim(p, u);
    p->depth = exponential(thrown.word[3]);
}

INLINE void fly(global const problem *in, particle *p)
{
    FOR_XYZ(a) p->x[a] = fma(p->distance, p->u[a], p->x[a]);
    if (HAS_TIME)
        p->time = fma(p->distance, medium_of(in, p)->response[SCORE_DENSITY], p->time);
}

/* A copy with a random stream and an optical depth of its own. */
INLINE particle child_of(const particle *p, int number)
{
    const dice thrown = philox(counter_of(p, (uint)number + 1), 0);
    particle child = *p;
    child.id = id_from(thrown);
    child.draws = 0;
    child.event = EVENT_BIRTH;
    child.depth = exponential(thrown.word[2]);
    child.yield = child.density = 0;
    return child;
}

/* floor(mean + a uniform number), which has that mean. */
INLINE int count_of(double mean, uint word)
{
    return (int)least(mean + unit(word), 2e9);
}

/* A node has only the ports that its problem needs, so bodies reach those through macros. */
#if HAS_TIME
#define STEP_END LOAD(step_end)
#else
#define STEP_END INFINITY
#endif

#if HAS_CENSUS || IS_EIGENVALUE
#define WAIT(neutron) APPEND(waiting, neutron)
#else
#define WAIT(neutron)
#endif

#if IS_EIGENVALUE
#define K_EFFECTIVE LOAD(k_effective)
#define ADD_TO_TOTAL(total, value) ADD(sums, total, value)
#else
#define K_EFFECTIVE 1
#define ADD_TO_TOTAL(total, value)
#endif

/* In a cycle a particle carries its own part of k and of the density, and hands them in when it ends. */
#define FINISH()                                   \
    do {                                           \
        ADD_TO_TOTAL(TOTAL_YIELD, ITEM.yield);     \
        ADD_TO_TOTAL(TOTAL_DENSITY, ITEM.density); \
        DROP();                                    \
    } while (0)

#define LOSE()                                                                                          \
    do {                                                                                                \
        const lost_particle last_seen = {.batch = PARAM(batch), .history = ITEM.history,                \
                                         .x = {ITEM.x[0], ITEM.x[1], ITEM.x[2]},                        \
                                         .u = {ITEM.u[0], ITEM.u[1], ITEM.u[2]}};                       \
        APPEND(lost, last_seen);                                                                        \
        FINISH();                                                                                       \
    } while (0)

/* A neutron born after the end of this step waits for its own, or is dropped if there will be none. */
#define RELEASE(born)                                                      \
    do {                                                                   \
        if (!HAS_TIME || (born).time < STEP_END) {                         \
            APPEND(active, born);                                          \
        } else if (HAS_CENSUS && (born).time < PROBLEM->common.end_time) { \
            WAIT(born);                                                    \
        }                                                                  \
    } while (0)
