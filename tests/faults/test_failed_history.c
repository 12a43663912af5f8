/* Whichever allocation or write fails while results are stored, the history has all of them or none. */
#include <stdlib.h>

#include "base/file.h"
#include "bench/import/import.h"
#include "bench/store/store.h"
#include "faults/faults.h"
#include "support/scratch.h"
#include "support/testing.h"

#define SAMPLES WEFT_SOURCE_DIR "/tests/inputs/samples/"

static const struct fault_case {
    const char *name;
    fault_kind kind;
} cases[] = {{"memory", FAULT_OF_MEMORY}, {"disk", FAULT_OF_DISK}};

static weft_status add(const char *history, const weft_batch *batch, weft_error *err)
{
    weft_store *store = NULL;
    WEFT_TRY(weft_store_open(history, WEFT_STORE_WRITE, &store, err));
    const weft_status status = weft_store_add(store, batch, &(weft_added){0}, err);
    weft_store_close(store);
    return status;
}

static weft_batch *batch_of(const char *path)
{
    weft_error err;
    weft_batch *batch = NULL;
    assert_ok(weft_batch_create(&batch, &err), &err);
    assert_ok(weft_import_file(path, &(weft_import_options){0}, batch, &err), &err);
    return batch;
}

/* Opening the file checks its integrity. */
static double sum_of_samples(const char *history)
{
    weft_error err;
    weft_store *store = NULL;
    json_t *columns = NULL, *rows = NULL;
    assert_ok(weft_store_open(history, WEFT_STORE_READ, &store, &err), &err);
    assert_ok(weft_store_query(store, "SELECT sum(value) AS sum FROM samples", &columns, &rows, &err), &err);
    const double sum = weft_number_at(json_array_get(rows, 0), "sum");
    json_decref(columns);
    json_decref(rows);
    weft_store_close(store);
    return sum;
}

static weft_status add_to_a_copy(const weft_batch *batch, fault_kind kind, long turn, weft_error *err)
{
    weft_folder_remove("copy");
    assert_ok(weft_folder_make("copy", NULL, err), err);
    assert_ok(weft_file_copy("earlier.db", "copy/history.db", err), err);
    err->message[0] = '\0';
    fault_arm(kind, turn);
    return add("copy/history.db", batch, err);
}

static void a_batch_is_stored_whole_or_not_at_all(void **state)
{
    const struct fault_case *row = *state;
    const double earlier_sum = 0.5 + 0.25, added_sum = 12.5 + 13.5;
    weft_error err;
    weft_batch *earlier = batch_of(SAMPLES "hyperfine.json"), *later = batch_of(SAMPLES "gbench.json");
    assert_ok(add("earlier.db", earlier, &err), &err);
    assert_ok(add_to_a_copy(later, row->kind, 0, &err), &err);
    const long calls = fault_disarm().calls;
    assert_true(calls > 0);
    for (long turn = 1; turn <= calls; turn++) {
        const weft_status status = add_to_a_copy(later, row->kind, turn, &err);
        const char *failed = fault_disarm().function;
        const double sum = sum_of_samples("copy/history.db");
        if (sum != earlier_sum + (status == WEFT_OK ? added_sum : 0) || status == WEFT_BAD_INPUT ||
            (status != WEFT_OK && !err.message[0]))
            fail_msg("%s fails, as call %ld: the sum is %g; status %d: %s", failed, turn, sum, status,
                     err.message);
    }
    weft_batch_destroy(earlier);
    weft_batch_destroy(later);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(cases)];
    for (size_t n = 0; n < WEFT_COUNT(cases); n++)
        tests[n] = scratch_row(a_batch_is_stored_whole_or_not_at_all, &cases[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
