#include "cli/sweep/scalars.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/json_fields.h"
#include "cli/job/results.h"

typedef struct {
    const char *dataset, *type;
    bool is_complex, may_be_absent;
} scalar;

/* False for an output of any other shape. The graph has loaded, so the entry is valid. */
static bool find_scalar(const json_t *root, const json_t *entry, scalar *out)
{
    const char *name = json_is_string(entry) ? json_string_value(entry) : weft_text_at(entry, "buffer");
    const char *dataset = weft_text_at(entry, "dataset");
    const json_t *buffers = json_object_get(root, "buffers"), *whole = json_object_get(buffers, name);
    const json_t *buffer = whole ? whole : json_object_getn(buffers, name, strcspn(name, "."));
    const json_t *shape = json_object_get(entry, "shape");
    *out = (scalar){dataset ? dataset + (dataset[0] == '/') : name,
                    buffer ? weft_text_at(buffer, "type") : "i64",
                    .may_be_absent = json_object_get(entry, "when") != NULL};
    out->is_complex = whole && strncasecmp(out->type, "c", 1) == 0;
    /* Of a list, only the count is one number. */
    if (!buffer && !weft_path_has_suffix(name, ".count"))
        return false;
    return json_array_size(shape ? shape : json_object_get(buffer, "shape")) == 0;
}

static weft_status read_value(const scalar *own, const char *source, weft_part part, char *text, size_t size,
                              weft_error *err)
{
    const bool is_single = strcasecmp(own->type, "f32") == 0 || strcasecmp(own->type, "c64") == 0;
    weft_array value = {.type = strchr("iIuU", own->type[0]) ? WEFT_I64 : WEFT_F64};
    if (own->may_be_absent && weft_array_check_part(source, part, &value, err) == WEFT_BAD_INPUT)
        return WEFT_OK;
    const weft_status status = weft_array_load_part(source, part, &value, err);
    if (status == WEFT_OK && value.type == WEFT_I64)
        snprintf(text, size, "%" PRId64, *(int64_t *)value.data);
    else if (status == WEFT_OK)
        snprintf(text, size, "%.*g", is_single ? 9 : 17, *(double *)value.data);
    weft_array_release(&value);
    return status;
}

static weft_status add_cell(const scalar *own, weft_part part, const char *folder, json_t *cells,
                            weft_error *err)
{
    static const char *const endings[] = {
        [WEFT_NOT_COMPLEX] = "", [WEFT_REAL_PART] = ".re", [WEFT_IMAGINARY_PART] = ".im"};
    char text[32] = "", *source = NULL;
    if (folder && asprintf(&source, "%s/%s:/%s", folder, WEFT_CLI_RESULT_FILE, own->dataset) < 0)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a dataset's name", folder);
    weft_status status = folder ? read_value(own, source, part, text, sizeof text, err) : WEFT_OK;
    free(source);
    json_t *column = json_sprintf("%s%s", own->dataset, endings[part]);
    if (status == WEFT_OK && json_object_set_new(cells, json_string_value(column), json_string(text)) != 0)
        status = weft_fail(err, WEFT_NO_MEMORY, "cannot allocate a cell of the table");
    json_decref(column);
    return status;
}

weft_status weft_cli_scalars_read(const weft_cli_job *job, const char *folder, json_t *cells, weft_error *err)
{
    const json_t *root = weft_document_root(job->lowered->document),
                 *outputs = json_object_get(root, "outputs");
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        scalar own;
        if (!find_scalar(root, json_array_get(outputs, i), &own))
            continue;
        WEFT_TRY(add_cell(&own, own.is_complex ? WEFT_REAL_PART : WEFT_NOT_COMPLEX, folder, cells, err));
        if (own.is_complex)
            WEFT_TRY(add_cell(&own, WEFT_IMAGINARY_PART, folder, cells, err));
    }
    return WEFT_OK;
}
