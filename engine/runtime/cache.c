/* An entry is its bytes followed by a checksum of them and of its key. */
#include "runtime/cache.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"

enum { LARGEST_ENTRY = 1 << 30 };

static const char entries_folder[] = "programs";

char *weft_cache_path(const char *name)
{
    static const struct {
        const char *variable, *below;
    } places[] = {{"WEFT_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/weft"}, {"HOME", "/.cache/weft"}};
    for (size_t i = 0; i < WEFT_COUNT(places); i++) {
        const char *root = getenv(places[i].variable);
        char *path = NULL;
        if (root && root[0])
            return asprintf(&path, "%s%s/%s", root, places[i].below, name) < 0 ? NULL : path;
    }
    return NULL;
}

weft_cache_key weft_cache_key_of(const char *const *parts, size_t count)
{
    XXH128_hash_t chain[2] = {{0}};
    for (size_t i = 0; i < count; i++) {
        chain[1] = XXH3_128bits(parts[i], strlen(parts[i]));
        chain[0] = XXH3_128bits(chain, sizeof chain);
    }
    weft_cache_key key;
    snprintf(key.digits, sizeof key.digits, "%016" PRIx64 "%016" PRIx64, chain[0].high64, chain[0].low64);
    return key;
}

static XXH64_hash_t checksum(const weft_cache_key *key, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, XXH3_64bits(key->digits, strlen(key->digits)));
}

static char *entry_path(const weft_cache_key *key, const char *suffix)
{
    char name[128];
    snprintf(name, sizeof name, "%s/%s%s", entries_folder, key->digits, suffix);
    return weft_cache_path(name);
}

unsigned char *weft_cache_load(const weft_cache_key *key, size_t *size)
{
    char *path = entry_path(key, ""), *bytes = NULL;
    weft_error ignored;
    const bool found = path && weft_file_read(path, LARGEST_ENTRY, &bytes, size, &ignored) == WEFT_OK;
    free(path);
    XXH64_hash_t stored = 0;
    if (found && *size > sizeof stored) {
        *size -= sizeof stored;
        memcpy(&stored, bytes + *size, sizeof stored);
        if (stored == checksum(key, bytes, *size))
            return (unsigned char *)bytes;
    }
    free(bytes);
    return NULL;
}

static bool write_entry(const char *path, XXH64_hash_t sum, const unsigned char *bytes, size_t size)
{
    weft_error ignored;
    FILE *file = NULL;
    if (weft_file_create(path, &file, &ignored) != WEFT_OK)
        return false;
    fwrite(bytes, 1, size, file);
    fwrite(&sum, sizeof sum, 1, file);
    return weft_file_finish(file, path, &ignored) == WEFT_OK;
}

bool weft_cache_store(const weft_cache_key *key, const unsigned char *bytes, size_t size)
{
    char writer[32];
    snprintf(writer, sizeof writer, ".%d", (int)gettid());
    char *folder = weft_cache_path(entries_folder);
    char *unfinished = entry_path(key, writer), *path = entry_path(key, "");
    weft_error ignored;
    const bool has_place =
        folder && unfinished && path && weft_folder_make(folder, NULL, &ignored) == WEFT_OK;
    const bool is_stored = has_place && write_entry(unfinished, checksum(key, bytes, size), bytes, size) &&
                           rename(unfinished, path) == 0;
    if (has_place && !is_stored)
        unlink(unfinished);
    free(path);
    free(unfinished);
    free(folder);
    return is_stored;
}
