#include "support/command.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/testing.h"

enum { MOST_ARGUMENTS = 64, LAUNCHER_WORDS = 6, NOT_STARTED = 127 };

static void become_weft(int ranks, const char *const *arguments, const char *const *environment)
{
    for (size_t i = 0; environment && environment[i]; i++) {
        if (strchr(environment[i], '='))
            putenv((char *)environment[i]);
        else
            unsetenv(environment[i]);
    }
    char count[16];
    snprintf(count, sizeof count, "%d", ranks);
    char *all[LAUNCHER_WORDS + MOST_ARGUMENTS + 2] = {
        "mpirun", "--allow-run-as-root", "--oversubscribe", "--quiet", "-n", count, WEFT_PROGRAM};
    char **words = all + LAUNCHER_WORDS, **program = ranks ? all : words;
    for (size_t i = 0; i < MOST_ARGUMENTS && arguments[i]; i++)
        words[i + 1] = (char *)arguments[i];
    execvp(program[0], program);
    perror(program[0]);
    _exit(NOT_STARTED);
}

static command start(int ranks, const char *const *arguments, const char *const *environment,
                     const char *terminal)
{
    command started = {.out_file = tmpfile(), .err_file = tmpfile()};
    assert_true(started.out_file && started.err_file);
    started.pid = fork();
    assert_true(started.pid >= 0);
    if (started.pid == 0) {
        dup2(fileno(started.out_file), STDOUT_FILENO);
        dup2(terminal ? open(terminal, O_WRONLY | O_NOCTTY) : fileno(started.err_file), STDERR_FILENO);
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* a test that fails must not leave a long run behind */
        become_weft(ranks, arguments, environment);
    }
    return started;
}

command command_start(const char *const *arguments, const char *const *environment)
{
    return start(0, arguments, environment, NULL);
}

command command_start_on_terminal(const char *const *arguments, const char *terminal)
{
    return start(0, arguments, NULL, terminal);
}

/* Open MPI leaves much of its memory to the end of the process. */
command command_start_on_ranks(int ranks, const char *const *arguments)
{
    return start(ranks, arguments, WORDS("LSAN_OPTIONS=detect_leaks=0"), NULL);
}

static char *take_text(FILE *file)
{
    fseek(file, 0, SEEK_END);
    const size_t size = (size_t)ftell(file);
    rewind(file);
    char *text = calloc(size + 1, 1);
    assert_non_null(text);
    assert_int_equal(fread(text, 1, size, file), size);
    fclose(file);
    return text;
}

void command_wait(command *started)
{
    int status = 0;
    assert_int_equal(waitpid(started->pid, &status, 0), started->pid);
    started->status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    started->out = take_text(started->out_file);
    started->err = take_text(started->err_file);
    started->out_file = started->err_file = NULL;
}

command command_run(const char *const *arguments, const char *const *environment)
{
    command result = command_start(arguments, environment);
    command_wait(&result);
    return result;
}

void command_release(command *finished)
{
    free(finished->out);
    free(finished->err);
}

void check_exit(const command *finished, int status, const char *file, int line)
{
    if (finished->status == status)
        return;
    print_error("expected exit status %d, got %d:\n%s\n", status, finished->status, finished->err);
    _fail(file, line);
}

void check_ends(command finished, int status, const char *message, const char *file, int line)
{
    check_exit(&finished, status, file, line);
    check_contains(finished.err, message, file, line);
    command_release(&finished);
}
