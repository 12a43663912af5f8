#include "histories.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/system/process.h"

json_t *run_for_json(int status, const char *const *arguments)
{
    command run = command_run(arguments, NULL);
    assert_exit(&run, status);
    json_t *answer = json_loads(run.out, 0, NULL);
    if (!answer)
        fail_msg("not JSON: %s", run.out);
    command_release(&run);
    return answer;
}

void expect_run(int status, const char *part, const char *const *arguments)
{
    command run = command_run(arguments, NULL);
    assert_exit(&run, status);
    if (!strstr(run.out, part) && !strstr(run.err, part))
        fail_msg("\"%s\" is not in:\n%s%s", part, run.out, run.err);
    command_release(&run);
}

const char *query_value(const char *query)
{
    static char value[1024];
    command run = run_weft("history", "sql", query, "--db", "h.db", "--format", "csv");
    assert_exit(&run, 0);
    const char *row = strchr(run.out, '\n');
    assert_non_null(row);
    snprintf(value, sizeof value, "%.*s", (int)strcspn(row + 1, "\n"), row + 1);
    command_release(&run);
    return value;
}

void import_text(const char *csv)
{
    scratch_write("rows.csv", csv);
    expect_history(0, "added", "import", "rows.csv");
}

static double next_uniform(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return ((double)(*seed >> 11) + 0.5) / 0x1p53;
}

double next_normal(uint64_t *seed)
{
    const double radius = sqrt(-2 * log(next_uniform(seed)));
    return radius * cos(2 * M_PI * next_uniform(seed));
}

void import_levels(const char *benchmark, int first, const double *levels, int count, int samples,
                   double noise)
{
    FILE *file = fopen("levels.csv", "w");
    assert_non_null(file);
    fputs(CSV_HEADER, file);
    uint64_t seed = 17 + (uint64_t)first;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < samples; k++)
            fprintf(file, "%s,r%d,%d,%.9g,ms\n", benchmark, first + i, 1700000000 + 3600 * (first + i),
                    levels[i] * (1 + noise * next_normal(&seed)));
    assert_int_equal(fclose(file), 0);
    expect_history(0, "added", "import", "levels.csv");
}

int hide_outer_repository(void **state)
{
    (void)state;
    unsetenv("GIT_DIR");
    unsetenv("GIT_WORK_TREE");
    unsetenv("GIT_INDEX_FILE");
    return setenv("GIT_CEILING_DIRECTORIES", WEFT_TEST_DIR, 1);
}

const char *git(const char *const *arguments)
{
    static char line[256];
    setenv("GIT_CONFIG_GLOBAL", "/dev/null", 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    const char *words[16] = {"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"};
    for (size_t i = 0; arguments[i]; i++)
        words[5 + i] = arguments[i];
    const weft_process process = {.arguments = words, .output = tmpfile()};
    weft_process_end end;
    weft_error err;
    assert_ok(weft_process_run(&process, &end, &err), &err);
    assert_int_equal(end.status, 0);
    if (!fgets(line, sizeof line, process.output))
        line[0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    fclose(process.output);
    return line;
}

void git_commit(long date, char hash[65])
{
    char text[32];
    snprintf(text, sizeof text, "%ld +0000", date);
    setenv("GIT_COMMITTER_DATE", text, 1);
    git(WORDS("commit", "--allow-empty", "-m", text));
    snprintf(hash, 65, "%.64s", git(WORDS("rev-parse", "HEAD")));
}
