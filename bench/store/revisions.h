/* Finding stored revisions, and telling which descend from which. */
#ifndef WEFT_BENCH_REVISIONS_H
#define WEFT_BENCH_REVISIONS_H

#include "bench/store/read.h"

/* By its stored name, by any name that git gives its commit, or by the start of its hash. 0 if there is none.
 */
weft_status weft_store_find_revision(weft_store *store, const char *name, int64_t *id, weft_error *err);
/* The checkout's revision if one of the series was measured there, else their newest. 0 if there is none. */
weft_status weft_store_current_revision(weft_store *store, const json_t *series, int64_t *id,
                                        weft_error *err);
/* A failure sticks to the store, for its next call to report. */
bool weft_store_has_results(weft_store *store, int64_t series, int64_t revision);

/* The recent ancestors of a revision. */
typedef struct {
    json_t *commits; /* as keys */
    double horizon;  /* nothing is known of commits before this, as in a shallow clone */
} weft_lineage;

weft_status weft_store_lineage(weft_store *store, int64_t revision, weft_lineage *out, weft_error *err);
void weft_lineage_release(weft_lineage *lineage);
/* False only for a point that is known to lie on another branch. */
bool weft_lineage_holds(const weft_lineage *lineage, const weft_series_point *point);

#endif
