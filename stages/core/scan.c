/* core.scan. Each line is summed in pieces of a fixed length, the pieces' totals are scanned in the same way,
 * and the two are added. So the order of every sum follows from the shape alone. */
#include "stages/core/scan.h"

#include <string.h>

#include "stages/builder.h"

extern const char weft_kernels_cl_core_scan_pieces_cl[];

enum { PIECE_LENGTH = 2048 };

typedef struct {
    const weft_expansion *expansion;
    weft_builder *builder;
    const char *total; /* may be NULL */
} scan_parts;

#define TEXT(...) weft_builder_text(parts->builder, __VA_ARGS__)

/* "name[i, j, last]", with `leading` positions. `last` may be NULL. */
static const char *view_of(const scan_parts *parts, const char *name, int leading, const char *last)
{
    if (!last)
        return leading ? TEXT("%s[%.*s]", name, 3 * leading - 2, "i, j, k, l") : name;
    return TEXT("%s[%.*s%s]", name, 3 * leading, "i, j, k, ", last);
}

static const char *add_buffer(const scan_parts *parts, const char *role, int level, weft_array form)
{
    const char *name = TEXT("%s%s%d", parts->expansion->prefix, role, level);
    weft_builder_buffer(parts->builder, name, form);
    return name;
}

/* `form` has the terms' shape and the sums' type. */
static void add_level(const scan_parts *parts, const char *terms, const char *into, weft_array form,
                      bool is_inclusive, int level)
{
    weft_builder *builder = parts->builder;
    const int last = form.rank - 1;
    const char *along = TEXT("%c", "ijkl"[last]),
               *label = TEXT("%s (level %d)", parts->expansion->name, level);
    weft_array pieces = form;
    pieces.shape[last] = form.shape[last] > 0 ? (form.shape[last] - 1) / PIECE_LENGTH + 1 : 1;
    const bool is_cut = pieces.shape[last] > 1;
    pieces.rank -= !is_cut;
    const char *sums = add_buffer(parts, "sums", level, form),
               *totals = add_buffer(parts, "totals", level, pieces);

    json_t *node = weft_builder_node(builder, label, weft_stage_core_scan_pieces.name);
    for (int axis = 0; axis < form.rank; axis++)
        weft_builder_span(builder, node, 0, pieces.shape[axis]);
    weft_builder_define(builder, node, "buffers", "total", view_of(parts, totals, pieces.rank, NULL));
    weft_builder_define(builder, node, "buffers", "sums", view_of(parts, sums, last, ":"));
    weft_builder_define(builder, node, "buffers", "terms", view_of(parts, terms, last, ":"));
    weft_builder_define(builder, node, "buffers", "piece", along);
    weft_builder_define(builder, node, "params", "length", TEXT("%d", PIECE_LENGTH));
    weft_builder_define(builder, node, "params", "inclusive", is_inclusive ? "1" : "0");
    if (pieces.rank == 0) {
        weft_builder_map(builder, label, into, sums);
        if (parts->total)
            weft_builder_map(builder, label, parts->total, totals);
        return;
    }
    const char *starts = add_buffer(parts, "starts", level, pieces);
    add_level(parts, totals, starts, pieces, false, level + 1);
    weft_builder_map(
        builder, label, into,
        TEXT("%s + %s",
             view_of(parts, starts, last, is_cut ? TEXT("floor(%s / %d)", along, PIECE_LENGTH) : NULL),
             sums));
}

static weft_status read_buffer(const weft_expansion *expansion, const weft_json *at, weft_named_buffer *out)
{
    WEFT_TRY(weft_expansion_buffer(expansion, at, out));
    if (out->is_complex)
        return weft_fail_at(expansion->err, at, "\"%s\" is complex; scan its parts, such as \"%s.re\"",
                            out->name, out->name);
    return WEFT_OK;
}

static weft_status read_buffers(const weft_expansion *expansion, weft_named_buffer *terms,
                                weft_named_buffer *sums, weft_named_buffer *total)
{
    const weft_json of = weft_json_key(expansion->node, "of"), into = weft_json_key(expansion->node, "into");
    const weft_json total_at = weft_json_key(expansion->node, "total");
    WEFT_TRY(read_buffer(expansion, &of, terms));
    WEFT_TRY(read_buffer(expansion, &into, sums));
    if (total_at.value)
        WEFT_TRY(read_buffer(expansion, &total_at, total));
    if (!terms->form.rank)
        return weft_fail_at(expansion->err, &of, "\"%s\" is a scalar, and has no axis to sum along",
                            terms->name);
    if (sums->form.rank != terms->form.rank ||
        memcmp(sums->form.shape, terms->form.shape, (size_t)terms->form.rank * sizeof(int64_t)) != 0)
        return weft_fail_at(expansion->err, &into, "\"%s\" must have the shape of \"%s\"", sums->name,
                            terms->name);
    if (weft_type_is_integer(sums->form.type) && !weft_type_is_integer(terms->form.type))
        return weft_fail_at(expansion->err, &into, "\"%s\" holds integers, but \"%s\" holds reals",
                            sums->name, terms->name);
    if (total->form.rank)
        return weft_fail_at(expansion->err, &total_at, "\"%s\" must be a scalar, of shape []", total->name);
    return WEFT_OK;
}

static weft_status expand(const weft_expansion *expansion)
{
    weft_named_buffer terms, sums, total = {NULL};
    WEFT_TRY(read_buffers(expansion, &terms, &sums, &total));
    const weft_json inclusive = weft_json_key(expansion->node, "inclusive");
    bool is_inclusive;
    WEFT_TRY(weft_json_flag(&inclusive, &is_inclusive, expansion->err));
    weft_builder builder = weft_builder_on(expansion->added, expansion->err);
    add_level(&(scan_parts){expansion, &builder, total.name}, terms.name, sums.name, sums.form, is_inclusive,
              0);
    return weft_builder_finish(&builder);
}

const weft_stage weft_stage_core_scan = {
    .name = "core.scan",
    .summary = "Prefix sums of a whole buffer in C order, the same bits on any schedule",
    .ports =
        (const weft_port[]){
            {"of", "The buffer of terms", .mode = WEFT_READ},
            {"into", "A buffer of its shape, or itself. Sums are made in this type", .mode = WEFT_WRITE},
            {"total", "A scalar for the sum of all terms", WEFT_WRITE, .is_optional = true},
            {0},
        },
    .params =
        (const weft_param[]){
            {"inclusive", "Whether a cell's sum has its own term", "false"},
            {0},
        },
    .expand = expand,
};

static weft_status define_sum_type(const weft_stage_use *use, FILE *to, weft_error *err)
{
    static const char *const c_types[] = {[WEFT_F32] = "float",
                                          [WEFT_F64] = "double",
                                          [WEFT_U8] = "uchar",
                                          [WEFT_I32] = "uint",
                                          [WEFT_I64] = "ulong"};
    (void)err;
    fprintf(to, "#define SUM_TYPE %s\n", c_types[use->views[0].type]);
    return WEFT_OK;
}

const weft_stage weft_stage_core_scan_pieces = {
    .name = "core.scan_pieces",
    .summary = "A step of core.scan: the running sums within each piece of a line",
    .source = "core/scan_pieces.cl",
    .text = weft_kernels_cl_core_scan_pieces_cl,
    .entry = "scan_pieces",
    .ports =
        (const weft_port[]){
            {"total", "The sum of the piece", .mode = WEFT_WRITE},
            {"sums", "The line of running sums", WEFT_WRITE, .whole_axes = 1, .sharing = WEFT_SCATTER},
            {"terms", "The line of terms", WEFT_READ, .whole_axes = 1},
            {"piece", "Which piece of the line this is", .mode = WEFT_READ},
            {0},
        },
    .params =
        (const weft_param[]){
            {"length", "Of a piece", NULL},
            {"inclusive", "1 if a sum has its own term", "0"},
            {0},
        },
    .define = define_sum_type,
};
