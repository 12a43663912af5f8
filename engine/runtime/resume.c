/* Turns a graph and a checkpoint into the graph that is left to run. Nodes that have run are left out, and
 * saved buffers start from the checkpoint. A loop that is under way becomes up to two: one pass with the rest
 * of its nodes, and the later passes. The planner takes that as any graph, so it need not be the one that
 * planned the first run, and it makes its own twins, rims and tables anew. */
#include <stdlib.h>
#include <string.h>

#include "base/c_locale.h"
#include "io/checkpoint_file.h"
#include "io/identity.h"
#include "io/stored_document.h"
#include "runtime/run.h"

struct weft_checkpoint {
    weft_checkpoint_reader *reader;
    weft_document *document; /* the checkpoint's own, or NULL */
    weft_graph *whole;       /* of that document */
    weft_graph remainder;    /* shares what is unchanged with the whole graph */
    json_t *to_run;          /* a set of paths */
};

typedef struct {
    weft_graph *graph;
    json_t *to_run, *loops;
    size_t found; /* entries of these two */
    weft_point at;
} cutter;

static weft_node *part_of(const cutter *cut, const weft_node *loop, int64_t first, int64_t count)
{
    weft_arena *arena = &cut->graph->arena;
    weft_node *part = weft_arena_copy(arena, loop, 1, sizeof *loop);
    part->pool = (weft_pool){.arena = arena};
    part->first_pass = first;
    part->count = weft_expr_constant(&part->pool, weft_integer(count), 0);
    part->passes = (double)count;
    part->other_passes = loop->passes - part->passes; /* so that it is renamed, and so fused, as before */
    /* The loop has begun, so its condition has held. */
    part->when = NULL;
    part->when_key = "";
    part->accesses.items = NULL;
    part->accesses.count = part->accesses.capacity = 0;
    return part;
}

/* Makes the later passes depend on `until` not having held in the pass before them. */
static void guard_later_passes(const cutter *cut, weft_node *later, weft_nodes *into)
{
    static const weft_array scalar = {.type = WEFT_I64};
    weft_arena *arena = &cut->graph->arena;
    const int flag = cut->graph->buffers.count;
    /* Without a name, no checkpoint holds it. */
    WEFT_PUSH(arena, cut->graph->buffers, (weft_buffer){"", later->place, scalar, .is_internal = true});
    weft_node *setter = WEFT_NEW(arena, weft_node, 1);
    *setter = (weft_node){.kind = WEFT_NODE_GRID,
                          .name = weft_arena_format(arena, "%s goes on", later->name),
                          .place = later->place,
                          .stage = "map",
                          .is_internal = true,
                          .is_helper = true,
                          .pool.arena = arena,
                          .when_key = "",
                          .box = weft_box_of(&scalar),
                          .cells = 1,
                          .real = WEFT_F32,
                          .stop_flag = -1};
    weft_access read = weft_access_at(setter, later->stop_flag, &scalar, WEFT_READ, NULL);
    read.read = weft_expr_read(&setter->pool, WEFT_OP_READ, later->stop_flag, WEFT_I64, 0, NULL);
    const weft_expr *zero = weft_expr_constant(&setter->pool, weft_integer(0), 0);
    WEFT_PUSH(arena, setter->stores,
              (weft_assignment){0, weft_expr_binary(&setter->pool, WEFT_OP_EQUAL, read.read, zero)});
    WEFT_PUSH(arena, setter->accesses, weft_access_at(setter, flag, &scalar, WEFT_WRITE, NULL));
    WEFT_PUSH(arena, setter->accesses, read);
    WEFT_PUSH(arena, *into, setter);
    later->when = weft_expr_read(&later->pool, WEFT_OP_READ, flag, WEFT_I64, 0, NULL);
    later->when_key = setter->name;
    WEFT_PUSH(arena, later->accesses, weft_access_whole(flag, &scalar, WEFT_READ));
}

static weft_nodes cut_nodes(cutter *cut, const weft_nodes *nodes, int depth);

static void cut_loop(cutter *cut, const weft_node *loop, json_t *state, int depth, weft_nodes *into)
{
    const int64_t pass = json_integer_value(json_object_get(state, "pass"));
    const int64_t count = weft_expr_value(loop->count, &cut->at).integer;
    const bool is_begun = json_is_true(json_object_get(state, "begun"));
    if (pass < 0 || pass >= count)
        return;
    cut->found++;
    if (is_begun) {
        weft_node *rest = part_of(cut, loop, pass, 1);
        cut->at.loops[depth] = pass;
        rest->part = WEFT_REST_OF_PASS;
        rest->nodes = cut_nodes(cut, &loop->nodes, depth + 1);
        rest->stop_flag = -1;
        WEFT_PUSH(&cut->graph->arena, *into, rest);
    }
    if (pass + is_begun == count)
        return;
    weft_node *later = part_of(cut, loop, pass + is_begun, count - pass - is_begun);
    later->part = WEFT_LATER_PASSES;
    if (is_begun && loop->stop_flag >= 0)
        guard_later_passes(cut, later, into);
    WEFT_PUSH(&cut->graph->arena, *into, later);
}

static weft_nodes cut_nodes(cutter *cut, const weft_nodes *nodes, int depth)
{
    weft_nodes left = {0};
    WEFT_EACH (at, *nodes) {
        weft_node *node = nodes->items[at];
        const char *path = weft_node_path(cut->graph, node);
        json_t *state = json_object_get(cut->loops, path);
        if (state && node->kind == WEFT_NODE_LOOP) {
            cut_loop(cut, node, state, depth, &left);
        } else if (json_object_get(cut->to_run, path)) {
            /* The parts of a composite stage share its path. */
            cut->found += !at || nodes->items[at - 1]->place != node->place;
            WEFT_PUSH(&cut->graph->arena, left, node);
        }
    }
    return left;
}

/* Restoring a list's field checks these against its count. */
static int64_t saved_rows(const weft_checkpoint_reader *reader, const char *name)
{
    json_t *entry = json_object_get(json_object_get(weft_checkpoint_reader_index(reader), "buffers"), name);
    const json_int_t rows = json_integer_value(json_array_get(json_object_get(entry, "shape"), 0));
    return WEFT_MIN(WEFT_MAX(rows, 0), WEFT_MAX_EXTENT);
}

static weft_status start_from_saved(weft_checkpoint *checkpoint, const char *path, weft_error *err)
{
    weft_graph *graph = &checkpoint->remainder;
    const char *source = weft_arena_format(&graph->arena, "%s", path);
    graph->buffers.items = weft_arena_copy(&graph->arena, graph->buffers.items, (size_t)graph->buffers.count,
                                           sizeof(weft_buffer));
    graph->buffers.capacity = graph->buffers.count;
    WEFT_EACH (n, graph->buffers) {
        weft_buffer *buffer = &graph->buffers.items[n];
        int64_t count = 0;
        uint64_t offset = 0;
        weft_array form = buffer->form;
        if (buffer->field)
            form.shape[0] = saved_rows(checkpoint->reader, buffer->name);
        WEFT_TRY(weft_checkpoint_reader_find(checkpoint->reader, "buffers", buffer->name, &form, &count,
                                             &offset, err));
        if (count) {
            buffer->source = source;
            buffer->table = NULL;
            buffer->is_restored = true;
        }
    }
    return WEFT_OK;
}

static weft_status make_remainder(weft_checkpoint *checkpoint, const char *path, const weft_graph *whole,
                                  weft_error *err)
{
    weft_graph *graph = &checkpoint->remainder;
    *graph = *whole;
    graph->arena.chunks = NULL;
    graph->resumes = checkpoint->reader;
    if (setjmp(graph->arena.out_of_memory))
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    WEFT_TRY(start_from_saved(checkpoint, path, err));
    json_t *position = json_object_get(weft_checkpoint_reader_index(checkpoint->reader), "position");
    json_t *listed = json_object_get(position, "to_run");
    checkpoint->to_run = json_object();
    for (size_t n = 0; n < json_array_size(listed); n++) {
        const char *node = json_string_value(json_array_get(listed, n));
        if (node && json_object_set_new(checkpoint->to_run, node, json_true()) != 0)
            return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    }
    cutter cut = {.graph = graph, .to_run = checkpoint->to_run, .loops = json_object_get(position, "loops")};
    graph->nodes = cut_nodes(&cut, &whole->nodes, 0);
    if (!listed || !cut.loops || cut.found != json_array_size(listed) + json_object_size(cut.loops))
        return weft_checkpoint_damaged(err, path, "its position is none in the graph");
    return WEFT_OK;
}

static weft_status load(weft_checkpoint *checkpoint, const char *path, const weft_graph *graph,
                        const weft_origin *origin, const weft_stage *const *stages, weft_error *err)
{
    WEFT_TRY(weft_checkpoint_reader_create(path, &checkpoint->reader, err));
    json_t *input = json_object_get(checkpoint->reader->index, "input");
    json_t *saved_origin = json_object_get(checkpoint->reader->index, "origin");
    const weft_status status = weft_identity_match(graph, input, path, err);
    if (status != WEFT_BAD_INPUT || !origin || !saved_origin)
        return status == WEFT_OK ? make_remainder(checkpoint, path, graph, err) : status;
    WEFT_TRY(weft_identity_match_origin(origin, saved_origin, path, err));
    WEFT_TRY(weft_stored_document_load(checkpoint->reader, graph->path, &checkpoint->document, err));
    WEFT_TRY(weft_graph_create(checkpoint->document, &(weft_graph_options){.stages = stages},
                               &checkpoint->whole, err));
    WEFT_TRY(weft_identity_match_files(checkpoint->whole, input, path, err));
    return make_remainder(checkpoint, path, checkpoint->whole, err);
}

weft_status weft_checkpoint_open(const char *path, const weft_graph *graph, weft_checkpoint **out,
                                 weft_error *err)
{
    return weft_checkpoint_open_case(path, graph, NULL, NULL, out, err);
}

weft_status weft_checkpoint_open_case(const char *path, const weft_graph *graph, const weft_origin *origin,
                                      const weft_stage *const *stages, weft_checkpoint **out, weft_error *err)
{
    WEFT_IN_C_LOCALE;
    weft_checkpoint *checkpoint = calloc(1, sizeof *checkpoint);
    if (!checkpoint)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", path);
    const weft_status status = load(checkpoint, path, graph, origin, stages, err);
    if (status != WEFT_OK) {
        weft_checkpoint_close(checkpoint);
        return status;
    }
    *out = checkpoint;
    return WEFT_OK;
}

const weft_graph *weft_checkpoint_remainder(const weft_checkpoint *checkpoint)
{
    return &checkpoint->remainder;
}

void weft_checkpoint_close(weft_checkpoint *checkpoint)
{
    if (!checkpoint)
        return;
    weft_arena_release(&checkpoint->remainder.arena);
    weft_checkpoint_reader_destroy(checkpoint->reader);
    json_decref(checkpoint->to_run);
    weft_graph_destroy(checkpoint->whole);
    weft_document_destroy(checkpoint->document);
    free(checkpoint);
}
