/* Cross sections, sources, and the alias tables of every discrete choice. */
#include <math.h>
#include <string.h>

#include "stages/transport/compile/tables.h"

typedef struct {
    transport_tables *tables;
    int size;
    double *odds; /* of the law that is being made; zeros between laws */
    int *pending;
    law_row *rows;
} law_maker;

/* Vose's method (1991): each column is topped up from one that has more than its share. Outcome 0 is certain
 * if all odds are 0. */
static int finish_law(law_maker *maker)
{
    double sum = 0, *odds = maker->odds;
    int likeliest = 0, poor = 0, rich = maker->size;
    for (int n = 0; n < maker->size; n++) {
        sum += odds[n];
        likeliest = odds[n] > odds[likeliest] ? n : likeliest;
    }
    for (int n = 0; n < maker->size; n++) {
        odds[n] = sum > 0 ? odds[n] / sum * maker->size : 0;
        maker->rows[n] = (law_row){0, {(short)(odds[n] > 0 ? n : likeliest)}};
        maker->pending[odds[n] < 1 ? poor++ : --rich] = n;
    }
    while (poor > 0 && rich < maker->size) {
        const int taker = maker->pending[--poor], giver = maker->pending[rich];
        maker->rows[taker] =
            (law_row){(unsigned)(fmax(odds[taker], 0) * 0x1p32), {(short)giver, (short)taker}};
        odds[giver] -= 1 - odds[taker];
        if (odds[giver] < 1)
            maker->pending[poor++] = maker->pending[rich++];
    }
    memset(odds, 0, sizeof *odds * (size_t)maker->size);
    return weft_catalogue_add(&maker->tables->model->arena, &maker->tables->laws, maker->rows);
}

static int group_law(law_maker *maker, const double *odds)
{
    memcpy(maker->odds, odds, sizeof *odds * (size_t)maker->tables->model->groups);
    return finish_law(maker);
}

static int reaction_law(law_maker *maker, const transport_material *material, int group)
{
    const transport_model *model = maker->tables->model;
    const double *transfer = material->transfer + group * model->groups;
    double sum = 0;
    for (int g = 0; g < model->groups; g++)
        sum += transfer[g];
    for (int g = 0; g < model->groups && sum > 0; g++)
        maker->odds[g] = material->scatter[group] * (transfer[g] / sum);
    const bool is_all_capture = material->scatter[group] + material->fission[group] == 0;
    maker->odds[model->groups] = material->fission[group];
    maker->odds[model->groups + 1] = is_all_capture                ? 1
                                     : model->has_implicit_capture ? 0
                                                                   : material->capture[group];
    return finish_law(maker);
}

static int family_law(law_maker *maker, const transport_material *material, int group)
{
    maker->odds[0] = material->nu_p[group];
    for (int j = 0; j < material->families; j++)
        maker->odds[1 + j] = material->nu_d[j * maker->tables->model->groups + group];
    return finish_law(maker);
}

static medium_row compile_medium(law_maker *maker, const transport_material *material, int g)
{
    const transport_model *model = maker->tables->model;
    const double capture = material->capture[g], fission = material->fission[g];
    const double total = capture + material->scatter[g] + fission, nu = weft_transport_nu(model, material, g);
    return (medium_row){
        .response = {[SCORE_FLUX] = 1,
                     [SCORE_DENSITY] = 1 / material->speed[g],
                     [SCORE_COLLISION] = total,
                     [SCORE_CAPTURE] = capture,
                     [SCORE_FISSION] = fission,
                     [SCORE_ABSORPTION] = capture + fission,
                     [SCORE_NU_FISSION] = nu * fission},
        .free_path = 1 / fmax(total, 1e-200),
        .speed = material->speed[g],
        .survival = total > 0 ? (material->scatter[g] + fission) / total : 1,
        .nu_s = material->nu_s[g],
        .nu = nu,
        .reaction_law = reaction_law(maker, material, g),
        .scatter_law = material->nu_s[g] > 1 ? group_law(maker, material->transfer + g * model->groups) : 0,
        .prompt_law = fission > 0 ? group_law(maker, material->chi_p + g * model->groups) : 0,
        .family_law = fission > 0 ? family_law(maker, material, g) : 0,
        .first_family = maker->tables->families.count,
    };
}

static void compile_sources(transport_tables *tables, law_maker *maker)
{
    transport_model *model = tables->model;
    double all = 0, so_far = 0;
    WEFT_EACH (n, model->sources)
        all += model->sources.items[n].row.odds;
    WEFT_EACH (n, model->sources) {
        const transport_source *source = &model->sources.items[n];
        source_row row = source->row;
        so_far += row.odds;
        row.odds = so_far / all;
        row.group_law = group_law(maker, source->group_odds);
        row.first_leg = weft_transport_add_legs(tables, &source->motion, &weft_transport_same_frame);
        TRANSPORT_PUSH(tables->sources, row);
    }
    tables->common.source_count = model->sources.count;
}

void weft_transport_compile_physics(transport_tables *tables)
{
    transport_model *model = tables->model;
    int outcomes = model->groups + 2;
    WEFT_EACH (n, model->materials)
        outcomes = WEFT_MAX(outcomes, model->materials.items[n].families + 1);
    while (1 << tables->law_bits < outcomes)
        tables->law_bits++;
    const int size = 1 << tables->law_bits;
    tables->laws.size = sizeof(law_row) * (size_t)size;
    law_maker maker = {tables, size, TRANSPORT_NEW(double, size), TRANSPORT_NEW(int, size),
                       TRANSPORT_NEW(law_row, size)};
    WEFT_EACH (n, model->materials) {
        const transport_material *material = &model->materials.items[n];
        for (int g = 0; g < model->groups; g++)
            TRANSPORT_PUSH(tables->media, compile_medium(&maker, material, g));
        for (int j = 0; j < material->families; j++)
            TRANSPORT_PUSH(tables->families,
                           (family_row){.mean_life = 1 / material->decay_rate[j],
                                        .law = group_law(&maker, material->chi_d + j * model->groups)});
    }
    compile_sources(tables, &maker);
}
