/* What the engine and the program do to a message, beyond weft/status.h. */
#ifndef WEFT_BASE_MESSAGE_H
#define WEFT_BASE_MESSAGE_H

#include "weft/status.h"

/* Adds to the end of the message that is there. */
void weft_error_append(weft_error *err, const char *format, ...) WEFT_PRINTF(2, 3);

#endif
