/* JSON for people to read and edit. jansson alone gives each number of a box a line, and 0.1 17 digits. */
#include <string.h>

#include "base/c_locale.h"
#include "base/file.h"
#include "base/number.h"
#include "weft/json.h"

enum { LINE_WIDTH = 110, INDENT = 2 };

static void format_number(const json_t *number, char text[WEFT_NUMBER_SIZE])
{
    if (json_is_integer(number)) {
        snprintf(text, WEFT_NUMBER_SIZE, "%" JSON_INTEGER_FORMAT, json_integer_value(number));
        return;
    }
    weft_write_number(json_real_value(number), text);
    const size_t length = strlen(text);
    if (!strpbrk(text, ".e"))
        snprintf(text + length, WEFT_NUMBER_SIZE - length, ".0");
}

/* What is left of `room` columns after the value is written on one line; negative if it does not fit. */
static long room_after(json_t *value, long room)
{
    if (json_is_number(value)) {
        char text[WEFT_NUMBER_SIZE];
        format_number(value, text);
        return room - (long)strlen(text);
    }
    if (json_is_string(value))
        return room - (long)json_string_length(value) - 2;
    if (!json_is_array(value) && !json_is_object(value))
        return room - (long)strlen("false");
    for (size_t i = 0; i < json_array_size(value) && room >= 0; i++)
        room = room_after(json_array_get(value, i), room - 2);
    for (void *at = json_object_iter(value); at && room >= 0; at = json_object_iter_next(value, at))
        room = room_after(json_object_iter_value(at), room - (long)strlen(json_object_iter_key(at)) - 6);
    return room;
}

static int write_key(FILE *file, const char *key)
{
    int width = fprintf(file, "\"");
    for (const char *at = key; *at; at++) {
        const bool needs_escape = (unsigned char)*at < ' ' || *at == '"' || *at == '\\';
        width += fprintf(file, needs_escape ? "\\u%04x" : "%c", *at);
    }
    return width + fprintf(file, "\": ");
}

/* These two give false if jansson cannot write a value. */
static bool write_value(FILE *file, json_t *value, int indent, long room);

static bool write_members(FILE *file, json_t *value, int indent, bool on_one_line)
{
    const bool is_list = json_is_array(value);
    const size_t count = is_list ? json_array_size(value) : json_object_size(value);
    const int inner = indent + INDENT;
    void *at = json_object_iter(value);
    fputc(is_list ? '[' : '{', file);
    for (size_t i = 0; i < count; i++, at = json_object_iter_next(value, at)) {
        if (on_one_line)
            fputs(i ? ", " : "", file);
        else
            fprintf(file, "%s\n%*s", i ? "," : "", inner, "");
        const int key_width = is_list ? 0 : write_key(file, json_object_iter_key(at));
        if (!write_value(file, is_list ? json_array_get(value, i) : json_object_iter_value(at), inner,
                         on_one_line ? LINE_WIDTH : LINE_WIDTH - inner - key_width - 1))
            return false;
    }
    if (!on_one_line && count)
        fprintf(file, "\n%*s", indent, "");
    fputc(is_list ? ']' : '}', file);
    return true;
}

static bool write_value(FILE *file, json_t *value, int indent, long room)
{
    if (json_is_array(value) || json_is_object(value))
        return write_members(file, value, indent, room_after(value, room) >= 0);
    if (!json_is_number(value))
        return json_dumpf(value, file, JSON_ENCODE_ANY) == 0;
    char text[WEFT_NUMBER_SIZE];
    format_number(value, text);
    fputs(text, file);
    return true;
}

weft_status weft_json_save(const char *path, json_t *root, weft_error *err)
{
    WEFT_IN_C_LOCALE;
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(path, &file, err));
    const bool is_whole = write_value(file, root, 0, 0);
    fputc('\n', file);
    WEFT_TRY(weft_file_finish(file, path, err));
    return is_whole ? WEFT_OK : weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
}
