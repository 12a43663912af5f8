#include "stages/channel/read/start.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "stages/channel/read/listed.h"

static const size_t largest_history = (size_t)1 << 32;

/* A link that leads nowhere counts, so that it is refused and not taken for a fresh start. */
static bool is_there(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0;
}

static weft_status read_row(channel_line line, int columns, double *row, weft_error *err)
{
    channel_word word;
    int count = 0;
    for (double number; weft_channel_next_word(&line, &word) && count <= columns; count++) {
        if (!weft_channel_parse_real(word, &number))
            return weft_fail(err, WEFT_BAD_INPUT, "line %d: expected a finite number, got \"%.*s\"",
                             line.number, word.length < 40 ? word.length : 40, word.start);
        if (count < columns)
            row[count] = number;
    }
    if (count != columns)
        return weft_fail(err, WEFT_BAD_INPUT, "line %d: has too %s numbers; expected %d", line.number,
                         count < columns ? "few" : "many", columns);
    return WEFT_OK;
}

static weft_status keep_row(channel_rows *rows, const double *row, int columns, weft_error *err)
{
    const size_t size = (size_t)columns * sizeof *row;
    if (rows->count == rows->capacity) {
        double *grown = realloc(rows->values, (size_t)(2 * rows->capacity + 64) * size);
        if (!grown)
            return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate its rows");
        rows->values = grown;
        rows->capacity = 2 * rows->capacity + 64;
    }
    memcpy(rows->values + rows->count++ * columns, row, size);
    return WEFT_OK;
}

/* The scalars' rows have no step, so they end where those of the flow do. */
static bool is_earlier(const channel_start *start, int which, const double *row)
{
    const channel_rows *flow = &start->earlier[CHANNEL_FLOW_HISTORY];
    if (which == CHANNEL_FLOW_HISTORY)
        return row[0] < start->time - row[CHANNEL_FLOW_COLUMNS - 1] / 2;
    return flow->count > 0 && row[0] <= flow->values[(flow->count - 1) * CHANNEL_FLOW_COLUMNS];
}

/* What follows the start is not read: a run that was killed or diverged may have left anything there. */
static weft_status keep_earlier_rows(channel_start *start, int which, const char *text, weft_error *err)
{
    const int columns = weft_channel_history(start->file.model, which).columns;
    for (channel_line line = {0}; weft_channel_next_line(&text, &line);) {
        double row[CHANNEL_MOST_COLUMNS] = {0};
        if (weft_channel_line_is_empty(&line))
            continue;
        if (weft_channel_parse_real(weft_channel_first_word(line), row) && row[0] >= start->time)
            break;
        const weft_status status = read_row(line, columns, row, err);
        const bool is_cut_off = status != WEFT_OK && !*line.end;
        if (is_cut_off || (status == WEFT_OK && !is_earlier(start, which, row)))
            break;
        WEFT_TRY(status);
        WEFT_TRY(keep_row(&start->earlier[which], row, columns, err));
    }
    return WEFT_OK;
}

static weft_status read_history(weft_case *lowered, channel_start *start, int which, const char *path,
                                weft_error *err)
{
    WEFT_TRY(weft_case_add_input(lowered, path, err));
    char *text = NULL;
    WEFT_TRY(weft_file_read_text(path, largest_history, &text, err));
    const weft_status status = keep_earlier_rows(start, which, text, err);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: ", path);
    free(text);
    return status;
}

static weft_status locate(const weft_case *lowered, const char *name, char **path, weft_error *err)
{
    *path = weft_document_locate(lowered->document, name);
    return *path ? WEFT_OK : weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate its path", name);
}

static weft_status read_histories(weft_case *lowered, channel_start *start, weft_error *err)
{
    for (int which = 0; which < CHANNEL_HISTORIES; which++) {
        const channel_history history = weft_channel_history(start->file.model, which);
        char *path = NULL;
        WEFT_TRY(locate(lowered, history.file, &path, err));
        const weft_status status =
            history.columns && is_there(path) ? read_history(lowered, start, which, path, err) : WEFT_OK;
        free(path);
        WEFT_TRY(status);
    }
    return WEFT_OK;
}

weft_status weft_channel_start_read(weft_case *lowered, const channel_model *model, channel_start *start,
                                    weft_error *err)
{
    start->file.model = model;
    start->time = model->time;
    WEFT_TRY(locate(lowered, CHANNEL_FIELD_FILE, &start->file.path, err));
    if (!is_there(start->file.path))
        return WEFT_OK;
    if (!isnan(model->perturb))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: is the start field, and --set perturb=%g disturbs only a generated one",
                         start->file.path, model->perturb);
    WEFT_TRY(weft_case_add_input(lowered, start->file.path, err));
    double time = 0;
    WEFT_TRY(weft_channel_field_file_open(&start->file, &time, err));
    if (!model->time_from_restart)
        return WEFT_OK;
    start->time = time;
    return read_histories(lowered, start, err);
}

void weft_channel_start_release(channel_start *start)
{
    weft_channel_field_file_release(&start->file);
    for (int which = 0; which < CHANNEL_HISTORIES; which++)
        free(start->earlier[which].values);
}
