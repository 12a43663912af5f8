#include "io/checkpoint_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/arena.h"
#include "base/file.h"
#include "weft/weft.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a checkpoint's numbers are written as they lie");

enum { FORMAT_VERSION = 1, CHECKED_BYTES = 1 << 20 };

typedef struct {
    char magic[8];
    uint64_t version;
} header;

typedef struct {
    uint64_t index_offset;
    uint64_t checksum; /* of every byte before it */
} trailer;

static const header own_header = {{'W', 'E', 'F', 'T', 'C', 'K', 'P', 'T'}, FORMAT_VERSION};

static weft_status out_of_memory(const char *path, weft_error *err)
{
    return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
}

static char *unfinished_name(const char *path)
{
    char *name = NULL;
    return asprintf(&name, "%s.unfinished", path) < 0 ? NULL : name;
}

void weft_checkpoint_remove(const char *path)
{
    char *unfinished = unfinished_name(path);
    if (unfinished)
        unlink(unfinished);
    free(unfinished);
    unlink(path);
}

static json_t *shape_of(const weft_array *form)
{
    json_t *shape = json_array();
    for (int axis = 0; axis < form->rank; axis++)
        json_array_append_new(shape, json_integer(form->shape[axis]));
    return shape;
}

struct weft_checkpoint_writer {
    const char *path;
    char *unfinished; /* NULL once the file has its name */
    FILE *file;
    XXH3_state_t *checksum;
    uint64_t size;
    json_t *index;
};

static weft_status cannot_write(const weft_checkpoint_writer *writer, weft_error *err)
{
    return weft_fail(err, WEFT_FAILED, "%s: cannot write the checkpoint: %s", writer->path, strerror(errno));
}

static weft_status start_file(weft_checkpoint_writer *writer, weft_error *err)
{
    if (!writer->unfinished || !writer->checksum || !writer->index)
        return out_of_memory(writer->path, err);
    XXH3_64bits_reset(writer->checksum);
    writer->file = fopen(writer->unfinished, "wbe");
    return writer->file ? weft_checkpoint_writer_append(writer, &own_header, sizeof own_header, err)
                        : cannot_write(writer, err);
}

weft_status weft_checkpoint_writer_create(const char *path, weft_checkpoint_writer **out, weft_error *err)
{
    weft_checkpoint_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return out_of_memory(path, err);
    *writer = (weft_checkpoint_writer){path, unfinished_name(path), .checksum = XXH3_createState(),
                                       .index = json_pack("{s{}s{}s{}}", "buffers", "outputs", "frames")};
    const weft_status status = start_file(writer, err);
    if (status != WEFT_OK) {
        weft_checkpoint_writer_destroy(writer);
        return status;
    }
    *out = writer;
    return WEFT_OK;
}

weft_status weft_checkpoint_writer_begin(weft_checkpoint_writer *writer, const char *section,
                                         const char *name, const weft_array *form, int64_t count,
                                         weft_error *err)
{
    json_t *entry = json_pack("{ss so sI sI}", "type", weft_type_names[form->type], "shape", shape_of(form),
                              "count", (json_int_t)count, "offset", (json_int_t)writer->size);
    return json_object_set_new(json_object_get(writer->index, section), name, entry) == 0
               ? WEFT_OK
               : out_of_memory(writer->path, err);
}

weft_status weft_checkpoint_writer_append(weft_checkpoint_writer *writer, const void *data, size_t bytes,
                                          weft_error *err)
{
    XXH3_64bits_update(writer->checksum, data, bytes);
    writer->size += bytes;
    return fwrite(data, 1, bytes, writer->file) == bytes ? WEFT_OK : cannot_write(writer, err);
}

/* Makes the rename last through a power cut, where the file system can. */
static void sync_folder_of(char *path)
{
    const int folder = open(dirname(path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

weft_status weft_checkpoint_writer_commit(weft_checkpoint_writer *writer, json_t *facts, weft_error *err)
{
    trailer end = {.index_offset = writer->size};
    char *text =
        json_object_update(writer->index, facts) == 0 ? json_dumps(writer->index, JSON_COMPACT) : NULL;
    if (!text)
        return out_of_memory(writer->path, err);
    const weft_status status = weft_checkpoint_writer_append(writer, text, strlen(text), err);
    free(text);
    WEFT_TRY(status);
    WEFT_TRY(weft_checkpoint_writer_append(writer, &end.index_offset, sizeof end.index_offset, err));
    end.checksum = XXH3_64bits_digest(writer->checksum);
    WEFT_TRY(weft_checkpoint_writer_append(writer, &end.checksum, sizeof end.checksum, err));
    if (fflush(writer->file) != 0 || fsync(fileno(writer->file)) != 0 ||
        rename(writer->unfinished, writer->path) != 0)
        return cannot_write(writer, err);
    sync_folder_of(writer->unfinished);
    free(writer->unfinished);
    writer->unfinished = NULL;
    return WEFT_OK;
}

void weft_checkpoint_writer_destroy(weft_checkpoint_writer *writer)
{
    if (!writer)
        return;
    if (writer->file)
        fclose(writer->file);
    if (writer->unfinished)
        unlink(writer->unfinished);
    free(writer->unfinished);
    XXH3_freeState(writer->checksum);
    json_decref(writer->index);
    free(writer);
}

/* The file stays open, so a later checkpoint may take its name. */
struct weft_checkpoint_reader {
    char *path;
    FILE *file;
    trailer end;
    json_t *index;
};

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
    reader->index = status == WEFT_OK ? json_loadb(text, bytes, 0, NULL) : NULL;
    free(text);
    WEFT_TRY(status);
    return json_is_object(reader->index)
               ? WEFT_OK
               : weft_checkpoint_damaged(err, reader->path, "its index is no JSON object");
}

static weft_status check_file(weft_checkpoint_reader *reader, weft_error *err)
{
    size_t size = 0;
    header start;
    WEFT_TRY(weft_file_open(reader->path, &reader->file, &size, err));
    if (size < sizeof start + sizeof reader->end)
        return weft_checkpoint_damaged(err, reader->path, "it is cut short");
    WEFT_TRY(weft_checkpoint_reader_read(reader, 0, &start, sizeof start, err));
    if (memcmp(start.magic, own_header.magic, sizeof start.magic) != 0)
        return weft_checkpoint_damaged(err, reader->path, "it does not begin as a checkpoint does");
    if (start.version > FORMAT_VERSION)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: the checkpoint has format version %" PRIu64
                         ", and this weft reads up to %d; it is from a newer weft, or damaged",
                         reader->path, start.version, FORMAT_VERSION);
    WEFT_TRY(weft_checkpoint_reader_read(reader, size - sizeof reader->end, &reader->end, sizeof reader->end,
                                         err));
    WEFT_TRY(check_sum(reader, size - sizeof reader->end.checksum, err));
    return read_index(reader, size - sizeof reader->end, err);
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
    const char *type = json_string_value(json_object_get(entry, "type"));
    json_t *shape = shape_of(form);
    const bool has_form = type && strcmp(type, weft_type_names[form->type]) == 0 &&
                          json_equal(shape, json_object_get(entry, "shape"));
    json_decref(shape);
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
