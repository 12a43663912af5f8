/* Spectra, in f64 and after the loop: X(f) = dt sum of v[n] exp(-2 pi j f n dt) over every step but the last.
 * A complex table is a pair of buffers, NAME_re and NAME_im, of shape [trace, frequency]. */
#include "stages/fdtd/lower/lower.h"

static void add_complex_output(fdtd_builder *builder, const char *name, size_t traces,
                               const fdtd_probe *probe)
{
    const weft_array form = {
        .type = WEFT_F64, .rank = 2, .shape = {(int64_t)traces, (int64_t)probe->frequency_count}};
    for (int part = 0; part < 2; part++) {
        const char *buffer = FDTD_TEXT(builder, "%s_%s", name, part ? "im" : "re");
        weft_builder_buffer(builder->graph, buffer, form);
        weft_builder_output(builder->graph, buffer);
    }
}

static void add_frequencies(fdtd_builder *builder, const fdtd_probe *probe)
{
    const char *name = probe->dataset;
    const weft_array form = {.type = WEFT_F64, .rank = 1, .shape = {(int64_t)probe->frequency_count}};
    const weft_array frequencies =
        weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_frequency", name), form);
    const weft_array cosines =
        weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_step_cos", name), form);
    const weft_array sines =
        weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_step_sin", name), form);
    weft_builder_output(builder->graph, FDTD_TEXT(builder, "%s_frequency", name));
    for (int64_t i = 0; i < form.shape[0]; i++) {
        const double turn = 2 * M_PI * probe->frequencies[i] * builder->model->dt;
        weft_table_put(&frequencies, i, probe->frequencies[i]);
        weft_table_put(&cosines, i, cos(turn));
        weft_table_put(&sines, i, sin(turn));
    }
}

/* Horner's rule, from the last step to the first, needs no sine in the loop. */
static void add_horner_step(fdtd_builder *builder, const fdtd_probe *probe, const char *series)
{
    const char *name = FDTD_TEXT(builder, "%s_spectrum", series);
    const char *re = FDTD_TEXT(builder, "%s_re", name), *im = FDTD_TEXT(builder, "%s_im", name);
    add_complex_output(builder, name, probe->trace_count, probe);
    json_t *map = weft_builder_node(builder->graph, name, "map");
    weft_builder_define(builder->graph, map, "let", "c",
                        FDTD_TEXT(builder, "%s_step_cos[j]", probe->dataset));
    weft_builder_define(builder->graph, map, "let", "s",
                        FDTD_TEXT(builder, "%s_step_sin[j]", probe->dataset));
    weft_builder_define(builder->graph, map, "set", re,
                        FDTD_TEXT(builder, "c * %s + s * %s + dt * %s[i, steps - 2 - back]", re, im, series));
    weft_builder_define(builder->graph, map, "set", im, FDTD_TEXT(builder, "c * %s - s * %s", im, re));
}

/* A magnitude file's rows count at their own times here, each weighted by the time to the next. */
static void add_normalization(fdtd_builder *builder, const fdtd_probe *probe)
{
    const fdtd_magnitude *magnitude = &builder->model->magnitudes[probe->magnitude];
    const char *name = FDTD_TEXT(builder, "%s_normalization", probe->dataset);
    const weft_array form = {.type = WEFT_F64, .rank = 1, .shape = {(int64_t)magnitude->count - 1}};
    const weft_array times = weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_time", name), form);
    const weft_array areas = weft_builder_table(builder->graph, FDTD_TEXT(builder, "%s_area", name), form);
    for (int64_t i = 0; i < form.shape[0]; i++) {
        const fdtd_magnitude_row *row = &magnitude->rows[i];
        weft_table_put(&times, i, row->time);
        weft_table_put(&areas, i, row->value * (row[1].time - row->time));
    }

    add_complex_output(builder, name, 1, probe);
    json_t *outer = builder->graph->nodes;
    weft_builder_loop(builder->graph, FDTD_TEXT(builder, "%s rows", name),
                      FDTD_TEXT(builder, "%zu", magnitude->count - 1), "row");
    json_t *map = weft_builder_node(builder->graph, name, "map");
    weft_builder_define(builder->graph, map, "let", "angle",
                        FDTD_TEXT(builder, "2 * pi * %s_frequency[j] * %s_time[row]", probe->dataset, name));
    weft_builder_define(builder->graph, map, "set", FDTD_TEXT(builder, "%s_re", name),
                        FDTD_TEXT(builder, "%s_re + %s_area[row] * cos(angle)", name, name));
    weft_builder_define(builder->graph, map, "set", FDTD_TEXT(builder, "%s_im", name),
                        FDTD_TEXT(builder, "%s_im - %s_area[row] * sin(angle)", name, name));
    builder->graph->nodes = outer;
}

static void add_transfer(fdtd_builder *builder, const fdtd_probe *probe, const char *series)
{
    const char *name = FDTD_TEXT(builder, "%s_transfer", series);
    add_complex_output(builder, name, probe->trace_count, probe);
    json_t *map = weft_builder_node(builder->graph, name, "map");
    weft_builder_define(builder->graph, map, "let", "x_re", FDTD_TEXT(builder, "%s_spectrum_re", series));
    weft_builder_define(builder->graph, map, "let", "x_im", FDTD_TEXT(builder, "%s_spectrum_im", series));
    weft_builder_define(builder->graph, map, "let", "y_re",
                        FDTD_TEXT(builder, "%s_normalization_re[0, j]", probe->dataset));
    weft_builder_define(builder->graph, map, "let", "y_im",
                        FDTD_TEXT(builder, "%s_normalization_im[0, j]", probe->dataset));
    weft_builder_define(builder->graph, map, "let", "power", "y_re * y_re + y_im * y_im");
    weft_builder_define(builder->graph, map, "set", FDTD_TEXT(builder, "%s_re", name),
                        "where(power > 0, (x_re * y_re + x_im * y_im) / power, 0)");
    weft_builder_define(builder->graph, map, "set", FDTD_TEXT(builder, "%s_im", name),
                        "where(power > 0, (x_im * y_re - x_re * y_im) / power, 0)");
}

void weft_fdtd_lower_spectra(fdtd_builder *builder)
{
    const fdtd_probe *probes = builder->model->probes, *end = probes + builder->model->probe_count;
    json_t *outer = builder->graph->nodes;
    for (const fdtd_probe *probe = probes; probe < end; probe++) {
        if (!probe->frequencies)
            continue;
        if (builder->graph->nodes == outer)
            weft_builder_loop(builder->graph, "spectra", "steps - 1", "back");
        add_frequencies(builder, probe);
        const fdtd_columns columns = weft_fdtd_probe_columns(probe);
        for (int column = 0; column < columns.count; column++)
            add_horner_step(builder, probe,
                            FDTD_TEXT(builder, "%s%s", probe->dataset, columns.suffixes[column]));
    }
    builder->graph->nodes = outer;

    for (const fdtd_probe *probe = probes; probe < end; probe++) {
        if (!probe->has_transfer)
            continue;
        add_normalization(builder, probe);
        const fdtd_columns columns = weft_fdtd_probe_columns(probe);
        for (int column = 0; column < columns.count; column++)
            add_transfer(builder, probe,
                         FDTD_TEXT(builder, "%s%s", probe->dataset, columns.suffixes[column]));
    }
}
