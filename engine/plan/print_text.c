/* A plan for people. The text is drawn from the JSON, so the two cannot disagree. */
#include <inttypes.h>
#include <string.h>

#include "base/json_fields.h"
#include "plan/print.h"

static void print_group(FILE *to, const json_t *group, int indent, bool explains)
{
    size_t n, axis;
    json_t *node, *pair;
    fprintf(to, "%*sone loop, %lld lane%s", indent, "", weft_integer_at(group, "lanes"),
            weft_integer_at(group, "lanes") > 1 ? "s" : "");
    if (weft_integer_at(group, "strip"))
        fprintf(to, ", in strips of %lld rows", weft_integer_at(group, "strip"));
    fprintf(to, "\n");
    json_array_foreach (json_object_get(group, "nodes"), n, node) {
        fprintf(to, "%*s  %s  (%s", indent, "", weft_text_at(node, "name"), weft_text_at(node, "stage"));
        json_array_foreach (json_object_get(node, "box"), axis, pair)
            fprintf(to, "%s%lld:%lld", axis ? ", " : " over ", json_integer_value(json_array_get(pair, 0)),
                    json_integer_value(json_array_get(pair, 1)));
        fprintf(to, ")\n");
        if (weft_text_at(node, "why_not_fused") && explains)
            fprintf(to, "%*s    not fused with the node before: %s\n", indent, "",
                    weft_text_at(node, "why_not_fused"));
    }
}

static void print_steps(weft_arena *arena, FILE *to, const json_t *steps, int indent)
{
    size_t n, at;
    json_t *step, *item;
    json_array_foreach (steps, n, step) {
        fprintf(to, "%*s%zu. %s \"%s\"", indent, "", n, weft_text_at(step, "kind"),
                weft_text_at(step, "name"));
        if (json_object_get(step, "most_passes"))
            fprintf(to, ", %s%lld passes", json_is_true(json_object_get(step, "until")) ? "at most " : "",
                    weft_integer_at(step, "most_passes"));
        if (weft_integer_at(step, "passes") > 1)
            fprintf(to, ", %lld launch%s for %lld passes", weft_integer_at(step, "launches"),
                    weft_integer_at(step, "launches") > 1 ? "es" : "", weft_integer_at(step, "passes"));
        const json_t *blocks = json_object_get(step, "blocks");
        if (blocks)
            fprintf(to, ", in blocks of %lld along axis %lld", weft_integer_at(blocks, "size"),
                    weft_integer_at(blocks, "axis"));
        json_array_foreach (json_object_get(step, "swaps"), at, item)
            fprintf(to, "%s%s", at ? " " : ", swapping ", json_string_value(item));
        if (weft_text_at(step, "when"))
            fprintf(to, ", when %s", weft_text_at(step, "when"));
        if (weft_integer_at(step, "queue"))
            fprintf(to, ", on queue %lld", weft_integer_at(step, "queue"));
        json_array_foreach (json_object_get(step, "waits"), at, item)
            fprintf(to, "%s%lld", at ? " " : ", waits for ", json_integer_value(item));
        if (weft_text_at(step, "why_not_fused"))
            fprintf(to, "; not fused: %s", weft_text_at(step, "why_not_fused"));
        fprintf(to, "\n");
        if (weft_text_at(step, "tiling"))
            fprintf(to, "%*s   %s\n", indent, "", weft_text_at(step, "tiling"));
        weft_print_share(arena, to, step, indent + 3);
        json_array_foreach (json_object_get(step, "groups"), at, item)
            print_group(to, item, indent + 3, !blocks || !at);
        weft_print_walk(to, step, indent + 3);
        print_steps(arena, to, json_object_get(step, "steps"), indent + 3);
    }
}

void weft_print_text(weft_arena *arena, const weft_plan *plan, const json_t *json, FILE *to)
{
    size_t n;
    json_t *buffer;
    fprintf(to, "%lld nodes in %lld kernels, %s shape, on %s\n\n", weft_integer_at(json, "nodes"),
            weft_integer_at(json, "kernels"), weft_text_at(json, "shape"), weft_text_at(json, "device"));
    print_steps(arena, to, json_object_get(json, "steps"), 0);
    fprintf(to, "\nmemory: %s (%" PRIu64 " bytes)%s of the device's %s\n",
            weft_format_bytes(arena, (double)plan->summary.device_bytes), plan->summary.device_bytes,
            plan->ranks > 1 ? " on each rank," : "",
            weft_format_bytes(arena, (double)plan->device.memory_bytes));
    json_array_foreach (json_object_get(json, "buffers"), n, buffer) {
        if (json_is_true(json_object_get(buffer, "added")))
            continue;
        fprintf(to, "  %-24s %-4s ", weft_text_at(buffer, "name"), weft_text_at(buffer, "type"));
        if (weft_integer_at(buffer, "storage") < 0)
            fprintf(to, "%10s", weft_text_at(buffer, "kept_in"));
        else
            fprintf(to, "%10s%s in storage %lld",
                    weft_format_bytes(arena, (double)weft_integer_at(buffer, "bytes")),
                    strcmp(weft_text_at(buffer, "kept_in"), "scratch") == 0 ? " of scratch" : "",
                    weft_integer_at(buffer, "storage"));
        weft_print_home(to, buffer);
        fputc('\n', to);
    }
    weft_print_ranks(arena, to, json);
}
