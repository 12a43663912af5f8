/* The fastest tuning found for a plan on a device. `path` is as for weft_store_open. */
#ifndef WEFT_BENCH_TUNING_H
#define WEFT_BENCH_TUNING_H

#include <stddef.h>

#include "weft/status.h"

typedef struct {
    const char *kernel_hash;
    const char *plan_hash; /* of the default plan */
    const char *device;
} weft_tuning_key;

/* Replaces any earlier tuning with this key. */
weft_status weft_tuning_save(const char *path, const weft_tuning_key *key, const char *tuning, double seconds,
                             weft_error *err);
/* Leaves `tuning` empty if there is none. Creates nothing. */
weft_status weft_tuning_look_up(const char *path, const weft_tuning_key *key, char *tuning, size_t size,
                                weft_error *err);

#endif
