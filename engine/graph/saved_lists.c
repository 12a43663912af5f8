/* Lists outside list nodes. Any node may read a count, and a write node the fields. Before it does, a list
 * whose order depends on the schedule is sorted. */
#include <string.h>

#include "graph/walk_loader.h"

static weft_node *sort_for(weft_loader *loader, const weft_node *write, weft_item_list *list)
{
    weft_node *sort = weft_node_create(loader, WEFT_NODE_WALK, &(weft_json){.key = loader->graph->path});
    sort->name = weft_arena_format(loader->arena, "sort %s", list->name);
    sort->place = weft_arena_format(loader->arena, "%s (%s)", write->place, sort->name);
    sort->stage = "sort";
    sort->is_internal = true;
    sort->when = write->when;
    sort->when_key = write->when_key;
    if (write->when && write->when->reads)
        WEFT_PUSH(loader->arena, sort->accesses,
                  weft_access_whole(write->when->which, &(weft_array){0}, WEFT_READ));
    weft_walk_create(loader, sort, WEFT_SORT, list);
    return sort;
}

static weft_status note_access(weft_loader *loader, const weft_node *node, const weft_access *access,
                               const char **sorted_when, weft_nodes *into)
{
    const weft_buffer *buffer = &loader->graph->buffers.items[access->buffer];
    if (!buffer->list || !access->mode)
        return WEFT_OK;
    weft_item_list *list = loader->graph->item_lists.items[buffer->list->number];
    const char **key = &sorted_when[list->number];
    if (node->walk && access->mode & WEFT_WRITE)
        *key = node->walk->kind == WEFT_SORT ? node->when_key : NULL;
    if (node->walk)
        return WEFT_OK;
    if (access->mode & WEFT_WRITE ||
        (buffer->field && (node->kind != WEFT_NODE_WRITE || node == loader->graph->outputs.exchange)))
        return weft_fail(loader->err, WEFT_BAD_INPUT, "%s: only a list node can %s \"%s\"", node->place,
                         buffer->field ? "touch" : "change", buffer->name);
    if (buffer->field && list->is_shuffled && (!*key || (**key && strcmp(*key, node->when_key) != 0))) {
        WEFT_PUSH(loader->arena, *into, sort_for(loader, node, list));
        *key = node->when_key;
    }
    return WEFT_OK;
}

weft_status weft_finish_item_lists(weft_loader *loader, weft_nodes *nodes)
{
    const size_t lists = (size_t)loader->graph->item_lists.count;
    weft_nodes kept = {0};
    if (!lists)
        return WEFT_OK;
    /* By list: the condition under which it is known to be sorted, or NULL. */
    const char **sorted_when = WEFT_NEW(loader->arena, const char *, lists);
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        if (node->kind == WEFT_NODE_LOOP) {
            WEFT_TRY(weft_finish_item_lists(loader, &node->nodes));
            memset(sorted_when, 0, lists * sizeof *sorted_when);
        }
        WEFT_EACH (n, node->accesses)
            WEFT_TRY(note_access(loader, node, &node->accesses.items[n], sorted_when, &kept));
        WEFT_PUSH(loader->arena, kept, node);
    }
    *nodes = kept;
    return WEFT_OK;
}
