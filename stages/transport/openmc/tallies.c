/* OpenMC's meshes, filters and tallies. A dataset has an axis for each filter. */
#include <math.h>

#include "stages/transport/openmc/xml.h"

typedef enum { MESH_FILTER, CELL_FILTER, ENERGY_FILTER } filter_kind;

typedef struct {
    filter_kind kind;
    transport_mesh mesh;
    weft_ints bins; /* the cells, or each group's bin or -1 */
    int count;      /* of bins, unless it is a mesh */
} filter;

typedef struct {
    openmc_reader *reader;
    weft_names mesh_ids, filter_ids, tally_ids;
    WEFT_LIST(transport_mesh) meshes;
    WEFT_LIST(filter) filters;
} tally_reader;

static void read_mesh(tally_reader *self, const xmlNode *element)
{
    transport_model *model = self->reader->model;
    weft_openmc_choice(model, element, "type", TRANSPORT_WORDS("regular"), 0);
    weft_openmc_known(model, element,
                      TRANSPORT_WORDS("id", "name", "type", "dimension", "lower_left", "upper_right"));
    weft_openmc_add_id(model, element, &self->mesh_ids);
    int counts[3], axes = weft_openmc_dimension(model, element, 1, counts);
    const double *low = weft_openmc_numbers(model, element, "lower_left", &axes);
    const double *high = weft_openmc_numbers(model, element, "upper_right", &axes);
    transport_mesh mesh = {0};
    for (int a = 0; a < axes; a++)
        mesh.axes[a] =
            weft_transport_even_grid(model, weft_openmc_place(model, element), low[a], high[a], counts[a]);
    TRANSPORT_PUSH(self->meshes, mesh);
}

static void read_energy_bins(const openmc_reader *reader, const xmlNode *element, filter *out)
{
    transport_model *model = reader->model;
    int count = 0;
    const double *edges = weft_openmc_numbers(model, element, "bins", &count);
    out->count = weft_transport_grid(model, weft_openmc_place(model, element), edges, (size_t)count).count;
    int passed = 0;
    for (int n = 0; n <= model->groups; n++) {
        passed += passed < count && fabs(edges[passed] - reader->energies[n]) <= 1e-6 * reader->energies[n];
        TRANSPORT_PUSH(out->bins, passed < count ? passed - 1 : -1);
    }
    if (passed < count)
        OPENMC_REFUSE(element, "%.15g eV is not an edge of the library's groups", edges[passed]);
}

static void read_filter(tally_reader *self, const xmlNode *element)
{
    transport_model *model = self->reader->model;
    filter read = {
        .kind = weft_openmc_choice(model, element, "type", TRANSPORT_WORDS("mesh", "cell", "energy"), -1)};
    weft_openmc_known(model, element, TRANSPORT_WORDS("id", "name", "type", "bins"));
    weft_openmc_add_id(model, element, &self->filter_ids);
    if (read.kind == MESH_FILTER) {
        const int mesh = weft_openmc_find(model, element, &self->mesh_ids,
                                          weft_openmc_text(model, element, "bins", true), "mesh");
        read.mesh = self->meshes.items[mesh];
    } else if (read.kind == CELL_FILTER) {
        const openmc_words ids = weft_openmc_words(model, element, "bins", true);
        for (; read.count < ids.count; read.count++)
            TRANSPORT_PUSH(read.bins, weft_openmc_find(model, element, &self->reader->cells,
                                                       ids.items[read.count], "cell"));
    } else {
        read_energy_bins(self->reader, element, &read);
    }
    TRANSPORT_PUSH(self->filters, read);
}

/* Puts the filter's axis in front of the others. A mesh's bins have x fastest, and energies rise. */
static void apply_filter(transport_model *model, const filter *given, transport_tally *tally)
{
    if (given->kind == MESH_FILTER) {
        for (int a = 0; a < 3 && given->mesh.axes[a].count > 0; a++) {
            tally->grids[a] = given->mesh.axes[a];
            tally->strides[a] = weft_transport_add_bins(model, tally, tally->grids[a].count);
        }
        return;
    }
    const int stride = weft_transport_add_bins(model, tally, given->count);
    if (given->kind == CELL_FILTER) {
        WEFT_EACH (n, given->bins)
            TRANSPORT_PUSH(tally->cells, (transport_cell_bin){given->bins.items[n], n * stride});
        return;
    }
    tally->group_bins = TRANSPORT_NEW(int, model->groups);
    for (int g = 0; g < model->groups; g++) {
        const int bin = given->bins.items[model->groups - 1 - g];
        tally->group_bins[g] = bin < 0 ? -1 : bin * stride;
    }
}

static void read_filters(const tally_reader *self, const xmlNode *element, transport_tally *tally)
{
    transport_model *model = self->reader->model;
    const openmc_words ids = weft_openmc_words(model, element, "filters", false);
    tally->shape = (weft_ints){TRANSPORT_NEW(int, ids.count), ids.count, ids.count};
    bool has_kind[ENERGY_FILTER + 1] = {false};
    for (int n = ids.count; n-- > 0;) {
        const int number = weft_openmc_find(model, element, &self->filter_ids, ids.items[n], "filter");
        const filter *given = &self->filters.items[number];
        if (has_kind[given->kind])
            OPENMC_REFUSE(element, "two filters of one type are not supported");
        has_kind[given->kind] = true;
        const int before = tally->bins;
        apply_filter(model, given, tally);
        tally->shape.items[n] = tally->bins / before;
    }
}

static void read_tally(tally_reader *self, const xmlNode *element)
{
    static const char *const names[] = {"flux", "total", "absorption", "fission", "nu-fission", NULL};
    static const int scores[] = {SCORE_FLUX, SCORE_COLLISION, SCORE_ABSORPTION, SCORE_FISSION,
                                 SCORE_NU_FISSION};
    transport_model *model = self->reader->model;
    weft_openmc_known(model, element, TRANSPORT_WORDS("id", "name", "filters", "scores", "estimator"));
    weft_openmc_choice(model, element, "estimator", TRANSPORT_WORDS("tracklength"), 0);
    transport_tally tally = {.place = weft_openmc_place(model, element), .surface = -1, .bins = 1};
    tally.name = TRANSPORT_TEXT("tally_%s", weft_openmc_add_id(model, element, &self->tally_ids));
    const openmc_words words = weft_openmc_words(model, element, "scores", true);
    for (int n = 0; n < words.count; n++) {
        const int choice = weft_openmc_match(model, element, "the score", words.items[n], names);
        weft_transport_add_score(model, tally.place, &tally, scores[choice], names[choice]);
    }
    read_filters(self, element, &tally);
    TRANSPORT_PUSH(model->tallies, tally);
}

void weft_openmc_read_tallies(openmc_reader *reader, const xmlNode *tallies)
{
    if (!tallies)
        return;
    tally_reader self = {.reader = reader};
    weft_openmc_known(reader->model, tallies, TRANSPORT_WORDS("mesh", "filter", "tally"));
    const openmc_elements meshes = weft_openmc_children(reader->model, tallies, "mesh");
    WEFT_EACH (n, meshes)
        read_mesh(&self, meshes.items[n]);
    const openmc_elements filters = weft_openmc_children(reader->model, tallies, "filter");
    WEFT_EACH (n, filters)
        read_filter(&self, filters.items[n]);
    const openmc_elements list = weft_openmc_children(reader->model, tallies, "tally");
    WEFT_EACH (n, list)
        read_tally(&self, list.items[n]);
}
