/* `general`: the time step, the number of steps and the solver's switches. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "stages/fdtd/read/reader.h"

enum { MOST_STEPS = 2000000000 };

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

/* The name is shorter than the input's, so it always fits. */
static void name_map(const fdtd_reader *reader)
{
    const char *input = basename(weft_document_path(reader->lowered->document));
    snprintf(reader->model->map_name, sizeof reader->model->map_name, "%.*s_map.vtk",
             (int)(strlen(input) - strlen(".fdtd.json")), input);
}

static weft_status read_switches(fdtd_reader *reader, const weft_json *general)
{
    const weft_json mtln = weft_json_key(general, "mtlnProblem");
    bool is_mtln;
    WEFT_TRY(weft_json_flag(&mtln, &is_mtln, reader->err));
    if (is_mtln)
        return weft_fail_at(reader->err, &mtln, "multiconductor transmission lines are not supported");

    const weft_json arguments = weft_json_key(general, "additionalArguments");
    const char *text = "";
    if (arguments.value)
        WEFT_TRY(weft_json_string(&arguments, &text, reader->err));
    while (*(text += strspn(text, " \t"))) {
        const size_t length = strcspn(text, " \t");
        if (is_word(text, length, "-ignoresamplingerrors"))
            reader->ignores_sampling_errors = true;
        else if (is_word(text, length, "-mapvtk"))
            name_map(reader);
        else if (!is_word(text, length, "-sgbc"))
            return weft_fail_at(reader->err, &arguments, "\"%.*s\" is not supported", (int)length, text);
        text += length;
    }
    return WEFT_OK;
}

/* A share of the Courant limit of the smallest cells, in vacuum. */
static double courant_step(const fdtd_grid *grid, double share)
{
    double sum = 0;
    for (const fdtd_axis *axis = grid->axes; axis < grid->axes + 3; axis++) {
        double smallest = INFINITY;
        for (int cell = 0; cell < axis->cells; cell++)
            smallest = fmin(smallest, axis->steps[cell]);
        sum += 1 / (smallest * smallest);
    }
    return (float)(share / (FDTD_C * sqrt(sum)));
}

weft_status weft_fdtd_read_general(fdtd_reader *reader)
{
    fdtd_model *model = reader->model;
    const weft_json general = weft_json_key(&reader->root, "general");
    WEFT_TRY(weft_json_object(&general, reader->err));
    WEFT_TRY(read_switches(reader, &general));

    const weft_json number_of_steps = weft_json_key(&general, "numberOfSteps");
    const weft_json time_step = weft_json_key(&general, "timeStep");
    int count;
    double asked;
    WEFT_TRY(weft_fdtd_read_count(reader, &number_of_steps, MOST_STEPS, &count));
    WEFT_TRY(weft_fdtd_read_number(reader, &general, "timeStep", FDTD_NOT_NEGATIVE, 0, &asked));
    if (asked > 0 && !isnormal((float)asked))
        return weft_fail_at(reader->err, &time_step, "%g s is too small", asked);
    asked = (float)asked;

    const double limit = courant_step(&model->grid, 0.8);
    model->dt = asked > 0 && asked < limit ? asked : limit;
    model->steps = (int64_t)count + 1;
    if (asked > limit) {
        const double needed = trunc(count * asked / limit);
        if (needed > MOST_STEPS)
            return weft_fail_at(
                reader->err, &time_step,
                "%g s is above the stable limit of %g s, at which the run would take %g steps", asked, limit,
                needed);
        model->steps = (int64_t)needed + 1;
        weft_fdtd_notify(reader, &time_step,
                         "%.7g s is above the stable limit; taking %" PRId64
                         " steps of %.7g s in place of %d",
                         asked, model->steps - 1, limit, count);
    }
    return WEFT_OK;
}

/* An E sample and the H beside it may be of different media, so the bound takes the least of each constant.
 */
void weft_fdtd_check_stability(fdtd_reader *reader)
{
    fdtd_model *model = reader->model;
    double permittivity = model->media[FDTD_BACKGROUND].permittivity;
    double permeability = model->media[FDTD_BACKGROUND].permeability;
    for (size_t i = 0; i < model->solid_count; i++) {
        const fdtd_medium *medium = &model->media[model->solids[i].medium];
        if (medium->is_pec || medium->is_lumped || medium->is_layered)
            continue;
        permittivity = fmin(permittivity, medium->permittivity);
        if (model->solids[i].interval.dimensions > 1)
            permeability = fmin(permeability, medium->permeability);
    }
    const double limit = courant_step(&model->grid, 1) * FDTD_C * sqrt(permittivity * permeability);
    model->may_diverge = model->dt > limit;
    const weft_json general = weft_json_key(&reader->root, "general");
    const weft_json time_step = weft_json_key(&general, "timeStep");
    /* The margin covers the rounding to three digits. */
    if (model->may_diverge)
        weft_fdtd_notify(reader, &time_step,
                         "the fields may diverge at %.4g s, since the relative permittivity falls to %.4g "
                         "and the permeability to %.4g; %.3g s is stable",
                         model->dt, permittivity / FDTD_EPS0, permeability / FDTD_MU0, 0.99 * limit);
}
