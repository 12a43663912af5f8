/* Takes data from the device to the disk. A parcel is filled by reads in a queue's order, and then a thread
 * of libuv's works on it while the device runs on. The parcels of one conveyor are worked on one at a time,
 * in the order of their creation, and none after one that has failed. Among ranks, all send the same parcels,
 * but only those of the first are filled and worked on. */
#ifndef WEFT_RUNTIME_CONVEYOR_H
#define WEFT_RUNTIME_CONVEYOR_H

#include "runtime/run.h"

enum {
    WEFT_USUAL_STAGED_BYTES = 64 << 20,
    WEFT_STAGED_BYTES_OF_A_RANK = 4 << 20,
    WEFT_WRITING_TRACK = -2,
    WEFT_SAVING_TRACK = -3
};

typedef struct weft_conveyor weft_conveyor;

/* The first member of what its user needs. */
typedef struct weft_parcel {
    weft_ticket ticket;
    struct weft_parcel *next;
    weft_conveyor *conveyor;
    bool has_arrived, is_lost;
    const char *name;
    void *data;
    size_t bytes;
    double began, ended; /* of its work */
    cl_int fault;        /* the device's, if it was read */
    /* Either may be NULL. The second follows a success of the first, on the loop's thread. */
    weft_status (*work)(struct weft_parcel *parcel, weft_error *err);
    void (*after)(struct weft_parcel *parcel);
    /* On another conveyor, or NULL. It is sent when this one is done, and lost if this one is. */
    struct weft_parcel *follower;
} weft_parcel;

struct weft_conveyor {
    weft_runner *run;
    size_t most_bytes;  /* that may wait for the disk */
    size_t spare_bytes; /* that may be kept to use again */
    int track;          /* in the trace */
    /* The rest starts as zeros. */
    weft_parcel *first, *last;
    size_t staged_bytes;
    int small_parcels;
    void *spare; /* blocks, each of which begins with the address of the next */
    size_t spare_count;
    bool has_failed;
    /* The parcels that another thread has, and what came of them */
    int taken, done;
    uv_work_t work;
    weft_status outcome;
    weft_error error;
};

bool weft_conveyor_has_room(const weft_conveyor *conveyor);
/* Only when it is empty. */
void weft_conveyor_release(weft_conveyor *conveyor);

/* Gives `size` zeroed bytes that begin with a parcel, whose data has room for `bytes`. The
 * caller must send it. NULL if the run has failed for want of memory. */
void *weft_parcel_create(weft_conveyor *conveyor, const char *name, size_t size, size_t bytes);
/* Reads a box of a buffer into the data, from `offset` on. */
void weft_parcel_read(weft_parcel *parcel, int queue, int buffer, const int64_t *start, const int64_t *count,
                      size_t offset);
void weft_parcel_read_fault(weft_parcel *parcel, int queue);
void weft_parcel_send(weft_parcel *parcel, int queue);

#endif
