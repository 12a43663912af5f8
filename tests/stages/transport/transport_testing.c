#include "transport_testing.h"

#include <hdf5.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/results.h"

const char *transport_replaced(const char *text, const char *old, const char *replacement)
{
    assert_contains(text, old);
    const char *at = strstr(text, old);
    return formatted("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old));
}

static weft_array form_of(const char *shape)
{
    weft_array form = {.type = WEFT_F64};
    for (char *end; *shape; shape = end + (*end == 'x'))
        form.shape[form.rank++] = strtol(shape, &end, 10);
    return form;
}

const double *transport_read(const char *folder, const char *dataset, const char *shape)
{
    return kept_dataset(formatted("%s/result.h5:/%s", folder, dataset), form_of(shape));
}

void transport_assert_estimates(const char *folder, const char *score, const char *shape,
                                const double *expected, double precision)
{
    const double *mean = transport_read(folder, formatted("tallies/%s/mean", score), shape);
    const double *sdev = transport_read(folder, formatted("tallies/%s/sdev", score), shape);
    const weft_array form = form_of(shape);
    for (int64_t n = 0; n < weft_array_count(&form); n++)
        if (!(fabs(mean[n] - expected[n]) <= 5 * sdev[n] + 1e-8) ||
            sdev[n] > precision * fabs(expected[n]) + 1e-8)
            fail_msg("%s[%d] is %.9g +- %.3g, not %.9g", score, (int)n, mean[n], sdev[n], expected[n]);
}

/* An exported graph has no times. An endless time_boundary cannot be subtracted from itself. */
static const char *without_times(const char *folder)
{
    const char *path = formatted("%s/result.h5", folder);
    const hid_t file = H5Fopen(path, H5F_ACC_RDWR, H5P_DEFAULT);
    assert_true(file >= 0);
    for (const char *const *name = WORDS("runtime", "settings/time_boundary"); *name; name++)
        if (H5Lexists(file, *name, H5P_DEFAULT) > 0)
            H5Ldelete(file, *name, H5P_DEFAULT);
    H5Fclose(file);
    return path;
}

void transport_assert_same(const char *folder, const char *other)
{
    assert_same_results(without_times(folder), without_times(other), 0, folder);
}

typedef struct {
    transport_tables tables;
    transport_model model;
    weft_error err;
    void *held;
    bool is_openmc;
} compiled;

const transport_tables *transport_compile(const char *path)
{
    static const weft_case_options options = {.real = WEFT_F64};
    compiled *self = WEFT_NEW(test_arena(), compiled, 1);
    self->model = (transport_model){.err = &self->err, .path = path, .options = &options};
    self->is_openmc = strstr(path, ".xml");
    if (setjmp(self->model.arena.out_of_memory))
        fail_msg("%s", self->err.message);
    (self->is_openmc ? weft_transport_read_openmc : weft_transport_read_json)(&self->model, &self->held);
    weft_transport_finish_settings(&self->model);
    weft_transport_check(&self->model);
    weft_transport_compile(&self->model, &self->tables);
    return &self->tables;
}

void transport_release(const transport_tables *tables)
{
    compiled *self = (compiled *)tables;
    (self->is_openmc ? weft_transport_release_openmc : weft_transport_release_json)(self->held);
    weft_arena_release(&self->model.arena);
}

static double value_of(const test_row *test, const double *x)
{
    const shape_row *shape = &test->shape;
    const double p[3] = {x[0] - shape->centre[0], x[1] - shape->centre[1], x[2] - shape->centre[2]};
    double linear = 0, quadratic = 0, squared = 0;
    for (int a = 0; a < 3; a++) {
        linear += shape->linear[a] * p[a];
        quadratic += shape->square[a] * p[a] * p[a] + shape->cross[a] * p[(a + 1) % 3] * p[(a + 2) % 3];
        squared += p[a] * p[a];
    }
    if (shape->is_torus)
        return pow(sqrt(squared - linear * linear) - shape->square[0], 2) + linear * linear + test->level;
    return quadratic + linear + test->level;
}

const zone_row *transport_zone_at(const transport_tables *tables, const double *x, int *tests)
{
    int place = tables->common.whole_space;
    while (place < 0) {
        const split_row *split = &tables->splits.items[~place];
        place = split->next[x[split->axis] > split->at];
    }
    int step = tables->boxes.items[place].first_step;
    for (; step >= 0; step = tables->tests.items[step].next[value_of(&tables->tests.items[step], x) > 0])
        if (tests)
            ++*tests;
    return ~step == NO_ZONE ? NULL : &tables->zones.items[~step];
}

void transport_assert_refused(const char *path, const char *setting, const char *message)
{
    weft_error err;
    weft_case *lowered = NULL;
    const weft_case_options options = {.real = WEFT_F64, .settings = WORDS(setting)};
    assert_int_equal(weft_case_create(path, &options, &lowered, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, message);
    assert_true(strstr(err.message, path) || strstr(err.message, "mgxs.h5"));
}

static void put_attribute(hid_t object, const char *name, hid_t type, hsize_t count, const void *values)
{
    const hid_t space = H5Screate_simple(1, &count, NULL);
    const hid_t attribute = H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    assert_true(H5Awrite(attribute, type, values) >= 0);
    H5Aclose(attribute);
    H5Sclose(space);
}

static const struct {
    const char *path;
    int64_t count;
    double values[3];
} library[] = {
    {"fuel/kTs/294K", 1, {0.0253}},
    {"fuel/294K/total", 2, {0.5, 1.25}},
    {"fuel/294K/absorption", 2, {0.125, 0.5}},
    {"fuel/294K/fission", 2, {0.0625, 0.25}},
    {"fuel/294K/nu-fission", 2, {0.1875, 0.625}},
    {"fuel/294K/chi", 2, {0.75, 0.25}},
    {"fuel/294K/scatter_data/g_min", 2, {1, 2}},
    {"fuel/294K/scatter_data/g_max", 2, {2, 2}},
    {"fuel/294K/scatter_data/scatter_matrix", 3, {0.25, 0.125, 0.75}},
    {"water/kTs/294K", 1, {0.0253}},
    {"water/294K/total", 2, {0.5, 2}},
    {"water/294K/absorption", 2, {0, 0.03125}},
    {"water/294K/scatter_data/g_min", 2, {2, 1}},
    {"water/294K/scatter_data/g_max", 2, {2, 2}},
    {"water/294K/scatter_data/scatter_matrix", 3, {0.5, 0.25, 1.71875}},
};

void transport_write_library(void)
{
    const hid_t file = H5Fcreate("mgxs.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT),
                links = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(links, 1);
    put_attribute(file, "energy_groups", H5T_NATIVE_INT, 1, &(int){2});
    put_attribute(file, "group structure", H5T_NATIVE_DOUBLE, 3, (double[]){1e-3, 1, 1e7});
    for (size_t n = 0; n < WEFT_COUNT(library); n++) {
        const hid_t space = H5Screate_simple(1, &(hsize_t){(hsize_t)library[n].count}, NULL);
        const hid_t dataset =
            H5Dcreate2(file, library[n].path, H5T_NATIVE_DOUBLE, space, links, H5P_DEFAULT, H5P_DEFAULT);
        assert_true(H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, library[n].values) >=
                    0);
        H5Dclose(dataset);
        H5Sclose(space);
    }
    for (int is_fuel = 0; is_fuel < 2; is_fuel++) {
        const hid_t entry = H5Gopen2(file, is_fuel ? "fuel" : "water", H5P_DEFAULT);
        put_attribute(entry, "order", H5T_NATIVE_INT, 1, &(int){0});
        put_attribute(entry, "fissionable", H5T_NATIVE_INT, 1, &is_fuel);
        H5Gclose(entry);
    }
    H5Pclose(links);
    H5Fclose(file);
}

double transport_random(uint64_t *state, double low, double high)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return low + (high - low) * (double)(*state >> 11) * 0x1p-53;
}
