#include <math.h>
#include <stdlib.h>

#include "base/file.h"
#include "bench/measure/gaussians.h"
#include "bench/store/batch.h"
#include "io/hdf5_library.h"

enum { ATOMS = 64 };

static const double edge = 20.52;

static const weft_gaussian_atom silicon = {
    .orbitals = {{0, 0.3}, {0, 0.6}, {1, 0.3}, {1, 0.6}, {2, 0.4}},
    .projectors = {{0, 2}, {0, 3}, {1, 1.6}, {1, 1.7}},
    .strengths = {{8}, {0, 1}, {0, 0, 5}, {0, 0, 0, 1}},
    .orbital_points = 801,
    .projector_points = 365,
    .spacing = 0.01,
};

static void print_structure(const weft_gaussian_atom *atom, FILE *to)
{
    (void)atom;
    fprintf(to,
            "ATOMIC_SPECIES\nX 28 X.upf\nNUMERICAL_ORBITAL\nX.orb\nLATTICE_CONSTANT\n%g\n"
            "LATTICE_VECTORS\n1 0 0\n0 1 0\n0 0 1\nATOMIC_POSITIONS\nDirect\nX\n0\n%d\n",
            edge, ATOMS);
    for (int n = 0; n < ATOMS; n++)
        for (int c = 0; c < 3; c++) {
            const int face = n % 4, is_on_face = face && face != c + 1;
            const double site = (n >> (3 + c) & 1) / 2.0 + is_on_face / 4.0 + (n >> 2 & 1) / 8.0;
            fprintf(to, "%.8f%c", site + 0.004 * sin(pow(3 * n + c, 2)), c < 2 ? ' ' : '\n');
        }
}

weft_status weft_gaussians_write_crystal(const char *folder, weft_error *err)
{
    static const struct {
        const char *name;
        void (*print)(const weft_gaussian_atom *atom, FILE *to);
    } files[] = {{"STRU", print_structure},
                 {"X.orb", weft_gaussians_print_orbitals},
                 {"X.upf", weft_gaussians_print_upf}};
    for (size_t i = 0; i < WEFT_COUNT(files); i++) {
        char *path = weft_path_join(folder, files[i].name);
        FILE *file = NULL;
        weft_status status = path ? weft_file_create(path, &file, err) : weft_fail_memory(err);
        if (status == WEFT_OK) {
            files[i].print(&silicon, file);
            status = weft_file_finish(file, path, err);
        }
        free(path);
        WEFT_TRY(status);
    }
    return WEFT_OK;
}

/* NULL on any failure. */
static double *read_dataset(hid_t file, const char *name, hssize_t *count)
{
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT), space = H5Dget_space(dataset);
    *count = H5Sget_simple_extent_npoints(space);
    double *values = *count > 0 ? calloc((size_t)*count, sizeof *values) : NULL;
    if (values && H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values) < 0) {
        free(values);
        values = NULL;
    }
    weft_hdf5_release(space);
    weft_hdf5_release(dataset);
    return values;
}

/* The overlap of two s functions is a Gaussian of their distance and of A, with the phase of their mean
 * centre. */
static double miss_of(const double *potential, const double *positions, const double *key, const double *got)
{
    const double a = silicon.orbitals[0].exponent, b = silicon.projectors[0].exponent;
    double decay = 0, angle = 0;
    for (int c = 0; c < 3; c++) {
        const double projector = positions[3 * (int)key[0] + c],
                     orbital = positions[3 * (int)key[1] + c] + edge * key[2 + c];
        decay += (a * b * pow(projector - orbital, 2) + pow(potential[c], 2) / 4) / (a + b);
        angle -= potential[c] * (a * orbital + b * projector) / (a + b);
    }
    const double size =
        weft_gaussian_norm(silicon.orbitals[0]) / (4 * M_PI) * pow(M_PI / (a + b), 1.5) * exp(-decay);
    return hypot(got[0] - size * cos(angle), got[1] - size * sin(angle));
}

weft_status weft_gaussians_check_crystal(const char *input, const char *results, weft_error *err)
{
    enum { A, POSITION, KEY, OFFSET, P, DATASETS };
    static const char *const names[] = {"A", "atoms/position", "pairs/key", "pairs/offset", "pairs/P"};
    double *data[DATASETS];
    hssize_t counts[DATASETS];
    char *path = weft_path_join(results, "result.h5");
    if (!path)
        return weft_fail_memory(err);
    const hid_t file = weft_hdf5_open(path, err);
    free(path);
    bool agrees = true;
    for (int i = 0; i < DATASETS; i++)
        agrees &= (data[i] = read_dataset(file, names[i], &counts[i])) != NULL;
    for (hssize_t pair = 0; agrees && pair < counts[KEY] / 5; pair++)
        agrees = miss_of(data[A], data[POSITION], data[KEY] + 5 * pair,
                         data[P] + 2 * (size_t)data[OFFSET][pair]) < 1e-6;
    for (int i = 0; i < DATASETS; i++)
        free(data[i]);
    weft_hdf5_release(file);
    return agrees ? WEFT_OK : weft_fail(err, WEFT_FAILED, "%s: P is not the overlap of the Gaussians", input);
}
