#include "stages/channel/read/listed.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

static const char blanks[] = " \t\f\v";

/* A slash ends a record too. One before a digit stays, so that a fraction is refused and not misread. */
static const char *end_of_values(const char *at)
{
    at += strcspn(at, "/!\r\n");
    while (at[0] == '/' && isdigit((unsigned char)at[1]))
        at += 1 + strcspn(at + 1, "/!\r\n");
    return at;
}

bool weft_channel_next_line(const char **text, channel_line *line)
{
    const char *start = *text;
    if (!*start)
        return false;
    *line = (channel_line){.at = start, .end = end_of_values(start), .number = line->number + 1};
    const char *next = line->end + strcspn(line->end, "\r\n");
    next += *next == '\r';
    *text = next + (*next == '\n');
    return true;
}

bool weft_channel_line_is_empty(const channel_line *line)
{
    return line->at + strspn(line->at, ", \t\f\v") >= line->end;
}

static void split_repeat(channel_line *line, channel_word *word)
{
    const int digits = (int)strspn(word->start, "0123456789");
    if (digits == 0 || digits >= word->length || word->start[digits] != '*')
        return;
    const long count = strtol(word->start, NULL, 10);
    if (count == 0)
        return;
    *word = (channel_word){word->start + digits + 1, word->length - digits - 1};
    line->repeated = *word;
    line->repeats_left = count - 1;
}

bool weft_channel_next_word(channel_line *line, channel_word *word)
{
    if (line->repeats_left > 0) {
        line->repeats_left--;
        *word = line->repeated;
        return true;
    }
    line->at += strspn(line->at, blanks);
    if (line->at >= line->end)
        return false;
    const int length = (int)strcspn(line->at, ", \t\f\v\r\n"), left = (int)(line->end - line->at);
    *word = (channel_word){line->at, length < left ? length : left};
    line->at += word->length;
    line->at += strspn(line->at, blanks);
    line->at += *line->at == ',';
    split_repeat(line, word);
    return true;
}

channel_word weft_channel_first_word(channel_line line)
{
    channel_word word = {"", 0};
    weft_channel_next_word(&line, &word);
    return word;
}

bool weft_channel_parse_real(channel_word word, double *out)
{
    const char *end = word.start;
    return weft_read_number(&end, out) && end == word.start + word.length && isfinite(*out);
}

bool weft_channel_parse_integer(channel_word word, int64_t *out)
{
    char *end = NULL;
    errno = 0;
    *out = strtoll(word.start, &end, 10);
    return word.length > 0 && end == word.start + word.length && errno == 0;
}

bool weft_channel_parse_logical(channel_word word, bool *out)
{
    const int first = word.length > 0 && word.start[0] == '.';
    const int letter = first < word.length ? toupper((unsigned char)word.start[first]) : 0;
    *out = letter == 'T';
    return letter == 'T' || letter == 'F';
}
