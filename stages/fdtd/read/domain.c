/* A probe's `domain`: which steps it lists, and at which frequencies it has a spectrum. Times and frequencies
 * are rounded to f32 wherever semba-fdtd does so, because the number of rows depends on it. */
#include "stages/fdtd/read/reader.h"

weft_status weft_fdtd_read_window(fdtd_reader *reader, const weft_json *domain, fdtd_window_rule rule,
                                  fdtd_window *window)
{
    double first, last, period;
    WEFT_TRY(weft_fdtd_read_number(reader, domain, "initialTime", FDTD_NOT_NEGATIVE, 0, &first));
    WEFT_TRY(weft_fdtd_read_number(reader, domain, "finalTime", FDTD_NOT_NEGATIVE, 0, &last));
    WEFT_TRY(weft_fdtd_read_number(reader, domain, "samplingPeriod", FDTD_NOT_NEGATIVE, 0, &period));
    *window = (fdtd_window){.stride = 1, .last = INFINITY};
    const double dt = reader->model->dt;
    if (rule == FDTD_NEVER)
        return WEFT_OK;
    if (rule == FDTD_IF_SET && (last == 0 || period == 0)) {
        if (first > dt || period >= 2 * dt || (last > 0 && last < (double)(reader->model->steps - 2) * dt))
            weft_fdtd_notify(reader, domain,
                             "every step is listed: a time window needs both finalTime and samplingPeriod");
        return WEFT_OK;
    }

    period = fmax((float)period, dt);
    window->stride = (int64_t)fmin(period / dt, (double)reader->model->steps);
    window->first = (float)first < period ? 0 : (float)first;
    window->last = fmax((float)last, window->first + period) + dt / 2;
    return WEFT_OK;
}

weft_status weft_fdtd_read_band(fdtd_reader *reader, const weft_json *domain, fdtd_band *band)
{
    const weft_json final = weft_json_key(domain, "finalFrequency");
    const weft_json number = weft_json_key(domain, "numberOfFrequencies");
    double from, to;
    int asked;
    WEFT_TRY(weft_fdtd_read_number(reader, domain, "initialFrequency", FDTD_NOT_NEGATIVE, NAN, &from));
    WEFT_TRY(weft_fdtd_read_number(reader, domain, "finalFrequency", FDTD_NOT_NEGATIVE, NAN, &to));
    WEFT_TRY(weft_fdtd_read_count(reader, &number, FDTD_MOST_FREQUENCIES, &asked));
    const float lowest = (float)from, highest = (float)to;
    const float step = (highest - lowest) / (float)asked;
    if (!isnormal(step) || step < 0)
        return weft_fail_at(reader->err, &final, "must be above initialFrequency, %g Hz, got %g", from, to);
    *band = (fdtd_band){lowest, highest, step, truncf((highest - lowest) / step)};
    return WEFT_OK;
}

static weft_status read_frequencies(fdtd_reader *reader, const weft_json *domain, fdtd_probe *probe)
{
    fdtd_band band;
    WEFT_TRY(weft_fdtd_read_band(reader, domain, &band));
    probe->frequency_count = (size_t)band.intervals + 2;
    probe->frequencies = weft_fdtd_allocate(reader, probe->frequency_count, sizeof *probe->frequencies);
    if (!probe->frequencies)
        return WEFT_NO_MEMORY;
    const float log_lowest = fmaxf(1, log10f(band.lowest));
    const float log_step = (log10f(band.highest) - log_lowest) / band.intervals;
    for (size_t i = 0; i < probe->frequency_count; i++)
        probe->frequencies[i] = probe->is_logarithmic ? expf((log_lowest + (float)i * log_step) * logf(10))
                                                      : band.lowest + (float)i * band.step;
    const weft_json final = weft_json_key(domain, "finalFrequency");
    if (!isfinite(probe->frequencies[probe->frequency_count - 1]))
        return weft_fail_at(reader->err, &final,
                            "the last frequency, one step beyond %g Hz, is outside the range of f32",
                            band.highest);
    return WEFT_OK;
}

weft_status weft_fdtd_read_domain_type(fdtd_reader *reader, const weft_json *domain, fdtd_domain_type *type)
{
    static const char *const types[] = {"time", "frequency", "timeFrequency", NULL};
    int choice;
    if (domain->value)
        WEFT_TRY(weft_json_object(domain, reader->err));
    WEFT_TRY(weft_fdtd_read_choice(reader, domain, "type", types, FDTD_TIME, &choice));
    *type = (fdtd_domain_type)choice;
    const weft_json number = weft_json_key(domain, "numberOfFrequencies");
    if (*type == FDTD_TIME && json_number_value(number.value) > 0)
        weft_fdtd_notify(reader, &number, "ignored, because the domain's type is \"time\"");
    const weft_json file = weft_json_key(domain, "magnitudeFile");
    if (*type == FDTD_TIME && file.value)
        weft_fdtd_notify(reader, &file, "ignored, because the domain's type is \"time\"");
    return WEFT_OK;
}

static void note_late_window(const fdtd_reader *reader, const weft_json *domain, const fdtd_probe *probe)
{
    const fdtd_model *model = reader->model;
    const int64_t last_step = model->steps - 1, last_listed = last_step - last_step % probe->window.stride;
    const double lag = probe->field == FDTD_H ? model->dt / 2 : 0;
    if ((double)last_listed * model->dt + lag < probe->window.first)
        weft_fdtd_notify(reader, domain, "the run ends at %g s, so the probe's files have no rows",
                         (double)last_step * model->dt);
}

weft_status weft_fdtd_read_domain(fdtd_reader *reader, const weft_json *domain, fdtd_probe *probe)
{
    fdtd_domain_type type;
    WEFT_TRY(weft_fdtd_read_domain_type(reader, domain, &type));
    WEFT_TRY(
        weft_fdtd_read_window(reader, domain, type == FDTD_TIME ? FDTD_IF_SET : FDTD_NEVER, &probe->window));
    note_late_window(reader, domain, probe);
    if (type == FDTD_TIME)
        return WEFT_OK;
    WEFT_TRY(read_frequencies(reader, domain, probe));
    const weft_json file = weft_json_key(domain, "magnitudeFile");
    probe->has_transfer = file.value != NULL;
    return file.value ? weft_fdtd_read_magnitude(reader, &file, &probe->magnitude) : WEFT_OK;
}
