/* Which device each rank takes, and what all of them have in common. */
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "mpi/medium.h"

/* Work that every rank repeats must give the same bits on each. */
static bool is_same_kind(const weft_device *a, const weft_device *b)
{
    return a->is_cpu == b->is_cpu && a->f32_lanes == b->f32_lanes && a->f64_lanes == b->f64_lanes &&
           strcmp(a->platform, b->platform) == 0;
}

static weft_status keep_common(weft_device *common, const weft_device *all, int count, weft_error *err)
{
    for (const weft_device *other = all; other < all + count; other++) {
        if (!is_same_kind(all, other))
            return weft_fail(
                err, WEFT_BAD_INPUT,
                "the devices of one run must have one platform and vector width, but rank 0 has %s (%s) "
                "and rank %d has %s (%s)",
                all->name, all->platform, (int)(other - all), other->name, other->platform);
        common->has_f64 &= other->has_f64;
        common->compute_units = WEFT_MIN(common->compute_units, other->compute_units);
        common->max_group_size = WEFT_MIN(common->max_group_size, other->max_group_size);
        common->max_argument_bytes = WEFT_MIN(common->max_argument_bytes, other->max_argument_bytes);
        common->memory_bytes = WEFT_MIN(common->memory_bytes, other->memory_bytes);
        common->max_buffer_bytes = WEFT_MIN(common->max_buffer_bytes, other->max_buffer_bytes);
        common->core_cache_bytes = WEFT_MIN(common->core_cache_bytes, other->core_cache_bytes);
        common->shared_cache_bytes = WEFT_MIN(common->shared_cache_bytes, other->shared_cache_bytes);
    }
    return WEFT_OK;
}

typedef struct {
    weft_device *known;
    size_t known_count;
    weft_device listed[WEFT_MAX_OWN_DEVICES];
    int count;
} choice;

static bool is_list(const char *wanted)
{
    return wanted && strchr(wanted, ',') && !wanted[strspn(wanted, "0123456789, ")];
}

static weft_status read_list(choice *chosen, const char *wanted, bool needs_f64, weft_error *err)
{
    for (const char *next = wanted; next; next = strchr(next, ',') ? strchr(next, ',') + 1 : NULL) {
        char index[16];
        next += strspn(next, " ");
        const size_t digits = strspn(next, "0123456789");
        const char after = next[digits + strspn(next + digits, " ")];
        if (!digits || digits >= sizeof index || (after && after != ',') ||
            chosen->count == WEFT_MAX_OWN_DEVICES)
            return weft_fail(err, WEFT_BAD_INPUT, "devices \"%s\": expected up to %d indices, such as 0,1",
                             wanted, WEFT_MAX_OWN_DEVICES);
        snprintf(index, sizeof index, "%.*s", (int)digits, next);
        WEFT_TRY(weft_device_pick(chosen->known, chosen->known_count, index, needs_f64,
                                  &chosen->listed[chosen->count++], err));
    }
    return WEFT_OK;
}

static weft_status list_wanted(choice *chosen, const weft_team *team, const char *wanted, bool needs_f64,
                               weft_error *err)
{
    WEFT_TRY(weft_device_list(&chosen->known, &chosen->known_count, err));
    if (is_list(wanted))
        return read_list(chosen, wanted, needs_f64, err);
    WEFT_TRY(weft_device_pick(chosen->known, chosen->known_count, wanted, needs_f64,
                              &chosen->listed[chosen->count++], err));
    const weft_device *best = chosen->listed;
    const bool is_index = wanted && !wanted[strspn(wanted, "0123456789")];
    for (size_t n = 0; n < chosen->known_count && team && !is_index && chosen->count < WEFT_MAX_OWN_DEVICES;
         n++) {
        const weft_device *other = &chosen->known[n];
        if (other->index != best->index && is_same_kind(best, other) && strcmp(other->name, best->name) == 0)
            chosen->listed[chosen->count++] = *other;
    }
    return WEFT_OK;
}

static weft_status choose_in_team(const choice *chosen, weft_rank_devices *out, weft_error *err)
{
    weft_team *team = out->team;
    weft_device *all = calloc((size_t)team->size, sizeof *all);
    if (!all)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the list of the ranks' devices");
    out->common = chosen->listed[team->place_on_host % chosen->count];
    out->common.memory_bytes /=
        (uint64_t)(out->common.is_cpu ? team->ranks_on_host
                                      : (team->ranks_on_host + chosen->count - 1) / chosen->count);
    out->indices[out->count++] = out->common.index;
    all[team->rank] = out->common;
    weft_status status = weft_team_gather(team, all, sizeof *all, err);
    if (status == WEFT_OK)
        status = keep_common(&out->common, all, team->size, err);
    free(all);
    return status;
}

static weft_status choose_all(const choice *chosen, weft_rank_devices *out, weft_error *err)
{
    out->common = chosen->listed[0];
    out->ranks = out->count = chosen->count;
    for (int n = 0; n < chosen->count; n++)
        out->indices[n] = chosen->listed[n].index;
    WEFT_TRY(keep_common(&out->common, chosen->listed, chosen->count, err));
    out->common.memory_bytes /= (uint64_t)(out->common.is_cpu ? chosen->count : 1);
    return WEFT_OK;
}

weft_status weft_rank_devices_choose(weft_team *team, const char *wanted, bool needs_f64,
                                     weft_rank_devices *out, weft_error *err)
{
    choice chosen = {0};
    *out = (weft_rank_devices){.team = team, .ranks = weft_team_size(team)};
    weft_status status = list_wanted(&chosen, team, wanted, needs_f64, err);
    if (status == WEFT_OK)
        status = (team ? choose_in_team : choose_all)(&chosen, out, err);
    free(chosen.known);
    return status;
}
