/* Inputs and results for the channel tests, in the working folder. All share one grid, and so can share a
 * compiled program. Files are read and written here without the front end's code. */
#ifndef WEFT_TESTS_CHANNEL_TESTING_H
#define WEFT_TESTS_CHANNEL_TESTING_H

#include <complex.h>

#include "support/command.h"
#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { NX = 2, NY = 96, NZ = 2, POINTS = NY + 3, LOWER_WALL = 1, UPPER_WALL = NY + 1 };
enum { U, V, W, PHI, FIELDS };

#define ALFA0 1.0
#define BETA0 2.0
#define STRETCHING 1.6

/* Both are fluid at a Reynolds number of 1 between y = 0 and 2, with no forcing and one step of 0.01.
 * The second has a scalar with Pr = 1. */
extern const char channel_master_input[], channel_scalar_input[];

typedef struct {
    double viscosity, time;
    double complex at[FIELDS][NX + 1][2 * NZ + 1][POINTS]; /* [field][m][n + NZ][point] */
} channel_field;

double channel_y(int point);

/* These last until the test program ends. */
channel_field *channel_field_at_rest(double reynolds);
channel_field *channel_read_field(const char *path, int fields);
/* Writes in/dns.in, with the scalar, and in/Dati.cart.out. */
void channel_write_case(const channel_field *start);

/* Adds smooth, solenoidal waves of this size, with random phases, to the modes with m and |n| up to 1. */
void channel_add_waves(channel_field *field, double size, unsigned seed);

/* Runs in/dns.in into out/. The arguments are flags, or NAME=VALUE for --set. */
#define channel_try(...) channel_try_words(WORDS(__VA_ARGS__))
command channel_try_words(const char *const *words);
command channel_start(const char *const *words);
/* The same, which must succeed. */
#define channel_run(...) assert_succeeds(channel_try(__VA_ARGS__))

typedef struct {
    int count;
    double (*at)[11];
} channel_table;

channel_table channel_read_table(const char *path, int columns);
/* A dataset of out/result.h5 with this many rows, or of one axis if that is 0. */
const double *channel_read_dataset(const char *name, int rows, int columns);

#endif
