/* Orbitals and projectors of the form r^l exp(-exponent r^2), in ABACUS's files. Their overlaps have closed
 * forms. */
#ifndef WEFT_BENCH_GAUSSIANS_H
#define WEFT_BENCH_GAUSSIANS_H

#include <stdio.h>

#include "weft/status.h"

typedef struct {
    int l;
    double exponent; /* 0 ends a list */
} weft_gaussian;

typedef struct {
    weft_gaussian orbitals[8]; /* by l */
    weft_gaussian projectors[8];
    double strengths[8][8];
    int orbital_points, projector_points;
    double spacing; /* of both meshes */
} weft_gaussian_atom;

int weft_gaussians_count(const weft_gaussian *list);
double weft_gaussian_at(weft_gaussian function, double radius);
/* The factor that normalises an orbital. */
double weft_gaussian_norm(weft_gaussian function);
void weft_gaussians_print_orbitals(const weft_gaussian_atom *atom, FILE *to);
void weft_gaussians_print_upf(const weft_gaussian_atom *atom, FILE *to);

/* The suite's crystal: 64 atoms near the sites of silicon. The check is of each pair's first overlap. */
weft_status weft_gaussians_write_crystal(const char *folder, weft_error *err);
weft_status weft_gaussians_check_crystal(const char *input, const char *results, weft_error *err);

#endif
