/* Kernels and files have a decimal point, whatever locale the calling program has set. */
#ifndef WEFT_BASE_C_LOCALE_H
#define WEFT_BASE_C_LOCALE_H

#include <locale.h>

static inline void weft_leave_c_locale(const locale_t *earlier)
{
    freelocale(uselocale(*earlier));
}

/* Puts this thread in the C locale until the block ends. It opens each way into libweft that leads to a real
 * number in text. The C library has that locale built in, so nothing is allocated. */
#define WEFT_IN_C_LOCALE                                                                  \
    __attribute__((cleanup(weft_leave_c_locale), unused)) const locale_t earlier_locale = \
        uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0))

#endif
