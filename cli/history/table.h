/* Prints rows, which are JSON objects, as a table for people, as JSON or as CSV. */
#ifndef WEFT_CLI_HISTORY_TABLE_H
#define WEFT_CLI_HISTORY_TABLE_H

#include <jansson.h>
#include <stdio.h>

#include "weft/status.h"

typedef enum { WEFT_CLI_TABLE, WEFT_CLI_JSON, WEFT_CLI_CSV } weft_cli_format;

/* Leaves *out as it is if the value is NULL. */
weft_status weft_cli_format_parse(const char *value, weft_cli_format *out, weft_error *err);

/* `columns` ends in NULL. A mark in front of a name matters to a table alone: '?' leaves the column out if it
 * is the same in every row, '~' if it is empty in every row, '-' always; '=' keeps every digit and letter. */
weft_status weft_cli_rows_print(const json_t *rows, const char *const *columns, weft_cli_format format,
                                FILE *to, weft_error *err);

/* With control characters spelt out, so that a name cannot steer the terminal. */
void weft_cli_text_print(const char *text, FILE *to);

#endif
