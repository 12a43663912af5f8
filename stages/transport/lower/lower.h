/* From compiled tables to a graph document. */
#ifndef WEFT_TRANSPORT_LOWER_H
#define WEFT_TRANSPORT_LOWER_H

#include "stages/builder.h"
#include "stages/transport/compile/tables.h"

typedef struct {
    weft_builder graph;
    transport_model *model;
    const transport_tables *tables;
    double largest_sum;
    const char *batch;    /* expressions: of the batch or cycle under way, */
    const char *step_end; /* of the end of its time step, */
    const char *scoring;  /* and of whether it counts; NULL if all do */
} transport_lowering;

#define TRANSPORT_DEFINE(node, group, key, value) \
    weft_builder_define(&self->graph, (node), (group), (key), (value))

/* bodies.c */

/* Adds the kernels' files, the records, the lists and the table of tables. */
void weft_transport_declare(transport_lowering *self);
/* A list node. `over` is NULL in a drain. */
json_t *weft_transport_body(transport_lowering *self, const char *file, const char *entry, const char *over);
json_t *weft_transport_port(transport_lowering *self, json_t *node, const char *port, const char *mode,
                            const char *bound);
/* Of f64. A count of 0 gives a scalar. */
void weft_transport_buffer(transport_lowering *self, const char *name, int64_t count);
void weft_transport_table(transport_lowering *self, const char *name, const double *values, int64_t count);

/* events.c */

json_t *weft_transport_lower_source(transport_lowering *self, const char *count, const char *first);
void weft_transport_lower_promotion(transport_lowering *self);
/* Follows the active particles until none is left. */
void weft_transport_lower_events(transport_lowering *self);

/* batches.c */

int64_t weft_transport_histories(const transport_model *model);
void weft_transport_lower_run(transport_lowering *self);

/* outputs.c and slice.c */

void weft_transport_lower_outputs(transport_lowering *self);
typedef struct {
    int axes[2], cells[2], normal;
    double low[3], high[3];
} transport_slice;
transport_slice weft_transport_lower_slice(transport_lowering *self);

#endif
