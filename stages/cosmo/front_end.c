#include "stages/cosmo/cosmo.h"

static weft_status lower(const char *path, const weft_case_options *options, weft_case *lowered,
                         weft_error *err)
{
    (void)options;
    (void)lowered;
    return weft_fail(err, WEFT_BAD_INPUT, "%s: this kind of input is not supported yet", path);
}

const weft_front_end weft_front_end_cosmo = {
    .suffix = ".cosmo.json", .lower = lower, .default_real = WEFT_F32};
