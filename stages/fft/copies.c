#include <inttypes.h>

#include "stages/fft/transform.h"

#define TEXT(...) weft_builder_text(&writer->builder, __VA_ARGS__)

const char *weft_fft_cell(weft_fft_writer *writer, const weft_named_buffer *buffer,
                          const char *const *indices)
{
    const char *text = buffer->name;
    for (int axis = 0; axis < buffer->form.rank; axis++)
        text =
            TEXT("%s%s%s%s", text, axis ? ", " : "[", indices[axis], axis + 1 < buffer->form.rank ? "" : "]");
    return text;
}

static bool is_halved(const weft_fft_pass *pass, int n)
{
    return n == pass->count - 1 && !(pass->in.is_complex && pass->out.is_complex);
}

/* A mode that is stored, or 0. A position on the halved axis lies in its lower half. */
static const char *mode_at(weft_fft_writer *writer, const weft_fft_pass *pass, const char *const *position)
{
    const char *indices[WEFT_MAX_RANK], *is_stored = NULL;
    for (int axis = 0; axis < pass->in.form.rank; axis++)
        indices[axis] = position[axis];
    for (int n = 0; n < pass->count; n++) {
        const int axis = pass->axes[n];
        const int64_t length = weft_fft_length(pass, axis), modes = pass->in.form.shape[axis];
        const int64_t rising = is_halved(pass, n) ? modes : (modes + 1) / 2;
        const char *at = position[axis];
        if (modes == length)
            continue;
        indices[axis] = TEXT("max(0, min(where(%s < %" PRId64 ", %s, %s - %" PRId64 "), %" PRId64 "))", at,
                             rising, at, at, length - modes, modes - 1);
        is_stored = TEXT("%s && (%s < %" PRId64 " || %s >= %" PRId64 ")", is_stored ? is_stored : "1", at,
                         rising, at, length - modes + rising);
    }
    const char *cell = weft_fft_cell(writer, &pass->in, indices);
    return is_stored ? TEXT("where(%s, %s, 0)", is_stored, cell) : cell;
}

/* The planes that are their own mirror image keep only their Hermitian part, as in NumPy's irfftn. */
static const char *mode_of_real(weft_fft_writer *writer, const weft_fft_pass *pass,
                                const char *const *position)
{
    const int halved = pass->axes[pass->count - 1];
    const int64_t length = weft_fft_length(pass, halved);
    const char *own[WEFT_MAX_RANK], *mirrored[WEFT_MAX_RANK], *at = position[halved];
    for (int axis = 0; axis < pass->in.form.rank; axis++)
        own[axis] = mirrored[axis] = position[axis];
    for (int n = 0; n < pass->count; n++) {
        const int axis = pass->axes[n];
        const int64_t points = weft_fft_length(pass, axis);
        mirrored[axis] = TEXT("((%" PRId64 " - %s) %% %" PRId64 ")", points, position[axis], points);
    }
    own[halved] = mirrored[halved] = TEXT("min(%s, %" PRId64 " - %s)", at, length, at);
    const char *value = mode_at(writer, pass, own), *image = mode_at(writer, pass, mirrored);
    return TEXT("where(2 * %s %% %" PRId64 " == 0, (%s + conj(%s)) / 2, where(2 * %s < %" PRId64
                ", %s, conj(%s)))",
                at, length, value, image, at, length, value, image);
}

const char *weft_fft_input_at(weft_fft_writer *writer, const weft_fft_pass *pass, const char *const *position)
{
    if (pass->is_forward)
        return weft_fft_cell(writer, &pass->in, position);
    return (pass->out.is_complex ? mode_at : mode_of_real)(writer, pass, position);
}

void weft_fft_output_position(weft_fft_writer *writer, const weft_fft_pass *pass, const char **position)
{
    static const char *const own[] = {"i", "j", "k", "l"};
    for (int axis = 0; axis < WEFT_MAX_RANK; axis++)
        position[axis] = own[axis];
    for (int n = 0; n < pass->count && pass->is_forward; n++) {
        const int axis = pass->axes[n];
        const int64_t modes = pass->out.form.shape[axis], dropped = weft_fft_length(pass, axis) - modes;
        if (dropped && !is_halved(pass, n))
            position[axis] = TEXT("(%s + where(%s < %" PRId64 ", 0, %" PRId64 "))", own[axis], own[axis],
                                  (modes + 1) / 2, dropped);
    }
}

void weft_fft_add_output(weft_fft_writer *writer, const weft_fft_pass *pass, const char *value)
{
    weft_builder_map(&writer->builder, weft_fft_node_name(writer, "out"), pass->out.name,
                     TEXT("%s(%s) * %s", pass->out.is_complex ? "" : "real", value,
                          weft_builder_number(&writer->builder, pass->scale)));
}
