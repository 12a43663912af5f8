#include "stages/integrals/key_table.h"

#include <string.h>

static int *find_slot(const integrals_key_table *table, const integrals_key *key)
{
    uint64_t hash = 0;
    for (int i = 0; i < INTEGRALS_KEY_PARTS; i++) {
        hash = (hash + (uint64_t)key->parts[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    for (;; hash++) {
        int *slot = &table->slots[hash & (table->slot_count - 1)];
        if (!*slot || memcmp(&table->keys.items[*slot - 1], key, sizeof *key) == 0)
            return slot;
    }
}

int weft_key_table_find(const integrals_key_table *table, const integrals_key *key)
{
    return table->slot_count ? *find_slot(table, key) - 1 : -1;
}

int weft_key_table_add(weft_arena *arena, integrals_key_table *table, const integrals_key *key)
{
    if (2 * (size_t)table->keys.count >= table->slot_count) {
        table->slot_count = WEFT_MAX(64, 4 * table->slot_count);
        table->slots = WEFT_NEW(arena, int, table->slot_count);
        WEFT_EACH (i, table->keys)
            *find_slot(table, &table->keys.items[i]) = i + 1;
    }
    int *slot = find_slot(table, key);
    if (!*slot) {
        WEFT_PUSH(arena, table->keys, *key);
        *slot = table->keys.count;
    }
    return *slot - 1;
}
