/* Adds a stage to the built-in ones, and runs a graph that uses both kinds. The plan shows that they fuse.
 *
 *     own_stage absorber.weft.json RESULT.h5 */
#include <stdlib.h>

#include <weft/case.h>

extern const char weft_absorb_cl[]; /* absorb.cl, by weft_embed in CMakeLists.txt */

static const weft_stage absorb = {
    .name = "mine.absorb",
    .summary = "Let a field decay for one time step",
    .source = "absorb.cl",
    .text = weft_absorb_cl,
    .entry = "absorb",
    .ports =
        (const weft_port[]){{.name = "field", .summary = "A component of E or H", .mode = WEFT_UPDATE}, {0}},
    .params = (const weft_param[]){{.name = "rate", .summary = "The decay in one step"}, {0}},
};

static void print_line(void *listener, const char *line)
{
    fprintf(listener, "%s\n", line);
}

static weft_status run(const weft_graph *graph, const char *result_path, weft_error *err)
{
    const weft_run_options options = {.result_path = result_path, .on_print = print_line, .listener = stdout};
    weft_device device;
    weft_run_report report;
    weft_plan *plan = NULL;
    weft_context *context = NULL;
    weft_status status = weft_device_choose(NULL, weft_graph_needs_f64(graph), &device, err);
    status = status ? status : weft_plan_create(graph, &device, &(weft_plan_options){0}, &plan, err);
    status = status ? status : weft_plan_print(plan, WEFT_PLAN_TEXT, stdout, err);
    status = status ? status : weft_context_create(&device, &context, err);
    status = status ? status : weft_run(plan, context, &options, &report, err);
    weft_context_destroy(context);
    weft_plan_destroy(plan);
    return status;
}

int main(int count, char **words)
{
    if (count != 3) {
        fputs("usage: own_stage GRAPH RESULT.h5\n", stderr);
        return EXIT_FAILURE;
    }
    weft_error err;
    const weft_stage **stages = NULL;
    weft_document *document = NULL;
    weft_graph *graph = NULL;
    weft_status status =
        weft_stages_join(weft_builtin_stages, (const weft_stage *[]){&absorb, NULL}, &stages, &err);
    status = status ? status : weft_document_read(words[1], &document, &err);
    status =
        status ? status : weft_graph_create(document, &(weft_graph_options){.stages = stages}, &graph, &err);
    status = status ? status : run(graph, words[2], &err);
    if (status != WEFT_OK)
        fprintf(stderr, "%s\n", err.message);
    weft_graph_destroy(graph);
    weft_document_destroy(document);
    free(stages);
    return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
