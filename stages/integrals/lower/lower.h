/* From a method to a graph: its tables, its nodes and its datasets. */
#ifndef WEFT_INTEGRALS_LOWER_H
#define WEFT_INTEGRALS_LOWER_H

#include "stages/builder.h"
#include "stages/integrals/method.h"

/* The form of a buffer of one to three axes. */
#define INTEGRALS_FORM(element, ...) \
    ((weft_array){                   \
        .type = (element), .rank = (int)WEFT_COUNT(((int64_t[]){__VA_ARGS__})), .shape = {__VA_ARGS__}})

/* Stores a row of a table that has as many columns as there are values. */
#define INTEGRALS_PUT_ROW(table, row, ...) \
    weft_integrals_put_row(&(table), (row), WEFT_COUNT(((double[]){__VA_ARGS__})), (double[]){__VA_ARGS__})
void weft_integrals_put_row(const weft_array *table, int64_t row, int columns, const double *values);

/* What depends on the species and the rules: rays, radii, weights, orbitals, D, and the series. */
void weft_integrals_lower_rules(weft_builder *builder, const integrals_method *method);
/* What depends on the atoms: tasks, bonds, pairs, blocks and couples. */
void weft_integrals_lower_lists(weft_builder *builder, const integrals_method *method);
void weft_integrals_lower_nodes(weft_builder *builder, const integrals_method *method);

/* The datasets that are known beforehand: A, atoms, keys and offsets. */
void weft_integrals_lower_labels(weft_builder *builder, const integrals_method *method);
/* Hands a batch's P, Pr, H and J to the file. */
void weft_integrals_lower_results(weft_builder *builder, const integrals_method *method);

/* Where a species starts in the tables over all of them. */
typedef struct {
    int64_t functions, orbitals, channels;
} integrals_starts;

integrals_starts weft_integrals_starts_of(const integrals_structure *structure, int species);

#endif
