#include "stages/integrals/radial_rule.h"

#include <math.h>
#include <string.h>

static double legendre(int degree, double x, double *slope)
{
    double below = 0, value = 1;
    for (int n = 1; n <= degree; n++) {
        const double above = ((2 * n - 1) * x * value - (n - 1) * below) / n;
        below = value;
        value = above;
    }
    *slope = degree * (below - x * value) / ((1 - x) * (1 + x));
    return value;
}

/* GSL's rules stop at ten digits for most counts. */
void weft_integrals_gauss_legendre(int count, double *nodes, double *weights)
{
    enum { NEWTON_STEPS = 6 }; /* from this start, four reach the last bit */
    for (int i = 0; 2 * i < count; i++) {
        double x = cos(M_PI * (i + 0.75) / (count + 0.5)), slope = 0;
        for (int step = 0; step < NEWTON_STEPS; step++) {
            const double value = legendre(count, x, &slope);
            x -= value / slope;
        }
        nodes[i] = -x;
        nodes[count - 1 - i] = x;
        weights[i] = weights[count - 1 - i] = 2 / ((1 - x) * (1 + x) * slope * slope);
    }
}

double weft_integrals_lagrange(const double *nodes, int count, int which, double x)
{
    double value = 1;
    for (int n = 0; n < count; n++)
        if (n != which)
            value *= (x - nodes[n]) / (nodes[which] - nodes[n]);
    return value;
}

static double cubic(const double *nodes, const double *values, double x)
{
    double sum = 0;
    for (int n = 0; n < 4; n++)
        sum += values[n] * weft_integrals_lagrange(nodes, 4, n, x);
    return sum;
}

static bool is_uniform(const double *mesh, int points)
{
    for (int i = 0; i < points; i++)
        if (fabs(mesh[i] - i * mesh[1]) >= 1e-9)
            return false;
    return mesh[0] == 0;
}

/* Visits rising radii. */
typedef struct {
    const double *mesh;
    const integrals_projector *projector;
    bool looks_forward;
    int start; /* of the latest stencil */
    double middle, half;
} projector_walk;

static projector_walk start_walk(const double *mesh, const integrals_projector *projector)
{
    const double inner = mesh[0], outer = mesh[projector->points - 1];
    return (projector_walk){mesh, projector,           is_uniform(mesh, projector->points),
                            0,    (outer + inner) / 2, (outer - inner) / 2};
}

static double value_at(projector_walk *walk, double radius)
{
    const int last_start = walk->projector->points - 4;
    const double *values = walk->projector->values;
    if (walk->looks_forward) {
        const double position = radius / walk->mesh[1];
        const int start = (int)position;
        return start > last_start ? 0 : cubic((const double[]){0, 1, 2, 3}, values + start, position - start);
    }
    while (walk->start < last_start && walk->mesh[walk->start + 2] <= radius)
        walk->start++;
    return cubic(walk->mesh + walk->start, values + walk->start, radius);
}

void weft_integrals_plain_weights(const double *mesh, const integrals_projector *projector,
                                  const integrals_radial_rule *rule, double *out)
{
    projector_walk walk = start_walk(mesh, projector);
    for (int i = 0; i < rule->count; i++) {
        const double radius = walk.middle + walk.half * rule->nodes[i];
        out[i] = walk.half * rule->weights[i] * radius * value_at(&walk, radius);
    }
}

/* The barycentric form of Lagrange's polynomials at x, before their sum is made 1. */
static double barycentric(const integrals_radial_rule *rule, int i, double x)
{
    const double node = rule->nodes[i];
    return (i % 2 ? -1 : 1) * sqrt((1 - node * node) * rule->weights[i]) / (x == node ? 1e-100 : x - node);
}

void weft_integrals_converged_weights(const double *mesh, const integrals_projector *projector,
                                      const integrals_radial_rule *rule, double *out)
{
    enum { POINTS = 4 };
    double nodes[POINTS], weights[POINTS];
    projector_walk walk = start_walk(mesh, projector);
    weft_integrals_gauss_legendre(POINTS, nodes, weights);
    memset(out, 0, (size_t)rule->count * sizeof *out);
    for (int n = 0; n < (projector->points - 1) * POINTS; n++) {
        const double *piece = mesh + n / POINTS, half = (piece[1] - piece[0]) / 2;
        const double radius = piece[0] + half * (1 + nodes[n % POINTS]),
                     x = (radius - walk.middle) / walk.half;
        const double weight = half * weights[n % POINTS] * radius * value_at(&walk, radius);
        double sum = 0;
        for (int i = 0; i < rule->count; i++)
            sum += barycentric(rule, i, x);
        for (int i = 0; i < rule->count; i++)
            out[i] += weight / sum * barycentric(rule, i, x);
    }
}
