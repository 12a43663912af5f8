/* Spectra, in f64 and after the loop: X(f) = dt sum of v[n] exp(-2 pi j f n dt) over every step but the last.
 * A complex table is a pair of buffers, NAME_re and NAME_im, of shape [trace, frequency]. */
#include "stages/fdtd/lower.h"

static void add_complex_output(fdtd_builder *builder, const char *name, size_t traces,
                               const fdtd_probe *probe)
{
    const weft_array form = {
        .type = WEFT_F64, .rank = 2, .shape = {(int64_t)traces, (int64_t)probe->frequency_count}};
    for (int part = 0; part < 2; part++) {
        const fdtd_text buffer = weft_fdtd_text("%s_%s", name, part ? "im" : "re");
        weft_fdtd_add_buffer(builder, buffer.text, form);
        weft_fdtd_add_output(builder, buffer.text);
    }
}

static void add_frequencies(fdtd_builder *builder, const fdtd_probe *probe)
{
    const char *name = probe->dataset;
    const weft_array form = {.type = WEFT_F64, .rank = 1, .shape = {(int64_t)probe->frequency_count}};
    const weft_array frequencies = weft_fdtd_add_table(builder, FDTD_TEXT("%s_frequency", name), form);
    const weft_array cosines = weft_fdtd_add_table(builder, FDTD_TEXT("%s_step_cos", name), form);
    const weft_array sines = weft_fdtd_add_table(builder, FDTD_TEXT("%s_step_sin", name), form);
    weft_fdtd_add_output(builder, FDTD_TEXT("%s_frequency", name));
    for (int64_t i = 0; i < form.shape[0]; i++) {
        const double turn = 2 * M_PI * probe->frequencies[i] * builder->model->dt;
        weft_fdtd_put(&frequencies, i, probe->frequencies[i]);
        weft_fdtd_put(&cosines, i, cos(turn));
        weft_fdtd_put(&sines, i, sin(turn));
    }
}

/* Horner's rule, from the last step to the first, needs no sine in the loop. */
static void add_horner_step(fdtd_builder *builder, const fdtd_probe *probe, const char *series)
{
    const fdtd_text name = weft_fdtd_text("%s_spectrum", series);
    const fdtd_text re = weft_fdtd_text("%s_re", name.text), im = weft_fdtd_text("%s_im", name.text);
    add_complex_output(builder, name.text, probe->trace_count, probe);
    json_t *map = weft_fdtd_add_node(builder, name.text, "map", NULL);
    weft_fdtd_define(builder, map, "let", "c", FDTD_TEXT("%s_step_cos[j]", probe->dataset));
    weft_fdtd_define(builder, map, "let", "s", FDTD_TEXT("%s_step_sin[j]", probe->dataset));
    weft_fdtd_define(builder, map, "set", re.text,
                     FDTD_TEXT("c * %s + s * %s + dt * %s[i, steps - 2 - back]", re.text, im.text, series));
    weft_fdtd_define(builder, map, "set", im.text, FDTD_TEXT("c * %s - s * %s", im.text, re.text));
}

/* A magnitude file's rows count at their own times here, each weighted by the time to the next. */
static void add_normalization(fdtd_builder *builder, const fdtd_probe *probe)
{
    const fdtd_magnitude *magnitude = &builder->model->magnitudes[probe->magnitude];
    const fdtd_text text = weft_fdtd_text("%s_normalization", probe->dataset);
    const char *name = text.text;
    const weft_array form = {.type = WEFT_F64, .rank = 1, .shape = {(int64_t)magnitude->count - 1}};
    const weft_array times = weft_fdtd_add_table(builder, FDTD_TEXT("%s_time", name), form);
    const weft_array areas = weft_fdtd_add_table(builder, FDTD_TEXT("%s_area", name), form);
    for (int64_t i = 0; i < form.shape[0]; i++) {
        const fdtd_magnitude_row *row = &magnitude->rows[i];
        weft_fdtd_put(&times, i, row->time);
        weft_fdtd_put(&areas, i, row->value * (row[1].time - row->time));
    }

    add_complex_output(builder, name, 1, probe);
    json_t *outer = weft_fdtd_begin_loop(builder, FDTD_TEXT("%s rows", name),
                                         FDTD_TEXT("%zu", magnitude->count - 1), "row");
    json_t *map = weft_fdtd_add_node(builder, name, "map", NULL);
    weft_fdtd_define(builder, map, "let", "angle",
                     FDTD_TEXT("2 * pi * %s_frequency[j] * %s_time[row]", probe->dataset, name));
    weft_fdtd_define(builder, map, "set", FDTD_TEXT("%s_re", name),
                     FDTD_TEXT("%s_re + %s_area[row] * cos(angle)", name, name));
    weft_fdtd_define(builder, map, "set", FDTD_TEXT("%s_im", name),
                     FDTD_TEXT("%s_im - %s_area[row] * sin(angle)", name, name));
    builder->nodes = outer;
}

static void add_transfer(fdtd_builder *builder, const fdtd_probe *probe, const char *series)
{
    const fdtd_text name = weft_fdtd_text("%s_transfer", series);
    add_complex_output(builder, name.text, probe->trace_count, probe);
    json_t *map = weft_fdtd_add_node(builder, name.text, "map", NULL);
    weft_fdtd_define(builder, map, "let", "x_re", FDTD_TEXT("%s_spectrum_re", series));
    weft_fdtd_define(builder, map, "let", "x_im", FDTD_TEXT("%s_spectrum_im", series));
    weft_fdtd_define(builder, map, "let", "y_re", FDTD_TEXT("%s_normalization_re[0, j]", probe->dataset));
    weft_fdtd_define(builder, map, "let", "y_im", FDTD_TEXT("%s_normalization_im[0, j]", probe->dataset));
    weft_fdtd_define(builder, map, "let", "power", "y_re * y_re + y_im * y_im");
    weft_fdtd_define(builder, map, "set", FDTD_TEXT("%s_re", name.text),
                     "where(power > 0, (x_re * y_re + x_im * y_im) / power, 0)");
    weft_fdtd_define(builder, map, "set", FDTD_TEXT("%s_im", name.text),
                     "where(power > 0, (x_im * y_re - x_re * y_im) / power, 0)");
}

void weft_fdtd_lower_spectra(fdtd_builder *builder)
{
    const fdtd_probe *probes = builder->model->probes, *end = probes + builder->model->probe_count;
    json_t *outer = builder->nodes;
    for (const fdtd_probe *probe = probes; probe < end; probe++) {
        if (!probe->frequencies)
            continue;
        if (builder->nodes == outer)
            weft_fdtd_begin_loop(builder, "spectra", "steps - 1", "back");
        add_frequencies(builder, probe);
        const fdtd_columns columns = weft_fdtd_probe_columns(probe);
        for (int column = 0; column < columns.count; column++)
            add_horner_step(builder, probe, FDTD_TEXT("%s%s", probe->dataset, columns.suffixes[column]));
    }
    builder->nodes = outer;

    for (const fdtd_probe *probe = probes; probe < end; probe++) {
        if (!probe->has_transfer)
            continue;
        add_normalization(builder, probe);
        const fdtd_columns columns = weft_fdtd_probe_columns(probe);
        for (int column = 0; column < columns.count; column++)
            add_transfer(builder, probe, FDTD_TEXT("%s%s", probe->dataset, columns.suffixes[column]));
    }
}
