/* Cases of Gaussian atoms for the integrals' tests, in the working folder, and their results. */
#ifndef WEFT_TESTS_INTEGRALS_TESTING_H
#define WEFT_TESTS_INTEGRALS_TESTING_H

#include <complex.h>

#include "bench/measure/gaussians.h"
#include "stages/integrals/method.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

#define INTEGRALS_CASE "case.integrals.json"

typedef struct {
    const weft_gaussian_atom *atom;
    double position[3];
} integrals_site;

typedef struct {
    double cell[3][3];
    integrals_site sites[5]; /* by species, which are named X, Y and Z; ended by {0} */
    double growth;           /* if not 0, Y has a version 1 UPF whose radii grow by this factor */
} integrals_system;

/* A skewed, left-handed cell in which atoms meet their own images. Its tables are coarse, so that another
 * interpolation gives another answer. Y's projectors are on a logarithmic mesh, and Z has none. */
extern const integrals_system integrals_crystal;

/* Writes STRU and the species' files. */
void integrals_write_system(const integrals_system *system);
/* Writes the case. `keys` are JSON with ' for ". */
void integrals_write_case(const char *keys, ...) WEFT_PRINTF(1, 2);
/* Replaces the first `old` in a file. A NULL `replacement` cuts the file off there. */
void integrals_edit(const char *path, const char *old, const char *replacement);
/* The radius of a point of a projector's mesh. */
double integrals_mesh_radius(const integrals_system *system, const weft_gaussian_atom *atom, int point);

/* Runs the case into `folder`, with further words ended by NULL. */
void integrals_run(const char *folder, const char *const *words, const char *const *environment);
/* Reads the case, in test_arena(), and chooses its method. */
integrals_method integrals_method_of(integrals_series_choice choice);

/* r^l Y_lm of a vector that may be complex, with m counted as in the results. */
double complex integrals_solid_harmonic(int l, int m, const double complex x[3]);

/* One output of a run. */
typedef struct {
    int count, components;
    int64_t elements;
    const double (*keys)[5];
    const double *offsets;
    const double complex *values;
} integrals_result;

/* These live in test_arena(). `name` is P, Pr, H or J. */
const double *integrals_dataset(const char *folder, const char *name, int64_t *count);
integrals_result integrals_result_of(const char *folder, const char *name);
const double complex *integrals_block(const integrals_result *result, int step, int component, int block);
/* Fails the test if there is no such key. */
int integrals_find(const integrals_result *result, const double key[5]);

#define assert_complex(got, expected, tolerance) assert_close(cabs((got) - (expected)), 0, (tolerance))

#endif
