#include "plan/print.h"

#include "plan/walks.h"

typedef struct {
    weft_arena *arena;
    const weft_plan *plan;
    FILE *to;
    int *ranks;
    int nodes, clusters; /* drawn so far */
} drawing;

static void print_label(FILE *to, const char *text)
{
    fputs("label=\"", to);
    for (; *text; text++)
        if (*text == '&')
            fputs("&amp;", to);
        else if (*text == '"' || *text == '\\')
            fprintf(to, "\\%c", *text);
        else
            fputc((unsigned char)*text < ' ' ? ' ' : *text, to);
    fputc('"', to);
}

static void open_cluster(drawing *draw, const char *label, const char *style)
{
    fprintf(draw->to, "subgraph cluster_%d {\nstyle=%s; ", draw->clusters++, style);
    print_label(draw->to, label);
    fputs(";\n", draw->to);
}

static void draw_node(drawing *draw, const weft_node *node, weft_nodes *level, weft_ints *numbers)
{
    const char *shape = node->kind == WEFT_NODE_LOOP    ? "hexagon"
                        : node->kind == WEFT_NODE_WRITE ? "note"
                                                        : "box";
    fprintf(draw->to, "n%d [shape=%s, ", draw->nodes, shape);
    print_label(draw->to, node->name);
    fputs("];\n", draw->to);
    WEFT_PUSH(draw->arena, *level, (weft_node *)node);
    WEFT_PUSH(draw->arena, *numbers, draw->nodes++);
}

/* Dashed edges only keep a write behind a read or another write. */
static void draw_edges(drawing *draw, const weft_nodes *level, const weft_ints *numbers)
{
    const weft_edges *edges =
        weft_find_edges(draw->arena, level, draw->ranks, draw->plan->buffers.count, false);
    WEFT_EACH (to, *numbers)
        WEFT_EACH (n, edges[to]) {
            const weft_edge *edge = &edges[to].items[n];
            fprintf(draw->to, "n%d -> n%d [style=%s, ", numbers->items[edge->from], numbers->items[to],
                    edge->earlier & WEFT_WRITE && edge->later & WEFT_READ ? "solid" : "dashed");
            print_label(draw->to, draw->plan->buffers.items[edge->buffer].buffer.name);
            fputs("];\n", draw->to);
        }
}

static void draw_block(drawing *draw, const weft_block *block, const weft_node *loop, weft_nodes *outer,
                       weft_ints *outer_numbers)
{
    weft_nodes level = {0};
    weft_ints numbers = {0};
    if (loop) {
        open_cluster(draw, block->tiling, "dashed");
        draw_node(draw, loop, outer, outer_numbers);
    }
    WEFT_EACH (at, block->steps) {
        const weft_step *step = &block->steps.items[at];
        if (step->body) {
            draw_block(draw, step->body, step->node, &level, &numbers);
        } else if (step->kernel) {
            open_cluster(draw, weft_arena_format(draw->arena, "kernel %s", step->kernel->name), "rounded");
            WEFT_EACH (group, step->kernel->groups)
                WEFT_EACH (n, step->kernel->groups.items[group]->nodes)
                    draw_node(draw, step->kernel->groups.items[group]->nodes.items[n], &level, &numbers);
            fputs("}\n", draw->to);
        } else if (step->walk) {
            open_cluster(draw, weft_arena_format(draw->arena, "list step %s", step->walk->name), "rounded");
            WEFT_EACH (n, step->walk->nodes)
                draw_node(draw, step->walk->nodes.items[n], &level, &numbers);
            fputs("}\n", draw->to);
        } else {
            draw_node(draw, step->node, &level, &numbers);
        }
    }
    draw_edges(draw, &level, &numbers);
    if (loop)
        fputs("}\n", draw->to);
}

void weft_print_dot(weft_arena *arena, const weft_plan *plan, FILE *to)
{
    drawing draw = {arena, plan, to, WEFT_NEW(arena, int, plan->buffers.count), 0, 0};
    WEFT_EACH (n, plan->buffers)
        draw.ranks[n] = plan->buffers.items[n].buffer.form.rank;
    fputs("digraph plan {\n", to);
    draw_block(&draw, plan->root, NULL, NULL, NULL);
    fputs("}\n", to);
}
