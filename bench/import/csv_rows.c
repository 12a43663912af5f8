#include "bench/import/csv_rows.h"

#include <string.h>

static bool is_blank(const weft_csv *csv, char c)
{
    return c == ' ' || (c == '\t' && csv->separator != '\t');
}

static bool ends_field(const weft_csv *csv, char c)
{
    return c == '\0' || c == '\n' || c == '\r' || c == csv->separator;
}

/* Each leaves csv->next on what ends the field, and *end where the field's text ends. */
static const char *read_quoted(weft_csv *csv, char **end)
{
    char *from = csv->next + 1;
    for (; from[0] != '"' || from[1] == '"'; from += from[0] == '"' ? 2 : 1) {
        if (!*from)
            return "a quote is never closed";
        csv->next_line += *from == '\n';
        *(*end)++ = *from;
    }
    for (csv->next = from + 1; is_blank(csv, *csv->next);)
        csv->next++;
    return ends_field(csv, *csv->next) ? NULL
                                       : "text follows a closing quote; write a quote inside a field twice";
}

static void read_plain(weft_csv *csv, char **end)
{
    for (; !ends_field(csv, *csv->next); csv->next++)
        if (!is_blank(csv, *csv->next))
            *end = csv->next + 1;
}

const char *weft_csv_read_row(weft_csv *csv)
{
    csv->line = csv->next_line++;
    csv->count = csv->width = 0;
    for (char ender = csv->separator; ender == csv->separator;) {
        while (is_blank(csv, *csv->next))
            csv->next++;
        char *field = csv->next, *end = field;
        if (*field == '"') {
            const char *problem = read_quoted(csv, &end);
            if (problem)
                return problem;
        } else {
            read_plain(csv, &end);
        }
        ender = *csv->next;
        if (ender)
            csv->next += ender == '\r' && csv->next[1] == '\n' ? 2 : 1;
        *end = '\0';
        if (csv->width == WEFT_CSV_COLUMNS)
            return "too many columns";
        csv->fields[csv->width++] = field;
        if (*field)
            csv->count = csv->width;
    }
    return NULL;
}

static bool looks_like_formula(const char *text)
{
    text += strspn(text, "'");
    return *text && strchr("=+-@\t\r", *text);
}

void weft_csv_write_text(const char *text, FILE *to)
{
    const bool quoted =
        strpbrk(text, ",;\"\r\n\t") || (*text && (*text == ' ' || text[strlen(text) - 1] == ' '));
    fputs(quoted ? "\"" : "", to);
    fputs(looks_like_formula(text) ? "'" : "", to);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', to);
        fputc(*text, to);
    }
    fputs(quoted ? "\"" : "", to);
}

const char *weft_csv_unguard(const char *field)
{
    return field + (*field == '\'' && looks_like_formula(field));
}
