/* What names an input's series. The files that an input names are left out, so that a series carries on while
 * its kernels are tuned. */
#ifndef WEFT_BENCH_IDENTITY_H
#define WEFT_BENCH_IDENTITY_H

#include "weft/status.h"

typedef struct {
    char name[256]; /* "heat" for some/folder/heat.weft.json */
    char hash[17];  /* of the content */
} weft_identity;

weft_status weft_identify_input(const char *path, weft_identity *out, weft_error *err);

#endif
