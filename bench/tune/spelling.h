/* A tuning as --tuning takes it and the history keeps it. */
#ifndef WEFT_BENCH_SPELLING_H
#define WEFT_BENCH_SPELLING_H

#include "weft/weft.h"

enum { WEFT_LARGEST_TUNING_VALUE = 1 << 20 };

typedef struct {
    char text[160];
} weft_tuning_text;

/* "depth=8,strip=0x16"; empty if every choice is left to the planner. */
weft_tuning_text weft_tuning_spell(const weft_tuning *tuning);
/* Sets the fields that such a text names. The text may be NULL. */
weft_status weft_tuning_parse(const char *text, weft_tuning *tuning, weft_error *err);

#endif
