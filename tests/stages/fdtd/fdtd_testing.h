/* Inputs and results for the FDTD tests, in the working folder. */
#ifndef WEFT_TESTS_FDTD_TESTING_H
#define WEFT_TESTS_FDTD_TESTING_H

#include "stages/case.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

#define LIGHT_SPEED 299792458.0
#define MU0 (4e-7 * M_PI)
#define EPS0 (1 / (MU0 * LIGHT_SPEED * LIGHT_SPEED))

/* Peaks at 1, at 0.4 ns, and is over by 0.8 ns. */
double fdtd_pulse(double time);

/* Writes pulse.exc and case.fdtd.json: a PEC box of 10 x 10 x 10 cells of 1 cm, with the changes merged in.
 * They are JSON with ' for ", in which null removes a key and a list replaces the one that is there.
 * Its elements are 1, a line along z; 2, the node (4, 4, 4); 3, a volume; and 4, a polyline. */
void fdtd_write_case(const char *changes, ...) WEFT_PRINTF(1, 2);

/* Lowers case.fdtd.json, which must be good. What the front end tells the user is kept in fdtd_notices. */
weft_case *fdtd_lower(void);
extern char fdtd_notices[4096];

/* Runs case.fdtd.json into out/. */
void fdtd_run(void);

typedef struct {
    char header[512];
    int rows;
    double (*at)[6]; /* the caller frees it */
} fdtd_dat;

/* Reads out/case.fdtd_NAME.dat. */
fdtd_dat fdtd_read_dat(const char *name, ...) WEFT_PRINTF(1, 2);
/* The value of the largest size in a column, among the rows whose first number is in a range. */
double fdtd_peak(const fdtd_dat *dat, int column, double from, double to);

/* The case that was written is bad input, with this place and cause in its message. */
void fdtd_expect_refusal(const char *place, const char *cause);

#endif
