#include "weft/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void weft_error_set(weft_error *err, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
}

void weft_error_prefix(weft_error *err, const char *format, ...)
{
    const weft_error cause = *err;
    va_list values;
    va_start(values, format);
    vsnprintf(err->message, sizeof err->message, format, values);
    va_end(values);
    const size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, "%s", cause.message);
}
