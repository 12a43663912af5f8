/* Picks the device that a name, an index or the graph asks for. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/message.h"
#include "weft/device.h"

static bool is_wanted(const weft_device *device, const char *wanted)
{
    if (!wanted)
        return true;
    if (isdigit((unsigned char)wanted[0]) && !wanted[strspn(wanted, "0123456789")])
        return strtol(wanted, NULL, 10) == device->index;
    return strcasestr(device->name, wanted) != NULL;
}

static bool is_better(const weft_device *device, const weft_device *best, bool needs_f64)
{
    if (needs_f64 && device->has_f64 != best->has_f64)
        return device->has_f64;
    if (device->is_cpu != best->is_cpu)
        return !device->is_cpu;
    return device->compute_units > best->compute_units;
}

static weft_status refuse_unknown(const weft_device *devices, size_t count, const char *wanted,
                                  weft_error *err)
{
    weft_error_set(err, "no device matches \"%s\"; the devices are", wanted ? wanted : "");
    for (size_t i = 0; i < count; i++)
        weft_error_append(err, "%s %d (%s)", i ? "," : "", devices[i].index, devices[i].name);
    return WEFT_BAD_INPUT;
}

weft_status weft_device_pick(const weft_device *devices, size_t count, const char *wanted, bool needs_f64,
                             weft_device *out, weft_error *err)
{
    size_t chosen = count;
    for (size_t i = 0; i < count; i++)
        if (is_wanted(&devices[i], wanted) &&
            (chosen == count || is_better(&devices[i], &devices[chosen], needs_f64)))
            chosen = i;
    if (chosen == count)
        return refuse_unknown(devices, count, wanted, err);
    const weft_device *best = &devices[chosen];
    if (needs_f64 && !best->has_f64 && wanted)
        return weft_fail(err, WEFT_BAD_INPUT, "the graph needs f64, which device %d (%s) does not have",
                         best->index, best->name);
    if (needs_f64 && !best->has_f64)
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "the graph needs f64, which no device here has; pocl-opencl-icd gives it on the CPU");
    *out = *best;
    return WEFT_OK;
}
