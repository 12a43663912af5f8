/* An integrals case as its files give it. Lengths are in bohr, and everything lives in one arena. */
#ifndef WEFT_INTEGRALS_MODEL_H
#define WEFT_INTEGRALS_MODEL_H

#include "base/arena.h"
#include "stages/case.h"

enum { INTEGRALS_MOST_L = 4 };

typedef struct {
    int counts[INTEGRALS_MOST_L + 1]; /* of radial functions, by l */
    int functions, orbitals;
    int points;
    double spacing, radius;
    double *values; /* [functions][points], by l and then zeta */
} integrals_basis;

typedef struct {
    int l;
    int points;     /* of the mesh that it keeps */
    int channel;    /* its first, among those of the atom */
    double *values; /* r beta(r) */
} integrals_projector;

typedef struct {
    double *mesh;
    integrals_projector *projectors;
    int count, channels;
    double *strengths; /* [count][count], in rydberg */
    double radius;
} integrals_potential;

typedef struct {
    const char *label, *potential_file, *basis_file;
    integrals_basis basis;
    integrals_potential potential;
} integrals_species;

typedef struct {
    int species;
    double fraction[3]; /* in [0, 1) */
    double position[3];
} integrals_atom;

typedef struct {
    const char *path;
    double cell[3][3], dual[3][3]; /* dual[k] . cell[j] is 1 if k is j, else 0 */
    WEFT_LIST(integrals_species) species;
    WEFT_LIST(integrals_atom) atoms;
} integrals_structure;

typedef enum {
    INTEGRALS_P,
    INTEGRALS_PR,
    INTEGRALS_H,
    INTEGRALS_J,
    INTEGRALS_CSR,
    INTEGRALS_OUTPUTS
} integrals_output;

typedef struct {
    double along[3];
} integrals_vector;

/* Names a bin of space, a bond or a block in a catalogue. */
typedef struct {
    int64_t parts[5];
} integrals_key;

typedef struct {
    const char *path;
    integrals_structure structure;
    WEFT_LIST(integrals_vector) steps; /* the vector potentials */
    bool is_converged;                 /* then the sizes of the rules are left to the lowering */
    int radii, rays;
    bool wants[INTEGRALS_OUTPUTS];
} integrals_model;

typedef struct {
    weft_arena *arena;
    weft_case *lowered; /* its document locates the files, and it learns which were read */
    const weft_case_options *options;
    weft_error *err;
} integrals_reader;

weft_status weft_integrals_read_model(const integrals_reader *reader, json_t *root, integrals_model *model);
weft_status weft_integrals_read_structure(const integrals_reader *reader, const char *path,
                                          integrals_structure *structure);
weft_status weft_integrals_read_basis(const integrals_reader *reader, const char *path,
                                      integrals_basis *basis);
weft_status weft_integrals_read_potential(const integrals_reader *reader, const char *path,
                                          integrals_potential *potential);

static inline const integrals_species *integrals_species_of(const integrals_structure *structure, int atom)
{
    return &structure->species.items[structure->atoms.items[atom].species];
}

static inline double integrals_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

#endif
