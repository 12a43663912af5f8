/* Numbers distinct keys of five integers, in the order in which they come. */
#ifndef WEFT_INTEGRALS_KEY_TABLE_H
#define WEFT_INTEGRALS_KEY_TABLE_H

#include <stdint.h>

#include "base/arena.h"

enum { INTEGRALS_KEY_PARTS = 5 };

typedef struct {
    int64_t parts[INTEGRALS_KEY_PARTS];
} integrals_key;

/* All zeros is an empty table. */
typedef struct {
    WEFT_LIST(integrals_key) keys;
    int *slots; /* a key's number plus 1, or 0 */
    size_t slot_count;
} integrals_key_table;

/* -1 if the key is absent. */
int weft_key_table_find(const integrals_key_table *table, const integrals_key *key);
/* The key's number, which is the next one if the key is new. */
int weft_key_table_add(weft_arena *arena, integrals_key_table *table, const integrals_key *key);

#endif
