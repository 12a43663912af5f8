#include "io/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/json_build.h"
#include "base/json_fields.h"
#include "graph/graph.h"
#include "io/array_source.h"
#include "io/lazy_table.h"

enum { PIECE_BYTES = 64 << 10 };

static json_t *spell(uint64_t hash)
{
    return json_sprintf("%016" PRIx64, hash);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return XXH3_64bits_withSeed(&word, sizeof word, hash);
}

/* Of values, not of text: neither spacing, the order of keys nor a library's way of printing reals counts. */
static uint64_t hash_json(json_t *value)
{
    uint64_t hash = 0;
    const char *key;
    json_t *item;
    if (json_is_object(value)) {
        json_object_foreach (value, key, item)
            hash += XXH3_64bits_withSeed(key, strlen(key), hash_json(item));
        return mix('{', hash);
    }
    if (json_is_array(value)) {
        for (size_t n = 0; n < json_array_size(value); n++)
            hash = mix(hash, hash_json(json_array_get(value, n)));
        return mix('[', hash);
    }
    if (json_is_string(value))
        return XXH3_64bits_withSeed(json_string_value(value), json_string_length(value), '"');
    if (json_is_integer(value))
        return mix('0', (uint64_t)json_integer_value(value));
    const double real = json_real_value(value);
    return json_is_real(value) ? XXH3_64bits_withSeed(&real, sizeof real, '.')
                               : mix('?', json_is_true(value));
}

static uint64_t hash_graph(json_t *root)
{
    static const char *const keys[] = {"buffers", "nodes", "outputs", "denormals"};
    uint64_t hash = 0;
    for (size_t n = 0; n < WEFT_COUNT(keys); n++)
        hash = mix(hash, hash_json(json_object_get(root, keys[n])));
    /* A graph without lists keeps the hash that its checkpoints have always had. */
    if (json_object_get(root, "lists"))
        hash = mix(mix(hash, hash_json(json_object_get(root, "lists"))),
                   hash_json(json_object_get(root, "records")));
    return hash;
}

/* JSON's null if the file cannot be read, and NULL when out of memory. */
static json_t *hash_file(const char *path)
{
    XXH3_state_t *state = path ? XXH3_createState() : NULL;
    FILE *file = state ? fopen(path, "rbe") : NULL;
    json_t *hash = state ? json_null() : NULL;
    if (file) {
        char piece[PIECE_BYTES];
        XXH3_64bits_reset(state);
        for (size_t bytes; (bytes = fread(piece, 1, sizeof piece, file)) > 0;)
            XXH3_64bits_update(state, piece, bytes);
        hash = ferror(file) ? hash : spell(XXH3_64bits_digest(state));
        fclose(file);
    }
    XXH3_freeState(state);
    return hash;
}

/* A file that has gone since the run read it is left out. Returns false when out of memory. */
static bool add_file(json_t *hashes, const weft_document *document, const char *mention, size_t length)
{
    char *name = strndup(mention, length), *path = name ? weft_document_locate(document, name) : NULL;
    json_t *hash = name && json_object_get(hashes, name) ? json_null() : hash_file(path);
    const bool has_memory = json_is_null(hash) || json_object_set_new(hashes, name, hash) == 0;
    free(path);
    free(name);
    return has_memory;
}

static bool add_source(json_t *hashes, const weft_document *document, json_t *mention)
{
    const char *name = json_string_value(mention), *text = name ? weft_document_source(document, name) : NULL;
    if (text)
        return json_object_set_new(hashes, name, spell(XXH3_64bits(text, strlen(text)))) == 0;
    return !name || add_file(hashes, document, name, strlen(name));
}

static bool add_code(json_t *hashes, const weft_document *document, json_t *nodes)
{
    for (size_t n = 0; n < json_array_size(nodes); n++) {
        json_t *node = json_array_get(nodes, n), *included = json_object_get(node, "include");
        for (size_t file = 0; file < json_array_size(included); file++)
            if (!add_source(hashes, document, json_array_get(included, file)))
                return false;
        if (!add_source(hashes, document, json_object_get(node, "source")) ||
            !add_code(hashes, document, json_object_get(node, "nodes")))
            return false;
    }
    return true;
}

static weft_status hash_slab(void *state, const weft_table_slab *slab, weft_error *err)
{
    (void)err;
    return XXH3_64bits_update(state, slab->cells.data, slab->bytes) == XXH_OK ? WEFT_OK : WEFT_FAILED;
}

/* As hash_file. The order of the bytes depends on the slabs, which the table's form decides. */
static json_t *hash_lazy_table(const weft_lazy_table *table)
{
    weft_error ignored;
    XXH3_state_t *state = XXH3_createState();
    if (!state)
        return NULL;
    XXH3_64bits_reset(state);
    const weft_status status = weft_lazy_table_walk(table, WEFT_NOT_COMPLEX, hash_slab, state, &ignored);
    json_t *hash = status == WEFT_OK          ? spell(XXH3_64bits_digest(state))
                   : status == WEFT_NO_MEMORY ? NULL
                                              : json_null();
    XXH3_freeState(state);
    return hash;
}

static bool add_data(json_t *hashes, const weft_document *document, const char *from)
{
    const weft_array *table = weft_document_table(document, from);
    const weft_lazy_table *lazy = weft_document_lazy_table(document, from);
    if (lazy)
        return json_object_set_new(hashes, from, hash_lazy_table(lazy)) == 0;
    if (!table)
        return add_file(hashes, document, from, weft_array_source_file_length(from));
    const size_t bytes = (size_t)weft_array_count(table) * weft_type_size(table->type);
    return json_object_set_new(hashes, from, spell(XXH3_64bits(table->data, bytes))) == 0;
}

/* A buffer may be one dataset of a huge file, which a run that saves nothing should not read. */
static bool is_cheap_to_hash(const weft_buffer *buffer)
{
    struct stat file = {0};
    char name[FILENAME_MAX];
    snprintf(name, sizeof name, "%.*s", (int)weft_array_source_file_length(buffer->source), buffer->source);
    const uint64_t bytes = (uint64_t)weft_array_count(&buffer->form) * weft_type_size(buffer->form.type);
    return stat(name, &file) == 0 && (uint64_t)file.st_size <= WEFT_MAX(8 * bytes, (uint64_t)256 << 20);
}

json_t *weft_identity_of_code(const weft_graph *graph)
{
    json_t *root = weft_document_root(graph->document), *hashes = json_object();
    bool has_memory = hashes && add_code(hashes, graph->document, json_object_get(root, "nodes"));
    WEFT_EACH (n, graph->buffers) {
        const weft_buffer *buffer = &graph->buffers.items[n];
        json_t *from =
            json_object_get(json_object_get(json_object_get(root, "buffers"), buffer->name), "from");
        if (has_memory && buffer->source && from &&
            (buffer->table || (!buffer->is_restored && is_cheap_to_hash(buffer))))
            has_memory = add_data(hashes, graph->document, json_string_value(from));
    }
    if (has_memory)
        return hashes;
    json_decref(hashes);
    return NULL;
}

json_t *weft_identity_of(const weft_graph *graph, json_t *code)
{
    json_t *root = weft_document_root(graph->document), *buffer;
    json_t *identity = json_pack("{so so so}", "graph", spell(hash_graph(root)), "params",
                                 weft_graph_params(graph), "files", json_deep_copy(code));
    const char *name;
    json_object_foreach (json_object_get(root, "buffers"), name, buffer) {
        const char *from = weft_text_at(buffer, "from");
        if (identity && from && !add_data(json_object_get(identity, "files"), graph->document, from)) {
            json_decref(identity);
            return NULL;
        }
    }
    return identity;
}

static weft_status find_difference(json_t *saved, json_t *own, weft_error *err)
{
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(saved, "params"), name, value) {
        json_t *now = json_object_get(json_object_get(own, "params"), name);
        if (now && !json_equal(value, now))
            return weft_fail(
                err, WEFT_BAD_INPUT, "its param \"%s\" is %.15g%s, not %.15g%s", name,
                json_number_value(value), json_is_integer(now) && json_is_real(value) ? " (a real)" : "",
                json_number_value(now), json_is_integer(value) && json_is_real(now) ? " (a real)" : "");
    }
    if (!json_equal(json_object_get(saved, "graph"), json_object_get(own, "graph")))
        return weft_fail(err, WEFT_BAD_INPUT, "its buffers, nodes, outputs or precision differ");
    json_object_foreach (json_object_get(saved, "files"), name, value)
        if (!json_equal(value, json_object_get(json_object_get(own, "files"), name)))
            return weft_fail(err, WEFT_BAD_INPUT, "the content of \"%s\" differs", name);
    return WEFT_OK;
}

static weft_status blame(weft_status status, const char *path, const char *input, weft_error *err)
{
    if (status == WEFT_BAD_INPUT)
        weft_error_prefix(err, "%s: the checkpoint is from another input than %s: ", path, input);
    if (status == WEFT_NO_MEMORY)
        weft_error_set(err, "%s: out of memory", path);
    return status;
}

weft_status weft_identity_match(const weft_graph *graph, json_t *saved, const char *path, weft_error *err)
{
    json_t *code = weft_identity_of_code(graph), *own = weft_identity_of(graph, code);
    json_decref(code);
    const weft_status status = own ? find_difference(saved, own, err) : WEFT_NO_MEMORY;
    json_decref(own);
    return blame(status, path, graph->path, err);
}

/* JSON holds UTF-8 only, so other bytes go by their hash. */
static json_t *as_text(const char *bytes, size_t length)
{
    json_t *text = weft_json_text_or_null(bytes, length);
    return json_is_null(text) ? spell(XXH3_64bits(bytes, length)) : text;
}

/* A file goes by its path from the input's folder, so that the two may move together. */
json_t *weft_identity_of_origin(const weft_origin *origin)
{
    const char *input = origin->files[0], *separator = strrchr(input, '/');
    const size_t folder = separator ? (size_t)(separator - input) + 1 : 0;
    json_t *files = json_object(), *settings = json_object();
    json_t *identity =
        json_pack("{so so so}", "input", hash_file(input), "files", files, "settings", settings);
    bool has_memory = identity != NULL;
    for (const char *const *file = origin->files + 1; *file && has_memory; file++) {
        const char *name = *file + (strncmp(*file, input, folder) == 0 ? folder : 0);
        json_t *key = as_text(name, strlen(name));
        has_memory = json_object_set_new(files, json_string_value(key), hash_file(*file)) == 0;
        json_decref(key);
    }
    for (const char *const *setting = origin->settings; setting && *setting && has_memory; setting++) {
        const size_t length = strcspn(*setting, "=");
        json_t *key = as_text(*setting, length),
               *value = as_text(*setting + length, strlen(*setting + length));
        has_memory = json_object_set_new(settings, json_string_value(key), value) == 0;
        json_decref(key);
    }
    if (has_memory)
        return identity;
    json_decref(identity);
    return NULL;
}

/* A key that only one of two objects has, or that has another value in each. */
static const char *differing_key(json_t *a, json_t *b)
{
    const char *key;
    json_t *value;
    json_object_foreach (a, key, value)
        if (!json_equal(value, json_object_get(b, key)))
            return key;
    json_object_foreach (b, key, value)
        if (!json_object_get(a, key))
            return key;
    return NULL;
}

static weft_status find_other_origin(json_t *saved, json_t *own, weft_error *err)
{
    const char *setting = differing_key(json_object_get(saved, "settings"), json_object_get(own, "settings"));
    const char *file = differing_key(json_object_get(saved, "files"), json_object_get(own, "files"));
    const char *value = json_string_value(json_object_get(json_object_get(saved, "settings"), setting));
    if (setting)
        return weft_fail(err, WEFT_BAD_INPUT, "it was made with%s %s%s", value ? "" : "out", setting,
                         value ? value : "");
    if (!json_equal(json_object_get(saved, "input"), json_object_get(own, "input")))
        return weft_fail(err, WEFT_BAD_INPUT, "the content of that file differs");
    return file ? weft_fail(err, WEFT_BAD_INPUT, "the content of \"%s\" differs", file) : WEFT_OK;
}

weft_status weft_identity_match_origin(const weft_origin *origin, json_t *saved, const char *path,
                                       weft_error *err)
{
    json_t *own = weft_identity_of_origin(origin);
    const weft_status status = own ? find_other_origin(saved, own, err) : WEFT_NO_MEMORY;
    json_decref(own);
    return blame(status, path, origin->files[0], err);
}

weft_status weft_identity_match_files(const weft_graph *graph, json_t *saved, const char *path,
                                      weft_error *err)
{
    json_t *own = json_object(), *hash;
    const char *name;
    weft_status status = WEFT_OK;
    json_object_foreach (json_object_get(saved, "files"), name, hash) {
        if (status != WEFT_OK || weft_document_table(graph->document, name) ||
            weft_document_source(graph->document, name))
            continue;
        if (!own || !add_file(own, graph->document, name, strlen(name)))
            status = WEFT_NO_MEMORY;
        else if (!json_equal(hash, json_object_get(own, name)))
            status = weft_fail(err, WEFT_BAD_INPUT, "the content of \"%s\" differs", name);
    }
    json_decref(own);
    return blame(status, path, graph->path, err);
}
