#include "base/choices.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

int weft_choices_find(const char *const *choices, const char *word)
{
    for (int i = 0; choices[i]; i++)
        if (strcasecmp(word, choices[i]) == 0)
            return i;
    return -1;
}

weft_choices_text weft_choices_spell(const char *const *choices, const char *quote)
{
    weft_choices_text list = {""};
    for (size_t i = 0; choices[i]; i++) {
        const size_t used = strlen(list.text);
        const char *joint = i == 0 ? "" : choices[i + 1] ? ", " : " or ";
        snprintf(list.text + used, sizeof list.text - used, "%s%s%s%s", joint, quote, choices[i], quote);
    }
    return list;
}
