/* What the repository around the working folder says. Outside one, git knows no revision, which is no error.
 */
#ifndef WEFT_BENCH_GIT_H
#define WEFT_BENCH_GIT_H

#include "bench/store/batch.h"

#define WEFT_DIRTY_SUFFIX "-dirty"

typedef struct {
    char commit[65];
    char name[72]; /* the commit, with the suffix if it is dirty */
    bool dirty;    /* a tracked file differs from the commit */
} weft_revision;

/* Each is false if git knows no such commit. */
bool weft_git_checkout(weft_revision *out);
bool weft_git_resolve(const char *name, weft_revision *out);

/* Adds to a batch the commits that its results' revisions name, by hash or by tag, and their ancestors. */
weft_status weft_git_describe(weft_batch *batch, weft_error *err);

#endif
