/* Reads other tools' results, and other histories, into a batch. A message names the file and the line. */
#ifndef WEFT_BENCH_IMPORT_H
#define WEFT_BENCH_IMPORT_H

#include "bench/store/batch.h"

typedef struct {
    const char *revision; /* for formats that name none; NULL for the file's name */
    const char *machine;  /* overrides the file's; may be NULL */
} weft_import_options;

/* Google Benchmark JSON, hyperfine JSON or CSV, told by the content. */
weft_status weft_import_file(const char *path, const weft_import_options *options, weft_batch *batch,
                             weft_error *err);
/* What weft_store_export wrote, or a history file itself. */
weft_status weft_import_history(const char *path, weft_batch *batch, weft_error *err);

#endif
