/* Runs the weft program as a user would, in the working folder. */
#ifndef WEFT_TESTS_COMMAND_H
#define WEFT_TESTS_COMMAND_H

#include <stdio.h>
#include <sys/types.h>

typedef struct {
    int status; /* the exit status, or minus the signal that killed it */
    char *out;
    char *err;
    pid_t pid;
    FILE *out_file, *err_file;
} command;

/* A list ended by NULL: WORDS("run", "heat.weft.json"). */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `environment` has "NAME=value" to set and "NAME" to unset; it may be NULL. */
command command_start(const char *const *arguments, const char *const *environment);
/* With the named terminal as its stderr. */
command command_start_on_terminal(const char *const *arguments, const char *terminal);
/* Under mpirun. */
command command_start_on_ranks(int ranks, const char *const *arguments);
void command_wait(command *started);
command command_run(const char *const *arguments, const char *const *environment);
void command_release(command *finished);

#define run_weft(...) command_run(WORDS(__VA_ARGS__), NULL)

/* Shows stderr if the status is another. */
#define assert_exit(finished, status) check_exit((finished), (status), __FILE__, __LINE__)
void check_exit(const command *finished, int status, const char *file, int line);
/* Checks the status and a part of stderr, and releases the command. */
#define assert_ends(finished, status, message) check_ends((finished), (status), (message), __FILE__, __LINE__)
#define assert_succeeds(finished) assert_ends((finished), 0, "")
void check_ends(command finished, int status, const char *message, const char *file, int line);

#endif
