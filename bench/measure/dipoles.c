#include "bench/measure/dipoles.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "bench/store/batch.h"
#include "weft/json.h"

static const double EPS0 = 8.8541878176e-12, LIGHT_SPEED = 299792458;
static const double PULSE_WIDTH = 3e-11, PULSE_DELAY = 1.2e-10; /* s; the width is 9 cells of 1 mm */
/* Shares of the peak. Gauss's law is exact on a Yee grid; the dipole's field is right to second order in the
 * cell. */
static const double CHARGE_TOLERANCE = 1e-4, FIELD_TOLERANCE = 0.02;

enum { MOST_SOURCES = 8, MOST_ROWS = 1024, PULSE_ROWS = 6000 };

typedef struct {
    const json_t *root;
    char stem[PATH_MAX]; /* of the probes' paths */
    double dt, cell;
    size_t rows;
    struct {
        int node[3], axis;
    } sources[MOST_SOURCES];
    size_t source_count;
    double flux[MOST_ROWS];
} scene;

static double current(double t)
{
    return exp(-pow((t - PULSE_DELAY) / PULSE_WIDTH, 2));
}

weft_status weft_dipoles_write_pulse(const char *folder, weft_error *err)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/gaussian.exc", folder);
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(path, &file, err));
    for (int row = 0; row < PULSE_ROWS; row++) {
        const double t = row * PULSE_WIDTH / 200;
        fprintf(file, "%.9e %.9e\n", t, t < 3 * PULSE_DELAY ? current(t) : 0);
    }
    return weft_file_finish(file, path, err);
}

static const json_t *find_in_mesh(const scene *s, const char *list, const json_t *id)
{
    const json_t *items = json_object_get(json_object_get(s->root, "mesh"), list);
    for (size_t i = 0; i < json_array_size(items); i++)
        if (json_equal(json_object_get(json_array_get(items, i), "id"), id))
            return json_array_get(items, i);
    return NULL;
}

static const json_t *first_of(const json_t *object, const char *key)
{
    return json_array_get(json_object_get(object, key), 0);
}

static void read_node(const json_t *triple, int node[3])
{
    for (size_t axis = 0; axis < 3; axis++)
        node[axis] = (int)json_integer_value(json_array_get(triple, axis));
}

static void read_scene(scene *s)
{
    const json_t *general = json_object_get(s->root, "general");
    s->dt = (float)weft_number_at(general, "timeStep");
    s->rows = (size_t)fmin(weft_number_at(general, "numberOfSteps") + 1, MOST_ROWS);
    s->cell = json_number_value(
        first_of(json_object_get(json_object_get(json_object_get(s->root, "mesh"), "grid"), "steps"), "x"));
    const json_t *ids = json_object_get(first_of(s->root, "sources"), "elementIds");
    for (size_t i = 0; i < json_array_size(ids) && i < MOST_SOURCES; i++, s->source_count++) {
        const json_t *edge = first_of(find_in_mesh(s, "elements", json_array_get(ids, i)), "intervals");
        int end[3];
        read_node(json_array_get(edge, 0), s->sources[i].node);
        read_node(json_array_get(edge, 1), end);
        for (int axis = 0; axis < 3; axis++)
            if (end[axis] != s->sources[i].node[axis])
                s->sources[i].axis = axis;
    }
}

static weft_status read_probe(const char *path, size_t rows, double *values, weft_error *err)
{
    char *text = NULL;
    WEFT_TRY(weft_file_read_text(path, 1 << 24, &text, err));
    char *next = text + strcspn(text, "\n");
    size_t count = 0;
    for (char *end = NULL; count < rows; count++, next = end) {
        strtod(next, &next);
        values[count] = strtod(next, &end);
        if (end == next)
            break;
    }
    free(text);
    return count == rows
               ? WEFT_OK
               : weft_fail(err, WEFT_FAILED, "%s: expected %zu rows, got %zu", basename(path), rows, count);
}

/* H = (dl x r) (I / r + (dI/dt) / c) / (4 pi r^2), with the current of r / c earlier. */
static double dipole_field(const scene *s, const int node[3], int component, double t)
{
    double sum = 0;
    for (size_t i = 0; i < s->source_count; i++) {
        const int along = s->sources[i].axis;
        if (along == component)
            continue;
        double r[3];
        for (int axis = 0; axis < 3; axis++)
            r[axis] = s->cell * (node[axis] + 0.5 * (axis != component) - s->sources[i].node[axis] -
                                 0.5 * (axis == along));
        const double distance = sqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2]),
                     then = t - distance / LIGHT_SPEED;
        const double slope = -2 * (then - PULSE_DELAY) / (PULSE_WIDTH * PULSE_WIDTH) * current(then);
        const double cross = s->cell * r[3 - along - component] * (along == (component + 1) % 3 ? 1 : -1);
        sum += cross * (current(then) / distance + slope / LIGHT_SPEED) / (4 * M_PI * distance * distance);
    }
    return sum;
}

static weft_status expect(const char *what, const double *values, const double *expected, size_t rows,
                          double tolerance, weft_error *err)
{
    double peak = 0;
    for (size_t n = 0; n < rows; n++)
        peak = fmax(peak, fabs(expected[n]));
    for (size_t n = 0; n < rows; n++)
        if (!(fabs(values[n] - expected[n]) <= tolerance * peak))
            return weft_fail(err, WEFT_FAILED, "%s is %g at step %zu, and the closed form gives %g", what,
                             values[n], n, expected[n]);
    return WEFT_OK;
}

static weft_status check_component(scene *s, const json_t *probe, int component, weft_error *err)
{
    int node[3];
    const json_t *element = find_in_mesh(s, "elements", first_of(probe, "elementIds"));
    read_node(json_object_get(find_in_mesh(s, "coordinates", first_of(element, "coordinateIds")),
                              "relativePosition"),
              node);
    const bool is_magnetic = strcmp(weft_text_at(probe, "field"), "magnetic") == 0;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s_%s_%c%c_%d_%d_%d.dat", s->stem, weft_text_at(probe, "name"),
             is_magnetic ? 'H' : 'E', 'x' + component, node[0], node[1], node[2]);
    double values[MOST_ROWS], expected[MOST_ROWS];
    WEFT_TRY(read_probe(path, s->rows, values, err));
    if (!is_magnetic) {
        const int centre = s->sources[0].node[component] + (component == s->sources[0].axis);
        for (size_t n = 0; n < s->rows; n++)
            s->flux[n] += node[component] == centre ? values[n] : -values[n];
        return WEFT_OK;
    }
    for (size_t n = 0; n < s->rows; n++)
        expected[n] =
            dipole_field(s, node, component, (double)(n + 1) * s->dt); /* row n holds H of a step later */
    return expect(basename(path), values, expected, s->rows, FIELD_TOLERANCE, err);
}

static weft_status check_probes(scene *s, weft_error *err)
{
    const json_t *probes = json_object_get(s->root, "probes");
    for (size_t i = 0; i < json_array_size(probes); i++) {
        const json_t *directions = json_object_get(json_array_get(probes, i), "directions");
        for (size_t k = 0; k < json_array_size(directions); k++)
            WEFT_TRY(check_component(s, json_array_get(probes, i),
                                     json_string_value(json_array_get(directions, k))[0] - 'x', err));
    }
    double expected[MOST_ROWS], charge = 0;
    for (size_t n = 0; n < s->rows; n++) {
        charge += s->dt * current((double)n * s->dt);
        expected[n] = charge / (EPS0 * s->cell * s->cell);
    }
    return expect("the sum of E out of the source's end", s->flux, expected, s->rows, CHARGE_TOLERANCE, err);
}

weft_status weft_dipoles_check(const char *input, const char *results, weft_error *err)
{
    json_t *root = NULL;
    WEFT_TRY(weft_json_load(input, 0, &root, err));
    scene s = {.root = root};
    const char *name = basename(input);
    snprintf(s.stem, sizeof s.stem, "%s/%.*s", results, (int)(strlen(name) - strlen(".json")), name);
    read_scene(&s);
    const weft_status status = check_probes(&s, err);
    json_decref(root);
    return status;
}
