#include "stages/fdtd/write/dat_files.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"

typedef enum { TIME, SPECTRUM, NORMALIZATION, TRANSFER } file_kind;

static const struct {
    const char *ending;  /* of the file's name */
    const char *dataset; /* of its datasets' names */
} kinds[] = {
    [TIME] = {".dat", ""},
    [SPECTRUM] = {"_df.dat", "_spectrum"},
    [NORMALIZATION] = {"_normalization_df.dat", "_normalization"},
    [TRANSFER] = {"_tr.dat", "_transfer"},
};

typedef struct {
    const fdtd_model *model;
    const char *result_path;
    weft_output *output;
    int decimals;
    weft_error *err;
} dat_writer;

/* What one kind of file holds, for all the traces of a probe. */
typedef struct {
    const fdtd_probe *probe;
    file_kind kind;
    int column_count;
    weft_array columns[FDTD_MOST_COLUMNS][2]; /* real and imaginary parts, each [trace, row] */
} dat_tables;

static weft_status load_tables(const dat_writer *writer, dat_tables *tables)
{
    const fdtd_probe *probe = tables->probe;
    const bool is_complex = tables->kind != TIME;
    for (int column = 0; column < tables->column_count; column++)
        for (int part = 0; part <= is_complex; part++) {
            weft_array *array = &tables->columns[column][part];
            *array = (weft_array){.type = WEFT_F64, .rank = 2};
            array->shape[0] = tables->kind == NORMALIZATION ? 1 : (int64_t)probe->trace_count;
            array->shape[1] = is_complex ? (int64_t)probe->frequency_count : writer->model->steps;

            char *source;
            if (asprintf(&source, "%s:/%s%s%s%s", writer->result_path, probe->dataset,
                         weft_fdtd_probe_columns(probe).suffixes[column], kinds[tables->kind].dataset,
                         (const char *[]){"", "_re", "_im"}[is_complex + part]) < 0)
                return weft_fail(writer->err, WEFT_NO_MEMORY, "out of memory");
            const weft_status status = weft_array_load(source, array, writer->err);
            free(source);
            WEFT_TRY(status);
        }
    return WEFT_OK;
}

static double value_at(const dat_tables *tables, int column, int part, size_t trace, int64_t row)
{
    const weft_array *array = &tables->columns[column][part];
    return ((const double *)array->data)[(array->shape[0] > 1 ? (int64_t)trace : 0) * array->shape[1] + row];
}

static void print_series(const dat_writer *writer, const dat_tables *tables, size_t trace, FILE *file)
{
    const fdtd_probe *probe = tables->probe;
    const double dt = writer->model->dt, lag = probe->field == FDTD_H ? dt / 2 : 0;
    fprintf(file, "t %s.dat%s\n", probe->traces[trace].file_stem, weft_fdtd_probe_columns(probe).titles);
    for (int64_t n = 0; n < writer->model->steps; n += probe->window.stride) {
        const double time = (double)n * dt, tested = time + lag;
        if (tested < probe->window.first || tested > probe->window.last)
            continue;
        fprintf(file, "%.12e", time);
        for (int column = 0; column < tables->column_count; column++)
            fprintf(file, " % .*e", writer->decimals, value_at(tables, column, 0, trace, n));
        fputc('\n', file);
    }
}

/* The columns are titled by the words of the time file's header, so a name with blanks is cut. */
static void print_spectrum_header(const dat_writer *writer, const dat_tables *tables, size_t trace,
                                  FILE *file)
{
    if (tables->kind == NORMALIZATION) {
        fputs("Freq Mod_Normalization_data Phase_Normalization_data\n", file);
        return;
    }
    char words[2 * NAME_MAX];
    snprintf(words, sizeof words, "%s.dat%s", tables->probe->traces[trace].file_stem,
             weft_fdtd_probe_columns(tables->probe).titles);
    fprintf(file, "f_at_%.16E", (double)(writer->model->steps - 1) * writer->model->dt);
    char *rest = NULL;
    for (int column = 0; column < tables->column_count; column++) {
        const char *word = strtok_r(column ? NULL : words, " ", &rest);
        fprintf(file, " %s_Mod %s_Phase", word, word);
    }
    const bool names_units = tables->kind == TRANSFER && tables->probe->is_logarithmic;
    fputs(names_units ? "_(In_dB_(20_log10)_and_radians)\n" : "\n", file);
}

static void print_spectrum(const dat_writer *writer, const dat_tables *tables, size_t trace, FILE *file)
{
    print_spectrum_header(writer, tables, trace, file);
    for (int64_t row = 0; row < (int64_t)tables->probe->frequency_count; row++) {
        fprintf(file, "%.12e", tables->probe->frequencies[row]);
        for (int column = 0; column < tables->column_count; column++) {
            const double re = value_at(tables, column, 0, trace, row),
                         im = value_at(tables, column, 1, trace, row);
            const double size = hypot(re, im);
            fprintf(file, " % .*e % .*e", writer->decimals,
                    tables->kind == TRANSFER ? 20 * log10(fmax(size, 1e-30)) : size, writer->decimals,
                    atan2(im, re));
        }
        fputc('\n', file);
    }
}

static weft_status write_file(const dat_writer *writer, const dat_tables *tables, size_t trace)
{
    char name[2 * NAME_MAX];
    snprintf(name, sizeof name, "%s%s", tables->probe->traces[trace].file_stem, kinds[tables->kind].ending);
    const char *path;
    WEFT_TRY(weft_output_stage(writer->output, name, &path, writer->err));
    FILE *file;
    WEFT_TRY(weft_file_create(path, &file, writer->err));
    (tables->kind == TIME ? print_series : print_spectrum)(writer, tables, trace, file);
    return weft_file_finish(file, name, writer->err);
}

static weft_status write_files(const dat_writer *writer, const fdtd_probe *probe, file_kind kind)
{
    dat_tables tables = {
        .probe = probe,
        .kind = kind,
        .column_count = kind == NORMALIZATION ? 1 : weft_fdtd_probe_columns(probe).count,
    };
    weft_status status = load_tables(writer, &tables);
    for (size_t trace = 0; trace < probe->trace_count && status == WEFT_OK; trace++)
        status = write_file(writer, &tables, trace);
    for (int column = 0; column < tables.column_count; column++)
        for (int part = 0; part < 2; part++)
            weft_array_release(&tables.columns[column][part]);
    return status;
}

weft_status weft_fdtd_write_dat_files(const fdtd_model *model, weft_type real, const char *result_path,
                                      weft_output *output, weft_error *err)
{
    const int digits = real == WEFT_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    const dat_writer writer = {model, result_path, output, digits - 1, err};
    for (const fdtd_probe *probe = model->probes; probe < model->probes + model->probe_count; probe++) {
        const file_kind last = probe->has_transfer ? TRANSFER : probe->frequencies ? SPECTRUM : TIME;
        for (file_kind kind = TIME; kind <= last; kind++)
            WEFT_TRY(write_files(&writer, probe, kind));
    }
    return WEFT_OK;
}
