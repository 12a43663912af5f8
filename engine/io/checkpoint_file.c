#include "io/checkpoint_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/arena.h"
#include "base/file.h"
#include "io/array_source.h"
#include "weft/weft.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a checkpoint's numbers are written as they lie");

enum { FORMAT_VERSION = 2, CHECKED_BYTES = 1 << 20 };

const weft_checkpoint_header weft_checkpoint_own_header = {{'W', 'E', 'F', 'T', 'C', 'K', 'P', 'T'},
                                                           FORMAT_VERSION};

static weft_status out_of_memory(const char *path, weft_error *err)
{
    return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
}

static bool is_a_checkpoints(const weft_checkpoint_header *start)
{
    return memcmp(start->magic, weft_checkpoint_own_header.magic, sizeof start->magic) == 0;
}

uint64_t weft_checkpoint_format(const char *path)
{
    FILE *file = NULL;
    size_t size = 0;
    weft_checkpoint_header start;
    weft_error ignored;
    if (weft_file_open(path, &file, &size, &ignored) != WEFT_OK)
        return 0;
    const bool is_read = fread(&start, sizeof start, 1, file) == 1;
    fclose(file);
    return is_read && is_a_checkpoints(&start) ? start.version : 0;
}

json_t *weft_checkpoint_describe(const weft_array *form)
{
    return json_pack("{ss so}", "type", weft_type_names[form->type], "shape", weft_array_shape_json(form));
}

weft_status weft_checkpoint_reader_read(const weft_checkpoint_reader *reader, uint64_t offset, void *into,
                                        size_t bytes, weft_error *err)
{
    for (size_t done = 0; done < bytes;) {
        const ssize_t count =
            pread(fileno(reader->file), (char *)into + done, bytes - done, (off_t)(offset + done));
        if (count <= 0)
            return weft_fail(err, WEFT_FAILED, "%s: cannot read the checkpoint: %s", reader->path,
                             count ? strerror(errno) : "it has shrunk");
        done += (size_t)count;
    }
    return WEFT_OK;
}

static weft_status check_sum(const weft_checkpoint_reader *reader, uint64_t size, weft_error *err)
{
    XXH3_state_t *checksum = XXH3_createState();
    void *piece = malloc(CHECKED_BYTES);
    weft_status status = checksum && piece ? WEFT_OK : out_of_memory(reader->path, err);
    if (status == WEFT_OK)
        XXH3_64bits_reset(checksum);
    for (uint64_t at = 0; at < size && status == WEFT_OK; at += CHECKED_BYTES) {
        const size_t bytes = (size_t)WEFT_MIN(size - at, (uint64_t)CHECKED_BYTES);
        status = weft_checkpoint_reader_read(reader, at, piece, bytes, err);
        XXH3_64bits_update(checksum, piece, status == WEFT_OK ? bytes : 0);
    }
    if (status == WEFT_OK && XXH3_64bits_digest(checksum) != reader->end.checksum)
        status = weft_checkpoint_damaged(err, reader->path, "it is cut short or changed, by its checksum");
    free(piece);
    XXH3_freeState(checksum);
    return status;
}

static weft_status read_index(weft_checkpoint_reader *reader, uint64_t end, weft_error *err)
{
    if (reader->end.index_offset >= end)
        return weft_checkpoint_damaged(err, reader->path, "it has no index");
    const size_t bytes = (size_t)(end - reader->end.index_offset);
    char *text = malloc(bytes);
    if (!text)
        return out_of_memory(reader->path, err);
    const weft_status status =
        weft_checkpoint_reader_read(reader, reader->end.index_offset, text, bytes, err);
    errno = 0;
    reader->index = status == WEFT_OK ? json_loadb(text, bytes, 0, NULL) : NULL;
    const bool lacks_memory = !reader->index && errno == ENOMEM;
    free(text);
    WEFT_TRY(status);
    if (lacks_memory)
        return out_of_memory(reader->path, err);
    return json_is_object(reader->index)
               ? WEFT_OK
               : weft_checkpoint_damaged(err, reader->path, "its index is no JSON object");
}

static weft_status check_file(weft_checkpoint_reader *reader, weft_error *err)
{
    size_t size = 0;
    weft_checkpoint_header start;
    WEFT_TRY(weft_file_open(reader->path, &reader->file, &size, err));
    if (size < sizeof start + sizeof reader->end)
        return weft_checkpoint_damaged(err, reader->path, "it is cut short");
    WEFT_TRY(weft_checkpoint_reader_read(reader, 0, &start, sizeof start, err));
    if (!is_a_checkpoints(&start))
        return weft_checkpoint_damaged(err, reader->path, "it does not begin as a checkpoint does");
    if (start.version > FORMAT_VERSION)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: the checkpoint has format version %" PRIu64
                         ", and this weft reads up to %d; it is from a newer weft, or damaged",
                         reader->path, start.version, FORMAT_VERSION);
    WEFT_TRY(weft_checkpoint_reader_read(reader, size - sizeof reader->end, &reader->end, sizeof reader->end,
                                         err));
    WEFT_TRY(check_sum(reader, size - sizeof reader->end.checksum, err));
    WEFT_TRY(read_index(reader, size - sizeof reader->end, err));
    reader->version = start.version;
    reader->journal_end = (uint64_t)json_integer_value(json_object_get(reader->index, "journal_end"));
    return reader->journal_end <= reader->end.index_offset
               ? WEFT_OK
               : weft_checkpoint_damaged(err, reader->path, "its journal is longer than it");
}

weft_status weft_checkpoint_reader_create(const char *path, weft_checkpoint_reader **out, weft_error *err)
{
    weft_checkpoint_reader *reader = calloc(1, sizeof *reader);
    if (reader)
        reader->path = strdup(path);
    const weft_status status = reader && reader->path ? check_file(reader, err) : out_of_memory(path, err);
    if (status != WEFT_OK) {
        weft_checkpoint_reader_destroy(reader);
        return status;
    }
    *out = reader;
    return WEFT_OK;
}

json_t *weft_checkpoint_reader_index(const weft_checkpoint_reader *reader)
{
    return reader->index;
}

weft_status weft_checkpoint_reader_find(const weft_checkpoint_reader *reader, const char *section,
                                        const char *name, const weft_array *form, int64_t *count,
                                        uint64_t *offset, weft_error *err)
{
    json_t *entry = json_object_get(json_object_get(reader->index, section), name);
    *count = json_integer_value(json_object_get(entry, "count"));
    *offset = (uint64_t)json_integer_value(json_object_get(entry, "offset"));
    if (!entry)
        return WEFT_OK;
    json_t *wanted = weft_checkpoint_describe(form);
    if (!wanted)
        return out_of_memory(reader->path, err);
    const bool has_form = json_equal(json_object_get(wanted, "type"), json_object_get(entry, "type")) &&
                          json_equal(json_object_get(wanted, "shape"), json_object_get(entry, "shape"));
    json_decref(wanted);
    const double bytes = (double)*count * (double)weft_array_count(form) * (double)weft_type_size(form->type);
    if (!has_form || *count < 1 || (double)*offset + bytes > (double)reader->end.index_offset)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: the checkpoint is damaged: %s.%s does not fit the graph",
                         reader->path, section, name);
    return WEFT_OK;
}

void weft_checkpoint_reader_destroy(weft_checkpoint_reader *reader)
{
    if (!reader)
        return;
    if (reader->file)
        fclose(reader->file);
    json_decref(reader->index);
    free(reader->path);
    free(reader);
}
