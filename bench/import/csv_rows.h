/* Rows of separated values (RFC 4180), with any kind of line end. */
#ifndef WEFT_BENCH_CSV_ROWS_H
#define WEFT_BENCH_CSV_ROWS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { WEFT_CSV_COLUMNS = 256 };

typedef struct {
    char *next; /* the text that is left, which is cut into fields in place */
    char separator;
    size_t next_line;

    size_t line; /* where the last row began */
    char *fields[WEFT_CSV_COLUMNS];
    size_t count; /* up to the last field that is not empty */
    size_t width; /* empty ones included */
} weft_csv;

/* Returns what is wrong with the row, or NULL. Blanks around a field are dropped unless they are quoted. */
const char *weft_csv_read_row(weft_csv *csv);

/* Text that a spreadsheet would run as a formula gets an apostrophe in front ... */
void weft_csv_write_text(const char *text, FILE *to);
/* ... which this takes off again. */
const char *weft_csv_unguard(const char *field);

#endif
