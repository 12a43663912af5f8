#include "stages/transport/model.h"

#include <math.h>
#include <string.h>

#include "stages/transport/shapes.h"

void weft_transport_refuse(transport_model *model, const char *place, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(model->err->message, sizeof model->err->message, format, values);
    va_end(values);
    weft_error_prefix(model->err, "%s: ", place);
    model->status = WEFT_BAD_INPUT;
    longjmp(model->arena.out_of_memory, 1);
}

void weft_transport_require(transport_model *model, weft_status status)
{
    if (status == WEFT_OK)
        return;
    model->status = status;
    longjmp(model->arena.out_of_memory, 1);
}

void weft_transport_notify(transport_model *model, const char *place, const char *message)
{
    if (model->options->notify)
        model->options->notify(model->options->listener, TRANSPORT_TEXT("%s: %s", place, message));
}

double *weft_transport_filled(transport_model *model, size_t count, double value)
{
    double *values = TRANSPORT_NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

void weft_transport_check_material_count(transport_model *model, const char *place, size_t count)
{
    if ((double)count * model->groups * model->groups > 3e7)
        weft_transport_refuse(model, place,
                              "too many materials: their number times the square of the %d groups "
                              "may be at most 30,000,000",
                              model->groups);
}

transport_material weft_transport_material(transport_model *model, const char *name, const char *place)
{
    const size_t groups = (size_t)model->groups;
    weft_transport_check_material_count(model, place, (size_t)model->materials.count + 1);
    return (transport_material){
        .name = name,
        .place = place,
        .capture = TRANSPORT_NEW(double, groups),
        .scatter = TRANSPORT_NEW(double, groups),
        .fission = TRANSPORT_NEW(double, groups),
        .nu_s = weft_transport_filled(model, groups, 1),
        .nu_p = TRANSPORT_NEW(double, groups),
        .speed = weft_transport_filled(model, groups, 1),
        .transfer = TRANSPORT_NEW(double, groups *groups),
        .chi_p = weft_transport_filled(model, groups * groups, groups == 1),
    };
}

double weft_transport_nu(const transport_model *model, const transport_material *material, int group)
{
    double nu = material->nu_p[group];
    for (int family = 0; family < material->families; family++)
        nu += material->nu_d[family * model->groups + group];
    return nu;
}

double weft_transport_edge(const transport_grid *grid, int n)
{
    if (grid->edges)
        return grid->edges[n];
    return n == grid->count ? grid->high
                            : grid->low + (double)n * ((grid->high - grid->low) / (double)grid->count);
}

void weft_transport_list_edges(transport_model *model, transport_grid *grid)
{
    if (grid->edges || grid->count == 0)
        return;
    double *edges = TRANSPORT_NEW(double, grid->count + 1);
    for (int n = 0; n <= grid->count; n++)
        edges[n] = weft_transport_edge(grid, n);
    grid->edges = edges;
}

static transport_grid rising(transport_model *model, const char *place, transport_grid grid)
{
    for (int n = 1; n <= grid.count; n++) {
        const double edge = weft_transport_edge(&grid, n), before = weft_transport_edge(&grid, n - 1);
        if (!(edge > before) || !isfinite(edge - weft_transport_edge(&grid, 0)))
            weft_transport_refuse(model, place, "a grid must rise, but %.15g follows %.15g", edge, before);
    }
    return grid;
}

transport_grid weft_transport_grid(transport_model *model, const char *place, const double *edges,
                                   size_t count)
{
    if (count < 2)
        weft_transport_refuse(model, place, "a grid needs at least 2 edges, got %zu", count);
    return rising(model, place, (transport_grid){.count = (int)count - 1, .edges = edges});
}

transport_grid weft_transport_even_grid(transport_model *model, const char *place, double low, double high,
                                        int64_t bins)
{
    if (bins < 1 || bins > TRANSPORT_MOST_BINS)
        weft_transport_refuse(model, place, "a grid has from 1 to %d bins, got %lld", TRANSPORT_MOST_BINS,
                              (long long)bins);
    const transport_grid grid = {(int)bins, NULL, low, high};
    const double width = (high - low) / (double)bins;
    const bool outlasts_rounding = isnormal(width) && width > 1e-14 * fmax(fabs(low), fabs(high));
    return outlasts_rounding ? grid : rising(model, place, grid);
}

transport_source weft_transport_source(transport_model *model, const char *place)
{
    transport_source source = {
        .place = place,
        .row = {.odds = 1, .cosine = {-1, 2}, .turns = {0, 1}, .frame = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
        .group_odds = TRANSPORT_NEW(double, model->groups),
    };
    source.group_odds[0] = 1;
    return source;
}

void weft_transport_aim_source(transport_model *model, const char *place, const double *pole, source_row *row)
{
    double *first = row->frame[0], *second = row->frame[1], *w = row->frame[2];
    if (!weft_transport_normalise(pole, w))
        weft_transport_refuse(model, place, "a direction may not be zero");
    if (!weft_transport_normalise((const double[]){-w[1], w[0], 0}, first))
        return;
    for (int a = 0; a < 3; a++)
        second[a] = w[(a + 1) % 3] * first[(a + 2) % 3] - w[(a + 2) % 3] * first[(a + 1) % 3];
}

int weft_transport_add_bins(transport_model *model, transport_tally *tally, int count)
{
    const int stride = tally->bins;
    if ((double)stride * count > TRANSPORT_MOST_BINS)
        weft_transport_refuse(model, tally->place, "more than %d bins", TRANSPORT_MOST_BINS);
    tally->bins *= count;
    return stride;
}

void weft_transport_add_score(transport_model *model, const char *place, transport_tally *tally, int score,
                              const char *name)
{
    for (int n = 0; n < tally->score_count; n++) {
        if (tally->scores[n] == score)
            weft_transport_refuse(model, place, "the score \"%s\" is listed twice", name);
        if ((tally->scores[n] < TRACK_SCORES) != (score < TRACK_SCORES))
            weft_transport_refuse(model, place,
                                  "a tally cannot mix track and crossing scores, as \"%s\" and \"%s\" "
                                  "are",
                                  tally->score_names[n], name);
    }
    tally->score_names[tally->score_count] = name;
    tally->scores[tally->score_count++] = score;
}
