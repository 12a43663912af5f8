/* Making JSON so that a failed allocation shows in the result, as NULL. json_pack passes a NULL on, but for
 * its "s*" and "o*", which take it for a value that is absent. */
#ifndef WEFT_BASE_JSON_BUILD_H
#define WEFT_BASE_JSON_BUILD_H

#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* These two take over both arguments, and give the first back. */
static inline json_t *weft_json_appended(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static inline json_t *weft_json_with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

/* As json_object_update_missing, which reports no failure. Nor does json_copy. */
static inline int weft_json_add_missing(json_t *object, const json_t *other)
{
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)other, key, value)
        if (!json_object_get(object, key) && json_object_set(object, key, value) != 0)
            return -1;
    return json_is_object(object) && json_is_object(other) ? 0 : -1;
}

/* Removes each key whose value is null, at any depth. */
static inline json_t *weft_json_without_nulls(json_t *value)
{
    for (size_t n = 0; n < json_array_size(value); n++)
        weft_json_without_nulls(json_array_get(value, n));
    for (void *at = json_object_iter(value), *next = NULL; at; at = next) {
        next = json_object_iter_next(value, at);
        if (json_is_null(weft_json_without_nulls(json_object_iter_value(at))))
            json_object_del(value, json_object_iter_key(at));
    }
    return value;
}

/* JSON's null if the bytes are not UTF-8. */
static inline json_t *weft_json_text_or_null(const char *bytes, size_t length)
{
    errno = 0;
    json_t *text = json_stringn(bytes, length);
    return text || errno == ENOMEM ? text : json_null();
}

/* JSON's null if the text is not JSON. */
static inline json_t *weft_json_value_or_null(const char *text)
{
    errno = 0;
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    return value || errno == ENOMEM ? value : json_null();
}

/* The value of a setting: JSON, or else a string. NULL, without ENOMEM in errno, if it is not UTF-8. */
static inline json_t *weft_json_value_or_text(const char *text)
{
    json_t *value = weft_json_value_or_null(text);
    return json_is_null(value) && strcmp(text, "null") != 0 ? json_string(text) : value;
}

/* The caller frees the text. json_dumps would leave out a key at which its buffer fails to grow. */
static inline char *weft_json_compact(const json_t *value)
{
    const size_t size = json_dumpb(value, NULL, 0, JSON_COMPACT);
    char *text = size ? calloc(size + 1, 1) : NULL;
    if (text && json_dumpb(value, text, size, JSON_COMPACT) == size)
        return text;
    free(text);
    return NULL;
}

#endif
