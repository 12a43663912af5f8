#include "stages/text_rows.h"

#include <string.h>

size_t weft_text_line_count(const char *text)
{
    size_t lines = 1;
    for (; *text; text++)
        lines += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return lines;
}

/* Without its indent. *text is NULL after the last line. */
static const char *take_line(char **text)
{
    char *line = *text, *end = strpbrk(line, "\r\n");
    *text = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    if (end)
        *end = '\0';
    return line + strspn(line, " \t");
}

weft_status weft_text_read_rows(const char *path, char *text, weft_row_reader *read, void *state,
                                weft_error *err)
{
    for (size_t line = 1; text; line++) {
        const char *row = take_line(&text);
        const weft_status status = *row && *row != '#' ? read(state, row, line, err) : WEFT_OK;
        if (status != WEFT_OK) {
            weft_error_prefix(err, "%s, line %zu: ", path, line);
            return status;
        }
    }
    return WEFT_OK;
}
