/* Reads what store/export.c writes. */
#include <math.h>

#include "bench/import/formats.h"
#include "bench/store/export.h"

typedef struct {
    const char *name;
    const char *texts[10], *dates[2]; /* the keys of each record; each list ends in NULL */
    weft_status (*take)(const weft_source *source, const weft_json *record, weft_error *err);
} section;

static const double LAST_DATE = 253402300799; /* the end of the year 9999 */

static weft_status append(json_t *list, const weft_json *record, weft_error *err)
{
    return json_array_append(list, record->value) == 0 ? WEFT_OK : weft_fail_memory(err);
}

static weft_status take_commit(const weft_source *source, const weft_json *record, weft_error *err)
{
    weft_json parents;
    WEFT_TRY(weft_source_list(source, record, "parents", &parents, err));
    return append(source->batch->commits, record, err);
}

static weft_status take_revision(const weft_source *source, const weft_json *record, weft_error *err)
{
    json_t *known = json_pack("{ss,sb}", "commit", weft_text_at(record->value, "commit_hash"), "dirty",
                              weft_number_at(record->value, "dirty") != 0);
    return json_object_set_new(source->batch->revisions, weft_text_at(record->value, "name"), known) == 0
               ? WEFT_OK
               : weft_fail_memory(err);
}

static weft_status vet_metrics(const weft_source *source, const weft_json *metrics, weft_error *err)
{
    if (!json_is_object(metrics->value))
        return weft_source_fail(source, metrics, err, "expected an object");
    const char *name = NULL;
    json_t *values = NULL;
    json_object_foreach (metrics->value, name, values) {
        weft_json list;
        WEFT_TRY(weft_source_list(source, metrics, name, &list, err));
        for (size_t i = 0; i < json_array_size(values); i++) {
            const weft_json value = weft_json_item(&list, i);
            if (!json_is_number(value.value) && !json_is_null(value.value))
                return weft_source_fail(source, &value, err, "expected a finite number");
        }
    }
    return WEFT_OK;
}

static weft_status take_result(const weft_source *source, const weft_json *record, weft_error *err)
{
    const json_t *row = record->value;
    const weft_json metrics = weft_json_key(record, "metrics");
    WEFT_TRY(vet_metrics(source, &metrics, err));
    json_t *details = json_object_get(row, "details");
    const weft_batch_entry result = {.key = {weft_text_at(row, "benchmark"), weft_text_at(row, "input_hash"),
                                             weft_text_at(row, "settings"), weft_text_at(row, "machine"),
                                             weft_text_at(row, "device"), weft_text_at(row, "unit")},
                                     .revision = weft_text_at(row, "revision"),
                                     .source = weft_text_at(row, "source"),
                                     .failure = weft_text_at(row, "failure"),
                                     .fingerprint = weft_text_at(row, "fingerprint"),
                                     .measured_at = weft_number_at(row, "measured_at"),
                                     .metrics = metrics.value,
                                     .details = json_is_object(details) ? details : NULL};
    return weft_batch_add(source->batch, &result, err);
}

static weft_status take_acceptance(const weft_source *source, const weft_json *record, weft_error *err)
{
    return append(source->batch->accepted, record, err);
}

static weft_status take_tuning(const weft_source *source, const weft_json *record, weft_error *err)
{
    double seconds = 0;
    WEFT_TRY(weft_source_number(source, record, "seconds", &seconds, err));
    return append(source->batch->tunings, record, err);
}

#define SERIES_KEYS "benchmark", "input_hash", "settings", "machine", "device", "unit"

static const section sections[] = {
    {"commits", {"hash"}, {"committed_at"}, take_commit},
    {"revisions", {"name", "commit_hash"}, {NULL}, take_revision},
    {"results", {SERIES_KEYS, "revision", "source", "fingerprint"}, {"measured_at"}, take_result},
    {"accepted", {SERIES_KEYS, "revision", "note"}, {"accepted_at"}, take_acceptance},
    {"tunings", {"kernel_hash", "plan_hash", "device", "tuning"}, {"tuned_at"}, take_tuning},
};

static weft_status read_record(const weft_source *source, const section *kind, const weft_json *record,
                               weft_error *err)
{
    const char *text = NULL;
    for (const char *const *key = kind->texts; *key; key++)
        WEFT_TRY(weft_source_text(source, record, *key, &text, err));
    double date = 0;
    for (const char *const *key = kind->dates; *key; key++) {
        WEFT_TRY(weft_source_number(source, record, *key, &date, err));
        if (fabs(date) > LAST_DATE)
            return weft_source_fail(source, record, err, "%s: %g is not a date", *key, date);
    }
    return kind->take(source, record, err);
}

weft_status weft_read_export(const weft_source *source, const weft_json *root, weft_error *err)
{
    const weft_json version = weft_json_key(root, WEFT_EXPORT_KEY);
    if (!json_is_number(version.value))
        return weft_source_fail(source, root, err,
                                "not an export of weft's; for other tools' files use weft history import");
    if (json_number_value(version.value) > WEFT_EXPORT_VERSION)
        return weft_source_fail(source, &version, err,
                                "a newer weft wrote this export (version %g; this one reads up to %d)",
                                json_number_value(version.value), WEFT_EXPORT_VERSION);
    for (size_t k = 0; k < WEFT_COUNT(sections); k++) {
        weft_json records;
        WEFT_TRY(weft_source_list(source, root, sections[k].name, &records, err));
        for (size_t i = 0; i < json_array_size(records.value); i++) {
            const weft_json record = weft_json_item(&records, i);
            WEFT_TRY(read_record(source, &sections[k], &record, err));
        }
    }
    return WEFT_OK;
}
