#include "base/number.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 100 };

bool weft_read_number(const char **text, double *out)
{
    const char *from = *text;
    const size_t length = strspn(from, "0123456789+-.eEdD");
    if (length == 0 || length > LONGEST_NUMBER)
        return false;

    char number[2 * LONGEST_NUMBER + 1];
    char *to = number;
    for (size_t i = 0; i < length; i++) {
        if (i > 0 && i + 4 == length && strchr("+-", from[i]) && !strchr("eEdD", from[i - 1]))
            *to++ = 'e';
        *to++ = (char)(strchr("dD", from[i]) ? 'e' : from[i]);
    }
    *to = '\0';

    char *end;
    *out = strtod(number, &end);
    *text += length;
    return end == to;
}

void weft_write_number(double value, char text[WEFT_NUMBER_SIZE])
{
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, WEFT_NUMBER_SIZE, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            return;
    }
}
