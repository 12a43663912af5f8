#include <math.h>

#include "stages/transport/json/reader.h"
#include "stages/transport/shapes.h"

/* A type with an X, a Y and a Z form is followed by its general form, which has axis 3. */
enum { PLANE = 0, CYLINDER = 4, TORUS = 8, CONE = 12, SPHERE = 15, QUADRIC, GENERAL = 3 };
static const char *const types[] = {"PlaneX",    "PlaneY",   "PlaneZ", "Plane",  "CylinderX", "CylinderY",
                                    "CylinderZ", "Cylinder", "TorusX", "TorusY", "TorusZ",    "Torus",
                                    "ConeX",     "ConeY",    "ConeZ",  "Sphere", "Quadric",   NULL};

#define SURFACE_KEYS(...) \
    weft_transport_keys(model, entry, TRANSPORT_WORDS("type", __VA_ARGS__, "boundary_condition", "move"))

static double required(transport_model *model, const weft_json *entry, const char *key)
{
    return weft_transport_number_at(model, entry, key, TRANSPORT_POSITIVE, NAN);
}

/* The keys are single letters. */
static const double *coefficients(transport_model *model, const weft_json *entry, const char *letters)
{
    double *values = TRANSPORT_NEW(double, 10);
    for (int n = 0; letters[n]; n++)
        values[n] =
            weft_transport_number_at(model, entry, (const char[]){letters[n], 0}, TRANSPORT_ANY_SIGN, 0);
    return values;
}

static void read_plane(transport_model *model, const weft_json *entry, int axis, transport_surface *surface)
{
    if (axis == GENERAL) {
        SURFACE_KEYS("A", "B", "C", "D");
        const double *values = coefficients(model, entry, "ABCD");
        weft_transport_plane(model, surface, values, values[3]);
        return;
    }
    SURFACE_KEYS(weft_transport_axis_keys[axis]);
    weft_transport_plane(model, surface, weft_transport_axes[axis],
                         -coefficients(model, entry, weft_transport_axis_keys[axis])[0]);
}

static void read_cylinder(transport_model *model, const weft_json *entry, int axis,
                          transport_surface *surface)
{
    if (axis == GENERAL) {
        SURFACE_KEYS("point", "axis", "radius");
        const double *point = weft_transport_vector(model, entry, "point", 3, false);
        const double *along = weft_transport_vector(model, entry, "axis", 3, true);
        weft_transport_round(model, surface, point, along, required(model, entry, "radius"));
        return;
    }
    SURFACE_KEYS("center", "radius");
    const double *across = weft_transport_vector(model, entry, "center", 2, false);
    const double centre[3] = {across[0], across[axis == 2], across[1]};
    weft_transport_round(model, surface, centre, weft_transport_axes[axis], required(model, entry, "radius"));
}

static void read_torus(transport_model *model, const weft_json *entry, int axis, transport_surface *surface)
{
    const double *centre = NULL, *along = NULL;
    if (axis == GENERAL) {
        SURFACE_KEYS("center", "axis", "R", "r");
        centre = weft_transport_vector(model, entry, "center", 3, false);
        along = weft_transport_vector(model, entry, "axis", 3, true);
    } else {
        SURFACE_KEYS("A", "B", "C", "R", "r");
        centre = coefficients(model, entry, "ABC");
        along = weft_transport_axes[axis];
    }
    const double major = required(model, entry, "R");
    weft_transport_torus(model, surface, centre, along, major, required(model, entry, "r"));
}

static void read_shape(transport_model *model, const weft_json *entry, int type, transport_surface *surface)
{
    if (type < CYLINDER) {
        read_plane(model, entry, type - PLANE, surface);
    } else if (type < TORUS) {
        read_cylinder(model, entry, type - CYLINDER, surface);
    } else if (type < CONE) {
        read_torus(model, entry, type - TORUS, surface);
    } else if (type < SPHERE) {
        SURFACE_KEYS("apex", "t_sq");
        const double *apex = weft_transport_vector(model, entry, "apex", 3, false);
        weft_transport_cone(model, surface, apex, type - CONE, required(model, entry, "t_sq"));
    } else if (type == SPHERE) {
        SURFACE_KEYS("center", "radius");
        const double *centre = weft_transport_vector(model, entry, "center", 3, false);
        weft_transport_round(model, surface, centre, NULL, required(model, entry, "radius"));
    } else {
        SURFACE_KEYS("A", "B", "C", "D", "E", "F", "G", "H", "I", "J");
        weft_transport_quadric(model, surface, coefficients(model, entry, "ABCFEDGHIJ"));
    }
}

void weft_transport_read_surface(transport_reader *reader, const weft_json *entry)
{
    transport_model *model = reader->model;
    weft_transport_require(model, weft_json_object(entry, model->err));
    transport_surface surface = {.place = weft_transport_place(model, entry)};
    const weft_json type = weft_json_key(entry, "type"),
                    boundary = weft_json_key(entry, "boundary_condition");
    read_shape(model, entry, weft_transport_choice(model, &type, types), &surface);
    if (boundary.value)
        surface.boundary =
            weft_transport_choice(model, &boundary, TRANSPORT_WORDS("none", "vacuum", "reflective"));
    surface.motion = weft_transport_read_motion(model, entry);
    TRANSPORT_PUSH(model->surfaces, surface);
}
