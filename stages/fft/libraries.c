/* A pass by a library: a copy into its layout, its call, and a copy back. The copies fuse with their
 * neighbours.
 */
#include "stages/fft/libraries.h"

#include <inttypes.h>
#include <math.h>

#include "stages/fft/fft.h"
#include "stages/fft/transform.h"

#define TEXT(...) weft_builder_text(&writer->builder, __VA_ARGS__)

/* Both libraries have trouble with shorter lines, and with longer real ones. */
enum { SHORTEST = 3, LONGEST = 4096, CLFFT_LARGEST_PRIME = 13 };
enum { AXES, REAL_LENGTH, FORWARD };

const weft_port weft_fft_library_ports[] = {
    {.name = "data",
     .summary = "Pairs of real and imaginary parts, transformed in place",
     .mode = WEFT_UPDATE},
    {0}};

const weft_param weft_fft_library_params[] = {
    [AXES] = {"axes", "How many of the last axes to transform, up to 3", "1"},
    {"real_length", "The length of the real rows, or 0 for a complex transform", "0"},
    {"forward", "1, or 0 for the inverse, which is not scaled", "1"},
    {0},
};

weft_status weft_fft_problem_of(const weft_stage_use *use, weft_fft_problem *out, weft_error *err)
{
    const weft_array *form = use->views;
    const double axes = use->params[AXES], length = use->params[REAL_LENGTH];
    const int64_t cells = form->rank ? form->shape[form->rank - 1] : 1, row = cells / 2;
    if (weft_type_is_integer(form->type) || cells % 2 || !weft_array_count(form) || axes != floor(axes) ||
        axes < 1 || axes > fmin(form->rank, WEFT_FFT_LIBRARY_AXES) ||
        (length != 0 && length != (double)cells - 1 && length != (double)cells - 2))
        return weft_fail(err, WEFT_BAD_INPUT,
                         "the buffer and the params do not fit a transform; the stage \"fft\" says more");
    *out = (weft_fft_problem){form->type,
                              (int)axes,
                              {length ? (int64_t)length : row, 1, 1},
                              row,
                              weft_array_count(form) / cells,
                              length != 0,
                              use->params[FORWARD] != 0,
                              (size_t)weft_array_count(form) * weft_type_size(form->type)};
    for (int n = 1; n < out->count; n++) {
        out->lengths[n] = form->shape[form->rank - 1 - n];
        out->batch /= out->lengths[n];
    }
    return WEFT_OK;
}

/* By axis of the library's buffer: the pass's axis. Those to transform come last. */
static void order_axes(const weft_fft_pass *pass, int *order)
{
    const int rank = pass->in.form.rank;
    unsigned transformed = 0;
    for (int n = 0; n < pass->count; n++) {
        order[rank - pass->count + n] = pass->axes[n];
        transformed |= 1U << pass->axes[n];
    }
    for (int axis = 0; axis < rank; axis++)
        if (!(transformed >> axis & 1))
            *order++ = axis;
}

static void add_copy_in(weft_fft_writer *writer, const weft_fft_pass *pass, const int *order,
                        const weft_named_buffer *data)
{
    const int last = data->form.rank - 1;
    const char *position[WEFT_MAX_RANK], *along = TEXT("%c", 'i' + last);
    for (int axis = 0; axis < last; axis++)
        position[order[axis]] = TEXT("%c", 'i' + axis);
    position[order[last]] = pass->in.is_complex
                                ? TEXT("floor(%s / 2)", along)
                                : TEXT("min(%s, %" PRId64 ")", along, pass->in.form.shape[order[last]] - 1);
    const char *value = weft_fft_input_at(writer, pass, position);
    weft_builder_map(&writer->builder, weft_fft_node_name(writer, "in"), data->name,
                     pass->in.is_complex ? TEXT("where(%s %% 2, imag(%s), real(%s))", along, value, value)
                                         : value);
}

static void add_copy_out(weft_fft_writer *writer, const weft_fft_pass *pass, const int *order,
                         const weft_named_buffer *data)
{
    const int last = data->form.rank - 1;
    const char *position[WEFT_MAX_RANK], *indices[WEFT_MAX_RANK], *parts[2];
    weft_fft_output_position(writer, pass, position);
    for (int axis = 0; axis <= last; axis++)
        indices[axis] = position[order[axis]];
    for (int part = 0; part <= pass->out.is_complex; part++) {
        if (pass->out.is_complex)
            indices[last] = TEXT("2 * %s + %d", position[order[last]], part);
        parts[part] = weft_fft_cell(writer, data, indices);
    }
    weft_fft_add_output(writer, pass,
                        pass->out.is_complex ? TEXT("complex(%s, %s)", parts[0], parts[1]) : parts[0]);
}

static void add_call(weft_fft_writer *writer, const weft_fft_pass *pass)
{
    const weft_fft_backend *backend = writer->backend;
    for (int n = 0; n < pass->count; n++)
        if (weft_fft_length(pass, pass->axes[n]) < SHORTEST) {
            writer->backend = &weft_fft_native;
            weft_fft_add_transform(writer, pass);
            writer->backend = backend;
            return;
        }
    const bool is_real = !pass->in.is_complex || !pass->out.is_complex;
    const int64_t length = weft_fft_length(pass, pass->axes[pass->count - 1]);
    weft_array form = {.rank = pass->in.form.rank};
    int order[WEFT_MAX_RANK] = {0};
    order_axes(pass, order);
    for (int axis = 0; axis < form.rank; axis++)
        form.shape[axis] = axis + 1 < form.rank ? weft_fft_length(pass, order[axis])
                                                : 2 * (is_real ? length / 2 + 1 : length);
    const weft_named_buffer data = weft_fft_temporary(writer, form, false);
    add_copy_in(writer, pass, order, &data);
    json_t *node =
        weft_builder_node(&writer->builder, weft_fft_node_name(writer, backend->stage), backend->stage);
    weft_builder_define(&writer->builder, node, "buffers", "data", data.name);
    weft_builder_set(&writer->builder, node, "params",
                     json_pack("{si sI si}", "axes", pass->count, "real_length",
                               (json_int_t)(is_real ? length : 0), "forward", pass->is_forward));
    add_copy_out(writer, pass, order, &data);
}

static weft_status expand_for_vkfft(const weft_expansion *expansion)
{
    static const weft_fft_backend backend = {WEFT_FFT_LIBRARY_AXES, LONGEST, LONGEST, add_call, "fft.vkfft"};
    return weft_fft_expand(expansion, &backend);
}

static weft_status expand_for_clfft(const weft_expansion *expansion)
{
    static const weft_fft_backend backend = {WEFT_FFT_LIBRARY_AXES, LONGEST, CLFFT_LARGEST_PRIME, add_call,
                                             "fft.clfft"};
    return weft_fft_expand(expansion, &backend);
}

const weft_stage weft_stage_fft_by_vkfft = {.name = "fft",
                                            .summary = "A Fourier transform by VkFFT",
                                            .ports = weft_fft_ports,
                                            .params = weft_fft_keys,
                                            .expand = expand_for_vkfft};
const weft_stage weft_stage_fft_by_clfft = {.name = "fft",
                                            .summary = "A Fourier transform by clFFT",
                                            .ports = weft_fft_ports,
                                            .params = weft_fft_keys,
                                            .expand = expand_for_clfft};
