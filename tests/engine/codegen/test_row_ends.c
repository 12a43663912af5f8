/* The last cells of a row, which fill only part of a vector, read the neighbours that their indices name. */
#include <stdlib.h>

#include "support/engine.h"
#include "support/scratch.h"
#include "support/testing.h"

/* Whatever the width of a vector, two or four lanes are left over. */
static const int lengths[] = {34, 36};

static const struct variant {
    const char *name, *type;
    int reach;
    bool wraps;
} variants[] = {
    {"f32, clamped at 1", "f32", 1, false},
    {"f32, clamped at 3", "f32", 3, false},
    {"f64, clamped at 1", "f64", 1, false},
    {"f64, wrapped at 3", "f64", 3, true},
};

static trial run_rows(const struct variant *row)
{
    weft_text buffers = {.arena = test_arena()}, nodes = buffers, outputs = buffers;
    for (size_t k = 0; k < WEFT_COUNT(lengths); k++) {
        const int n = lengths[k];
        const char *comma = k ? ", " : "";
        const char *index = row->wraps ? formatted("(i + %d) %% %d", row->reach, n)
                                       : formatted("min(i + %d, %d)", row->reach, n - 1);
        weft_text_add(&buffers,
                      "%s'u%d': {'type': '%s', 'shape': [%d]}, 'v%d': {'type': '%s', 'shape': [%d]}", comma,
                      n, row->type, n, n, row->type, n);
        weft_text_add(&nodes,
                      "%s{'stage': 'map', 'set': {'u%d': 'i'}},"
                      "{'stage': 'map', 'set': {'v%d': '0.125 * u%d[%s] + 4 * u%d'}}",
                      comma, n, n, n, index, n);
        weft_text_add(&outputs, "%s'v%d'", comma, n);
    }
    return trial_of(formatted("{'weft': 1, 'buffers': {%s}, 'nodes': [%s], 'outputs': [%s]}", buffers.data,
                              nodes.data, outputs.data),
                    (weft_plan_options){.shape = WEFT_SHAPE_CPU, .no_fuse = true});
}

static void every_cell_is_right(void **state)
{
    const struct variant *row = *state;
    trial self = run_rows(row);
    for (size_t k = 0; k < WEFT_COUNT(lengths); k++) {
        const int n = lengths[k];
        double *got = trial_result(formatted("v%d", n), (size_t)n);
        for (int i = 0; i < n; i++)
            assert_close(
                got[i], 0.125 * (row->wraps ? (i + row->reach) % n : WEFT_MIN(i + row->reach, n - 1)) + 4 * i,
                0);
        free(got);
    }
    trial_release(&self);
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(variants)];
    for (size_t n = 0; n < WEFT_COUNT(variants); n++)
        tests[n] = scratch_row(every_cell_is_right, &variants[n]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
