/* The radii s of a ray that lie inside the orbitals: s^2 + 2 s u.d + d^2 < c^2. One item for each ray and task. */
INLINE int count_below(global const real *radii, int count, real limit)
{
    if (limit <= radii[0] || limit > radii[count - 1])
        return limit <= radii[0] ? 0 : count;
    int first = 0;
    for (; count > 1; count -= count / 2)
        first += radii[first + count / 2] < limit ? count / 2 : 0;
    return first + 1;
}

WEFT_ITEM(clip)
{
    const int task = (int)PARAM(first_task) + INDEX(0) % CONSTANT(batch), ray = INDEX(0) / CONSTANT(batch);
    real nearest = 0, margin = AT(spheres, task, SPHERE_RADIUS) * AT(spheres, task, SPHERE_RADIUS);
    for (int c = 0; c < 3; c++) {
        nearest -= AT(rays, ray, c) * AT(spheres, task, c);
        margin -= AT(spheres, task, c) * AT(spheres, task, c);
    }
    const real squared = nearest * nearest + margin, half_chord = squared > 0 ? sqrt(squared) : 0;
    global const real *along = &AT(radii, AT(tasks, task, TASK_GRID), 0);
    AT(span, 0) = count_below(along, EXTENT(radii, 1) - 3, nearest - half_chord);
    AT(span, 1) = count_below(along, EXTENT(radii, 1) - 3, nearest + half_chord);
}
