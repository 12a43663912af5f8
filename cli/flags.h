/* Command lines: `--flag value` or `--flag=value`, anywhere among the other words. The last value wins. */
#ifndef WEFT_CLI_FLAGS_H
#define WEFT_CLI_FLAGS_H

#include <stdbool.h>
#include <stddef.h>

#include "weft/status.h"

/* Words of argv. Zero is an empty list; `items` is then NULL, and otherwise ended by NULL. */
typedef struct {
    const char **items;
    size_t count;
} weft_cli_words;

weft_status weft_cli_words_add(weft_cli_words *words, const char *word, weft_error *err);
void weft_cli_words_release(weft_cli_words *words);

/* One of `value`, `values` and `is_set` says where the flag goes. */
typedef struct {
    const char *name;     /* "--out" */
    const char *argument; /* "DIR", for the help */
    const char *summary;
    const char **value;
    weft_cli_words *values; /* every value of a flag that may be repeated */
    bool *is_set;
} weft_cli_flag;

typedef struct {
    const char *usage; /* what follows `weft COMMAND` */
    const char *description;
    size_t fewest_words, most_words;
    const weft_cli_flag *flags;      /* ended by {0}; may be NULL */
    const weft_cli_flag *more_flags; /* the same */
} weft_cli_syntax;

/* Gives the words that are no flags, which the caller releases also on failure. For --help it prints the help
 * and sets *helped, and the command should do nothing more. */
weft_status weft_cli_parse(int argc, char **argv, const weft_cli_syntax *syntax, weft_cli_words *words,
                           bool *helped, weft_error *err);

/* Finds a flag's value in a NULL-terminated list. Leaves *out as it is if the value is NULL. */
weft_status weft_cli_choice(const char *flag, const char *value, const char *const *choices, int *out,
                            weft_error *err);
/* A number from `least` to `most`. Leaves *out as it is if the value is NULL. */
weft_status weft_cli_number_parse(const char *flag, const char *value, double least, double most, double *out,
                                  weft_error *err);
/* The same for a whole number, however it is written: 100, 100.0 or 1e2. */
weft_status weft_cli_count_parse(const char *flag, const char *value, size_t least, size_t most, size_t *out,
                                 weft_error *err);

#endif
