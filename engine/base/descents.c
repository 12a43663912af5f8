#include "base/descents.h"

#include <xxhash.h>

enum { MOST_DESCENTS = 256 };

int weft_descent_turn(weft_descent *descent)
{
    descent->draws++;
    descent->chance /= 2;
    return (int)(XXH3_64bits(&descent->draws, sizeof descent->draws) & 1);
}

/* A leaf's weight over its chance is, on average, the tree's weight (Knuth 1975). So within the limit the
 * odds do not grow on average, and seldom get far (Ville 1939). Half is staked each time, lest a few short
 * descents hide a huge tree. */
bool weft_descents_exceed(double most, double (*descend)(void *tree, weft_descent *descent), void *tree)
{
    weft_descent descent = {0};
    double odds = 1;
    for (int n = 0; n < MOST_DESCENTS && odds > 0x1p-16 && odds < 0x1p40; n++) {
        descent.chance = 1;
        const double weight = descend(tree, &descent);
        odds *= 0.5 + 0.5 * weight / descent.chance / most;
    }
    return odds >= 0x1p40;
}
