#include "stages/channel/field_file.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/file.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "field files are little-endian");

enum { SIZES = 3, REALS = 7, TIME = REALS - 1, HEADER_BYTES = 4 * SIZES + 8 * REALS };

/* Modes along x that are transposed together: some cache lines of the slab. */
enum { BUNDLE = 8 };

typedef struct {
    int32_t sizes[SIZES];
    double reals[REALS];
} header;

typedef struct {
    double re, im;
} value;

static header header_of(const channel_model *model, double time)
{
    return (header){{(int32_t)model->nx, (int32_t)model->ny, (int32_t)model->nz},
                    {model->alfa0, model->beta0, 1.0 / model->ni, model->a, model->ymin, model->ymax, time}};
}

weft_array weft_channel_field_form(const channel_model *model, weft_type real)
{
    return (weft_array){
        real,
        3,
        {weft_channel_points(model), weft_channel_modes_z(model), weft_channel_modes_x(model)},
        NULL};
}

static int64_t line_offset(const channel_model *model, int field, int64_t m, int64_t row)
{
    const int64_t line = (field * weft_channel_modes_x(model) + m) * weft_channel_modes_z(model) + row;
    return HEADER_BYTES + line * weft_channel_points(model) * (int64_t)sizeof(value);
}

static weft_status check_header(const channel_field_file *file, const header *found, weft_error *err)
{
    static const char *const names[] = {"nx", "ny", "nz", "alfa0", "beta0", "1/ni", "a", "ymin", "ymax"};
    const header wanted = header_of(file->model, 0);
    for (int i = 0; i < SIZES + TIME; i++) {
        const double has = i < SIZES ? found->sizes[i] : found->reals[i - SIZES];
        const double needs = i < SIZES ? wanted.sizes[i] : wanted.reals[i - SIZES];
        if (has != needs)
            return weft_fail(err, WEFT_BAD_INPUT, "%s: its header has %s = %.17g, but dns.in has %.17g",
                             file->path, names[i], has, needs);
    }
    if (!isfinite(found->reals[TIME]))
        return weft_fail(err, WEFT_BAD_INPUT, "%s: its header has time = %g; expected a finite number",
                         file->path, found->reals[TIME]);
    return WEFT_OK;
}

static weft_status fail_to(const char *verb, const channel_field_file *file, weft_error *err)
{
    return weft_fail(err, WEFT_FAILED, "%s: cannot %s: %s", file->path, verb,
                     feof(file->stream) ? "it shrank" : strerror(errno));
}

static weft_status refuse_value(const channel_field_file *file, int64_t index, value found, weft_error *err)
{
    const channel_model *model = file->model;
    const int64_t line = index / weft_channel_points(model), plane = line / weft_channel_modes_z(model);
    return weft_fail(err, WEFT_BAD_INPUT,
                     "%s: component %" PRId64 " is (%g, %g) at m = %" PRId64 ", n = %" PRId64 ", j = %" PRId64
                     "; expected a finite number",
                     file->path, plane / weft_channel_modes_x(model) + 1, found.re, found.im,
                     plane % weft_channel_modes_x(model), line % weft_channel_modes_z(model) - model->nz,
                     index % weft_channel_points(model) - 1);
}

static weft_status check_values(const channel_field_file *file, weft_error *err)
{
    value block[4096];
    int64_t first = 0;
    for (size_t count; (count = fread(block, sizeof *block, WEFT_COUNT(block), file->stream)) > 0;) {
        for (size_t i = 0; i < count; i++)
            if (!isfinite(block[i].re) || !isfinite(block[i].im))
                return refuse_value(file, first + (int64_t)i, block[i], err);
        first += (int64_t)count;
    }
    return ferror(file->stream) ? fail_to("read", file, err) : WEFT_OK;
}

weft_status weft_channel_field_file_open(channel_field_file *file, double *time, weft_error *err)
{
    size_t size = 0;
    WEFT_TRY(weft_file_open(file->path, &file->stream, &size, err));
    header found = {0};
    if (fread(found.sizes, sizeof found.sizes, 1, file->stream) &&
        fread(found.reals, sizeof found.reals, 1, file->stream))
        WEFT_TRY(check_header(file, &found, err));
    const int fields = weft_channel_fields(file->model);
    const int64_t wanted = line_offset(file->model, fields, 0, 0);
    if ((int64_t)size != wanted)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: has %zu bytes, but u, v, w and %d scalars on the grid of dns.in take %" PRId64,
                         file->path, size, fields - 3, wanted);
    *time = found.reals[TIME];
    return check_values(file, err);
}

weft_status weft_channel_field_file_create(channel_field_file *file, double time, weft_error *err)
{
    WEFT_TRY(weft_file_create(file->path, &file->stream, err));
    const header made = header_of(file->model, time);
    if (!fwrite(made.sizes, sizeof made.sizes, 1, file->stream) ||
        !fwrite(made.reals, sizeof made.reals, 1, file->stream))
        return fail_to("write", file, err);
    return WEFT_OK;
}

/* A slab's lines of some neighbouring m, in the file's order. */
typedef struct {
    const channel_field_file *file;
    channel_slab slab;
    bool is_writing;
    int64_t first_m, count_m;
    value *lines; /* [m - first_m][n - slab.first][y] */
} bundle;

static inline void exchange(value *in_file, void *values, int64_t index, weft_type type, bool is_writing)
{
    float *narrow = (float *)values + 2 * index;
    value *wide = (value *)values + index;
    if (is_writing)
        *in_file = type == WEFT_F64 ? *wide : (value){narrow[0], narrow[1]};
    else if (type == WEFT_F64)
        *wide = *in_file;
    else
        narrow[0] = (float)in_file->re, narrow[1] = (float)in_file->im;
}

static void transpose(bundle part, void *values)
{
    const int64_t points = weft_channel_points(part.file->model), rows = part.slab.count;
    const int64_t modes = weft_channel_modes_x(part.file->model);
    for (int64_t n = 0; n < rows; n++)
        for (int64_t y = 0; y < points; y++)
            for (int64_t m = 0; m < part.count_m; m++)
                exchange(&part.lines[(m * rows + n) * points + y], values,
                         (y * rows + n) * modes + part.first_m + m, part.slab.type, part.is_writing);
}

/* The lines of one m are one run in the file, or two where n turns negative. */
static weft_status transfer(bundle part, weft_error *err)
{
    const channel_model *model = part.file->model;
    const int64_t rows = weft_channel_modes_z(model), points = weft_channel_points(model);
    FILE *stream = part.file->stream;
    for (int64_t m = 0; m < part.count_m; m++)
        for (int64_t n = 0, run; n < part.slab.count; n += run) {
            const int64_t row = (part.slab.first + n + model->nz) % rows;
            run = WEFT_MIN(part.slab.count - n, rows - row);
            value *lines = &part.lines[(m * part.slab.count + n) * points];
            const size_t bytes = (size_t)(run * points) * sizeof *lines;
            if (fseeko(stream, line_offset(model, part.slab.field, part.first_m + m, row), SEEK_SET) != 0 ||
                !(part.is_writing ? fwrite(lines, bytes, 1, stream) : fread(lines, bytes, 1, stream)))
                return fail_to(part.is_writing ? "write" : "read", part.file, err);
        }
    return WEFT_OK;
}

static weft_status move_slab(bundle part, void *values, weft_error *err)
{
    const channel_model *model = part.file->model;
    part.lines = calloc((size_t)(BUNDLE * part.slab.count * weft_channel_points(model)), sizeof(value));
    if (!part.lines)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate a slab", part.file->path);
    weft_status status = WEFT_OK;
    for (; status == WEFT_OK && part.first_m <= model->nx; part.first_m += BUNDLE) {
        part.count_m = WEFT_MIN(BUNDLE, weft_channel_modes_x(model) - part.first_m);
        if (part.is_writing)
            transpose(part, values);
        status = transfer(part, err);
        if (!part.is_writing)
            transpose(part, values);
    }
    free(part.lines);
    return status;
}

weft_status weft_channel_field_file_read(const channel_field_file *file, channel_slab slab, void *values,
                                         weft_error *err)
{
    return move_slab((bundle){.file = file, .slab = slab}, values, err);
}

weft_status weft_channel_field_file_write(const channel_field_file *file, channel_slab slab,
                                          const void *values, weft_error *err)
{
    return move_slab((bundle){.file = file, .slab = slab, .is_writing = true}, (void *)values, err);
}

void weft_channel_field_file_release(channel_field_file *file)
{
    if (file->stream)
        fclose(file->stream);
    free(file->path);
    file->stream = NULL;
    file->path = NULL;
}
