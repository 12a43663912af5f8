/* What a checkpoint records of its input, so that it resumes no other. The hashes are part of the format. */
#ifndef WEFT_IO_IDENTITY_H
#define WEFT_IO_IDENTITY_H

#include "weft/weft.h"

/* The hash of each file that the program is made from: OpenCL, and lists of cells; and of data files, huge
 * ones aside. A run takes these when it starts, since it goes on with what it has read whatever happens to
 * the files. NULL when out of memory. */
json_t *weft_identity_of_code(const weft_graph *graph);
/* The whole identity, which reads every table and data file. NULL when out of memory. */
json_t *weft_identity_of(const weft_graph *graph, json_t *code);
/* Refuses the checkpoint at `path`, naming the first difference, unless `saved` is the graph's identity. */
weft_status weft_identity_match(const weft_graph *graph, json_t *saved, const char *path, weft_error *err);
/* The same for the files that the graph names alone, tables and sources in memory aside. */
weft_status weft_identity_match_files(const weft_graph *graph, json_t *saved, const char *path,
                                      weft_error *err);

/* The same two for what a front end has made a graph from. */
json_t *weft_identity_of_origin(const weft_origin *origin);
weft_status weft_identity_match_origin(const weft_origin *origin, json_t *saved, const char *path,
                                       weft_error *err);

#endif
