/* How a case is computed: the rules, the tasks, whether a series in A pays, and the sizes of the batches. */
#ifndef WEFT_INTEGRALS_METHOD_H
#define WEFT_INTEGRALS_METHOD_H

#include "kernels_cl/integrals/records.cl"
#include "stages/integrals/lists.h"
#include "stages/integrals/series.h"

typedef enum { INTEGRALS_IF_CHEAPER, INTEGRALS_ALWAYS, INTEGRALS_NEVER } integrals_series_choice;
typedef enum { INTEGRALS_ALL_STEPS, INTEGRALS_ANY_STEP, INTEGRALS_STEP_IN_RANGE } integrals_stepping;

typedef struct {
    int species;
    const integrals_projector *projectors[GRID_PROJECTORS]; /* the last may be NULL */
    double inner, outer;
} integrals_grid;

typedef struct {
    int bond, grid;
} integrals_task;

/* The tasks whose orbitals have the same counts by l, and so share their kernels. */
typedef struct {
    const integrals_basis *basis; /* one of them */
    WEFT_LIST(integrals_task) tasks;
    int batch, batches; /* idle tasks fill the last batch */
    int first_task;     /* in the tables of all kinds */
} integrals_kind;

typedef struct {
    /* The caller sets these. */
    weft_arena *arena;
    const integrals_model *model;
    weft_type real;
    integrals_series_choice series_choice;
    integrals_stepping stepping;

    integrals_lists lists;
    int radii, rays;
    int parts; /* of a panel */
    WEFT_LIST(integrals_grid) grids;
    WEFT_LIST(integrals_kind) kinds;
    int task_rows;

    bool uses_series;
    integrals_series series;
    double tolerance; /* of the phase */
    int terms;        /* 1 without a series */

    int64_t *panel_starts; /* by bond: for its offset and the opposite one; -1 if not needed */
    int64_t all_panels, largest_panel, term_size;
    int64_t pair_elements, block_elements;
    int steps, batch, batches; /* the graph's steps, in batches */
} integrals_method;

weft_status weft_integrals_choose_method(integrals_method *method, weft_error *err);

static inline int integrals_tiles(const integrals_basis *basis)
{
    return (basis->orbitals + TILE - 1) / TILE;
}

/* The reals in a bond's panel. */
int64_t weft_integrals_panel_size(const integrals_method *method, const integrals_bond *bond);
int weft_integrals_pair_size(const integrals_model *model, const integrals_pair *pair);
bool weft_integrals_is_own_adjoint(const integrals_key *block);
/* The columns of the radial weights. */
int weft_integrals_sum_columns(const integrals_method *method);
/* The reals in one term of the phase's series. */
int64_t weft_integrals_basis_size(const integrals_method *method);

static inline int integrals_orbitals_of(const integrals_model *model, int64_t atom)
{
    return integrals_species_of(&model->structure, (int)atom)->basis.orbitals;
}

static inline int integrals_phase_width(const integrals_method *method)
{
    return method->parts > 1 ? 4 : 2;
}

static inline bool integrals_wants_pairs(const integrals_model *model)
{
    return model->wants[INTEGRALS_P] || model->wants[INTEGRALS_PR];
}

static inline bool integrals_wants_blocks(const integrals_model *model)
{
    return model->wants[INTEGRALS_H] || model->wants[INTEGRALS_J];
}

#endif
