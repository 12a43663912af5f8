/* The nodes. Each is written as if it ran alone; the engine fuses those over the same rays or the same bonds.
 */
#include <float.h>
#include <string.h>

#include "stages/integrals/integrals.h"
#include "stages/integrals/lower/lower.h"

typedef struct {
    weft_builder *builder;
    const integrals_method *method;
    const char *step; /* the first of the batch, as an expression */
    json_t *node;     /* the latest */
} lowering;

#define TEXT(...) weft_builder_text(self->builder, __VA_ARGS__)
#define BUFFER(name, ...) \
    weft_builder_buffer(self->builder, (name), INTEGRALS_FORM(self->method->real, __VA_ARGS__))
#define NODE(name, stage, ...) add_node(self, (name), (stage), INTEGRALS_FORM(WEFT_I64, __VA_ARGS__))
/* Binds ports to views. Each is "port=view", or a view alone if the port has its buffer's name. */
#define BIND(...) bind(self, (const char *const[]){__VA_ARGS__, NULL})

static void add_node(lowering *self, const char *name, const char *stage, weft_array box)
{
    self->node = weft_builder_node(self->builder, name, TEXT("integrals.%s", stage));
    for (int axis = 0; axis < box.rank; axis++)
        weft_builder_span(self->builder, self->node, 0, box.shape[axis]);
}

static void bind(lowering *self, const char *const *bindings)
{
    for (; *bindings; bindings++) {
        const char *text = *bindings;
        const int length = (int)strcspn(text, "=[");
        weft_builder_define(self->builder, self->node, "buffers", TEXT("%.*s", length, text),
                            text[length] == '=' ? text + length + 1 : text);
    }
}

static void set_param(lowering *self, const char *name, const char *value)
{
    weft_builder_define(self->builder, self->node, "params", name, value);
}

static void set_number(lowering *self, const char *name, int value)
{
    set_param(self, name, TEXT("%d", value));
}

static void add_phase(lowering *self)
{
    const integrals_method *method = self->method;
    const int tables = method->grids.count * method->rays;
    if (method->uses_series) {
        BUFFER("basis", method->terms, weft_integrals_basis_size(method));
        NODE("phase", "phase_series", (int64_t)tables * method->series.knots);
        BIND("rays[:, :]", "knots[:, :]", "axes[:, :]", "orders[:, :]", "order_counts[:]", "basis[:, :]");
    } else {
        BUFFER("phased", tables, method->radii, weft_integrals_sum_columns(method));
        NODE("phase", "phase", tables);
        BIND("potentials=A[:, :]", "rays[:, :]", "radii[:, :]", "weights[:, :, :]", "phased[i, :, :]");
        set_param(self, "step", self->step);
    }
    set_number(self, "parts", method->parts);
}

static const char *name_kind(lowering *self, const integrals_basis *basis)
{
    const char *name = "";
    for (int l = 0; l <= INTEGRALS_MOST_L; l++)
        if (basis->counts[l])
            name = TEXT("%s%d%c", name, basis->counts[l], "spdfg"[l]);
    return name;
}

static void add_task_node(lowering *self, const integrals_kind *kind, const char *stage, weft_array box)
{
    const char *name = name_kind(self, kind->basis);
    add_node(self, TEXT("%s %s", stage, name), stage, box);
    BIND("tasks[:, :]");
    set_number(self, "batch", kind->batch);
    set_param(self, "first_task", TEXT("%d + %d * tasks_%s", kind->first_task, kind->batch, name));
}

static void add_ray_nodes(lowering *self, const integrals_kind *kind, const char *name)
{
    const integrals_method *method = self->method;
    const weft_array rays = INTEGRALS_FORM(WEFT_I32, (int64_t)kind->batch * method->rays);
    const char *span = TEXT("span=spans_%s[i, :]", name),
               *samples = TEXT("samples=samples_%s[i, :, :]", name);
    weft_builder_buffer(self->builder, TEXT("spans_%s", name), INTEGRALS_FORM(WEFT_I32, rays.shape[0], 2));
    BUFFER(TEXT("samples_%s", name), rays.shape[0], kind->basis->orbitals, (method->radii + 3) / 4 * 4);
    BUFFER(TEXT("sums_%s", name), rays.shape[0], kind->basis->orbitals, weft_integrals_sum_columns(method));

    add_task_node(self, kind, "clip", rays);
    BIND("spheres[:, :]", "rays[:, :]", "radii[:, :]", span);

    add_task_node(self, kind, "sample", rays);
    BIND("spheres[:, :]", "rays[:, :]", "radii[:, :]", span, "functions[:]", samples);
    for (int l = 0; l <= INTEGRALS_MOST_L; l++)
        set_number(self, TEXT("%c", "spdfg"[l]), kind->basis->counts[l]);

    add_task_node(self, kind, "radial", rays);
    BIND(span, samples, method->uses_series ? "weights[:, :, :]" : "weights=phased[:, :, :]",
         TEXT("sums=sums_%s[i, :, :]", name));
    set_number(self, "ray_tables", method->uses_series ? 0 : method->rays);
}

/* The quadrature itself: at one A, or for every term of the series. */
static void add_moments(lowering *self)
{
    const integrals_method *method = self->method;
    json_t *outside = self->builder->nodes;
    BUFFER("moments", method->terms * method->term_size);
    add_phase(self);
    WEFT_EACH (k, method->kinds) {
        const integrals_kind *kind = &method->kinds.items[k];
        const char *name = name_kind(self, kind->basis);
        weft_builder_loop(self->builder, TEXT("orbitals %s", name), TEXT("%d", kind->batches),
                          TEXT("tasks_%s", name));
        add_ray_nodes(self, kind, name);
        add_task_node(self, kind, "angular",
                      INTEGRALS_FORM(WEFT_I32, kind->batch, method->terms, PASSES(kind->basis->orbitals)));
        BIND("bonds[:, :]", "rays[:, :]", "harmonics[:, :]", TEXT("spans=spans_%s[:, :]", name),
             TEXT("sums=sums_%s[:, :, :]", name), "moments[:]");
        if (method->uses_series)
            BIND("basis[:, :]");
        set_number(self, "parts", method->parts);
        self->builder->nodes = outside;
    }
}

/* A node for each row of a table and each step of the batch. */
static void add_step_node(lowering *self, const char *name, const char *stage, int rows)
{
    NODE(name, stage, rows, self->method->batch);
    set_number(self, "parts", self->method->parts);
}

static void add_orientation(lowering *self, const char *from, const char *to)
{
    BUFFER(to, self->method->batch, self->method->all_panels);
    add_step_node(self, TEXT("orient %s", from), "orient", self->method->lists.bonds.count);
    BIND("bond=bonds[i, :]", TEXT("panel=%s[i, j, :]", from), "orbital_parities[:]", "channel_parities[:]",
         TEXT("panels=%s[:, :]", to));
}

static void add_panels(lowering *self)
{
    const integrals_method *method = self->method;
    const int bonds = method->lists.bonds.count;
    if (method->uses_series) {
        BUFFER("factors", method->batch, 2 * method->terms);
        NODE("chebyshev", "chebyshev", method->batch);
        BIND("potentials=A[:, :]", "inverse_axes[:, :]", "orders[:, :]", "order_counts[:]", "factors[i, :]");
        set_param(self, "step", self->step);
    }
    BUFFER("Q", bonds, method->batch, method->largest_panel);
    add_step_node(self, "expand", "expand", bonds);
    BIND("bond=bonds[i, :]", "moments[:]", "factors[j, :]", "panel=Q[i, j, :]");
    add_orientation(self, "Q", "right");
    if (!integrals_wants_blocks(method->model))
        return;
    BUFFER("QD", bonds, method->batch, method->largest_panel);
    add_step_node(self, "weigh", "weigh", bonds);
    BIND("bond=bonds[i, :]", "panel=Q[i, j, :]", "starts=strength_starts[:]", "columns=strength_columns[:]",
         "strengths[:]", "weighed=QD[i, j, :]");
    add_orientation(self, "QD", "left");
}

static void bind_if_wanted(lowering *self, integrals_output output, const char *binding)
{
    if (self->method->model->wants[output])
        BIND(binding);
}

static void add_matrices(lowering *self)
{
    const integrals_method *method = self->method;
    if (integrals_wants_pairs(method->model)) {
        add_step_node(self, "shift", "shift", method->lists.pairs.count);
        BIND("pair=pairs[i, :]", "centre=centres[i, :]", "potentials=A[:, :]", "panels=right[:, :]");
        bind_if_wanted(self, INTEGRALS_P, "P[:, :]");
        bind_if_wanted(self, INTEGRALS_PR, "Pr[:, :, :]");
        set_param(self, "step", self->step);
    }
    if (integrals_wants_blocks(method->model)) {
        add_step_node(self, "assemble", "assemble", method->lists.blocks.count);
        BIND("block=blocks[i, :]", "couples[:, :]", "left[:, :]", "right[:, :]");
        bind_if_wanted(self, INTEGRALS_H, "H[:, :]");
        bind_if_wanted(self, INTEGRALS_J, "J[:, :, :]");
    }
}

/* Gives the condition that A lies in the series' box. The box is a table, so that another compiles nothing.
 */
static const char *add_range(lowering *self)
{
    const integrals_method *method = self->method;
    const integrals_series *series = &method->series;
    const weft_array range = weft_builder_table(self->builder, "range", INTEGRALS_FORM(method->real, 3, 4));
    const double rounding =
        8 * (method->real == WEFT_F32 ? FLT_EPSILON : DBL_EPSILON) * series->amplitudes[0];
    const char *condition = "1";
    for (int n = 0; n < 3; n++) {
        const double *direction = series->directions[n];
        INTEGRALS_PUT_ROW(range, n, direction[0], direction[1], direction[2],
                          series->amplitudes[n] + rounding + method->tolerance / 100);
        condition = TEXT("%s && abs(A[0, 0] * range[%d, 0] + A[0, 1] * range[%d, 1] + A[0, 2] * range[%d, "
                         "2]) <= range[%d, 3]",
                         condition, n, n, n, n);
    }
    return condition;
}

/* A host code sets A after the front end has gone. */
static void add_step_check(lowering *self)
{
    if (self->method->uses_series)
        weft_builder_assert(self->builder, WEFT_INTEGRALS_STEP, add_range(self),
                            "A lies outside the range of the case's steps; widen them, or use stepwise=any");
    else
        weft_builder_assert(self->builder, WEFT_INTEGRALS_STEP,
                            "abs(A[0, 0]) <= 1e6 && abs(A[0, 1]) <= 1e6 && abs(A[0, 2]) <= 1e6",
                            "A must be three finite numbers of at most 1e6");
}

void weft_integrals_lower_nodes(weft_builder *builder, const integrals_method *method)
{
    lowering *self = &(lowering){.builder = builder, .method = method, .step = "0"};
    const bool has_pairs = method->lists.pairs.count > 0;
    if (has_pairs) {
        BUFFER("harmonics", method->rays, HARMONICS);
        NODE("directions", "directions", method->rays);
        BIND("ray=rays[i, :]", "harmonics[i, :]");
    }
    if (method->uses_series)
        add_moments(self);
    if (method->stepping != INTEGRALS_ALL_STEPS)
        add_step_check(self);
    if (method->batches > 1) {
        weft_builder_loop(builder, "steps", TEXT("%d", method->batches), "batch");
        self->step = TEXT("%d * batch", method->batch);
    }
    if (has_pairs) {
        if (!method->uses_series)
            add_moments(self);
        add_panels(self);
        add_matrices(self);
    }
    weft_integrals_lower_results(builder, method);
}
