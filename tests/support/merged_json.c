#include "support/merged_json.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "support/testing.h"

static json_t *parse(const char *quoted)
{
    char *text = strdup(quoted);
    assert_non_null(text);
    for (char *c = text; (c = strchr(c, '\''));)
        *c = '"';
    json_error_t error;
    json_t *value = json_loads(text, 0, &error);
    if (!value)
        fail_msg("%s, at column %d of %s", error.text, error.column, text);
    free(text);
    return value;
}

static void merge(json_t *into, json_t *changes)
{
    const char *key;
    json_t *value;
    json_object_foreach (changes, key, value) {
        if (json_is_null(value))
            json_object_del(into, key);
        else if (json_is_object(value) && json_is_object(json_object_get(into, key)))
            merge(json_object_get(into, key), value);
        else
            json_object_set(into, key, value);
    }
}

void write_merged_json(const char *path, const char *base, const char *changes)
{
    json_t *input = parse(base), *changed = parse(changes);
    merge(input, changed);
    assert_int_equal(json_dump_file(input, path, 0), 0);
    json_decref(changed);
    json_decref(input);
}
