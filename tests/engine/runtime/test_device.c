#include <stdlib.h>
#include <sys/resource.h>

#include "runtime/context.h"
#include "support/testing.h"

static const weft_device machine[] = {
    {.index = 0, .name = "pthread-Xeon 2", .is_cpu = true, .has_f64 = true, .compute_units = 64},
    {.index = 1, .name = "Iris Graphics", .compute_units = 24},
    {.index = 2, .name = "Arc Graphics", .compute_units = 48},
};

static const struct choice {
    const char *name, *wanted;
    bool needs_f64;
    int index;
    const char *refusal;
} choices[] = {
    {"the largest GPU comes first", NULL, false, 2, NULL},
    {"f64 rules out the GPUs", NULL, true, 0, NULL},
    {"a number is an index and no part of a name", "2", false, 2, NULL},
    {"a part of a name in any case", "IRIS", false, 1, NULL},
    {"a device without f64 is refused", "arc", true, 0,
     "needs f64, which device 2 (Arc Graphics) does not have"},
    {"an unknown name lists the devices", "tesla", false, 0, "0 (pthread-Xeon 2), 1 (Iris Graphics), 2 ("},
    {"an index beyond the list", "3", false, 0, "no device matches \"3\""},
};

static void picks_a_device(void **state)
{
    const struct choice *row = *state;
    weft_error err;
    weft_device device;
    const weft_status status =
        weft_device_pick(machine, WEFT_COUNT(machine), row->wanted, row->needs_f64, &device, &err);
    if (row->refusal) {
        assert_int_equal(status, WEFT_BAD_INPUT);
        assert_contains(err.message, row->refusal);
    } else {
        assert_ok(status, &err);
        assert_int_equal(device.index, row->index);
    }
}

static void a_cpu_has_no_more_memory_than_the_address_space(void **state)
{
    (void)state;
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its shadow memory is beyond any limit */
#endif
    weft_error err;
    weft_device before, limited;
    assert_ok(weft_device_choose(NULL, false, &before, &err), &err);
    if (!before.is_cpu)
        skip();
    struct rlimit usual;
    getrlimit(RLIMIT_AS, &usual);
    setrlimit(RLIMIT_AS, &(struct rlimit){before.memory_bytes, usual.rlim_max});
    const weft_status status = weft_device_choose(NULL, false, &limited, &err);
    setrlimit(RLIMIT_AS, &usual);
    assert_ok(status, &err);
    assert_true(limited.memory_bytes < before.memory_bytes);
    assert_true(limited.max_buffer_bytes <= limited.memory_bytes);
}

static void opencl_codes_are_given_by_name(void **state)
{
    (void)state;
    weft_error err;
    assert_int_equal(weft_cl_check(CL_OUT_OF_RESOURCES, "diffuse", "clFinish", &err), WEFT_FAILED);
    assert_string_equal(err.message, "diffuse: clFinish failed with CL_OUT_OF_RESOURCES");
    assert_int_equal(weft_cl_check(-9999, "diffuse", "clFinish", &err), WEFT_FAILED);
    assert_contains(err.message, "-9999");
}

int main(void)
{
    struct CMUnitTest tests[2 + WEFT_COUNT(choices)] = {
        cmocka_unit_test(a_cpu_has_no_more_memory_than_the_address_space),
        cmocka_unit_test(opencl_codes_are_given_by_name)};
    for (size_t i = 0; i < WEFT_COUNT(choices); i++)
        tests[2 + i] =
            (struct CMUnitTest){choices[i].name, picks_a_device, .initial_state = (void *)&choices[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
