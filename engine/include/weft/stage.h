/* What a stage is written against: one descriptor and one OpenCL body. docs/stages.md describes bodies. */
#ifndef WEFT_STAGE_H
#define WEFT_STAGE_H

#include <stdbool.h>

#include "weft/array.h"

typedef enum { WEFT_READ = 1, WEFT_WRITE = 2, WEFT_UPDATE = WEFT_READ | WEFT_WRITE } weft_mode;

typedef struct {
    const char *name;
    const char *summary;
    weft_mode mode;
    /* The footprint: how many cells below and above its own the body may load, along each axis. */
    int reach_below[WEFT_MAX_RANK];
    int reach_above[WEFT_MAX_RANK];
} weft_port;

typedef struct {
    const char *name;
    const char *summary;
    const char *fallback; /* an expression; NULL if the node must give the param */
} weft_param;

typedef struct {
    const char *name;
    const char *summary;
    const char *source;       /* the body's file, as compiler logs should name it */
    const char *text;         /* that file's content */
    const char *entry;        /* the NAME of its WEFT_BODY(NAME) */
    const weft_port *ports;   /* ended by {0} */
    const weft_param *params; /* ended by {0}; may be NULL */
} weft_stage;

#endif
