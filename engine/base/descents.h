/* Tells from random descents that a binary tree is too large, long before a walk of all of it would. */
#ifndef WEFT_BASE_DESCENTS_H
#define WEFT_BASE_DESCENTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t draws;
    double chance; /* of the turns so far */
} weft_descent;

/* The side to go to, 0 or 1. */
int weft_descent_turn(weft_descent *descent);

/* `descend` turns from the root to a leaf, and gives its weight. True only if all leaves weigh more than
 * `most`, but for a chance of 2^-40. False says nothing: a tree that is very uneven, or only a little too
 * large, goes unnoticed. The turns are the same in every run. */
bool weft_descents_exceed(double most, double (*descend)(void *tree, weft_descent *descent), void *tree);

#endif
