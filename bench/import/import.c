#include "bench/import/import.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "bench/import/formats.h"
#include "bench/store/export.h"

static const size_t LARGEST_FILE = (size_t)2047 << 20;

/* Google Benchmark writes NaN and Infinity, which JSON lacks. Each becomes {}: no number, and no longer than
 * the word, so that positions stay. */
static void blank_non_finite(char *text)
{
    static const char *const words[] = {"-Infinity", "Infinity", "-NaN", "NaN", "-nan", "nan", "-inf", "inf"};
    for (bool quoted = false; *text; text++) {
        if (quoted && text[0] == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted && strchr("-INni", *text))
            for (size_t i = 0; i < WEFT_COUNT(words); i++)
                if (strncmp(text, words[i], strlen(words[i])) == 0) {
                    memset(text, ' ', strlen(words[i]));
                    text[0] = '{';
                    text[1] = '}';
                }
    }
}

static weft_status read_json(const weft_source *source, bool is_history, weft_error *err)
{
    blank_non_finite(source->text);
    json_t *value = NULL;
    WEFT_TRY(weft_json_parse(source->path, source->text, &value, err));
    const weft_json root = weft_json_root(value, source->path);
    weft_status status = WEFT_OK;
    if (is_history)
        status = weft_read_export(source, &root, err);
    else if (json_object_get(value, WEFT_EXPORT_KEY))
        status =
            weft_source_fail(source, &root, err, "this is an export of weft's own: use weft history merge");
    else if (json_object_get(value, "benchmarks"))
        status = weft_read_gbench(source, &root, err);
    else if (json_object_get(value, "results"))
        status = weft_read_hyperfine(source, &root, err);
    else
        status = weft_source_fail(source, &root, err,
                                  "expected Google Benchmark's \"benchmarks\" or hyperfine's \"results\"");
    json_decref(value);
    return status;
}

static bool looks_like_json(const char *text)
{
    const char first = text[strspn(text, " \t\r\n")];
    return first == '{' || first == '[';
}

weft_status weft_import_file(const char *path, const weft_import_options *options, weft_batch *batch,
                             weft_error *err)
{
    char stem[256];
    snprintf(stem, sizeof stem, "%s", basename(path));
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    struct stat file = {0};
    stat(path, &file); /* reading it reports what is wrong */
    weft_source source = {.path = path,
                          .defaults = {.key.machine = options->machine,
                                       .revision = options->revision ? options->revision : stem,
                                       .measured_at = (double)file.st_mtime},
                          .machine_is_given = options->machine != NULL,
                          .batch = batch};
    WEFT_TRY(weft_file_read_text(path, LARGEST_FILE, &source.text, err));
    const weft_status status =
        looks_like_json(source.text) ? read_json(&source, false, err) : weft_read_csv(&source, err);
    free(source.text);
    return status;
}

static bool is_database(const char *path)
{
    struct stat file;
    FILE *opened = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? fopen(path, "rb") : NULL;
    char magic[16] = "";
    if (opened) {
        if (fread(magic, sizeof magic, 1, opened) != 1)
            magic[0] = '\0';
        fclose(opened);
    }
    return memcmp(magic, "SQLite format 3", sizeof magic) == 0;
}

static weft_status export_to_text(const char *path, char **text, weft_error *err)
{
    weft_store *store = NULL;
    WEFT_TRY(weft_store_open(path, WEFT_STORE_READ, &store, err));
    size_t size = 0;
    FILE *memory = open_memstream(text, &size);
    weft_status status = memory ? weft_store_export(store, memory, err) : weft_fail_memory(err);
    if (memory && fclose(memory) != 0)
        status = weft_fail_memory(err);
    weft_store_close(store);
    return status;
}

weft_status weft_import_history(const char *path, weft_batch *batch, weft_error *err)
{
    weft_source source = {.path = path, .batch = batch};
    weft_status status = is_database(path) ? export_to_text(path, &source.text, err)
                                           : weft_file_read_text(path, LARGEST_FILE, &source.text, err);
    if (status == WEFT_OK)
        status =
            looks_like_json(source.text)
                ? read_json(&source, true, err)
                : weft_fail(
                      err, WEFT_BAD_INPUT,
                      "%s: line 1: expected an export or a history file; for CSV use weft history import",
                      path);
    free(source.text);
    return status;
}
