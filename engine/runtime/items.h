/* The storage of lists, and the steps that walk them. A count is made on the device; the host hears of it
 * when a step ends, which is when it must know whether a list has overflowed. */
#ifndef WEFT_RUNTIME_ITEMS_H
#define WEFT_RUNTIME_ITEMS_H

#include "plan/walks.h"
#include "runtime/run.h"

typedef struct {
    weft_memory memory;
    int64_t room; /* in items */
    uint64_t bytes;
} weft_shelf;

typedef struct weft_items {
    weft_shelf front, back; /* the items, and where a step may rebuild them */
    int64_t count;
    int64_t capacity; /* the room that a step which appends should have */
} weft_items;

/* items.c */

weft_status weft_items_create(weft_runner *run, weft_error *err);
void weft_items_release(weft_runner *run);
weft_items *weft_items_of(const weft_runner *run, const weft_item_list *list);

typedef struct {
    const weft_item_list *list;
    int64_t least, wanted; /* items */
    int64_t kept;          /* of those that the shelf holds now */
    int parts;             /* of that room each, side by side */
} weft_room_request;

/* Enlarges a shelf as far towards what is wanted as the limits allow. Fails the run below the least. */
bool weft_shelf_reserve(weft_runner *run, int queue, weft_shelf *shelf, weft_room_request request);
void weft_shelf_release(weft_runner *run, weft_shelf *shelf);
void weft_items_set_count(weft_runner *run, int queue, const weft_item_list *list, int64_t count);
/* weft_storage_copy for a field, of whole items. */
cl_int weft_items_copy(const weft_runner *run, int queue, const weft_buffer *field, int64_t first,
                       int64_t count, void *host, cl_event *read_done);
/* Makes room for as many items as the list's restored count says. */
weft_status weft_items_restore(weft_runner *run, const weft_item_list *list, weft_error *err);

/* walker.c */

weft_status weft_walkers_create(weft_runner *run, weft_error *err);
void weft_walkers_release(weft_runner *run);
/* Issues a step of list nodes as far as it can without waiting. */
weft_progress weft_walker_advance(weft_runner *run, const weft_step *step, int queue, const weft_point *at);

#endif
