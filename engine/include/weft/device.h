/* OpenCL devices: what the planner needs to know of one, and a context to run plans in. */
#ifndef WEFT_DEVICE_H
#define WEFT_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "weft/status.h"

WEFT_API_BEGIN

/* Plain data, so a plan can be made for a device that is not there. */
typedef struct {
    int index; /* in the order of `weft devices` */
    char name[256];
    char platform[256];
    char driver[256];
    bool is_cpu;
    bool has_f64;
    int compute_units;
    int f32_lanes; /* native vector widths: 1, 2, 4, 8 or 16 */
    int f64_lanes;
    size_t max_group_size;
    size_t max_argument_bytes;
    uint64_t memory_bytes; /* on a CPU, no more than the process's own limits allow */
    uint64_t max_buffer_bytes;
    uint64_t core_cache_bytes; /* the largest cache that a core has to itself */
    uint64_t shared_cache_bytes;
} weft_device;

/* The caller frees *out. With no device at all, the message says what to install. */
weft_status weft_device_list(weft_device **out, size_t *count, weft_error *err);
/* `wanted` is an index, a part of a name in any letter case, or NULL for the best device, a GPU first. */
weft_status weft_device_choose(const char *wanted, bool needs_f64, weft_device *out, weft_error *err);
/* The same choice among the devices of a list. */
weft_status weft_device_pick(const weft_device *devices, size_t count, const char *wanted, bool needs_f64,
                             weft_device *out, weft_error *err);

typedef struct weft_context weft_context;

weft_status weft_context_create(const weft_device *device, weft_context **out, weft_error *err);
void weft_context_destroy(weft_context *context);
const weft_device *weft_context_device(const weft_context *context);
/* While this is set, runs and sessions in the context end with WEFT_INTERRUPTED. Any thread, callback or
 * signal handler may call it. */
void weft_context_set_cancelled(weft_context *context, bool is_cancelled);

WEFT_API_END

#endif
