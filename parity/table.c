/* A comparison as text. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "parity/compare.h"

enum { WIDEST_NAME = 48 };

static const char *const verdicts[] = {"skipped", "identical", "close", "different"};

/* Names and texts come from files, and must not steer the terminal. */
static void print_text(const char *text, int width, FILE *to)
{
    for (; *text; text++) {
        putc(iscntrl((unsigned char)*text) ? '?' : *text, to);
        width -= (*text & 0xc0) != 0x80;
    }
    fprintf(to, "%*s", WEFT_MAX(width, 0), "");
}

static void print_measure(double value, int digits, FILE *to)
{
    if (isnan(value))
        fprintf(to, " %12s", "-");
    else
        fprintf(to, " %12.*g", digits, value);
}

static void print_row(const weft_difference *row, int width, FILE *to)
{
    print_text(row->name, width, to);
    fprintf(to, "  %-*s", isnan(row->rms_error) ? 0 : 9, verdicts[row->verdict]);
    if (!isnan(row->rms_error)) {
        print_measure(row->correlation, 9, to);
        print_measure(row->amplitude_ratio, 9, to);
        print_measure(row->rms_error, 3, to);
        print_measure(row->largest_error, 3, to);
        print_measure(row->relative_error, 3, to);
    }
    if (row->largest_at)
        fprintf(to, "  %s", row->largest_at);
    if (row->remark) {
        fputs(isnan(row->rms_error) ? ": " : "\n    ", to);
        print_text(row->remark, 0, to);
    }
    putc('\n', to);
}

void weft_comparison_print(const weft_comparison *comparison, weft_verdict least, FILE *to)
{
    int width = 0;
    WEFT_EACH (n, comparison->datasets)
        if (comparison->datasets.items[n].verdict >= least)
            width = (int)WEFT_MAX((size_t)width,
                                  WEFT_MIN(strlen(comparison->datasets.items[n].name), WIDEST_NAME));
    if (width == 0)
        return;
    width = WEFT_MAX(width, (int)strlen("dataset"));
    fprintf(to, "%-*s  %-9s %12s %12s %12s %12s %12s  at\n", width, "dataset", "verdict", "correlation",
            "amplitude", "rms error", "largest", "of peak");
    WEFT_EACH (n, comparison->datasets)
        if (comparison->datasets.items[n].verdict >= least)
            print_row(&comparison->datasets.items[n], width, to);
}

const char *weft_comparison_summary(const weft_comparison *comparison, weft_arena *arena)
{
    weft_text text = {.arena = arena};
    weft_text_add(&text, "%d dataset%s", comparison->datasets.count,
                  comparison->datasets.count == 1 ? "" : "s");
    const char *joint = ": ";
    for (int verdict = WEFT_DIFFERENT; verdict >= WEFT_SKIPPED; verdict--) {
        if (comparison->counts[verdict]) {
            weft_text_add(&text, "%s%d %s", joint, comparison->counts[verdict], verdicts[verdict]);
            joint = ", ";
        }
    }
    return weft_text_string(&text);
}
