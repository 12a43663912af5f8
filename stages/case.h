/* What a front end is written against. */
#ifndef WEFT_STAGES_CASE_H
#define WEFT_STAGES_CASE_H

#include "weft/case.h"

typedef struct {
    const char *suffix; /* of the input's name */
    /* Fills a zeroed case. What it has set by a failure is released by the caller. */
    weft_status (*lower)(const char *path, const weft_case_options *options, weft_case *lowered,
                         weft_error *err);
    weft_type default_real;
} weft_front_end;

/* A front end calls this for each file that it reads besides its input. A checkpoint then knows a change of
 * the file, and result.h5 never replaces it. */
weft_status weft_case_add_input(weft_case *lowered, const char *path, weft_error *err);

#endif
