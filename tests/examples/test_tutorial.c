/* Follows docs/tutorial.md as its reader would. A fenced block that names a file is saved as that file, or
 * edits it if it is a diff. A console block's commands must print what it shows, where "..." stands for any
 * text. */
#include <stdlib.h>
#include <string.h>

#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"
#include "weft/array.h"

enum { MOST_WORDS = 16 };

static const char fence[] = "\n```", prompt[] = "$ weft ", gap[] = "...";

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Ends `text` at the separator, and returns what follows that; NULL if there is none. */
static char *split_at(char *text, const char *separator)
{
    char *found = strstr(text, separator);
    if (!found)
        return NULL;
    *found = '\0';
    return found + strlen(separator);
}

/* Spaces are ignored, since a table's columns are as wide as its numbers. */
static bool matches(const char *shown, const char *printed)
{
    while (*shown && !starts_with(shown, gap)) {
        if (*shown != *printed && *shown != ' ' && *printed != ' ')
            return false;
        const bool is_space = *shown == ' ' || *printed == ' ';
        shown += is_space ? strspn(shown, " ") : 1;
        printed += is_space ? strspn(printed, " ") : 1;
    }
    if (!*shown)
        return printed[strspn(printed, "\n")] == '\0';
    /* A gap on a line of its own may stand for no line at all. */
    shown += strlen(gap);
    if (starts_with(shown, "\n") && matches(shown + 1, printed))
        return true;
    while (!matches(shown, printed))
        if (!*printed++)
            return false;
    return true;
}

static void run_command(char *line, const char *shown)
{
    print_message("%s%s\n", prompt, line);
    const char *words[MOST_WORDS + 1] = {0};
    for (int count = 0; line; line = split_at(line, " ")) {
        assert_true(count < MOST_WORDS);
        words[count++] = line;
    }
    command weft = command_run(words, NULL);
    /* The tutorial shows its mistakes with `check`. */
    assert_exit(&weft, strcmp(words[0], "check") == 0 ? 2 : 0);
    const char *printed = *weft.out ? weft.out : weft.err;
    if (!matches(shown, printed))
        fail_msg("the tutorial shows:\n%s\nbut weft prints:\n%s", shown, printed);
    command_release(&weft);
}

static int run_commands(char *block)
{
    int count = 0;
    assert_true(starts_with(block, prompt));
    for (char *line = block + strlen(prompt), *next; line; line = next, count++) {
        next = split_at(line, "\n$ weft ");
        const char *shown = split_at(line, "\n");
        run_command(line, shown ? shown : "");
    }
    return count;
}

/* The lines of a diff without those marked `left_out`, and without their marks. The caller frees them. */
static char *side_of(const char *diff, char left_out)
{
    char *side = calloc(strlen(diff) + 2, 1), *end = side;
    assert_non_null(side);
    while (*diff) {
        const int length = (int)strcspn(diff, "\n");
        if (*diff != left_out)
            end += sprintf(end, "%.*s\n", length - 1, diff + 1);
        diff += length + (diff[length] != '\0');
    }
    return side;
}

static void apply_diff(const char *path, const char *diff)
{
    char *text = scratch_read(path), *before = side_of(diff, '+'), *after = side_of(diff, '-'), *edited;
    assert_contains(text, before);
    const char *rest = split_at(text, before);
    assert_true(asprintf(&edited, "%s%s%s", text, after, rest) > 0);
    scratch_write(path, edited);
    free(edited);
    free(after);
    free(before);
    free(text);
}

static void the_tutorial_prints_what_it_shows(void **state)
{
    (void)state;
    char *page = scratch_read(WEFT_SOURCE_DIR "/docs/tutorial.md");
    int commands = 0;
    for (char *language = split_at(page, fence), *prose; language; language = split_at(prose, fence)) {
        prose = split_at(language, fence);
        char *block = split_at(language, "\n");
        const char *path = split_at(language, " ");
        assert_true(prose && block);
        if (strcmp(language, "console") == 0)
            commands += run_commands(block);
        else if (!path)
            fail_msg("a block of %s names no file", language);
        else if (strcmp(language, "diff") == 0)
            apply_diff(path, block);
        else
            scratch_write(path, block);
    }
    free(page);
    assert_true(commands > 0);
    assert_true(scratch_exists("rates/sweep.csv"));

    weft_error err;
    const weft_array frames = {.type = WEFT_F32, .rank = 3, .shape = {4, 512, 512}};
    assert_ok(weft_array_check("film/result.h5:/frames/u", &frames, &err), &err);
}

static void other_output_does_not_match(void **state)
{
    (void)state;
    assert_true(matches("...\n  b ... d\n...", "a\nb  c d\n"));
    assert_false(matches("a\nb", "a\nc\nb\n"));
    assert_false(matches("a ... c", "a b d\n"));
    assert_false(matches("a", "a\nb\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_output_does_not_match),
        scratch_test(the_tutorial_prints_what_it_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
