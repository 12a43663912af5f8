/* Cell lists for any periodic cell: the atoms, and images of atoms, near an atom. */
#ifndef WEFT_INTEGRALS_NEIGHBOURS_H
#define WEFT_INTEGRALS_NEIGHBOURS_H

#include "stages/catalogue.h"
#include "stages/integrals/model.h"

typedef struct {
    int atom, cell[3];
    double offset[3]; /* from the neighbour to the atom in the middle */
} integrals_neighbour;

typedef struct {
    weft_arena *arena;
    const integrals_structure *structure;
    double radius;
    int bins[3], reach[3];
    weft_catalogue occupied; /* only those bins are stored, so empty space costs nothing */
    int *first_atoms, *next_atoms;
    WEFT_LIST(integrals_neighbour) found;
} integrals_neighbours;

/* Takes a search whose first three members are set. Refuses a cell with too many images within the radius. */
weft_status weft_neighbours_prepare(integrals_neighbours *search, weft_error *err);
/* Sets search->found to all that are closer than the radius, the atom itself included. */
void weft_neighbours_find(integrals_neighbours *search, int atom);

#endif
