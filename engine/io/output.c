/* Files wait under their own names in a hidden folder inside the output's, so one rename publishes each. */
#include "weft/output.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

typedef struct staged_file {
    char *waiting_path;
    char *final_path;
    char *earlier_path; /* a second name of the file that it replaces, during the commit */
    bool is_new;
    struct staged_file *_Atomic next; /* a signal handler may walk the list while it grows */
} staged_file;

struct weft_output {
    char *folder;
    char *waiting_folder;
    char *earlier_folder; /* inside that, with a name that no file may have */
    int folders_made;
    staged_file *_Atomic files;
};

static weft_status make_folders(weft_output *output, const char *folder, weft_error *err)
{
    output->folder = strdup(folder);
    if (!output->folder)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the output", folder);
    WEFT_TRY(weft_folder_make(folder, &output->folders_made, err));
    output->waiting_folder = weft_path_join(folder, ".unfinished-XXXXXX");
    if (!output->waiting_folder)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the output", folder);
    if (!mkdtemp(output->waiting_folder))
        return weft_fail(err, WEFT_FAILED, "%s: cannot write in the folder: %s", folder, strerror(errno));
    output->earlier_folder = weft_path_join(output->waiting_folder, "...");
    return output->earlier_folder ? WEFT_OK
                                  : weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the output", folder);
}

weft_status weft_output_create(const char *folder, weft_output **out, weft_error *err)
{
    weft_output *output = calloc(1, sizeof *output);
    if (!output)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the output", folder);
    const weft_status status = make_folders(output, folder, err);
    if (status != WEFT_OK) {
        weft_output_destroy(output);
        return status;
    }
    *out = output;
    return WEFT_OK;
}

static void free_file(staged_file *file)
{
    free(file->waiting_path);
    free(file->final_path);
    free(file->earlier_path);
    free(file);
}

static weft_status append_file(weft_output *output, staged_file *file, weft_error *err)
{
    if (!file->waiting_path || !file->final_path || !file->earlier_path)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a file's name", output->folder);
    struct stat facts;
    if (lstat(file->final_path, &facts) == 0 && S_ISDIR(facts.st_mode))
        return weft_fail(err, WEFT_FAILED, "%s: cannot write: a folder has this name", file->final_path);
    staged_file *_Atomic *end = &output->files;
    for (staged_file *other = *end; other; end = &other->next, other = *end)
        if (strcmp(other->final_path, file->final_path) == 0)
            return weft_fail(err, WEFT_BAD_INPUT, "%s: two results have this name", file->final_path);
    *end = file;
    return WEFT_OK;
}

weft_status weft_output_stage(weft_output *output, const char *name, const char **path, weft_error *err)
{
    if (!name[strspn(name, ".")] || strchr(name, '/') || strlen(name) > NAME_MAX)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: \"%s\" cannot be a file's name", output->folder, name);
    staged_file *file = calloc(1, sizeof *file);
    if (!file)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a file's name", output->folder);
    file->waiting_path = weft_path_join(output->waiting_folder, name);
    file->final_path = weft_path_join(output->folder, name);
    file->earlier_path = weft_path_join(output->earlier_folder, name);
    const weft_status status = append_file(output, file, err);
    if (status != WEFT_OK) {
        free_file(file);
        return status;
    }
    *path = file->waiting_path;
    return WEFT_OK;
}

weft_status weft_output_spare(const weft_output *output, const char *input, weft_error *err)
{
    struct stat kept, replaced;
    if (stat(input, &kept) != 0)
        return WEFT_OK;
    for (const staged_file *file = output->files; file; file = file->next)
        if (stat(file->final_path, &replaced) == 0 && replaced.st_dev == kept.st_dev &&
            replaced.st_ino == kept.st_ino)
            return weft_fail(err, WEFT_BAD_INPUT,
                             "%s: is an input, and a result would replace it; write elsewhere", input);
    return WEFT_OK;
}

/* On a file system without links, a file that was replaced stays so. */
static void take_back(const weft_output *output, const staged_file *end)
{
    for (const staged_file *file = output->files; file != end; file = file->next)
        if (file->is_new)
            unlink(file->final_path);
        else
            rename(file->earlier_path, file->final_path);
}

static weft_status publish(const weft_output *output, weft_error *err)
{
    for (staged_file *file = output->files; file; file = file->next) {
        file->is_new = link(file->final_path, file->earlier_path) != 0 && errno == ENOENT;
        if (rename(file->waiting_path, file->final_path) != 0) {
            weft_error_set(err, "%s: cannot write: %s", file->final_path, strerror(errno));
            take_back(output, file);
            return WEFT_FAILED;
        }
    }
    return WEFT_OK;
}

weft_status weft_output_commit(weft_output *output, weft_error *err)
{
    for (const staged_file *file = output->files; file; file = file->next)
        if (access(file->waiting_path, F_OK) != 0)
            return weft_fail(err, WEFT_FAILED, "%s: was never written", file->final_path);
    if (mkdir(output->earlier_folder, 0700) != 0)
        return weft_fail(err, WEFT_FAILED, "%s: cannot write in the folder: %s", output->folder,
                         strerror(errno));
    const weft_status status = publish(output, err);
    weft_folder_remove(output->earlier_folder);
    return status;
}

void weft_output_abandon(weft_output *output)
{
    for (const staged_file *file = output->files; file; file = file->next)
        unlink(file->waiting_path);
    if (output->waiting_folder)
        rmdir(output->waiting_folder);
    /* Shortens the path in place, since a signal handler cannot allocate. */
    while (output->folders_made > 0) {
        if (rmdir(output->folder) == 0)
            output->folders_made--;
        char *last_separator = strrchr(output->folder, '/');
        if (!last_separator)
            break;
        *last_separator = '\0';
    }
    output->folders_made = 0;
}

void weft_output_destroy(weft_output *output)
{
    if (!output)
        return;
    weft_output_abandon(output);
    for (staged_file *file = output->files, *next = NULL; file; file = next) {
        next = file->next;
        free_file(file);
    }
    free(output->earlier_folder);
    free(output->waiting_folder);
    free(output->folder);
    free(output);
}

void weft_output_remove_unfinished(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        char *path = fnmatch(".unfinished-??????", entry->d_name, 0) == 0
                         ? weft_path_join(folder, entry->d_name)
                         : NULL;
        if (path)
            weft_folder_remove(path);
        free(path);
    }
    closedir(listing);
}
