#include "faults/turns.h"

#include <ftw.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "support/scratch.h"
#include "support/testing.h"

static const char *const causes[][2] = {[FAULT_OF_MEMORY] = {"memory", "cannot allocate"},
                                        [FAULT_OF_JSON_MEMORY] = {"memory", "cannot allocate"},
                                        [FAULT_OF_DEVICE] = {"CL_OUT_OF_RESOURCES"},
                                        [FAULT_OF_DISK] = {"No space left on device"}};

/* The hash of each file, by its path. nftw passes no state on. */
static json_t *listing;
static bool drops_numbers;

static json_t *hash_file(const char *path)
{
    weft_error err;
    char *bytes = NULL;
    size_t size = 0, kept = 0;
    assert_ok(weft_file_read(path, SIZE_MAX, &bytes, &size, &err), &err);
    const bool is_filtered = drops_numbers && strlen(bytes) == size;
    for (size_t n = 0; n < size; n++)
        if (!is_filtered || !strchr("0123456789.e+- \n", bytes[n]))
            bytes[kept++] = bytes[n];
    json_t *hash = json_integer((json_int_t)XXH3_64bits(bytes, kept));
    free(bytes);
    return hash;
}

/* A run keeps its frames and rows so far under names that say so. */
static int list_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    const char *name = path + place->base;
    if (name[0] == '.' || (kind == FTW_F && strncmp(name, "unfinished-", strlen("unfinished-")) != 0))
        json_object_set_new(listing, path, kind == FTW_F ? hash_file(path) : json_null());
    return 0;
}

static json_t *list_files(void)
{
    listing = json_object();
    nftw("out", list_entry, 4, FTW_PHYS);
    json_t *files = listing;
    listing = NULL;
    return files;
}

/* An earlier run has left other content under every name but the first. */
static void lay_out_earlier(json_t *expected)
{
    const char *path, *first = NULL;
    json_t *hash;
    weft_folder_remove("out");
    json_object_foreach (expected, path, hash)
        first = !first || strcmp(path, first) < 0 ? path : first;
    json_object_foreach (expected, path, hash)
        if (path != first || json_object_size(expected) == 1)
            scratch_write(path, "earlier");
}

typedef struct {
    const fault_job *job;
    json_t *earlier, *expected, *printed;
    int failures, complaints;
} outcomes;

static bool go_together(const fault_job *job, const char *path, const char *other)
{
    const ptrdiff_t folder = basename(path) - path;
    if (job->publishes_one_by_one)
        return strcmp(path, other) == 0;
    return basename(other) - other == folder && strncmp(path, other, (size_t)folder) == 0;
}

static bool is_as_in(json_t *files, json_t *found, const char *path)
{
    const json_t *hash = json_object_get(files, path), *own = json_object_get(found, path);
    return hash == own || json_equal(hash, own);
}

/* NULL if there is none. */
static const char *find_damaged(const outcomes *known, json_t *found)
{
    const char *path, *other;
    json_t *hash;
    json_object_foreach (found, path, hash)
        if (!json_object_get(known->expected, path))
            return path;
    json_object_foreach (known->expected, path, hash) {
        if (is_as_in(known->earlier, found, path) ||
            (known->job->report && strcmp(path, known->job->report) == 0))
            continue;
        json_object_foreach (known->expected, other, hash)
            if (go_together(known->job, path, other) && !is_as_in(known->expected, found, other))
                return other;
    }
    return NULL;
}

static bool gives_cause(fault_kind kind, weft_status status, const weft_error *err)
{
    return (status == WEFT_FAILED || status == WEFT_NO_MEMORY) &&
           (strstr(err->message, causes[kind][0]) ||
            (causes[kind][1] && strstr(err->message, causes[kind][1])));
}

/* What LeakSanitizer cannot see. */
static long count_handles(void)
{
    return fault_device_handles() + (long)scratch_count_entries("/proc/self/fd");
}

static weft_status attempt(const fault_job *job, fault_kind kind, long turn, fault_report *report,
                           weft_error *err)
{
    scratch_write(FAULT_PRINTED, "");
    err->message[0] = '\0';
    fault_arm(kind, turn);
    const weft_status status = job->attempt(job->state, err);
    *report = fault_disarm();
    return status;
}

static void take_turn(outcomes *known, fault_kind kind, long turn)
{
    weft_error err;
    fault_report report;
    lay_out_earlier(known->expected);
    const long handles = count_handles();
    const weft_status status = attempt(known->job, kind, turn, &report, &err);
    json_t *found = list_files(), *printed = hash_file(FAULT_PRINTED);
    const char *damaged = find_damaged(known, found);
    const bool is_as_ever = json_equal(found, known->expected) && json_equal(printed, known->printed);
    const char *complaint = damaged                           ? "a file is damaged, stray or of another run: "
                            : count_handles() != handles      ? "something stays open"
                            : status == WEFT_OK               ? (is_as_ever ? NULL : "the outcome is another")
                            : gives_cause(kind, status, &err) ? NULL
                                                              : "the cause is not given";
    if (complaint)
        print_error("%s fails, as call %ld: %s%s; status %d: %s\n", report.function, turn, complaint,
                    damaged ? damaged : "", status, err.message);
    known->complaints += complaint != NULL;
    known->failures += status != WEFT_OK;
    json_decref(found);
    json_decref(printed);
}

int fault_take_turns(const fault_job *job, fault_kind kind)
{
    weft_error err;
    fault_report report;
    drops_numbers = job->numbers_vary;
    weft_folder_remove("out");
    assert_ok(attempt(job, FAULT_NONE, 0, &report, &err), &err);
    outcomes known = {job, .expected = list_files(), .printed = hash_file(FAULT_PRINTED)};
    lay_out_earlier(known.expected);
    known.earlier = list_files();
    assert_ok(attempt(job, kind, 0, &report, &err), &err);
    const long stride = fault_stride(report.calls, job->most_turns);
    /* From the end, where files are written. */
    for (long turn = report.calls; turn > 0; turn -= stride)
        take_turn(&known, kind, turn);
    json_decref(known.earlier);
    json_decref(known.expected);
    json_decref(known.printed);
    assert_int_equal(known.complaints, 0);
    return known.failures;
}
