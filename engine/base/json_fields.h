/* Short forms for JSON objects whose shape is known. A key that is absent or of another kind gives NULL or 0.
 */
#ifndef WEFT_BASE_JSON_FIELDS_H
#define WEFT_BASE_JSON_FIELDS_H

#include <jansson.h>

static inline const char *weft_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline double weft_number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static inline long long weft_integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

#endif
