/* Text as Fortran's list-directed input reads it. */
#ifndef WEFT_CHANNEL_LISTED_H
#define WEFT_CHANNEL_LISTED_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *start;
    int length;
} channel_word;

typedef struct {
    const char *at, *end; /* what is left of it, up to any comment */
    int number;
    channel_word repeated; /* the value of a 3*0.0 */
    long repeats_left;
} channel_line;

/* Takes the next line off *text, and counts it in line->number. False at the end. */
bool weft_channel_next_line(const char **text, channel_line *line);
bool weft_channel_line_is_empty(const channel_line *line);
/* False if the line has no more. Between two commas is a word of length 0. */
bool weft_channel_next_word(channel_line *line, channel_word *word);
channel_word weft_channel_first_word(channel_line line);

/* Each is false unless the whole word is of its kind. A real must be finite. */
bool weft_channel_parse_real(channel_word word, double *out);
bool weft_channel_parse_integer(channel_word word, int64_t *out);
bool weft_channel_parse_logical(channel_word word, bool *out);

#endif
