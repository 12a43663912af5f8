/* The state of a step of list nodes, shared by the files that run it. */
#ifndef WEFT_RUNTIME_WALKER_H
#define WEFT_RUNTIME_WALKER_H

#include "runtime/items.h"

typedef struct {
    int64_t done, total;
} weft_stretch;

typedef struct weft_walker {
    weft_ticket ticket;
    const weft_walk_plan *walk;
    cl_long *words; /* the state, as last read or about to be written */
    size_t word_bytes;
    weft_memory state, sums;
    /* Of a drain: the spill that is being walked and the one that is being filled, or the queues. */
    weft_shelf spilt, work;
    int64_t least_work;
    int64_t slice;

    /* This run of the step */
    weft_runner *run;
    const weft_step *step;
    int queue;
    bool is_begun, is_waiting, is_in_spill;
    weft_stretch inputs, spill;
    int rounds;
    double launched_at;
    uint64_t *before; /* on several ranks: what was there where the step writes in place */
} weft_walker;

static inline cl_long *weft_walker_word(const weft_walker *self, int list, int word)
{
    return &self->words[weft_walk_list_word(list, word)];
}

static inline weft_items *weft_walker_items(const weft_walker *self, int list)
{
    return weft_items_of(self->run, self->walk->lists.items[list].list);
}

/* walker_room.c */

weft_shelf *weft_walker_destination(weft_walker *self, int list);
/* How many items the destination has before anything is appended. */
int64_t weft_walker_first_length(const weft_walker *self, int list);
void weft_walker_reserve_work(weft_walker *self, int list);
/* Enlarges each list that has overflowed, to what all the inputs would append at the rate so far. False if
 * none has: a body has failed. */
bool weft_walker_grow(weft_walker *self);
/* Before the step begins, or begins again. */
void weft_walker_make_room(weft_walker *self);

/* walker_ranks.c: on one rank these do nothing. */

/* After the room is made, also when the step begins again. */
void weft_walker_prepare_merge(weft_walker *self);
/* Before the step is committed: gives every rank what all have summed, appended and written. */
void weft_walker_merge(weft_walker *self);

/* walker_launch.c */

void weft_walker_bind(weft_walker *self);
void weft_walker_launch(const weft_walker *self, cl_int job, size_t workers);
void weft_walker_write_state(const weft_walker *self);
weft_progress weft_walker_await(weft_walker *self, cl_int code, cl_event event);
/* Closing the batch first brings the fault word no later than the state. */
weft_progress weft_walker_read_state(weft_walker *self);

#endif
