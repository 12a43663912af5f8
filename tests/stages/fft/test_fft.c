/* Each back end against a direct DFT and Parseval's identity. A library takes seconds to build each plan, so
 * it gets the first sizes only, unless WEFT_ALL_SIZES is set. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "engine/random_graph.h"
#include "stages/fft/fft.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

typedef struct {
    bool is_real;
    weft_type type;
    int64_t shape[WEFT_MAX_RANK]; /* up to the first 0 */
    const char *axes;             /* NULL for all */
    int64_t modes[WEFT_MAX_RANK]; /* the spectrum's shape, if it is padded */
} problem;

enum { LIBRARY_PROBLEMS = 3 };

static const problem problems[] = {
    {.is_real = true, .type = WEFT_F32, .shape = {7, 12, 10}},
    {.type = WEFT_F64, .shape = {9, 2, 16}, .axes = "02", .modes = {5, 2, 10}},
    {.is_real = true, .type = WEFT_F64, .shape = {3, 15}, .axes = "1"},
    {.is_real = true, .type = WEFT_F64, .shape = {3, 96, 24}, .axes = "12", .modes = {3, 63, 8}},
    {.is_real = true, .type = WEFT_F32, .shape = {150, 11}, .axes = "10"},
    {.type = WEFT_F32, .shape = {2, 1, 4, 6}},
    {.type = WEFT_F64, .shape = {384, 5}, .axes = "0"},
    {.is_real = true, .type = WEFT_F32, .shape = {2, 127}},
    {.is_real = true, .type = WEFT_F64, .shape = {131, 2}, .axes = "0"},
    {.is_real = true, .type = WEFT_F64, .shape = {4200}, .modes = {300}},
    {.is_real = true, .type = WEFT_F64, .shape = {1}},
};

/* A problem, with the whole spectrum of each side on the host. */
typedef struct {
    const problem *given;
    weft_array physical, spectral;
    int halved; /* the axis, or -1 */
    unsigned axes;
    double points;
} sides;

static sides sides_of(const problem *given)
{
    sides both = {given, {.type = WEFT_F64}, .halved = -1, .points = 1};
    for (; both.physical.rank < WEFT_MAX_RANK && given->shape[both.physical.rank]; both.physical.rank++)
        both.physical.shape[both.physical.rank] = given->shape[both.physical.rank];
    both.spectral = both.physical;
    for (const char *axis = given->axes ? given->axes : "0123"; *axis && *axis - '0' < both.physical.rank;
         axis++) {
        both.axes |= 1U << (*axis - '0');
        both.halved = given->is_real ? *axis - '0' : -1;
        both.points *= (double)given->shape[*axis - '0'];
    }
    for (int axis = 0; axis < both.physical.rank; axis++)
        both.spectral.shape[axis] = given->modes[0]       ? given->modes[axis]
                                    : axis == both.halved ? given->shape[axis] / 2 + 1
                                                          : given->shape[axis];
    return both;
}

/* exp(-2 pi i k . x / n) between a cell and a mode, or 0 if they differ on an axis that is not transformed.
 */
static double complex wave(const sides *both, int64_t cell, int64_t mode)
{
    double turns = 0;
    for (int axis = both->physical.rank - 1; axis >= 0; axis--) {
        const int64_t length = both->physical.shape[axis], modes = both->spectral.shape[axis];
        const int64_t x = cell % length, stored = mode % modes;
        const int64_t k = axis == both->halved || stored < (modes + 1) / 2 ? stored : stored - modes;
        if (!(both->axes >> axis & 1) && x != stored)
            return 0;
        turns += both->axes >> axis & 1 ? (double)(k * x % length) / (double)length : 0;
        cell /= length;
        mode /= modes;
    }
    return cexp(-2 * M_PI * I * turns);
}

/* How many modes of the whole spectrum a stored one stands for. */
static double multiplicity(const sides *both, int64_t mode)
{
    if (both->halved < 0)
        return 1;
    for (int axis = both->physical.rank - 1; axis > both->halved; axis--)
        mode /= both->spectral.shape[axis];
    return 2 * (mode % both->spectral.shape[both->halved]) % both->physical.shape[both->halved] == 0 ? 1 : 2;
}

static const char *shape_text(const weft_array *form)
{
    const char *text = "";
    for (int axis = 0; axis < form->rank; axis++)
        text = formatted("%s%s%d", text, axis ? ", " : "", (int)form->shape[axis]);
    return text;
}

static const char *buffer_text(const char *name, int number, const weft_array *form, weft_type type,
                               bool is_complex)
{
    return formatted("'%s%d': {'type': '%s', 'shape': [%s]}", name, number,
                     !is_complex        ? weft_type_names[type]
                     : type == WEFT_F32 ? "c64"
                                        : "c128",
                     shape_text(form));
}

static const char *parts_text(const char *name, int number, bool is_complex)
{
    return is_complex ? formatted("'%s%d.re', '%s%d.im'", name, number, name, number)
                      : formatted("'%s%d'", name, number);
}

/* x goes forward to X, and Y, which is not Hermitian, back to y. */
static const char *graph_of(const problem *list, int count)
{
    const char *buffers = "", *nodes = "", *outputs = "";
    for (int n = 0; n < count; n++) {
        const sides both = sides_of(&list[n]);
        const bool is_complex = !list[n].is_real;
        const char *comma = n ? ", " : "", *keys = list[n].modes[0] ? ", 'pad': true" : "";
        for (const char *axis = list[n].axes; axis && *axis; axis++)
            keys = formatted("%s%s%c%s", keys, axis == list[n].axes ? ", 'axes': [" : ", ", *axis,
                             axis[1] ? "" : "]");
        buffers = formatted("%s%s%s, %s, %s, %s", buffers, comma,
                            buffer_text("x", n, &both.physical, list[n].type, is_complex),
                            buffer_text("y", n, &both.physical, list[n].type, is_complex),
                            buffer_text("X", n, &both.spectral, list[n].type, true),
                            buffer_text("Y", n, &both.spectral, list[n].type, true));
        nodes = formatted("%s%s{'stage': 'fft', 'in': 'x%d', 'out': 'X%d', 'direction': 'forward'%s},"
                          "{'stage': 'fft', 'in': 'Y%d', 'out': 'y%d', 'direction': 'inverse'%s}",
                          nodes, comma, n, n, keys, n, n, keys);
        outputs =
            formatted("%s%s%s, %s, %s, %s", outputs, comma, parts_text("x", n, is_complex),
                      parts_text("y", n, is_complex), parts_text("X", n, true), parts_text("Y", n, true));
    }
    return formatted("{'weft': 1, 'buffers': {%s}, 'nodes': [%s], 'outputs': [%s]}", buffers, nodes, outputs);
}

static void start_from_noise(json_t *root, const char *name, weft_array form, uint64_t *draws)
{
    weft_error err;
    assert_ok(weft_array_allocate(&form, &err), &err);
    for (int64_t cell = 0; cell < weft_array_count(&form); cell++)
        ((double *)form.data)[cell] = random_below(draws, 2001) / 1024.0 - 1;
    assert_ok(weft_array_save_npy(formatted("%s.npy", name), &form, &err), &err);
    json_object_set_new(json_object_get(root, "buffers"), name,
                        json_pack("{sssoss}", "type", "f64", "shape",
                                  json_loads(formatted("[%s]", shape_text(&form)), 0, NULL), "from",
                                  formatted("%s.npy", name)));
    weft_array_release(&form);
}

static void fill_with_noise(json_t *root, const char *name, const weft_array *form, bool is_complex,
                            uint64_t *draws)
{
    start_from_noise(root, formatted("%s_a", name), *form, draws);
    start_from_noise(root, formatted("%s_b", name), *form, draws);
    json_array_insert_new(
        json_object_get(root, "nodes"), 0,
        json_pack("{sss{ss}}", "stage", "map", "set", name,
                  is_complex ? formatted("complex(%s_a, %s_b)", name, name) : formatted("%s_a", name)));
}

static double complex *result_of(const char *name, int number, const weft_array *form, bool is_complex)
{
    const size_t count = (size_t)weft_array_count(form);
    double complex *values = WEFT_NEW(test_arena(), double complex, count);
    for (int part = 0; part <= is_complex; part++) {
        double *read = trial_result(formatted("%s%d%s", name, number,
                                              !is_complex ? ""
                                              : part      ? ".im"
                                                          : ".re"),
                                    count);
        for (size_t cell = 0; cell < count; cell++)
            values[cell] += read[cell] * (part ? I : 1);
        free(read);
    }
    return values;
}

static void check_answers(const problem *given, int number)
{
    const sides both = sides_of(given);
    const int64_t cells = weft_array_count(&both.physical), modes = weft_array_count(&both.spectral);
    const double complex *field = result_of("x", number, &both.physical, !given->is_real),
                         *spectrum = result_of("X", number, &both.spectral, true);
    const double complex *weights = result_of("Y", number, &both.spectral, true),
                         *sum = result_of("y", number, &both.physical, !given->is_real);
    const double tolerance = given->type == WEFT_F32 ? 3e-6 : 1e-13, size = sqrt(both.points);
    double complex *expected = WEFT_NEW(test_arena(), double complex, cells);
    double energy = 0, spectral_energy = 0;
    for (int64_t mode = 0; mode < modes; mode++) {
        const double complex weight = multiplicity(&both, mode) * weights[mode];
        double complex direct = 0;
        for (int64_t cell = 0; cell < cells; cell++) {
            const double complex phase = wave(&both, cell, mode);
            direct += field[cell] * phase;
            expected[cell] += weight * conj(phase) / both.points;
        }
        assert_close(cabs(spectrum[mode] - direct) / size, 0, tolerance);
        spectral_energy += multiplicity(&both, mode) * pow(cabs(spectrum[mode]), 2) / both.points;
    }
    for (int64_t cell = 0; cell < cells; cell++) {
        assert_close(cabs(sum[cell] - (given->is_real ? creal(expected[cell]) : expected[cell])) * size, 0,
                     tolerance);
        energy += pow(cabs(field[cell]), 2);
    }
    if (!given->modes[0])
        assert_close(spectral_energy, energy, tolerance);
}

static void check_problems(const problem *list, int count, weft_fft_choice choice, weft_plan_options options)
{
    trial self = {0};
    uint64_t draws = 11;
    scratch_write_json("fft.weft.json", graph_of(list, count));
    assert_ok(weft_document_read("fft.weft.json", &self.document, &self.err), &self.err);
    for (int n = 0; n < count; n++) {
        const sides both = sides_of(&list[n]);
        fill_with_noise(weft_document_root(self.document), formatted("x%d", n), &both.physical,
                        !list[n].is_real, &draws);
        fill_with_noise(weft_document_root(self.document), formatted("Y%d", n), &both.spectral, true, &draws);
    }
    assert_ok(weft_graph_create(self.document,
                                &(weft_graph_options){.stages = weft_builtin_stages_with(choice)},
                                &self.graph, &self.err),
              &self.err);
    assert_ok(trial_plan(&self, NULL, options), &self.err);
    assert_ok(trial_run(&self), &self.err);
    for (int n = 0; n < count; n++)
        check_answers(&list[n], n);
    trial_release(&self);
}

static const struct setting {
    const char *name;
    weft_fft_choice choice;
    weft_shape shape;
    int count;
} settings[] = {
    {"native", WEFT_FFT_NATIVE, WEFT_SHAPE_CPU, WEFT_COUNT(problems)},
    {"native in the GPU shape", WEFT_FFT_NATIVE, WEFT_SHAPE_GPU, LIBRARY_PROBLEMS},
    {"VkFFT", WEFT_FFT_VKFFT, WEFT_SHAPE_CPU, LIBRARY_PROBLEMS},
    {"clFFT", WEFT_FFT_CLFFT, WEFT_SHAPE_CPU, LIBRARY_PROBLEMS},
};

static void matches_a_direct_transform(void **state)
{
    const struct setting *row = *state;
#ifdef __SANITIZE_ADDRESS__
    if (row->choice == WEFT_FFT_CLFFT)
        skip(); /* its programs cannot be cached, so it would take as long again */
#endif
    check_problems(problems, getenv("WEFT_ALL_SIZES") ? (int)WEFT_COUNT(problems) : row->count, row->choice,
                   (weft_plan_options){.shape = row->shape});
}

/* With WEFT_ALL_SIZES, every length up to 64; else those with the remaining radices. */
static void short_lengths_match(void **state)
{
    static const int64_t remaining[] = {5, 13, 14, 30, 256};
    const bool takes_all = getenv("WEFT_ALL_SIZES") != NULL;
    const int count = takes_all ? 128 : (int)WEFT_COUNT(remaining);
    problem *list = WEFT_NEW(test_arena(), problem, count);
    (void)state;
    for (int n = 0; n < count; n++)
        list[n] = (problem){.is_real = n % 2,
                            .type = WEFT_F64,
                            .shape = {takes_all ? n / 2 + 1 : remaining[n], 3},
                            .axes = "0"};
    check_problems(list, count, WEFT_FFT_NATIVE, (weft_plan_options){0});
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(settings) + 1] = {scratch_test(short_lengths_match)};
    for (size_t n = 0; n < WEFT_COUNT(settings); n++)
        tests[n + 1] = scratch_row(matches_a_direct_transform, &settings[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
