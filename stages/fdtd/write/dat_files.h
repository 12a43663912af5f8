/* The probes' tables of result.h5, formatted as semba-fdtd's *.dat files. */
#ifndef WEFT_FDTD_DAT_FILES_H
#define WEFT_FDTD_DAT_FILES_H

#include "stages/fdtd/model.h"

/* `real` is the precision of the run, which decides how many digits are worth writing. */
weft_status weft_fdtd_write_dat_files(const fdtd_model *model, weft_type real, const char *result_path,
                                      weft_output *output, weft_error *err);

#endif
