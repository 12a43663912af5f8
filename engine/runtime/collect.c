/* Results and checkpoints leave through rank 0 a slab at a time, and each rank loads its own window. */
#include <stdlib.h>

#include "graph/region.h"
#include "runtime/exchange.h"

static weft_box box_at(const weft_placed *placed, const int64_t *start, const int64_t *count)
{
    weft_box box = weft_box_of(&placed->buffer.form);
    for (int axis = 0; axis < placed->buffer.form.rank; axis++) {
        box.lo[axis] = start[axis];
        box.hi[axis] = start[axis] + count[axis];
    }
    return box;
}

/* Where `part` lies in the dense cells of `whole`. Nothing but its own cells may be copied there. */
static weft_spot spot_within(const weft_placed *placed, void *host, const weft_box *whole,
                             const weft_box *part)
{
    const weft_size size = weft_size_of(placed, whole);
    const int rank = placed->buffer.form.rank;
    weft_spot spot = weft_spot_packed(host, &size);
    for (int axis = 0; axis < rank; axis++)
        spot.host += (size_t)(part->lo[axis] - whole->lo[axis]) * spot.strides[WEFT_MAX_RANK - rank + axis];
    return spot;
}

static weft_box kept_part(const weft_placed *placed, const weft_box *box, int rank)
{
    const weft_box home = weft_home_box(placed, rank);
    return weft_box_overlap(&home, box);
}

/* One rank's cells come at a time, so rank 0 needs room for no more than the slab again. */
static void collect_part(weft_runner *run, int buffer, const weft_box *box, int owner, void *host)
{
    const weft_placed *placed = &run->plan->buffers.items[buffer];
    const weft_box part = kept_part(placed, box, owner);
    if (weft_box_is_empty(&part))
        return;
    const weft_size size = weft_size_of(placed, &part);
    const weft_spot stored = weft_spot_stored(run, buffer, &part);
    const bool is_leader = weft_team_rank(run->team) == 0;
    const weft_spot target = is_leader ? spot_within(placed, host, box, &part) : stored;
    weft_error err;
    if (owner == 0) {
        weft_spot_copy(run, &target, &stored, &size);
        return;
    }
    const weft_letter letter = {is_leader ? owner : 0, !is_leader, malloc(weft_size_bytes(&size)),
                                weft_size_bytes(&size)};
    const weft_spot packed = weft_spot_packed(letter.data, &size);
    if (!letter.data)
        weft_run_note(run, weft_fail(&err, WEFT_NO_MEMORY, "%s: out of memory", placed->buffer.place), &err);
    else if (!is_leader)
        weft_spot_copy(run, &packed, &stored, &size);
    if (run->status == WEFT_OK && weft_run_note(run, weft_team_exchange(run->team, &letter, 1, &err), &err) &&
        is_leader)
        weft_spot_copy(run, &target, &packed, &size);
    free(letter.data);
}

void weft_collect_box(weft_runner *run, int buffer, const int64_t *start, const int64_t *count, void *host)
{
    const weft_placed *placed = &run->plan->buffers.items[buffer];
    const weft_box box = box_at(placed, start, count);
    const int rank = weft_team_rank(run->team);
    weft_run_check(run, clFinish(run->queues[0].handle), placed->buffer.place, "clFinish");
    for (int owner = rank; owner < (rank ? rank + 1 : run->plan->ranks) && run->status == WEFT_OK; owner++)
        collect_part(run, buffer, &box, owner, host);
}

void weft_deposit_box(weft_runner *run, int buffer, const int64_t *start, const int64_t *count, void *host)
{
    const weft_placed *placed = &run->plan->buffers.items[buffer];
    const weft_box box = box_at(placed, start, count);
    weft_box stored[1 << (WEFT_MAX_RANK - 1)];
    const int boxes = weft_window_boxes(placed, weft_team_rank(run->team), stored);
    weft_run_check(run, clFinish(run->queues[0].handle), placed->buffer.place, "clFinish");
    for (int n = 0; n < boxes; n++) {
        const weft_box part = weft_box_overlap(&stored[n], &box);
        if (weft_box_is_empty(&part))
            continue;
        const weft_size size = weft_size_of(placed, &part);
        const weft_spot source = spot_within(placed, host, &box, &part),
                        target = weft_spot_stored(run, buffer, &part);
        weft_spot_copy(run, &target, &source, &size);
    }
}
