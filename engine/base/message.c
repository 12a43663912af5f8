#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void weft_error_append(weft_error *err, const char *format, ...)
{
    const size_t used = strlen(err->message);
    va_list values;
    va_start(values, format);
    vsnprintf(err->message + used, sizeof err->message - used, format, values);
    va_end(values);
}
