/* Finds the line of a JSON value again, since jansson keeps no positions. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "bench/import/formats.h"

static const char *skip_separators(const char *text)
{
    return text + strspn(text, " \t\r\n,:");
}

/* Moves past the value at *text, and says whether it is the string `wanted`. */
static bool skip_value(const char **text, const char *end, const char *wanted)
{
    json_error_t parsed;
    json_t *value =
        json_loadb(*text, (size_t)(end - *text), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &parsed);
    const bool matches = wanted && json_is_string(value) && strcmp(json_string_value(value), wanted) == 0;
    *text = value ? skip_separators(*text + parsed.position) : end;
    json_decref(value);
    return matches;
}

/* The start of a value in the text; for an absent one, of the value that should hold it. */
static const char *locate(const char *text, const char *end, const weft_json *at)
{
    if (!at->parent)
        return skip_separators(text);
    const char *container = locate(text, end, at->parent);
    if (!at->value || container == end)
        return container;
    const char *next = skip_separators(container + 1);
    for (size_t i = 0; !at->key && i < at->index; i++)
        skip_value(&next, end, NULL);
    while (at->key && next < end && !skip_value(&next, end, at->key))
        skip_value(&next, end, NULL);
    return next;
}

void weft_source_error(const weft_source *source, const weft_json *at, weft_error *err, const char *format,
                       ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);

    size_t line = 1;
    const char *start = locate(source->text, source->text + strlen(source->text), at);
    for (const char *c = source->text; c < start; c++)
        line += *c == '\n';
    char place[sizeof err->message];
    weft_json_place(at, place, sizeof place);
    const char *path_in_file = strlen(place) > strlen(source->path) ? place + strlen(source->path) : "";
    weft_error_prefix(err, "%s: line %zu%s: ", source->path, line, path_in_file);
}

weft_status weft_source_text(const weft_source *source, const weft_json *object, const char *key,
                             const char **out, weft_error *err)
{
    const weft_json at = weft_json_key(object, key);
    *out = json_string_value(at.value);
    return *out ? WEFT_OK : weft_source_fail(source, &at, err, at.value ? "expected a string" : "missing");
}

weft_status weft_source_number(const weft_source *source, const weft_json *object, const char *key,
                               double *out, weft_error *err)
{
    const weft_json at = weft_json_key(object, key);
    *out = json_number_value(at.value);
    return json_is_number(at.value)
               ? WEFT_OK
               : weft_source_fail(source, &at, err, at.value ? "expected a finite number" : "missing");
}

weft_status weft_source_list(const weft_source *source, const weft_json *object, const char *key,
                             weft_json *out, weft_error *err)
{
    *out = weft_json_key(object, key);
    return json_is_array(out->value)
               ? WEFT_OK
               : weft_source_fail(source, out, err, out->value ? "expected a list" : "missing");
}
