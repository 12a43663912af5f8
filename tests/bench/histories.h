/* Makes histories for tests and reads them back, through the weft program. All use h.db in the working
 * folder. */
#ifndef WEFT_TESTS_HISTORIES_H
#define WEFT_TESTS_HISTORIES_H

#include <stdint.h>

#include "bench/store/batch.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

#define CSV_HEADER "benchmark,revision,date,value,unit\n"

/* Runs `weft history` and expects this exit status. The caller owns what it printed as JSON. */
#define history_json(status, ...) \
    run_for_json((status), WORDS("history", __VA_ARGS__, "--db", "h.db", "--format", "json"))
json_t *run_for_json(int status, const char *const *arguments);
/* Expects this exit status, and `part` in what it prints on either stream. */
#define expect_history(status, part, ...) \
    expect_run((status), (part), WORDS("history", __VA_ARGS__, "--db", "h.db"))
void expect_run(int status, const char *part, const char *const *arguments);

/* The first value of a query's answer, as CSV. It lasts until the next call. */
const char *query_value(const char *query);
#define assert_query(query, expected) assert_string_equal(query_value(query), (expected))

void import_text(const char *csv);

/* The same for the same seed on every platform. */
double next_normal(uint64_t *seed);
/* Imports `samples` values in ms around each level, as the revisions r<first>, r<first + 1>, ... */
void import_levels(const char *benchmark, int first, const double *levels, int count, int samples,
                   double noise);

/* A group fixture. Scratch folders may lie inside a checkout, which git must not find from them. */
int hide_outer_repository(void **state);
/* Runs git in the working folder, with an identity and none of the user's settings. Gives its first line,
 * which lasts until the next call. */
const char *git(const char *const *arguments);
/* An empty commit with this date, in seconds. Copies its hash. */
void git_commit(long date, char hash[65]);

#endif
