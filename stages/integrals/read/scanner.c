#include "stages/integrals/read/scanner.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"

enum { LARGEST_FILE = 1 << 28 };

weft_status weft_scanner_open(const integrals_reader *reader, const char *path, integrals_scanner *scanner)
{
    char *text;
    WEFT_TRY(weft_file_read_text(path, LARGEST_FILE, &text, reader->err));
    text = weft_arena_adopt(reader->arena, text);
    for (char *at = text; (at = strchr(at, '\r')); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    *scanner = (integrals_scanner){path, text, text, text + strlen(text), "the file", reader->err};
    return weft_case_add_input(reader->lowered, path, reader->err);
}

void weft_scanner_erase(integrals_scanner *scanner, const char *opening, const char *closing)
{
    const size_t opening_length = strlen(opening), closing_length = strlen(closing);
    for (char *at = scanner->text; at < scanner->end; at++) {
        if (*at != *opening || strncasecmp(at, opening, opening_length) != 0)
            continue;
        for (; at < scanner->end && strncasecmp(at, closing, closing_length) != 0; at++)
            *at = *at == '\n' ? '\n' : ' ';
        for (size_t i = 0; i < closing_length && at + i < scanner->end; i++)
            at[i] = at[i] == '\n' ? '\n' : ' ';
    }
}

bool weft_scanner_has_more(integrals_scanner *scanner)
{
    while (scanner->at < scanner->end && isspace((unsigned char)*scanner->at))
        scanner->at++;
    return scanner->at < scanner->end;
}

bool weft_scanner_line(integrals_scanner *scanner, integrals_scanner *line)
{
    const bool is_there = weft_scanner_has_more(scanner);
    *line = *scanner;
    line->part = "the line";
    while (scanner->at < scanner->end && *scanner->at != '\n')
        scanner->at++;
    line->end = scanner->at;
    return is_there;
}

bool weft_scanner_word(integrals_scanner *scanner, integrals_scanner *word)
{
    const bool is_there = weft_scanner_has_more(scanner);
    *word = *scanner;
    while (scanner->at < scanner->end && !isspace((unsigned char)*scanner->at))
        scanner->at++;
    word->end = scanner->at;
    return is_there;
}

bool weft_scanner_is(const integrals_scanner *word, const char *expected)
{
    const size_t length = (size_t)(word->end - word->at);
    return length == strlen(expected) && strncasecmp(word->at, expected, length) == 0;
}

const char *weft_scanner_copy(const integrals_scanner *word, weft_arena *arena)
{
    return weft_arena_format(arena, "%.*s", (int)(word->end - word->at), word->at);
}

static weft_status refuse_end(const integrals_scanner *scanner, const char *what)
{
    return weft_scanner_fail(scanner, "%s ends too early: expected %s", scanner->part, what);
}

weft_status weft_scanner_need_line(integrals_scanner *scanner, const char *what, integrals_scanner *line)
{
    return weft_scanner_line(scanner, line) ? WEFT_OK : refuse_end(scanner, what);
}

weft_status weft_scanner_need_word(integrals_scanner *scanner, const char *what, integrals_scanner *word)
{
    return weft_scanner_word(scanner, word) ? WEFT_OK : refuse_end(scanner, what);
}

bool weft_scanner_is_number(const integrals_scanner *word, double *out)
{
    const char *at = word->at;
    return weft_read_number(&at, out) && at == word->end && isfinite(*out);
}

weft_status weft_scanner_numbers(integrals_scanner *scanner, const char *what, int count, double *out)
{
    for (int i = 0; i < count; i++) {
        integrals_scanner word;
        WEFT_TRY(weft_scanner_need_word(scanner, what, &word));
        if (!weft_scanner_is_number(&word, &out[i]))
            return weft_scanner_fail(&word, "expected %s, but \"%.*s\" is not a finite number", what,
                                     INTEGRALS_QUOTE(word));
    }
    return WEFT_OK;
}

weft_status weft_scanner_integer(integrals_scanner *scanner, const char *what, int least, int most, int *out)
{
    integrals_scanner word;
    double value;
    WEFT_TRY(weft_scanner_need_word(scanner, what, &word));
    if (!weft_scanner_is_number(&word, &value) || value != floor(value) || value < least || value > most)
        return weft_scanner_fail(&word, "expected %s, a whole number from %d to %d, got \"%.*s\"", what,
                                 least, most, INTEGRALS_QUOTE(word));
    *out = (int)value;
    return WEFT_OK;
}

void weft_scanner_explain(const integrals_scanner *scanner, const char *format, ...)
{
    char cause[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    int line = 1;
    for (const char *at = scanner->text; at < scanner->at; at++)
        line += at[0] == '\n' && at[1];
    weft_error_set(scanner->err, "%s: line %d: %s", scanner->path, line, cause);
}

void weft_scanner_pass_on(const integrals_reader *reader)
{
    if (reader->options->notify)
        reader->options->notify(reader->options->listener, reader->err->message);
}
