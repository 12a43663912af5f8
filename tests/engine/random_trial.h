/* Runs a random graph, and compares it with its answer. */
#ifndef WEFT_TESTS_RANDOM_TRIAL_H
#define WEFT_TESTS_RANDOM_TRIAL_H

#include "engine/random_graph.h"
#include "support/engine.h"

typedef WEFT_LIST(double) numbers;

weft_tuning awkward_tuning(uint64_t *state, const random_graph *graph);
/* Gives every value of the result; none on a rank that writes no result. */
numbers run_and_compare(trial *self, const random_graph *graph, const random_answer *answer,
                        weft_plan_options options, const char *context);
void assert_same_numbers(numbers got, numbers expected, const char *context);

#endif
