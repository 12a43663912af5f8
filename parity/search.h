/* Finds the node after which two ways of running a graph first differ, by running prefixes of it. */
#ifndef WEFT_PARITY_SEARCH_H
#define WEFT_PARITY_SEARCH_H

#include "parity/compare.h"
#include "weft/prefix.h"

typedef struct {
    const char *failure; /* the message of a run that failed while the other did not, or NULL */
    weft_comparison comparison;
} weft_trial;

bool weft_trial_differs(const weft_trial *trial);

typedef struct {
    weft_arena *arena;
    const weft_document *document;
    const weft_graph *graph; /* of the whole */
    /* Runs the graph's document both ways, with these "nodes" and "outputs" in place of its own. */
    weft_status (*run_both)(void *runner, json_t *nodes, json_t *outputs, const char *label, weft_trial *out,
                            weft_error *err);
    void *runner;
} weft_search;

/* The "outputs" of a prefix, from a flag for each buffer. NULL when out of memory. */
json_t *weft_search_outputs(const weft_prefix *prefix, const bool *is_saved);

/* For a graph whose whole runs differ, as `whole` says. Prints the node and the evidence. */
weft_status weft_search_first_difference(const weft_search *search, const weft_trial *whole, FILE *to,
                                         weft_error *err);

#endif
