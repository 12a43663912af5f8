/* Inputs that differ a little from a common one. */
#ifndef WEFT_TESTS_MERGED_JSON_H
#define WEFT_TESTS_MERGED_JSON_H

/* Writes `base` with `changes` merged into it; a null removes a key. Both are JSON with ' for ". */
void write_merged_json(const char *path, const char *base, const char *changes);

#endif
