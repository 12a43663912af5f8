/* Whole files and folders. */
#ifndef WEFT_BASE_FILE_H
#define WEFT_BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "weft/status.h"

/* Reads a file of at most `limit` bytes, without its BOM. The caller frees *text, which ends in a NUL.
 * A missing file, a folder and a NUL byte are bad input. */
weft_status weft_file_read_text(const char *path, size_t limit, char **text, weft_error *err);
/* The same for any bytes. A NUL follows them, which *size does not count. */
weft_status weft_file_read(const char *path, size_t limit, char **bytes, size_t *size, weft_error *err);
/* Opens a regular file for reading; anything else is bad input. */
weft_status weft_file_open(const char *path, FILE **out, size_t *size, weft_error *err);

weft_status weft_file_create(const char *path, FILE **out, weft_error *err);
/* Closes a file from weft_file_create, and reports any write to it that failed. */
weft_status weft_file_finish(FILE *file, const char *path, weft_error *err);
weft_status weft_file_copy(const char *from, const char *to, weft_error *err);

/* Makes a folder and its parents. *made counts the new ones, also on failure; it may be NULL. */
weft_status weft_folder_make(const char *path, int *made, weft_error *err);
/* Removes what it can of a folder and its content. Follows no link. */
void weft_folder_remove(const char *path);

/* "folder/name", which the caller frees. NULL when out of memory. */
char *weft_path_join(const char *folder, const char *name);
bool weft_path_has_suffix(const char *path, const char *suffix);
bool weft_has_suffix_in_any_case(const char *text, const char *suffix);
/* Whether both exist and lead to one file or folder. */
bool weft_paths_are_same(const char *one, const char *other);

#endif
