/* Reading JSON input so that every message names the file and the path of the value. */
#ifndef WEFT_JSON_H
#define WEFT_JSON_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "weft/status.h"

WEFT_API_BEGIN

/* A value and the way to it. A cursor borrows its parent, so parents live further up the stack. */
typedef struct weft_json {
    json_t *value;                  /* NULL for a key that is absent */
    const struct weft_json *parent; /* NULL at the root */
    const char *key;                /* the file's name at the root; NULL for an item of a list */
    size_t index;
} weft_json;

enum { WEFT_JSON_TRAILING_COMMAS = 1 };

/* Skips a BOM and refuses duplicate keys. The caller owns *out. */
weft_status weft_json_load(const char *path, unsigned flags, json_t **out, weft_error *err);
/* The same for text in memory, which messages call `name`. */
weft_status weft_json_parse(const char *name, const char *text, json_t **out, weft_error *err);
/* Writes JSON laid out for people; every number reads back the same. */
weft_status weft_json_save(const char *path, json_t *root, weft_error *err);

weft_json weft_json_root(json_t *root, const char *file);
weft_json weft_json_key(const weft_json *object, const char *key);
weft_json weft_json_item(const weft_json *list, size_t index);

/* Writes "file: nodes[2].set.u", or just the file at the root. */
void weft_json_place(const weft_json *at, char *out, size_t size);
void weft_error_set_at(weft_error *err, const weft_json *at, const char *format, ...) WEFT_PRINTF(3, 4);
#define weft_fail_at(err, at, ...) (weft_error_set_at((err), (at), __VA_ARGS__), WEFT_BAD_INPUT)

/* Each refuses a value that is absent or of another kind. An integer may be written 50.0. */
weft_status weft_json_number(const weft_json *at, double *out, weft_error *err);
weft_status weft_json_integer(const weft_json *at, int64_t *out, weft_error *err);
weft_status weft_json_string(const weft_json *at, const char **out, weft_error *err);
weft_status weft_json_list(const weft_json *at, size_t *count, weft_error *err);
weft_status weft_json_object(const weft_json *at, weft_error *err);
/* True or false. One that is absent is false. */
weft_status weft_json_flag(const weft_json *at, bool *out, weft_error *err);

/* Finds a string, in any letter case, in a NULL-terminated list. */
weft_status weft_json_choice(const weft_json *at, const char *const *choices, int *out, weft_error *err);
/* Refuses, with a suggestion, any key outside a NULL-terminated list. */
weft_status weft_json_known_keys(const weft_json *object, const char *const *keys, weft_error *err);

WEFT_API_END

#endif
