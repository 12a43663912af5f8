/* Follows each ray from crossing to crossing of its torus, judging from 1e-9 cm ahead as a particle does.
 * A ray is the point, the direction, the axis, R and r. The answer is the count of crossings, and their distances. */
WEFT_LIST(follow)
{
    global const double *ray = &AT(rays, INDEX(0) * 11);
    const ring torus = {{ray[6], ray[7], ray[8]}, ray[9], ray[10] * ray[10]};
    const double u[3] = {ray[3], ray[4], ray[5]};
    double flown = 0, slope;
    int count = 0, last_side = 0;
    for (int steps = 0; steps < 100000 && flown < FAR; steps++) {
        double x[3];
        FOR_XYZ(a) x[a] = fma(flown + 1e-9, u[a], ray[a]);
        const int side = torus_value(&torus, x, u, 0, &slope) < 0 ? -1 : 1;
        if (side == -last_side && ++count <= 4)
            AT(answers, INDEX(0) * 5 + count) = flown;
        last_side = side;
        flown += 1e-9 + torus_distance(&torus, x, u, side);
    }
    AT(answers, INDEX(0) * 5) = flown < FAR ? -1 : count;
}
