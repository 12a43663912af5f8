#include "inputs/damage.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "weft/status.h"

static const char *const awkward_values[] = {
    "0",
    "1",
    "-1",
    "2",
    "3",
    "0.5",
    "-0.0",
    "17",
    "255",
    "65536",
    "2147483647",
    "2147483648",
    "-2147483649",
    "4294967296",
    "9223372036854775807",
    "1e-320",
    "1e-40",
    "1e-12",
    "1e12",
    "-9223372036854775808",
    "1e40",
    "1e308",
    "-1e308",
    "1e999",
    "nan",
    "null",
    "true",
    "[]",
    "{}",
    "\"\"",
    "\"%s%n\"",
    "\"\\n*/\\\\\"",
};

typedef struct {
    size_t start, size;
} span;

static bool is_in_word(char letter)
{
    return isalnum((unsigned char)letter) || (letter && strchr("_.+-", letter));
}

static bool is_in_line(char letter)
{
    return letter != '\n';
}

static bool is_digit(char letter)
{
    return isdigit((unsigned char)letter);
}

/* Around the first letter from a random place on that `is_wanted`. */
static span find(const char *text, size_t size, bool (*is_wanted)(char), bool (*belongs)(char),
                 unsigned *seed)
{
    size_t start = (size_t)rand_r(seed) % (size + 1);
    while (start < size && !is_wanted(text[start]))
        start++;
    size_t end = start;
    while (start > 0 && belongs(text[start - 1]))
        start--;
    while (end < size && belongs(text[end]))
        end++;
    return (span){start, end - start};
}

static size_t replace(char *text, size_t size, size_t most, span old, const char *fresh, size_t fresh_size)
{
    char copy[1024];
    if (fresh_size > sizeof copy || size - old.size + fresh_size > most)
        return size;
    memcpy(copy, fresh, fresh_size);
    memmove(text + old.start + fresh_size, text + old.start + old.size, size - old.start - old.size);
    memcpy(text + old.start, copy, fresh_size);
    return size - old.size + fresh_size;
}

size_t damage_text(char *text, size_t size, size_t most, unsigned seed)
{
    const char *value = awkward_values[(size_t)rand_r(&seed) % WEFT_COUNT(awkward_values)];
    const span number = find(text, size, is_digit, is_in_word, &seed);
    const span word = find(text, size, is_in_word, is_in_word, &seed);
    const span other = find(text, size, is_in_word, is_in_word, &seed);
    const span line = find(text, size, is_in_line, is_in_line, &seed);
    switch (rand_r(&seed) % 8) {
    case 0:
        return replace(text, size, most, line, "", 0);
    case 1:
        return replace(text, size, most, (span){line.start, 0}, text + line.start,
                       line.size + (line.start + line.size < size));
    case 2:
        return replace(text, size, most, word, text + other.start, other.size);
    case 3:
        return replace(text, size, most, word, value, strlen(value));
    default:
        return replace(text, size, most, number, value, strlen(value));
    }
}
