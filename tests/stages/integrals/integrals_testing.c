#include "integrals_testing.h"

#include <hdf5.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const weft_gaussian_atom coarse_x = {
    .orbitals = {{0, 0.5}, {0, 0.9}, {1, 0.6}},
    .projectors = {{1, 1.5}, {0, 2}, {1, 1.8}, {2, 2}},
    .strengths = {{3, 0.7, -0.8}, {0.7, 5}, {-0.8, 0, -2}, {0, 0, 0, 4}},
    .orbital_points = 36,
    .projector_points = 22,
    .spacing = 0.1,
};

static const weft_gaussian_atom coarse_y = {
    .orbitals = {{0, 0.4}, {0, 1.2}, {1, 0.5}},
    .projectors = {{0, 3}},
    .strengths = {{-6}},
    .orbital_points = 41,
    .projector_points = 31,
    .spacing = 0.08,
};

static const weft_gaussian_atom coarse_z = {
    .orbitals = {{0, 0.8}, {0, 2}, {1, 1}}, .orbital_points = 25, .projector_points = 9, .spacing = 0.1};

const integrals_system integrals_crystal = {
    .cell = {{0.4, 5.1, 0.3}, {4.8, 1.9, -0.2}, {1.1, -0.7, 6.5}},
    .sites = {{&coarse_x, {1.0, 1.2, 0.8}},
              {&coarse_x, {3.1, 2.9, 2.2}},
              {&coarse_y, {3.3, 1.8, 4.6}},
              {&coarse_z, {2.2, 4.0, 5.0}}},
    .growth = 1.12,
};

static bool is_logarithmic(const integrals_system *system, const weft_gaussian_atom *atom)
{
    const integrals_site *second = system->sites;
    while (second->atom == system->sites[0].atom)
        second++;
    return system->growth > 0 && atom == second->atom;
}

double integrals_mesh_radius(const integrals_system *system, const weft_gaussian_atom *atom, int point)
{
    const int last = atom->projector_points - 1;
    return atom->spacing * (is_logarithmic(system, atom) ? last * pow(system->growth, point - last) : point);
}

static void print_upf_1(const integrals_system *system, const weft_gaussian_atom *atom, FILE *to)
{
    const int count = weft_gaussians_count(atom->projectors), points = atom->projector_points;
    fprintf(to,
            "<PP_INFO>\nr < 3 & <PP_R> are free text\n</PP_INFO>\n<PP_HEADER>\n 0 version\n Y\n NC type\n F\n"
            " SLA PZ\n 1.0\n 0.0\n 0.0 0.0\n 4\n %d points\n 0 %d counts\n</PP_HEADER>\n<PP_MESH>\n<PP_R>\n",
            points, count);
    for (int i = 0; i < points; i++)
        fprintf(to, "%.16e\n", integrals_mesh_radius(system, atom, i));
    fputs("</PP_R>\n</PP_MESH>\n<PP_NONLOCAL>\n", to);
    for (int n = 0; n < count; n++) {
        fprintf(to, "<PP_BETA>\n %d %d Beta L\n %d\n", n + 1, atom->projectors[n].l, points);
        for (int i = 0; i < points; i++) {
            const double radius = integrals_mesh_radius(system, atom, i);
            fprintf(to, "%.16e\n", radius * weft_gaussian_at(atom->projectors[n], radius));
        }
        fputs(" 2S a label\n</PP_BETA>\n", to);
    }
    fprintf(to, "<PP_DIJ>\n %d entries\n", count * (count + 1) / 2);
    for (int row = 0; row < count; row++)
        for (int column = row; column < count; column++)
            fprintf(to, " %d %d %g\n", row + 1, column + 1, atom->strengths[row][column]);
    fputs("</PP_DIJ>\n</PP_NONLOCAL>\n", to);
}

static void write_species(const integrals_system *system, const weft_gaussian_atom *atom, char label)
{
    FILE *orbitals = fopen(formatted("%c.orb", label), "w"), *upf = fopen(formatted("%c.upf", label), "w");
    assert_true(orbitals && upf);
    weft_gaussians_print_orbitals(atom, orbitals);
    if (is_logarithmic(system, atom))
        print_upf_1(system, atom, upf);
    else
        weft_gaussians_print_upf(atom, upf);
    assert_int_equal(fclose(orbitals) | fclose(upf), 0);
}

static const char *with_vector(const char *text, const double *vector)
{
    return formatted("%s%.15g %.15g %.15g\n", text, vector[0], vector[1], vector[2]);
}

void integrals_write_system(const integrals_system *system)
{
    const char *species = "", *orbitals = "", *cell = "", *atoms = "";
    char label = 'X';
    for (const integrals_site *site = system->sites; site->atom; label++) {
        int count = 1;
        while (site[count].atom == site->atom)
            count++;
        write_species(system, site->atom, label);
        species = formatted("%s%c 1.0 %c.upf\n", species, label, label);
        orbitals = formatted("%s%c.orb\n", orbitals, label);
        for (atoms = formatted("%s%c\n0.0\n%d\n", atoms, label, count); count--; site++)
            atoms = with_vector(atoms, site->position);
    }
    for (int k = 0; k < 3; k++)
        cell = with_vector(cell, system->cell[k]);
    scratch_write("STRU", formatted("ATOMIC_SPECIES\n%sNUMERICAL_ORBITAL\n%sLATTICE_CONSTANT\n1.0\n"
                                    "LATTICE_VECTORS\n%sATOMIC_POSITIONS\nCartesian_au\n%s",
                                    species, orbitals, cell, atoms));
}

void integrals_write_case(const char *keys, ...)
{
    va_list values;
    va_start(values, keys);
    scratch_write_json(INTEGRALS_CASE,
                       formatted("{'stru': 'STRU', %s}", weft_arena_vformat(test_arena(), keys, values)));
    va_end(values);
}

void integrals_edit(const char *path, const char *old, const char *replacement)
{
    char *text = scratch_read(path);
    assert_contains(text, old);
    const char *found = strstr(text, old);
    scratch_write(path, formatted("%.*s%s%s", (int)(found - text), text, replacement ? replacement : "",
                                  replacement ? found + strlen(old) : ""));
    free(text);
}

void integrals_run(const char *folder, const char *const *words, const char *const *environment)
{
    const char *all[16] = {"run", INTEGRALS_CASE, "--out", folder};
    for (int i = 0; words && words[i]; i++)
        all[4 + i] = words[i];
    assert_succeeds(command_run(all, environment));
}

integrals_method integrals_method_of(integrals_series_choice choice)
{
    const weft_case_options options = {.real = WEFT_F64};
    weft_case *lowered = NULL;
    weft_error err;
    json_t *root = NULL;
    integrals_model *model = WEFT_NEW(test_arena(), integrals_model, 1);
    integrals_method method = {
        .arena = test_arena(), .model = model, .real = WEFT_F64, .series_choice = choice};
    assert_ok(weft_case_create(INTEGRALS_CASE, &options, &lowered, &err), &err);
    assert_ok(weft_json_load(INTEGRALS_CASE, 0, &root, &err), &err);
    assert_ok(
        weft_integrals_read_model(&(integrals_reader){test_arena(), lowered, &options, &err}, root, model),
        &err);
    assert_ok(weft_integrals_choose_method(&method, &err), &err);
    json_decref(root);
    weft_case_destroy(lowered);
    return method;
}

double complex integrals_solid_harmonic(int l, int m, const double complex x[3])
{
    const int order = (m + 1) / 2;
    double complex plus = 1, minus = 1, below = 0, polar = 1;
    for (int n = 1; n <= order; n++) {
        plus *= x[0] + I * x[1];
        minus *= x[0] - I * x[1];
        polar *= 1 - 2 * n;
    }
    for (int n = order + 1; n <= l; n++) {
        const double complex squared = x[0] * x[0] + x[1] * x[1] + x[2] * x[2];
        const double complex above =
            ((2 * n - 1) * x[2] * polar - (n + order - 1) * squared * below) / (n - order);
        below = polar;
        polar = above;
    }
    polar *= sqrt((2 * l + 1) / (4 * M_PI) * tgamma(l - order + 1) / tgamma(l + order + 1));
    return !m ? polar : polar * (m % 2 ? plus + minus : -I * (plus - minus)) / sqrt(2);
}

const double *integrals_dataset(const char *folder, const char *name, int64_t *count)
{
    const hid_t file = H5Fopen(formatted("%s/result.h5", folder), H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    *count = H5Sget_simple_extent_npoints(space);
    assert_true(*count >= 0);
    double *values = WEFT_NEW(test_arena(), double, *count);
    assert_true(H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0);
    assert_int_equal(H5Sclose(space) | H5Dclose(dataset) | H5Fclose(file), 0);
    return values;
}

integrals_result integrals_result_of(const char *folder, const char *name)
{
    const char *group = name[0] == 'P' ? "pairs" : "blocks";
    int64_t keys, offsets, values, components_of_steps;
    integrals_result result = {.components = strcmp(name, "Pr") == 0 || strcmp(name, "J") == 0 ? 3 : 1};
    result.keys = (const double(*)[5])integrals_dataset(folder, formatted("%s/key", group), &keys);
    result.offsets = integrals_dataset(folder, formatted("%s/offset", group), &offsets);
    result.values =
        (const double complex *)integrals_dataset(folder, formatted("%s/%s", group, name), &values);
    integrals_dataset(folder, "A", &components_of_steps);
    result.count = (int)(keys / 5);
    assert_int_equal(offsets, result.count + 1);
    result.elements = (int64_t)result.offsets[result.count];
    assert_int_equal(values, components_of_steps / 3 * result.components * result.elements * 2);
    return result;
}

const double complex *integrals_block(const integrals_result *result, int step, int component, int block)
{
    return result->values + (step * result->components + component) * result->elements +
           (int64_t)result->offsets[block];
}

int integrals_find(const integrals_result *result, const double key[5])
{
    for (int block = 0; block < result->count; block++) {
        int equal = 0;
        for (int n = 0; n < 5; n++)
            equal += result->keys[block][n] == key[n];
        if (equal == 5)
            return block;
    }
    fail_msg("no key (%g, %g, %g, %g, %g)", key[0], key[1], key[2], key[3], key[4]);
    return -1;
}
