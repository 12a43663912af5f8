/* Finds the known name that a misspelt one most likely meant. */
#ifndef WEFT_BASE_SUGGEST_H
#define WEFT_BASE_SUGGEST_H

typedef struct {
    const char *misspelt; /* set this, zero the rest, then offer each known name */
    int distance;
    char hint[160]; /* ` (did you mean "temp"?)`, or empty */
} weft_suggestion;

void weft_suggestion_offer(weft_suggestion *suggestion, const char *known);

#endif
