#include "stages/catalogue.h"

#include <stdint.h>
#include <string.h>

static char *item_at(const weft_catalogue *catalogue, int number)
{
    return (char *)catalogue->items + (size_t)number * catalogue->size;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static uint64_t hash_of(const unsigned char *bytes, size_t size)
{
    uint64_t hash = 0, word;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = mix(hash, word);
    }
    while (size-- > 0)
        hash = mix(hash, *bytes++);
    return hash;
}

static int *slot_for(const weft_catalogue *catalogue, const void *value)
{
    for (uint64_t hash = hash_of(value, catalogue->size);; hash++) {
        int *slot = &catalogue->slots[hash & (catalogue->slot_count - 1)];
        if (*slot == 0 || memcmp(item_at(catalogue, *slot - 1), value, catalogue->size) == 0)
            return slot;
    }
}

int weft_catalogue_find(const weft_catalogue *catalogue, const void *value)
{
    return catalogue->slot_count ? *slot_for(catalogue, value) - 1 : -1;
}

int weft_catalogue_add(weft_arena *arena, weft_catalogue *catalogue, const void *value)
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
