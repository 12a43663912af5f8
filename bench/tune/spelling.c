#include "bench/tune/spelling.h"

#include <ctype.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "base/choices.h"

static const struct {
    const char *key;
    size_t offset;
    int count;
} fields[] = {
    {"depth=", offsetof(weft_tuning, depth), 1},   {"tile=", offsetof(weft_tuning, tile), 2},
    {"strip=", offsetof(weft_tuning, strip), 2},   {"strip_depth=", offsetof(weft_tuning, strip_depth), 1},
    {"pieces=", offsetof(weft_tuning, pieces), 1}, {"group_size=", offsetof(weft_tuning, group_size), 1},
};

weft_tuning_text weft_tuning_spell(const weft_tuning *tuning)
{
    weft_tuning_text spelt = {""};
    for (size_t i = 0; i < WEFT_COUNT(fields); i++) {
        const int *values = (const int *)((const char *)tuning + fields[i].offset);
        const bool is_pair = fields[i].count == 2;
        const int first = values[0], second = is_pair ? values[1] : 0;
        const size_t used = strlen(spelt.text);
        if (first || second)
            snprintf(spelt.text + used, sizeof spelt.text - used, is_pair ? "%s%s%dx%d" : "%s%s%d",
                     used ? "," : "", fields[i].key, first, second);
    }
    return spelt;
}

/* Reads "8" or "32x32", which fills all of the text's `length`. */
static bool read_counts(const char *text, size_t length, int *out, int count)
{
    const char *at = text;
    for (int i = 0; i < count; i++) {
        if ((i > 0 && *at++ != 'x') || !isdigit((unsigned char)*at))
            return false;
        char *end = NULL;
        const long value = strtol(at, &end, 10);
        if (value > WEFT_LARGEST_TUNING_VALUE)
            return false;
        out[i] = (int)value;
        at = end;
    }
    return at == text + length;
}

static weft_status read_item(const char *item, int length, weft_tuning *tuning, weft_error *err)
{
    const char *keys[WEFT_COUNT(fields) + 1] = {NULL};
    for (size_t i = 0; i < WEFT_COUNT(fields); i++) {
        keys[i] = fields[i].key;
        const size_t key_length = strlen(keys[i]);
        if (strncmp(item, keys[i], key_length) != 0)
            continue;
        int *values = (int *)((char *)tuning + fields[i].offset);
        if (read_counts(item + key_length, (size_t)length - key_length, values, fields[i].count))
            return WEFT_OK;
        return weft_fail(err, WEFT_BAD_INPUT, "--tuning: expected %s%s with N from 0 to %d, got \"%.*s\"",
                         keys[i], fields[i].count == 2 ? "NxN" : "N", WEFT_LARGEST_TUNING_VALUE, length,
                         item);
    }
    return weft_fail(err, WEFT_BAD_INPUT, "--tuning: expected %s, got \"%.*s\"",
                     weft_choices_spell(keys, "").text, length, item);
}

weft_status weft_tuning_parse(const char *text, weft_tuning *tuning, weft_error *err)
{
    while (text) {
        const size_t length = strcspn(text, ",");
        WEFT_TRY(read_item(text, (int)length, tuning, err));
        text = text[length] ? text + length + 1 : NULL;
    }
    return WEFT_OK;
}
