#include "fdtd_testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/merged_json.h"

char fdtd_notices[4096];

static const char base_case[] =
    "{'general': {'numberOfSteps': 100, 'timeStep': 1e-11},"
    " 'boundary': {'all': {'type': 'pec'}},"
    " 'mesh': {'grid': {'numberOfCells': [10, 10, 10], 'steps': {'x': [0.01], 'y': [0.01], 'z': [0.01]}},"
    "  'coordinates': [{'id': 1, 'relativePosition': [4, 4, 4]}, {'id': 2, 'relativePosition': [4, 4, 7]}],"
    "  'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[5, 5, 4], [5, 5, 6]]]},"
    "   {'id': 2, 'type': 'node', 'coordinateIds': [1]},"
    "   {'id': 3, 'type': 'cell', 'intervals': [[[2, 2, 2], [9, 9, 9]]]},"
    "   {'id': 4, 'type': 'polyline', 'coordinateIds': [1, 2]}]}}";

double fdtd_pulse(double time)
{
    return exp(-pow((time - 4e-10) / 1e-10, 2));
}

void fdtd_write_case(const char *changes, ...)
{
    char *text;
    va_list values;
    va_start(values, changes);
    assert_true(vasprintf(&text, changes, values) >= 0);
    va_end(values);
    write_merged_json("case.fdtd.json", base_case, text);
    free(text);

    FILE *pulse = fopen("pulse.exc", "w");
    assert_non_null(pulse);
    for (int row = 0; row < 500; row++)
        fprintf(pulse, "%.9e %.9e\n", row * 2e-12, fdtd_pulse(row * 2e-12));
    assert_int_equal(fclose(pulse), 0);
}

static void keep_notice(void *listener, const char *message)
{
    (void)listener;
    const size_t used = strlen(fdtd_notices);
    snprintf(fdtd_notices + used, sizeof fdtd_notices - used, "%s\n", message);
}

static weft_status try_lowering(weft_case **lowered, weft_error *err)
{
    fdtd_notices[0] = '\0';
    const weft_case_options options = {.real = WEFT_F32, .notify = keep_notice};
    return weft_case_create("case.fdtd.json", &options, lowered, err);
}

weft_case *fdtd_lower(void)
{
    weft_case *lowered = NULL;
    weft_error err;
    assert_ok(try_lowering(&lowered, &err), &err);
    return lowered;
}

void fdtd_run(void)
{
    assert_succeeds(run_weft("run", "case.fdtd.json", "--out", "out"));
}

static void parse_row(const char *line, double row[6])
{
    int count = 0;
    for (char *end; *line && count < 6; line = end) {
        row[count++] = strtod(line, &end);
        assert_true(end > line);
    }
}

fdtd_dat fdtd_read_dat(const char *name, ...)
{
    char middle[200], path[256];
    va_list values;
    va_start(values, name);
    vsnprintf(middle, sizeof middle, name, values);
    va_end(values);
    snprintf(path, sizeof path, "out/case.fdtd_%s.dat", middle);

    char *text = scratch_read(path), *rest = text;
    fdtd_dat dat = {.at = calloc(strlen(text) / 20 + 1, sizeof *dat.at)};
    assert_non_null(dat.at);
    snprintf(dat.header, sizeof dat.header, "%s", strsep(&rest, "\n"));
    while (rest && *rest)
        parse_row(strsep(&rest, "\n"), dat.at[dat.rows++]);
    free(text);
    return dat;
}

double fdtd_peak(const fdtd_dat *dat, int column, double from, double to)
{
    double peak = 0;
    int within = 0;
    for (int row = 0; row < dat->rows; row++) {
        assert_true(isfinite(dat->at[row][column]));
        if (dat->at[row][0] < from || dat->at[row][0] > to)
            continue;
        within++;
        if (fabs(dat->at[row][column]) > fabs(peak))
            peak = dat->at[row][column];
    }
    assert_true(within > 0);
    return peak;
}

void fdtd_expect_refusal(const char *place, const char *cause)
{
    weft_case *lowered = NULL;
    weft_error err;
    assert_int_equal(try_lowering(&lowered, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, "case.fdtd.json: ");
    assert_contains(err.message, place);
    assert_contains(err.message, cause);
}
