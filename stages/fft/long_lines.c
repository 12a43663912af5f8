/* A line that is too long is folded into a rectangle (the four-step method), and one with a large prime
 * factor becomes a convolution (Bluestein 1970). Both work on a list of complex lines, and are made of maps
 * and shorter transforms. */
#include <inttypes.h>

#include "stages/fft/codelets.h"
#include "stages/fft/transform.h"

#define TEXT(...) weft_builder_text(&writer->builder, __VA_ARGS__)

typedef struct {
    const weft_fft_pass *pass;
    int axis;
    int64_t length, count;
    const char *from[WEFT_MAX_RANK]; /* the position of line i in the input */
    const char *line, *point;        /* of the output's cell */
} lines;

static lines lines_of(weft_fft_writer *writer, const weft_fft_pass *pass)
{
    lines all = {pass, pass->axes[0], weft_fft_length(pass, pass->axes[0]), .count = 1, .line = "0"};
    const char *position[WEFT_MAX_RANK];
    weft_fft_output_position(writer, pass, position);
    all.point = position[all.axis];
    for (int axis = pass->in.form.rank - 1; axis >= 0; axis--) {
        if (axis == all.axis)
            continue;
        all.from[axis] = TEXT("floor(i / %" PRId64 ") %% %" PRId64, all.count, pass->in.form.shape[axis]);
        all.line = TEXT("%s + %s * %" PRId64, all.line, position[axis], all.count);
        all.count *= pass->in.form.shape[axis];
    }
    return all;
}

static const char *input_at(weft_fft_writer *writer, lines all, const char *point)
{
    all.from[all.axis] = point;
    return weft_fft_input_at(writer, all.pass, all.from);
}

/* exp(-2 pi i turns / period), or its conjugate. The integers are reduced first, so the angle is exact. */
static const char *root(weft_fft_writer *writer, bool is_forward, const char *turns, int64_t period)
{
    return TEXT("exp(complex(0, ((%s + %" PRId64 ") %% %" PRId64 " - %" PRId64 ") * (%s2 * pi / %" PRId64
                ")))",
                turns, period / 2, period, period / 2, is_forward ? "-" : "", period);
}

static void add_map(weft_fft_writer *writer, const char *what, const weft_named_buffer *target,
                    const char *value)
{
    weft_builder_map(&writer->builder, weft_fft_node_name(writer, what), target->name, value);
}

static void transform_in_place(weft_fft_writer *writer, const weft_named_buffer *buffer, int axis,
                               bool is_forward, double scale)
{
    weft_fft_add_transform(writer, &(weft_fft_pass){*buffer, *buffer, 1, {axis}, is_forward, scale});
}

static void fold(weft_fft_writer *writer, const lines *all)
{
    const bool is_forward = all->pass->is_forward;
    int64_t rows = 1;
    for (int64_t factor = 2; factor * factor <= all->length; factor++)
        rows = all->length % factor ? rows : factor;
    const int64_t columns = all->length / rows;
    const weft_named_buffer folded =
        weft_fft_temporary(writer, (weft_array){.rank = 3, .shape = {all->count, rows, columns}}, true);
    add_map(writer, "fold", &folded, input_at(writer, *all, TEXT("(j * %" PRId64 " + k)", columns)));
    transform_in_place(writer, &folded, 1, is_forward, 1);
    add_map(writer, "twiddle", &folded,
            TEXT("%s * %s", folded.name, root(writer, is_forward, "j * k", all->length)));
    transform_in_place(writer, &folded, 2, is_forward, 1);
    weft_fft_add_output(writer, all->pass,
                        TEXT("%s[%s, %s %% %" PRId64 ", floor(%s / %" PRId64 ")]", folded.name, all->line,
                             all->point, rows, all->point, rows));
}

static const char *chirp(weft_fft_writer *writer, bool is_forward, const char *point, int64_t length)
{
    return root(writer, is_forward, TEXT("%s * %s", point, point), 2 * length);
}

static void convolve(weft_fft_writer *writer, const lines *all)
{
    const bool is_forward = all->pass->is_forward;
    const int64_t length = all->length, padded = weft_fft_fast_length(2 * length - 1);
    const weft_named_buffer filter =
        weft_fft_temporary(writer, (weft_array){.rank = 1, .shape = {padded}}, true);
    const weft_named_buffer signal =
        weft_fft_temporary(writer, (weft_array){.rank = 2, .shape = {all->count, padded}}, true);
    const char *distance = TEXT("min(i, %" PRId64 " - i)", padded),
               *point = TEXT("min(j, %" PRId64 ")", length - 1);
    add_map(writer, "chirp", &filter,
            TEXT("where(%s < %" PRId64 ", %s, 0)", distance, length,
                 chirp(writer, !is_forward, distance, length)));
    transform_in_place(writer, &filter, 0, true, 1 / (double)padded);
    add_map(writer, "pad", &signal,
            TEXT("where(j < %" PRId64 ", %s * %s, 0)", length, input_at(writer, *all, point),
                 chirp(writer, is_forward, "j", length)));
    transform_in_place(writer, &signal, 1, true, 1);
    add_map(writer, "convolve", &signal, TEXT("%s * %s[j]", signal.name, filter.name));
    transform_in_place(writer, &signal, 1, false, 1);
    weft_fft_add_output(writer, all->pass,
                        TEXT("%s[%s, %s] * %s", signal.name, all->line, all->point,
                             chirp(writer, is_forward, all->point, length)));
}

void weft_fft_add_long_pass(weft_fft_writer *writer, const weft_fft_pass *pass)
{
    const lines all = lines_of(writer, pass);
    (weft_fft_largest_prime(all.length) > writer->backend->largest_prime ? convolve : fold)(writer, &all);
}
