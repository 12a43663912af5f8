#include "cli/sweep/ledger.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "cli/job/inputs.h"
#include "cli/job/results.h"

static const char ledger_file[] = "unfinished-sweep.txt";

/* Too long a path is left empty, which names no file. */
typedef struct {
    char text[PATH_MAX];
} path;

static path path_of(const char *folder, const char *name)
{
    path joined;
    if (snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name) >= PATH_MAX)
        joined.text[0] = '\0';
    return joined;
}

static uint64_t with_file(uint64_t hash, const char *name)
{
    struct stat file = {0};
    stat(name, &file);
    const int64_t facts[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    return XXH3_64bits_withSeed(facts, sizeof facts, hash);
}

static weft_status stamp_file(void *state, const char *name, weft_error *err)
{
    (void)err;
    uint64_t *hash = state;
    *hash = with_file(*hash, name);
    return WEFT_OK;
}

uint64_t weft_cli_ledger_stamp(const weft_cli_job *job)
{
    uint64_t hash = 0;
    weft_error ignored;
    for (const char *const *setting = weft_case_origin(job->lowered).settings; *setting; setting++)
        hash = XXH3_64bits_withSeed(*setting, strlen(*setting), hash);
    weft_cli_inputs_visit(job, stamp_file, &hash, &ignored);
    return hash;
}

static uint64_t key_of(uint64_t stamp, const char *point_folder)
{
    return with_file(with_file(stamp, path_of(point_folder, WEFT_CLI_RESULT_FILE).text),
                     path_of(point_folder, WEFT_CLI_RECORD_FILE).text);
}

void weft_cli_ledger_add(const char *sweep_folder, uint64_t stamp, const char *point_folder, double seconds)
{
    FILE *file = fopen(path_of(sweep_folder, ledger_file).text, "ae");
    if (!file)
        return;
    fprintf(file, "%016" PRIx64 " %.6f\n", key_of(stamp, point_folder), seconds);
    fclose(file);
}

double weft_cli_ledger_find(const char *sweep_folder, uint64_t stamp, const char *point_folder)
{
    FILE *file = fopen(path_of(sweep_folder, ledger_file).text, "re");
    if (!file)
        return -1;
    const uint64_t key = key_of(stamp, point_folder);
    double seconds = -1;
    for (char line[64], *rest; fgets(line, sizeof line, file);)
        if (strtoull(line, &rest, 16) == key && strchr(rest, '\n'))
            seconds = strtod(rest, NULL);
    fclose(file);
    return seconds;
}

void weft_cli_ledger_remove(const char *sweep_folder)
{
    unlink(path_of(sweep_folder, ledger_file).text);
}
