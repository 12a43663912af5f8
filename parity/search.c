/* Halves the list of nodes, then the passes of the loop that is found, then its nodes, and so on inwards. */
#include "parity/search.h"

#include <inttypes.h>

#include "parity/prefix.h"

typedef struct {
    const weft_search *search;
    weft_moment moment;
    weft_trial before, after; /* the latest that agreed, and the earliest that differed */
    weft_error *err;
} bisection;

bool weft_trial_differs(const weft_trial *trial)
{
    return trial->failure || trial->comparison.counts[WEFT_DIFFERENT] > 0;
}

/* nodes[3].nodes[1] ("update") */
static const char *name_node(const bisection *state, int position)
{
    const weft_moment *moment = &state->moment;
    weft_text text = {.arena = state->search->arena};
    for (int level = 0; level < moment->depth; level++)
        weft_text_add(&text, "nodes[%d].", moment->levels[level].done);
    weft_text_add(&text, "nodes[%d]", position);
    const json_t *node = json_array_get(
        weft_moment_nodes(moment, state->search->graph->document, moment->depth), (size_t)position);
    if (json_object_get(node, "name"))
        weft_text_add(
            &text, " (%s)",
            weft_arena_adopt(text.arena, json_dumps(json_object_get(node, "name"), JSON_ENCODE_ANY)));
    return weft_text_string(&text);
}

/* ", in pass t = 7" */
static const char *name_passes(const bisection *state)
{
    const weft_moment *moment = &state->moment;
    weft_text text = {.arena = state->search->arena};
    for (int level = 0; level < moment->depth; level++) {
        const json_t *loop = json_array_get(weft_moment_nodes(moment, state->search->graph->document, level),
                                            (size_t)moment->levels[level].done);
        const char *index = json_string_value(json_object_get(loop, "index"));
        weft_text_add(&text, "%s%s%s%" PRId64, level ? ", " : ", in pass ", index ? index : "",
                      index ? " = " : "", moment->levels[level + 1].pass);
    }
    return weft_text_string(&text);
}

static int *done_at_last_level(bisection *state)
{
    return &state->moment.levels[state->moment.depth].done;
}

static weft_status run_prefix(bisection *state, const bool *is_saved, weft_trial *out)
{
    const weft_search *search = state->search;
    const char *label = weft_arena_format(
        search->arena, "up to %s%s", name_node(state, *done_at_last_level(state) - 1), name_passes(state));
    json_t *nodes = weft_prefix_nodes(&state->moment, search->graph->document, search->arena);
    json_t *outputs = weft_prefix_outputs(search->graph, is_saved, search->arena);
    const weft_status status =
        nodes && outputs ? search->run_both(search->runner, nodes, outputs, label, out, state->err)
                         : weft_fail(state->err, WEFT_NO_MEMORY, "%s: cannot allocate a copy of the graph",
                                     search->graph->path);
    json_decref(nodes);
    json_decref(outputs);
    if (status != WEFT_OK)
        weft_error_prefix(state->err, "cannot run the graph %s: ", label);
    return status;
}

static bool *handed_on(const bisection *state)
{
    return weft_prefix_handed_on(&state->moment, state->search->graph, state->search->arena);
}

static weft_status try_moment(bisection *state, bool *differs)
{
    weft_trial trial = {0};
    WEFT_TRY(run_prefix(state, handed_on(state), &trial));
    *differs = weft_trial_differs(&trial);
    *(*differs ? &state->after : &state->before) = trial;
    return WEFT_OK;
}

/* The runs differ at the moment, and agree at the start of its last level. */
static weft_status find_node(bisection *state)
{
    int *done = done_at_last_level(state), agreeing = 0, differing = *done;
    while (differing - agreeing > 1) {
        bool differs;
        *done = (agreeing + differing) / 2;
        WEFT_TRY(try_moment(state, &differs));
        *(differs ? &differing : &agreeing) = *done;
    }
    *done = differing;
    return WEFT_OK;
}

/* Only the run may know the count, so the passes double until they differ. Most faults show early. */
static weft_status find_pass(bisection *state, bool *is_found)
{
    int64_t *pass = &state->moment.levels[state->moment.depth].pass, agreeing = -1, differing = -1;
    const int64_t most_passes = weft_prefix_most_passes(&state->moment, state->search->graph);
    while (differing < 0 ? agreeing < most_passes - 1 : differing - agreeing > 1) {
        bool differs;
        *pass = differing < 0 ? WEFT_MIN(2 * agreeing + 2, most_passes - 1) : (agreeing + differing) / 2;
        WEFT_TRY(try_moment(state, &differs));
        *(differs ? &differing : &agreeing) = *pass;
    }
    *pass = differing;
    *is_found = differing >= 0;
    return WEFT_OK;
}

static weft_status find_moment(bisection *state)
{
    weft_moment *moment = &state->moment;
    const weft_document *document = state->search->graph->document;
    for (bool is_inside = true; is_inside;) {
        WEFT_TRY(find_node(state));
        const weft_moment outside = *moment;
        const json_t *node = json_array_get(weft_moment_nodes(moment, document, moment->depth),
                                            (size_t)*done_at_last_level(state) - 1);
        const size_t body =
            json_object_get(node, "repeat") ? json_array_size(json_object_get(node, "nodes")) : 0;
        if (body == 0)
            break;
        moment->levels[moment->depth++].done--;
        *done_at_last_level(state) = (int)body;
        WEFT_TRY(find_pass(state, &is_inside));
        if (!is_inside)
            *moment = outside;
    }
    return WEFT_OK;
}

/* The first node, if any is before `latest`, whose values differ in a trial of the moment. */
static int first_wrong_writer(const bisection *state, const weft_trial *trial, int latest)
{
    const weft_graph *graph = state->search->graph;
    WEFT_EACH (n, graph->buffers) {
        const weft_difference *saved =
            weft_comparison_find(&trial->comparison, weft_prefix_dataset(graph, n, state->search->arena));
        const int writer = saved && saved->verdict == WEFT_DIFFERENT
                               ? weft_prefix_last_writer(&state->moment, graph, n)
                               : -1;
        if (writer >= 0)
            latest = WEFT_MIN(latest, writer);
    }
    return latest;
}

/* Adds what a node reads from earlier ones and the moment does not hand on. Describes it, or gives "". */
static const char *save_inputs(const bisection *state, int position, bool *is_saved)
{
    const weft_graph *graph = state->search->graph;
    weft_moment earlier = state->moment;
    earlier.levels[earlier.depth].done = position;
    const bool *was_live = weft_prefix_handed_on(&earlier, graph, state->search->arena);
    weft_text inputs = {.arena = state->search->arena};
    WEFT_EACH (n, graph->buffers) {
        const int writer =
            was_live[n] && !is_saved[n] ? weft_prefix_last_writer(&state->moment, graph, n) : -1;
        if (writer < 0 || writer >= position)
            continue;
        is_saved[n] = true;
        if (graph->buffers.items[n].part != WEFT_IMAGINARY_PART || !is_saved[n - 1])
            weft_text_add(&inputs, "%s\"%s\" from %s", inputs.length ? ", " : "",
                          weft_prefix_dataset(graph, n, inputs.arena), name_node(state, writer));
    }
    return weft_text_string(&inputs);
}

/* A node can be right until later ones share its kernel, so the last node may only pass a fault on. This
 * follows the temporaries back. *cure names those whose saving makes the difference vanish, or is NULL. */
static weft_status find_culprit(bisection *state, int *culprit, const char **cure)
{
    bool *is_saved = handed_on(state);
    *cure = NULL;
    *culprit = first_wrong_writer(state, &state->after, *done_at_last_level(state) - 1);
    for (int suspect = -1; suspect != *culprit;) {
        suspect = *culprit;
        const char *inputs = save_inputs(state, suspect, is_saved);
        weft_trial trial = {0};
        if (!inputs[0])
            break;
        WEFT_TRY(run_prefix(state, is_saved, &trial));
        *cure = weft_trial_differs(&trial) ? NULL : inputs;
        *culprit = first_wrong_writer(state, &trial, suspect);
        if (*culprit != suspect)
            state->after = trial;
    }
    return WEFT_OK;
}

/* Among the datasets of this verdict; NULL if none has an error. */
static const weft_difference *find_worst(const weft_comparison *comparison, weft_verdict verdict)
{
    const weft_difference *worst = NULL;
    WEFT_EACH (n, comparison->datasets) {
        const weft_difference *dataset = &comparison->datasets.items[n];
        if (dataset->verdict == verdict && dataset->relative_error > (worst ? worst->relative_error : 0))
            worst = dataset;
    }
    return worst;
}

static void print_earlier_error(const bisection *state, FILE *to)
{
    const double sudden_growth = 30;
    const weft_difference *before = find_worst(&state->before.comparison, WEFT_CLOSE);
    const weft_difference *after = find_worst(&state->after.comparison, WEFT_DIFFERENT);
    if (before)
        fprintf(to, "Just before it, \"%s\" differs by %.3g of its peak%s.\n", before->name,
                before->relative_error,
                after && after->relative_error < sudden_growth * before->relative_error
                    ? ", so this may be rounding that has grown"
                    : "");
    else if (state->before.comparison.datasets.count)
        fputs("Just before it, all that is saved is identical.\n", to);
}

weft_status weft_search_first_difference(const weft_search *search, const weft_trial *whole, FILE *to,
                                         weft_error *err)
{
    bisection state = {search, .after = *whole, .err = err};
    state.moment.levels[0].done =
        (int)json_array_size(weft_moment_nodes(&state.moment, search->graph->document, 0));
    if (state.moment.levels[0].done == 0)
        return WEFT_OK;
    WEFT_TRY(find_moment(&state));
    const int last = *done_at_last_level(&state) - 1;
    int culprit;
    const char *cure;
    WEFT_TRY(find_culprit(&state, &culprit, &cure));
    fprintf(to, "\nThe first node whose output differs is %s%s.\n", name_node(&state, culprit),
            name_passes(&state));
    if (state.after.failure)
        fprintf(to, "%s\n", state.after.failure);
    weft_comparison_print(&state.after.comparison, WEFT_DIFFERENT, to);
    if (culprit != last)
        fprintf(to, "It agrees unless the nodes up to %s are planned with it.\n", name_node(&state, last));
    if (cure)
        fprintf(to, "It agrees if these inputs are saved, which changes what is fused: %s.\n", cure);
    print_earlier_error(&state, to);
    return WEFT_OK;
}
