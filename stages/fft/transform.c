/* Checks an "fft" node, and cuts it into the passes that a back end takes. */
#include "stages/fft/transform.h"

#include <inttypes.h>
#include <string.h>

#include "stages/fft/codelets.h"

const weft_port weft_fft_ports[] = {
    {"in", "The buffer to transform, which keeps its values unless it is also the output", .mode = WEFT_READ},
    {"out", "The result; real to complex is NumPy's rfftn, and complex to real irfftn", .mode = WEFT_WRITE},
    {0},
};

const weft_param weft_fft_keys[] = {
    {"direction", "\"forward\" or \"inverse\"", NULL},
    {"axes", "A list of the axes to transform; a real transform halves the last one listed", "all"},
    {"scale", "A factor on the plain sums", "1 forward, 1 / the points inverse"},
    {"pad", "Whether the spectral side may hold only the lowest modes", "false"},
    {0},
};

int64_t weft_fft_length(const weft_fft_pass *pass, int axis)
{
    return (pass->is_forward ? &pass->in : &pass->out)->form.shape[axis];
}

weft_named_buffer weft_fft_temporary(weft_fft_writer *writer, weft_array form, bool is_complex)
{
    const char *name =
        weft_builder_text(&writer->builder, "%sfft%d", writer->expansion->prefix, writer->temporaries++);
    form.type = writer->real;
    (is_complex ? weft_builder_complex_buffer : weft_builder_buffer)(&writer->builder, name, form);
    return (weft_named_buffer){name, form, is_complex};
}

const char *weft_fft_node_name(weft_fft_writer *writer, const char *what)
{
    return weft_builder_text(&writer->builder, "%s (%s)", writer->expansion->name, what);
}

static bool is_direct(const weft_fft_backend *backend, int64_t length)
{
    return length <= backend->longest && weft_fft_largest_prime(length) <= backend->largest_prime;
}

/* The next axes that make one pass: the last ones first going forward, and last going back. */
static weft_fft_pass next_pass(const weft_fft_writer *writer, const weft_fft_pass *whole, int done)
{
    const int step = whole->is_forward ? -1 : 1, first = whole->is_forward ? whole->count - 1 - done : done;
    weft_fft_pass pass = {.count = 1, .is_forward = whole->is_forward, .scale = 1};
    while (done + pass.count < whole->count && pass.count < writer->backend->most_axes &&
           is_direct(writer->backend, weft_fft_length(whole, whole->axes[first])) &&
           is_direct(writer->backend, weft_fft_length(whole, whole->axes[first + step * pass.count])))
        pass.count++;
    memcpy(pass.axes, whole->axes + (whole->is_forward ? first + 1 - pass.count : first),
           (size_t)pass.count * sizeof(int));
    return pass;
}

static bool have_one_form(const weft_named_buffer *a, const weft_named_buffer *b)
{
    return a->is_complex && b->is_complex && a->form.type == b->form.type &&
           memcmp(a->form.shape, b->form.shape, sizeof a->form.shape) == 0;
}

/* A pass that stays in its plane writes a new temporary, which a block kernel keeps as scratch. A pass across
 * planes works in place where it can, so that a transform needs at most one whole temporary. */
static weft_named_buffer output_of(weft_fft_writer *writer, const weft_fft_pass *whole,
                                   const weft_fft_pass *pass, int left)
{
    weft_named_buffer after = {.form = pass->in.form, .is_complex = true};
    after.form.type = writer->real;
    for (int n = 0; n < pass->count; n++)
        after.form.shape[pass->axes[n]] = whole->out.form.shape[pass->axes[n]];
    if (!left ||
        (left == 1 && whole->is_forward && whole->axes[0] == 0 && have_one_form(&after, &whole->out)))
        return whole->out;
    return weft_fft_temporary(writer, after.form, true);
}

void weft_fft_add_transform(weft_fft_writer *writer, const weft_fft_pass *whole)
{
    weft_named_buffer current = whole->in;
    for (int done = 0; done < whole->count;) {
        weft_fft_pass pass = next_pass(writer, whole, done);
        done += pass.count;
        pass.in = current;
        pass.out = current = output_of(writer, whole, &pass, whole->count - done);
        pass.scale = done == whole->count ? whole->scale : 1;
        if (is_direct(writer->backend, weft_fft_length(&pass, pass.axes[0])))
            writer->backend->add_pass(writer, &pass);
        else
            weft_fft_add_long_pass(writer, &pass);
    }
}

static weft_status read_axes(const weft_expansion *expansion, weft_fft_pass *whole)
{
    const weft_json list = weft_json_key(expansion->node, "axes");
    const int rank = whole->in.form.rank;
    size_t count = (size_t)rank;
    unsigned seen = 0;
    if (list.value)
        WEFT_TRY(weft_json_list(&list, &count, expansion->err));
    if (!count)
        return weft_fail_at(expansion->err, list.value ? &list : expansion->node,
                            "a transform needs at least one axis");
    for (size_t n = 0; n < count; n++) {
        const weft_json item = weft_json_item(&list, n);
        int64_t axis = (int64_t)n;
        if (list.value)
            WEFT_TRY(weft_json_integer(&item, &axis, expansion->err));
        if (axis < 0 || axis >= rank || seen >> axis & 1)
            return weft_fail_at(expansion->err, &item,
                                "expected an axis from 0 to %d that is not listed yet, got %" PRId64,
                                rank - 1, axis);
        seen |= 1U << axis;
        whole->axes[whole->count++] = (int)axis;
    }
    return WEFT_OK;
}

static weft_status read_buffers(const weft_expansion *expansion, weft_fft_pass *whole)
{
    const weft_json in = weft_json_key(expansion->node, "in"), out = weft_json_key(expansion->node, "out");
    WEFT_TRY(weft_expansion_buffer(expansion, &in, &whole->in));
    WEFT_TRY(weft_expansion_buffer(expansion, &out, &whole->out));
    const weft_named_buffer *spectral = whole->is_forward ? &whole->out : &whole->in;
    const weft_named_buffer *physical = whole->is_forward ? &whole->in : &whole->out;
    if (!spectral->is_complex)
        return weft_fail_at(expansion->err, whole->is_forward ? &out : &in,
                            "\"%s\" is %s, but the %s transform must be c64 or c128", spectral->name,
                            weft_type_names[spectral->form.type],
                            whole->is_forward ? "output of a forward" : "input of an inverse");
    if (weft_type_is_integer(physical->form.type))
        return weft_fail_at(expansion->err, whole->is_forward ? &in : &out,
                            "\"%s\" is %s, but a transform takes real or complex buffers", physical->name,
                            weft_type_names[physical->form.type]);
    if (whole->in.form.rank != whole->out.form.rank)
        return weft_fail_at(expansion->err, &out, "\"%s\" has %d axes, but \"%s\" has %d", whole->out.name,
                            whole->out.form.rank, whole->in.name, whole->in.form.rank);
    return WEFT_OK;
}

static weft_status check_shapes(const weft_expansion *expansion, const weft_fft_pass *whole)
{
    const weft_json pad = weft_json_key(expansion->node, "pad");
    const weft_named_buffer *spectral = whole->is_forward ? &whole->out : &whole->in;
    const weft_named_buffer *physical = whole->is_forward ? &whole->in : &whole->out;
    bool pads;
    WEFT_TRY(weft_json_flag(&pad, &pads, expansion->err));
    for (int axis = 0; axis < physical->form.rank; axis++) {
        const int64_t length = physical->form.shape[axis], modes = spectral->form.shape[axis];
        const bool is_halved = !physical->is_complex && axis == whole->axes[whole->count - 1];
        const int64_t wanted = is_halved ? length / 2 + 1 : length;
        bool is_transformed = false;
        for (int n = 0; n < whole->count; n++)
            is_transformed |= whole->axes[n] == axis;
        if (is_transformed && (!length || !modes))
            return weft_fail_at(expansion->err, expansion->node, "axis %d has no cells to transform", axis);
        if (modes != wanted && !(is_transformed && pads && modes < wanted))
            return weft_fail_at(expansion->err, expansion->node,
                                "\"%s\" has %" PRId64 " cells on axis %d, so \"%s\" needs %" PRId64
                                "%s, not %" PRId64,
                                physical->name, length, axis, spectral->name, wanted,
                                is_halved ? " (floor(n / 2) + 1)" : "", modes);
    }
    return WEFT_OK;
}

weft_status weft_fft_expand(const weft_expansion *expansion, const weft_fft_backend *backend)
{
    const weft_json direction = weft_json_key(expansion->node, "direction"),
                    scale = weft_json_key(expansion->node, "scale");
    weft_fft_pass whole = {.scale = 1};
    int choice;
    WEFT_TRY(weft_json_choice(&direction, (const char *const[]){"forward", "inverse", NULL}, &choice,
                              expansion->err));
    whole.is_forward = choice == 0;
    WEFT_TRY(read_buffers(expansion, &whole));
    WEFT_TRY(read_axes(expansion, &whole));
    WEFT_TRY(check_shapes(expansion, &whole));
    for (int n = 0; n < whole.count && !whole.is_forward; n++)
        whole.scale *= (double)weft_fft_length(&whole, whole.axes[n]);
    whole.scale = 1 / whole.scale;
    if (scale.value)
        WEFT_TRY(weft_expansion_constant(expansion, &scale, &whole.scale));

    weft_fft_writer writer = {weft_builder_on(expansion->added, expansion->err), expansion, backend,
                              whole.in.form.type == WEFT_F64 ? WEFT_F64 : whole.out.form.type, 0};
    if (weft_array_count(&whole.out.form))
        weft_fft_add_transform(&writer, &whole);
    return weft_builder_finish(&writer.builder);
}
