/* The far field's part in the step loop: running Fourier sums of the tangential fields on its box.
 * The frequencies are the vector axis, so a face costs the same whichever way it lies. */
#include "stages/fdtd/far_faces.h"
#include "stages/fdtd/lower/lower.h"

/* farN_phasor[field, step, l] is exp(-j w t), laid out like the sums. H is half a step later than E. */
static void add_phasors(fdtd_builder *builder, const fdtd_far_field *far, int width)
{
    const int64_t count = (int64_t)far->frequencies.count;
    const weft_array form = {.type = WEFT_F64, .rank = 1, .shape = {width}};
    const weft_array turns =
        weft_builder_table(builder->graph, FDTD_TEXT(builder, "far%zu_turn", far->index), form);
    for (int64_t l = 0; l < 2 * count; l++)
        weft_table_put(&turns, l, 2 * M_PI * far->frequencies.values[l % count] * builder->model->dt);

    const char *name = FDTD_TEXT(builder, "far%zu_phasor", far->index);
    weft_builder_buffer(
        builder->graph, name,
        (weft_array){.type = builder->real, .rank = 3, .shape = {2, builder->model->steps, width}});
    weft_fdtd_add_map(
        builder, name, NULL, name,
        FDTD_TEXT(builder, "cos(far%zu_turn[k] * (j + i / 2) + (k >= %d) * pi / 2)", far->index, (int)count));
}

static const char *const sum_ports[] = {"e_sum", "h_below_sum", "h_above_sum"};

static void add_face(fdtd_builder *builder, const fdtd_far_field *far, int index, int width)
{
    const fdtd_far_face face = weft_fdtd_far_face(&far->nodes, index);
    const fdtd_wave_face *samples = &face.samples;
    if (weft_fdtd_box_count(samples->box) == 0)
        return;
    const char *e = weft_fdtd_field_name((fdtd_component){FDTD_E, samples->e_axis});
    const char *h = weft_fdtd_field_name((fdtd_component){FDTD_H, samples->h_axis});
    json_t *node = weft_fdtd_add_node(builder,
                                      FDTD_TEXT(builder, "far%zu %s %s", far->index, e,
                                                weft_fdtd_wall_name(samples->normal, samples->side)),
                                      "fdtd.face_sums", &samples->box);
    weft_builder_range(builder->graph, node, "0", FDTD_TEXT(builder, "%d", width));

    const char *along[2];
    for (int way = 0; way < 2; way++) {
        const int axis = face.axes[way];
        along[way] = weft_fdtd_index(builder, axis, builder->stored.lo[axis] - samples->box.lo[axis]);
    }
    for (size_t i = 0; i < WEFT_COUNT(sum_ports); i++)
        weft_builder_define(builder->graph, node, "buffers", sum_ports[i],
                            FDTD_TEXT(builder, "far%zu_%s[%d, %s, %s, l]", far->index, sum_ports[i], index,
                                      along[0], along[1]));
    int below[3] = {0};
    below[samples->normal] = -1;
    weft_builder_define(builder->graph, node, "buffers", "e", e);
    weft_builder_define(builder->graph, node, "buffers", "h_below", weft_fdtd_view(builder, h, below));
    weft_builder_define(builder->graph, node, "buffers", "h_above", h);
    weft_builder_define(builder->graph, node, "buffers", "e_phasor",
                        FDTD_TEXT(builder, "far%zu_phasor[0, n, l]", far->index));
    weft_builder_define(builder->graph, node, "buffers", "h_phasor",
                        FDTD_TEXT(builder, "far%zu_phasor[1, n, l]", far->index));
}

void weft_fdtd_lower_far_tables(fdtd_builder *builder)
{
    for (size_t f = 0; f < builder->model->far_field_count; f++) {
        const fdtd_far_field *far = &builder->model->far_fields[f];
        const fdtd_far_layout layout = weft_fdtd_far_layout(far);
        const weft_array form = {
            .type = builder->real,
            .rank = 4,
            .shape = {FDTD_FAR_FACES, layout.extents[0], layout.extents[1], layout.width}};
        for (size_t i = 0; i < WEFT_COUNT(sum_ports); i++)
            weft_builder_buffer(builder->graph, FDTD_TEXT(builder, "far%zu_%s", far->index, sum_ports[i]),
                                form);
        add_phasors(builder, far, layout.width);
    }
}

void weft_fdtd_lower_far_sums(fdtd_builder *builder)
{
    for (size_t f = 0; f < builder->model->far_field_count; f++) {
        const fdtd_far_field *far = &builder->model->far_fields[f];
        for (int index = 0; index < FDTD_FAR_FACES; index++)
            add_face(builder, far, index, weft_fdtd_far_layout(far).width);
    }
}
