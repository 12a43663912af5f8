/* Long runs of cells travel straight from one rank's storage to the other's, and the rest are packed. Where
 * several ranks may have written, each sends what it has changed as a difference of integers. At most one has
 * changed any cell, unless they add to it, so the sum of the differences is exact. */
#include "runtime/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "graph/region.h"

enum { STRAIGHT_BYTES = 16 << 10, ALIGNMENT = 64 };

typedef struct {
    weft_transfer transfer;
    weft_size size;
    weft_spot used, kept; /* in this rank, as if it were the user and the owner */
    bool is_straight;
    bool repeats;              /* it sends what the one before does */
    size_t packed, remembered; /* offsets */
} item;

typedef struct {
    void *data;
    size_t bytes;
} room;

typedef struct weft_courier {
    weft_runner *run;
    int rank;
    weft_occasion occasion;
    room items, letters, packed;
    room remembered[3]; /* for even rounds, odd rounds and windows */
    size_t item_count, letter_count, packed_bytes, remembered_bytes, largest_sum;
    int bounded; /* the moving buffer whose reach is `bound`, or -1 */
    weft_box bound;
} weft_courier;

weft_status weft_courier_create(weft_runner *run, weft_error *err)
{
    run->courier = calloc(1, sizeof *run->courier);
    if (!run->courier)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the exchanges between ranks");
    run->courier->run = run;
    run->courier->rank = weft_team_rank(run->team);
    return WEFT_OK;
}

void weft_courier_destroy(weft_runner *run)
{
    weft_courier *self = run->courier;
    if (!self)
        return;
    free(self->items.data);
    free(self->letters.data);
    free(self->packed.data);
    for (size_t n = 0; n < WEFT_COUNT(self->remembered); n++)
        free(self->remembered[n].data);
    free(self);
}

static bool make_room(weft_runner *run, room *own, size_t bytes)
{
    weft_error err;
    if (bytes <= own->bytes)
        return run->status == WEFT_OK;
    void *larger = realloc(own->data, bytes + bytes / 2);
    if (!larger) {
        weft_run_note(run,
                      weft_fail(&err, WEFT_NO_MEMORY,
                                "%s: cannot allocate %zu bytes to exchange between ranks",
                                run->plan->graph->path, bytes),
                      &err);
        return false;
    }
    *own = (room){larger, bytes + bytes / 2};
    return run->status == WEFT_OK;
}

static size_t reserve(size_t *used, size_t bytes)
{
    const size_t offset = *used;
    *used += (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    return offset;
}

static bool narrow_to_launch(weft_courier *self, weft_reach *reach)
{
    const weft_occasion *occasion = &self->occasion;
    if (weft_ints_find(&occasion->which.kernel->share->moving, reach->buffer) < 0)
        return true;
    if (self->bounded != reach->buffer)
        self->bound = weft_reach_at(occasion->which.kernel, reach->buffer, occasion->at, occasion->passes);
    self->bounded = reach->buffer;
    reach->box = weft_box_overlap(&reach->box, &self->bound);
    return !weft_box_is_empty(&reach->box);
}

static bool adds(const weft_courier *self, const item *own)
{
    return self->occasion.which.hands_back && own->transfer.reach.is_shared;
}

static bool sends(const weft_courier *self, const item *own)
{
    return (self->occasion.which.hands_back ? own->transfer.user : own->transfer.owner) == self->rank;
}

static bool receives(const weft_courier *self, const item *own)
{
    return (self->occasion.which.hands_back ? own->transfer.owner : own->transfer.user) == self->rank;
}

static const weft_spot *source_of(const weft_courier *self, const item *own)
{
    return self->occasion.which.hands_back ? &own->used : &own->kept;
}

static const weft_spot *target_of(const weft_courier *self, const item *own)
{
    return self->occasion.which.hands_back ? &own->kept : &own->used;
}

static item item_of(const weft_courier *self, const weft_transfer *transfer)
{
    const weft_runner *run = self->run;
    const weft_exchange *which = &self->occasion.which;
    const weft_reach *reach = &transfer->reach;
    item own = {.transfer = *transfer,
                .size = weft_size_of(&run->plan->buffers.items[reach->buffer], &reach->box)};
    own.kept = weft_spot_stored(run, reach->buffer, &reach->box);
    own.used = which->round == WEFT_WINDOWS
                   ? own.kept
                   : weft_spot_framed(run, which->kernel, which->round, reach->buffer, &reach->box);
    weft_size runs = own.size;
    own.is_straight =
        !adds(self, &own) &&
        (transfer->user == transfer->owner ||
         (own.kept.host && weft_run_bytes(own.used.strides, own.kept.strides, &runs) >= STRAIGHT_BYTES));
    return own;
}

static void list_transfer(void *state, const weft_transfer *planned)
{
    weft_courier *self = state;
    weft_transfer transfer = *planned;
    if (!narrow_to_launch(self, &transfer.reach) ||
        !make_room(self->run, &self->items, (self->item_count + 1) * sizeof(item)))
        return;
    item *own = (item *)self->items.data + self->item_count++;
    *own = item_of(self, &transfer);
    const size_t bytes = weft_size_bytes(&own->size);
    own->repeats = self->item_count > 1 && sends(self, own) && sends(self, own - 1) &&
                   own[-1].is_straight == own->is_straight &&
                   own[-1].transfer.reach.buffer == transfer.reach.buffer &&
                   memcmp(&own[-1].transfer.reach.box, &transfer.reach.box, sizeof(weft_box)) == 0 &&
                   !self->run->plan->buffers.items[transfer.reach.buffer].home;
    own->packed = own->repeats ? own[-1].packed : reserve(&self->packed_bytes, own->is_straight ? 0 : bytes);
    if (adds(self, own) && sends(self, own) && !own->repeats)
        own->remembered = reserve(&self->remembered_bytes, bytes);
    if (adds(self, own) && receives(self, own))
        self->largest_sum = WEFT_MAX(self->largest_sum, bytes);
}

static item *list_transfers(weft_courier *self, weft_occasion occasion)
{
    self->occasion = occasion;
    self->item_count = self->letter_count = self->packed_bytes = self->remembered_bytes = self->largest_sum =
        0;
    self->bounded = -1;
    weft_each_transfer(self->run->plan, occasion.which, self->rank, list_transfer, self);
    return self->items.data;
}

bool weft_exchange_concerns_rank(weft_runner *run, weft_occasion occasion)
{
    list_transfers(run->courier, occasion);
    return run->courier->item_count > 0;
}

static room *remembered_room(weft_courier *self)
{
    const int round = self->occasion.which.round;
    return &self->remembered[round == WEFT_WINDOWS ? 2 : round % 2];
}

static void pack(weft_runner *run, void *into, const weft_spot *from, const weft_size *size)
{
    const weft_spot packed = weft_spot_packed(into, size);
    weft_spot_copy(run, &packed, from, size);
}

void weft_exchange_remember(weft_runner *run, weft_occasion occasion)
{
    weft_courier *self = run->courier;
    const item *items = list_transfers(self, occasion);
    if (!self->remembered_bytes || !make_room(run, remembered_room(self), self->remembered_bytes) ||
        !weft_run_check(run,
                        occasion.which.round == WEFT_WINDOWS ? clFinish(run->queues[0].handle) : CL_SUCCESS,
                        run->plan->graph->path, "clFinish"))
        return;
    for (size_t n = 0; n < self->item_count; n++)
        if (adds(self, &items[n]) && sends(self, &items[n]) && !items[n].repeats)
            pack(run, (char *)remembered_room(self)->data + items[n].remembered, &items[n].used,
                 &items[n].size);
}

#define COMBINE(type)                                 \
    for (size_t n = 0; n < bytes / sizeof(type); n++) \
    ((type *)values)[n] += subtracts ? (type) - ((const type *)others)[n] : ((const type *)others)[n]

static void combine(void *restrict values, const void *restrict others, const weft_size *size, bool subtracts)
{
    const size_t bytes = weft_size_bytes(size);
    if (size->cell_bytes == sizeof(uint64_t))
        COMBINE(uint64_t);
    else if (size->cell_bytes == sizeof(uint32_t))
        COMBINE(uint32_t);
    else
        COMBINE(uint8_t);
}

static void add_letter(weft_courier *self, weft_letter letter)
{
    if (make_room(self->run, &self->letters, (self->letter_count + 1) * sizeof letter))
        ((weft_letter *)self->letters.data)[self->letter_count++] = letter;
}

static void address(weft_courier *self, const item *own)
{
    const int peer = own->transfer.user == self->rank ? own->transfer.owner : own->transfer.user;
    const bool is_sent = sends(self, own);
    if (!own->is_straight) {
        add_letter(self, (weft_letter){peer, is_sent, (char *)self->packed.data + own->packed,
                                       weft_size_bytes(&own->size)});
        return;
    }
    const weft_spot *spot = is_sent ? source_of(self, own) : target_of(self, own);
    weft_size runs = own->size;
    const size_t bytes = weft_run_bytes(own->used.strides, own->kept.strides, &runs);
    for (size_t n = 0; n < runs.counts[0] * runs.counts[1] * runs.counts[2]; n++)
        add_letter(
            self, (weft_letter){peer, is_sent, spot->host + weft_run_offset(spot->strides, &runs, n), bytes});
}

static void prepare(weft_courier *self, const item *own)
{
    if (!own->is_straight && sends(self, own) && !own->repeats) {
        char *packed = (char *)self->packed.data + own->packed;
        pack(self->run, packed, source_of(self, own), &own->size);
        if (adds(self, own))
            combine(packed, (char *)remembered_room(self)->data + own->remembered, &own->size, true);
    }
    if (own->transfer.user != own->transfer.owner)
        address(self, own);
    else if (own->is_straight)
        weft_spot_copy(self->run, target_of(self, own), source_of(self, own), &own->size);
}

static void unpack(weft_courier *self, const item *own)
{
    char *packed = (char *)self->packed.data + own->packed,
         *present = (char *)self->packed.data + self->packed_bytes;
    if (adds(self, own)) {
        pack(self->run, present, &own->kept, &own->size);
        combine(packed, present, &own->size, false);
    }
    const weft_spot arrived = weft_spot_packed(packed, &own->size);
    weft_spot_copy(self->run, target_of(self, own), &arrived, &own->size);
}

void weft_exchange_carry_out(weft_runner *run, weft_occasion occasion)
{
    weft_courier *self = run->courier;
    const double began = weft_now();
    const item *items = list_transfers(self, occasion);
    weft_error err;
    if (!self->item_count || !make_room(run, &self->packed, self->packed_bytes + self->largest_sum))
        return;
    for (size_t n = 0; n < self->item_count; n++)
        prepare(self, &items[n]);
    if (run->status != WEFT_OK ||
        !weft_run_note(run, weft_team_exchange(run->team, self->letters.data, self->letter_count, &err),
                       &err))
        return;
    for (size_t n = 0; n < self->item_count; n++)
        if (!items[n].is_straight && receives(self, &items[n]))
            unpack(self, &items[n]);
    weft_trace_span(run, -1, occasion.which.hands_back ? "hand back" : "fetch", began, weft_now());
}
