#include "bench/store/batch.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_build.h"

weft_status weft_batch_create(weft_batch **out, weft_error *err)
{
    weft_batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        return weft_fail_memory(err);
    *batch = (weft_batch){.commits = json_array(),
                          .revisions = json_object(),
                          .accepted = json_array(),
                          .tunings = json_array(),
                          .texts = json_object()};
    if (!batch->commits || !batch->revisions || !batch->accepted || !batch->tunings || !batch->texts) {
        weft_batch_destroy(batch);
        return weft_fail_memory(err);
    }
    *out = batch;
    return WEFT_OK;
}

void weft_batch_destroy(weft_batch *batch)
{
    if (!batch)
        return;
    for (size_t i = 0; i < batch->count; i++) {
        json_decref(batch->results[i].metrics);
        json_decref(batch->results[i].details);
    }
    json_decref(batch->commits);
    json_decref(batch->revisions);
    json_decref(batch->accepted);
    json_decref(batch->tunings);
    json_decref(batch->texts);
    free(batch->results);
    free(batch);
}

/* Replaces *text by the batch's one copy of it. */
static weft_status keep_text(weft_batch *batch, const char **text, weft_error *err)
{
    const char *wanted = *text ? *text : "";
    errno = 0;
    if (!json_object_get(batch->texts, wanted) && json_object_set_new(batch->texts, wanted, json_null()) != 0)
        return errno == ENOMEM ? weft_fail_memory(err)
                               : weft_fail(err, WEFT_BAD_INPUT, "a name is not UTF-8 text");
    *text = json_object_iter_key(json_object_iter_at(batch->texts, wanted));
    return WEFT_OK;
}

weft_status weft_batch_add(weft_batch *batch, const weft_batch_entry *result, weft_error *err)
{
    weft_batch_entry copy = *result;
    const char **texts[] = {&copy.key.benchmark, &copy.key.input_hash, &copy.key.settings, &copy.key.machine,
                            &copy.key.device,    &copy.key.unit,       &copy.revision,     &copy.source};
    for (size_t i = 0; i < WEFT_COUNT(texts); i++)
        WEFT_TRY(keep_text(batch, texts[i], err));
    if (copy.failure)
        WEFT_TRY(keep_text(batch, &copy.failure, err));
    if (copy.fingerprint)
        WEFT_TRY(keep_text(batch, &copy.fingerprint, err));

    if (batch->count == batch->capacity) {
        const size_t capacity = 2 * batch->capacity + 16;
        weft_batch_entry *grown = realloc(batch->results, capacity * sizeof *grown);
        if (!grown)
            return weft_fail_memory(err);
        batch->results = grown;
        batch->capacity = capacity;
    }
    copy.metrics = copy.metrics ? json_incref(copy.metrics) : json_object();
    if (!copy.metrics)
        return weft_fail_memory(err);
    json_incref(copy.details);
    batch->results[batch->count++] = copy;
    return WEFT_OK;
}

weft_status weft_metrics_put(json_t *metrics, const char *name, size_t position, double value,
                             weft_error *err)
{
    if (!json_object_get(metrics, name) && json_object_set_new(metrics, name, json_array()) != 0)
        return weft_fail_memory(err);
    json_t *list = json_object_get(metrics, name);
    while (json_array_size(list) < position)
        if (json_array_append_new(list, json_null()) != 0)
            return weft_fail_memory(err);
    if (json_array_append_new(list, weft_number_or_null(value)) != 0)
        return weft_fail_memory(err);
    return WEFT_OK;
}

weft_status weft_metrics_append(json_t *metrics, const char *name, double value, weft_error *err)
{
    return weft_metrics_put(metrics, name, 0, value, err);
}

json_t *weft_number_or_null(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *weft_text_from_bytes(const char *bytes)
{
    json_t *text = weft_json_text_or_null(bytes, strlen(bytes));
    if (!json_is_null(text))
        return text;
    char *ascii = strdup(bytes);
    for (char *c = ascii; c && *c; c++)
        if ((unsigned char)*c > 0x7f)
            *c = '?';
    text = json_string(ascii);
    free(ascii);
    return text;
}
