/* A table of the power spectrum, in the text layout of CAMB and CLASS. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "stages/cosmo/linear_power.h"
#include "stages/text_rows.h"

enum { LARGEST_FILE = 64 << 20 };

static bool take_column(const char **text, double *out)
{
    *text += strspn(*text, " \t");
    return weft_read_number(text, out) && isfinite(*out) && strchr(" \t#", **text);
}

static weft_status add_row(void *state, const char *line, size_t line_number, weft_error *err)
{
    (void)line_number;
    cosmo_power *power = state;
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
    WEFT_TRY(weft_text_read_rows(path, text, add_row, power, err));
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
