/* Files for tests. Each function fails the running test if it cannot do its job. */
#ifndef WEFT_TESTS_SCRATCH_H
#define WEFT_TESTS_SCRATCH_H

#include <stdbool.h>
#include <stddef.h>

/* cmocka fixtures: make an empty folder the working one, so that a test uses plain names; then remove it. */
int scratch_enter(void **state);
int scratch_leave(void **state);

#define scratch_test(function) cmocka_unit_test_setup_teardown(function, scratch_enter, scratch_leave)
/* One row of a table of tests. The test finds the row in *state. */
#define scratch_row(function, row) \
    ((struct CMUnitTest){(row)->name, (function), scratch_enter, scratch_leave, (void *)(row)})

/* These make the file's folder if it is missing. */
void scratch_write(const char *path, const char *text);
void scratch_write_bytes(const char *path, const void *bytes, size_t size);
/* Writes each ' as ", which keeps JSON in C strings readable. */
void scratch_write_json(const char *path, const char *text);

/* The caller frees the text. */
char *scratch_read(const char *path);
bool scratch_exists(const char *path);
/* Counts hidden entries too; 0 for a missing folder. */
size_t scratch_count_entries(const char *folder);

#define assert_file_contains(path, part) check_file_contains((path), (part), __FILE__, __LINE__)
void check_file_contains(const char *path, const char *part, const char *file, int line);
#define assert_same_file(path, other) check_same_file((path), (other), __FILE__, __LINE__)
void check_same_file(const char *path, const char *other, const char *file, int line);

#endif
