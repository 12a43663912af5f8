/* How libweft reports failure: a status and one message. The library never prints or exits. */
#ifndef WEFT_STATUS_H
#define WEFT_STATUS_H

#include "weft/api.h"

WEFT_API_BEGIN

typedef enum {
    WEFT_OK,
    WEFT_FAILED,    /* the device, the disk or the computation */
    WEFT_BAD_INPUT, /* the user can mend it in a file or a flag */
    WEFT_NO_MEMORY,
    WEFT_INTERRUPTED,
} weft_status;

typedef struct {
    char message[8192]; /* room for the start of a compiler log */
} weft_error;

#define WEFT_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#define WEFT_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Passes a failure up unchanged. */
#define WEFT_TRY(call)                    \
    do {                                  \
        const weft_status tried = (call); \
        if (tried != WEFT_OK)             \
            return tried;                 \
    } while (0)

void weft_error_set(weft_error *err, const char *format, ...) WEFT_PRINTF(2, 3);
/* Puts a place in front of the message that is there. */
void weft_error_prefix(weft_error *err, const char *format, ...) WEFT_PRINTF(2, 3);

/* A macro, so that static analysis sees which status comes back. */
#define weft_fail(err, status, ...) (weft_error_set((err), __VA_ARGS__), (status))

WEFT_API_END

#endif
