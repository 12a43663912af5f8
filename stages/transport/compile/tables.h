/* A model compiled to what the kernels read: tables, and the definitions that fit the kernels to them. */
#ifndef WEFT_TRANSPORT_COMPILE_TABLES_H
#define WEFT_TRANSPORT_COMPILE_TABLES_H

#include "stages/catalogue.h"
#include "stages/transport/shapes.h"

typedef struct {
    transport_model *model;
    common_row common;
    WEFT_LIST(split_row) splits;
    WEFT_LIST(box_row) boxes;
    WEFT_LIST(test_row) tests;
    WEFT_LIST(leg_row) legs;
    WEFT_LIST(zone_row) zones;
    WEFT_LIST(hook_row) hooks;
    WEFT_LIST(tally_row) tallies;
    WEFT_LIST(double) edges;
    weft_ints group_bins;
    WEFT_LIST(medium_row) media;
    WEFT_LIST(family_row) families;
    WEFT_LIST(source_row) sources;
    weft_catalogue laws;

    int *first_bins; /* of each tally */
    int law_bits;
    int copies;   /* of the bins */
    double probe; /* how far ahead of a particle its sides are judged */
    WEFT_LIST(double) step_ends;
    bool has_time;
} transport_tables;

void weft_transport_compile(transport_model *model, transport_tables *tables);

/* Its parts, in order. */
void weft_transport_compile_tallies(transport_tables *tables);
void weft_transport_compile_physics(transport_tables *tables);
void weft_transport_compile_geometry(transport_tables *tables);

/* Gives the first of the legs of a motion that takes place in `frame`. */
int weft_transport_add_legs(transport_tables *tables, const transport_motion *motion,
                            const transport_frame *frame);

/* Which of them any zone has. */
typedef struct {
    bool direct, walked, currents, gates, reflection;
} transport_hook_kinds;

transport_hook_kinds weft_transport_hook_kinds(const transport_tables *tables);
/* The OpenCL C that declares `problem`, the struct of all tables, and says what the problem has and lacks. */
const char *weft_transport_definitions(const transport_tables *tables);
/* Gives the size of that struct in bytes, and fills it if `out`, which is zeroed, is not NULL. */
size_t weft_transport_pack(const transport_tables *tables, char *out);

#endif
