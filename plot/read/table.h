/* A text file of one line of titles, then rows of numbers between blanks. */
#ifndef WEFT_PLOT_READ_TABLE_H
#define WEFT_PLOT_READ_TABLE_H

#include "base/arena.h"

typedef struct {
    int column_count, row_count;
    WEFT_LIST(double) cells;
} weft_table;

/* Every row must have as many numbers as the first, and at least `fewest_columns`, which is also the width of
 * a table without rows. Messages do not name the file. */
weft_status weft_table_read(weft_arena *arena, const char *path, int fewest_columns, weft_table *out,
                            weft_error *err);
double weft_table_cell(const weft_table *table, int row, int column);

#endif
