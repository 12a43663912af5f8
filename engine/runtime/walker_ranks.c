/* A step of list nodes on several ranks. Each has all that the step touches, and has walked its share of the
 * inputs. Here they merge what they wrote, so that each again has it all. Only integers are added, so no bit
 * depends on the number of ranks. */
#include <stdlib.h>
#include <string.h>

#include "mpi/team.h"
#include "runtime/walker.h"

enum { SLAB_WORDS = 1 << 16 }; /* of one sum over the ranks, so that it stays in the cache */

typedef struct {
    cl_mem handle;
    size_t offset, bytes;
} region;

static cl_command_queue queue_of(const weft_walker *self)
{
    return self->run->queues[self->queue].handle;
}

static bool check(const weft_walker *self, cl_int code, const char *call)
{
    return weft_run_check(self->run, code, self->walk->name, call);
}

/* NULL after a failure. */
static void *allocate(const weft_walker *self, size_t bytes)
{
    weft_error err;
    void *memory = self->run->status == WEFT_OK ? malloc(WEFT_MAX(bytes, 1)) : NULL;
    if (!memory)
        weft_run_note(self->run,
                      weft_fail(&err, WEFT_NO_MEMORY, "cannot allocate room to merge what \"%s\" writes",
                                self->walk->name),
                      &err);
    return memory;
}

/* NULL after a failure, or if the region is empty. */
static void *map(const weft_walker *self, region part)
{
    cl_int code = CL_SUCCESS;
    if (self->run->status != WEFT_OK || !part.bytes)
        return NULL;
    void *data = clEnqueueMapBuffer(queue_of(self), part.handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                    part.offset, part.bytes, 0, NULL, NULL, &code);
    check(self, code, "clEnqueueMapBuffer");
    return data;
}

static void unmap(const weft_walker *self, region part, void *data)
{
    if (data)
        check(self, clEnqueueUnmapMemObject(queue_of(self), part.handle, data, 0, NULL, NULL),
              "clEnqueueUnmapMemObject");
}

static bool sum_over_ranks(const weft_walker *self, uint64_t *words, size_t count)
{
    weft_error err;
    return self->run->status == WEFT_OK &&
           weft_run_note(self->run, weft_team_sum(self->run->team, words, count, &err), &err);
}

/* Writes in place: updated items and scatters. Each place is one item's, so the bits that the ranks have
 * flipped add up without carries. */

static int count_places(const weft_walker *self)
{
    return self->walk->lists.count + self->walk->scattered.count;
}

/* In whole words. It is empty for a list that is not written in place. */
static region place_of(weft_walker *self, int number)
{
    const weft_walk_plan *walk = self->walk;
    if (number >= walk->lists.count) {
        const int buffer = walk->scattered.items[number - walk->lists.count];
        const weft_placed *placed = &self->run->plan->buffers.items[buffer];
        return (region){weft_storage_of(self->run, buffer), placed->offset, (placed->bytes + 7) / 8 * 8};
    }
    const weft_walked_list *walked = &walk->lists.items[number];
    const bool is_in_place = weft_list_changes_in_place(walked);
    return (region){
        weft_walker_destination(self, number)->memory.handle, 0,
        is_in_place ? (size_t)(weft_walker_items(self, number)->count * walked->list->record->bytes) : 0};
}

/* A list that is updated into its second storage must have the other ranks' items there too. */
static void copy_updated_lists(weft_walker *self)
{
    WEFT_EACH (n, self->walk->lists) {
        const region place = place_of(self, n);
        if (self->walk->lists.items[n].is_rebuilt && place.bytes && self->run->status == WEFT_OK)
            check(self,
                  clEnqueueCopyBuffer(queue_of(self), weft_walker_items(self, n)->front.memory.handle,
                                      place.handle, 0, 0, place.bytes, 0, NULL, NULL),
                  "clEnqueueCopyBuffer");
    }
}

static void remember_places(weft_walker *self)
{
    size_t bytes = 0;
    for (int n = 0; n < count_places(self); n++)
        bytes += place_of(self, n).bytes;
    uint64_t *before = self->before = bytes ? allocate(self, bytes) : NULL;
    for (int n = 0; n < count_places(self) && before; n++) {
        const region place = place_of(self, n);
        if (place.bytes)
            check(self,
                  clEnqueueReadBuffer(queue_of(self), place.handle, CL_TRUE, place.offset, place.bytes,
                                      before, 0, NULL, NULL),
                  "clEnqueueReadBuffer");
        before += place.bytes / sizeof *before;
    }
}

void weft_walker_prepare_merge(weft_walker *self)
{
    if (weft_team_size(self->run->team) == 1)
        return;
    copy_updated_lists(self);
    if (!self->before)
        remember_places(self);
}

static void flip(uint64_t *words, const uint64_t *bits, size_t count)
{
    for (size_t n = 0; n < count; n++)
        words[n] ^= bits[n];
}

static void merge_places(weft_walker *self)
{
    const uint64_t *before = self->before;
    for (int n = 0; n < count_places(self) && before; n++) {
        const region place = place_of(self, n);
        const size_t count = place.bytes / sizeof *before;
        uint64_t *words = map(self, place);
        for (size_t at = 0; words && at < count; at += SLAB_WORDS) {
            const size_t length = WEFT_MIN(count - at, SLAB_WORDS);
            flip(words + at, before + at, length);
            sum_over_ranks(self, words + at, length);
            flip(words + at, before + at, length);
        }
        unmap(self, place, words);
        before += count;
    }
    free(self->before);
    self->before = NULL;
}

/* Exact sums */

/* The ranks add words that wrap round. The sum of the low words' upper halves tells how often they did. */
static void merge_real_sums(const weft_walker *self, uint64_t *words, size_t cells, uint64_t *halves)
{
    for (size_t n = 0; n < cells; n++)
        halves[n] = words[2 * n] >> 32;
    if (!sum_over_ranks(self, halves, cells) || !sum_over_ranks(self, words, 2 * cells))
        return;
    for (size_t n = 0; n < cells; n++) {
        const uint64_t lower_halves = words[2 * n] - (halves[n] << 32);
        words[2 * n + 1] += (halves[n] + (lower_halves >> 32)) >> 32;
    }
}

static void merge_sums(weft_walker *self)
{
    const weft_walk_plan *walk = self->walk;
    const region first_copy = {self->sums.handle, 0, (size_t)walk->sum_words * sizeof(uint64_t)};
    if (walk->sum_copies > 1)
        weft_walker_launch(self, WEFT_JOB_FOLD, (size_t)walk->workers);
    uint64_t *halves = allocate(self, SLAB_WORDS / 2 * sizeof *halves), *words = map(self, first_copy);
    for (int n = 0; n < walk->sums.count && words && halves; n++) {
        const weft_sums *sums = &walk->sums.items[n];
        for (int64_t at = 0; at < sums->cells * sums->width; at += SLAB_WORDS) {
            const size_t length = (size_t)WEFT_MIN(sums->cells * sums->width - at, SLAB_WORDS);
            if (sums->width == 1)
                sum_over_ranks(self, words + sums->offset + at, length);
            else
                merge_real_sums(self, words + sums->offset + at, length / 2, halves);
        }
    }
    unmap(self, first_copy, words);
    free(halves);
}

/* Appended items, which end up in the order of the ranks. */

/* Where each rank's bytes start among those that all have appended, and where they end. */
static bool find_starts(const weft_walker *self, size_t own_bytes, size_t *starts)
{
    weft_team *team = self->run->team;
    weft_error err;
    starts[0] = 0;
    starts[weft_team_rank(team) + 1] = own_bytes;
    if (self->run->status != WEFT_OK ||
        !weft_run_note(self->run, weft_team_gather(team, starts + 1, sizeof *starts, &err), &err))
        return false;
    for (int rank = 0; rank < weft_team_size(team); rank++)
        starts[rank + 1] += starts[rank];
    return true;
}

static void merge_appended(weft_walker *self, int list)
{
    weft_runner *run = self->run;
    const weft_item_list *own = self->walk->lists.items[list].list;
    const int64_t first = weft_walker_first_length(self, list), item_bytes = own->record->bytes;
    cl_long *length = weft_walker_word(self, list, WEFT_LIST_LENGTH);
    const size_t own_bytes = (size_t)((*length - first) * item_bytes);
    size_t starts[WEFT_MAX_RANKS + 1];
    if (!find_starts(self, own_bytes, starts))
        return;
    const size_t all_bytes = starts[weft_team_size(run->team)];
    const int64_t total = first + (int64_t)all_bytes / item_bytes;
    weft_shelf *shelf = weft_walker_destination(self, list);
    if (total > shelf->room)
        weft_shelf_reserve(run, self->queue, shelf,
                           (weft_room_request){own, total, total + total / 4, *length, 1});
    const region appended = {shelf->memory.handle, (size_t)(first * item_bytes), all_bytes};
    char *items = map(self, appended);
    if (items) {
        weft_error err;
        memmove(items + starts[weft_team_rank(run->team)], items, own_bytes);
        weft_run_note(run, weft_team_gather_uneven(run->team, items, starts, &err), &err);
    }
    unmap(self, appended, items);
    *length = total;
}

void weft_walker_merge(weft_walker *self)
{
    if (weft_team_size(self->run->team) == 1)
        return;
    merge_places(self);
    if (self->walk->sums.count)
        merge_sums(self);
    WEFT_EACH (n, self->walk->lists)
        if (self->walk->lists.items[n].is_appended && !self->walk->lists.items[n].is_drained)
            merge_appended(self, n);
    /* A list that has grown has left the memory that the kernel's arguments name. */
    weft_walker_bind(self);
}
