/* What is local to a plane of constant y: the transforms, the products between them, and the CFL rate. */
#include <math.h>

#include "stages/channel/lower/lower.h"
#include "stages/fft/codelets.h"

static weft_array physical_form(const channel_graph *graph)
{
    const channel_model *model = graph->model;
    const int64_t along_x = 2 * weft_fft_fast_length(3 * (model->nx + 1) / 2);
    return (weft_array){
        graph->real, 3, {weft_channel_points(model), weft_fft_fast_length(3 * model->nz), along_x}, NULL};
}

static void add_transform(channel_graph *graph, const char *name, const char *in, const char *out,
                          bool is_forward)
{
    const weft_array form = physical_form(graph);
    json_t *node = weft_builder_fft(BUILDER, name, in, out, is_forward);
    weft_builder_set(BUILDER, node, "axes", json_pack("[ii]", 1, 2));
    weft_builder_set(BUILDER, node, "pad", json_true());
    weft_builder_set(BUILDER, node, "scale",
                     is_forward ? json_sprintf("1 / (%d * %d)", (int)form.shape[1], (int)form.shape[2])
                                : json_integer(1));
}

/* Into FIELD_SUFFIX. */
static void to_physical(channel_graph *graph, int field, const char *suffix)
{
    const char *name = weft_channel_field_name(graph, field), *physical = TEXT("%s_%s", name, suffix);
    weft_builder_buffer(BUILDER, physical, physical_form(graph));
    add_transform(graph, physical, name, physical, false);
}

/* Pi is rounded to f32 here because `channel` has it so, and an adaptive run must take the same steps. */
static void add_cfl_rate(channel_graph *graph, const char *name, const char *suffix)
{
    const channel_model *model = graph->model;
    const weft_array form = physical_form(graph);
    const char *turn = weft_builder_number(BUILDER, 2 * (double)(float)M_PI);
    json_t *node = weft_builder_reduce(
        BUILDER, name, "max",
        TEXT("abs(u_%s) * (alfa0 * %d / %s) + abs(v_%s) * inverse_dy + abs(w_%s) * (beta0 * %d / %s)", suffix,
             (int)form.shape[2], turn, suffix, suffix, (int)form.shape[1], turn),
        "cfl_rate");
    weft_builder_span(BUILDER, node, 2, model->ny + 1);
    weft_builder_span(BUILDER, node, 0, form.shape[1]);
    weft_builder_span(BUILDER, node, 0, form.shape[2]);
}

void weft_channel_lower_first_cfl(channel_graph *graph)
{
    weft_builder_buffer(BUILDER, "cfl_rate", (weft_array){.type = graph->real});
    for (int field = 0; field < 3; field++)
        to_physical(graph, field, "start");
    add_cfl_rate(graph, "first CFL rate", "start");
}

typedef struct {
    const char *name, *value;
} product;

/* Leaves the spectrum of each under its name. */
static void transform_products(channel_graph *graph, const char *name, const product *products, size_t count)
{
    json_t *node = weft_builder_node(BUILDER, name, "map");
    for (const product *at = products; at < products + count; at++) {
        const char *physical = TEXT("%s_xz", at->name);
        weft_builder_buffer(BUILDER, physical, physical_form(graph));
        weft_builder_define(BUILDER, node, "set", physical, at->value);
        weft_channel_add_spectrum(graph, at->name);
        add_transform(graph, at->name, physical, at->name, true);
    }
}

static void set_parts(channel_graph *graph, json_t *node, const char *target, const char *re, const char *im)
{
    weft_builder_define(BUILDER, node, "set", TEXT("%s.re", target), re);
    weft_builder_define(BUILDER, node, "set", TEXT("%s.im", target), im);
}

/* u and w are spent once they are transformed. So u takes the vorticity and w the flux of v, which saves a
 * ninth of the memory. In the mean mode, the vorticity's equation is that of U + i W. */
static void combine_velocity_products(channel_graph *graph, json_t *node)
{
    weft_builder_define(BUILDER, node, "let", "is_mean", CHANNEL_IS_MEAN);
    set_parts(graph, node, "u", "where(is_mean, u.re, a * w.im - b * u.im)",
              "where(is_mean, w.re, b * u.re - a * w.re)");
    weft_builder_define(BUILDER, node, "set", "w", "-(a * a * uu_vv + b * b * ww_vv + 2 * a * b * uw)");
    weft_channel_add_spectrum(graph, "v_source");
    set_parts(graph, node, "v_source", "-(a * uv.im + b * vw.im)", "a * uv.re + b * vw.re");
    weft_channel_add_spectrum(graph, "eta_flux");
    set_parts(graph, node, "eta_flux", "where(is_mean, -uv.re, b * uv.im - a * vw.im)",
              "where(is_mean, -vw.re, a * vw.re - b * uv.re)");
    weft_channel_add_spectrum(graph, "eta_source");
    set_parts(graph, node, "eta_source",
              "where(is_mean, force_x, a * b * (uu_vv.re - ww_vv.re) + (b * b - a * a) * uw.re)",
              "where(is_mean, meanpz, a * b * (uu_vv.im - ww_vv.im) + (b * b - a * a) * uw.im)");
}

static void transform_scalar_products(channel_graph *graph, int field)
{
    const char *phi = weft_channel_field_name(graph, field);
    to_physical(graph, field, "xz");
    const product products[] = {
        {TEXT("%s_flux", phi), TEXT("-v_xz * %s_xz", phi)},
        {TEXT("u%s", phi), TEXT("u_xz * %s_xz", phi)},
        {TEXT("w%s", phi), TEXT("w_xz * %s_xz", phi)},
    };
    transform_products(graph, TEXT("products of %s", phi), products, WEFT_COUNT(products));
}

/* One node takes all the spectra, so that all that precedes it sinks into its kernel. */
static void combine_products(channel_graph *graph)
{
    json_t *node = weft_builder_node(BUILDER, "explicit terms", "map");
    weft_builder_define(BUILDER, node, "let", "a", "alpha[k]");
    weft_builder_define(BUILDER, node, "let", "b", "beta[j]");
    combine_velocity_products(graph, node);
    for (int field = 3; field < weft_channel_fields(graph->model); field++) {
        const char *phi = weft_channel_field_name(graph, field), *source = TEXT("%s_source", phi);
        weft_channel_add_spectrum(graph, source);
        set_parts(graph, node, source, TEXT("a * u%s.im + b * w%s.im", phi, phi),
                  TEXT("-(a * u%s.re + b * w%s.re)", phi, phi));
    }
}

void weft_channel_lower_planes(channel_graph *graph)
{
    static const product products[] = {
        {"uu_vv", "u_xz * u_xz - v_xz * v_xz"},
        {"ww_vv", "w_xz * w_xz - v_xz * v_xz"},
        {"uv", "u_xz * v_xz"},
        {"vw", "v_xz * w_xz"},
        {"uw", "u_xz * w_xz"},
    };
    for (int field = 0; field < 3; field++)
        to_physical(graph, field, "xz");
    add_cfl_rate(graph, "CFL rate", "xz");
    transform_products(graph, "products", products, WEFT_COUNT(products));
    for (int field = 3; field < weft_channel_fields(graph->model); field++)
        transform_scalar_products(graph, field);
    combine_products(graph);
}
