/* From the sums on a box to the far field, after the step loop.
 *
 * The phase exp(j k u.r) on a face is a product of one factor for each of its two axes. So for a frequency
 * and a batch of directions u, which are the vector axis, a face is summed along one axis and then the other,
 * with no sine for each sample. Positions are taken from the middle of the box, which keeps f32 phases
 * accurate.
 *
 * A complex table is a pair of buffers, NAME_re and NAME_im. Their first axis is a `kind`. */
#include <sys/param.h>

#include "stages/fdtd/far_faces.h"
#include "stages/fdtd/lower/lower.h"

/* The field on the faces: E, and H as either mean of its two sides. */
enum { KIND_E, KIND_ARITHMETIC, KIND_GEOMETRIC, KINDS };
/* What is known of a row or column of a face: x, y and z, and then this. */
enum { WEIGHT = 3 };
/* Keeps a batch's partial sums within the shared cache. */
enum { MOST_PARTIAL_SUMS = 1 << 19 };

static const char *const parts[] = {"re", "im"};

typedef struct {
    fdtd_builder *builder;
    const fdtd_far_field *far;
    const char *prefix; /* of the working buffers */
    int extents[2], frequencies, directions, batch, batches;
} transform;

static const char *named(const transform *work, const char *name)
{
    return FDTD_TEXT(work->builder, "%s_%s", work->prefix, name);
}

static void add_complex(const transform *work, const char *name, weft_array form)
{
    for (int part = 0; part < 2; part++)
        weft_builder_buffer(work->builder->graph,
                            FDTD_TEXT(work->builder, "%s_%s", named(work, name), parts[part]), form);
}

static double middle_of(const transform *work, int axis)
{
    const double *nodes = work->builder->model->grid.axes[axis].nodes;
    return (nodes[work->far->nodes.lo[axis]] + nodes[work->far->nodes.hi[axis]]) / 2;
}

/* The first way of a face also carries the face's place along its normal, and its sign. */
static void fill_places(const transform *work, const weft_array *table, int way, int index)
{
    const fdtd_axis *axes = work->builder->model->grid.axes;
    const fdtd_far_face face = weft_fdtd_far_face(&work->far->nodes, index);
    const fdtd_wave_face *samples = &face.samples;
    const int axis = face.axes[way], normal = samples->normal;
    const int sign = (samples->side == FDTD_LOWER ? -1 : 1) * (samples->e_axis == (normal + 1) % 3 ? 1 : -1);
    const bool is_along_e = axis == samples->e_axis;
    int64_t entry = (way * FDTD_FAR_FACES + index) * table->shape[2] * table->shape[3];
    for (int i = samples->box.lo[axis]; i < samples->box.hi[axis]; i++, entry += table->shape[3]) {
        const double length =
            is_along_e ? weft_fdtd_step(&axes[axis], i) : weft_fdtd_dual_step(&axes[axis], i);
        weft_table_put(table, entry + axis,
                       weft_fdtd_position(&axes[axis], i, is_along_e) - middle_of(work, axis));
        weft_table_put(table, entry + WEIGHT, way == 0 ? sign * length : length);
        if (way == 0)
            weft_table_put(table, entry + normal,
                           axes[normal].nodes[samples->box.lo[normal]] - middle_of(work, normal));
    }
}

static void add_sweep(const transform *work, const char *name, const fdtd_sweep *sweep, double unit)
{
    const char *dataset = FDTD_TEXT(work->builder, "%s_%s", work->far->dataset, name);
    const weft_array form = {.type = WEFT_F64, .rank = 1, .shape = {(int64_t)sweep->count}};
    const weft_array table = weft_builder_table(work->builder->graph, dataset, form);
    weft_builder_output(work->builder->graph, dataset);
    for (int64_t i = 0; i < form.shape[0]; i++)
        weft_table_put(&table, i, sweep->values[i] * unit);
}

static void add_tables(const transform *work)
{
    fdtd_builder *builder = work->builder;
    const fdtd_far_field *far = work->far;
    add_sweep(work, "frequency", &far->frequencies, 1);
    add_sweep(work, "theta", &far->theta, far->angle_unit);
    add_sweep(work, "phi", &far->phi, far->angle_unit);

    const int longest = MAX(work->extents[0], work->extents[1]);
    const weft_array places =
        weft_builder_table(builder->graph, named(work, "place"),
                           (weft_array){builder->real, 4, {2, FDTD_FAR_FACES, longest, 4}, NULL});
    for (int way = 0; way < 2; way++)
        for (int index = 0; index < FDTD_FAR_FACES; index++)
            fill_places(work, &places, way, index);

    const weft_array wavenumbers = weft_builder_table(
        builder->graph, named(work, "wavenumber"), (weft_array){builder->real, 1, {work->frequencies}, NULL});
    for (int i = 0; i < work->frequencies; i++)
        weft_table_put(&wavenumbers, i, 2 * M_PI * far->frequencies.values[i] / FDTD_C);

    const weft_array units =
        weft_builder_table(builder->graph, named(work, "unit"),
                           (weft_array){builder->real, 3, {3, work->batches, work->batch}, NULL});
    for (size_t i = 0; i < (size_t)work->directions; i++) {
        const double theta = far->theta.values[i / far->phi.count] * far->angle_unit;
        const double phi = far->phi.values[i % far->phi.count] * far->angle_unit;
        const double unit[3] = {sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)};
        for (int axis = 0; axis < 3; axis++)
            weft_table_put(&units, (int64_t)axis * work->batches * work->batch + (int64_t)i, unit[axis]);
    }
}

static void add_range(const transform *work, json_t *node, int first, int end)
{
    weft_builder_range(work->builder->graph, node, FDTD_TEXT(work->builder, "%d", first),
                       FDTD_TEXT(work->builder, "%d", end));
}

static const char *face_sum(const transform *work, const char *field, int part)
{
    return FDTD_TEXT(work->builder, "%s_%s_sum[j, k, l, tone + %d]", work->prefix, field,
                     part * work->frequencies);
}

/* surface[kind, face, row, column] at the frequency numbered `tone`. */
static void add_surface_fields(const transform *work)
{
    fdtd_builder *builder = work->builder;
    add_complex(
        work, "surface",
        (weft_array){builder->real, 4, {KINDS, FDTD_FAR_FACES, work->extents[0], work->extents[1]}, NULL});
    for (int kind = 0; kind < KINDS; kind++) {
        static const char *const names[] = {"e", "arithmetic h", "geometric h"};
        json_t *node =
            weft_builder_node(builder->graph, FDTD_TEXT(builder, "%s %s", work->prefix, names[kind]),
                              kind == KIND_GEOMETRIC ? "fdtd.geometric_mean" : "map");
        add_range(work, node, kind, kind + 1);
        add_range(work, node, 0, FDTD_FAR_FACES);
        add_range(work, node, 0, work->extents[0]);
        add_range(work, node, 0, work->extents[1]);
        for (int part = 0; part < 2; part++) {
            const char *target = FDTD_TEXT(builder, "%s_surface_%s", work->prefix, parts[part]);
            const char *below = face_sum(work, "h_below", part), *above = face_sum(work, "h_above", part);
            if (kind == KIND_E) {
                weft_builder_define(builder->graph, node, "set", target, face_sum(work, "e", part));
            } else if (kind == KIND_ARITHMETIC) {
                weft_builder_define(builder->graph, node, "set", target,
                                    FDTD_TEXT(builder, "(%s + %s) / 2", below, above));
            } else {
                weft_builder_define(builder->graph, node, "buffers",
                                    FDTD_TEXT(builder, "mean_%s", parts[part]), target);
                weft_builder_define(builder->graph, node, "buffers", FDTD_TEXT(builder, "a_%s", parts[part]),
                                    below);
                weft_builder_define(builder->graph, node, "buffers", FDTD_TEXT(builder, "b_%s", parts[part]),
                                    above);
            }
        }
    }
}

/* factor[way, face, row or column, direction] for the batch numbered `batch`. */
static void add_phase_factors(const transform *work)
{
    fdtd_builder *builder = work->builder;
    const char *own = work->prefix;
    const int longest = MAX(work->extents[0], work->extents[1]);
    add_complex(work, "factor",
                (weft_array){builder->real, 4, {2, FDTD_FAR_FACES, longest, work->batch}, NULL});
    json_t *map = weft_builder_node(builder->graph, FDTD_TEXT(builder, "%s phase factors", own), "map");
    for (int axis = 0; axis < 3; axis++)
        weft_builder_define(
            builder->graph, map, "let", FDTD_TEXT(builder, "%c", 'x' + axis),
            FDTD_TEXT(builder, "%s_place[i, j, k, %d] * %s_unit[%d, batch, l]", own, axis, own, axis));
    weft_builder_define(builder->graph, map, "let", "angle",
                        FDTD_TEXT(builder, "%s_wavenumber[tone] * (x + y + z)", own));
    for (int part = 0; part < 2; part++)
        weft_builder_define(
            builder->graph, map, "set", FDTD_TEXT(builder, "%s_factor_%s", own, parts[part]),
            FDTD_TEXT(builder, "%s_place[i, j, k, %d] * %s(angle)", own, WEIGHT, part ? "sin" : "cos"));
}

/* Sums each face's columns, into rows[kind, face, row, direction], if `way` is 1. If it is 0, sums those rows
 * into faces[kind, face, 0, direction]. */
static void add_sum_along(const transform *work, int way)
{
    fdtd_builder *builder = work->builder;
    const char *own = work->prefix, *target = way ? "rows" : "faces";
    add_complex(
        work, target,
        (weft_array){
            builder->real, 4, {KINDS, FDTD_FAR_FACES, way ? work->extents[0] : 1, work->batch}, NULL});
    json_t *outer = builder->graph->nodes;
    weft_builder_loop(builder->graph, FDTD_TEXT(builder, "%s terms of %s", own, target),
                      FDTD_TEXT(builder, "%d", work->extents[way] / FDTD_FAR_TERMS), "part");
    json_t *map = weft_builder_node(builder->graph, named(work, target), "map");
    const char *sums[2];
    for (int part = 0; part < 2; part++)
        sums[part] = FDTD_TEXT(builder, "where(part > 0, %s_%s_%s, 0)", own, target, parts[part]);
    for (int term = 0; term < FDTD_FAR_TERMS; term++) {
        const char *at = FDTD_TEXT(builder, "%d * part + %d", FDTD_FAR_TERMS, term);
        for (int part = 0; part < 2; part++) {
            weft_builder_define(builder->graph, map, "let", FDTD_TEXT(builder, "v%d_%s", term, parts[part]),
                                way ? FDTD_TEXT(builder, "%s_surface_%s[i, j, k, %s]", own, parts[part], at)
                                    : FDTD_TEXT(builder, "%s_rows_%s[i, j, %s, l]", own, parts[part], at));
            weft_builder_define(builder->graph, map, "let", FDTD_TEXT(builder, "p%d_%s", term, parts[part]),
                                FDTD_TEXT(builder, "%s_factor_%s[%d, j, %s, l]", own, parts[part], way, at));
        }
        sums[0] =
            FDTD_TEXT(builder, "%s + v%d_re * p%d_re - v%d_im * p%d_im", sums[0], term, term, term, term);
        sums[1] =
            FDTD_TEXT(builder, "%s + v%d_re * p%d_im + v%d_im * p%d_re", sums[1], term, term, term, term);
    }
    for (int part = 0; part < 2; part++)
        weft_builder_define(builder->graph, map, "set",
                            FDTD_TEXT(builder, "%s_%s_%s", own, target, parts[part]), sums[part]);
    builder->graph->nodes = outer;
}

/* vector[kind, axis, frequency, direction] is L for E, and N for H. A face adds to N along its E, and to L
 * along its H. */
static void add_radiation_vectors(const transform *work)
{
    static const char *const lower_faces[2][2] = {{"4 * ((j + 1) % 3)", "4 * ((j + 2) % 3) + 2"},
                                                  {"4 * j", "4 * j + 2"}};
    fdtd_builder *builder = work->builder;
    const char *own = work->prefix;
    const int64_t padded = (int64_t)work->batches * work->batch;
    add_complex(work, "vector", (weft_array){builder->real, 4, {KINDS, 3, work->frequencies, padded}, NULL});
    for (fdtd_field field = FDTD_E; field <= FDTD_H; field++) {
        json_t *map =
            weft_builder_node(builder->graph, FDTD_TEXT(builder, "%s vector %c", own, "LN"[field]), "map");
        add_range(work, map, field == FDTD_E ? KIND_E : KIND_ARITHMETIC,
                  field == FDTD_E ? KIND_E + 1 : KINDS);
        add_range(work, map, 0, 3);
        weft_builder_range(builder->graph, map, "tone", "tone + 1");
        weft_builder_range(builder->graph, map, FDTD_TEXT(builder, "%d * batch", work->batch),
                           FDTD_TEXT(builder, "%d * (batch + 1)", work->batch));
        for (int part = 0; part < 2; part++) {
            const char *sum = "";
            for (int face = 0; face < 4; face++)
                sum = FDTD_TEXT(builder, "%s%s%s_faces_%s[i, %s + %d, 0, l - %d * batch]", sum,
                                face ? " + " : "", own, parts[part], lower_faces[field][face / 2], face % 2,
                                work->batch);
            weft_builder_define(builder->graph, map, "set",
                                FDTD_TEXT(builder, "%s_vector_%s", own, parts[part]), sum);
        }
    }
}

/* Only the modulus of source[frequency] counts, so Horner's rule may run forwards. */
static void add_source_spectrum(const transform *work)
{
    fdtd_builder *builder = work->builder;
    const char *own = work->prefix;
    const fdtd_magnitude *magnitude = &builder->model->magnitudes[work->far->magnitude];
    const int64_t rows = (int64_t)magnitude->count - 1;
    const weft_array areas = weft_builder_table(builder->graph, named(work, "source_area"),
                                                (weft_array){WEFT_F64, 1, {rows}, NULL});
    for (int64_t row = 0; row < rows; row++)
        weft_table_put(&areas, row, magnitude->rows[row + 1].value * magnitude->spacing);
    const weft_array form = {.type = WEFT_F64, .rank = 1, .shape = {work->frequencies}};
    const weft_array cosines = weft_builder_table(builder->graph, named(work, "row_cos"), form);
    const weft_array sines = weft_builder_table(builder->graph, named(work, "row_sin"), form);
    for (int i = 0; i < work->frequencies; i++) {
        const double turn = 2 * M_PI * work->far->frequencies.values[i] * magnitude->spacing;
        weft_table_put(&cosines, i, cos(turn));
        weft_table_put(&sines, i, sin(turn));
    }

    add_complex(work, "source", form);
    json_t *outer = builder->graph->nodes;
    weft_builder_loop(builder->graph, FDTD_TEXT(builder, "%s source rows", own),
                      FDTD_TEXT(builder, "%zu", magnitude->count - 1), "row");
    const char *re = named(work, "source_re"), *im = named(work, "source_im");
    json_t *map = weft_builder_map(builder->graph, named(work, "source"), re,
                                   FDTD_TEXT(builder, "c * %s - s * %s + %s_source_area[row]", re, im, own));
    weft_builder_define(builder->graph, map, "set", im, FDTD_TEXT(builder, "c * %s + s * %s", im, re));
    weft_builder_define(builder->graph, map, "let", "c", named(work, "row_cos"));
    weft_builder_define(builder->graph, map, "let", "s", named(work, "row_sin"));
    builder->graph->nodes = outer;
}

/* Defines NAME_theta_re ... NAME_phi_im: a radiation vector's parts across the direction. */
static void define_projections(const transform *work, json_t *map, int kind, const char *name)
{
    for (int part = 0; part < 2; part++) {
        const char *along[3];
        for (int axis = 0; axis < 3; axis++)
            along[axis] = FDTD_TEXT(work->builder, "%s_vector_%s[%d, %d, i, %zu * j + k]", work->prefix,
                                    parts[part], kind, axis, work->far->phi.count);
        weft_builder_define(
            work->builder->graph, map, "let", FDTD_TEXT(work->builder, "%s_theta_%s", name, parts[part]),
            FDTD_TEXT(work->builder, "cos_theta * (cos_phi * %s + sin_phi * %s) - sin_theta * %s", along[0],
                      along[1], along[2]));
        weft_builder_define(work->builder->graph, map, "let",
                            FDTD_TEXT(work->builder, "%s_phi_%s", name, parts[part]),
                            FDTD_TEXT(work->builder, "cos_phi * %s - sin_phi * %s", along[1], along[0]));
    }
}

static void set_result(const transform *work, json_t *map, const char *name, const char *value)
{
    const fdtd_far_field *far = work->far;
    const char *dataset = FDTD_TEXT(work->builder, "%s_%s", far->dataset, name);
    weft_builder_buffer(
        work->builder->graph, dataset,
        (weft_array){
            WEFT_F64, 3, {work->frequencies, (int64_t)far->theta.count, (int64_t)far->phi.count}, NULL});
    weft_builder_output(work->builder->graph, dataset);
    weft_builder_define(work->builder->graph, map, "set", dataset, value);
}

/* Defines MEAN_u = L_phi + Z0 N_theta and MEAN_v = Z0 N_phi - L_theta, and returns the RCS that they give. */
static const char *define_brackets(const transform *work, json_t *map, int kind, const char *mean)
{
    const char *impedance = weft_builder_number(work->builder->graph, FDTD_Z0);
    const char *squares = "";
    define_projections(work, map, kind, mean);
    for (int part = 0; part < 2; part++) {
        const char *of = parts[part];
        const char *u = FDTD_TEXT(work->builder, "%s_u_%s", mean, of),
                   *v = FDTD_TEXT(work->builder, "%s_v_%s", mean, of);
        weft_builder_define(
            work->builder->graph, map, "let", u,
            FDTD_TEXT(work->builder, "%s * %s_theta_%s + big_l_phi_%s", impedance, mean, of, of));
        weft_builder_define(
            work->builder->graph, map, "let", v,
            FDTD_TEXT(work->builder, "%s * %s_phi_%s - big_l_theta_%s", impedance, mean, of, of));
        squares = FDTD_TEXT(work->builder, "%s%s%s * %s + %s * %s", squares, part ? " + " : "", u, u, v, v);
    }
    return FDTD_TEXT(work->builder, "where(power > 0, 4 * pi * scale * scale * (%s) / power, 0)", squares);
}

/* E_theta and E_phi are the brackets times -j k / (4 pi), the sums' dt and the phase of the box's middle. */
static void add_results(const transform *work)
{
    fdtd_builder *builder = work->builder;
    const char *own = work->prefix, *dataset = work->far->dataset;
    const char *middle[3];
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = weft_builder_number(builder->graph,
                                           builder->model->grid.axes[axis].origin + middle_of(work, axis));
    const struct {
        const char *name;
        const char *value;
    } lets[] = {
        {"cos_theta", FDTD_TEXT(builder, "cos(%s_theta[j])", dataset)},
        {"sin_theta", FDTD_TEXT(builder, "sin(%s_theta[j])", dataset)},
        {"cos_phi", FDTD_TEXT(builder, "cos(%s_phi[k])", dataset)},
        {"sin_phi", FDTD_TEXT(builder, "sin(%s_phi[k])", dataset)},
        {"wavenumber", FDTD_TEXT(builder, "2 * pi * %s_frequency[i] / %s", dataset,
                                 weft_builder_number(builder->graph, FDTD_C))},
        {"scale", "wavenumber * dt / (4 * pi)"},
        {"angle",
         FDTD_TEXT(builder, "wavenumber * (sin_theta * (cos_phi * %s + sin_phi * %s) + cos_theta * %s)",
                   middle[0], middle[1], middle[2])},
        {"c", "scale * cos(angle)"},
        {"s", "scale * sin(angle)"},
        {"power",
         FDTD_TEXT(builder, "%s_source_re * %s_source_re + %s_source_im * %s_source_im", own, own, own, own)},
    };
    json_t *map = weft_builder_node(builder->graph, dataset, "map");
    for (size_t i = 0; i < WEFT_COUNT(lets); i++)
        weft_builder_define(builder->graph, map, "let", lets[i].name, lets[i].value);
    define_projections(work, map, KIND_E, "big_l");
    set_result(work, map, "rcs_arithmetic", define_brackets(work, map, KIND_ARITHMETIC, "arithmetic"));
    set_result(work, map, "rcs", define_brackets(work, map, KIND_GEOMETRIC, "geometric"));
    set_result(work, map, "e_theta_re", "s * geometric_u_re + c * geometric_u_im");
    set_result(work, map, "e_theta_im", "s * geometric_u_im - c * geometric_u_re");
    set_result(work, map, "e_phi_re", "s * geometric_v_re + c * geometric_v_im");
    set_result(work, map, "e_phi_im", "s * geometric_v_im - c * geometric_v_re");
}

static void add_far_field(fdtd_builder *builder, const fdtd_far_field *far)
{
    const fdtd_far_layout layout = weft_fdtd_far_layout(far);
    transform work = {
        .builder = builder,
        .far = far,
        .prefix = FDTD_TEXT(builder, "far%zu", far->index),
        .extents = {layout.extents[0], layout.extents[1]},
        .frequencies = (int)far->frequencies.count,
        .directions = (int)(far->theta.count * far->phi.count),
    };
    const int largest_batch = MAX(MOST_PARTIAL_SUMS / (KINDS * FDTD_FAR_FACES) / layout.extents[0], 1);
    work.batch = weft_fdtd_whole_vectors(howmany(work.directions, howmany(work.directions, largest_batch)));
    work.batches = howmany(work.directions, work.batch);
    add_tables(&work);

    json_t *outer = builder->graph->nodes;
    weft_builder_loop(builder->graph, FDTD_TEXT(builder, "%s frequencies", work.prefix),
                      FDTD_TEXT(builder, "%d", work.frequencies), "tone");
    add_surface_fields(&work);
    weft_builder_loop(builder->graph, FDTD_TEXT(builder, "%s directions", work.prefix),
                      FDTD_TEXT(builder, "%d", work.batches), "batch");
    add_phase_factors(&work);
    add_sum_along(&work, 1);
    add_sum_along(&work, 0);
    add_radiation_vectors(&work);
    builder->graph->nodes = outer;

    add_source_spectrum(&work);
    add_results(&work);
}

void weft_fdtd_lower_far_fields(fdtd_builder *builder)
{
    for (size_t i = 0; i < builder->model->far_field_count; i++)
        add_far_field(builder, &builder->model->far_fields[i]);
}
