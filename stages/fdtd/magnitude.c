#include "stages/fdtd/magnitude.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "stages/text_rows.h"

enum { LARGEST_FILE = 1 << 30 };

static const char blanks[] = " \t";

static bool parse_row(const char *line, fdtd_magnitude_row *row)
{
    if (!weft_read_number(&line, &row->time))
        return false;
    line += strspn(line, blanks);
    line += *line == ',';
    line += strspn(line, blanks);
    return weft_read_number(&line, &row->value) && line[strspn(line, blanks)] == '\0';
}

static weft_status add_row(void *state, const char *line, size_t line_number, weft_error *err)
{
    fdtd_magnitude *magnitude = state;
    fdtd_magnitude_row *row = &magnitude->rows[magnitude->count++];
    if (!parse_row(line, row))
        return weft_fail(err, WEFT_BAD_INPUT, "expected two numbers, a time and a value, got \"%.60s\"",
                         line);
    if (fabs(row->time) > FLT_MAX || fabs(row->value) > FLT_MAX)
        return weft_fail(err, WEFT_BAD_INPUT, "a number is larger than %g", FLT_MAX);
    if (fabs(row->value) > magnitude->peak)
        magnitude->peak = fabs(row->value);

    if (magnitude->count == 2) {
        /* In f32 like the time step, so that a file sampled at that step is read row by row. */
        magnitude->spacing = (float)(row->time - row[-1].time);
        if (!isnormal(magnitude->spacing) || magnitude->spacing < 0)
            return weft_fail(err, WEFT_BAD_INPUT, "times must increase, but %g follows %g", row->time,
                             row[-1].time);
    } else if (magnitude->count > 2 && !magnitude->uneven_line &&
               fabs((row->time - row[-1].time) / magnitude->spacing - 1) > 0.1) {
        magnitude->uneven_line = line_number;
    }
    return WEFT_OK;
}

static weft_status parse_rows(const char *path, char *text, fdtd_magnitude *magnitude, weft_error *err)
{
    const size_t lines = weft_text_line_count(text);
    magnitude->rows = calloc(lines, sizeof *magnitude->rows);
    if (!magnitude->rows)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate %zu rows", path, lines);

    WEFT_TRY(weft_text_read_rows(path, text, add_row, magnitude, err));
    if (magnitude->count < 2)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: too short: expected at least two rows, got %zu", path,
                         magnitude->count);
    return WEFT_OK;
}

weft_status weft_fdtd_magnitude_read(const char *path, fdtd_magnitude *magnitude, weft_error *err)
{
    char *text;
    WEFT_TRY(weft_file_read_text(path, LARGEST_FILE, &text, err));
    const weft_status status = parse_rows(path, text, magnitude, err);
    free(text);
    return status;
}

double weft_fdtd_magnitude_at(const fdtd_magnitude *magnitude, double time)
{
    const double position = time / magnitude->spacing;
    if (position >= (double)(magnitude->count - 1))
        return 0;
    const fdtd_magnitude_row *row = &magnitude->rows[(size_t)position];
    return row[0].value + (position - floor(position)) * (row[1].value - row[0].value);
}
