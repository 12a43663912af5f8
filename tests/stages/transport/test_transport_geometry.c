/* The geometry compiler, on the host: its boxes and tests against the input read literally, and their cost.
 */
#include <math.h>
#include <string.h>

#include "transport_testing.h"

#define CASE "g.transport.json"

enum { SURFACES = 14, UNIVERSES = 3, CELLS = 4, MATERIALS = 5, SIDES = 4 };

typedef struct {
    enum { AXIS_PLANE, PLANE, SPHERE, CYLINDER, CONE, TORUS, KINDS } kind;
    int axis;
    double centre[3], direction[3], size;
} surface;

/* The region is (a & b) | ~(c | d). A fill is a material, then the next universe, then a lattice of it. */
typedef struct {
    int surfaces[SIDES], signs[SIDES], fill;
    double translation[3], rotation[3];
} cell;

typedef struct {
    surface surfaces[SURFACES];
    cell cells[UNIVERSES][CELLS];
} geometry;

static int choose(uint64_t *seed, int count)
{
    return (int)transport_random(seed, 0, count);
}

/* Round numbers, so that planes, walls and centres often coincide. */
static geometry make_geometry(uint64_t *seed)
{
    geometry made = {0};
    for (surface *each = made.surfaces; each < made.surfaces + SURFACES; each++) {
        *each = (surface){choose(seed, 3) ? choose(seed, KINDS) : AXIS_PLANE, choose(seed, 3),
                          .size = 0.5 + 0.5 * choose(seed, 4)};
        const int is_central = choose(seed, 2);
        for (int a = 0; a < 3; a++) {
            each->centre[a] = is_central ? 0 : choose(seed, 9) / 2.0 - 2;
            each->direction[a] = a == each->axis ? 1 : choose(seed, 3) - 1;
        }
    }
    for (int n = 0; n < UNIVERSES * CELLS; n++) {
        cell *each = &made.cells[n / CELLS][n % CELLS];
        for (int side = 0; side < SIDES; side++) {
            each->surfaces[side] = choose(seed, SURFACES);
            each->signs[side] = 2 * choose(seed, 2) - 1;
        }
        each->fill = n / CELLS < UNIVERSES - 1 && choose(seed, 2) ? MATERIALS + choose(seed, 2)
                                                                  : choose(seed, MATERIALS);
        const int angle = choose(seed, 2) ? 90 : 35;
        for (int a = 0; a < 3; a++) {
            each->translation[a] = choose(seed, 3) - 1;
            each->rotation[a] = angle * choose(seed, 3);
        }
    }
    return made;
}

static const char *vector(const double *v)
{
    return formatted("[%g, %g, %g]", v[0], v[1], v[2]);
}

static const char *surface_text(const surface *s)
{
    const char *centre = vector(s->centre), *direction = vector(s->direction);
    switch (s->kind) {
    case AXIS_PLANE:
        return formatted("'Plane%c', '%c': %g", 'X' + s->axis, 'x' + s->axis, s->centre[s->axis]);
    case PLANE:
        return formatted("'Plane', 'A': %g, 'B': %g, 'C': %g, 'D': %g", -s->direction[0], -s->direction[1],
                         -s->direction[2], s->size);
    case SPHERE:
        return formatted("'Sphere', 'center': %s, 'radius': %g", centre, s->size);
    case CYLINDER:
        return formatted("'Cylinder', 'point': %s, 'axis': %s, 'radius': %g", centre, direction, s->size);
    case CONE:
        return formatted("'Cone%c', 'apex': %s, 't_sq': %g", 'X' + s->axis, centre, s->size);
    default:
        return formatted("'Torus', 'center': %s, 'axis': %s, 'R': 2.5, 'r': %g", centre, direction, s->size);
    }
}

static void write_case(const char *surfaces, const char *cells, const char *more)
{
    scratch_write_json(
        CASE, formatted("{'materials': {'m0': {}, 'm1': {}, 'm2': {}, 'm3': {}, 'm4': {}}, 'sources': [{}],"
                        " 'settings': {'N_particle': 1}, 'surfaces': {%s}, 'cells': {%s}%s}",
                        surfaces + 1, cells + 1, more));
}

static void write_geometry(const geometry *g)
{
    weft_text surfaces = {.arena = test_arena()}, cells = surfaces;
    for (int n = 0; n < SURFACES; n++)
        weft_text_add(&surfaces, ", 's%d': {'type': %s}", n, surface_text(&g->surfaces[n]));
    for (int n = 0; n < UNIVERSES * CELLS; n++) {
        const cell *c = &g->cells[n / CELLS][n % CELLS];
        const char *sides[SIDES];
        for (int side = 0; side < SIDES; side++)
            sides[side] = formatted("%cs%d", c->signs[side] > 0 ? '+' : '-', c->surfaces[side]);
        weft_text_add(&cells, ", 'c%d': {'region': '%s & %s | ~(%s | %s)', 'fill': ", n, sides[0], sides[1],
                      sides[2], sides[3]);
        if (c->fill < MATERIALS)
            weft_text_add(&cells, "'m%d'}", c->fill);
        else
            weft_text_add(&cells, "'%c%d', 'translation': %s, 'rotation': %s}", "ul"[c->fill - MATERIALS],
                          n / CELLS + 1, vector(c->translation), vector(c->rotation));
    }
    write_case(
        surfaces.data, formatted("%s, 'top': {'fill': 'm0'}", cells.data),
        ", 'root': ['c0', 'c1', 'c2', 'c3'], 'universes': {'u1': ['c4', 'c5', 'c6', 'c7'], 'u2': ['c8', "
        "'c9', 'c10', 'c11'], 'e': ['top']},"
        " 'lattices': {'l1': {'x': [-3, 3, 2], 'z': [-2, 2, 2], 'universes': [['e', 'u1'], ['u1', 'u1']]},"
        "              'l2': {'x': [-3, 3, 2], 'z': [-2, 2, 2], 'universes': [['e', 'u2'], ['u2', 'u2']]}}");
}

static double value_at(const surface *s, const double *x)
{
    double along = 0, length = 0, squared = 0, plane = s->size;
    for (int a = 0; a < 3; a++) {
        along += (x[a] - s->centre[a]) * s->direction[a];
        length += s->direction[a] * s->direction[a];
        squared += pow(x[a] - s->centre[a], 2);
        plane -= s->direction[a] * x[a];
    }
    const double axial = x[s->axis] - s->centre[s->axis], rho = sqrt(squared - along * along / length);
    const double values[KINDS] = {axial,
                                  plane,
                                  sqrt(squared) - s->size,
                                  rho - s->size,
                                  squared - (1 + s->size) * axial * axial,
                                  hypot(rho - 2.5, along / sqrt(length)) - s->size};
    return values[s->kind];
}

static int material_at(const geometry *g, int universe, const double *x);

static int material_in(const geometry *g, const cell *c, int universe, const double *outer)
{
    if (c->fill < MATERIALS)
        return c->fill;
    double x[3] = {outer[0] - c->translation[0], outer[1] - c->translation[1], outer[2] - c->translation[2]};
    for (int a = 0; a < 3; a++) {
        const double angle = c->rotation[a] * acos(-1) / 180, first = x[(a + 1) % 3], second = x[(a + 2) % 3];
        x[(a + 1) % 3] = cos(angle) * first - sin(angle) * second;
        x[(a + 2) % 3] = sin(angle) * first + cos(angle) * second;
    }
    if (c->fill > MATERIALS) {
        if (fabs(x[0]) > 3 || fabs(x[2]) > 2)
            return -1;
        if (x[0] < 0 && x[2] > 0)
            return 0;
        x[0] -= copysign(1.5, x[0]);
        x[2] -= copysign(1, x[2]);
    }
    return material_at(g, universe + 1, x);
}

static int material_at(const geometry *g, int universe, const double *x)
{
    for (const cell *c = g->cells[universe]; c < g->cells[universe] + CELLS; c++) {
        bool is[SIDES];
        for (int side = 0; side < SIDES; side++)
            is[side] = c->signs[side] * value_at(&g->surfaces[c->surfaces[side]], x) > 0;
        if ((is[0] && is[1]) || !(is[2] || is[3]))
            return material_in(g, c, universe, x);
    }
    return -1;
}

/* From a point of each face, what lies behind it leads to the box that a search from the top finds. */
static void check_links(const transport_tables *tables, uint64_t *seed)
{
    for (int n = 0; n < tables->boxes.count * FACES; n++) {
        const box_row *box = &tables->boxes.items[n / FACES];
        const int face = n % FACES;
        double x[3];
        for (int a = 0; a < 3; a++)
            x[a] = transport_random(seed, fmax(box->faces[2 * a], -1e3), fmin(box->faces[2 * a + 1], 1e3));
        x[face / 2] = box->faces[face] + (face % 2 ? 1e-7 : -1e-7);
        int places[] = {box->beyond[face], tables->common.whole_space};
        for (int way = 0; way < 2; way++)
            while (places[way] < 0) {
                const split_row *split = &tables->splits.items[~places[way]];
                places[way] = split->next[x[split->axis] > split->at];
            }
        assert_true(isinf(box->faces[face]) || places[0] == places[1]);
    }
}

static void random_geometries_keep_their_materials(void **state)
{
    (void)state;
    for (uint64_t number = 1; number <= 60; number++) {
        uint64_t seed = number * 7919;
        const geometry g = make_geometry(&seed);
        write_geometry(&g);
        const transport_tables *tables = transport_compile(CASE);
        for (int n = 0; n < 3000; n++) {
            double x[3];
            for (int a = 0; a < 3; a++)
                x[a] = transport_random(&seed, -4, 4);
            const zone_row *zone = transport_zone_at(tables, x, NULL);
            if ((zone ? zone->material : -1) != material_at(&g, 0, x))
                fail_msg("geometry %d has the wrong material at %s", (int)number, vector(x));
        }
        check_links(tables, &seed);
        transport_release(tables);
    }
}

enum { MANY = 2000 };

static void assert_cheap(const double (*points)[3], int most_tests, int most_boxes)
{
    const transport_tables *tables = transport_compile(CASE);
    for (int n = 0; n < MANY; n++) {
        int tests = 0;
        assert_int_equal(transport_zone_at(tables, points[n], &tests)->material, 1 + n % 4);
        assert_in_range(tests, 1, most_tests);
    }
    assert_in_range(tables->boxes.count, 1, most_boxes);
    assert_in_range(strlen(weft_transport_definitions(tables)), 1, 2000);
    transport_release(tables);
}

/* So neither the kernel nor a step grows with the number of cells. */
static void thousands_of_scattered_cells_take_few_tests(void **state)
{
    (void)state;
    static double centres[MANY][3];
    uint64_t seed = 1;
    weft_text surfaces = {.arena = test_arena()}, cells = surfaces, rest = surfaces;
    for (int n = 0; n < MANY; n++) {
        for (int a = 0, rank = n; a < 3; a++, rank /= 13)
            centres[n][a] = rank % 13 + transport_random(&seed, -0.15, 0.15);
        weft_text_add(&surfaces, ", 's%d': {'type': 'Sphere', 'center': %s, 'radius': 0.35}", n,
                      vector(centres[n]));
        weft_text_add(&cells, ", 'c%d': {'region': '-s%d', 'fill': 'm%d'}", n, n, 1 + n % 4);
        weft_text_add(&rest, "& +s%d", n);
    }
    write_case(surfaces.data,
               formatted(", 'rest': {'region': '%s', 'fill': 'm0'}%s", rest.data + 1, cells.data), "");
    assert_cheap((const double(*)[3])centres, 12, 3 * MANY);
}

/* No surface of an oblique rod ends. */
static void thousands_of_oblique_rods_take_few_tests(void **state)
{
    (void)state;
    static double centres[MANY][3];
    uint64_t seed = 2;
    weft_text surfaces = {.arena = test_arena()}, cells = surfaces;
    for (int n = 0; n < MANY; n++) {
        double axis[3], along = 0;
        for (int a = 0, rank = n; a < 3; a++, rank /= 13) {
            centres[n][a] = rank % 13;
            axis[a] = transport_random(&seed, 0.5, 1) * (2 * choose(&seed, 2) - 1);
            along += axis[a] * centres[n][a];
        }
        weft_text_add(&surfaces, ", 's%d': {'type': 'Cylinder', 'point': %s, 'axis': %s, 'radius': 0.2}", n,
                      vector(centres[n]), vector(axis));
        for (int end = 0; end < 2; end++)
            weft_text_add(&surfaces, ", 'p%d_%d': {'type': 'Plane', 'A': %g, 'B': %g, 'C': %g, 'D': %g}", n,
                          end, axis[0], axis[1], axis[2], 0.25 - 0.5 * end - along);
        weft_text_add(&cells, ", 'c%d': {'region': '-s%d & +p%d_0 & -p%d_1', 'fill': 'm%d'}", n, n, n, n,
                      1 + n % 4);
    }
    write_case(surfaces.data, cells.data, "");
    assert_cheap((const double(*)[3])centres, 30, 20 * MANY);
}

static void thousands_of_shells_take_few_tests(void **state)
{
    (void)state;
    static double points[MANY][3];
    weft_text surfaces = {.arena = test_arena()}, cells = surfaces;
    for (int n = MANY; n >= 0; n--)
        weft_text_add(&surfaces, ", 's%d': {'type': 'Sphere', 'radius': %d}", n, n + 1);
    for (int n = MANY; n-- > 0;) {
        weft_text_add(&cells, ", 'c%d': {'region': '+s%d & -s%d', 'fill': 'm%d'}", n, n, n + 1, 1 + n % 4);
        points[n][n % 3] = n + 1.5;
    }
    write_case(surfaces.data, cells.data, "");
    assert_cheap((const double(*)[3])points, 13, 1);
}

/* The faces of a box here are edges of the mesh, so each track has one bin. */
static void a_mesh_that_fits_a_lattice_is_not_walked(void **state)
{
    (void)state;
    const transport_tables *tables =
        transport_compile(WEFT_SOURCE_DIR "/bench/suite/transport_pins.transport.json");
    const transport_hook_kinds has = weft_transport_hook_kinds(tables);
    assert_true(has.direct && !has.walked);
    const zone_row *zone = transport_zone_at(tables, (double[]){3.1, 0.6, 0}, NULL);
    assert_int_equal(tables->hooks.items[zone->direct].bin, tables->first_bins[0] + 2 * 16);
    transport_release(tables);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(random_geometries_keep_their_materials),
        scratch_test(thousands_of_scattered_cells_take_few_tests),
        scratch_test(thousands_of_oblique_rods_take_few_tests),
        scratch_test(thousands_of_shells_take_few_tests),
        cmocka_unit_test(a_mesh_that_fits_a_lattice_is_not_walked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
