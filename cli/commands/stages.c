#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "cli/cli.h"
#include "cli/flags.h"
#include "weft/case.h"

/* The graph language's own nodes, which have keys where a stage has ports. */
static const struct {
    const char *name, *summary, *form;
} node_kinds[] = {
    {"map", "Assign expressions to buffers, cell by cell",
     "\"set\": {BUFFER: EXPR, ...}, \"let\": {NAME: EXPR, ...}, \"box\": [[LO, HI], ...]"},
    {"reduce", "The sum, minimum or maximum of an expression",
     "\"op\": \"sum\"|\"min\"|\"max\", \"of\": EXPR, \"into\": CELL, \"box\": [[LO, HI], ...]"},
    {"kernel", "Your own OpenCL kernel, scheduled and never fused",
     "\"source\": FILE, \"entry\": NAME, \"global\": [...], \"local\": [...], \"args\": [...]"},
    {"body", "Your own OpenCL body, vectorised and fused",
     "\"source\": FILE, \"entry\": NAME, \"ports\": {...}, \"params\": {...}, \"box\": [[LO, HI], ...]"},
    {"resize", "Give a list a number of items, all zeros", "\"list\": LIST, \"count\": EXPR"},
    {"sort", "Order a list's items by their fields", "\"list\": LIST"},
    {"drain", "Take each item of a list through bodies until one drops it",
     "\"drain\": LIST, \"nodes\": [...]"},
    {"write", "Append a frame or rows of each buffer to the result",
     "\"buffers\": [ENTRY, ...], \"sink\": NAME"},
    {"assert", "End the run unless a condition holds",
     "\"that\": EXPR, \"message\": TEXT, \"values\": [EXPR, ...]"},
    {"print", "Print a line with values in it", "\"message\": TEXT, \"values\": [EXPR, ...]"},
    {"progress", "Show values in the progress line",
     "\"message\": TEXT, \"values\": [EXPR, ...], \"share\": EXPR"},
};

static void list_stages(void)
{
    for (size_t i = 0; i < WEFT_COUNT(node_kinds); i++)
        printf("%-24s %s\n", node_kinds[i].name, node_kinds[i].summary);
    for (const weft_stage *const *stage = weft_builtin_stages; *stage; stage++)
        printf("%-24s %s\n", (*stage)->name, (*stage)->summary);
}

static void print_port(const weft_port *port)
{
    static const char *const modes[] = {
        [WEFT_READ] = "read", [WEFT_WRITE] = "write", [WEFT_UPDATE] = "update"};
    static const char *const sharings[] = {[WEFT_SCATTER] = "scatter", [WEFT_ACCUMULATE] = "accumulate"};
    printf("  %-14s %-7s %s", port->name, port->sharing ? sharings[port->sharing] : modes[port->mode],
           port->summary ? port->summary : "");
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        if (port->reach_below[axis] || port->reach_above[axis])
            printf(" [%c%+d..%c%+d]", 'i' + axis, -port->reach_below[axis], 'i' + axis,
                   port->reach_above[axis]);
    if (port->whole_axes > 0)
        printf(" [a view with %d \":\"]", port->whole_axes);
    puts(port->is_optional ? " (optional)" : "");
}

static void print_stage(const weft_stage *stage)
{
    printf("%s: %s\n", stage->name, stage->summary);
    if (stage->entry)
        printf("Body: %s in %s\n", stage->entry, stage->source);
    puts(stage->expand ? "\nKeys that name buffers:" : "\nPorts, under \"buffers\":");
    for (const weft_port *port = stage->ports; port->name; port++)
        print_port(port);
    if (stage->params && stage->params->name)
        puts(stage->expand ? "\nOther keys:" : "\nParams, under \"params\":");
    for (const weft_param *param = stage->params; param && param->name; param++)
        printf("  %-14s %s (%s%s)\n", param->name, param->summary ? param->summary : "",
               param->fallback ? "default: " : "required", param->fallback ? param->fallback : "");
}

static weft_status describe_stage(const char *name, weft_error *err)
{
    weft_suggestion suggestion = {.misspelt = name};
    for (size_t i = 0; i < WEFT_COUNT(node_kinds); i++) {
        if (strcmp(node_kinds[i].name, name) == 0) {
            printf("%s: %s\n\n  {", name, node_kinds[i].summary);
            if (strcmp(name, "drain") != 0) /* which has a key of its own, as a loop has */
                printf("\"stage\": \"%s\", ", name);
            printf("%s}\n", node_kinds[i].form);
            return WEFT_OK;
        }
        weft_suggestion_offer(&suggestion, node_kinds[i].name);
    }
    for (const weft_stage *const *stage = weft_builtin_stages; *stage; stage++) {
        if (strcmp((*stage)->name, name) == 0) {
            print_stage(*stage);
            return WEFT_OK;
        }
        weft_suggestion_offer(&suggestion, (*stage)->name);
    }
    return weft_fail(err, WEFT_BAD_INPUT, "weft stages: unknown stage \"%s\"%s", name, suggestion.hint);
}

int weft_cli_stages(int argc, char **argv)
{
    const weft_cli_syntax syntax = {
        .usage = "[NAME]",
        .description = "Lists the stages that a node may name, or gives the ports and params of one.",
        .most_words = 1};
    weft_error err;
    weft_cli_words names;
    bool helped = false;
    weft_status status = weft_cli_parse(argc, argv, &syntax, &names, &helped, &err);
    if (status == WEFT_OK && !helped) {
        if (names.count)
            status = describe_stage(names.items[0], &err);
        else
            list_stages();
    }
    weft_cli_words_release(&names);
    return weft_cli_finish(status, &err);
}
