#include <stdio.h>

#include "io/result_file.h"

weft_status weft_result_file_add_numbers(const char *path, const char *group, const char *const *names,
                                         const double *values, weft_error *err)
{
    weft_result_file *file = NULL;
    weft_error later;
    weft_status status = weft_result_file_open(path, &file, err);
    for (size_t n = 0; names[n] && status == WEFT_OK; n++) {
        char name[256];
        const weft_dataset dataset = {name, WEFT_F64, .rank = 1, .shape = {1}};
        const weft_slab slab = {&dataset, .depth = 1, .rows = 1, .count = 1, &values[n], .is_last = true};
        if (snprintf(name, sizeof name, "%s/%s", group, names[n]) < (int)sizeof name)
            status = weft_result_file_write(file, &slab, err);
        else
            status = weft_fail(err, WEFT_BAD_INPUT, "%s: a dataset's path is longer than %zu bytes", path,
                               sizeof name - 1);
    }
    const weft_status closed = weft_result_file_close(file, status == WEFT_OK ? err : &later);
    return status == WEFT_OK ? closed : status;
}
