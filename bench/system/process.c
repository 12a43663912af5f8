#include "bench/system/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <uv.h>

static volatile sig_atomic_t caught;

static void note_signal(int number)
{
    caught = number;
}

void weft_process_catch_signals(void)
{
    const struct sigaction action = {.sa_handler = note_signal};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

int weft_process_signal(void)
{
    return caught;
}

static uv_stdio_container_t connect_file(FILE *file)
{
    if (!file)
        return (uv_stdio_container_t){.flags = UV_IGNORE};
    rewind(file);
    return (uv_stdio_container_t){.flags = UV_INHERIT_FD, .data.fd = fileno(file)};
}

/* Not through the loop, which would discard the child's peak memory. */
static int wait_for(pid_t child, weft_process_end *end)
{
    int status = 0;
    struct rusage usage;
    while (wait4(child, &status, 0, &usage) < 0) {
        if (errno != EINTR)
            return uv_translate_sys_error(errno);
        if (caught)
            kill(child, caught);
    }
    end->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    end->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                       1e-6 * (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    end->peak_bytes = 1024.0 * (double)usage.ru_maxrss;
    return 0;
}

weft_status weft_process_run(const weft_process *process, weft_process_end *end, weft_error *err)
{
    uv_stdio_container_t files[] = {connect_file(process->input), connect_file(process->output),
                                    connect_file(process->errors)};
    const uv_process_options_t options = {.file = process->arguments[0],
                                          .args = (char **)process->arguments,
                                          .stdio = files,
                                          .stdio_count = WEFT_COUNT(files)};
    uv_loop_t loop;
    int code = uv_loop_init(&loop);
    if (code != 0)
        return weft_fail(err, WEFT_FAILED, "%s: cannot run: %s", options.file, uv_strerror(code));

    uv_process_t child;
    const uint64_t start = uv_hrtime();
    code = uv_spawn(&loop, &child, &options);
    if (code == 0)
        code = wait_for(child.pid, end);
    end->seconds = 1e-9 * (double)(uv_hrtime() - start);
    uv_close((uv_handle_t *)&child, NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);

    if (process->output)
        rewind(process->output);
    if (process->errors)
        rewind(process->errors);
    if (caught)
        return weft_fail(err, WEFT_INTERRUPTED, "interrupted");
    if (code != 0)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: cannot run: %s", options.file, uv_strerror(code));
    return WEFT_OK;
}
