/* Whichever allocation fails while an input is read, weft says so, or reads the same as ever. The sanitizers
 * see to it that nothing leaks. */
#include <stdlib.h>
#include <string.h>

#include "faults/faults.h"
#include "inputs/samples.h"
#include "support/testing.h"

/* Each of weft's own allocations takes its turn, and a spread of the many for JSON values. */
enum { OWN_TURNS = 1000, JSON_TURNS = 12 };

static void fail_in_turn(const sample *row, fault_kind kind, long most_turns)
{
    sample_reading reading;
    fault_arm(kind, 0);
    assert_ok(sample_read(row, "in", &reading), &reading.err);
    const long calls = fault_disarm().calls;
    char *expected = sample_meaning(&reading);
    sample_release(&reading);
    for (long turn = 1; turn <= calls; turn += fault_stride(calls, most_turns)) {
        fault_arm(kind, turn);
        const weft_status status = sample_read(row, "in", &reading);
        const char *failed = fault_disarm().function;
        assert_non_null(failed);
        char *meaning = status == WEFT_OK ? sample_meaning(&reading) : NULL;
        if (meaning ? strcmp(meaning, expected) != 0 : status != WEFT_NO_MEMORY || !reading.err.message[0])
            fail_msg("%s fails, as call %ld of %ld: status %d: %s", failed, turn, calls, status,
                     meaning ? "another meaning" : reading.err.message);
        free(meaning);
        sample_release(&reading);
    }
    free(expected);
}

static void a_failed_allocation_is_reported(void **state)
{
    sample_lay_out(*state, "in");
    fail_in_turn(*state, FAULT_OF_MEMORY, OWN_TURNS);
    fail_in_turn(*state, FAULT_OF_JSON_MEMORY, JSON_TURNS);
}

int main(void)
{
    return sample_run_tests(a_failed_allocation_is_reported);
}
