/* Halves the list of nodes, then the passes of the loop that is found, then its nodes, and so on inwards. */
#include "parity/search.h"

#include <inttypes.h>

#include "base/text.h"

typedef struct {
    const weft_search *search;
    weft_moment moment;
    weft_prefix *prefix;      /* the latest that was made */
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
    const json_t *node =
        json_array_get(weft_moment_nodes(moment, state->search->document, moment->depth), (size_t)position);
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
        const json_t *loop = json_array_get(weft_moment_nodes(moment, state->search->document, level),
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

json_t *weft_search_outputs(const weft_prefix *prefix, const bool *is_saved)
{
    json_t *outputs = json_array();
    for (int n = 0; n < prefix->buffer_count; n++) {
        const weft_prefix_buffer *buffer = &prefix->buffers[n];
        if (is_saved[n] && json_array_append_new(outputs, json_pack("{ssss}", "buffer", buffer->name,
                                                                    "dataset", buffer->dataset)) != 0) {
            json_decref(outputs);
            return NULL;
        }
    }
    return outputs;
}

static weft_status make_prefix(bisection *state, const weft_moment *moment)
{
    weft_prefix *made = NULL;
    WEFT_TRY(weft_prefix_create(state->search->graph, moment, &made, state->err));
    weft_prefix_destroy(state->prefix);
    state->prefix = made;
    return WEFT_OK;
}

static weft_status run_prefix(bisection *state, const bool *is_saved, weft_trial *out)
{
    const weft_search *search = state->search;
    const char *label = weft_arena_format(
        search->arena, "up to %s%s", name_node(state, *done_at_last_level(state) - 1), name_passes(state));
    json_t *outputs = weft_search_outputs(state->prefix, is_saved);
    const weft_status status =
        outputs ? search->run_both(search->runner, state->prefix->nodes, outputs, label, out, state->err)
                : weft_fail(state->err, WEFT_NO_MEMORY, "%s: cannot allocate a copy of the graph",
                            weft_document_path(search->document));
    json_decref(outputs);
    if (status != WEFT_OK)
        weft_error_prefix(state->err, "cannot run the graph %s: ", label);
    return status;
}

static bool *handed_on(const bisection *state)
{
    bool *flags = WEFT_NEW(state->search->arena, bool, state->prefix->buffer_count);
    for (int n = 0; n < state->prefix->buffer_count; n++)
        flags[n] = state->prefix->buffers[n].is_handed_on;
    return flags;
}

static weft_status try_moment(bisection *state, bool *differs)
{
    weft_trial trial = {0};
    WEFT_TRY(make_prefix(state, &state->moment));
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
    WEFT_TRY(make_prefix(state, &state->moment));
    const int64_t most_passes = state->prefix->most_passes;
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
    const weft_document *document = state->search->document;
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
    for (int n = 0; n < state->prefix->buffer_count; n++) {
        const weft_prefix_buffer *buffer = &state->prefix->buffers[n];
        const weft_difference *saved = weft_comparison_find(&trial->comparison, buffer->dataset);
        if (saved && saved->verdict == WEFT_DIFFERENT && buffer->last_writer >= 0)
            latest = WEFT_MIN(latest, buffer->last_writer);
    }
    return latest;
}

/* Adds what a node reads from earlier ones and the moment does not hand on. Describes it, or gives "". */
static weft_status save_inputs(bisection *state, int position, bool *is_saved, const char **description)
{
    weft_moment earlier = state->moment;
    earlier.levels[earlier.depth].done = position;
    WEFT_TRY(make_prefix(state, &earlier));
    const bool *was_live = handed_on(state);
    WEFT_TRY(make_prefix(state, &state->moment));
    weft_text inputs = {.arena = state->search->arena};
    for (int n = 0; n < state->prefix->buffer_count; n++) {
        const weft_prefix_buffer *buffer = &state->prefix->buffers[n];
        if (!was_live[n] || is_saved[n] || buffer->last_writer < 0 || buffer->last_writer >= position)
            continue;
        is_saved[n] = true;
        weft_text_add(&inputs, "%s\"%s\" from %s", inputs.length ? ", " : "", buffer->dataset,
                      name_node(state, buffer->last_writer));
    }
    *description = weft_text_string(&inputs);
    return WEFT_OK;
}

/* A node can be right until later ones share its kernel, so the last node may only pass a fault on. This
 * follows the temporaries back. *cure names those whose saving makes the difference vanish, or is NULL. */
static weft_status find_culprit(bisection *state, int *culprit, const char **cure)
{
    WEFT_TRY(make_prefix(state, &state->moment));
    bool *is_saved = handed_on(state);
    *cure = NULL;
    *culprit = first_wrong_writer(state, &state->after, *done_at_last_level(state) - 1);
    for (int suspect = -1; suspect != *culprit;) {
        suspect = *culprit;
        const char *inputs;
        weft_trial trial = {0};
        WEFT_TRY(save_inputs(state, suspect, is_saved, &inputs));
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
    state.moment.levels[0].done = (int)json_array_size(weft_moment_nodes(&state.moment, search->document, 0));
    if (state.moment.levels[0].done == 0)
        return WEFT_OK;
    int culprit = 0;
    const char *cure = NULL;
    weft_status status = find_moment(&state);
    if (status == WEFT_OK)
        status = find_culprit(&state, &culprit, &cure);
    weft_prefix_destroy(state.prefix);
    WEFT_TRY(status);
    const int last = *done_at_last_level(&state) - 1;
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
