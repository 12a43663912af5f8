#include "stages/channel/write/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

enum { SNAPSHOT, CHECKPOINT };

#define UNFINISHED "unfinished-"

static weft_status path_of(const channel_files *files, const char *prefix, const char *name, char **path,
                           weft_error *err)
{
    if (asprintf(path, "%s/%s%s", files->folder, prefix, name) >= 0)
        return WEFT_OK;
    *path = NULL;
    return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a file's name", files->folder);
}

static weft_status fail_to_write(const char *path, weft_error *err)
{
    return weft_fail(err, WEFT_FAILED, "%s: cannot write: %s", path, strerror(errno));
}

/* Gives an open file its name. One that it replaces is given up only when the new one is on the disk. */
static weft_status publish(const channel_files *files, FILE *stream, char **path, const char *name,
                           weft_error *err)
{
    char *named = NULL;
    WEFT_TRY(path_of(files, "", name, &named, err));
    const bool replaces = access(named, F_OK) == 0;
    if (fflush(stream) != 0 || (replaces && fsync(fileno(stream)) != 0) || rename(*path, named) != 0) {
        const weft_status status = fail_to_write(named, err);
        free(named);
        return status;
    }
    free(*path);
    *path = named;
    return WEFT_OK;
}

/* An earlier run's history stays until this one has a field file to go with its own. */
static weft_status open_history(channel_files *files, channel_history_file *file, const char *name,
                                weft_error *err)
{
    char *named = NULL;
    WEFT_TRY(path_of(files, "", name, &named, err));
    const bool is_taken = access(named, F_OK) == 0;
    free(named);
    WEFT_TRY(path_of(files, UNFINISHED, name, &file->path, err));
    WEFT_TRY(weft_file_create(file->path, &file->stream, err));
    return is_taken ? WEFT_OK : publish(files, file->stream, &file->path, name, err);
}

static weft_status take_rows(channel_files *files, int which, const weft_sink_slab *slab, weft_error *err)
{
    const channel_history history = weft_channel_history(files->model, which);
    channel_history_file *file = &files->histories[which];
    if (!file->stream)
        WEFT_TRY(open_history(files, file, history.file, err));
    const double *values = slab->data;
    for (int64_t n = 0, column = 1; n < slab->count; n++, column++) {
        fprintf(file->stream, " %23.16E", values[n]);
        if (column == history.columns) {
            fputc('\n', file->stream);
            file->rows++;
            column = 0;
        }
    }
    return fflush(file->stream) == 0 && !ferror(file->stream) ? WEFT_OK : fail_to_write(file->path, err);
}

static weft_status begin_field_files(channel_files *files, const double *stamp, weft_error *err)
{
    static const char *const names[] = {[SNAPSHOT] = "snapshot", [CHECKPOINT] = "field"};
    memcpy(files->stamp, stamp, sizeof files->stamp);
    for (int kind = SNAPSHOT; kind <= CHECKPOINT; kind++) {
        channel_field_file *file = &files->field_files[kind];
        if (stamp[CHANNEL_STAMP_IS_SNAPSHOT + kind] == 0)
            continue;
        file->model = files->model;
        WEFT_TRY(path_of(files, UNFINISHED, names[kind], &file->path, err));
        WEFT_TRY(weft_channel_field_file_create(file, stamp[CHANNEL_STAMP_TIME], err));
    }
    return WEFT_OK;
}

static weft_status finish_field_files(channel_files *files, weft_error *err)
{
    for (int which = 0; which < CHANNEL_HISTORIES; which++) {
        channel_history_file *file = &files->histories[which];
        if (file->stream)
            WEFT_TRY(publish(files, file->stream, &file->path, weft_channel_history(files->model, which).file,
                             err));
    }
    char snapshot[400];
    snprintf(snapshot, sizeof snapshot, "Dati.cart.%.0f.out", files->stamp[CHANNEL_STAMP_NUMBER]);
    for (int kind = SNAPSHOT; kind <= CHECKPOINT; kind++) {
        channel_field_file *file = &files->field_files[kind];
        if (file->stream)
            WEFT_TRY(publish(files, file->stream, &file->path,
                             kind == SNAPSHOT ? snapshot : CHANNEL_FIELD_FILE, err));
        weft_channel_field_file_release(file);
    }
    return WEFT_OK;
}

static weft_status take_field(channel_files *files, const weft_sink_slab *slab, weft_error *err)
{
    if (slab->entry == 0)
        return begin_field_files(files, slab->data, err);
    const channel_slab part = {slab->entry - 1, slab->first, slab->count, slab->type};
    for (int kind = SNAPSHOT; kind <= CHECKPOINT; kind++)
        if (files->field_files[kind].stream)
            WEFT_TRY(weft_channel_field_file_write(&files->field_files[kind], part, slab->data, err));
    return slab->is_last ? finish_field_files(files, err) : WEFT_OK;
}

weft_status weft_channel_files_take(void *state, const weft_sink_slab *slab, weft_error *err)
{
    channel_files *files = state;
    for (int which = 0; which < CHANNEL_HISTORIES; which++)
        if (strcmp(slab->sink, weft_channel_history(files->model, which).name) == 0)
            return take_rows(files, which, slab, err);
    return take_field(files, slab, err);
}

weft_status weft_channel_files_close(void *state, weft_error *err)
{
    channel_files *files = state;
    for (int kind = SNAPSHOT; kind <= CHECKPOINT; kind++) {
        if (files->field_files[kind].stream)
            unlink(files->field_files[kind].path);
        weft_channel_field_file_release(&files->field_files[kind]);
    }
    weft_status status = WEFT_OK;
    for (channel_history_file *file = files->histories; file < files->histories + CHANNEL_HISTORIES; file++) {
        if (file->stream && fclose(file->stream) != 0)
            status = fail_to_write(file->path, err);
        free(file->path);
        *file = (channel_history_file){.rows = file->rows};
    }
    return status;
}
