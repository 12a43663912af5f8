/* Whole text files. */
#ifndef WEFT_BASE_FILE_H
#define WEFT_BASE_FILE_H

#include <stddef.h>

#include "weft/status.h"

/* Reads a file of at most `limit` bytes, without its BOM. The caller frees *text, which ends in a NUL.
 * A missing file, a folder and a NUL byte are bad input. */
weft_status weft_file_read_text(const char *path, size_t limit, char **text, weft_error *err);

#endif
