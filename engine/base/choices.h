/* Lists of the words that may stand somewhere. NULL ends each. */
#ifndef WEFT_BASE_CHOICES_H
#define WEFT_BASE_CHOICES_H

/* The word's position, in any letter case, or -1. */
int weft_choices_find(const char *const *choices, const char *word);

typedef struct {
    char text[1024];
} weft_choices_text;

/* "a, b or c", with each word between two of `quote`. */
weft_choices_text weft_choices_spell(const char *const *choices, const char *quote);

#endif
