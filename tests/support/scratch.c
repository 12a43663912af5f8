#include "support/scratch.h"

#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "support/testing.h"

static char scratch_folder[PATH_MAX];

int scratch_enter(void **state)
{
    (void)state;
    snprintf(scratch_folder, sizeof scratch_folder, "%s/scratch-XXXXXX", WEFT_TEST_DIR);
    return mkdtemp(scratch_folder) ? chdir(scratch_folder) : -1;
}

int scratch_leave(void **state)
{
    (void)state;
    weft_folder_remove(scratch_folder);
    return chdir(WEFT_TEST_DIR);
}

void scratch_write_bytes(const char *path, const void *bytes, size_t size)
{
    weft_error err;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    assert_ok(weft_folder_make(dirname(folder), NULL, &err), &err);
    FILE *file = NULL;
    assert_ok(weft_file_create(path, &file, &err), &err);
    fwrite(bytes, 1, size, file);
    assert_ok(weft_file_finish(file, path, &err), &err);
}

void scratch_write(const char *path, const char *text)
{
    scratch_write_bytes(path, text, strlen(text));
}

void scratch_write_json(const char *path, const char *text)
{
    char *json = strdup(text);
    assert_non_null(json);
    for (char *quote = strchr(json, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    scratch_write(path, json);
    free(json);
}

char *scratch_read(const char *path)
{
    weft_error err;
    char *text = NULL;
    size_t size = 0;
    assert_ok(weft_file_read(path, SIZE_MAX, &text, &size, &err), &err);
    return text;
}

bool scratch_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

size_t scratch_count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    size_t count = 0;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing))
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

void check_file_contains(const char *path, const char *part, const char *file, int line)
{
    char *text = scratch_read(path);
    check_contains(text, part, file, line);
    free(text);
}

void check_same_file(const char *path, const char *other, const char *file, int line)
{
    weft_error err;
    char *bytes[2];
    size_t sizes[2];
    assert_ok(weft_file_read(path, SIZE_MAX, &bytes[0], &sizes[0], &err), &err);
    assert_ok(weft_file_read(other, SIZE_MAX, &bytes[1], &sizes[1], &err), &err);
    const bool is_same = sizes[0] == sizes[1] && memcmp(bytes[0], bytes[1], sizes[0]) == 0;
    free(bytes[0]);
    free(bytes[1]);
    if (is_same)
        return;
    print_error("%s differs from %s\n", path, other);
    _fail(file, line);
}
