#include <stdio.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "cli/flags.h"
#include "cli/units.h"
#include "weft/device.h"

static void print_device(const weft_device *device, bool is_default)
{
    printf("%d: %s%s\n", device->index, device->name, is_default ? " (default)" : "");
    printf("   platform  %s, driver %s\n", device->platform, device->driver);
    printf("   compute   %s, %d units, %d f32 lanes, ", device->is_cpu ? "CPU" : "GPU", device->compute_units,
           device->f32_lanes);
    if (device->has_f64)
        printf("%d f64 lanes\n", device->f64_lanes);
    else
        puts("no f64");
    printf("   memory    %s, %s in one buffer\n", weft_cli_bytes((double)device->memory_bytes).text,
           weft_cli_bytes((double)device->max_buffer_bytes).text);
    printf("   cache     %s a core, %s shared\n", weft_cli_bytes((double)device->core_cache_bytes).text,
           weft_cli_bytes((double)device->shared_cache_bytes).text);
}

static weft_status list_devices(weft_error *err)
{
    weft_device *devices = NULL, best;
    size_t count = 0;
    WEFT_TRY(weft_device_list(&devices, &count, err));
    const weft_status status = weft_device_pick(devices, count, NULL, false, &best, err);
    for (size_t i = 0; i < count && status == WEFT_OK; i++)
        print_device(&devices[i], devices[i].index == best.index);
    free(devices);
    return status;
}

int weft_cli_devices(int argc, char **argv)
{
    const weft_cli_syntax syntax = {
        .usage = "",
        .description =
            "Lists the OpenCL devices. --device takes an index or a part of a name from this list."};
    weft_error err;
    weft_cli_words words;
    bool helped = false;
    weft_status status = weft_cli_parse(argc, argv, &syntax, &words, &helped, &err);
    if (status == WEFT_OK && !helped)
        status = list_devices(&err);
    weft_cli_words_release(&words);
    return weft_cli_finish(status, &err);
}
