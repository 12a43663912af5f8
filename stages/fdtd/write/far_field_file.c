/* A far field's table, with a row for each frequency, theta and phi. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "stages/fdtd/far_field.h"

enum { THETA_RE, THETA_IM, PHI_RE, PHI_IM, RCS_ARITHMETIC, RCS_GEOMETRIC, COLUMNS };

static weft_status load_columns(const fdtd_far_field *far, const char *result_path,
                                weft_array columns[COLUMNS], weft_error *err)
{
    static const char *const names[] = {"e_theta_re", "e_theta_im",     "e_phi_re",
                                        "e_phi_im",   "rcs_arithmetic", "rcs"};
    for (int column = 0; column < COLUMNS; column++) {
        columns[column] = (weft_array){
            .type = WEFT_F64,
            .rank = 3,
            .shape = {(int64_t)far->frequencies.count, (int64_t)far->theta.count, (int64_t)far->phi.count}};
        char *source;
        if (asprintf(&source, "%s:/%s_%s", result_path, far->dataset, names[column]) < 0)
            return weft_fail(err, WEFT_NO_MEMORY, "out of memory");
        const weft_status status = weft_array_load(source, &columns[column], err);
        free(source);
        WEFT_TRY(status);
    }
    return WEFT_OK;
}

static void print_rows(const fdtd_far_field *far, const weft_array columns[COLUMNS], int decimals, FILE *file)
{
    const size_t directions = far->theta.count * far->phi.count;
    for (size_t row = 0; row < far->frequencies.count * directions; row++) {
        double at[COLUMNS];
        for (int column = 0; column < COLUMNS; column++)
            at[column] = ((const double *)columns[column].data)[row];
        const double values[] = {
            hypot(at[THETA_RE], at[THETA_IM]),
            atan2(at[THETA_IM], at[THETA_RE]),
            hypot(at[PHI_RE], at[PHI_IM]),
            atan2(at[PHI_IM], at[PHI_RE]),
            at[RCS_ARITHMETIC],
            at[RCS_GEOMETRIC],
        };
        fprintf(file, "%.12e % .8e % .8e", far->frequencies.values[row / directions],
                far->theta.values[row % directions / far->phi.count], far->phi.values[row % far->phi.count]);
        for (size_t i = 0; i < WEFT_COUNT(values); i++)
            fprintf(file, " % .*e", decimals, values[i]);
        fputc('\n', file);
    }
}

static weft_status write_table(const fdtd_far_field *far, const weft_array columns[COLUMNS], double duration,
                               weft_type real, weft_output *output, weft_error *err)
{
    char name[sizeof far->file_stem + sizeof ".dat"];
    snprintf(name, sizeof name, "%s.dat", far->file_stem);
    const char *path;
    WEFT_TRY(weft_output_stage(output, name, &path, err));
    FILE *file;
    WEFT_TRY(weft_file_create(path, &file, err));
    fprintf(file, "f_at_%.16E Theta Phi Etheta_mod Etheta_phase Ephi_mod Ephi_phase RCS(ARIT) RCS(GEOM)\n",
            duration);
    print_rows(far, columns, (real == WEFT_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG) - 1, file);
    return weft_file_finish(file, name, err);
}

weft_status weft_fdtd_write_far_field(const fdtd_far_field *far, double duration, weft_type real,
                                      const char *result_path, weft_output *output, weft_error *err)
{
    weft_array columns[COLUMNS] = {0};
    weft_status status = load_columns(far, result_path, columns, err);
    if (status == WEFT_OK)
        status = write_table(far, columns, duration, real, output, err);
    for (int column = 0; column < COLUMNS; column++)
        weft_array_release(&columns[column]);
    return status;
}
