#include "stages/transport/compile/catalogue.h"

#include <stdint.h>
#include <string.h>

static char *item_at(const transport_catalogue *catalogue, int number)
{
    return (char *)catalogue->items + (size_t)number * catalogue->size;
}

static int *slot_for(const transport_catalogue *catalogue, const void *value)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < catalogue->size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)value + at, WEFT_MIN(sizeof word, catalogue->size - at));
        hash = (hash ^ word) * 0x9E3779B97F4A7C15u;
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        int *slot = &catalogue->slots[hash & (catalogue->slot_count - 1)];
        if (*slot == 0 || memcmp(item_at(catalogue, *slot - 1), value, catalogue->size) == 0)
            return slot;
    }
}

int weft_transport_number_of(weft_arena *arena, transport_catalogue *catalogue, const void *value)
{
    if (2 * (size_t)catalogue->count >= catalogue->slot_count) {
        catalogue->slot_count = WEFT_MAX(4 * catalogue->slot_count, 16);
        catalogue->slots = WEFT_NEW(arena, int, catalogue->slot_count);
        for (int n = 0; n < catalogue->count; n++)
            *slot_for(catalogue, item_at(catalogue, n)) = n + 1;
    }
    int *slot = slot_for(catalogue, value);
    if (*slot == 0) {
        catalogue->items =
            weft_arena_grow(arena, catalogue->items, catalogue->count, &catalogue->capacity, catalogue->size);
        memcpy(item_at(catalogue, catalogue->count), value, catalogue->size);
        *slot = ++catalogue->count;
    }
    return *slot - 1;
}
