/* Whichever allocation, OpenCL call or write fails while a program is built, weft gives the cause or a
 * program that works. The cache then has the program's whole entry, or nothing. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "faults/faults.h"
#include "support/engine.h"
#include "support/programs.h"
#include "support/scratch.h"
#include "support/testing.h"

static const char good[] = "kernel void answer(global int *out) { *out = 42; }";
static const char bad[] = "kernel void answer(global int *out) { *out = unheard_of; }";

static const struct program_case {
    const char *name, *source;
    bool is_cached;
    fault_kind kind;
    const char *cause;
} cases[] = {
    {"memory while compiling", good, false, FAULT_OF_MEMORY, "cannot allocate"},
    {"device while compiling", good, false, FAULT_OF_DEVICE, "CL_OUT_OF_RESOURCES"},
    {"disk while compiling", good, false, FAULT_OF_DISK, NULL},
    {"memory while loading", good, true, FAULT_OF_MEMORY, "cannot allocate"},
    {"device while loading", good, true, FAULT_OF_DEVICE, "CL_OUT_OF_RESOURCES"},
    {"memory while refusing", bad, false, FAULT_OF_MEMORY, "cannot allocate"},
    {"device while refusing", bad, false, FAULT_OF_DEVICE, "CL_OUT_OF_RESOURCES"},
};

static fault_report build(const struct program_case *row, long turn)
{
    weft_error err = {""};
    weft_context *context = NULL;
    cl_program program = NULL;
    const long handles = fault_device_handles();
    assert_ok(weft_context_create(&programs_device, &context, &err), &err);
    fault_arm(row->kind, turn);
    const weft_status status = weft_program_build(context, row->source, "", &program, &err);
    const fault_report report = fault_disarm();
    const bool is_right = status == WEFT_OK          ? programs_answer(context, program) == 42
                          : status == WEFT_BAD_INPUT ? strstr(err.message, "unheard_of") != NULL
                                                     : row->cause && strstr(err.message, row->cause);
    if (status == WEFT_OK)
        clReleaseProgram(program);
    weft_context_destroy(context);
    if (!is_right || fault_device_handles() != handles)
        fail_msg("%s fails, as call %ld: status %d: %s", report.function, turn, status, err.message);
    return report;
}

/* The key of the cache's one entry, which must be whole; empty if there is none. */
static weft_cache_key find_entry(void)
{
    weft_cache_key key = {""};
    glob_t found;
    if (glob("cache/programs/*", 0, NULL, &found) != 0)
        return key;
    assert_int_equal(found.gl_pathc, 1);
    assert_int_equal(strlen(basename(found.gl_pathv[0])), sizeof key.digits - 1);
    memcpy(key.digits, basename(found.gl_pathv[0]), sizeof key.digits);
    globfree(&found);
    unsigned char *binary = weft_cache_load(&key, &(size_t){0});
    assert_non_null(binary);
    free(binary);
    return key;
}

static void each_fault_is_reported_and_damages_nothing(void **state)
{
    const struct program_case *row = *state;
    if (row->is_cached)
        build(row, 0);
    const long calls = build(row, 0).calls;
    const weft_cache_key expected = find_entry();
    assert_true(calls > 0);
    for (long turn = 1; turn <= calls; turn++) {
        if (!row->is_cached)
            weft_folder_remove("cache");
        const char *failed = build(row, turn).function;
        const weft_cache_key key = find_entry();
        if ((key.digits[0] || row->is_cached) && strcmp(key.digits, expected.digits) != 0)
            fail_msg("%s fails, as call %ld: the cache has the entry \"%s\"", failed, turn, key.digits);
    }
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(cases)];
    for (size_t n = 0; n < WEFT_COUNT(cases); n++)
        tests[n] = scratch_row(each_fault_is_reported_and_damages_nothing, &cases[n]);
    return cmocka_run_group_tests(tests, programs_set_up, NULL);
}
