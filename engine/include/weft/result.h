/* A result file that a run has closed. */
#ifndef WEFT_RESULT_H
#define WEFT_RESULT_H

#include <stdbool.h>

#include "weft/status.h"

WEFT_API_BEGIN

/* Whether the file can be read and has a dataset that grows. */
bool weft_result_file_has_frames(const char *path);
/* Adds a dataset of one number to a group for each name. NULL ends the names. */
weft_status weft_result_file_add_numbers(const char *path, const char *group, const char *const *names,
                                         const double *values, weft_error *err);

/* The buffers of a result that have 1 to 3 axes, a cell and a frame, described in XDMF for viewers. */
typedef struct weft_xdmf weft_xdmf;

/* *out is NULL if the file has no such buffer, since readers refuse a description without a grid. */
weft_status weft_xdmf_create(const char *result_path, weft_xdmf **out, weft_error *err);
/* `result_name` is what the result file will be called, in the description's folder. It is written as it is,
 * so it must have no : or | and nothing that XML escapes. */
weft_status weft_xdmf_save(const weft_xdmf *xdmf, const char *path, const char *result_name, weft_error *err);
/* Accepts NULL. */
void weft_xdmf_destroy(weft_xdmf *xdmf);

WEFT_API_END

#endif
