#include <inttypes.h>

#include "stages/channel/channel.h"
#include "stages/channel/operators.h"
#include "stages/core/banded.h"

extern const char weft_kernels_cl_channel_walls_cl[], weft_kernels_cl_channel_advance_cl[],
    weft_kernels_cl_channel_recover_cl[], weft_kernels_cl_channel_mean_flow_cl[],
    weft_kernels_cl_channel_covariance_cl[];

enum { FEWEST_POINTS = 8 + 3, MOST_POINTS = CHANNEL_MOST_INTERVALS + 3 };

/* Neighbouring points of a line lie a plane apart, so a call should use whole cache lines. */
enum { VECTORS = 2 };

#define LINE(name, summary, mode)            \
    {                                        \
        name, summary, mode, .whole_axes = 1 \
    }
#define COMPLEX_LINE(name, summary, mode) \
    LINE(name "_re", summary, mode), LINE(name "_im", "Its imaginary part", mode)
#define VALUE(name, summary)                      \
    {                                             \
        name, summary, WEFT_READ, .whole_axes = 0 \
    }
#define STENCILS                                                                                  \
    {                                                                                             \
        "stencils", "D0, D1, D2 and D4 at each point: [points, 4, 5]", WEFT_READ, .whole_axes = 3 \
    }

/* The bodies index their views with C integers, so an edited graph's extents are checked here. */
static weft_status expect_extent(const weft_stage *stage, const weft_stage_use *use, int port, int axis,
                                 int64_t extent, weft_error *err)
{
    if (use->views[port].shape[axis] == extent)
        return WEFT_OK;
    return weft_fail(err, WEFT_BAD_INPUT,
                     "%s has %" PRId64 " cells along its whole axis %d; expected %" PRId64,
                     stage->ports[port].name, use->views[port].shape[axis], axis, extent);
}

/* The first port is the stencils, and those before `end` run along y. */
static weft_status define_walls(const weft_stage *stage, const weft_stage_use *use, int end, int sides,
                                FILE *to, weft_error *err)
{
    const int64_t points = use->views[0].shape[0];
    if (points < FEWEST_POINTS || points > MOST_POINTS)
        return weft_fail(err, WEFT_BAD_INPUT, "stencils has %" PRId64 " points; expected %d to %d", points,
                         FEWEST_POINTS, MOST_POINTS);
    WEFT_TRY(expect_extent(stage, use, 0, 1, CHANNEL_OPERATORS, err));
    WEFT_TRY(expect_extent(stage, use, 0, 2, CHANNEL_STENCIL, err));
    for (int port = 1; port < end; port++)
        WEFT_TRY(expect_extent(stage, use, port, 0, points, err));
    weft_banded_define_rows(to, 2, 2, sides);
    fprintf(to, "#define POINTS %d\n#line 1 \"channel/walls.cl\"\n%s", (int)points,
            weft_kernels_cl_channel_walls_cl);
    return WEFT_OK;
}

static weft_status define_advance(const weft_stage_use *use, FILE *to, weft_error *err)
{
    if (use->params[0] != 2 && use->params[0] != 4)
        return weft_fail(err, WEFT_BAD_INPUT, "\"order\" is %g; expected 2 or 4", use->params[0]);
    return define_walls(&weft_stage_channel_advance, use, 9, 2, to, err);
}

const weft_stage weft_stage_channel_advance = {
    .name = "channel.advance",
    .summary = "Advance each Fourier mode between two walls by one implicit substep",
    .source = "channel/advance.cl",
    .text = weft_kernels_cl_channel_advance_cl,
    .entry = "advance",
    .ports =
        (const weft_port[]){
            STENCILS,
            COMPLEX_LINE("x", "The unknown", WEFT_UPDATE),
            COMPLEX_LINE("history", "The explicit term of the previous substep", WEFT_UPDATE),
            COMPLEX_LINE("flux", "The part of the explicit term that is differentiated once", WEFT_READ),
            COMPLEX_LINE("source", "Its other part", WEFT_READ),
            VALUE("k2", "The squared wavenumber"),
            VALUE("rate", "2 over the substep's length"),
            VALUE("lower", "The value at the lower wall"),
            VALUE("upper", "The value at the upper wall"),
            {0},
        },
    .params =
        (const weft_param[]){
            {"order", "4 for the wall-normal velocity; 2 for the vorticity or a scalar", NULL},
            {"nu", "The viscosity or diffusivity", NULL},
            {"q", "The weight of the explicit term", NULL},
            {"r", "The weight of its history", NULL},
            {"keep", "0 leaves the history as it is", "1"},
            {0},
        },
    .define = define_advance,
    .line_vectors = VECTORS,
};

static weft_status define_recover(const weft_stage_use *use, FILE *to, weft_error *err)
{
    WEFT_TRY(expect_extent(&weft_stage_channel_recover, use, 1, 1, CHANNEL_STENCIL, err));
    return define_walls(&weft_stage_channel_recover, use, 8, 2, to, err);
}

const weft_stage weft_stage_channel_recover = {
    .name = "channel.recover",
    .summary = "Find u and w of each Fourier mode from the wall-normal velocity and vorticity",
    .source = "channel/recover.cl",
    .text = weft_kernels_cl_channel_recover_cl,
    .entry = "recover",
    .ports =
        (const weft_port[]){
            STENCILS,
            {"factors", "The LU factors of D0: [points, 5]", WEFT_READ, .whole_axes = 2},
            COMPLEX_LINE("u", "The vorticity before, and the streamwise velocity after", WEFT_UPDATE),
            COMPLEX_LINE("v", "The wall-normal velocity", WEFT_READ),
            COMPLEX_LINE("w", "The spanwise velocity", WEFT_WRITE),
            VALUE("alpha", "The streamwise wavenumber"),
            VALUE("beta", "The spanwise wavenumber"),
            {0},
        },
    .define = define_recover,
    .line_vectors = VECTORS,
};

static weft_status define_mean_flow(const weft_stage_use *use, FILE *to, weft_error *err)
{
    WEFT_TRY(expect_extent(&weft_stage_channel_mean_flow, use, 3, 0, CHANNEL_SUMMARY, err));
    return define_walls(&weft_stage_channel_mean_flow, use, 3, 1, to, err);
}

const weft_stage weft_stage_channel_mean_flow = {
    .name = "channel.mean_flow",
    .summary = "Impose a flow rate on a plane average, and measure it",
    .source = "channel/mean_flow.cl",
    .text = weft_kernels_cl_channel_mean_flow_cl,
    .entry = "mean_flow",
    .ports =
        (const weft_port[]){
            STENCILS,
            LINE("weights", "Those of the integral from wall to wall", WEFT_READ),
            LINE("f", "The plane average", WEFT_UPDATE),
            LINE("summary", "The slope at each wall, the integral, and the forcing that was added",
                 WEFT_WRITE),
            VALUE("rate", "2 over the substep's length"),
            {0},
        },
    .params =
        (const weft_param[]){
            {"impose", "0 only measures", NULL},
            {"target", "The integral to impose", NULL},
            {"nu", "The viscosity or diffusivity", NULL},
            {0},
        },
    .define = define_mean_flow,
};

static weft_status define_covariance(const weft_stage_use *use, FILE *to, weft_error *err)
{
    (void)to;
    for (int port = 0; port < 4; port++)
        WEFT_TRY(expect_extent(&weft_stage_channel_covariance, use, port + 1, 0,
                               port < 3 ? use->views[0].shape[0] : 1, err));
    return WEFT_OK;
}

const weft_stage weft_stage_channel_covariance = {
    .name = "channel.covariance",
    .summary = "Add up the product of two fields along a line of Fourier modes",
    .source = "channel/covariance.cl",
    .text = weft_kernels_cl_channel_covariance_cl,
    .entry = "covariance",
    .ports =
        (const weft_port[]){
            COMPLEX_LINE("f", "One field", WEFT_READ),
            COMPLEX_LINE("g", "The other", WEFT_READ),
            LINE("sum", "A line of one cell, which is added to", WEFT_UPDATE),
            VALUE("weight", "A factor on what is added"),
            {0},
        },
    .define = define_covariance,
};
