/* The messages of a team, among threads, or among the processes of mpirun if that has started this program.
 */
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "mpi/team.h"
#include "support/testing.h"

enum { THREADS = 3, TERMS = 1001, MANY_LETTERS = 10000 };

typedef const char *trial_of_rank(weft_team *team); /* gives what is wrong, or NULL */

static weft_team *processes;

typedef struct {
    weft_team *team;
    trial_of_rank *trial;
    const char *wrong;
    uv_thread_t thread;
} member;

static void run_member(void *state)
{
    member *self = state;
    self->wrong = self->trial(self->team);
}

static const char *sums_wrap_round(weft_team *team)
{
    const uint64_t ranks = (uint64_t)weft_team_size(team);
    uint64_t values[TERMS];
    weft_error err;
    for (uint64_t n = 0; n < TERMS; n++)
        values[n] = n * (uint64_t)weft_team_rank(team) - 5;
    if (weft_team_sum(team, values, TERMS, &err) != WEFT_OK)
        return "the sum has failed";
    for (uint64_t n = 0; n < TERMS; n++)
        if (values[n] != n * ranks * (ranks - 1) / 2 - 5 * ranks)
            return "a sum is wrong";
    return NULL;
}

static const char *all_get_the_first_ranks_data(weft_team *team)
{
    int value = 7 + weft_team_rank(team);
    weft_error err;
    return weft_team_broadcast(team, &value, sizeof value, &err) == WEFT_OK && value == 7
               ? NULL
               : "a rank has other data";
}

/* More than are posted at once, round a ring. */
static const char *letters_keep_their_order(weft_team *team)
{
    const int rank = weft_team_rank(team), size = weft_team_size(team), before = (rank + size - 1) % size;
    weft_letter *letters = calloc(2 * MANY_LETTERS, sizeof *letters);
    int *values = calloc(2 * MANY_LETTERS, sizeof *values);
    weft_error err;
    bool is_right = letters && values;
    for (int n = 0; n < 2 * MANY_LETTERS && is_right; n++) {
        values[n] = n % 2 ? rank * MANY_LETTERS + n / 2 : -1;
        letters[n] = (weft_letter){n % 2 ? (rank + 1) % size : before, n % 2, &values[n], sizeof *values};
    }
    is_right = is_right && weft_team_exchange(team, letters, 2 * MANY_LETTERS, &err) == WEFT_OK;
    for (int n = 0; n < MANY_LETTERS && is_right; n++)
        is_right = values[2 * n] == before * MANY_LETTERS + n;
    free(letters);
    free(values);
    return is_right ? NULL : "a letter has gone astray";
}

/* The last rank fails while the others wait for it. Then the team works again. */
static const char *all_learn_the_first_failure(weft_team *team)
{
    int all[WEFT_MAX_RANKS] = {0};
    weft_error err;
    const weft_status own = weft_team_rank(team) == weft_team_size(team) - 1
                                ? weft_fail(&err, WEFT_BAD_INPUT, "the cause")
                                : weft_team_gather(team, all, sizeof *all, &err);
    const weft_status agreed = weft_team_agree(team, own, &err);
    const bool knows = own != WEFT_OK && agreed == WEFT_BAD_INPUT && strcmp(err.message, "the cause") == 0;
    const char *later = sums_wrap_round(team);
    return knows ? later : "a rank has not learnt the cause";
}

/* It takes 4 GiB, so it runs only if WEFT_LARGE_TESTS is set. */
static const char *a_letter_passes_two_gib(weft_team *team)
{
    const int rank = weft_team_rank(team);
    const size_t words = ((size_t)1 << 28) + 3;
    uint64_t *data = rank < 2 ? calloc(words, sizeof *data) : NULL;
    weft_error err;
    for (size_t n = 0; n < words && rank == 0 && data; n++)
        data[n] = n;
    bool is_right =
        data && weft_team_exchange(team, &(weft_letter){1 - rank, rank == 0, data, words * sizeof *data}, 1,
                                   &err) == WEFT_OK;
    for (size_t n = 0; n < words && is_right; n++)
        is_right = data[n] == n;
    free(data);
    return is_right || rank >= 2 ? NULL : "the letter has not arrived whole";
}

static const struct row {
    const char *name;
    trial_of_rank *trial;
} rows[] = {{"sums wrap round", sums_wrap_round},
            {"all get the first rank's data", all_get_the_first_ranks_data},
            {"letters keep their order", letters_keep_their_order},
            {"all learn the first failure", all_learn_the_first_failure},
            {"a letter passes 2 GiB", a_letter_passes_two_gib}};

static void holds_on_every_rank(void **state)
{
    const struct row *row = *state;
    weft_team *teams[THREADS] = {processes};
    member members[THREADS];
    const int count = processes ? 1 : THREADS;
    weft_error err;
    if (row->trial == a_letter_passes_two_gib && !getenv("WEFT_LARGE_TESTS"))
        skip();
    if (!processes)
        assert_ok(weft_team_create_threads(THREADS, teams, &err), &err);
    for (int n = 0; n < count; n++) {
        members[n] = (member){.team = teams[n], .trial = row->trial};
        if (n)
            assert_int_equal(uv_thread_create(&members[n].thread, run_member, &members[n]), 0);
    }
    run_member(members);
    for (int n = 1; n < count; n++)
        uv_thread_join(&members[n].thread);
    for (int n = 0; n < count; n++) {
        if (!processes)
            weft_team_leave(teams[n]);
        if (members[n].wrong)
            fail_msg("%s", members[n].wrong);
    }
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(rows)];
    weft_error err;
    if (weft_team_join(&processes, &err) != WEFT_OK)
        return 1;
    for (size_t n = 0; n < WEFT_COUNT(rows); n++)
        tests[n] = (struct CMUnitTest){
            .name = rows[n].name, .test_func = holds_on_every_rank, .initial_state = (void *)&rows[n]};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    weft_team_leave(processes);
    return failures;
}
