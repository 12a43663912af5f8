#include "bench/tune/spelling.h"

#include <string.h>

weft_tuning_text weft_tuning_spell(const weft_tuning *tuning)
{
    const struct {
        const char *key;
        const int *values;
        bool is_pair;
    } fields[] = {
        {"depth", &tuning->depth, false},   {"tile", tuning->tile, true},
        {"strip", tuning->strip, true},     {"strip_depth", &tuning->strip_depth, false},
        {"pieces", &tuning->pieces, false}, {"group_size", &tuning->group_size, false},
    };
    weft_tuning_text spelt = {""};
    for (size_t i = 0; i < WEFT_COUNT(fields); i++) {
        const int first = fields[i].values[0], second = fields[i].is_pair ? fields[i].values[1] : 0;
        const size_t used = strlen(spelt.text);
        if (first || second)
            snprintf(spelt.text + used, sizeof spelt.text - used,
                     fields[i].is_pair ? "%s%s=%dx%d" : "%s%s=%d", used ? "," : "", fields[i].key, first,
                     second);
    }
    return spelt;
}
