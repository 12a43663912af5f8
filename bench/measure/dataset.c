#include "bench/measure/dataset.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

weft_status weft_measured_read(const char *results, const char *name, int rank, int64_t rows, int64_t columns,
                               double *out, weft_error *err)
{
    char source[PATH_MAX + 64];
    weft_array dataset = {WEFT_F64, rank, {rows, columns}, NULL};
    snprintf(source, sizeof source, "%s/result.h5:/%s", results, name);
    WEFT_TRY(weft_array_load(source, &dataset, err));
    memcpy(out, dataset.data, (size_t)weft_array_count(&dataset) * sizeof *out);
    weft_array_release(&dataset);
    return WEFT_OK;
}
