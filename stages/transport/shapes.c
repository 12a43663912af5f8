#include "stages/transport/shapes.h"

#include <math.h>
#include <string.h>

const transport_frame weft_transport_same_frame = {.matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
const double weft_transport_axes[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

/* What a rotation leaves in place of a zero, relative to the other terms. */
static const double rounding = 4e-15;

static double dot(const double *a, const double *b)
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static double largest(const double *values, int count)
{
    double most = 0;
    for (int i = 0; i < count; i++)
        most = fmax(most, fabs(values[i]));
    return most;
}

/* Also turns -0 into 0, so that equal shapes have equal bytes. */
static void drop_rounding(double *values, double scale)
{
    for (int a = 0; a < 3; a++)
        if (fabs(values[a]) <= rounding * scale)
            values[a] = 0;
}

bool weft_transport_normalise(const double *vector, double *out)
{
    const double length = hypot(hypot(vector[0], vector[1]), vector[2]);
    for (int a = 0; a < 3 && length > 0; a++)
        out[a] = vector[a] / length;
    return length > 0;
}

void weft_transport_rotation(const double *degrees, double matrix[3][3])
{
    memcpy(matrix, weft_transport_axes, sizeof weft_transport_axes);
    for (int a = 0; a < 3; a++) {
        const double angle = fmod(degrees[a], 360) * (acos(-1) / 180);
        double turn[3] = {cos(angle), sin(angle)};
        drop_rounding(turn, 1);
        double *first = matrix[(a + 1) % 3], *second = matrix[(a + 2) % 3];
        for (int column = 0; column < 3; column++) {
            const double was = first[column];
            first[column] = turn[0] * was - turn[1] * second[column];
            second[column] = turn[1] * was + turn[0] * second[column];
        }
    }
}

void weft_transport_turn_out(const transport_frame *frame, const double *vector, double *out)
{
    const double was[3] = {vector[0], vector[1], vector[2]};
    for (int a = 0; a < 3; a++)
        out[a] = frame->matrix[0][a] * was[0] + frame->matrix[1][a] * was[1] + frame->matrix[2][a] * was[2];
}

static void point_out(const transport_frame *frame, const double *point, double *out)
{
    weft_transport_turn_out(frame, point, out);
    for (int a = 0; a < 3; a++)
        out[a] = out[a] + frame->origin[a] + 0.0;
}

transport_frame weft_transport_compose(const transport_frame *outer, const transport_frame *inner)
{
    transport_frame both;
    for (int row = 0; row < 3; row++)
        weft_transport_turn_out(outer, inner->matrix[row], both.matrix[row]);
    point_out(outer, inner->origin, both.origin);
    return both;
}

void weft_transport_plane(transport_model *model, transport_surface *surface, const double *normal,
                          double constant)
{
    if (largest(normal, 3) == 0)
        weft_transport_refuse(model, surface->place, "a plane's normal may not be zero");
    memcpy(surface->shape.linear, normal, sizeof surface->shape.linear);
    surface->constant = constant;
}

static void unit_axis(transport_model *model, const transport_surface *surface, const double *axis,
                      double *out)
{
    if (!weft_transport_normalise(axis, out))
        weft_transport_refuse(model, surface->place, "the axis may not be zero");
}

void weft_transport_round(transport_model *model, transport_surface *surface, const double *centre,
                          const double *axis, double radius)
{
    if (!(radius > 0))
        weft_transport_refuse(model, surface->place, "the radius must be positive, got %g", radius);
    double along[3] = {0};
    if (axis)
        unit_axis(model, surface, axis, along);
    for (int a = 0; a < 3; a++) {
        surface->shape.centre[a] = centre[a];
        surface->shape.square[a] = 1 - along[a] * along[a];
        surface->shape.cross[a] = -2 * along[(a + 1) % 3] * along[(a + 2) % 3];
    }
    surface->constant = -radius * radius;
}

void weft_transport_cone(transport_model *model, transport_surface *surface, const double *apex, int axis,
                         double tangent_squared)
{
    if (!(tangent_squared > 0))
        weft_transport_refuse(model, surface->place, "a cone's t_sq must be positive, got %g",
                              tangent_squared);
    for (int a = 0; a < 3; a++) {
        surface->shape.centre[a] = apex[a];
        surface->shape.square[a] = a == axis ? -tangent_squared : 1;
    }
}

void weft_transport_torus(transport_model *model, transport_surface *surface, const double *centre,
                          const double *axis, double major, double minor)
{
    if (!(major > minor && minor > 0))
        weft_transport_refuse(model, surface->place, "a torus needs R > r > 0, got R = %g and r = %g", major,
                              minor);
    unit_axis(model, surface, axis, surface->shape.linear);
    memcpy(surface->shape.centre, centre, sizeof surface->shape.centre);
    surface->shape.square[0] = major;
    surface->shape.is_torus = true;
    surface->constant = -minor * minor;
}

void weft_transport_quadric(transport_model *model, transport_surface *surface, const double *coefficients)
{
    if (largest(coefficients, 9) == 0)
        weft_transport_refuse(model, surface->place, "a quadric needs a term in x, y or z");
    for (int a = 0; a < 3; a++) {
        surface->shape.square[a] = coefficients[a];
        surface->shape.cross[a] = coefficients[3 + a];
        surface->shape.linear[a] = coefficients[6 + a];
    }
    surface->constant = coefficients[9];
}

/* The quadratic part as a symmetric form. */
static double quadratic(const shape_row *shape, const double *p, const double *q)
{
    double sum = 0;
    for (int a = 0; a < 3; a++) {
        const int b = (a + 1) % 3, c = (a + 2) % 3;
        sum += shape->square[a] * p[a] * q[a] + 0.5 * shape->cross[a] * (p[b] * q[c] + p[c] * q[b]);
    }
    return sum;
}

static void turn_quadratic_out(const transport_frame *frame, shape_row *shape)
{
    const shape_row was = *shape;
    const double scale = fmax(largest(was.square, 3), largest(was.cross, 3));
    double columns[3][3];
    for (int a = 0; a < 3; a++)
        for (int row = 0; row < 3; row++)
            columns[a][row] = frame->matrix[row][a];
    for (int a = 0; a < 3; a++) {
        shape->square[a] = quadratic(&was, columns[a], columns[a]);
        shape->cross[a] = 2 * quadratic(&was, columns[(a + 1) % 3], columns[(a + 2) % 3]);
    }
    drop_rounding(shape->square, scale);
    drop_rounding(shape->cross, scale);
}

static bool standardise_plane(shape_row *shape, double *constant)
{
    double *normal = shape->linear;
    const double leading = normal[0] != 0 ? normal[0] : normal[1] != 0 ? normal[1] : normal[2];
    const double length = copysign(hypot(hypot(normal[0], normal[1]), normal[2]), leading);
    for (int a = 0; a < 3; a++)
        normal[a] = normal[a] / length + 0.0;
    *constant = *constant / length - dot(normal, shape->centre) + 0.0;
    memset(shape->centre, 0, sizeof shape->centre);
    return leading < 0;
}

bool weft_transport_move_out(const transport_frame *frame, shape_row *shape, double *constant)
{
    point_out(frame, shape->centre, shape->centre);
    weft_transport_turn_out(frame, shape->linear, shape->linear);
    drop_rounding(shape->linear, largest(shape->linear, 3));
    if (shape->is_torus)
        return false;
    turn_quadratic_out(frame, shape);
    if (largest(shape->square, 3) == 0 && largest(shape->cross, 3) == 0)
        return standardise_plane(shape, constant);
    /* The cylinders of one axis are one shape, wherever along it they are centred. */
    for (int a = 0; a < 3 && largest(shape->cross, 3) == 0; a++)
        if (shape->square[a] == 0 && shape->linear[a] == 0)
            shape->centre[a] = 0;
    return false;
}

transport_box weft_transport_bounds(const shape_row *shape, double constant)
{
    const bool is_ellipse = largest(shape->cross, 3) == 0 && largest(shape->linear, 3) == 0 && constant < 0 &&
                            shape->square[0] >= 0 && shape->square[1] >= 0 && shape->square[2] >= 0;
    transport_box box;
    for (int a = 0; a < 3; a++) {
        double reach = INFINITY;
        if (shape->is_torus)
            reach =
                shape->square[0] * sqrt(fmax(0, 1 - shape->linear[a] * shape->linear[a])) + sqrt(-constant);
        else if (is_ellipse && shape->square[a] > 0)
            reach = sqrt(-constant / shape->square[a]);
        box.low[a] = shape->centre[a] - reach;
        box.high[a] = shape->centre[a] + reach;
    }
    return box;
}

/* The distance from the torus's circle changes no faster than the point moves. */
static int side_of_torus(const shape_row *shape, double constant, const transport_box *box,
                         const double *middle, const double *half)
{
    const transport_box bounds = weft_transport_bounds(shape, constant);
    for (int a = 0; a < 3; a++)
        if (bounds.high[a] < box->low[a] || bounds.low[a] > box->high[a])
            return 1;
    const double h = dot(middle, shape->linear), rho = sqrt(fmax(0, dot(middle, middle) - h * h));
    const double gap = hypot(rho - shape->square[0], h) - sqrt(-constant);
    return fabs(gap) > 1.001 * sqrt(dot(half, half)) ? gap > 0 : -1;
}

/* Whether the quadratic part is nowhere negative, within rounding, and the whole of the shape. */
static bool is_a_squared_distance(const shape_row *shape)
{
    const double *square = shape->square, *cross = shape->cross, scale = largest(square, 3);
    double determinant = square[0] * square[1] * square[2] + 0.25 * cross[0] * cross[1] * cross[2];
    for (int a = 0; a < 3; a++) {
        const double minor = square[(a + 1) % 3] * square[(a + 2) % 3] - 0.25 * cross[a] * cross[a];
        if (square[a] < 0 || minor < -rounding * scale * scale)
            return false;
        determinant -= 0.25 * square[a] * cross[a] * cross[a];
    }
    return determinant >= -rounding * scale * scale * scale && largest(shape->linear, 3) == 0;
}

/* By the triangle inequality, for an oblique cylinder or an ellipsoid. */
static bool is_beyond_reach(const shape_row *shape, double constant, const double *middle, const double *half)
{
    double reach = 0;
    for (int corner = 0; corner < 4; corner++) {
        const double to[3] = {half[0], corner & 1 ? half[1] : -half[1], corner & 2 ? half[2] : -half[2]};
        reach = fmax(reach, quadratic(shape, to, to));
    }
    const double least =
        quadratic(shape, middle, middle) - 1e-12 * largest(shape->square, 3) * dot(middle, middle);
    return constant < 0 && least > 1.001 * pow(sqrt(reach) + sqrt(-constant), 2) &&
           is_a_squared_distance(shape);
}

/* Adds the range of square t^2 + linear t over [low, high]. */
static void add_range(double square, double linear, double low, double high, double *range)
{
    const double vertex = square != 0 ? fmin(fmax(-0.5 * linear / square, low), high) : low;
    const double values[] = {(square * low + linear) * low, (square * high + linear) * high,
                             (square * vertex + linear) * vertex};
    range[0] += fmin(values[0], fmin(values[1], values[2]));
    range[1] += fmax(values[0], fmax(values[1], values[2]));
}

int weft_transport_side_of_box(const shape_row *shape, double constant, const transport_box *box)
{
    double low[3], high[3], middle[3], half[3], range[2] = {constant, constant};
    for (int a = 0; a < 3; a++) {
        low[a] = fmax(box->low[a], -1e100) - shape->centre[a];
        high[a] = fmin(box->high[a], 1e100) - shape->centre[a];
        middle[a] = 0.5 * (low[a] + high[a]);
        half[a] = 0.5 * (high[a] - low[a]);
    }
    if (shape->is_torus)
        return side_of_torus(shape, constant, box, middle, half);
    if (largest(shape->cross, 3) == 0) {
        for (int a = 0; a < 3; a++)
            add_range(shape->square[a], shape->linear[a], low[a], high[a], range);
        return range[0] > 0 ? 1 : range[1] < 0 ? 0 : -1;
    }
    if (is_beyond_reach(shape, constant, middle, half))
        return 1;
    /* About the middle, where the mixed terms are least. */
    const double value = quadratic(shape, middle, middle) + dot(shape->linear, middle) + constant;
    double slack = 1e-12 * largest(shape->cross, 3) * dot(middle, middle);
    range[0] = range[1] = value;
    for (int a = 0; a < 3; a++) {
        const double slope = 2 * quadratic(shape, middle, weft_transport_axes[a]) + shape->linear[a];
        add_range(shape->square[a], slope, -half[a], half[a], range);
        slack += fabs(shape->cross[a]) * half[(a + 1) % 3] * half[(a + 2) % 3];
    }
    return range[0] > slack ? 1 : range[1] < -slack ? 0 : -1;
}
