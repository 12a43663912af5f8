#include "plot/read/table.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/holder.h"

enum { MOST_CELLS = 1 << 29 }; /* within what a list can count */

static const char blanks[] = " \t\r\n";

static weft_status read_row(weft_arena *arena, const char *line, weft_table *table, weft_error *err)
{
    int count = 0;
    for (const char *at = line + strspn(line, blanks); *at; at += strspn(at, blanks), count++) {
        char *end;
        const double value = strtod(at, &end);
        if (end == at || (*end && !isspace((unsigned char)*end)))
            return weft_fail(err, WEFT_BAD_INPUT, "expected a number, got \"%.*s\"",
                             (int)WEFT_MIN(strcspn(at, blanks), 40), at);
        if (table->cells.count == MOST_CELLS)
            return weft_fail(err, WEFT_BAD_INPUT, "the file has more than %d numbers", MOST_CELLS);
        WEFT_PUSH(arena, table->cells, value);
        at = end;
    }
    if (count == 0)
        return WEFT_OK;
    if (table->row_count++ == 0)
        table->column_count = WEFT_MAX(table->column_count, count);
    if (count != table->column_count)
        return weft_fail(err, WEFT_BAD_INPUT, "expected %d numbers, got %d", table->column_count, count);
    return WEFT_OK;
}

typedef struct {
    FILE *file;
    char *line;
} reader;

static void release_reader(void *holder)
{
    const reader *from = holder;
    free(from->line);
    if (from->file)
        fclose(from->file);
}

weft_status weft_table_read(weft_arena *arena, const char *path, int fewest_columns, weft_table *out,
                            weft_error *err)
{
    *out = (weft_table){.column_count = fewest_columns};
    reader *from = WEFT_HOLDER(arena, reader, release_reader);
    FILE *file = from->file = fopen(path, "r");
    if (!file)
        return weft_fail(err, WEFT_BAD_INPUT, "cannot open: %s", strerror(errno));
    size_t capacity = 0;
    long number = 0;
    weft_status status = WEFT_OK;
    for (ssize_t length; status == WEFT_OK && (length = getline(&from->line, &capacity, file)) > 0;) {
        const char *line = from->line;
        number++;
        if (strlen(line) != (size_t)length)
            status = weft_fail(err, WEFT_BAD_INPUT, "expected text, got a NUL byte");
        else if (line[length - 1] != '\n') /* a number that lost its exponent would pass for another */
            status = weft_fail(err, WEFT_BAD_INPUT, "the file ends within the line");
        else if (number > 1)
            status = read_row(arena, line, out, err);
    }
    if (status != WEFT_OK)
        weft_error_prefix(err, "line %ld: ", number);
    else if (ferror(file))
        status = weft_fail(err, WEFT_BAD_INPUT, "cannot read: %s", strerror(errno));
    else if (number == 0)
        status = weft_fail(err, WEFT_BAD_INPUT, "line 1: expected titles, but the file is empty");
    return status;
}

double weft_table_cell(const weft_table *table, int row, int column)
{
    return table->cells.items[row * table->column_count + column];
}
