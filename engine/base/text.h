/* Strings that grow in an arena, and a table from strings to numbers. */
#ifndef WEFT_BASE_TEXT_H
#define WEFT_BASE_TEXT_H

#include "base/arena.h"

typedef struct {
    weft_arena *arena; /* set this and zero the rest */
    char *data;
    size_t length, capacity;
} weft_text;

void weft_text_vadd(weft_text *text, const char *format, va_list values) WEFT_PRINTF(2, 0);
void weft_text_add(weft_text *text, const char *format, ...) WEFT_PRINTF(2, 3);
const char *weft_text_string(const weft_text *text);

/* "1.5 GiB" */
const char *weft_format_bytes(weft_arena *arena, double bytes);

/* All zeros is an empty table. It borrows its keys. */
typedef struct {
    struct weft_name_entry *entries;
    size_t count, capacity;
} weft_names;

/* -1 if the key is absent. */
int weft_names_find(const weft_names *names, const char *key);
void weft_names_add(weft_arena *arena, weft_names *names, const char *key, int value);

#endif
