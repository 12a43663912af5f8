/* OpenMC's surfaces, cells and lattices. */
#include <string.h>
#include <strings.h>

#include "stages/transport/openmc/xml.h"
#include "stages/transport/shapes.h"

enum { AXIS_PLANE = 0, CYLINDER = 3, CONE = 6, TORUS = 9, PLANE = 12, SPHERE, QUADRIC };
static const char *const types[] = {"x-plane", "y-plane", "z-plane", "x-cylinder", "y-cylinder", "z-cylinder",
                                    "x-cone",  "y-cone",  "z-cone",  "x-torus",    "y-torus",    "z-torus",
                                    "plane",   "sphere",  "quadric", NULL};

typedef struct {
    openmc_reader *reader;
    weft_names universes, lattices;
    bool *is_filling; /* by universe */
    int void_material;
} geometry_reader;

static void read_shape(transport_model *model, const xmlNode *element, transport_surface *surface)
{
    const int type = weft_openmc_choice(model, element, "type", types, -1), axis = type % 3;
    const int kind = type < PLANE ? type - axis : type;
    int count = kind == AXIS_PLANE ? 1 : kind == CYLINDER ? 3 : kind == TORUS ? 6 : kind == QUADRIC ? 10 : 4;
    const double *c = weft_openmc_numbers(model, element, "coeffs", &count),
                 *along = weft_transport_axes[axis];
    if (kind == TORUS && c[4] != c[5])
        OPENMC_REFUSE(element, "a torus of elliptic section (b = %g, c = %g) is not supported", c[4], c[5]);
    if (kind == AXIS_PLANE)
        weft_transport_plane(model, surface, along, -c[0]);
    else if (kind == CYLINDER)
        weft_transport_round(model, surface, (const double[]){c[0], c[axis == 2], c[1]}, along, c[2]);
    else if (kind == CONE)
        weft_transport_cone(model, surface, c, axis, c[3]);
    else if (kind == TORUS)
        weft_transport_torus(model, surface, c, along, c[3], c[4]);
    else if (kind == PLANE)
        weft_transport_plane(model, surface, c, -c[3]);
    else if (kind == SPHERE)
        weft_transport_round(model, surface, c, NULL, c[3]);
    else
        weft_transport_quadric(model, surface,
                               (const double[]){c[0], c[1], c[2], c[4], c[5], c[3], c[6], c[7], c[8], c[9]});
}

static void read_surface(openmc_reader *reader, const xmlNode *element)
{
    transport_model *model = reader->model;
    weft_openmc_known(model, element, TRANSPORT_WORDS("id", "name", "type", "coeffs", "boundary"));
    weft_openmc_add_id(model, element, &reader->surfaces);
    transport_surface surface = {.place = weft_openmc_place(model, element)};
    surface.boundary = weft_openmc_choice(model, element, "boundary",
                                          TRANSPORT_WORDS("transmission", "vacuum", "reflective"), 0);
    read_shape(model, element, &surface);
    TRANSPORT_PUSH(model->surfaces, surface);
}

/* A universe is the cells that name it. */
static void join_universe(geometry_reader *self, const xmlNode *cell)
{
    transport_model *model = self->reader->model;
    const char *given = weft_openmc_text(model, cell, "universe", false);
    const char *id = given ? weft_openmc_id(model, cell, given) : "0";
    if (weft_names_find(&self->universes, id) < 0) {
        weft_names_add(&model->arena, &self->universes, id, model->universes.count);
        TRANSPORT_PUSH(model->universes,
                       (transport_universe){
                           .place = TRANSPORT_TEXT("%s: universe %s", weft_openmc_place(model, cell), id)});
    }
    transport_universe *universe = &model->universes.items[weft_names_find(&self->universes, id)];
    TRANSPORT_PUSH(universe->cells, (int)self->reader->cells.count);
    weft_openmc_add_id(model, cell, &self->reader->cells);
}

static int use_universe(geometry_reader *self, const xmlNode *element, const char *id, const char *noun)
{
    const int universe = weft_openmc_find(self->reader->model, element, &self->universes, id, noun);
    self->is_filling[universe] = true;
    return universe;
}

static void read_lattice(geometry_reader *self, const xmlNode *element)
{
    transport_model *model = self->reader->model;
    weft_openmc_known(model, element,
                      TRANSPORT_WORDS("id", "name", "dimension", "lower_left", "pitch", "universes"));
    if (weft_names_find(&self->universes, weft_openmc_add_id(model, element, &self->lattices)) >= 0)
        OPENMC_REFUSE(element, "duplicate id: a universe has it too");
    transport_lattice lattice = {.place = weft_openmc_place(model, element), .count = {1, 1, 1}};
    int axes = weft_openmc_dimension(model, element, 2, lattice.count);
    memcpy(lattice.low, weft_openmc_numbers(model, element, "lower_left", &axes),
           sizeof(double) * (size_t)axes);
    memcpy(lattice.pitch, weft_openmc_numbers(model, element, "pitch", &axes), sizeof(double) * (size_t)axes);
    for (int a = 0; a < axes; a++)
        if (lattice.pitch[a] <= 0)
            OPENMC_REFUSE(element, "the pitch must be positive, got %g", lattice.pitch[a]);
    const openmc_words ids = weft_openmc_words(model, element, "universes", true);
    const int columns = lattice.count[0], rows = lattice.count[1];
    if (ids.count != (double)columns * rows * lattice.count[2])
        OPENMC_REFUSE(element, "the dimension calls for %.0f universes, got %d",
                      (double)columns * rows * lattice.count[2], ids.count);
    lattice.universes = TRANSPORT_NEW(int, ids.count);
    for (int n = 0; n < ids.count; n++) {
        const int from_top = n / columns % rows;
        lattice.universes[n + (rows - 1 - 2 * from_top) * columns] =
            use_universe(self, element, ids.items[n], "universe");
    }
    TRANSPORT_PUSH(model->lattices, lattice);
}

static int find_material(geometry_reader *self, const xmlNode *element, const char *id)
{
    transport_model *model = self->reader->model;
    if (strcasecmp(id, "void") != 0)
        return weft_openmc_find(model, element, &self->reader->materials, id, "material");
    if (self->void_material < 0) {
        self->void_material = model->materials.count;
        const transport_material nothing = weft_transport_material(model, "void", model->path);
        TRANSPORT_PUSH(model->materials, nothing);
    }
    return self->void_material;
}

static void read_fill(geometry_reader *self, const xmlNode *element, transport_cell *cell)
{
    transport_model *model = self->reader->model;
    const char *material = weft_openmc_text(model, element, "material", false),
               *fill = weft_openmc_text(model, element, "fill", false);
    const bool is_moved = weft_openmc_text(model, element, "translation", false);
    const bool is_turned = weft_openmc_text(model, element, "rotation", false);
    if (!material == !fill)
        OPENMC_REFUSE(element, "give either a material or a fill");
    if (material && (is_moved || is_turned))
        OPENMC_REFUSE(element, "a translation or rotation needs a universe or a lattice as the fill");
    cell->fill = material ? find_material(self, element, material)
                          : weft_names_find(&self->lattices, weft_openmc_id(model, element, fill));
    cell->fill_kind = material          ? TRANSPORT_MATERIAL
                      : cell->fill >= 0 ? TRANSPORT_LATTICE
                                        : TRANSPORT_UNIVERSE;
    if (cell->fill_kind == TRANSPORT_UNIVERSE)
        cell->fill = use_universe(self, element, fill, "universe or lattice");
    cell->frame = weft_transport_same_frame;
    if (is_moved)
        memcpy(cell->frame.origin, weft_openmc_numbers(model, element, "translation", &(int){3}),
               sizeof cell->frame.origin);
    if (is_turned) {
        const double *angles = weft_openmc_numbers(model, element, "rotation", &(int){3});
        weft_transport_rotation((const double[]){-angles[0], -angles[1], -angles[2]}, cell->frame.matrix);
    }
}

static void read_cell(geometry_reader *self, const xmlNode *element)
{
    transport_model *model = self->reader->model;
    weft_openmc_known(
        model, element,
        TRANSPORT_WORDS("id", "name", "material", "fill", "universe", "region", "translation", "rotation"));
    transport_cell cell = {.place = weft_openmc_place(model, element)};
    const char *region = weft_openmc_text(model, element, "region", false);
    if (region && *region)
        weft_transport_read_region(model, cell.place, region, &self->reader->surfaces, true, &cell);
    read_fill(self, element, &cell);
    TRANSPORT_PUSH(model->cells, cell);
}

static void find_root(const geometry_reader *self, const xmlNode *geometry)
{
    transport_model *model = self->reader->model;
    model->root = -1;
    WEFT_EACH (n, model->universes) {
        if (!self->is_filling[n] && model->root >= 0)
            weft_transport_refuse(model, model->universes.items[n].place,
                                  "a second universe that fills nothing; only the root may be one");
        model->root = self->is_filling[n] ? model->root : n;
    }
    if (model->root < 0)
        OPENMC_REFUSE(geometry, "there is no root: %s",
                      model->cells.count ? "some universe contains itself" : "the geometry has no cell");
}

void weft_openmc_read_geometry(openmc_reader *reader, const xmlNode *geometry)
{
    transport_model *model = reader->model;
    geometry_reader self = {.reader = reader, .void_material = -1};
    weft_openmc_known(model, geometry, TRANSPORT_WORDS("surface", "cell", "lattice"));
    const openmc_elements surfaces = weft_openmc_children(reader->model, geometry, "surface");
    WEFT_EACH (n, surfaces)
        read_surface(reader, surfaces.items[n]);
    const openmc_elements cells = weft_openmc_children(reader->model, geometry, "cell");
    WEFT_EACH (n, cells)
        join_universe(&self, cells.items[n]);
    self.is_filling = TRANSPORT_NEW(bool, model->universes.count);
    const openmc_elements lattices = weft_openmc_children(reader->model, geometry, "lattice");
    WEFT_EACH (n, lattices)
        read_lattice(&self, lattices.items[n]);
    WEFT_EACH (n, cells)
        read_cell(&self, cells.items[n]);
    find_root(&self, geometry);
}
