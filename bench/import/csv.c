/* A table with a sample in each row. Rows that differ only in their value make one result. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "bench/history/labels.h"
#include "bench/import/csv_rows.h"
#include "bench/import/formats.h"

enum { BENCHMARK, REVISION, DATE, VALUE, UNIT, REQUIRED, MACHINE = REQUIRED, DEVICE, SETTINGS, COLUMNS };
static const char *const column_names[COLUMNS] = {"benchmark", "revision", "date",   "value",
                                                  "unit",      "machine",  "device", "settings"};

enum { MOST_TITLE_LINES = 20 };

typedef struct {
    const weft_source *source;
    weft_csv csv;
    int places[COLUMNS]; /* -1 for an absent column */
    size_t width;        /* of the header */
    json_t *results;     /* a row's other fields -> the place of their result in the batch */
    /* The first line with each kind of value, or 0. */
    size_t point_line, comma_line, sure_comma_line;
} table;

#define fail_row(t, err, format, ...) \
    weft_fail((err), WEFT_BAD_INPUT, "%s: line %zu: " format, (t)->source->path, (t)->csv.line, __VA_ARGS__)

/* Returns how many of the required columns the row names, or -1 if it names a column twice. */
static int place_columns(table *t)
{
    int found = 0;
    for (int column = 0; column < COLUMNS; column++) {
        t->places[column] = -1;
        for (size_t i = 0; i < t->csv.count; i++) {
            if (strcasecmp(t->csv.fields[i], column_names[column]) != 0)
                continue;
            if (t->places[column] >= 0)
                return -1;
            t->places[column] = (int)i;
            found += column < REQUIRED;
        }
    }
    return found;
}

/* The header is the first line that names columns, and the first separator in it is the file's. */
static weft_status read_header(table *t, weft_error *err)
{
    while (*t->csv.next && t->csv.next_line <= MOST_TITLE_LINES) {
        const char mark = t->csv.next[strcspn(t->csv.next, ",;\t|\r\n")];
        t->csv.separator = ',';
        if (mark == ';' || mark == '\t' || mark == '|')
            t->csv.separator = mark;
        if (weft_csv_read_row(&t->csv))
            break;
        const int found = place_columns(t);
        if (found < 0)
            return fail_row(t, err, "%s", "the header names a column twice");
        t->width = t->csv.count;
        if (found == REQUIRED)
            return WEFT_OK;
        for (int column = 0; found > 1 && column < REQUIRED; column++)
            if (t->places[column] < 0)
                return fail_row(t, err, "the header has no column \"%s\"", column_names[column]);
    }
    return weft_fail(err, WEFT_BAD_INPUT,
                     "%s: line 1: expected JSON, or the header benchmark,revision,date,value,unit",
                     t->source->path);
}

static const char *field(const table *t, int column)
{
    return t->places[column] >= 0 && (size_t)t->places[column] < t->csv.width
               ? t->csv.fields[t->places[column]]
               : "";
}

static bool could_be_thousands(const char *text, const char *comma)
{
    const char *digits = text + strspn(text, "+-");
    return *digits != '0' && comma - digits <= 3 && strlen(comma + 1) == 3 &&
           strspn(comma + 1, "0123456789") == 3;
}

static weft_status read_value(table *t, double *value, weft_error *err)
{
    const char *text = field(t, VALUE);
    char plain[128];
    snprintf(plain, sizeof plain, "%s", text);
    char *comma = strchr(plain, ','), *end = NULL;
    if (comma && !t->comma_line)
        t->comma_line = t->csv.line;
    if (comma && !t->sure_comma_line && !could_be_thousands(plain, comma))
        t->sure_comma_line = t->csv.line;
    if (strchr(plain, '.') && !t->point_line)
        t->point_line = t->csv.line;
    if (comma)
        *comma = '.';
    *value = strtod(plain, &end);
    if (*end || plain[strspn(plain, "0123456789.eE+-")] || strlen(text) >= sizeof plain || !isfinite(*value))
        return fail_row(t, err, "value: expected a number, or nothing for a missing result, got \"%s\"",
                        text);
    return WEFT_OK;
}

/* A comma is the decimal mark only in a file where it can be nothing else. */
static weft_status vet_decimal_marks(table *t, weft_error *err)
{
    t->csv.line = t->comma_line;
    if (t->comma_line && t->point_line)
        return fail_row(t, err,
                        "value: it has a comma, and that of line %zu a point; write one decimal mark and no "
                        "thousands separator",
                        t->point_line);
    if (t->comma_line && !t->sure_comma_line)
        return fail_row(t, err, "value: %s",
                        "the comma may mark decimals or thousands; write a decimal point and no separator");
    return WEFT_OK;
}

/* The place of the row's result in the batch. A missing value is a result of its own. */
static weft_status find_result(table *t, const weft_batch_entry *result, bool is_missing, size_t *index,
                               weft_error *err)
{
    const weft_series_key *key = &result->key;
    char *identity = NULL;
    if (asprintf(&identity, "%d %.3f\x1f%s\x1f%s\x1f%s\x1f%s\x1f%s\x1f%s", is_missing, result->measured_at,
                 key->benchmark, result->revision, key->unit, key->machine, key->device, key->settings) < 0)
        return weft_fail_memory(err);
    const json_t *place = json_object_get(t->results, identity);
    *index = place ? (size_t)json_integer_value(place) : t->source->batch->count;
    weft_status status = WEFT_OK;
    errno = 0;
    if (!place && json_object_set_new(t->results, identity, json_integer((json_int_t)*index)) != 0)
        status = errno == ENOMEM ? weft_fail_memory(err)
                                 : fail_row(t, err, "%s", "not UTF-8 text; save the file as UTF-8");
    else if (!place)
        status = weft_batch_add(t->source->batch, result, err);
    free(identity);
    return status;
}

static weft_status read_row(table *t, weft_error *err)
{
    if (t->csv.count > t->width || t->csv.width < t->width)
        return fail_row(t, err, "expected %zu fields, got %zu", t->width,
                        t->csv.count > t->width ? t->csv.count : t->csv.width);
    for (int column = BENCHMARK; column <= DATE; column++)
        if (!*field(t, column))
            return fail_row(t, err, "%s: empty", column_names[column]);
    weft_batch_entry result = {.key = {.benchmark = weft_csv_unguard(field(t, BENCHMARK)),
                                       .settings = weft_csv_unguard(field(t, SETTINGS)),
                                       .machine = t->source->machine_is_given
                                                      ? t->source->defaults.key.machine
                                                      : weft_csv_unguard(field(t, MACHINE)),
                                       .device = weft_csv_unguard(field(t, DEVICE)),
                                       .unit = weft_csv_unguard(field(t, UNIT))},
                               .revision = weft_csv_unguard(field(t, REVISION)),
                               .source = "csv"};
    if (!weft_date_parse(field(t, DATE), &result.measured_at))
        return fail_row(t, err,
                        "date: expected a form such as 2026-03-01 or 2026-03-01T12:00:00Z, got \"%s\"",
                        field(t, DATE));
    const bool is_missing = !*field(t, VALUE);
    double value = 0;
    if (!is_missing)
        WEFT_TRY(read_value(t, &value, err));
    size_t index = 0;
    WEFT_TRY(find_result(t, &result, is_missing, &index, err));
    return is_missing
               ? WEFT_OK
               : weft_metrics_append(t->source->batch->results[index].metrics, WEFT_METRIC_VALUE, value, err);
}

/* Blank rows, comments, and the header again where files were joined. */
static bool holds_no_result(const table *t)
{
    return t->csv.count == 0 || (t->csv.count == 1 && t->csv.fields[0][0] == '#') ||
           (strcasecmp(field(t, VALUE), "value") == 0 && strcasecmp(field(t, DATE), "date") == 0 &&
            strcasecmp(field(t, BENCHMARK), "benchmark") == 0 && strcasecmp(field(t, UNIT), "unit") == 0);
}

/* A missing result that names no unit belongs with its benchmark's other rows. */
static weft_status lend_units(weft_batch *batch, size_t first, weft_error *err)
{
    json_t *lenders = json_object();
    int failed = 0;
    for (size_t i = first; i < batch->count; i++)
        if (*batch->results[i].key.unit && !json_object_get(lenders, batch->results[i].key.benchmark))
            failed |=
                json_object_set_new(lenders, batch->results[i].key.benchmark, json_integer((json_int_t)i));
    for (size_t i = first; i < batch->count; i++) {
        weft_batch_entry *result = &batch->results[i];
        const json_t *lender = json_object_get(lenders, result->key.benchmark);
        if (lender && !*result->key.unit && json_object_size(result->metrics) == 0)
            result->key.unit = batch->results[json_integer_value(lender)].key.unit;
    }
    json_decref(lenders);
    return failed ? weft_fail_memory(err) : WEFT_OK;
}

static weft_status read_table(table *t, weft_error *err)
{
    const size_t first = t->source->batch->count;
    WEFT_TRY(read_header(t, err));
    while (*t->csv.next) {
        const char *problem = weft_csv_read_row(&t->csv);
        if (problem)
            return fail_row(t, err, "%s", problem);
        if (!holds_no_result(t))
            WEFT_TRY(read_row(t, err));
    }
    WEFT_TRY(vet_decimal_marks(t, err));
    return lend_units(t->source->batch, first, err);
}

weft_status weft_read_csv(const weft_source *source, weft_error *err)
{
    table t = {.source = source, .csv = {.next = source->text, .next_line = 1}, .results = json_object()};
    const weft_status status = t.results ? read_table(&t, err) : weft_fail_memory(err);
    json_decref(t.results);
    return status;
}
