/* Numbers in the text files of other programs. */
#ifndef WEFT_BASE_NUMBER_H
#define WEFT_BASE_NUMBER_H

#include <stdbool.h>

/* Reads a number as C or Fortran prints it: 1.0e-3, 1.0D-3, or 1.0-103 when the exponent has three digits.
 * Moves *text past it. One that is too large for a double comes out infinite. */
bool weft_read_number(const char **text, double *out);

#endif
