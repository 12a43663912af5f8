#include "cli/history/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "bench/history/labels.h"
#include "bench/import/csv_rows.h"
#include "bench/store/batch.h"
#include "cli/flags.h"

weft_status weft_cli_format_parse(const char *value, weft_cli_format *out, weft_error *err)
{
    int format = (int)*out;
    WEFT_TRY(
        weft_cli_choice("--format", value, (const char *[]){"table", "json", "csv", NULL}, &format, err));
    *out = (weft_cli_format)format;
    return WEFT_OK;
}

void weft_cli_text_print(const char *text, FILE *to)
{
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == 0x7f)
            fprintf(to, "\\x%02x", *text);
        else
            fputc(*text, to);
    }
}

static const char *column_name(const char *column)
{
    return column + (*column && strchr("?~-=", *column));
}

static void print_exactly(const json_t *number, FILE *to)
{
    if (json_is_integer(number)) {
        fprintf(to, "%" JSON_INTEGER_FORMAT, json_integer_value(number));
        return;
    }
    char text[WEFT_NUMBER_SIZE];
    weft_write_number(json_real_value(number), text);
    fputs(text, to);
}

/* "update_e (slower, x1.31), probes (added)" */
static void print_kernels(const json_t *kernels, FILE *to)
{
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        fputs(i ? ", " : "", to);
        weft_cli_text_print(weft_text_at(kernel, "name"), to);
        fprintf(to, " (%s", weft_text_at(kernel, "verdict"));
        if (weft_number_at(kernel, "ratio") > 0)
            fprintf(to, ", x%.2f", weft_number_at(kernel, "ratio"));
        fputc(')', to);
    }
}

/* The caller frees the text. NULL when out of memory. */
static char *render(const json_t *value, const char *column)
{
    char *text = NULL;
    size_t size = 0;
    FILE *to = open_memstream(&text, &size);
    if (!to)
        return NULL;
    const bool is_exact = *column == '=';
    const bool is_revision = !is_exact && (strcmp(column_name(column), "revision") == 0 ||
                                           strcmp(column_name(column), "baseline") == 0);
    const double number = json_number_value(value);
    if (json_is_string(value))
        weft_cli_text_print(
            is_revision ? weft_revision_label(json_string_value(value)).text : json_string_value(value), to);
    else if (json_is_integer(value) || (json_is_real(value) && is_exact))
        print_exactly(value, to);
    else if (json_is_real(value))
        fprintf(to, fabs(number) >= 9999.5 && fabs(number) < 1e7 ? "%.0f" : "%.4g", number);
    else if (json_is_array(value))
        print_kernels(value, to);
    else if (json_is_true(value))
        fputs("yes", to);
    fclose(to);
    return text;
}

static int width_of(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += ((unsigned char)*text & 0xc0) != 0x80;
    return width;
}

typedef struct {
    char **cells; /* the header's first */
    int width;    /* 0 for a column that is left out */
    bool is_numeric;
} table_column;

static bool lay_out(const json_t *rows, const char *name, table_column *column)
{
    column->cells = calloc(json_array_size(rows) + 1, sizeof *column->cells);
    if (!column->cells)
        return false;
    column->cells[0] = strdup(column_name(name));
    if (!column->cells[0])
        return false;
    bool varies = false, is_empty = true;
    int width = width_of(column->cells[0]);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *value = json_object_get(json_array_get(rows, i), column_name(name));
        const char *cell = column->cells[i + 1] = render(value, name);
        if (!cell)
            return false;
        width = width_of(cell) > width ? width_of(cell) : width;
        column->is_numeric |= json_is_number(value);
        varies |= strcmp(cell, column->cells[1]) != 0;
        is_empty &= !*cell;
    }
    column->width = *name == '-' || (*name == '?' && !varies) || (*name == '~' && is_empty) ? 0 : width;
    return true;
}

static void print_line(const table_column *columns, size_t count, size_t line, FILE *to)
{
    int blanks = 0; /* owed, so that no line ends in one */
    for (size_t k = 0; k < count; k++) {
        const char *cell = columns[k].cells[line];
        if (columns[k].width == 0 || !cell)
            continue;
        const int padding = columns[k].width - width_of(cell);
        blanks += columns[k].is_numeric ? padding : 0;
        if (*cell) {
            fprintf(to, "%*s%s", blanks, "", cell);
            blanks = 0;
        }
        blanks += 2 + (columns[k].is_numeric ? 0 : padding);
    }
    fputc('\n', to);
}

static weft_status print_table(const json_t *rows, const char *const *names, FILE *to, weft_error *err)
{
    size_t count = 0;
    while (names[count])
        count++;
    table_column *columns = calloc(count + 1, sizeof *columns);
    if (!columns)
        return weft_fail_memory(err);
    bool is_whole = true;
    for (size_t k = 0; is_whole && k < count; k++)
        is_whole = lay_out(rows, names[k], &columns[k]);
    for (size_t line = 0; is_whole && json_array_size(rows) > 0 && line <= json_array_size(rows); line++)
        print_line(columns, count, line, to);
    for (size_t k = 0; k < count; k++) {
        for (size_t line = 0; columns[k].cells && line <= json_array_size(rows); line++)
            free(columns[k].cells[line]);
        free(columns[k].cells);
    }
    free(columns);
    return is_whole ? WEFT_OK : weft_fail_memory(err);
}

static weft_status print_csv_field(const json_t *value, FILE *to, weft_error *err)
{
    if (json_is_string(value)) {
        weft_csv_write_text(json_string_value(value), to);
    } else if (json_is_number(value)) {
        print_exactly(value, to);
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "true" : "false", to);
    } else if (json_is_array(value)) {
        char *text = render(value, "");
        if (!text)
            return weft_fail_memory(err);
        weft_csv_write_text(text, to);
        free(text);
    }
    return WEFT_OK;
}

static weft_status print_csv(const json_t *rows, const char *const *columns, FILE *to, weft_error *err)
{
    for (size_t k = 0; columns[k]; k++) {
        weft_csv_write_text(column_name(columns[k]), to);
        fputc(columns[k + 1] ? ',' : '\n', to);
    }
    for (size_t i = 0; i < json_array_size(rows); i++)
        for (size_t k = 0; columns[k]; k++) {
            WEFT_TRY(
                print_csv_field(json_object_get(json_array_get(rows, i), column_name(columns[k])), to, err));
            fputc(columns[k + 1] ? ',' : '\n', to);
        }
    return WEFT_OK;
}

static weft_status print_json(const json_t *rows, const char *const *columns, FILE *to, weft_error *err)
{
    int failed = 0;
    fputc('[', to);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        fputs(i ? ",\n {" : "{", to);
        for (size_t k = 0; columns[k]; k++) {
            json_t *key = json_string_nocheck(column_name(columns[k]));
            const json_t *value = json_object_get(json_array_get(rows, i), column_name(columns[k]));
            fputs(k ? ", " : "", to);
            failed |= json_dumpf(key, to, JSON_ENCODE_ANY);
            json_decref(key);
            fputs(": ", to);
            if (json_is_number(value))
                print_exactly(value, to);
            else
                failed |=
                    json_dumpf(value ? value : json_null(), to, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        }
        fputc('}', to);
    }
    fputs("]\n", to);
    return failed && !ferror(to) ? weft_fail_memory(err) : WEFT_OK;
}

weft_status weft_cli_rows_print(const json_t *rows, const char *const *columns, weft_cli_format format,
                                FILE *to, weft_error *err)
{
    if (format == WEFT_CLI_TABLE)
        return print_table(rows, columns, to, err);
    if (format == WEFT_CLI_CSV)
        return print_csv(rows, columns, to, err);
    return print_json(rows, columns, to, err);
}
