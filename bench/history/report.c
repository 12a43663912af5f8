#include "bench/history/report.h"

#include <math.h>

#include "bench/history/labels.h"

extern const char weft_bench_history_report_css[];

enum {
    WIDTH = 960,
    HEIGHT = 250,
    LEFT = 72,
    RIGHT = WIDTH - 12,
    TOP = 22,
    BOTTOM = HEIGHT - 26,
    LABEL_WIDTH = 36,
    MOST_MARKED_POINTS = 400, /* more would run together */
};

typedef struct {
    const weft_timeline *timeline;
    double low, high, tick;
    FILE *to;
} chart;

static void write_text(const char *text, FILE *to)
{
    for (; *text; text++) {
        if (*text == '<' || *text == '>' || *text == '&' || *text == '"' || *text == '\'')
            fprintf(to, "&#%d;", *text);
        else
            fputc(*text, to);
    }
}

static void write_amount(double value, const char *unit, FILE *to)
{
    fprintf(to, fabs(value) >= 1e4 && fabs(value) < 1e7 ? "%.0f " : "%.4g ", value);
    write_text(unit, to);
}

static const char *direction(const weft_timeline *timeline, const weft_change *change)
{
    return weft_change_is_slowdown(timeline, change) ? "slower" : "faster";
}

static void write_step(const weft_change *change, FILE *to)
{
    if (change->before * change->after > 0)
        fprintf(to, "%+.0f%%", 100 * weft_change_share(change));
    else
        fprintf(to, "%+.3g", change->after - change->before);
}

/* The scale ends on round numbers and covers the spread. It leaves out spikes that would flatten the rest. */
static chart fit_chart(const weft_timeline *timeline, FILE *to)
{
    weft_numbers medians = {0};
    chart c = {.timeline = timeline, .low = INFINITY, .high = -INFINITY, .to = to};
    for (size_t i = 0; i < timeline->points.count; i++)
        if (timeline->points.items[i].samples)
            weft_numbers_add(&medians, timeline->points.items[i].value.median);
    weft_quartiles usual = weft_quartiles_of(&medians);
    for (size_t k = 0; k < timeline->change_count; k++) {
        usual.lower = fmin(usual.lower, fmin(timeline->changes[k].before, timeline->changes[k].after));
        usual.upper = fmax(usual.upper, fmax(timeline->changes[k].before, timeline->changes[k].after));
    }
    weft_numbers_release(&medians);
    const double reach = fmax(4 * (usual.upper - usual.lower), 0.5 * fabs(usual.median));
    for (size_t i = 0; i < timeline->points.count; i++) {
        const weft_quartiles *value = &timeline->points.items[i].value;
        if (value->median >= usual.lower - reach && value->median <= usual.upper + reach) {
            c.low = fmin(c.low, value->lower);
            c.high = fmax(c.high, value->upper);
        }
    }
    if (!isfinite(c.high - c.low))
        c.low = c.high = 0;
    const double span = fmax(c.high - c.low, c.high != 0 ? 0.02 * fabs(c.high) : 1);
    const double power = pow(10, floor(log10(span / 5)));
    c.tick = power * (span / 5 > 5 * power ? 10 : span / 5 > 2 * power ? 5 : 2);
    c.low = c.tick * floor(c.low / c.tick - 0.01);
    c.high = c.tick * ceil(c.high / c.tick + 0.01);
    return c;
}

static double x_of(const chart *c, double index)
{
    return LEFT + (RIGHT - LEFT) * (index + 0.5) / (double)c->timeline->points.count;
}

static double y_of(const chart *c, double value)
{
    return BOTTOM - (BOTTOM - TOP) * (fmin(fmax(value, c->low), c->high) - c->low) / (c->high - c->low);
}

static void draw_axes(const chart *c)
{
    for (int k = 0; k < 12 && c->low + (k - 0.5) * c->tick < c->high; k++) {
        const double value = c->tick * (round(c->low / c->tick) + k), y = y_of(c, value);
        fprintf(
            c->to,
            "<line class=grid x1=%d x2=%d y1=%.1f y2=%.1f /><text x=%d y=%.1f text-anchor=end>%.6g</text>\n",
            LEFT, RIGHT, y, y, LEFT - 8, y + 4, value);
    }
    fprintf(c->to, "<text x=%d y=11 text-anchor=end>", LEFT - 8);
    write_text(c->timeline->unit, c->to);
    fputs("</text>\n", c->to);
    const weft_series_points *points = &c->timeline->points;
    const size_t labels = points->count < 6 ? points->count : 6;
    for (size_t k = 0; k < labels; k++) {
        const size_t i = labels > 1 ? k * (points->count - 1) / (labels - 1) : 0;
        const double x = x_of(c, (double)i);
        fprintf(c->to, "<text x=%.1f y=%d text-anchor=%s>", x, HEIGHT - 6, x > RIGHT - 60 ? "end" : "middle");
        write_text(weft_revision_label(points->items[i].name).text, c->to);
        fputs("</text>\n", c->to);
    }
}

/* The points first..end all have samples. */
static void draw_stretch(const chart *c, size_t first, size_t end)
{
    const weft_series_point *points = c->timeline->points.items;
    fputs("<polygon class=spread points=\"", c->to);
    const double overhang = end - first == 1 ? 4 : 0; /* so that a lone point shows its spread */
    for (size_t i = first; i < end; i++)
        fprintf(c->to, "%.1f,%.1f ", x_of(c, (double)i) - overhang, y_of(c, points[i].value.upper));
    if (overhang > 0)
        fprintf(c->to, "%.1f,%.1f %.1f,%.1f ", x_of(c, (double)first) + overhang,
                y_of(c, points[first].value.upper), x_of(c, (double)first) + overhang,
                y_of(c, points[first].value.lower));
    for (size_t i = end; i-- > first;)
        fprintf(c->to, "%.1f,%.1f ", x_of(c, (double)i) - overhang, y_of(c, points[i].value.lower));
    fputs("\"/>\n<polyline class=median points=\"", c->to);
    for (size_t i = first; i < end; i++)
        fprintf(c->to, "%.1f,%.1f ", x_of(c, (double)i), y_of(c, points[i].value.median));
    fputs("\"/>\n", c->to);
}

static void draw_point(const chart *c, size_t i)
{
    const weft_series_point *point = &c->timeline->points.items[i];
    const double x = x_of(c, (double)i), value = point->value.median;
    const bool is_off_scale = value < c->low || value > c->high;
    if (point->samples == 0 && point->failures)
        fprintf(c->to, "<text class=slower x=%.1f y=%d text-anchor=middle>&#10005;<title>failed at ", x,
                BOTTOM - 3);
    else if (is_off_scale)
        fprintf(c->to, "<text x=%.1f y=%.1f text-anchor=middle>%s<title>", x,
                y_of(c, value) + (value > c->high ? -2 : 10), value > c->high ? "&#9650;" : "&#9660;");
    else if (point->samples && c->timeline->points.count <= MOST_MARKED_POINTS)
        fprintf(c->to, "<circle class=point cx=%.1f cy=%.1f r=%s><title>", x, y_of(c, value),
                c->timeline->points.count > 100 ? "1.6" : "2.8");
    else
        return;
    write_text(point->name, c->to);
    if (point->samples) {
        fputs(": ", c->to);
        write_amount(value, c->timeline->unit, c->to);
        fprintf(c->to, ", n = %zu", point->samples);
    }
    fprintf(c->to, ", %s</title></%s>\n", weft_date_label(point->measured_at).text,
            point->samples && !is_off_scale ? "circle" : "text");
}

static void draw_changes(const chart *c)
{
    const weft_timeline *timeline = c->timeline;
    double labelled = -INFINITY;
    for (size_t k = 0; k < timeline->change_count; k++) {
        const weft_change *change = &timeline->changes[k];
        const double x = x_of(c, (double)change->index - 0.5);
        const double next = k + 1 < timeline->change_count ? x_of(c, (double)change[1].index - 0.5) : RIGHT;
        if (k == 0)
            fprintf(c->to, "<path class=level d=\"M%d %.1fH%.1f\"/>", LEFT, y_of(c, change->before), x);
        fprintf(c->to,
                "<path class=level d=\"M%.1f %.1fH%.1f\"/><line class=%s x1=%.1f x2=%.1f y1=%d y2=%d />\n", x,
                y_of(c, change->after), next, direction(timeline, change), x, x, TOP - 6, BOTTOM);
        const bool yields = k + 1 < timeline->change_count && next - x <= LABEL_WIDTH &&
                            fabs(weft_change_share(change + 1)) > fabs(weft_change_share(change));
        if (x - labelled > LABEL_WIDTH && !yields) {
            fprintf(c->to, "<text class=%s x=%.1f y=11 text-anchor=middle>", direction(timeline, change), x);
            write_step(change, c->to);
            fputs("</text>\n", c->to);
            labelled = x;
        }
    }
}

static void draw_chart(const weft_timeline *timeline, FILE *to)
{
    const chart c = fit_chart(timeline, to);
    fprintf(to, "<svg viewBox=\"0 0 %d %d\" role=img aria-label=\"Median and quartiles by revision\">\n",
            WIDTH, HEIGHT);
    draw_axes(&c);
    for (size_t first = 0, end = 0; first < timeline->points.count; first = end + 1) {
        for (end = first; end < timeline->points.count && timeline->points.items[end].samples;)
            end++;
        if (end > first)
            draw_stretch(&c, first, end);
    }
    for (size_t i = 0; i < timeline->points.count; i++)
        draw_point(&c, i);
    draw_changes(&c);
    fputs("</svg>\n", to);
}

static void write_change_cell(const weft_timeline *timeline, const weft_change *change, FILE *to)
{
    fprintf(to, "<td class=%s>", direction(timeline, change));
    write_step(change, to);
    fprintf(to, " %s", direction(timeline, change));
}

static void list_changes(const weft_timeline *timeline, FILE *to)
{
    if (timeline->change_count == 0) {
        fprintf(to, "<p>%s</p>\n",
                timeline->points.count < WEFT_FEWEST_FOR_A_CHANGE
                    ? "Too few revisions to show a change of level."
                    : "No change of level.");
        return;
    }
    fputs("<table><tr><th>Since<th>Measured<th>Before<th>After<th>Change\n", to);
    for (size_t k = 0; k < timeline->change_count; k++) {
        const weft_change *change = &timeline->changes[k];
        const weft_series_point *point = &timeline->points.items[change->index];
        fputs("<tr><td>", to);
        write_text(weft_revision_label(point->name).text, to);
        fprintf(to, "<td>%.10s<td>", weft_date_label(point->measured_at).text);
        write_amount(change->before, timeline->unit, to);
        fputs("<td>", to);
        write_amount(change->after, timeline->unit, to);
        write_change_cell(timeline, change, to);
        fputs(point->accepted ? " (accepted)\n" : "\n", to);
    }
    fputs("</table>\n", to);
}

static void write_keys(const json_t *series, FILE *to)
{
    static const char *const keys[] = {"settings", "input", "device", "machine"};
    for (size_t i = 0; i < WEFT_COUNT(keys); i++)
        if (*weft_text_at(series, keys[i])) {
            fprintf(to, " &#183; %s ", keys[i]);
            write_text(weft_text_at(series, keys[i]), to);
        }
}

static void write_overview_row(const json_t *series, const weft_timeline *timeline, size_t number, FILE *to)
{
    fprintf(to, "<tr><td><a href=\"#series%zu\">", number);
    write_text(weft_text_at(series, "benchmark"), to);
    fputs("</a><td>", to);
    write_text(weft_text_at(series, "settings"), to);
    fprintf(to, "<td>%zu<td>", timeline->points.count);
    const weft_series_point *last =
        timeline->points.count ? &timeline->points.items[timeline->points.count - 1] : NULL;
    if (last && last->samples)
        write_amount(last->value.median, timeline->unit, to);
    else
        fputs(last && last->failures ? "<span class=slower>failed</span>" : "missing", to);
    if (last && timeline->change_count) {
        const weft_change *change = &timeline->changes[timeline->change_count - 1];
        write_change_cell(timeline, change, to);
        fputs(" since ", to);
        write_text(weft_revision_label(timeline->points.items[change->index].name).text, to);
    } else {
        fputs("<td>none", to);
    }
    fputc('\n', to);
}

void weft_report_write(const json_t *series, const weft_timeline *timelines, FILE *to)
{
    fprintf(to,
            "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
            "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
            "<title>Benchmark history</title>\n<style>\n%s</style>\n<h1>Benchmark history</h1>\n"
            "<p>%zu series, oldest revision first. The line is the median and the band lies between the "
            "quartiles. "
            "A dashed line marks a change of level, a cross a failure, and a triangle a value off the "
            "scale.</p>\n"
            "<table><tr><th>Benchmark<th>Settings<th>Revisions<th>Latest<th>Last change\n",
            weft_bench_history_report_css, json_array_size(series));
    for (size_t i = 0; i < json_array_size(series); i++)
        write_overview_row(json_array_get(series, i), &timelines[i], i + 1, to);
    fputs("</table>\n", to);
    for (size_t i = 0; i < json_array_size(series); i++) {
        const json_t *one = json_array_get(series, i);
        fprintf(to, "<h2 id=series%zu>", i + 1);
        write_text(weft_text_at(one, "benchmark"), to);
        fprintf(to, "</h2>\n<p>%.0f samples", weft_number_at(one, "samples"));
        write_keys(one, to);
        fputs("</p>\n", to);
        draw_chart(&timelines[i], to);
        list_changes(&timelines[i], to);
    }
    fputs("</html>\n", to);
}
