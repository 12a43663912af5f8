/* Opens two results, and pairs their datasets by name. */
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/holder.h"
#include "base/suggest.h"
#include "io/hdf5_arena.h"
#include "parity/pair.h"

enum { CHUNK_CACHE_BYTES = 64 << 20, CHUNK_CACHE_SLOTS = 10007 };

/* What differs from one run to the next by nature. */
static const char wall_clock[] = "runtime/*";

typedef struct {
    weft_arena *arena;
    const weft_comparison_rules *rules;
    const char *sources[2];
    hid_t roots[2]; /* each a group or a dataset */
    void *slabs[2];
    weft_dataset_paths names;
    weft_slabs pair; /* that is being compared */
} pairing;

static void release_pair(pairing *pairs)
{
    for (const weft_slab_side *side = pairs->pair.sides; side < pairs->pair.sides + 2; side++) {
        weft_hdf5_release(side->type);
        weft_hdf5_release(side->memory_type);
        weft_hdf5_release(side->dataset);
    }
    pairs->pair = (weft_slabs){0};
}

static void release_pairing(void *holder)
{
    pairing *pairs = holder;
    release_pair(pairs);
    for (int side = 0; side < 2; side++) {
        weft_hdf5_release(pairs->roots[side]);
        free(pairs->slabs[side]);
    }
    *pairs = (pairing){0};
}

static weft_status open_root(weft_arena *arena, const char *source, hid_t *out, weft_error *err)
{
    const char *inside = access(source, F_OK) == 0 ? NULL : strstr(source, ":/");
    const char *path = inside ? weft_arena_format(arena, "%.*s", (int)(inside - source), source) : source;
    FILE *regular;
    size_t size;
    WEFT_TRY(weft_file_open(path, &regular, &size, err));
    fclose(regular);
    const hid_t access = weft_hdf5_access();
    H5Pset_cache(access, 0, CHUNK_CACHE_SLOTS, CHUNK_CACHE_BYTES, 1);
    const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, access);
    *out = file < 0 ? file : H5Oopen(file, inside ? inside + 1 : "/", H5P_DEFAULT);
    weft_status status = WEFT_OK;
    if (*out < 0) {
        status =
            weft_hdf5_fail(err, WEFT_BAD_INPUT, file < 0 ? "cannot open the file as HDF5" : "cannot open");
        weft_error_prefix(err, "%s: ", source);
    }
    weft_hdf5_release(file);
    weft_hdf5_release(access);
    return status;
}

static int by_name(const void *one, const void *other)
{
    return strverscmp(*(const char *const *)one, *(const char *const *)other);
}

/* Those of either side, in order; most are there twice. */
static weft_status list_names(pairing *pairs, weft_error *err)
{
    for (int side = 0; side < 2; side++) {
        const weft_status status =
            weft_hdf5_list_datasets(pairs->arena, pairs->roots[side], true, &pairs->names, err);
        if (status != WEFT_OK) {
            weft_error_prefix(err, "%s: ", pairs->sources[side]);
            return status;
        }
    }
    if (pairs->names.count)
        qsort((void *)pairs->names.items, (size_t)pairs->names.count, sizeof(const char *), by_name);
    return WEFT_OK;
}

static bool matches(const char *pattern, const char *name)
{
    pattern += pattern[0] == '/';
    const size_t length = strlen(pattern);
    if (length && strncmp(pattern, name, length) == 0 && (!name[length] || pattern[length - 1] == '/'))
        return true;
    return fnmatch(pattern, name, FNM_LEADING_DIR) == 0;
}

static bool matches_any(const char *const *patterns, const char *name)
{
    for (; patterns && *patterns; patterns++)
        if (matches(*patterns, name))
            return true;
    return false;
}

static weft_status check_pattern(const pairing *pairs, const char *pattern, weft_error *err)
{
    weft_suggestion suggestion = {.misspelt = pattern};
    WEFT_EACH (n, pairs->names) {
        if (matches(pattern, pairs->names.items[n]))
            return WEFT_OK;
        weft_suggestion_offer(&suggestion, pairs->names.items[n]);
    }
    return weft_fail(err, WEFT_BAD_INPUT, "%s and %s: no dataset matches \"%s\"%s", pairs->sources[0],
                     pairs->sources[1], pattern, suggestion.hint);
}

/* `name` is NULL if the roots are the datasets. */
static weft_status compare_named(pairing *pairs, const char *name, weft_difference *out, weft_error *err)
{
    weft_slab_side *sides = pairs->pair.sides;
    for (int side = 0; side < 2; side++) {
        sides[side].source = name ? weft_arena_format(pairs->arena, "%s: %s", pairs->sources[side], name)
                                  : pairs->sources[side];
        sides[side].dataset = H5Dopen2(pairs->roots[side], name ? name : ".", H5P_DEFAULT);
        sides[side].slab = pairs->slabs[side];
    }
    weft_status status = WEFT_OK;
    if (sides[0].dataset < 0 || sides[1].dataset < 0) {
        out->verdict = pairs->rules->is_common_enough ? WEFT_SKIPPED : WEFT_DIFFERENT;
        out->remark = sides[0].dataset < 0 ? "only the second has it" : "only the first has it";
    } else {
        status = weft_compare_pair(pairs->arena, &pairs->pair, pairs->rules, out, err);
    }
    release_pair(pairs);
    return status;
}

static weft_difference *add_dataset(weft_arena *arena, weft_comparison *to, const char *name)
{
    WEFT_PUSH(arena, to->datasets,
              (weft_difference){name, WEFT_SKIPPED, NULL, NAN, NAN, NAN, NAN, NAN, NULL});
    return &to->datasets.items[to->datasets.count - 1];
}

static weft_status compare_groups(pairing *pairs, weft_comparison *out, weft_error *err)
{
    const weft_comparison_rules *rules = pairs->rules;
    WEFT_TRY(list_names(pairs, err));
    for (const char *const *pattern = rules->only; pattern && *pattern; pattern++)
        WEFT_TRY(check_pattern(pairs, *pattern, err));
    WEFT_EACH (n, pairs->names) {
        const char *name = pairs->names.items[n];
        if ((n && strcmp(name, pairs->names.items[n - 1]) == 0) ||
            (rules->only && !matches_any(rules->only, name)))
            continue;
        weft_difference *difference = add_dataset(pairs->arena, out, name);
        if (!rules->only && matches(wall_clock, name))
            difference->remark = "wall-clock time";
        else if (!matches_any(rules->ignored, name))
            WEFT_TRY(compare_named(pairs, name, difference, err));
    }
    return WEFT_OK;
}

static weft_status compare_roots(pairing *pairs, weft_comparison *out, weft_error *err)
{
    bool is_dataset[2];
    for (int side = 0; side < 2; side++) {
        WEFT_TRY(open_root(pairs->arena, pairs->sources[side], &pairs->roots[side], err));
        is_dataset[side] = H5Iget_type(pairs->roots[side]) == H5I_DATASET;
    }
    if (is_dataset[0] != is_dataset[1])
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: is one dataset, and %s is not; write both as FILE:/DATASET",
                         pairs->sources[is_dataset[1]], pairs->sources[is_dataset[0]]);
    if (!is_dataset[0])
        return compare_groups(pairs, out, err);
    if (pairs->rules->only)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: is one dataset, so \"%s\" has nothing to choose from",
                         pairs->sources[0], pairs->rules->only[0]);
    return compare_named(pairs, NULL, add_dataset(pairs->arena, out, strstr(pairs->sources[0], ":/") + 2),
                         err);
}

weft_status weft_compare_results(weft_arena *arena, const char *const sources[2],
                                 const weft_comparison_rules *rules, weft_comparison *out, weft_error *err)
{
    *out = (weft_comparison){0};
    pairing *pairs = WEFT_HOLDER(arena, pairing, release_pairing);
    *pairs = (pairing){
        arena, rules, {sources[0], sources[1]}, .slabs = {malloc(WEFT_SLAB_BYTES), malloc(WEFT_SLAB_BYTES)}};
    weft_hdf5_enter();
    const weft_status status =
        pairs->slabs[0] && pairs->slabs[1]
            ? compare_roots(pairs, out, err)
            : weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate the slabs", sources[0]);
    release_pairing(pairs);
    WEFT_EACH (n, out->datasets)
        out->counts[out->datasets.items[n].verdict]++;
    return status;
}

const weft_difference *weft_comparison_find(const weft_comparison *comparison, const char *name)
{
    WEFT_EACH (n, comparison->datasets)
        if (strcmp(comparison->datasets.items[n].name, name) == 0)
            return &comparison->datasets.items[n];
    return NULL;
}
