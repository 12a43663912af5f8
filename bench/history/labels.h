/* Dates and revisions as people read and write them. */
#ifndef WEFT_BENCH_LABELS_H
#define WEFT_BENCH_LABELS_H

#include <stdbool.h>

typedef struct {
    char text[64];
} weft_label;

/* 2026-03-01T12:00:00Z, from seconds since 1970. */
weft_label weft_date_label(double seconds);
/* ISO 8601, also with slashes or with a blank before the time; 1.3.2026; or seconds since 1970. Without a
 * zone it is UTC. Forms such as 01/03/2026 are ambiguous, and refused. */
bool weft_date_parse(const char *text, double *seconds);

/* Cuts each full git hash to ten digits, and the whole to the label's size. */
weft_label weft_revision_label(const char *revision);

#endif
