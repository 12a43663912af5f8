#include "stages/cosmo/read/reader.h"

#include <string.h>

#include "base/json_build.h"

bool weft_cosmo_has_key(const cosmo_reader *reader, const char *key)
{
    return json_object_get(reader->root.value, key) != NULL;
}

weft_json weft_cosmo_key(const cosmo_reader *reader, const char *key)
{
    weft_json at = weft_json_key(&reader->root, key);
    const size_t length = strlen(key);
    for (const char *const *setting = reader->options->settings; setting && *setting; setting++)
        if (strncmp(*setting, key, length) == 0 && (*setting)[length] == '=')
            at.key = *setting;
    return at;
}

static weft_status apply_settings(cosmo_reader *reader)
{
    for (const char *const *setting = reader->options->settings; setting && *setting; setting++) {
        const char *equals = strchr(*setting, '=');
        if (!equals)
            return weft_fail(reader->err, WEFT_BAD_INPUT, "--set %s: expected KEY=VALUE", *setting);
        json_t *value = weft_json_value_or_text(equals + 1);
        if (json_object_setn_new(reader->root.value, *setting, (size_t)(equals - *setting), value) != 0)
            return errno == ENOMEM
                       ? weft_fail(reader->err, WEFT_NO_MEMORY, "--set %s: out of memory", *setting)
                       : weft_fail(reader->err, WEFT_BAD_INPUT, "--set %s: expected UTF-8 text", *setting);
    }
    return WEFT_OK;
}

weft_status weft_cosmo_model_read(weft_case *lowered, const weft_case_options *options, cosmo_model *model,
                                  weft_error *err)
{
    const char *path = weft_document_path(lowered->document);
    WEFT_TRY(weft_json_load(path, 0, &model->input, err));
    cosmo_reader reader = {model, lowered, options, weft_json_root(model->input, path), err};
    WEFT_TRY(weft_json_object(&reader.root, err));
    WEFT_TRY(apply_settings(&reader));
    WEFT_TRY(weft_cosmo_read_keys(&reader));
    WEFT_TRY(weft_cosmo_read_outputs(&reader));
    WEFT_TRY(weft_cosmo_check_keys(&reader));
    return weft_cosmo_read_files(&reader);
}
