#include "stages/integrals/lebedev.h"

#include <math.h>
#include <stddef.h>

static const integrals_orbit *find_orbits(int64_t points)
{
    const integrals_lebedev_rule *rule = weft_lebedev_rules;
    while (rule->points && rule->points != points)
        rule++;
    return rule->orbits;
}

bool weft_lebedev_has(int64_t points)
{
    return find_orbits(points) != NULL;
}

static bool is_among(const integrals_ray *rays, int count, const double *direction)
{
    for (int i = 0; i < count; i++) {
        const double *other = rays[i].direction;
        if (fabs(other[0] - direction[0]) + fabs(other[1] - direction[1]) + fabs(other[2] - direction[2]) <
            1e-9)
            return true;
    }
    return false;
}

static int expand_orbit(const integrals_orbit *orbit, integrals_ray *rays)
{
    const double point[3] = {orbit->a, orbit->b, sqrt(1 - orbit->a * orbit->a - orbit->b * orbit->b)};
    int count = 0;
    for (int symmetry = 0; symmetry < 48; symmetry++) {
        const int first = symmetry / 16, stride = 1 + symmetry / 8 % 2;
        integrals_ray ray = {.weight = 4 * M_PI * orbit->share};
        for (int c = 0; c < 3; c++)
            ray.direction[c] = (symmetry >> c & 1 ? -1 : 1) * point[(first + c * stride) % 3];
        if (!is_among(rays, count, ray.direction))
            rays[count++] = ray;
    }
    return count;
}

void weft_lebedev_rays(int points, integrals_ray *rays)
{
    const integrals_orbit *orbit = find_orbits(points);
    for (int count = 0; count < points; orbit++)
        count += expand_orbit(orbit, rays + count);
}
