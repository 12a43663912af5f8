/* A million rays against tori from fat to thin, half of them grazing. The reference works in long double, and
 * isolates the quartic's roots by bisection between those of its derivatives. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "transport_testing.h"

enum { RAYS = 1000000 };

typedef struct {
    double x[3], u[3], axis[3], major, minor;
} ray;

typedef struct {
    double count, distances[4];
} answer;

static void random_direction(uint64_t *seed, double *out)
{
    const double mu = transport_random(seed, -1, 1), angle = transport_random(seed, 0, 2 * M_PI);
    out[0] = sqrt(1 - mu * mu) * cos(angle);
    out[1] = sqrt(1 - mu * mu) * sin(angle);
    out[2] = mu;
}

static void cross(const double *a, const double *b, double *out)
{
    const double product[] = {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2],
                              a[0] * b[1] - a[1] * b[0]};
    weft_transport_normalise(product, out);
}

/* It passes a random point of the surface: in any direction, or along the surface at a depth of 1e-9 r to 0.1
 * r, and then often nearly along the tube. */
static ray make_ray(uint64_t *seed, int number)
{
    ray made = {.major = pow(10, transport_random(seed, 0, 3))};
    made.minor = made.major * pow(10, transport_random(seed, -4, -0.01));
    double any[3], outward[3], along[3], normal[3], around[3];
    random_direction(seed, made.axis);
    random_direction(seed, any);
    cross(made.axis, any, outward);
    cross(made.axis, outward, along);
    const double angle = transport_random(seed, 0, 2 * M_PI), side = transport_random(seed, -1, 1);
    for (int a = 0; a < 3; a++)
        normal[a] = cos(angle) * outward[a] + sin(angle) * made.axis[a];
    cross(normal, along, around);
    const double heading =
        number % 4 == 1 ? pow(10, transport_random(seed, -6, 0)) : transport_random(seed, 0, 2 * M_PI);
    const double height = made.minor * (1 + copysign(pow(10, transport_random(seed, -9, -1)), side));
    const double back = (number % 3 ? made.major : made.minor) * transport_random(seed, 0.01, 3);
    random_direction(seed, made.u);
    for (int a = 0; a < 3; a++) {
        if (number % 2)
            made.u[a] = cos(heading) * along[a] + sin(heading) * around[a];
        made.x[a] = made.major * outward[a] + height * normal[a] - back * made.u[a];
    }
    return made;
}

static long double dot(const double *a, const double *b)
{
    return (long double)a[0] * b[0] + (long double)a[1] * b[1] + (long double)a[2] * b[2];
}

/* The signed distance from the surface. */
static long double height_at(const ray *r, long double s)
{
    long double p[3], h = 0, squared = 0;
    for (int a = 0; a < 3; a++) {
        p[a] = r->x[a] + s * r->u[a];
        h += p[a] * r->axis[a];
    }
    const long double length = dot(r->axis, r->axis);
    for (int a = 0; a < 3; a++)
        squared += (p[a] - h / length * r->axis[a]) * (p[a] - h / length * r->axis[a]);
    const long double gap = sqrtl(squared) - r->major;
    return sqrtl(gap * gap + h * h / length) - r->minor;
}

/* The places between 0 and `end` where (|p|^2 + R^2 - r^2)^2 - 4 R^2 rho^2 turns, and then `end`. */
static int find_turns(const ray *r, long double end, long double *turns)
{
    const long double a = dot(r->u, r->u), b = dot(r->x, r->u), major = (long double)r->major * r->major;
    const long double c = dot(r->x, r->x) + major - (long double)r->minor * r->minor;
    const long double h = dot(r->x, r->axis), rise = dot(r->u, r->axis);
    const long double slope[] = {b * c - 2 * major * (b - h * rise),
                                 a * c + 2 * b * b - 2 * major * (a - rise * rise), 3 * a * b, a * a};
    const long double root = sqrtl(fmaxl(slope[2] * slope[2] - 3 * slope[3] * slope[1], 0));
    const long double bends[] = {0, (-slope[2] - root) / (3 * slope[3]), (-slope[2] + root) / (3 * slope[3]),
                                 end};
    int count = 0;
    for (int n = 0; n < 3; n++) {
#define IS_RISING(s) (((slope[3] * (s) + slope[2]) * (s) + slope[1]) * (s) + slope[0] > 0)
        long double low = bends[n] > 0 ? bends[n] : 0, width = bends[n + 1] - low;
        const bool at_low = IS_RISING(low);
        if (width <= 0 || at_low == IS_RISING(low + width))
            continue;
        for (int step = 0; step < 44; step++) {
            width /= 2;
            low += width * (IS_RISING(low + width) == at_low);
        }
        turns[count++] = low;
    }
    turns[count] = end;
    return count + 1;
}

/* False if the ray touches within rounding, so that it may count as either. */
static bool check_ray(const ray *r, const answer *got, int number)
{
    const long double rounding = 16 * DBL_EPSILON * r->major;
    long double turns[4], start = height_at(r, 0);
    const int count = find_turns(r, 8 * r->major, turns);
    long double heights[4];
    bool is_clear = fabsl(start) > 2e-9;
    for (int n = 0; n < count; n++) {
        heights[n] = height_at(r, turns[n]);
        is_clear &= fabsl(heights[n]) > rounding;
    }
    assert_true(got->count >= 0);
    int crossings = 0;
    for (int n = 0; n < count && is_clear; n++) {
        const long double low = n ? turns[n - 1] : 0, before = n ? heights[n - 1] : start;
        if ((before < 0) == (heights[n] < 0))
            continue;
        const double distance = got->distances[crossings++];
        if (crossings > got->count || distance < low || distance > turns[n] ||
            fabsl(height_at(r, distance)) > rounding)
            fail_msg("ray %d misses crossing %d: at %.17g it is %Lg from the surface", number, crossings,
                     distance, height_at(r, distance));
    }
    if (is_clear && crossings != got->count)
        fail_msg("ray %d has %g crossings, not %d", number, got->count, crossings);
    return is_clear;
}

static void no_crossing_is_missed_or_invented(void **state)
{
    (void)state;
    if (LDBL_MANT_DIG < 64)
        skip();
    uint64_t seed = 1;
    ray *rays = calloc(RAYS, sizeof *rays);
    assert_non_null(rays);
    for (int n = 0; n < RAYS; n++)
        rays[n] = make_ray(&seed, n);
    weft_error err;
    assert_ok(weft_array_save_npy("rays.npy", &(weft_array){WEFT_F64, 1, {RAYS * 11}, rays}, &err), &err);
    trial run =
        trial_of("{'weft': 1, 'buffers': {'rays': {'type': 'f64', 'shape': [11000000], 'from': 'rays.npy'}, "
                 "'answers': {'type': 'f64', 'shape': [5000000]}},"
                 " 'nodes': [{'stage': 'body', 'source': '" WEFT_SOURCE_DIR
                 "/tests/stages/transport/rays.cl', 'entry': 'follow', 'over': 1000000,"
                 "   'include': ['" WEFT_SOURCE_DIR "/kernels_cl/transport/common.cl', '" WEFT_SOURCE_DIR
                 "/kernels_cl/transport/torus.cl'],"
                 "   'ports': {'rays': {'read': 'rays[:]'}, 'answers': {'scatter': 'answers[:]'}}}], "
                 "'outputs': ['answers']}",
                 (weft_plan_options){0});
    answer *answers = (answer *)trial_result("answers", (size_t)RAYS * 5);
    int clear = 0, by_count[5] = {0};
    for (int n = 0; n < RAYS; n++) {
        const bool is_clear = check_ray(&rays[n], &answers[n], n);
        clear += is_clear;
        by_count[is_clear ? (int)answers[n].count : 0] += is_clear;
    }
    assert_in_range(clear, RAYS - RAYS / 1000, RAYS);
    for (int count = 0; count <= 4; count++)
        assert_in_range(by_count[count], 1000, RAYS);
    free(answers);
    free(rays);
    trial_release(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(no_crossing_is_missed_or_invented)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
