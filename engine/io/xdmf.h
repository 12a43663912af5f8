/* Describes the frames of a result file in XDMF, which is how viewers find them. */
#ifndef WEFT_IO_XDMF_H
#define WEFT_IO_XDMF_H

#include "weft/array.h"

/* The buffers of a closed result file that have 1 to 3 axes, a cell and a frame. */
typedef struct weft_xdmf weft_xdmf;

/* *out is NULL if the file has no such buffer, since readers refuse a description without a grid. */
weft_status weft_xdmf_create(const char *result_path, weft_xdmf **out, weft_error *err);
/* `result_name` is what the result file will be called, in the description's folder. It is written as it is,
 * so it must have no : or | and nothing that XML escapes. */
weft_status weft_xdmf_save(const weft_xdmf *xdmf, const char *path, const char *result_name, weft_error *err);
/* Accepts NULL. */
void weft_xdmf_destroy(weft_xdmf *xdmf);

#endif
