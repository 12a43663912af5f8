#include "base/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 64 };

static int least(int a, int b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Insertions, deletions, changes and swaps of neighbours, letter case aside. */
static int count_edits(const char *a, int a_length, const char *b, int b_length)
{
    int edits[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= a_length; i++) {
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = i + j;
                continue;
            }
            edits[i][j] = least(least(edits[i - 1][j], edits[i][j - 1]) + 1,
                                edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                edits[i][j] = least(edits[i][j], edits[i - 2][j - 2] + 1);
        }
    }
    return edits[a_length][b_length];
}

void weft_suggestion_offer(weft_suggestion *suggestion, const char *known)
{
    const int length = (int)strnlen(suggestion->misspelt, LONGEST_NAME + 1);
    const int known_length = (int)strnlen(known, LONGEST_NAME + 1);
    if (length > LONGEST_NAME || known_length > LONGEST_NAME)
        return;
    const int distance = count_edits(suggestion->misspelt, length, known, known_length);
    const int longer = length > known_length ? length : known_length;
    /* About a third of a name may be wrong, but never all of it. */
    if (distance > (longer + 1) / 3 || distance >= longer)
        return;
    if (suggestion->hint[0] && distance >= suggestion->distance)
        return;
    suggestion->distance = distance;
    snprintf(suggestion->hint, sizeof suggestion->hint, " (did you mean \"%s\"?)", known);
}
