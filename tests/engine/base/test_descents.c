/* Trees whose number of leaves is known. */
#include <math.h>

#include "base/descents.h"
#include "support/testing.h"

/* A spine with a leaf at each joint, and a full tree at its end. */
typedef struct {
    int joints, levels;
} tree;

static double descend(void *state, weft_descent *descent)
{
    const tree *shape = state;
    for (int joint = 0; joint < shape->joints; joint++)
        if (weft_descent_turn(descent))
            return 1;
    for (int level = 0; level < shape->levels; level++)
        weft_descent_turn(descent);
    return 1;
}

static void no_tree_within_the_limit_exceeds_it(void **state)
{
    (void)state;
    for (int joints = 0; joints < 12; joints++)
        for (int levels = 0; levels < 70; levels++)
            assert_false(weft_descents_exceed(joints + ldexp(1, levels), descend, &(tree){joints, levels}));
}

static void an_even_tree_of_twice_the_limit_exceeds_it(void **state)
{
    (void)state;
    assert_true(weft_descents_exceed(0x1p29, descend, &(tree){0, 30}));
}

static void a_few_short_descents_hide_nothing(void **state)
{
    (void)state;
    assert_true(weft_descents_exceed(0x1p24, descend, &(tree){2, 30}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_tree_within_the_limit_exceeds_it),
                                       cmocka_unit_test(an_even_tree_of_twice_the_limit_exceeds_it),
                                       cmocka_unit_test(a_few_short_descents_hide_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
