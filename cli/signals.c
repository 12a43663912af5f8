#include "cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <unistd.h>

#include "cli/cli.h"

/* The handler may run on any of the OpenCL runtime's threads, so blocking signals on ours would not do. */
static weft_output *_Atomic unfinished;
static atomic_bool is_output_busy, is_muted, has_hung_up;
static atomic_int received;

static int as_sent(int signal)
{
    return signal == SIGTERM && has_hung_up ? SIGHUP : signal;
}

/* A closed terminal ends weft as SIGTERM does, so that a run saves its state. The shell may say it twice. */
static void hang_up(int signal)
{
    (void)signal;
    if (!atomic_exchange(&has_hung_up, true))
        kill(getpid(), SIGTERM);
}

/* The first call comes before an OpenCL runtime has hidden what nohup has set. */
static bool ignores_hanging_up(void)
{
    static struct sigaction inherited;
    static bool is_known;
    if (!is_known)
        sigaction(SIGHUP, NULL, &inherited);
    is_known = true;
    return inherited.sa_handler == SIG_IGN;
}

static void end_process(int signal)
{
    received = signal;
    if (atomic_exchange(&is_output_busy, true))
        return;
    if (unfinished)
        weft_output_abandon(unfinished);
    static const char message[] = "weft: interrupted\n";
    const ssize_t ignored = is_muted ? 0 : write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    _exit(WEFT_EXIT_SIGNAL + as_sent(signal));
}

static void hold_signals(void)
{
    if (atomic_exchange(&is_output_busy, true))
        for (;;)
            pause(); /* a handler on another thread is ending the process */
}

static void release_signals(void)
{
    is_output_busy = false;
    if (received)
        end_process(received);
}

void weft_cli_signals_install(void)
{
    const struct sigaction ending = {.sa_handler = end_process, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &ending, NULL);
    sigaction(SIGTERM, &ending, NULL);
    sigaction(
        SIGHUP,
        &(struct sigaction){.sa_handler = ignores_hanging_up() ? SIG_IGN : hang_up, .sa_flags = SA_RESTART},
        NULL);
    signal(SIGUSR1, SIG_IGN); /* asks weft_run for a checkpoint, and must not end the process outside it */
    /* A closed pipe and a file beyond its size limit then fail as any other write does. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

void weft_cli_signals_mute(void)
{
    is_muted = true;
}

static int noted;

void weft_cli_signals_note(int signal)
{
    noted = signal;
}

int weft_cli_signals_received(void)
{
    return noted ? as_sent(noted) : SIGINT;
}

weft_status weft_cli_signals_run(const weft_plan *plan, weft_context *context,
                                 const weft_run_options *options, weft_run_report *report, weft_error *err)
{
    const weft_status status = weft_run(plan, context, options, report, err);
    weft_cli_signals_install();
    if (status == WEFT_INTERRUPTED)
        weft_cli_signals_note(report->signal);
    return status;
}

weft_status weft_cli_output_create(const char *folder, weft_output **out, weft_error *err)
{
    hold_signals();
    const weft_status status = weft_output_create(folder, out, err);
    unfinished = status == WEFT_OK ? *out : NULL;
    release_signals();
    return status;
}

weft_status weft_cli_output_commit(weft_output *output, weft_error *err)
{
    hold_signals();
    const weft_status status = weft_output_commit(output, err);
    release_signals();
    return status;
}

void weft_cli_output_destroy(weft_output *output)
{
    hold_signals();
    unfinished = NULL;
    weft_output_destroy(output);
    release_signals();
}
