#include "cli/sweep/table.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "bench/import/csv_rows.h"

weft_status weft_cli_table_add_row(json_t *table, weft_error *err)
{
    if (json_array_append_new(table, json_array()) != 0)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate a row of the table");
    return WEFT_OK;
}

weft_status weft_cli_table_add_cell(json_t *table, weft_error *err, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    json_t *cell = json_vsprintf(format, values);
    va_end(values);
    if (json_array_append_new(json_array_get(table, json_array_size(table) - 1), cell) != 0)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate a cell of the table");
    return WEFT_OK;
}

static size_t count_columns(const json_t *table)
{
    return json_array_size(json_array_get(table, 0));
}

static const char *cell_at(const json_t *table, size_t row, size_t column)
{
    const char *text = json_string_value(json_array_get(json_array_get(table, row), column));
    return text ? text : "";
}

weft_status weft_cli_table_print(const json_t *table, weft_error *err)
{
    const size_t rows = json_array_size(table), columns = count_columns(table);
    size_t *widths = calloc(columns, sizeof *widths);
    if (!widths)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the table's columns");
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            if (widths[column] < strlen(cell_at(table, row, column)))
                widths[column] = strlen(cell_at(table, row, column));
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            printf("%*s%s", (int)widths[column], cell_at(table, row, column),
                   column + 1 < columns ? "  " : "\n");
    free(widths);
    return WEFT_OK;
}

/* A negative number stays a number, where text such as "-2*pi" is guarded from a spreadsheet. */
static void write_csv_cell(FILE *file, const char *text)
{
    char *number_end = NULL;
    strtod(text, &number_end);
    if (*number_end)
        weft_csv_write_text(text, file);
    else
        fputs(text, file);
}

weft_status weft_cli_table_save_csv(const json_t *table, const char *path, weft_error *err)
{
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(path, &file, err));
    const size_t columns = count_columns(table);
    for (size_t row = 0; row < json_array_size(table); row++) {
        for (size_t column = 0; column < columns; column++) {
            write_csv_cell(file, cell_at(table, row, column));
            fputc(column + 1 < columns ? ',' : '\n', file);
        }
    }
    return weft_file_finish(file, path, err);
}
