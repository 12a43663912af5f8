#include "weft/json.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/choices.h"
#include "base/file.h"
#include "base/suggest.h"

enum { LARGEST_FILE = 256 << 20, LONGEST_KEY_SHOWN = 100 };

static const char white_space[] = " \t\r\n";

/* Blanks each comma between a value and a closing bracket, so that lines and columns stay as they were. */
static void blank_trailing_commas(char *text)
{
    bool in_string = false;
    char previous = ',';
    for (char *at = text; *at; at++) {
        if (in_string && *at == '\\' && at[1]) {
            at++;
        } else if (*at == '"') {
            in_string = !in_string;
        } else if (!in_string && *at == ',' && !strchr(",[{", previous)) {
            const char next = at[1 + strspn(at + 1, white_space)];
            if (next == ']' || next == '}')
                *at = ' ';
        }
        if (!strchr(white_space, *at))
            previous = *at;
    }
}

/* jansson says what it expected; this adds what the author most likely did. */
static const char *syntax_hint(const json_error_t *error, const char *text)
{
    if (json_error_code(error) == json_error_premature_end_of_input)
        return text[strspn(text, white_space)] ? " (is the file cut off?)" : " (the file is empty)";
    if (json_error_code(error) == json_error_invalid_utf8)
        return " (save the file as UTF-8)";
    if (json_error_code(error) != json_error_invalid_syntax || error->position < 1)
        return "";
    int at = error->position - 1;
    if (text[at] == '/' || text[at] == '#')
        return " (JSON has no comments)";
    if (text[at] == '\'')
        return " (JSON strings take double quotes)";
    if (text[at] != ']' && text[at] != '}')
        return "";
    while (at > 0 && strchr(white_space, text[at - 1]))
        at--;
    return at > 0 && text[at - 1] == ',' ? " (remove the comma before it)" : "";
}

/* The last key before a place in the text, with its quotes. Gives its length, or 0. */
static int key_before(const char *text, int position, const char **key)
{
    int length = 0;
    for (const char *at = text; at < text + position; at++) {
        const char *start = at;
        while (*start == '"' && at[1] && *++at != '"')
            at += *at == '\\' && at[1];
        if (at > start && at < text + position && at[1 + strspn(at + 1, white_space)] == ':') {
            *key = start;
            length = (int)(at + 1 - start);
        }
    }
    return length;
}

weft_status weft_json_parse(const char *name, const char *text, json_t **out, weft_error *err)
{
    json_error_t error;
    errno = 0;
    *out = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    if (*out)
        return WEFT_OK;
    /* jansson itself would blame the text. */
    if (errno == ENOMEM)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", name);
    const char *key = "";
    const int length = key_before(text, error.position, &key);
    return weft_fail(err, WEFT_BAD_INPUT, "%s: line %d, column %d: %s%s%s%.*s", name, error.line,
                     error.column, error.text, syntax_hint(&error, text), length ? "; the last key is " : "",
                     length < LONGEST_KEY_SHOWN ? length : LONGEST_KEY_SHOWN, key);
}

weft_status weft_json_load(const char *path, unsigned flags, json_t **out, weft_error *err)
{
    char *text = NULL;
    WEFT_TRY(weft_file_read_text(path, LARGEST_FILE, &text, err));
    if (flags & WEFT_JSON_TRAILING_COMMAS)
        blank_trailing_commas(text);
    const weft_status status = weft_json_parse(path, text, out, err);
    free(text);
    return status;
}

weft_json weft_json_root(json_t *root, const char *file)
{
    return (weft_json){.value = root, .key = file};
}

weft_json weft_json_key(const weft_json *object, const char *key)
{
    return (weft_json){.value = json_object_get(object->value, key), .parent = object, .key = key};
}

weft_json weft_json_item(const weft_json *list, size_t index)
{
    return (weft_json){.value = json_array_get(list->value, index), .parent = list, .index = index};
}

void weft_json_place(const weft_json *at, char *out, size_t size)
{
    if (!at->parent) {
        snprintf(out, size, "%s", at->key);
        return;
    }
    weft_json_place(at->parent, out, size);
    const size_t used = strlen(out);
    const bool is_first = !at->parent->parent;
    if (at->key)
        snprintf(out + used, size - used, "%s%s", is_first ? ": " : ".", at->key);
    else
        snprintf(out + used, size - used, "%s[%zu]", is_first ? ": " : "", at->index);
}

void weft_error_set_at(weft_error *err, const weft_json *at, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    char place[sizeof err->message / 2];
    weft_json_place(at, place, sizeof place);
    weft_error_prefix(err, "%s: ", place);
}

static weft_status refuse_kind(const weft_json *at, const char *expected, weft_error *err)
{
    if (!at->value)
        return weft_fail_at(err, at, "missing; expected %s", expected);
    switch (json_typeof(at->value)) {
    case JSON_OBJECT:
        return weft_fail_at(err, at, "expected %s, got an object", expected);
    case JSON_ARRAY:
        return weft_fail_at(err, at, "expected %s, got a list", expected);
    case JSON_STRING:
        return weft_fail_at(err, at, "expected %s, got \"%.80s\"", expected, json_string_value(at->value));
    case JSON_INTEGER:
    case JSON_REAL:
        return weft_fail_at(err, at, "expected %s, got %.15g", expected, json_number_value(at->value));
    case JSON_NULL:
        return weft_fail_at(err, at, "expected %s, got null", expected);
    default:
        return weft_fail_at(err, at, "expected %s, got %s", expected,
                            json_is_true(at->value) ? "true" : "false");
    }
}

weft_status weft_json_number(const weft_json *at, double *out, weft_error *err)
{
    if (!json_is_number(at->value))
        return refuse_kind(at, "a number", err);
    *out = json_number_value(at->value);
    return WEFT_OK;
}

weft_status weft_json_integer(const weft_json *at, int64_t *out, weft_error *err)
{
    if (json_is_integer(at->value)) {
        *out = json_integer_value(at->value);
        return WEFT_OK;
    }
    const double value = json_real_value(at->value);
    if (!json_is_real(at->value) || value != floor(value))
        return refuse_kind(at, "a whole number", err);
    if (fabs(value) >= 0x1p63)
        return refuse_kind(at, "a whole number that fits in 64 bits", err);
    *out = (int64_t)value;
    return WEFT_OK;
}

weft_status weft_json_string(const weft_json *at, const char **out, weft_error *err)
{
    if (!json_is_string(at->value))
        return refuse_kind(at, "a string", err);
    *out = json_string_value(at->value);
    return WEFT_OK;
}

weft_status weft_json_list(const weft_json *at, size_t *count, weft_error *err)
{
    if (!json_is_array(at->value))
        return refuse_kind(at, "a list", err);
    *count = json_array_size(at->value);
    return WEFT_OK;
}

weft_status weft_json_object(const weft_json *at, weft_error *err)
{
    return json_is_object(at->value) ? WEFT_OK : refuse_kind(at, "an object", err);
}

weft_status weft_json_flag(const weft_json *at, bool *out, weft_error *err)
{
    *out = json_is_true(at->value);
    return !at->value || json_is_boolean(at->value) ? WEFT_OK : refuse_kind(at, "true or false", err);
}

weft_status weft_json_choice(const weft_json *at, const char *const *choices, int *out, weft_error *err)
{
    const char *given = json_string_value(at->value);
    const int found = given ? weft_choices_find(choices, given) : -1;
    if (found < 0)
        return refuse_kind(at, weft_choices_spell(choices, "\"").text, err);
    *out = found;
    return WEFT_OK;
}

static weft_status refuse_key(const weft_json *object, const char *key, const char *const *keys,
                              weft_error *err)
{
    weft_suggestion suggestion = {.misspelt = key};
    for (size_t i = 0; keys[i]; i++)
        weft_suggestion_offer(&suggestion, keys[i]);
    if (suggestion.hint[0] || !keys[0])
        return weft_fail_at(err, object, "unknown key \"%s\"%s", key, suggestion.hint);
    return weft_fail_at(err, object, "unknown key \"%s\"; expected %s", key,
                        weft_choices_spell(keys, "\"").text);
}

weft_status weft_json_known_keys(const weft_json *object, const char *const *keys, weft_error *err)
{
    WEFT_TRY(weft_json_object(object, err));
    for (void *at = json_object_iter(object->value); at; at = json_object_iter_next(object->value, at)) {
        const char *key = json_object_iter_key(at);
        size_t i = 0;
        while (keys[i] && strcmp(keys[i], key) != 0)
            i++;
        if (!keys[i])
            return refuse_key(object, key, keys, err);
    }
    return WEFT_OK;
}
