/* Tells the layouts of dns.in apart, and reads its records. */
#include <stdio.h>

#include "base/arena.h"
#include "stages/channel/read/inputs.h"

enum { TELLING_RECORD = 5, SIMPLE_RECORDS = 10, SCALARS_RECORDS = 15 };

typedef struct {
    const char *rest;
    channel_line line;
} cursor;

static bool next_record(cursor *at)
{
    while (weft_channel_next_line(&at->rest, &at->line))
        if (!weft_channel_line_is_empty(&at->line))
            return true;
    return false;
}

static bool starts_with_number(channel_line line)
{
    double number;
    return weft_channel_parse_real(weft_channel_first_word(line), &number);
}

/* Notes in words may follow the last record, and do not count. */
static weft_status choose_dialect(channel_reader *reader, const char *text)
{
    int lines = 0, records = 0;
    bool has_logical = false, value;
    for (cursor at = {.rest = text}; next_record(&at);) {
        if (++lines == TELLING_RECORD)
            has_logical = weft_channel_parse_logical(weft_channel_first_word(at.line), &value);
        if (starts_with_number(at.line))
            records = lines;
    }
    reader->model->dialect = has_logical ? CHANNEL_MASTER : CHANNEL_SIMPLE_GPU;
    if (records != (has_logical ? SCALARS_RECORDS : SIMPLE_RECORDS))
        return WEFT_OK;
    return weft_fail(
        reader->err, WEFT_BAD_INPUT,
        "%s: has %d records, with a %s in the fifth. That is the layout of branch \"%s\", which is "
        "not supported; expected that of master (12 records) or simpleGPU (13)",
        reader->path, records, has_logical ? "logical" : "number", has_logical ? "scalars" : "simple");
}

static weft_status read_value(channel_reader *reader, channel_line *line, const char *name, channel_kind kind,
                              void *member)
{
    channel_origin origin = {.line = line->number};
    if (!weft_channel_next_word(line, &origin.word))
        return weft_fail(reader->err, WEFT_BAD_INPUT, "%s: line %d: the record ends before %s", reader->path,
                         line->number, name);
    return weft_channel_assign(reader, name, kind, member, origin);
}

static weft_status read_prandtl_numbers(channel_reader *reader, channel_line *line)
{
    for (int scalar = 0; scalar < reader->model->nphi; scalar++) {
        char name[16];
        snprintf(name, sizeof name, "Pr%d", scalar + 1);
        WEFT_TRY(read_value(reader, line, name, CHANNEL_REAL, &reader->model->prandtl[scalar]));
    }
    return WEFT_OK;
}

/* Fortran skips it too, but it is most often the rest of a number with a comma or a blank in it. */
static void note_surplus(const channel_reader *reader, const channel_input *last, channel_line line)
{
    const channel_word word = weft_channel_first_word(line);
    double number;
    if (!reader->options->notify || !weft_channel_parse_real(word, &number))
        return;
    weft_error note;
    weft_error_set(&note,
                   "%s: line %d: the record ends with %s, so the %.*s after it is ignored; commas and blanks "
                   "separate values",
                   reader->path, line.number, last->name, WEFT_MIN(word.length, 40), word.start);
    reader->options->notify(reader->options->listener, note.message);
}

static bool ends_record(const channel_reader *reader, const channel_input *input)
{
    do
        input++;
    while (input->name && !(input->dialects & reader->model->dialect));
    return !input->name || input->starts_record;
}

static weft_status read_input(channel_reader *reader, const channel_input *input, cursor *at)
{
    channel_model *model = reader->model;
    const bool is_prandtl = input->kind == CHANNEL_PRANDTL;
    if (is_prandtl)
        WEFT_TRY(weft_channel_check_scalar_count(reader));
    if (is_prandtl && model->nphi == 0) {
        weft_channel_next_line(&at->rest, &at->line); /* one line, whatever it holds */
        return WEFT_OK;
    }
    if (input->starts_record && !next_record(at))
        return weft_fail(reader->err, WEFT_BAD_INPUT,
                         "%s: ends after line %d, and the record of %s is missing", reader->path,
                         at->line.number, input->name);
    WEFT_TRY(is_prandtl
                 ? read_prandtl_numbers(reader, &at->line)
                 : read_value(reader, &at->line, input->name, input->kind, (char *)model + input->offset));
    if (ends_record(reader, input))
        note_surplus(reader, input, at->line);
    return WEFT_OK;
}

weft_status weft_channel_read_records(channel_reader *reader, const char *text)
{
    WEFT_TRY(choose_dialect(reader, text));
    cursor at = {.rest = text};
    for (const channel_input *input = weft_channel_inputs; input->name; input++)
        if (input->dialects & reader->model->dialect)
            WEFT_TRY(read_input(reader, input, &at));
    while (next_record(&at))
        if (starts_with_number(at.line))
            return weft_fail(
                reader->err, WEFT_BAD_INPUT,
                "%s: line %d: a record after the last one of branch %s; this layout is not supported. "
                "If the line is a note, put a ! before it",
                reader->path, at.line.number,
                reader->model->dialect == CHANNEL_MASTER ? "master" : "simpleGPU");
    return WEFT_OK;
}
