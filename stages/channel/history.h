/* The text tables that get a row with each report. */
#ifndef WEFT_CHANNEL_HISTORY_H
#define WEFT_CHANNEL_HISTORY_H

#include "stages/channel/model.h"
#include "stages/channel/operators.h"

enum { CHANNEL_FLOW_HISTORY, CHANNEL_SCALAR_HISTORY, CHANNEL_HISTORIES };
enum { CHANNEL_FLOW_COLUMNS = 11, CHANNEL_MOST_COLUMNS = 1 + CHANNEL_SUMMARY * CHANNEL_MOST_SCALARS };

typedef struct {
    const char *file;
    const char *name; /* of its dataset and its sink */
    int columns;      /* 0 if the case has no such table */
} channel_history;

static inline channel_history weft_channel_history(const channel_model *model, int which)
{
    if (which == CHANNEL_FLOW_HISTORY)
        return (channel_history){"Runtimedata", "runtime", CHANNEL_FLOW_COLUMNS};
    return (channel_history){"Runtimedata.phi", "runtime_phi",
                             model->nphi ? 1 + CHANNEL_SUMMARY * (int)model->nphi : 0};
}

#endif
