#include "support/testing.h"

#include <math.h>
#include <string.h>

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("expected \"%s\" in:\n%s\n", part, text);
    _fail(file, line);
}

void check_ok(weft_status status, const weft_error *err, const char *file, int line)
{
    if (status == WEFT_OK)
        return;
    print_error("status %d: %s\n", status, err->message);
    _fail(file, line);
}

void check_near(double got, double expected, double tolerance, const char *file, int line)
{
    if (fabs(got - expected) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", got, tolerance, expected);
    _fail(file, line);
}
