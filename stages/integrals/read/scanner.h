/* Takes words, numbers and lines from a part of a text file, so that every message names the file and line.
 */
#ifndef WEFT_INTEGRALS_SCANNER_H
#define WEFT_INTEGRALS_SCANNER_H

#include "stages/integrals/model.h"

typedef struct {
    const char *path;
    char *text; /* the whole file */
    char *at, *end;
    const char *part; /* what ends at `end`: "the file", "the line", "PP_R" */
    weft_error *err;
} integrals_scanner;

weft_status weft_scanner_open(const integrals_reader *reader, const char *path, integrals_scanner *scanner);
/* Overwrites from each `opening` to the next `closing` with blanks, keeping the lines. */
void weft_scanner_erase(integrals_scanner *scanner, const char *opening, const char *closing);

/* These skip blanks and blank lines, and give false at the end. */
bool weft_scanner_has_more(integrals_scanner *scanner);
bool weft_scanner_line(integrals_scanner *scanner, integrals_scanner *line);
bool weft_scanner_word(integrals_scanner *scanner, integrals_scanner *word);
/* Whether the word is this one, in any letter case. */
bool weft_scanner_is(const integrals_scanner *word, const char *expected);
bool weft_scanner_is_number(const integrals_scanner *word, double *out);
const char *weft_scanner_copy(const integrals_scanner *word, weft_arena *arena);

/* Each refuses if `what` is missing or of another kind. Numbers are finite. */
weft_status weft_scanner_need_line(integrals_scanner *scanner, const char *what, integrals_scanner *line);
weft_status weft_scanner_need_word(integrals_scanner *scanner, const char *what, integrals_scanner *word);
weft_status weft_scanner_numbers(integrals_scanner *scanner, const char *what, int count, double *out);
weft_status weft_scanner_integer(integrals_scanner *scanner, const char *what, int least, int most, int *out);

void weft_scanner_explain(const integrals_scanner *scanner, const char *format, ...) WEFT_PRINTF(2, 3);
#define weft_scanner_fail(scanner, ...) (weft_scanner_explain((scanner), __VA_ARGS__), WEFT_BAD_INPUT)
/* Gives a notice in the same form. It costs a pass over the file. */
#define weft_scanner_notify(reader, scanner, ...) \
    (weft_scanner_explain((scanner), __VA_ARGS__), weft_scanner_pass_on(reader))
void weft_scanner_pass_on(const integrals_reader *reader);
/* The arguments for "%.*s". */
#define INTEGRALS_QUOTE(word) (int)WEFT_MIN((word).end - (word).at, 60), (word).at

#endif
