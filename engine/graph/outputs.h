/* What leaves the device: datasets, the entries of write nodes, and messages with values in them. */
#ifndef WEFT_GRAPH_OUTPUTS_H
#define WEFT_GRAPH_OUTPUTS_H

#include "base/text.h"
#include "graph/expr.h"
#include "io/dataset.h"
#include "weft/weft.h"

/* One buffer on its way to a dataset, to a sink, or to both. */
typedef struct {
    const char *buffer; /* as the document names it */
    const char *place;
    const char *sink; /* or NULL */
    int number;       /* among its node's */
    int access;       /* that of an imaginary part follows */
    int result;       /* among the graph's */
    bool is_for_sink; /* it goes to its dataset only in a run that has no sink */
    int cut_axis;     /* along which a sink gets slices that are whole on the other axes; else -1 */
    int64_t start;    /* the buffer's first cell that it takes */
    int64_t depth;    /* the rows that it has */
    const weft_expr
        *rows;        /* those that it gives, by loop indices; NULL for all, or if the device counts them */
    int counted_rows; /* the buffer that then holds the count, else -1 */
} weft_entry;

typedef struct {
    weft_dataset dataset;
    const weft_entry *first_entry; /* that writes it */
    bool is_shared;                /* by entries that could give it different rows in different orders */
    bool needs_no_sink;            /* only a run without a sink has it */
} weft_result;

enum { WEFT_MAX_MESSAGE_VALUES = 64 };

/* The text before a value, and how the value is printed. The last piece of a message has no value. */
typedef struct {
    const char *text;
    int buffer;      /* a scalar, or -1 */
    char conversion; /* 'e', 'f' or 'g'; 0 for the usual way */
    int digits;
} weft_message_piece;

typedef WEFT_LIST(weft_message_piece) weft_message;

/* What a node of the kind WEFT_NODE_WRITE hands to the host. */
typedef struct {
    WEFT_LIST(weft_entry) entries;
    weft_message message; /* of a print or progress node */
    bool is_progress;
    int share;        /* the buffer with a progress node's share, or -1 */
    bool keeps_order; /* with asserts and with others like it: a print node, or one with a sink */
} weft_delivery;

typedef struct {
    int fault;
    weft_message message;
} weft_fault_message;

/* A buffer that the host of a session may touch. */
typedef struct {
    const char *name;
    int buffer;
    int access; /* of the exchange, unless it is a list's field; that of an imaginary part follows */
    bool is_complex, is_input;
} weft_open_buffer;

typedef struct {
    WEFT_LIST(weft_result) results;
    weft_names names;                             /* of datasets and groups */
    WEFT_LIST(weft_fault_message) fault_messages; /* of asserts with values */
    bool has_streams;
    bool keeps_order; /* some delivery does */
    bool has_turn;
    int turn;                   /* the scalar that keeps nodes in order; see deliveries.c */
    struct weft_node *exchange; /* stands for the host of a session; else NULL */
    WEFT_LIST(weft_open_buffer) open_buffers;
} weft_outputs;

struct weft_session_options;

/* As weft_graph_create, for a session if there are options for one. */
weft_status weft_graph_create_for(const weft_document *document, const weft_graph_options *options,
                                  const struct weft_session_options *session, weft_graph **out,
                                  weft_error *err);

#endif
