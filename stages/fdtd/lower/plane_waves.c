/* Plane waves, as total-field boxes whose incident field is the delayed waveform.
 *
 * Time is counted in rows of the wave's magnitude file. A step's time is split into a whole row and a phase,
 * so that f32 keeps its accuracy however long the run. */
#include <inttypes.h>

#include "stages/fdtd/lower/lower.h"
#include "stages/fdtd/paint.h"
#include "stages/fdtd/wave_box.h"

/* What is left of a right angle that was written with eight digits. */
static const double negligible = 1e-7;

static const fdtd_magnitude *waveform(const fdtd_model *model, size_t wave)
{
    return &model->magnitudes[model->plane_waves[wave].magnitude];
}

/* The waveforms lie end to end in one table. */
static int64_t first_row(const fdtd_model *model, size_t wave)
{
    int64_t row = 0;
    for (size_t w = 0; w < wave; w++)
        row += (int64_t)waveform(model, w)->count;
    return row;
}

static void add_waveforms(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    const size_t waves = model->plane_wave_count;
    const weft_array by_row = {.type = builder->real, .rank = 1, .shape = {first_row(model, waves)}};
    const weft_array by_step = {.type = builder->real, .rank = 2, .shape = {(int64_t)waves, model->steps}};
    const weft_array values = weft_builder_table(builder->graph, "wave_value", by_row);
    const weft_array slopes = weft_builder_table(builder->graph, "wave_slope", by_row);
    const weft_array rows = weft_builder_table(builder->graph, "wave_row", by_step);
    const weft_array phases = weft_builder_table(builder->graph, "wave_phase", by_step);

    for (size_t w = 0; w < waves; w++) {
        const fdtd_magnitude *magnitude = waveform(model, w);
        const int64_t first = first_row(model, w);
        /* The first and last rows stay 0: the wave is absent before the second row and from the last on. */
        for (int64_t row = 1; row + 1 < (int64_t)magnitude->count; row++) {
            weft_table_put(&values, first + row, magnitude->rows[row].value);
            weft_table_put(&slopes, first + row, magnitude->rows[row + 1].value - magnitude->rows[row].value);
        }
        for (int64_t n = 0; n < model->steps; n++) {
            const double position = (double)n * model->dt / magnitude->spacing;
            weft_table_put(&rows, (int64_t)w * model->steps + n, (double)first + floor(position));
            weft_table_put(&phases, (int64_t)w * model->steps + n, position - floor(position));
        }
    }
}

/* wave_delay_x[2 * wave + staggered, i] */
static void add_delays(fdtd_builder *builder, int axis)
{
    const fdtd_model *model = builder->model;
    const int origin = builder->stored.lo[axis], count = builder->stored.hi[axis] - origin;
    const weft_array form = {
        .type = builder->real, .rank = 2, .shape = {2 * (int64_t)model->plane_wave_count, count}};
    const weft_array delays =
        weft_builder_table(builder->graph, FDTD_TEXT(builder, "wave_delay_%c", 'x' + axis), form);
    for (int64_t row = 0; row < form.shape[0]; row++) {
        const size_t w = (size_t)row / 2;
        for (int i = 0; i < count; i++)
            weft_table_put(
                &delays, row * count + i,
                weft_fdtd_wave_delay(&model->grid, &model->plane_waves[w], axis, origin + i, row % 2) /
                    waveform(model, w)->spacing);
    }
}

void weft_fdtd_lower_wave_tables(fdtd_builder *builder)
{
    if (builder->model->plane_wave_count == 0)
        return;
    add_waveforms(builder);
    for (int axis = 0; axis < 3; axis++)
        add_delays(builder, axis);
}

/* Makes a map add to its target the waveform at a step, delayed and scaled. */
static void add_delayed_wave(fdtd_builder *builder, json_t *map, const char *target, size_t wave,
                             const char *step, const char *delay, const char *scale)
{
    const int64_t first = first_row(builder->model, wave), last = first_row(builder->model, wave + 1) - 1;
    weft_builder_define(builder->graph, map, "let", "phase",
                        FDTD_TEXT(builder, "wave_phase[%zu, %s] - (%s)", wave, step, delay));
    weft_builder_define(builder->graph, map, "let", "row",
                        FDTD_TEXT(builder,
                                  "min(max(wave_row[%zu, %s] + floor(phase), %" PRId64 "), %" PRId64 ")",
                                  wave, step, first, last));
    weft_builder_define(builder->graph, map, "let", "wave",
                        "gather(wave_value, row) + (phase - floor(phase)) * gather(wave_slope, row)");
    weft_builder_define(builder->graph, map, "set", target,
                        FDTD_TEXT(builder, "%s + %s * wave", target, scale));
}

/* A face corrects its own E by the incident H just outside it, and that H by the incident E. */
typedef struct {
    fdtd_component target;
    fdtd_box box;
    double scale;
    const char *delay;
} face_term;

static bool find_term(const fdtd_builder *builder, size_t w, const fdtd_wave_face *face, fdtd_field field,
                      face_term *term)
{
    const fdtd_model *model = builder->model;
    const fdtd_plane_wave *wave = &model->plane_waves[w];
    const bool is_e = field == FDTD_E;
    const double amplitude =
        is_e ? wave->amplitude[FDTD_H][face->h_axis] : wave->amplitude[FDTD_E][face->e_axis];
    if (fabs(amplitude) * (is_e ? FDTD_Z0 : 1) < negligible)
        return false;

    const int normal = face->normal;
    const int node = face->box.lo[normal], outside = node - (face->side == FDTD_LOWER);
    const fdtd_axis *across = &model->grid.axes[normal];
    const int sign = (face->side == FDTD_LOWER ? -1 : 1) * (normal == (face->e_axis + 1) % 3 ? 1 : -1);
    term->target = (fdtd_component){field, is_e ? face->e_axis : face->h_axis};
    term->box = weft_fdtd_box_plane(face->box, normal, is_e ? node : outside);
    term->scale = sign * amplitude * weft_fdtd_coefficients(model, FDTD_BACKGROUND, field).gain /
                  (is_e ? weft_fdtd_dual_step(across, node) : weft_fdtd_step(across, outside));

    const double delay = is_e ? weft_fdtd_wave_delay(&model->grid, wave, normal, outside, true)
                              : weft_fdtd_wave_delay(&model->grid, wave, normal, node, false) - model->dt / 2;
    term->delay = weft_builder_number(builder->graph, delay / waveform(model, w)->spacing);
    for (int axis = 0; axis < 3; axis++)
        if (axis != normal && fabs(wave->direction[axis]) >= negligible)
            term->delay = FDTD_TEXT(builder, "%s + wave_delay_%c[%zu, %c]", term->delay, 'x' + axis,
                                    2 * w + (axis == face->e_axis), 'i' + axis);
    return true;
}

/* No update resets a PEC wall, so where a face meets one, the last step's term has to be taken away. */
static void clear_walls(fdtd_builder *builder, const face_term *term, const char *name)
{
    const fdtd_box updated = weft_fdtd_samples_updated(&builder->model->grid, term->target);
    for (int axis = 0; axis < 3; axis++)
        for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++) {
            const int wall = side == FDTD_LOWER ? term->box.lo[axis] : term->box.hi[axis] - 1;
            const fdtd_box strip = weft_fdtd_box_plane(term->box, axis, wall);
            if (side == FDTD_LOWER ? wall < updated.lo[axis] : wall >= updated.hi[axis])
                weft_fdtd_add_map(builder,
                                  FDTD_TEXT(builder, "%s on pec %s", name, weft_fdtd_wall_name(axis, side)),
                                  &strip, weft_fdtd_field_name(term->target), "0");
        }
}

static void add_faces(fdtd_builder *builder, size_t w, fdtd_field field, bool clears)
{
    const fdtd_model *model = builder->model;
    fdtd_wave_face faces[FDTD_MOST_WAVE_FACES];
    const int count = weft_fdtd_wave_faces(&model->grid, &model->plane_waves[w], faces);
    for (const fdtd_wave_face *face = faces; face < faces + count; face++) {
        face_term term;
        if (!find_term(builder, w, face, field, &term))
            continue;
        const char *target = weft_fdtd_field_name(term.target);
        const char *name = FDTD_TEXT(builder, "source%zu %s %s", model->plane_waves[w].index, target,
                                     weft_fdtd_wall_name(face->normal, face->side));
        if (clears)
            clear_walls(builder, &term, name);
        else
            add_delayed_wave(builder, weft_fdtd_add_node(builder, name, "map", &term.box), target, w, "n",
                             term.delay, weft_builder_number(builder->graph, term.scale));
    }
}

void weft_fdtd_lower_wave_faces(fdtd_builder *builder, fdtd_field field)
{
    for (size_t w = 0; w < builder->model->plane_wave_count; w++)
        add_faces(builder, w, field, true);
    for (size_t w = 0; w < builder->model->plane_wave_count; w++)
        add_faces(builder, w, field, false);
}

/* In seconds. H is sampled half a step later than E. */
static double delay_to_probe(const fdtd_model *model, const fdtd_plane_wave *wave, const fdtd_probe *probe,
                             fdtd_component component)
{
    double delay = component.field == FDTD_H ? -model->dt / 2 : 0;
    for (int axis = 0; axis < 3; axis++)
        delay += weft_fdtd_wave_delay(&model->grid, wave, axis, probe->intervals->lo[axis],
                                      weft_fdtd_is_staggered(component, axis));
    return delay;
}

/* incident[trace, step] has a row for each trace of each point probe. */
static void add_incident_rows(fdtd_builder *builder, int64_t traces)
{
    const fdtd_model *model = builder->model;
    const weft_array form = {
        .type = builder->real, .rank = 2, .shape = {(int64_t)model->plane_wave_count, traces}};
    const weft_array amplitudes = weft_builder_table(builder->graph, "incident_amplitude", form);
    const weft_array delays = weft_builder_table(builder->graph, "incident_delay", form);
    weft_builder_buffer(builder->graph, "incident",
                        (weft_array){.type = builder->real, .rank = 2, .shape = {traces, model->steps}});

    int64_t entry = 0;
    for (size_t w = 0; w < model->plane_wave_count; w++) {
        const fdtd_plane_wave *wave = &model->plane_waves[w];
        for (const fdtd_probe *probe = model->probes; probe < model->probes + model->probe_count; probe++)
            for (size_t t = 0; t < probe->trace_count && probe->has_incident; t++) {
                const fdtd_component component = {probe->field, probe->traces[t].axis};
                weft_table_put(&amplitudes, entry, wave->amplitude[component.field][component.axis]);
                weft_table_put(&delays, entry++,
                               delay_to_probe(model, wave, probe, component) / waveform(model, w)->spacing);
            }
        json_t *map =
            weft_builder_node(builder->graph, FDTD_TEXT(builder, "source%zu incident", wave->index), "map");
        add_delayed_wave(builder, map, "incident", w, "j", FDTD_TEXT(builder, "incident_delay[%zu, i]", w),
                         FDTD_TEXT(builder, "incident_amplitude[%zu, i]", w));
    }
}

void weft_fdtd_lower_incident_fields(fdtd_builder *builder)
{
    const fdtd_model *model = builder->model;
    int64_t traces = 0;
    for (size_t p = 0; p < model->probe_count; p++)
        traces += model->probes[p].has_incident ? (int64_t)model->probes[p].trace_count : 0;
    if (traces == 0)
        return;
    add_incident_rows(builder, traces);

    int first = 0;
    for (const fdtd_probe *probe = model->probes; probe < model->probes + model->probe_count; probe++) {
        if (!probe->has_incident)
            continue;
        const char *name = FDTD_TEXT(builder, "%s_incident", probe->dataset);
        const weft_array form = {
            .type = builder->real, .rank = 2, .shape = {(int64_t)probe->trace_count, model->steps}};
        weft_builder_buffer(builder->graph, name, form);
        weft_builder_output(builder->graph, name);
        weft_builder_map(builder->graph, name, name,
                         FDTD_TEXT(builder, "incident[%s, j]", weft_fdtd_index(builder, 0, first)));
        first += (int)probe->trace_count;
    }
}
