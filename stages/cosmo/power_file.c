/* A table of the power spectrum, in the text layout of CAMB and CLASS. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "stages/cosmo/linear_power.h"

enum { LARGEST_FILE = 64 << 20 };

static const char blanks[] = " \t";

/* Without its indent. *text is NULL after the last line. */
static const char *take_line(char **text)
{
    char *line = *text, *end = strpbrk(line, "\r\n");
    *text = end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
    if (end)
        *end = '\0';
    return line + strspn(line, blanks);
}

static bool take_column(const char **text, double *out)
{
    *text += strspn(*text, blanks);
    return weft_read_number(text, out) && isfinite(*out) && strchr(" \t#", **text);
}

static weft_status add_row(cosmo_power *power, const char *line, weft_error *err)
{
    const char *rest = line;
    double k, value;
    if (!take_column(&rest, &k) || !take_column(&rest, &value))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "expected k and P, two numbers with blanks between, got \"%.60s\"", line);
    if (k <= 0 || value <= 0)
        return weft_fail(err, WEFT_BAD_INPUT, "k and P must be above 0, got %g and %g", k, value);
    const double log_h = log(power->universe.h);
    const size_t row = power->rows++;
    power->log_k[row] = log(k) + log_h;
    power->log_power[row] = log(value) - 3 * log_h;
    if (row && power->log_k[row] <= power->log_k[row - 1])
        return weft_fail(err, WEFT_BAD_INPUT, "k must increase, but %g follows %g", k,
                         exp(power->log_k[row - 1] - log_h));
    return WEFT_OK;
}

static weft_status parse_rows(const char *path, char *text, cosmo_power *power, weft_error *err)
{
    const size_t most_rows = strlen(text) / strlen("1 1\n") + 1;
    power->log_k = calloc(most_rows, sizeof(double));
    power->log_power = calloc(most_rows, sizeof(double));
    if (!power->log_k || !power->log_power)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the table", path);
    for (size_t number = 1; text; number++) {
        const char *line = take_line(&text);
        if (*line && *line != '#' && add_row(power, line, err) != WEFT_OK) {
            weft_error_prefix(err, "%s, line %zu: ", path, number);
            return WEFT_BAD_INPUT;
        }
    }
    if (power->rows < 2)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: the table needs at least two rows, and has %zu", path,
                         power->rows);
    return WEFT_OK;
}

weft_status weft_cosmo_power_read(const char *path, const cosmo_universe *universe, cosmo_power *out,
                                  weft_error *err)
{
    *out = (cosmo_power){.universe = *universe, .amplitude = 1};
    char *text;
    WEFT_TRY(weft_file_read_text(path, LARGEST_FILE, &text, err));
    const weft_status status = parse_rows(path, text, out, err);
    free(text);
    return status;
}
