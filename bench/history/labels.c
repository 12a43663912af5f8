#include "bench/history/labels.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "weft/status.h"

static const char DIGITS[] = "0123456789";

weft_label weft_date_label(double seconds)
{
    weft_label label = {""};
    const time_t whole = (time_t)floor(seconds);
    struct tm parts;
    if (gmtime_r(&whole, &parts))
        strftime(label.text, sizeof label.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return label;
}

/* The rest of the text after the first form that fits, or NULL. */
static const char *parse_any(const char *text, const char *const *forms, size_t count, struct tm *parts)
{
    for (size_t i = 0; i < count; i++) {
        struct tm attempt = *parts;
        const char *rest = strptime(text, forms[i], &attempt);
        if (rest) {
            *parts = attempt;
            return rest;
        }
    }
    return NULL;
}

bool weft_date_parse(const char *text, double *seconds)
{
    static const char *const days[] = {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%Y%m%d"};
    static const char *const times[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M", "%H%M%S"};
    static const char *const zones[] = {" %z", " UTC", " GMT", ""};
    char *end = NULL;
    if (strspn(text, DIGITS) == 9 || strspn(text, DIGITS) == 10) {
        *seconds = strtod(text, &end);
        return !*end && *seconds < 1e10;
    }
    struct tm parts = {0};
    const char *rest = parse_any(text, days, WEFT_COUNT(days), &parts);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = parse_any(rest + 1, times, WEFT_COUNT(times), &parts);
    double fraction = 0;
    if (rest && rest[0] == '.' && isdigit((unsigned char)rest[1])) {
        fraction = strtod(rest, &end);
        rest = end;
    }
    if (rest)
        rest = parse_any(rest, zones, WEFT_COUNT(zones), &parts);
    if (!rest || *rest || parts.tm_year < 0 || fraction >= 1)
        return false;
    const int day = parts.tm_mday;
    const long offset = parts.tm_gmtoff;
    *seconds = (double)(timegm(&parts) - offset) + fraction;
    return parts.tm_mday == day; /* timegm turns 30 February into a day of March */
}

weft_label weft_revision_label(const char *revision)
{
    weft_label label = {""};
    size_t used = 0;
    while (*revision && used + 10 < sizeof label.text) {
        const size_t digits = strspn(revision, "0123456789abcdef");
        const size_t length = digits >= 40 ? 10 : 1;
        memcpy(label.text + used, revision, length);
        used += length;
        revision += digits >= 40 ? digits : 1;
    }
    while (((unsigned char)*revision & 0xc0) == 0x80 && used + 1 < sizeof label.text)
        label.text[used++] = *revision++; /* the rest of a character */
    return label;
}
