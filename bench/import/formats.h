/* What the readers of each format share. */
#ifndef WEFT_BENCH_FORMATS_H
#define WEFT_BENCH_FORMATS_H

#include "bench/import/import.h"
#include "weft/json.h"

typedef struct {
    const char *path;
    char *text;
    weft_batch_entry defaults; /* the revision, machine and date of results that state none */
    bool machine_is_given;
    weft_batch *batch;
} weft_source;

/* Changes the text. */
weft_status weft_read_csv(const weft_source *source, weft_error *err);
weft_status weft_read_gbench(const weft_source *source, const weft_json *root, weft_error *err);
weft_status weft_read_hyperfine(const weft_source *source, const weft_json *root, weft_error *err);
weft_status weft_read_export(const weft_source *source, const weft_json *root, weft_error *err);

/* "file: line 12: results[0].times[3]: ...", for a value that is wrong or absent. */
void weft_source_error(const weft_source *source, const weft_json *at, weft_error *err, const char *format,
                       ...) WEFT_PRINTF(4, 5);
#define weft_source_fail(source, at, err, ...) \
    (weft_source_error((source), (at), (err), __VA_ARGS__), WEFT_BAD_INPUT)

/* Each reads the member `key` of an object. */
weft_status weft_source_text(const weft_source *source, const weft_json *object, const char *key,
                             const char **out, weft_error *err);
weft_status weft_source_number(const weft_source *source, const weft_json *object, const char *key,
                               double *out, weft_error *err);
weft_status weft_source_list(const weft_source *source, const weft_json *object, const char *key,
                             weft_json *out, weft_error *err);

#endif
