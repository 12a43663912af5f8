/* The Gaussian field. A mode's random numbers depend on the seed and its indices alone. */
#include <inttypes.h>
#include <math.h>

#include "stages/cosmo/lower/lower.h"

/* Enough to follow the wiggles and kinks of a tabulated spectrum. */
enum { AMPLITUDE_STEPS = 8192 };

/* sqrt(P / V), interpolated in ln k. */
static void lower_amplitudes(const cosmo_graph *graph)
{
    const cosmo_model *model = graph->model;
    double lowest, highest;
    weft_cosmo_wavenumber_range(model, &lowest, &highest);
    const double step = log(highest / lowest) / AMPLITUDE_STEPS,
                 volume = model->aspect * pow(model->box_length, 3);
    const weft_array table = weft_cosmo_table(graph, "amplitude_by_k", graph->real, AMPLITUDE_STEPS + 1);
    for (size_t n = 0; n <= AMPLITUDE_STEPS; n++)
        weft_cosmo_put(graph, &table, n,
                       sqrt(weft_cosmo_power_at(&model->power, lowest * exp(step * (double)n)) / volume));

    json_t *map = weft_cosmo_octant_map(
        graph, "mode_amplitude",
        "where(i + j + k == 0, 0, below + (place - entry) * (gather(amplitude_by_k, entry + 1) - below))");
    weft_cosmo_let(graph, map, "place",
                   TEXT("max(log(k2 * %s), 0) * %s", NUMBER(pow(lowest, -2)), NUMBER(0.5 / step)));
    weft_cosmo_let(graph, map, "entry", TEXT("min(floor(place), %d)", AMPLITUDE_STEPS - 1));
    weft_cosmo_let(graph, map, "below", "gather(amplitude_by_k, entry)");
}

/* The planes m_z = 0 and m_z = Nyquist hold both k and -k. Mixing each pair makes the field real and keeps
 * each mode's variance. */
static void lower_mirror_planes(const cosmo_graph *graph, const char *spectrum)
{
    weft_builder *builder = graph->builder;
    const int64_t side = graph->model->fine.side, depth = graph->model->fine.depth;
    weft_builder_complex_buffer(builder, "mirrored", (weft_array){graph->real, 2, {side, side}, NULL});
    json_t *outside = builder->nodes;
    weft_builder_loop(builder, "planes that mirror themselves", depth % 2 ? "1" : "2", "plane");
    const char *z = TEXT("%" PRId64 " * plane", depth / 2);
    weft_builder_map(builder, "mirrored", "mirrored",
                     TEXT("sqrt(0.5) * (%s[i, j, %s] + conj(%s[-i %% %" PRId64 ", -j %% %" PRId64 ", %s]))",
                          spectrum, z, spectrum, side, side, z));
    json_t *back = weft_builder_map(builder, "real field", spectrum, "mirrored[i, j]");
    weft_builder_span(builder, back, 0, side);
    weft_builder_span(builder, back, 0, side);
    weft_builder_range(builder, back, z, TEXT("%s + 1", z));
    builder->nodes = outside;
}

void weft_cosmo_lower_draw(const cosmo_graph *graph, const char *spectrum)
{
    lower_amplitudes(graph);
    json_t *map =
        weft_builder_map(graph->builder, "draw", weft_cosmo_spectrum(graph, spectrum, &graph->model->fine),
                         "complex(modulus * cos(phase), modulus * sin(phase))");
    weft_cosmo_let(graph, map, "modulus",
                   TEXT("%s * sqrt(-log(uniform(random_seed)))",
                        weft_cosmo_octant_at(graph, "mode_amplitude", "i", "j")));
    /* No case has a negative seed, so the phases are no other case's moduli. */
    weft_cosmo_let(graph, map, "phase", "2 * pi * uniform(-1 - random_seed)");
    lower_mirror_planes(graph, spectrum);
}
