/* A picture of the materials on a plane through the first source, made by the code that locates particles. */
#include <math.h>

#include "stages/transport/lower/lower.h"

enum { MOST_POINTS = 400 }; /* along a side */

/* A wall as far out as this stands for none. */
static const double far = 1e9;

typedef struct {
    transport_box box;
    int features[3]; /* that tell one place along the axis from another */
} survey;

static void include(survey *seen, int axis, double at)
{
    if (fabs(at) >= far)
        return;
    seen->box.low[axis] = fmin(seen->box.low[axis], at);
    seen->box.high[axis] = fmax(seen->box.high[axis], at);
}

static bool is_bounded(const box_row *box, int axis)
{
    return box->faces[2 * axis] > -far && box->faces[2 * axis + 1] < far;
}

/* The tests of a box follow those of the box before it, and end with its first step. */
static survey survey_geometry(const transport_tables *tables)
{
    survey seen = {.box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}}};
    int test = 0;
    WEFT_EACH (n, tables->boxes) {
        const box_row *box = &tables->boxes.items[n];
        for (int face = 0; face < FACES && box->first_step != ~NO_ZONE; face++)
            include(&seen, face / 2, box->faces[face]);
        for (; test <= box->first_step; test++) {
            const shape_row *shape = &tables->tests.items[test].shape;
            const transport_box bounds = weft_transport_bounds(shape, tables->tests.items[test].level);
            for (int a = 0; a < 3; a++) {
                seen.features[a] += shape->is_torus || shape->square[a] != 0 || shape->linear[a] != 0;
                if (!is_bounded(box, a)) {
                    include(&seen, a, fmax(bounds.low[a], box->faces[2 * a]));
                    include(&seen, a, fmin(bounds.high[a], box->faces[2 * a + 1]));
                }
            }
        }
    }
    WEFT_EACH (n, tables->splits)
        seen.features[tables->splits.items[n].axis]++;
    return seen;
}

static transport_slice choose_slice(const transport_tables *tables)
{
    const survey seen = survey_geometry(tables);
    const int *features = seen.features;
    /* The plane of x and y, unless z has more to show than one of them by far. */
    const int plainest = features[0] < features[1] ? 0 : 1;
    transport_slice slice = {.normal = 2 * features[plainest] < features[2] ? plainest : 2};
    /* Rows go along the later axis, so that x is drawn across. */
    slice.axes[0] = slice.normal == 2 ? 1 : 2;
    slice.axes[1] = slice.normal == 0 ? 1 : 0;
    double widest = 0;
    for (int a = 0; a < 3; a++)
        widest = fmax(widest, seen.box.high[a] - seen.box.low[a]);
    for (int a = 0; a < 3; a++) {
        const double *range = tables->sources.items[0].place[a], middle = range[0] + range[1] / 2;
        const double half = a == slice.normal ? 0 : widest > 0 ? widest / 4 : 1 + fabs(middle);
        const bool is_known = a != slice.normal && seen.box.high[a] > seen.box.low[a];
        slice.low[a] = is_known ? seen.box.low[a] : middle - half;
        slice.high[a] = is_known ? seen.box.high[a] : middle + half;
    }
    /* The picture should not cost more than the run. */
    const int side =
        (int)fmin(fmax(sqrt(4 * (double)weft_transport_histories(tables->model)), 16), MOST_POINTS);
    for (int n = 0; n < 2; n++)
        slice.cells[n] = features[slice.axes[n]] > 0 ? side : 2;
    return slice;
}

transport_slice weft_transport_lower_slice(transport_lowering *self)
{
    const transport_slice slice = choose_slice(self->tables);
    /* The first point, the step to the next row, and that to the next column. */
    double frame[9] = {slice.low[0], slice.low[1], slice.low[2]};
    for (int n = 0; n < 2; n++) {
        const int axis = slice.axes[n];
        frame[3 * (n + 1) + axis] = (slice.high[axis] - slice.low[axis]) / slice.cells[n];
        frame[axis] += frame[3 * (n + 1) + axis] / 2;
    }
    weft_transport_table(self, "slice_frame", frame, WEFT_COUNT(frame));
    weft_transport_buffer(self, "slice", MOST_POINTS * MOST_POINTS);
    json_t *node = weft_transport_body(
        self, "locate.cl", "slice", weft_builder_text(&self->graph, "%d", slice.cells[0] * slice.cells[1]));
    TRANSPORT_DEFINE(node, "params", "columns", weft_builder_text(&self->graph, "%d", slice.cells[1]));
    weft_transport_port(self, node, "tables", "read", "tables[:]");
    weft_transport_port(self, node, "frame", "read", "slice_frame[:]");
    weft_transport_port(self, node, "materials", "scatter", "slice[:]");
    return slice;
}
