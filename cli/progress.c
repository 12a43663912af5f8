#include "cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/units.h"

static const char erase_to_end_of_line[] = "\033[K";

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void weft_cli_progress_draw(void *listener, double share, double seconds)
{
    weft_cli_progress *progress = listener;
    if (share <= 0 || seconds <= 0)
        return;
    share = fmin(share, 1);
    static const char full[] = "########################";
    const int width = sizeof full - 1;
    char line[256];
    snprintf(line, sizeof line, "[%-*.*s] %3.0f%%  %s%s/s  %s left", width, (int)(share * width), full,
             floor(100 * share), weft_cli_amount(progress->work * share / seconds).text, progress->work_unit,
             weft_cli_duration(ceil(seconds * (1 - share) / share)).text);
    /* A line that wrapped could not be drawn over. */
    fprintf(stderr, "\r%.*s%s", terminal_columns() - 1, line, erase_to_end_of_line);
    progress->is_drawn = true;
}

void weft_cli_progress_erase(weft_cli_progress *progress)
{
    if (progress->is_drawn)
        fprintf(stderr, "\r%s", erase_to_end_of_line);
    progress->is_drawn = false;
}
