#include "io/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "graph/graph.h"
#include "io/array_source.h"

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
    return hash;
}

/* A file that has gone since the run read it is left out. Returns false when out of memory. */
static bool add_file(json_t *hashes, const weft_document *document, const char *mention, size_t length)
{
    char *name = strndup(mention, length), *path = name ? weft_document_locate(document, name) : NULL;
    XXH3_state_t *state = XXH3_createState();
    bool has_memory = path && state;
    FILE *file = has_memory && !json_object_get(hashes, name) ? fopen(path, "rbe") : NULL;
    if (file) {
        char piece[PIECE_BYTES];
        XXH3_64bits_reset(state);
        for (size_t bytes; (bytes = fread(piece, 1, sizeof piece, file)) > 0;)
            XXH3_64bits_update(state, piece, bytes);
        if (!ferror(file))
            has_memory = json_object_set_new(hashes, name, spell(XXH3_64bits_digest(state))) == 0;
        fclose(file);
    }
    XXH3_freeState(state);
    free(path);
    free(name);
    return has_memory;
}

static bool add_code(json_t *hashes, const weft_document *document, json_t *nodes)
{
    for (size_t n = 0; n < json_array_size(nodes); n++) {
        json_t *node = json_array_get(nodes, n);
        const char *source = json_string_value(json_object_get(node, "source"));
        if ((source && !add_file(hashes, document, source, strlen(source))) ||
            !add_code(hashes, document, json_object_get(node, "nodes")))
            return false;
    }
    return true;
}

static bool add_data(json_t *hashes, const weft_document *document, const char *from)
{
    const weft_array *table = weft_document_table(document, from);
    if (!table)
        return add_file(hashes, document, from, weft_array_source_file_length(from));
    const size_t bytes = (size_t)weft_array_count(table) * weft_type_size(table->type);
    return json_object_set_new(hashes, from, spell(XXH3_64bits(table->data, bytes))) == 0;
}

json_t *weft_identity_of_code(const weft_graph *graph)
{
    json_t *root = weft_document_root(graph->document), *hashes = json_object();
    bool has_memory = hashes && add_code(hashes, graph->document, json_object_get(root, "nodes"));
    WEFT_EACH (n, graph->buffers) {
        const weft_buffer *buffer = &graph->buffers.items[n];
        json_t *from =
            json_object_get(json_object_get(json_object_get(root, "buffers"), buffer->name), "from");
        if (has_memory && buffer->source && buffer->table)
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
        const char *from = json_string_value(json_object_get(buffer, "from"));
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

weft_status weft_identity_match(const weft_graph *graph, json_t *saved, const char *path, weft_error *err)
{
    json_t *code = weft_identity_of_code(graph), *own = weft_identity_of(graph, code);
    json_decref(code);
    if (!own)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    const weft_status status = find_difference(saved, own, err);
    if (status != WEFT_OK)
        weft_error_prefix(err, "%s: the checkpoint is from another input than %s: ", path, graph->path);
    json_decref(own);
    return status;
}
