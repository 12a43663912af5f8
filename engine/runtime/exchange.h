/* Moves boxes between ranks. A failure is noted in the run, and every call after one does nothing. */
#ifndef WEFT_RUNTIME_EXCHANGE_H
#define WEFT_RUNTIME_EXCHANGE_H

#include "runtime/spots.h"

/* An exchange, and the launch that it serves. */
typedef struct {
    weft_exchange which;
    const weft_point *at;
    int passes;
} weft_occasion;

/* exchange.c */

weft_status weft_courier_create(weft_runner *run, weft_error *err);
void weft_courier_destroy(weft_runner *run);
bool weft_exchange_concerns_rank(weft_runner *run, weft_occasion occasion);
void weft_exchange_carry_out(weft_runner *run, weft_occasion occasion);
/* Before a launch, keeps the cells of which the exchange will hand back the changes. */
void weft_exchange_remember(weft_runner *run, weft_occasion occasion);

/* collect.c: between a buffer with homes and a dense box on the host. */

/* Every rank calls it, and rank 0 gets the cells. */
void weft_collect_box(weft_runner *run, int buffer, const int64_t *start, const int64_t *count, void *host);
/* Keeps what lies in this rank's window. */
void weft_deposit_box(weft_runner *run, int buffer, const int64_t *start, const int64_t *count, void *host);

#endif
