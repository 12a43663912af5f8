/* What follows each step, and precedes the first: the next step's length, the histories and the field files.
 */
#include <float.h>
#include <string.h>

#include "stages/channel/lower/lower.h"
#include "stages/channel/write/files.h"

static json_t *add_write(channel_graph *graph, const char *name, const char *sink)
{
    json_t *node = weft_builder_node(BUILDER, name, "write");
    weft_builder_set_text(BUILDER, node, "sink", sink);
    weft_builder_set(BUILDER, node, "buffers", json_array());
    return node;
}

static json_t *add_entry(channel_graph *graph, json_t *write, const char *buffer)
{
    return weft_builder_append(BUILDER, json_object_get(write, "buffers"),
                               json_pack("{ss}", "buffer", buffer));
}

static json_t *write_rows(channel_graph *graph, channel_history history, const char *buffer)
{
    json_t *entry = add_entry(graph, add_write(graph, TEXT("write %s", buffer), history.name), buffer);
    weft_builder_set_text(BUILDER, entry, "dataset", history.name);
    return entry;
}

void weft_channel_lower_first_rows(channel_graph *graph)
{
    const channel_model *model = graph->model;
    weft_channel_add_number(graph, "time");
    weft_channel_add_number(graph, "dt");
    weft_builder_map(BUILDER, "first clock", "time", "start_time");
    /* One node, empty or not, keeps the places of later ones, and so the text of the compiled program. */
    json_t *outside = graph->builder.nodes;
    weft_builder_loop(BUILDER, "earlier rows", "1", NULL);
    for (int which = 0; which < CHANNEL_HISTORIES; which++) {
        const channel_history history = weft_channel_history(model, which);
        const channel_rows *rows = &graph->start->earlier[which];
        if (rows->count == 0)
            continue;
        const char *buffer = TEXT("earlier_%s", history.name);
        const weft_array table = weft_builder_table(
            BUILDER, buffer, (weft_array){WEFT_F64, 2, {rows->count, history.columns}, NULL});
        if (table.data)
            memcpy(table.data, rows->values, (size_t)weft_array_count(&table) * sizeof(double));
        weft_builder_set(BUILDER, write_rows(graph, history, buffer), "rows", json_integer(rows->count));
    }
    graph->builder.nodes = outside;
}

/* An f64 buffer with one value in each cell. */
static void add_row(channel_graph *graph, const char *buffer, const char *const *values, int count)
{
    const char *row = values[count - 1];
    for (int column = count - 2; column >= 0; column--)
        row = TEXT("where(i == %d, %s, %s)", column, values[column], row);
    weft_builder_buffer(BUILDER, buffer, (weft_array){WEFT_F64, 1, {count}, NULL});
    weft_builder_map(BUILDER, buffer, buffer, row);
}

static const char *mean(channel_graph *graph, int row, int figure)
{
    return TEXT("means[%d, %d]", row, figure);
}

static void add_rows(channel_graph *graph)
{
    const char *const flow[CHANNEL_FLOW_COLUMNS] = {
        "time",
        mean(graph, 0, CHANNEL_LOWER_SLOPE),
        TEXT("-%s", mean(graph, 0, CHANNEL_UPPER_SLOPE)),
        mean(graph, 1, CHANNEL_LOWER_SLOPE),
        TEXT("-%s", mean(graph, 1, CHANNEL_UPPER_SLOPE)),
        mean(graph, 0, CHANNEL_INTEGRAL),
        TEXT("force_x + %s", mean(graph, 0, CHANNEL_FORCING)),
        mean(graph, 1, CHANNEL_INTEGRAL),
        TEXT("meanpz + %s", mean(graph, 1, CHANNEL_FORCING)),
        "cfl_rate * dt",
        "dt",
    };
    add_row(graph, "runtime_row", flow, CHANNEL_FLOW_COLUMNS);
    const int scalars = (int)graph->model->nphi;
    const char *phi[CHANNEL_MOST_COLUMNS] = {"time"};
    for (int n = 0; n < CHANNEL_SUMMARY * scalars; n++)
        phi[1 + n] = mean(graph, 2 + n % scalars, n / scalars);
    if (scalars)
        add_row(graph, "runtime_phi_row", phi, 1 + CHANNEL_SUMMARY * scalars);
}

static void add_check(channel_graph *graph, const char *name, const char *that, const char *message)
{
    json_t *node = weft_builder_assert(BUILDER, name, that, message);
    weft_builder_set(BUILDER, node, "values", json_pack("[ss]", CHANNEL_STEP, "time"));
}

static void report_history(channel_graph *graph, bool writes)
{
    for (int which = 0; which < CHANNEL_HISTORIES; which++) {
        const channel_history history = weft_channel_history(graph->model, which);
        const char *row = TEXT("%s_row", history.name), *largest = TEXT("%s_largest", history.name);
        if (history.columns && writes) {
            write_rows(graph, history, row);
        } else if (history.columns) {
            weft_channel_add_number(graph, largest);
            weft_builder_reduce(BUILDER, largest, "max", TEXT("abs(%s)", row), largest);
            add_check(graph, TEXT("%s is finite", history.file), TEXT("%s <= %.17g", largest, DBL_MAX),
                      "the flow diverged in step {}, at time {:.6g}; a smaller cflmax or deltat may hold it");
        }
    }
}

static void decide(channel_graph *graph)
{
    static const char *const numbers[] = {"running", "snapshot", "snapshot_due", "checkpoint_due"};
    for (size_t i = 0; i < WEFT_COUNT(numbers); i++)
        weft_channel_add_number(graph, numbers[i]);
    json_t *node = weft_builder_node(BUILDER, "what is due", "map");
    weft_builder_define(BUILDER, node, "let", "ahead", "time + dt / 2");
    weft_builder_define(BUILDER, node, "let", "goes_on", "time < t_max - dt / 2 && " CHANNEL_STEP " < nstep");
    weft_builder_define(BUILDER, node, "let", "is_due",
                        CHANNEL_STEP " > 0 && ahead >= (snapshot + 1) * dt_field");
    weft_builder_define(BUILDER, node, "set", "running", "goes_on");
    weft_builder_define(BUILDER, node, "set", "snapshot_due", "is_due");
    weft_builder_define(BUILDER, node, "set", "snapshot",
                        "where(" CHANNEL_STEP " == 0, floor(ahead / dt_field), snapshot + is_due)");
    weft_builder_define(BUILDER, node, "set", "checkpoint_due",
                        "!goes_on || (dt_save > 0 && " CHANNEL_STEP " >= 2 && "
                        "floor(ahead / dt_save) > floor((time - dt / 2) / dt_save))");
}

static void write_fields(channel_graph *graph)
{
    static const char *const stamp[CHANNEL_STAMP] = {
        [CHANNEL_STAMP_TIME] = "time",
        [CHANNEL_STAMP_NUMBER] = "snapshot",
        [CHANNEL_STAMP_IS_SNAPSHOT] = "snapshot_due",
        [CHANNEL_STAMP_IS_CHECKPOINT] = "checkpoint_due",
    };
    add_row(graph, "stamp", stamp, CHANNEL_STAMP);
    json_t *node = add_write(graph, "write fields", CHANNEL_FIELD_SINK);
    add_entry(graph, weft_channel_when(graph, node, "snapshot_due || checkpoint_due"), "stamp");
    for (int field = 0; field < weft_channel_fields(graph->model); field++)
        weft_builder_set(BUILDER, add_entry(graph, node, weft_channel_field_name(graph, field)), "axis",
                         json_integer(CHANNEL_SLAB_AXIS));
}

static void show_progress(channel_graph *graph)
{
    json_t *node = weft_builder_node(BUILDER, "progress", "progress");
    weft_builder_set_text(BUILDER, node, "message", "step {}, time {:.6g}, dt {:.3g}");
    weft_builder_set(BUILDER, node, "values", json_pack("[sss]", CHANNEL_STEP, "time", "dt"));
    weft_builder_set_text(BUILDER, node, "share",
                          "where(running, max(" CHANNEL_STEP " / max(nstep, 1), "
                          "(time - start_time) / max(t_max - start_time, dt / 2)), 1)");
}

void weft_channel_lower_report(channel_graph *graph)
{
    add_check(graph, "the fluid moves", "cflmax == 0 || cfl_rate != 0",
              "the fluid is at rest in step {}, at time {:.6g}, so cflmax gives no step; use deltat, with "
              "cflmax = 0");
    weft_builder_map(BUILDER, "next step", "dt", "where(cflmax > 0, cflmax / cfl_rate, deltat)");
    add_rows(graph);
    decide(graph);
    report_history(graph, false);
    report_history(graph, true);
    write_fields(graph);
    show_progress(graph);
}
