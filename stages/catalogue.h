/* Numbers distinct values of one size in the order in which they are first seen. */
#ifndef WEFT_STAGES_CATALOGUE_H
#define WEFT_STAGES_CATALOGUE_H

#include "base/arena.h"

typedef struct {
    size_t size; /* set this and zero the rest; values have no padding */
    void *items;
    int count, capacity;
    int *slots; /* of a hash table; 1 + a value's number, or 0 */
    size_t slot_count;
} weft_catalogue;

/* -1 if the value is absent. */
int weft_catalogue_find(const weft_catalogue *catalogue, const void *value);
/* The value's number, which is the next one if the value is new. May move the items. */
int weft_catalogue_add(weft_arena *arena, weft_catalogue *catalogue, const void *value);

#endif
