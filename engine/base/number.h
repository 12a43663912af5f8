/* Numbers in text files. */
#ifndef WEFT_BASE_NUMBER_H
#define WEFT_BASE_NUMBER_H

#include <stdbool.h>

/* Reads a number as C or Fortran prints it: 1.0e-3, 1.0D-3, or 1.0-103 when the exponent has three digits.
 * Moves *text past it. One that is too large for a double comes out infinite. */
bool weft_read_number(const char **text, double *out);

enum { WEFT_NUMBER_SIZE = 32 };

/* The fewest digits that read back as the same number. */
void weft_write_number(double value, char text[WEFT_NUMBER_SIZE]);

#endif
