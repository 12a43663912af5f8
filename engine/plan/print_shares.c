/* What a plan says of its ranks. */
#include <math.h>
#include <stdlib.h>

#include "base/json_build.h"
#include "base/json_fields.h"
#include "graph/region.h"
#include "plan/print.h"
#include "plan/shares.h"
#include "plan/walks.h"

typedef struct {
    const weft_plan *plan;
    weft_exchange exchange;
    int rank;
    double bytes;
} tally;

static void count_sent(void *state, const weft_transfer *transfer)
{
    tally *sum = state;
    const weft_kernel *kernel = sum->exchange.kernel;
    const int buffer = transfer->reach.buffer;
    const bool moves = weft_ints_find(&kernel->share->moving, buffer) >= 0;
    const weft_box bound =
        moves ? weft_reach_at(kernel, buffer, &(weft_point){0}, kernel->tiling.depth) : transfer->reach.box;
    const weft_box box = weft_box_overlap(&bound, &transfer->reach.box);
    if (transfer->user != transfer->owner &&
        (sum->exchange.hands_back ? transfer->user : transfer->owner) == sum->rank)
        sum->bytes +=
            weft_box_cells(&box) * (double)weft_type_size(sum->plan->buffers.items[buffer].buffer.form.type);
}

/* In one pass. */
static double bytes_sent(const weft_plan *plan, const weft_kernel *kernel, int rank)
{
    tally sum = {.plan = plan, .rank = rank};
    const int rounds = kernel->share->frames.count ? kernel->share->rounds : 0;
    WEFT_EACH (phase, kernel->phases)
        for (int round = WEFT_WINDOWS; round < rounds; round++)
            for (int hands_back = 0; hands_back < 2; hands_back++) {
                sum.exchange = (weft_exchange){kernel, phase, round, hands_back};
                weft_each_transfer(plan, sum.exchange, rank, count_sent, &sum);
            }
    return sum.bytes / kernel->tiling.depth;
}

static json_t *cuts_text(const weft_cuts *cuts)
{
    const int way = cuts->parts[0] == 1;
    if (cuts->parts[0] > 1 && cuts->parts[1] > 1)
        return json_sprintf("split %d x %d along axes %d and %d", cuts->parts[0], cuts->parts[1],
                            cuts->axes[0], cuts->axes[1]);
    return json_sprintf("split in %d along axis %d", cuts->parts[way], cuts->axes[way]);
}

json_t *weft_kernel_share_json(const weft_plan *plan, const weft_kernel *kernel)
{
    const weft_share *share = kernel->share;
    if (!share)
        return json_null();
    const int runner = kernel->phases.count ? share->phases[0].runner : WEFT_EVERY_RANK;
    double bytes = 0;
    for (int rank = 0; rank < plan->ranks; rank++)
        bytes += bytes_sent(plan, kernel, rank);
    return json_pack("{so sI si si}", "runs",
                     runner == WEFT_EACH_ITS_SHARE ? cuts_text(&share->cuts)
                     : runner == WEFT_EVERY_RANK   ? json_string("replicated on every rank")
                                                   : json_sprintf("gathered on rank %d", runner),
                     "bytes_exchanged", (json_int_t)ceil(bytes), "framed_buffers", share->frames.count,
                     "rounds", share->rounds);
}

json_t *weft_home_json(const weft_plan *plan, const weft_placed *placed)
{
    if (plan->ranks == 1 || placed->storage < 0 || placed->slot_bytes)
        return json_null();
    if (placed->home)
        return cuts_text(&placed->home->cuts);
    return json_sprintf("replicated%s%s", placed->why_whole ? ": " : "",
                        placed->why_whole ? placed->why_whole : "");
}

static double bytes_sent_in(const weft_plan *plan, const weft_block *block, int rank)
{
    double bytes = 0;
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        if (step->kernel)
            bytes += step->share * bytes_sent(plan, step->kernel, rank);
        else if (step->walk)
            bytes += step->share * weft_walk_bytes_sent(plan, step->walk);
        else if (step->body)
            bytes += step->share * step->node->passes * bytes_sent_in(plan, step->body, rank);
    }
    return bytes;
}

/* The body of the longest loop at the top, or all of a graph without one. */
static const weft_block *main_block(const weft_plan *plan)
{
    const weft_step *longest = NULL;
    WEFT_EACH (n, plan->root->steps) {
        const weft_step *step = &plan->root->steps.items[n];
        longest = step->body && (!longest || step->seconds > longest->seconds) ? step : longest;
    }
    return longest ? longest->body : plan->root;
}

static const weft_placed *largest_split(const weft_plan *plan)
{
    const weft_placed *largest = NULL;
    WEFT_EACH (n, plan->buffers) {
        const weft_placed *placed = &plan->buffers.items[n];
        largest = placed->home && (!largest || placed->bytes > largest->bytes) ? placed : largest;
    }
    return largest;
}

static json_t *box_json(const weft_placed *placed, int rank)
{
    const weft_box box = weft_home_box(placed, rank);
    json_t *json = json_array();
    for (int axis = 0; axis < placed->buffer.form.rank && !weft_box_is_empty(&box); axis++)
        json =
            weft_json_appended(json, json_pack("[II]", (json_int_t)box.lo[axis], (json_int_t)box.hi[axis]));
    return json;
}

json_t *weft_ranks_json(const weft_plan *plan)
{
    if (plan->ranks == 1)
        return json_null();
    const weft_placed *largest = largest_split(plan);
    json_t *ranks = json_array();
    for (int rank = 0; rank < plan->ranks; rank++)
        ranks = weft_json_appended(ranks,
                                   json_pack("{si ss? so sI sI}", "rank", rank, "buffer",
                                             largest ? largest->buffer.name : NULL, "box",
                                             largest ? box_json(largest, rank) : json_null(), "device_bytes",
                                             (json_int_t)plan->summary.device_bytes, "bytes_sent_a_step",
                                             (json_int_t)ceil(bytes_sent_in(plan, main_block(plan), rank))));
    return ranks;
}

static const char *bytes_at(weft_arena *arena, const json_t *object, const char *key)
{
    return weft_format_bytes(arena, weft_number_at(object, key));
}

void weft_print_share(weft_arena *arena, FILE *to, const json_t *step, int indent)
{
    const json_t *share = json_object_get(step, "share");
    const long long framed = weft_integer_at(share, "framed_buffers");
    const long long rounds = weft_integer_at(share, "rounds");
    if (!share)
        return;
    fprintf(to, "%*s%s", indent, "", weft_text_at(share, "runs"));
    if (weft_integer_at(share, "bytes_exchanged"))
        fprintf(to, "; the ranks exchange %s a pass", bytes_at(arena, share, "bytes_exchanged"));
    if (framed)
        fprintf(to, "; %lld buffer%s through frames in %lld round%s", framed,
                framed > 1 ? "s pass" : " passes", rounds, rounds > 1 ? "s" : "");
    fputc('\n', to);
}

void weft_print_home(FILE *to, const json_t *buffer)
{
    if (json_object_get(buffer, "share"))
        fprintf(to, ", %s", weft_text_at(buffer, "share"));
}

void weft_print_ranks(weft_arena *arena, FILE *to, const json_t *plan)
{
    size_t n, axis;
    json_t *rank, *pair;
    json_array_foreach (json_object_get(plan, "ranks"), n, rank) {
        const json_t *box = json_object_get(rank, "box");
        fprintf(to, "%srank %zu: memory %s, sends %s a step, ", n ? "" : "\n", n,
                bytes_at(arena, rank, "device_bytes"), bytes_at(arena, rank, "bytes_sent_a_step"));
        if (box)
            fprintf(to, "keeps %s%s", json_array_size(box) ? "" : "none of ", weft_text_at(rank, "buffer"));
        else
            fputs("keeps every buffer whole", to);
        json_array_foreach (box, axis, pair)
            fprintf(to, "%s%lld:%lld", axis ? ", " : "[", json_integer_value(json_array_get(pair, 0)),
                    json_integer_value(json_array_get(pair, 1)));
        fputs(json_array_size(box) ? "]\n" : "\n", to);
    }
}
