/* What the transport tests share. Inputs are JSON with ' for ", in the working folder. */
#ifndef WEFT_TESTS_TRANSPORT_TESTING_H
#define WEFT_TESTS_TRANSPORT_TESTING_H

#include "stages/transport/compile/tables.h"
#include "support/command.h"
#include "support/engine.h"
#include "support/merged_json.h"
#include "support/scratch.h"
#include "support/testing.h"

/* `text` with its first `old` replaced. It lasts until the test program ends. */
const char *transport_replaced(const char *text, const char *old, const char *replacement);

/* A dataset of FOLDER/result.h5, which must have this shape, as in "3x2", or "" for a scalar. */
const double *transport_read(const char *folder, const char *dataset, const char *shape);
/* Each bin of tallies/`score` is within 5 of its standard errors, and those within `precision` of the value.
 */
void transport_assert_estimates(const char *folder, const char *score, const char *shape,
                                const double *expected, double precision);
/* Every bit but the times. */
void transport_assert_same(const char *folder, const char *other);

/* Reads, checks and compiles a case on the host. They last until transport_release. */
const transport_tables *transport_compile(const char *path);
void transport_release(const transport_tables *tables);
/* The zone of a point that is on no surface, at time 0. *tests counts those that it took, and may be NULL. */
const zone_row *transport_zone_at(const transport_tables *tables, const double *x, int *tests);
/* Lowers the case, and asserts that it is refused with the file's name and this text. */
void transport_assert_refused(const char *path, const char *setting, const char *message);

/* Writes OpenMC's library "mgxs.h5" with the edges 0.001, 1 and 1e7 eV and the entries "fuel" and "water". */
void transport_write_library(void);

/* The next of a seeded sequence, from `low` to `high`. */
double transport_random(uint64_t *state, double low, double high);

#endif
