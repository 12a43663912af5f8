/* What there is to compute: pairs of projectors and orbitals, their distinct bonds, and the blocks of H. */
#ifndef WEFT_INTEGRALS_LISTS_H
#define WEFT_INTEGRALS_LISTS_H

#include "stages/catalogue.h"
#include "stages/integrals/model.h"

/* All pairs of two species whose offset is this one or its opposite. */
typedef struct {
    int projector_species, orbital_species;
    double offset[3];  /* from the orbitals to the projectors */
    bool is_needed[2]; /* as it is; inverted */
} integrals_bond;

typedef struct {
    int projector_atom, orbital_atom, cell[3];
    int bond;
    bool is_inverted;
} integrals_pair;

typedef struct {
    int left, right; /* two pairs with the same projector atom */
} integrals_couple;

typedef struct {
    WEFT_LIST(integrals_pair) pairs; /* by projector atom */
    WEFT_LIST(integrals_bond) bonds;
    weft_catalogue blocks;     /* I, J and R, for one of each two that are each other's adjoints */
    integrals_couple *couples; /* by block */
    int *couple_starts;        /* of each block, and their end */
} integrals_lists;

static inline const integrals_key *integrals_block_key(const integrals_lists *lists, int block)
{
    return (const integrals_key *)lists->blocks.items + block;
}

/* Offsets that round to the same multiples of `resolution` share a bond. Refuses atoms that coincide. */
weft_status weft_integrals_list_pairs(weft_arena *arena, const integrals_structure *structure,
                                      double resolution, integrals_lists *lists, weft_error *err);
weft_status weft_integrals_list_blocks(weft_arena *arena, const integrals_structure *structure,
                                       integrals_lists *lists, weft_error *err);

#endif
