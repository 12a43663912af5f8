/* The cache on disk: checksummed entries, each written whole, so that any number of processes may share it.
 */
#ifndef WEFT_RUNTIME_CACHE_H
#define WEFT_RUNTIME_CACHE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char digits[33];
} weft_cache_key;

/* The path of `name` under $WEFT_CACHE_DIR, else $XDG_CACHE_HOME/weft, else ~/.cache/weft. The caller frees
 * it. NULL if there is no such place. */
char *weft_cache_path(const char *name);

weft_cache_key weft_cache_key_of(const char *const *parts, size_t count);
/* The caller frees the bytes. NULL for an entry that is missing or damaged. */
unsigned char *weft_cache_load(const weft_cache_key *key, size_t *size);
/* False on failure, which costs the next run some time, and nothing else. */
bool weft_cache_store(const weft_cache_key *key, const unsigned char *bytes, size_t size);

#endif
