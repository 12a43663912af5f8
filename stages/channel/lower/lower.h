/* The parts of a channel case's graph. Fields are complex and indexed [y][n][m], with n in the order of an
 * FFT, so in an expression `i` is the point along y, `j` gives n and `k` is m. */
#ifndef WEFT_CHANNEL_LOWER_H
#define WEFT_CHANNEL_LOWER_H

#include "stages/builder.h"
#include "stages/channel/read/start.h"

typedef struct {
    weft_builder builder;
    const channel_model *model;
    channel_start *start;
    weft_type real;
} channel_graph;

/* Both need a `graph` in scope. */
#define BUILDER (&graph->builder)
#define TEXT(...) weft_builder_text(BUILDER, __VA_ARGS__)

/* The loop indices. Pass 0 of the steps only reports on the start field. */
#define CHANNEL_STEP "step"
#define CHANNEL_SUBSTEP "substep"

/* True of the plane average among the modes. */
#define CHANNEL_IS_MEAN "j == 0 && k == 0"

/* "u", "v", "w", "phi1", ... */
const char *weft_channel_field_name(channel_graph *graph, int field);
void weft_channel_add_spectrum(channel_graph *graph, const char *name);
void weft_channel_add_number(channel_graph *graph, const char *name);
/* Binds the ports PORT_re and PORT_im to a view of a complex buffer. */
void weft_channel_bind_complex(channel_graph *graph, json_t *node, const char *port, const char *buffer,
                               const char *view);
json_t *weft_channel_when(channel_graph *graph, json_t *node, const char *condition);

/* The params, and the tables of the grid. */
void weft_channel_lower_grid(channel_graph *graph);
/* The fields, from the start file or made on the device. */
void weft_channel_lower_start(channel_graph *graph);

/* Takes the fields to physical space and measures `cfl_rate`. */
void weft_channel_lower_first_cfl(channel_graph *graph);
/* The same, then the explicit terms of a substep. */
void weft_channel_lower_planes(channel_graph *graph);
/* The implicit part of a substep, with its forcing. */
void weft_channel_lower_modes(channel_graph *graph);
/* u and w, from v and the vorticity in u. */
void weft_channel_lower_recovery(channel_graph *graph, const char *name);
/* Fills `means`, a row each for U, W and the scalars, after imposing their flow rates if `in_substep`. */
void weft_channel_lower_means(channel_graph *graph, bool in_substep);

/* Before the steps: the clock, and the rows of an earlier run. */
void weft_channel_lower_first_rows(channel_graph *graph);
/* Chooses the next step, writes the rows and any field file, and sets `running`. */
void weft_channel_lower_report(channel_graph *graph);

void weft_channel_lower_sample(channel_graph *graph);
void weft_channel_lower_profiles(channel_graph *graph);

#endif
