#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <xxhash.h>

void weft_text_vadd(weft_text *text, const char *format, va_list values)
{
    va_list again;
    va_copy(again, values);
    const size_t room = text->capacity - text->length;
    const size_t added = (size_t)vsnprintf(room ? text->data + text->length : NULL, room, format, again);
    va_end(again);
    if (added >= room) {
        text->capacity = 2 * (text->length + added) + 32;
        char *grown = weft_arena_allocate(text->arena, text->capacity, 1);
        if (text->length)
            memcpy(grown, text->data, text->length);
        text->data = grown;
        vsnprintf(grown + text->length, added + 1, format, values);
    }
    text->length += added;
}

void weft_text_add(weft_text *text, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    weft_text_vadd(text, format, values);
    va_end(values);
}

const char *weft_text_string(const weft_text *text)
{
    return text->data ? text->data : "";
}

const char *weft_format_bytes(weft_arena *arena, double bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < WEFT_COUNT(units); unit++)
        bytes /= 1024;
    return weft_arena_format(arena, "%.*f %s", unit ? 1 : 0, bytes, units[unit]);
}

struct weft_name_entry {
    const char *key;
    int value;
};

static struct weft_name_entry *entry_for(const weft_names *names, const char *key)
{
    size_t at = XXH3_64bits(key, strlen(key)) % names->capacity;
    while (names->entries[at].key && strcmp(names->entries[at].key, key) != 0)
        at = (at + 1) % names->capacity;
    return &names->entries[at];
}

int weft_names_find(const weft_names *names, const char *key)
{
    const struct weft_name_entry *entry = names->count ? entry_for(names, key) : NULL;
    return entry && entry->key ? entry->value : -1;
}

void weft_names_add(weft_arena *arena, weft_names *names, const char *key, int value)
{
    if (2 * names->count >= names->capacity) {
        const weft_names old = *names;
        names->capacity = 2 * old.capacity + 8;
        names->entries = WEFT_NEW(arena, struct weft_name_entry, names->capacity);
        for (size_t at = 0; at < old.capacity; at++)
            if (old.entries[at].key)
                *entry_for(names, old.entries[at].key) = old.entries[at];
    }
    *entry_for(names, key) = (struct weft_name_entry){key, value};
    names->count++;
}
