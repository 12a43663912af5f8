/* A node of a stage that a library carries out. To the planner it is a user's kernel. */
#include <inttypes.h>

#include "graph/loader.h"

enum { MAX_PORTS = WEFT_MAX_LIBRARY_PORTS };

static weft_status bind_buffers(weft_loader *loader, weft_node *node, const weft_json *json,
                                const weft_stage *stage, weft_user_kernel *call, weft_text *key)
{
    const weft_json buffers = weft_json_key(json, "buffers");
    const char *names[MAX_PORTS + 1] = {0};
    weft_array *forms = WEFT_NEW(loader->arena, weft_array, MAX_PORTS);
    for (int n = 0; n < MAX_PORTS && stage->ports[n].name; n++)
        names[n] = stage->ports[n].name;
    WEFT_TRY(weft_json_known_keys(&buffers, names, loader->err));
    for (int n = 0; names[n]; n++) {
        const weft_json at = weft_json_key(&buffers, names[n]);
        const char *name;
        int buffer;
        WEFT_TRY(weft_json_string(&at, &name, loader->err));
        WEFT_TRY(weft_find_buffer(loader, &at, name, &buffer));
        forms[n] = loader->graph->buffers.items[buffer].form;
        loader->is_written.items[buffer] |= (stage->ports[n].mode & WEFT_WRITE) != 0;
        WEFT_PUSH(loader->arena, call->arguments,
                  (weft_argument){.access = node->accesses.count, .type = forms[n].type});
        WEFT_PUSH(loader->arena, node->accesses, weft_access_whole(buffer, &forms[n], stage->ports[n].mode));
        weft_text_add(key, " %s:%" PRId64, weft_type_names[forms[n].type], weft_array_count(&forms[n]));
        for (int axis = 0; axis < forms[n].rank; axis++)
            weft_text_add(key, ",%" PRId64, forms[n].shape[axis]);
        node->cells = WEFT_MAX(node->cells, (double)weft_array_count(&forms[n]));
    }
    call->use.views = forms;
    call->use.real = weft_real_of_accesses(loader->graph, node);
    return WEFT_OK;
}

weft_status weft_load_library(weft_loader *loader, weft_node *node, const weft_json *json,
                              const weft_stage *stage)
{
    weft_user_kernel *call = WEFT_NEW(loader->arena, weft_user_kernel, 1);
    weft_scope params = {loader, node, .role = "a stage's param"};
    weft_text key = {.arena = loader->arena};
    const weft_json given = weft_json_key(json, "params"), box = weft_json_key(json, "box");
    if (box.value)
        return weft_fail_at(loader->err, &box, "%s works on whole buffers", stage->name);
    weft_text_add(&key, "%s", stage->name);
    WEFT_TRY(bind_buffers(loader, node, json, stage, call, &key));
    WEFT_TRY(weft_bind_params(&params, stage, &given));
    double *values = WEFT_NEW(loader->arena, double, params.locals.count);
    WEFT_EACH (n, params.locals) {
        if (params.locals.items[n].value->op != WEFT_OP_CONSTANT)
            return weft_fail_at(loader->err, &given, "\"%s\" cannot depend on a loop index",
                                params.locals.items[n].name);
        values[n] = params.locals.items[n].value->value.real;
        weft_text_add(&key, " %a", values[n]);
    }
    call->use.params = values;
    call->source = call->entry = stage->name;
    call->text = weft_text_string(&key);
    call->library = stage->library;
    node->kernel = call;
    return WEFT_OK;
}
