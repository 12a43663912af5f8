/* Describes a paused run in the graph's terms: the nodes that are still to run, the pass of each loop that is
 * under way, and which buffers hold values that are still wanted. plan/pauses.c sees to it that this is
 * possible. */
#include <stdlib.h>
#include <string.h>

#include "runtime/run.h"

/* Of one of the graph's buffers. */
typedef struct {
    int version;
    bool is_written, is_read;
    bool is_written_in_pass, is_read_in_pass; /* by a node whose own list has been begun */
} usage;

typedef struct {
    const weft_plan *plan;
    usage *usages;
    json_t *to_run, *loops;
    bool is_out_of_memory;
} snapshot;

const char *weft_node_path(const weft_graph *graph, const weft_node *node)
{
    return node->place + strlen(graph->path) + strlen(": ");
}

/* A loop ends with each value under the version that it began with. */
static void note_accesses(const snapshot *shot, const weft_node *node, weft_mode mode)
{
    const bool is_loop = node->kind == WEFT_NODE_LOOP;
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        usage *use = &shot->usages[shot->plan->buffers.items[access->buffer].origin];
        if (access->mode & mode & WEFT_READ) {
            use->is_read = true;
            use->is_read_in_pass |= !is_loop;
        }
        if (access->mode & mode & WEFT_WRITE) {
            use->is_written = true;
            use->is_written_in_pass |= !is_loop;
        }
    }
    if (is_loop && node->stop_flag >= 0 && mode & WEFT_READ)
        shot->usages[node->stop_flag].is_read = true;
}

static void note_versions(const snapshot *shot, const weft_node *node)
{
    WEFT_EACH (n, node->accesses) {
        const weft_access *access = &node->accesses.items[n];
        if (access->mode & WEFT_WRITE && node->kind != WEFT_NODE_LOOP)
            shot->usages[shot->plan->buffers.items[access->buffer].origin].version = access->buffer;
    }
}

/* Of the two parts of a resumed loop, the first that is unfinished speaks for both. */
static void add_loop(snapshot *shot, const weft_node *loop, int64_t pass, bool is_begun)
{
    const char *path = weft_node_path(shot->plan->graph, loop);
    if (!json_object_get(shot->loops, path))
        shot->is_out_of_memory |=
            json_object_set_new(shot->loops, path,
                                json_pack("{sIsb}", "pass", (json_int_t)pass, "begun", is_begun)) != 0;
}

static void walk(snapshot *shot, const weft_nodes *nodes, const weft_cursor *cursor);

/* `body` is NULL for a resumed loop that this run has not reached. */
static void walk_loop(snapshot *shot, const weft_node *loop, const weft_cursor *body)
{
    const bool is_in_pass = body && weft_cursor_is_in_pass(body);
    if (is_in_pass || loop->part == WEFT_REST_OF_PASS) {
        add_loop(shot, loop, body ? weft_cursor_pass(body) : loop->first_pass, true);
        walk(shot, &loop->nodes, is_in_pass ? body : NULL);
    } else if (body) {
        add_loop(shot, loop, weft_cursor_pass(body), false);
    } else {
        /* Its condition is the `until` of the pass before, which is then still to be tested. */
        add_loop(shot, loop, loop->first_pass - (loop->when != NULL), loop->when != NULL);
    }
}

static void walk(snapshot *shot, const weft_nodes *nodes, const weft_cursor *cursor)
{
    const char *listed = NULL;
    WEFT_EACH (at, *nodes) {
        const weft_node *node = nodes->items[at];
        const weft_cursor *body = NULL;
        if (node->is_helper)
            continue;
        const weft_step_state state = cursor ? weft_cursor_step(cursor, node->step, &body) : WEFT_PENDING;
        note_accesses(shot, node,
                      state == WEFT_ISSUED    ? WEFT_WRITE
                      : state == WEFT_PENDING ? WEFT_READ
                                              : WEFT_UPDATE);
        if (state == WEFT_ISSUED) {
            note_versions(shot, node);
        } else if (state == WEFT_UNDER_WAY || node->part != WEFT_ALL_PASSES) {
            walk_loop(shot, node, state == WEFT_UNDER_WAY ? body : NULL);
        } else if (node->place != listed) {
            listed = node->place;
            shot->is_out_of_memory |=
                json_array_append_new(shot->to_run, json_string(weft_node_path(shot->plan->graph, node))) !=
                0;
        }
    }
}

/* A buffer that nothing has written starts as in a fresh run, and its storage may be another's for now. One
 * from a file is kept all the same, since the file may change during the run. */
static int holder_of(const snapshot *shot, int buffer)
{
    const usage *use = &shot->usages[buffer];
    const weft_placed *placed = &shot->plan->buffers.items[use->version];
    const weft_buffer *own = &shot->plan->graph->buffers.items[buffer];
    const bool is_wanted =
        placed->is_temporary ? use->is_written_in_pass && use->is_read_in_pass
                             : (use->is_written || (own->source && !own->table) || own->lazy) && use->is_read;
    return is_wanted && placed->storage >= 0 && !placed->slot_bytes && own->name[0] ? use->version : -1;
}

json_t *weft_snapshot_take(const weft_plan *plan, const weft_cursor *root, int *holders)
{
    snapshot shot = {plan, calloc((size_t)plan->buffers.count + 1, sizeof(usage)), json_array(),
                     json_object(), false};
    json_t *position = json_pack("{soso}", "to_run", shot.to_run, "loops", shot.loops);
    if (position && shot.usages) {
        WEFT_EACH (n, plan->buffers)
            shot.usages[n].version = n;
        walk(&shot, &plan->nodes, root);
        WEFT_EACH (n, plan->graph->buffers)
            holders[n] = holder_of(&shot, n);
    }
    if (!shot.usages || shot.is_out_of_memory) {
        json_decref(position);
        position = NULL;
    }
    free(shot.usages);
    return position;
}
