/* hyperfine's --export-json: the times and exit codes of each command. It holds no date and no machine. */
#include <sqlite3.h>
#include <stdio.h>

#include "bench/import/formats.h"

/* "level=6 size=big", or NULL if there are none. The caller frees it with sqlite3_free. */
static char *join_parameters(json_t *parameters)
{
    sqlite3_str *text = sqlite3_str_new(NULL);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (parameters, name, value)
        sqlite3_str_appendf(text, "%s%s=%s", sqlite3_str_length(text) ? " " : "", name,
                            json_string_value(value));
    return sqlite3_str_finish(text);
}

static weft_status read_runs(const weft_source *source, const weft_json *command, weft_batch_entry result,
                             weft_error *err)
{
    weft_json times;
    WEFT_TRY(weft_source_list(source, command, "times", &times, err));
    const size_t count = json_array_size(times.value);
    const weft_json codes = weft_json_key(command, "exit_codes"); /* since version 1.12 */
    if (codes.value && json_array_size(codes.value) != count)
        return weft_source_fail(source, &codes, err, "expected %zu exit codes, one for each time", count);

    char failure[64] = "";
    for (size_t i = 0; i < count; i++) {
        const weft_json time = weft_json_item(&times, i);
        const json_t *code = json_array_get(codes.value, i);
        if (!json_is_number(time.value) || json_number_value(time.value) < 0)
            return weft_source_fail(source, &time, err, "expected a time in seconds");
        if (json_is_null(code))
            snprintf(failure, sizeof failure, "ended by a signal");
        else if (code && !json_is_number(code))
            return weft_source_fail(source, &codes, err, "expected numbers");
        else if (json_number_value(code) != 0)
            snprintf(failure, sizeof failure, "exit code %g", json_number_value(code));
        else
            WEFT_TRY(
                weft_metrics_append(result.metrics, WEFT_METRIC_VALUE, json_number_value(time.value), err));
    }
    if (json_object_size(result.metrics) > 0 || !*failure)
        WEFT_TRY(weft_batch_add(source->batch, &result, err));
    result.metrics = NULL;
    result.failure = failure;
    return *failure ? weft_batch_add(source->batch, &result, err) : WEFT_OK;
}

weft_status weft_read_hyperfine(const weft_source *source, const weft_json *root, weft_error *err)
{
    weft_json commands;
    WEFT_TRY(weft_source_list(source, root, "results", &commands, err));
    for (size_t i = 0; i < json_array_size(commands.value); i++) {
        const weft_json command = weft_json_item(&commands, i);
        weft_batch_entry result = source->defaults;
        WEFT_TRY(weft_source_text(source, &command, "command", &result.key.benchmark, err));
        char *settings = join_parameters(json_object_get(command.value, "parameters"));
        result.source = "hyperfine";
        result.key.unit = "s";
        result.key.settings = settings;
        result.metrics = json_object();
        const weft_status status = read_runs(source, &command, result, err);
        json_decref(result.metrics);
        sqlite3_free(settings);
        WEFT_TRY(status);
    }
    return WEFT_OK;
}
