/* Chooses what ends a particle's step: the wall that was located, a collision or the end of the time step.
 * The node of that event moves it, after the track has been scored. */

enum { MOST_STALLS = 10000, MOST_STEPS = 100000000 };

WEFT_LIST(advance)
{
    global const medium_row *medium = medium_of(PROBLEM, &ITEM);
    const double to_collision = ITEM.depth * medium->free_path;
    ITEM.event = to_collision < ITEM.distance ? EVENT_COLLISION : EVENT_CROSSING;
    ITEM.distance = least(to_collision, ITEM.distance);
    if (HAS_TIME) {
        const double to_census = most(STEP_END - ITEM.time, 0) * medium->speed;
        ITEM.event = to_census < ITEM.distance ? EVENT_CENSUS : ITEM.event;
        ITEM.distance = least(to_census, ITEM.distance);
    }
    ITEM.stalls = ITEM.distance < 10 * PROBE ? ITEM.stalls + 1 : 0;
    if (!(ITEM.distance < FAR) || ITEM.stalls > MOST_STALLS)
        LOSE();
    if (++ITEM.steps > MOST_STEPS)
        FAIL(endless);
    ITEM.depth = most(fma(-ITEM.distance, medium->response[SCORE_COLLISION], ITEM.depth), 1e-30);
    if (IS_EIGENVALUE) {
        const double track = ITEM.weight * ITEM.distance;
        ITEM.yield = fma(track, medium->response[SCORE_NU_FISSION], ITEM.yield);
        ITEM.density = fma(track, medium->response[SCORE_DENSITY], ITEM.density);
    }
}
