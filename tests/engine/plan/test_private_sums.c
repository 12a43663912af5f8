/* An item body's sums come out the same whether each work-item has a copy of them or all add atomically. */
#include <stdlib.h>
#include <string.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { ITEMS = 3000, PASSES = 3, BINS = 13 };

static const char graph[] =
    "{'weft': 1, 'buffers': {'counts': {'type': 'i64', 'shape': [3, 13]}, 'total': {'type': 'i64', 'shape': "
    "[]},"
    " 'sparse': {'type': 'i64', 'shape': [90000]}}, 'nodes': [{'stage': 'map', 'set': {'counts': 5}},"
    " {'repeat': 3, 'index': 't', 'nodes': [{'stage': 'body', 'source': 'b.cl', 'entry': 'bin', 'box': [[0, "
    "3000]],"
    "   'when': 't != 1', 'ports': {'counts': {'accumulate': 'counts[t, :]'}, 'total': {'accumulate': "
    "'total'},"
    "   'sparse': {'accumulate': 'sparse[:]'}, 'n': {'read': 'i * i + t'}}}]}], 'outputs': ['counts', "
    "'total']}";

static void copies_and_atomics_agree(void **state)
{
    static const weft_plan_options ways[] = {{.shape = WEFT_SHAPE_CPU, .tuning.pieces = 3},
                                             {.shape = WEFT_SHAPE_GPU}};
    double counts[PASSES * BINS] = {0}, total = 0;
    (void)state;
    scratch_write(
        "b.cl", "WEFT_ITEM(bin) { ADD(counts, LOAD(n) % 13, 1); ADD(total, -LOAD(n)); ADD(sparse, 7, 1); }");
    for (int pass = 0; pass < PASSES; pass += 2)
        for (int item = 0; item < ITEMS; item++) {
            counts[pass * BINS + (item * item + pass) % BINS]++;
            total -= item * item + pass;
        }
    for (size_t way = 0; way < WEFT_COUNT(ways); way++) {
        trial self = trial_of(graph, ways[way]);
        char *text = trial_printed(&self, WEFT_PLAN_JSON);
        double *got_counts = trial_result("counts", WEFT_COUNT(counts)),
               *got_total = trial_result("total", 1);
        assert_int_equal(strstr(text, "copies of counts") && strstr(text, "copies of total"), way == 0);
        assert_null(strstr(text, "copies of sparse"));
        for (size_t n = 0; n < WEFT_COUNT(counts); n++)
            assert_close(got_counts[n], 5 + counts[n], 0);
        assert_close(*got_total, total, 0);
        free(got_total);
        free(got_counts);
        free(text);
        trial_release(&self);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(copies_and_atomics_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
