/* A table of text, held as a JSON list of rows. The first row is the header, and a row may be short. */
#ifndef WEFT_CLI_SWEEP_TABLE_H
#define WEFT_CLI_SWEEP_TABLE_H

#include "weft/json.h"

weft_status weft_cli_table_add_row(json_t *table, weft_error *err);
/* Adds a cell to the last row. */
weft_status weft_cli_table_add_cell(json_t *table, weft_error *err, const char *format, ...)
    WEFT_PRINTF(3, 4);
weft_status weft_cli_table_print(const json_t *table, weft_error *err);
weft_status weft_cli_table_save_csv(const json_t *table, const char *path, weft_error *err);

#endif
