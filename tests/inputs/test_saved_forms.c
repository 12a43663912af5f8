/* A text input means the same however an editor has saved it, and whatever its folder is called. */
#include <stdlib.h>
#include <string.h>

#include "inputs/samples.h"
#include "support/scratch.h"
#include "support/testing.h"

static const struct form {
    const char *name, *start, *blank, *line_end, *end;
    bool suits_one_line;
} forms[] = {
    {"tabs", "", "\t", "\n", "\n", true},
    {"no last line end", "", " ", "\n", "", true},
    {"BOM", "\xEF\xBB\xBF", " ", "\n", "\n", false},
    {"CRLF", "", " ", "\r\n", "\r\n", true},
    {"blank lines", "", " ", "\n\n \n", "\n\n\t\n", true},
    {"blanks at line ends", "", " ", " \t\n", " \n", true},
    {"all at once", "\xEF\xBB\xBF", " \t", " \r\n\r\n", "\r\n\r\n", false},
};

static const char odd_folder[] = "données d'été (1) 100%s";

/* What stands in quotes stays as it is. */
static char *save_as(const struct form *form, const char *text, size_t *size)
{
    char *saved = NULL;
    FILE *stream = open_memstream(&saved, size);
    assert_non_null(stream);
    fputs(form->start, stream);
    for (bool is_quoted = false; text[0] && text[1]; text++) {
        is_quoted ^= *text == '"';
        if (!is_quoted && (*text == ' ' || *text == '\n'))
            fputs(*text == ' ' ? form->blank : form->line_end, stream);
        else
            fputc(*text, stream);
    }
    assert_string_equal(text, "\n");
    fputs(form->end, stream);
    fclose(stream);
    return saved;
}

static char *meaning_in(const sample *row, const char *folder, const char *form)
{
    sample_reading reading;
    if (sample_read(row, folder, &reading) != WEFT_OK)
        fail_msg("%s: %s", form, reading.err.message);
    char *meaning = sample_meaning(&reading);
    sample_release(&reading);
    return meaning;
}

static void assert_means(const sample *row, const char *form, const char *expected)
{
    char *meaning = meaning_in(row, odd_folder, form);
    if (strcmp(meaning, expected) != 0)
        fail_msg("%s: got\n%s\nand not\n%s", form, meaning, expected);
    free(meaning);
}

static void means_the_same_in_every_form(void **state)
{
    const sample *row = *state;
    sample_lay_out(row, "plain");
    sample_lay_out(row, odd_folder);
    size_t size = 0;
    char *expected = meaning_in(row, "plain", "as it is"), *text = sample_load(row, "plain", &size);
    assert_means(row, "another folder", expected);
    for (const struct form *form = forms; form < forms + WEFT_COUNT(forms) && !row->is_binary; form++) {
        if (row->is_one_line && !form->suits_one_line)
            continue;
        char *saved = save_as(form, text, &size);
        sample_replace(row, odd_folder, saved, size);
        free(saved);
        assert_means(row, form->name, expected);
    }
    free(text);
    free(expected);
}

int main(void)
{
    return sample_run_tests(means_the_same_in_every_form);
}
