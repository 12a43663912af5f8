#include "base/file.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

weft_status weft_file_open(const char *path, FILE **out, size_t *size, weft_error *err)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: cannot open: %s", path, strerror(errno));
    if (!S_ISREG(facts.st_mode))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: is %s", path,
                         S_ISDIR(facts.st_mode) ? "a folder, not a file" : "not a regular file");
    *out = fopen(path, "rbe");
    if (!*out)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: cannot open: %s", path, strerror(errno));
    *size = (size_t)facts.st_size;
    return WEFT_OK;
}

static weft_status read_bytes(FILE *file, const char *path, size_t size, char **out, weft_error *err)
{
    char *bytes = malloc(size + 1);
    if (!bytes)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate %zu bytes to read it", path, size);
    if (fread(bytes, 1, size, file) != size) {
        free(bytes);
        return weft_fail(err, WEFT_FAILED, "%s: cannot read all of its %zu bytes", path, size);
    }
    bytes[size] = '\0';
    *out = bytes;
    return WEFT_OK;
}

weft_status weft_file_read(const char *path, size_t limit, char **bytes, size_t *size, weft_error *err)
{
    FILE *file = NULL;
    WEFT_TRY(weft_file_open(path, &file, size, err));
    const weft_status status =
        *size > limit
            ? weft_fail(err, WEFT_BAD_INPUT, "%s: has %zu bytes, and the limit is %zu", path, *size, limit)
            : read_bytes(file, path, *size, bytes, err);
    fclose(file);
    return status;
}

weft_status weft_file_read_text(const char *path, size_t limit, char **text, weft_error *err)
{
    char *bytes = NULL;
    size_t size = 0;
    WEFT_TRY(weft_file_read(path, limit, &bytes, &size, err));
    const size_t length = strlen(bytes);
    if (length != size) {
        free(bytes);
        return weft_fail(err, WEFT_BAD_INPUT, "%s: byte %zu is NUL, so this is not UTF-8 text", path,
                         length + 1);
    }
    static const char bom[] = "\xEF\xBB\xBF";
    const size_t bom_size = sizeof bom - 1;
    if (size >= bom_size && memcmp(bytes, bom, bom_size) == 0)
        memmove(bytes, bytes + bom_size, size - bom_size + 1);
    *text = bytes;
    return WEFT_OK;
}

weft_status weft_file_create(const char *path, FILE **out, weft_error *err)
{
    *out = fopen(path, "wbe");
    if (!*out)
        return weft_fail(err, WEFT_FAILED, "%s: cannot create: %s", path, strerror(errno));
    return WEFT_OK;
}

weft_status weft_file_finish(FILE *file, const char *path, weft_error *err)
{
    const bool write_failed = ferror(file);
    if (fclose(file) != 0 || write_failed)
        return weft_fail(err, WEFT_FAILED, "%s: cannot write: %s", path, strerror(errno));
    return WEFT_OK;
}

static weft_status copy_stream(FILE *source, const char *from, const char *to, weft_error *err)
{
    FILE *copy = NULL;
    WEFT_TRY(weft_file_create(to, &copy, err));
    char block[1 << 16];
    size_t size = 0;
    do
        size = fread(block, 1, sizeof block, source);
    while (fwrite(block, 1, size, copy) == sizeof block);
    WEFT_TRY(weft_file_finish(copy, to, err));
    return ferror(source) ? weft_fail(err, WEFT_FAILED, "%s: cannot read", from) : WEFT_OK;
}

weft_status weft_file_copy(const char *from, const char *to, weft_error *err)
{
    FILE *source = NULL;
    size_t size = 0;
    WEFT_TRY(weft_file_open(from, &source, &size, err));
    const weft_status status = copy_stream(source, from, to, err);
    fclose(source);
    return status;
}

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

weft_status weft_folder_make(const char *path, int *made, weft_error *err)
{
    char *prefix = strdup(path);
    if (!prefix)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the folder's name", path);
    int cause = 0;
    size_t end = 0;
    do {
        end += strspn(path + end, "/");
        end += strcspn(path + end, "/");
        prefix[end] = '\0';
        if (mkdir(prefix, 0777) != 0) {
            const int refusal = errno == EEXIST ? ENOTDIR : errno;
            cause = is_folder(prefix) ? 0 : refusal;
        } else if (made) {
            ++*made;
        }
        prefix[end] = path[end];
    } while (path[end] && !cause);
    free(prefix);
    if (cause)
        return weft_fail(err, WEFT_FAILED, "%s: cannot make the folder: %s", path, strerror(cause));
    return WEFT_OK;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    remove(path);
    return 0;
}

void weft_folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

char *weft_path_join(const char *folder, const char *name)
{
    char *path = NULL;
    const char *separator = weft_path_has_suffix(folder, "/") ? "" : "/";
    return asprintf(&path, "%s%s%s", folder, separator, name) < 0 ? NULL : path;
}

bool weft_path_has_suffix(const char *path, const char *suffix)
{
    const size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

bool weft_has_suffix_in_any_case(const char *text, const char *suffix)
{
    const size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

bool weft_paths_are_same(const char *one, const char *other)
{
    struct stat a, b;
    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
