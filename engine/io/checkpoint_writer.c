/* A new checkpoint is written under another name, synced and renamed. Once the journal is long, the
 * checkpoint that this replaces is kept as a spare, and the next one goes on from the spare's journal. Two
 * files so take turns, each whole by itself, and none of the rows that a run writes is copied more than
 * twice. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/json_build.h"
#include "io/checkpoint_file.h"
#include "weft/weft.h"

enum { LONG_JOURNAL_BYTES = 4 << 20, RECYCLED_BYTES = 8 << 20 };

static const char unfinished_suffix[] = ".unfinished", spare_suffix[] = ".spare";

/* A file as far as the end of its journal. */
typedef struct {
    XXH3_state_t *checksum;
    uint64_t size; /* 0 if there is no such file */
    ino_t inode;
} journal_mark;

struct weft_checkpoint_writer {
    const char *path;
    char *unfinished, *spare;
    journal_mark marks[2]; /* of the checkpoints with an even and an odd number */
    unsigned commits;
    /* The file that is being written */
    FILE *file;
    XXH3_state_t *checksum;
    uint64_t size;
    json_t *index;
};

static char *with_suffix(const char *path, const char *suffix)
{
    char *name = NULL;
    return asprintf(&name, "%s%s", path, suffix) < 0 ? NULL : name;
}

void weft_checkpoint_remove(const char *path)
{
    const char *const suffixes[] = {unfinished_suffix, spare_suffix, ""};
    for (size_t n = 0; n < WEFT_COUNT(suffixes); n++) {
        char *name = with_suffix(path, suffixes[n]);
        if (name)
            unlink(name);
        free(name);
    }
}

static weft_status out_of_memory(const char *path, weft_error *err)
{
    return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
}

static weft_status cannot_write(const weft_checkpoint_writer *writer, weft_error *err)
{
    return weft_fail(err, WEFT_FAILED, "%s: cannot write the checkpoint: %s", writer->path, strerror(errno));
}

weft_status weft_checkpoint_writer_create(const char *path, weft_checkpoint_writer **out, weft_error *err)
{
    weft_checkpoint_writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return out_of_memory(path, err);
    *writer = (weft_checkpoint_writer){path,
                                       with_suffix(path, unfinished_suffix),
                                       with_suffix(path, spare_suffix),
                                       {{.checksum = XXH3_createState()}, {.checksum = XXH3_createState()}},
                                       .checksum = XXH3_createState()};
    if (!writer->unfinished || !writer->spare || !writer->marks[0].checksum || !writer->marks[1].checksum ||
        !writer->checksum) {
        weft_checkpoint_writer_destroy(writer);
        return out_of_memory(path, err);
    }
    *out = writer;
    return WEFT_OK;
}

/* One with a second name is a copy that somebody keeps. */
static bool take_spare(const weft_checkpoint_writer *writer, const journal_mark *mark)
{
    struct stat facts;
    return mark->size && stat(writer->spare, &facts) == 0 && facts.st_ino == mark->inode &&
           facts.st_nlink == 1 && (uint64_t)facts.st_size >= mark->size &&
           rename(writer->spare, writer->unfinished) == 0 &&
           truncate(writer->unfinished, (off_t)mark->size) == 0;
}

weft_status weft_checkpoint_writer_start(weft_checkpoint_writer *writer, bool *has_journal, weft_error *err)
{
    const journal_mark *mark = &writer->marks[writer->commits % 2];
    json_decref(writer->index);
    writer->index = json_pack("{s{}s{}}", "buffers", "tables");
    if (!writer->index)
        return out_of_memory(writer->path, err);
    *has_journal = take_spare(writer, mark);
    unlink(writer->spare);
    writer->file = fopen(writer->unfinished, *has_journal ? "abe" : "wbe");
    if (!writer->file)
        return cannot_write(writer, err);
    writer->size = *has_journal ? mark->size : 0;
    if (*has_journal) {
        XXH3_copyState(writer->checksum, mark->checksum);
        return WEFT_OK;
    }
    XXH3_64bits_reset(writer->checksum);
    return weft_checkpoint_writer_append(writer, &weft_checkpoint_own_header,
                                         sizeof weft_checkpoint_own_header, err);
}

weft_status weft_checkpoint_writer_end_journal(weft_checkpoint_writer *writer, weft_error *err)
{
    journal_mark *mark = &writer->marks[writer->commits % 2];
    struct stat facts;
    if (fstat(fileno(writer->file), &facts) != 0)
        return cannot_write(writer, err);
    XXH3_copyState(mark->checksum, writer->checksum);
    mark->size = writer->size;
    mark->inode = facts.st_ino;
    return json_object_set_new(writer->index, "journal_end", json_integer((json_int_t)writer->size)) == 0
               ? WEFT_OK
               : out_of_memory(writer->path, err);
}

weft_status weft_checkpoint_writer_begin(weft_checkpoint_writer *writer, const char *section,
                                         const char *name, const weft_array *form, weft_error *err)
{
    json_t *entry = weft_checkpoint_describe(form);
    return json_object_set_new(json_object_get(writer->index, section), name, entry) == 0 &&
                   json_object_set_new(entry, "count", json_integer(1)) == 0 &&
                   json_object_set_new(entry, "offset", json_integer((json_int_t)writer->size)) == 0
               ? WEFT_OK
               : out_of_memory(writer->path, err);
}

weft_status weft_checkpoint_writer_append(weft_checkpoint_writer *writer, const void *data, size_t bytes,
                                          weft_error *err)
{
    XXH3_64bits_update(writer->checksum, data, bytes);
    /* The disk starts early, and the file goes through the same few pages of the cache. */
    if ((writer->size + bytes) / RECYCLED_BYTES > writer->size / RECYCLED_BYTES)
        posix_fadvise(fileno(writer->file), 0, 0, POSIX_FADV_DONTNEED);
    writer->size += bytes;
    return fwrite(data, 1, bytes, writer->file) == bytes ? WEFT_OK : cannot_write(writer, err);
}

/* Makes the rename last through a power cut, where the file system can. */
static void sync_folder_of(const char *path)
{
    char *copy = strdup(path);
    const int folder = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    free(copy);
}

static weft_status publish(weft_checkpoint_writer *writer, weft_error *err)
{
    journal_mark *previous = &writer->marks[(writer->commits + 1) % 2];
    if (fflush(writer->file) != 0 || fsync(fileno(writer->file)) != 0)
        return cannot_write(writer, err);
    if (previous->size < LONG_JOURNAL_BYTES || link(writer->path, writer->spare) != 0)
        previous->size = 0;
    if (rename(writer->unfinished, writer->path) != 0)
        return cannot_write(writer, err);
    sync_folder_of(writer->path);
    fclose(writer->file);
    writer->file = NULL;
    writer->commits++;
    return WEFT_OK;
}

weft_status weft_checkpoint_writer_commit(weft_checkpoint_writer *writer, json_t *facts, weft_error *err)
{
    weft_checkpoint_trailer end = {.index_offset = writer->size};
    char *text = json_object_update(writer->index, facts) == 0 ? weft_json_compact(writer->index) : NULL;
    if (!text)
        return out_of_memory(writer->path, err);
    const weft_status status = weft_checkpoint_writer_append(writer, text, strlen(text), err);
    free(text);
    WEFT_TRY(status);
    WEFT_TRY(weft_checkpoint_writer_append(writer, &end.index_offset, sizeof end.index_offset, err));
    end.checksum = XXH3_64bits_digest(writer->checksum);
    WEFT_TRY(weft_checkpoint_writer_append(writer, &end.checksum, sizeof end.checksum, err));
    return publish(writer, err);
}

void weft_checkpoint_writer_destroy(weft_checkpoint_writer *writer)
{
    if (!writer)
        return;
    if (writer->file) {
        fclose(writer->file);
        unlink(writer->unfinished);
    }
    if (writer->commits)
        unlink(writer->spare);
    free(writer->unfinished);
    free(writer->spare);
    XXH3_freeState(writer->marks[0].checksum);
    XXH3_freeState(writer->marks[1].checksum);
    XXH3_freeState(writer->checksum);
    json_decref(writer->index);
    free(writer);
}
