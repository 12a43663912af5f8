#include "cli/flags.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/choices.h"
#include "base/suggest.h"

weft_status weft_cli_words_add(weft_cli_words *words, const char *word, weft_error *err)
{
    const char **items = realloc(words->items, (words->count + 2) * sizeof *items);
    if (!items)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the command line");
    items[words->count++] = word;
    items[words->count] = NULL;
    words->items = items;
    return WEFT_OK;
}

void weft_cli_words_release(weft_cli_words *words)
{
    free(words->items);
    *words = (weft_cli_words){0};
}

/* Counts through both of a syntax's lists; NULL after the last flag. */
static const weft_cli_flag *flag_at(const weft_cli_syntax *syntax, size_t index)
{
    const weft_cli_flag *const lists[] = {syntax->flags, syntax->more_flags};
    for (size_t i = 0; i < WEFT_COUNT(lists); i++)
        for (const weft_cli_flag *flag = lists[i]; flag && flag->name; flag++)
            if (index-- == 0)
                return flag;
    return NULL;
}

static void print_help(const char *command, const weft_cli_syntax *syntax)
{
    printf("Usage: weft %s%s%s\n\n%s\n\nOptions:\n", command, syntax->usage[0] ? " " : "", syntax->usage,
           syntax->description);
    const weft_cli_flag *flag = NULL;
    for (size_t i = 0; (flag = flag_at(syntax, i)); i++) {
        char form[64];
        snprintf(form, sizeof form, "%s %s", flag->name, flag->argument ? flag->argument : "");
        printf("  %-24s %s\n", form, flag->summary);
    }
    printf("  %-24s %s\n", "--help", "Show this help");
}

static weft_status find_flag(const weft_cli_syntax *syntax, const char *word, const weft_cli_flag **out,
                             weft_error *err)
{
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    weft_suggestion suggestion = {.misspelt = name};
    for (size_t i = 0; (*out = flag_at(syntax, i)); i++) {
        if (strcmp((*out)->name, name) == 0)
            return WEFT_OK;
        weft_suggestion_offer(&suggestion, (*out)->name);
    }
    return weft_fail(err, WEFT_BAD_INPUT, "unknown option \"%s\"%s", name, suggestion.hint);
}

/* Moves *at past the flag's value if that is a word of its own. */
static weft_status read_flag(int argc, char **argv, int *at, const weft_cli_syntax *syntax, weft_error *err)
{
    const weft_cli_flag *flag = NULL;
    WEFT_TRY(find_flag(syntax, argv[*at], &flag, err));
    const char *equals = strchr(argv[*at], '=');
    if (flag->is_set) {
        *flag->is_set = true;
        return equals ? weft_fail(err, WEFT_BAD_INPUT, "%s takes no value", flag->name) : WEFT_OK;
    }
    const char *value = equals ? equals + 1 : "";
    if (!equals && *at + 1 < argc && strncmp(argv[*at + 1], "--", 2) != 0)
        value = argv[++*at];
    if (!value[0])
        return weft_fail(err, WEFT_BAD_INPUT, "%s needs a value: %s %s", flag->name, flag->name,
                         flag->argument);
    if (flag->values)
        return weft_cli_words_add(flag->values, value, err);
    *flag->value = value;
    return WEFT_OK;
}

static weft_status read_words(int argc, char **argv, const weft_cli_syntax *syntax, weft_cli_words *words,
                              weft_error *err)
{
    bool flags_ended = false;
    for (int at = 1; at < argc; at++) {
        if (flags_ended || argv[at][0] != '-' || !argv[at][1])
            WEFT_TRY(weft_cli_words_add(words, argv[at], err));
        else if (strcmp(argv[at], "--") == 0)
            flags_ended = true;
        else
            WEFT_TRY(read_flag(argc, argv, &at, syntax, err));
    }
    if (words->count < syntax->fewest_words)
        return weft_fail(err, WEFT_BAD_INPUT, "an argument is missing: weft %s %s", argv[0], syntax->usage);
    if (words->count > syntax->most_words)
        return weft_fail(err, WEFT_BAD_INPUT, "unexpected argument \"%s\"", words->items[syntax->most_words]);
    return WEFT_OK;
}

weft_status weft_cli_parse(int argc, char **argv, const weft_cli_syntax *syntax, weft_cli_words *words,
                           bool *helped, weft_error *err)
{
    *words = (weft_cli_words){0};
    *helped = false;
    for (int at = 1; at < argc && strcmp(argv[at], "--") != 0; at++)
        *helped = *helped || strcmp(argv[at], "--help") == 0 || strcmp(argv[at], "-h") == 0;
    if (*helped) {
        print_help(argv[0], syntax);
        return WEFT_OK;
    }
    const weft_status status = read_words(argc, argv, syntax, words, err);
    if (status != WEFT_OK)
        weft_error_prefix(err, "weft %s: ", argv[0]);
    return status;
}

weft_status weft_cli_choice(const char *flag, const char *value, const char *const *choices, int *out,
                            weft_error *err)
{
    if (!value)
        return WEFT_OK;
    const int found = weft_choices_find(choices, value);
    if (found < 0)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: expected %s, got \"%s\"", flag,
                         weft_choices_spell(choices, "").text, value);
    *out = found;
    return WEFT_OK;
}

weft_status weft_cli_number_parse(const char *flag, const char *value, double least, double most, double *out,
                                  weft_error *err)
{
    if (!value)
        return WEFT_OK;
    char *end = NULL;
    *out = strtod(value, &end);
    if (end == value || *end || !(*out >= least && *out <= most))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: expected a number from %g to %g, got \"%s\"", flag, least,
                         most, value);
    return WEFT_OK;
}

weft_status weft_cli_count_parse(const char *flag, const char *value, size_t least, size_t most, size_t *out,
                                 weft_error *err)
{
    double number = (double)*out;
    WEFT_TRY(weft_cli_number_parse(flag, value, (double)least, (double)most, &number, err));
    if (number != floor(number))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: expected a whole number, got \"%s\"", flag, value);
    *out = (size_t)number;
    return WEFT_OK;
}
