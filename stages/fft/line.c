/* The native back end: one line node for each axis. */
#include <inttypes.h>

#include "stages/fft/codelets.h"
#include "stages/fft/fft.h"
#include "stages/fft/transform.h"

extern const char weft_kernels_cl_fft_line_cl[];

enum { IN_RE, IN_IM, OUT_RE, OUT_IM };

static weft_status define(const weft_stage_use *use, FILE *to, weft_error *err)
{
    const weft_array *views = use->views;
    const bool is_real = !views[IN_IM].rank || !views[OUT_IM].rank;
    const int64_t in = views[IN_RE].shape[0], out = views[OUT_RE].shape[0];
    const int64_t length = !views[IN_IM].rank ? in : !views[OUT_IM].rank || out > in ? out : in;
    const int64_t modes = in + out - length;
    if ((!views[IN_IM].rank && !views[OUT_IM].rank) || (views[IN_IM].rank && views[IN_IM].shape[0] != in) ||
        (views[OUT_IM].rank && views[OUT_IM].shape[0] != out) || modes < 1 ||
        (is_real && modes > length / 2 + 1))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "the lengths of the lines do not fit a transform; the stage \"fft\" says more");
    if (length > WEFT_FFT_LONGEST_LINE || weft_fft_largest_prime(length) > WEFT_FFT_LARGEST_PRIME)
        return weft_fail(err, WEFT_BAD_INPUT, "a line of %" PRId64 " points needs the stage \"fft\"", length);
    weft_fft_write_definitions((int)length, is_real, to);
    return WEFT_OK;
}

const weft_stage weft_stage_fft_line = {
    .name = "fft.line",
    .summary = "One pass of the native fft, along a view's whole axis",
    .source = "fft/line.cl",
    .text = weft_kernels_cl_fft_line_cl,
    .entry = "transform",
    .ports =
        (const weft_port[]){
            [IN_RE] =
                {.name = "in_re", .summary = "The input's real part", .mode = WEFT_READ, .whole_axes = 1},
            {.name = "in_im",
             .summary = "Its imaginary part; none for real to complex",
             .mode = WEFT_READ,
             .whole_axes = 1,
             .is_optional = true},
            {.name = "out_re", .summary = "The output's real part", .mode = WEFT_WRITE, .whole_axes = 1},
            {.name = "out_im",
             .summary = "Its imaginary part; none for the inverse, complex to real",
             .mode = WEFT_WRITE,
             .whole_axes = 1,
             .is_optional = true},
            {0},
        },
    .params = (const weft_param[]){{"scale", "A factor on the plain sums", "1"}, {0}},
    .define = define,
};

static void bind(weft_builder *builder, json_t *node, const char *side, const weft_named_buffer *buffer,
                 int axis, bool exchanges_parts)
{
    char indices[] = "i, j, k, l";
    indices[3 * (size_t)axis] = ':';
    for (int part = 0; part <= buffer->is_complex; part++) {
        const char *suffix = !buffer->is_complex ? "" : part == exchanges_parts ? ".re" : ".im";
        weft_builder_define(builder, node, "buffers",
                            weft_builder_text(builder, "%s_%s", side, part ? "im" : "re"),
                            weft_builder_text(builder, "%s%s[%.*s]", buffer->name, suffix,
                                              3 * buffer->form.rank - 2, indices));
    }
}

static void add_line(weft_fft_writer *writer, const weft_fft_pass *pass)
{
    weft_builder *builder = &writer->builder;
    const int axis = pass->axes[0];
    const bool exchanges_parts = !pass->is_forward && pass->out.is_complex;
    json_t *node =
        weft_builder_node(builder, weft_fft_node_name(writer, weft_builder_text(builder, "axis %d", axis)),
                          weft_stage_fft_line.name);
    bind(builder, node, "in", &pass->in, axis, exchanges_parts);
    bind(builder, node, "out", &pass->out, axis, exchanges_parts);
    weft_builder_define(builder, node, "params", "scale", weft_builder_number(builder, pass->scale));
}

const weft_fft_backend weft_fft_native = {1, WEFT_FFT_LONGEST_LINE, WEFT_FFT_LARGEST_PRIME, add_line,
                                          "fft.line"};

static weft_status expand(const weft_expansion *expansion)
{
    return weft_fft_expand(expansion, &weft_fft_native);
}

const weft_stage weft_stage_fft = {
    .name = "fft",
    .summary = "A real or complex Fourier transform of any size, over one to four axes",
    .ports = weft_fft_ports,
    .params = weft_fft_keys,
    .expand = expand,
};
