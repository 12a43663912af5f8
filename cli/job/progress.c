#include "cli/job/progress.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/units.h"

static const char erase_to_end_of_line[] = "\033[K";

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/* A graph's text must not move the cursor, and a line that wrapped could not be drawn over. */
static void fit(char *line)
{
    size_t length = strnlen(line, (size_t)terminal_columns() - 1);
    while (length > 0 && ((unsigned char)line[length] & 0xC0) == 0x80)
        length--;
    line[length] = '\0';
    for (; *line; line++)
        if (iscntrl((unsigned char)*line))
            *line = ' ';
}

static void describe_pace(weft_cli_progress *progress, const weft_run_state *state, char *out, size_t size)
{
    if (state->is_of_whole && progress->is_resumed && !progress->has_start) {
        progress->has_start = true;
        progress->start_share = state->share;
        progress->start_seconds = state->seconds;
    }
    const double gained = state->share - progress->start_share,
                 seconds = state->seconds - progress->start_seconds;
    const double work = progress->work * (state->is_of_whole ? 1 : 1 - progress->share_done);
    if (gained <= 0 || seconds <= 0 || (state->is_least && state->share < 0.01))
        snprintf(out, size, "%s so far", weft_cli_duration(floor(state->seconds)).text);
    else
        snprintf(out, size, "%s%s/s  %s%s left", weft_cli_amount(work * gained / seconds).text,
                 progress->work_unit, state->is_least ? "at most " : "",
                 weft_cli_duration(ceil(seconds * (1 - state->share) / gained)).text);
}

void weft_cli_progress_draw_state(void *listener, const weft_run_state *state)
{
    static const char full[] = "########################";
    weft_cli_progress *progress = listener;
    if (state->share <= 0 && !state->is_least && !state->text[0])
        return;
    const int width = (int)(sizeof full - 1) / (state->text[0] ? 3 : 1);
    char pace[128], line[512];
    describe_pace(progress, state, pace, sizeof pace);
    snprintf(line, sizeof line, "[%-*.*s] %3.0f%%  %s%s%s", width, (int)(state->share * width), full,
             floor(100 * state->share), state->text, state->text[0] ? "  " : "", pace);
    fit(line);
    fprintf(stderr, "\r%s%s", line, erase_to_end_of_line);
    progress->is_drawn = true;
}

void weft_cli_progress_draw(void *listener, double share, double seconds)
{
    weft_cli_progress_draw_state(listener, &(weft_run_state){share, .seconds = seconds, .text = ""});
}

void weft_cli_progress_print(void *listener, const char *line)
{
    weft_cli_progress_erase(listener);
    fprintf(stderr, "%s\n", line);
}

void weft_cli_progress_erase(weft_cli_progress *progress)
{
    if (progress->is_drawn)
        fprintf(stderr, "\r%s", erase_to_end_of_line);
    progress->is_drawn = false;
}
