/* Numbers distinct values of one size in the order in which they are first seen. */
#ifndef WEFT_TRANSPORT_CATALOGUE_H
#define WEFT_TRANSPORT_CATALOGUE_H

#include "base/arena.h"

typedef struct {
    size_t size; /* set this and zero the rest; values have no padding */
    void *items;
    int count, capacity;
    int *slots; /* of a hash table; 1 + a value's number, or 0 */
    size_t slot_count;
} transport_catalogue;

/* May move the items. */
int weft_transport_number_of(weft_arena *arena, transport_catalogue *catalogue, const void *value);

#endif
