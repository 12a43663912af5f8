/* cmocka, with the headers that it needs before it, and assertions about statuses, messages and numbers. */
#ifndef WEFT_TESTS_TESTING_H
#define WEFT_TESTS_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "weft/status.h"

#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
/* Shows the message of a call that should not have failed. */
#define assert_ok(call, err) check_ok((call), (err), __FILE__, __LINE__)
/* The tolerance is absolute. cmocka's assert_float_equal rounds to float, and passes NaN and infinity. */
#define assert_near(got, expected, tolerance) check_near((got), (expected), (tolerance), __FILE__, __LINE__)

void check_contains(const char *text, const char *part, const char *file, int line);
void check_ok(weft_status status, const weft_error *err, const char *file, int line);
void check_near(double got, double expected, double tolerance, const char *file, int line);

#endif
