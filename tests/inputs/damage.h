/* Edits that leave a text well formed more often than random bytes do, and so reach past its parser. */
#ifndef WEFT_TESTS_DAMAGE_H
#define WEFT_TESTS_DAMAGE_H

#include <stddef.h>

/* Replaces, removes or repeats one word, number or line of `size` bytes that have room for `most`. Gives the
 * new size. */
size_t damage_text(char *text, size_t size, size_t most, unsigned seed);

#endif
