/* What is local to a Fourier mode: the implicit solves along y, the recovery of u and w, and the forcing. */
#include "stages/channel/lower/lower.h"
#include "stages/channel/operators.h"

#define BY_SUBSTEP(first, second, third) \
    "where(" CHANNEL_SUBSTEP " == 0, " #first ", where(" CHANNEL_SUBSTEP " == 1, " #second ", " #third "))"

static const char along_y[] = "[:, j, k]";

typedef struct {
    const char *name, *x, *flux, *source, *order, *nu;
    const char *lower, *upper; /* the wall values of the mean mode; NULL for 0 */
} equation;

static const char *diffusivity(channel_graph *graph, int field)
{
    return field < 3 ? "nu" : TEXT("nu / Pr%d", field - 2);
}

static json_t *add_line_node(channel_graph *graph, const char *name, const char *stage)
{
    json_t *node = weft_builder_node(BUILDER, name, stage);
    weft_builder_define(BUILDER, node, "buffers", "stencils", "stencils[:, :, :]");
    return node;
}

static void bind_wall(channel_graph *graph, json_t *node, const char *port, const char *value)
{
    weft_builder_define(BUILDER, node, "buffers", port,
                        value ? TEXT("where(" CHANNEL_IS_MEAN ", %s, 0)", value) : "0");
}

static void add_advance(channel_graph *graph, const equation *solved)
{
    const char *history = TEXT("%s_history", solved->name);
    weft_channel_add_spectrum(graph, history);
    json_t *node = add_line_node(graph, TEXT("advance %s", solved->name), "channel.advance");
    weft_channel_bind_complex(graph, node, "x", solved->x, along_y);
    weft_channel_bind_complex(graph, node, "history", history, along_y);
    weft_channel_bind_complex(graph, node, "flux", solved->flux, along_y);
    weft_channel_bind_complex(graph, node, "source", solved->source, along_y);
    weft_builder_define(BUILDER, node, "buffers", "k2", "alpha[k] * alpha[k] + beta[j] * beta[j]");
    weft_builder_define(BUILDER, node, "buffers", "rate", "rate");
    bind_wall(graph, node, "lower", solved->lower);
    bind_wall(graph, node, "upper", solved->upper);
    weft_builder_define(BUILDER, node, "params", "order", solved->order);
    weft_builder_define(BUILDER, node, "params", "nu", solved->nu);
    weft_builder_define(BUILDER, node, "params", "q", BY_SUBSTEP(2, 6.25, 4.5));
    weft_builder_define(BUILDER, node, "params", "r", BY_SUBSTEP(0, 4.25, 2.5));
    weft_builder_define(BUILDER, node, "params", "keep", CHANNEL_SUBSTEP " < 2");
}

void weft_channel_lower_recovery(channel_graph *graph, const char *name)
{
    json_t *node = add_line_node(graph, name, "channel.recover");
    weft_builder_define(BUILDER, node, "buffers", "factors", "factors[:, :]");
    for (int field = 0; field < 3; field++) {
        const char *velocity = weft_channel_field_name(graph, field);
        weft_channel_bind_complex(graph, node, velocity, velocity, along_y);
    }
    weft_builder_define(BUILDER, node, "buffers", "alpha", "alpha[k]");
    weft_builder_define(BUILDER, node, "buffers", "beta", "beta[j]");
}

static void add_mean_flow(channel_graph *graph, int field, const char *target, bool in_substep)
{
    const char *name = weft_channel_field_name(graph, field);
    json_t *node =
        add_line_node(graph, TEXT("%smean %s", in_substep ? "" : "first ", name), "channel.mean_flow");
    weft_builder_span(BUILDER, node, 0, 1);
    weft_builder_define(BUILDER, node, "buffers", "weights", "weights[:]");
    weft_builder_define(BUILDER, node, "buffers", "f", TEXT("%s.re[:, 0, 0]", name));
    weft_builder_define(BUILDER, node, "buffers", "summary", TEXT("means[%d, :]", field ? field - 1 : 0));
    weft_builder_define(BUILDER, node, "buffers", "rate", "rate");
    weft_builder_define(BUILDER, node, "params", "impose",
                        in_substep ? TEXT("!CPI && abs(%s) > 1e-7", target) : "0");
    weft_builder_define(BUILDER, node, "params", "target", target);
    weft_builder_define(BUILDER, node, "params", "nu", diffusivity(graph, field));
}

static void add_driving_force(channel_graph *graph, const char *name)
{
    json_t *node = weft_builder_map(BUILDER, name, "force_x", "where(CPI, at_constant_power, meanpx)");
    weft_builder_define(BUILDER, node, "let", "flow", TEXT("means[0, %d]", CHANNEL_INTEGRAL));
    weft_builder_define(BUILDER, node, "let", "at_constant_power",
                        "where(CPI_type == 0, 6 * nu * (1 - gamma) / flow, 1.5 * nu * flow / gamma)");
}

void weft_channel_lower_means(channel_graph *graph, bool in_substep)
{
    const channel_model *model = graph->model;
    weft_builder_buffer(BUILDER, "means",
                        (weft_array){graph->real, 2, {2 + model->nphi, CHANNEL_SUMMARY}, NULL});
    weft_builder_buffer(BUILDER, "force_x", (weft_array){.type = graph->real});
    weft_builder_buffer(BUILDER, "rate", (weft_array){.type = graph->real});
    add_mean_flow(graph, 0, "meanflowx", in_substep);
    add_mean_flow(graph, 2, "meanflowz", in_substep);
    for (int field = 3; field < weft_channel_fields(model); field++)
        add_mean_flow(graph, field, "meantb", in_substep);
    add_driving_force(graph, in_substep ? "force" : "first force");
}

void weft_channel_lower_modes(channel_graph *graph)
{
    const channel_model *model = graph->model;
    json_t *clock = weft_builder_node(BUILDER, "clock", "map");
    weft_builder_define(BUILDER, clock, "let", "p", BY_SUBSTEP(3.75, 15, 6));
    weft_builder_define(BUILDER, clock, "set", "rate", "p / dt");
    weft_builder_define(BUILDER, clock, "set", "time", "time + 2 / p * dt");

    add_advance(graph, &(equation){"v", "v", "w", "v_source", "4", "nu", NULL, NULL});
    add_advance(graph, &(equation){"eta", "u", "eta_flux", "eta_source", "2", "nu", "u0", "uN"});
    weft_channel_lower_recovery(graph, "recover");
    for (int field = 3; field < weft_channel_fields(model); field++) {
        const char *phi = weft_channel_field_name(graph, field);
        add_advance(graph, &(equation){phi, phi, TEXT("%s_flux", phi), TEXT("%s_source", phi), "2",
                                       diffusivity(graph, field), "t0", "tN"});
    }
    weft_channel_lower_means(graph, true);
}
