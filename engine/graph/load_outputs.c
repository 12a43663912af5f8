/* What goes to the result file: outputs and write nodes. */
#include <string.h>

#include "graph/loader.h"

weft_status weft_load_write(weft_loader *loader, weft_node *node, const weft_json *json)
{
    const weft_json list = weft_json_key(json, "buffers");
    size_t count;
    WEFT_TRY(weft_json_list(&list, &count, loader->err));
    const int first = node->accesses.count;
    node->writes_frames = true;
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(&list, n);
        const char *name;
        int buffer;
        WEFT_TRY(weft_json_string(&item, &name, loader->err));
        WEFT_TRY(weft_find_buffer(loader, &item, name, &buffer));
        for (int earlier = first; earlier < node->accesses.count; earlier++)
            if (node->accesses.items[earlier].buffer == buffer)
                return weft_fail_at(loader->err, &item, "\"%s\" is listed twice", name);
        weft_ints_add(loader->arena, &loader->graph->framed, buffer);
        while (node->datasets.count < first)
            WEFT_PUSH(loader->arena, node->datasets, NULL);
        WEFT_PUSH(loader->arena, node->datasets, name);
        WEFT_PUSH(loader->arena, node->accesses,
                  weft_access_whole(buffer, &loader->graph->buffers.items[buffer].form, WEFT_READ));
    }
    return WEFT_OK;
}

weft_status weft_load_outputs(weft_loader *loader, const weft_json *at)
{
    weft_graph *graph = loader->graph;
    size_t count = 0;
    if (at->value || !graph->framed.count)
        WEFT_TRY(weft_json_list(at, &count, loader->err));
    bool *is_listed = WEFT_NEW(loader->arena, bool, graph->buffers.count);
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(at, n);
        const char *name;
        int buffer;
        WEFT_TRY(weft_json_string(&item, &name, loader->err));
        WEFT_TRY(weft_find_buffer(loader, &item, name, &buffer));
        if (is_listed[buffer])
            return weft_fail_at(loader->err, &item, "\"%s\" is listed twice", name);
        if (!loader->is_written.items[buffer])
            return weft_fail_at(loader->err, &item,
                                "the output \"%s\" is never written: set it in a node, give it \"from\", or "
                                "take it out of \"outputs\"",
                                name);
        if (graph->framed.count && strcmp(name, "frames") == 0)
            return weft_fail_at(loader->err, &item, "result.h5 keeps frames under this name; choose another");
        is_listed[buffer] = true;
        weft_node *node = weft_node_create(loader, WEFT_NODE_WRITE, &item);
        node->name = weft_arena_format(loader->arena, "save %s", name);
        node->stage = "write";
        node->is_internal = true;
        WEFT_PUSH(loader->arena, node->datasets, name);
        WEFT_PUSH(loader->arena, node->accesses,
                  weft_access_whole(buffer, &graph->buffers.items[buffer].form, WEFT_READ));
        WEFT_PUSH(loader->arena, graph->nodes, node);
    }
    return WEFT_OK;
}
