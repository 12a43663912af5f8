/* Compares result files. */
#ifndef WEFT_TESTS_RESULTS_H
#define WEFT_TESTS_RESULTS_H

/* Fails the test, naming `context`, unless both have the same datasets and frames, and no value differs by
 * more than the relative tolerance. With a tolerance of 0 every bit must be equal. */
void assert_same_results(const char *path, const char *expected_path, double tolerance, const char *context);

#endif
