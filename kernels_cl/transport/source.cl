/* Starts history number first + INDEX(0) of a batch, with weight 1. */

INLINE double within(global const double *range, uint word)
{
    return fma(unit(word), range[1], range[0]);
}

INLINE global const source_row *choose_source(global const problem *in, uint word)
{
    int first = 0;
    ROLLED for (int left = in->common.source_count; left > 1; left -= left / 2)
        first += in->sources[first + left / 2 - 1].odds <= unit(word) ? left / 2 : 0;
    return &in->sources[first];
}

INLINE void aim_from(global const source_row *source, particle *p, uint polar, uint azimuthal)
{
    const double mu = source->is_white ? sqrt(unit(polar)) : within(source->cosine, polar);
    const double2 across = on_circle(within(source->turns, azimuthal)) * sqrt(most(fma(-mu, mu, 1.0), 0));
    double u[3];
    FOR_XYZ(a)
        u[a] = fma(across.x, source->frame[0][a], fma(across.y, source->frame[1][a], mu * source->frame[2][a]));
    aim(p, u);
}

WEFT_LIST(source)
{
    global const problem *in = PROBLEM;
    particle born = {.history = (int)(PARAM(first) + INDEX(0)), .weight = 1, .place = in->common.whole_space};
    const dice number = {{(uint)born.history, (uint)PARAM(batch)}}, name = philox(number, (ulong)PARAM(seed));
    born.id = id_from(name);
    global const source_row *from = choose_source(in, name.word[2]);
    const dice where = throw_dice(&born), how = throw_dice(&born);
    born.time = within(from->time, where.word[3]);
    global const leg_row *leg = leg_at(in, from->first_leg, born.time);
    FOR_XYZ(a) born.x[a] = within(from->place[a], where.word[a]) + shift_on(leg, a, born.time, 0);
    born.group = follow_law(in, from->group_law, how.word[0]);
    aim_from(from, &born, how.word[1], how.word[2]);
    born.depth = exponential(how.word[3]);
    RELEASE(born);
}
