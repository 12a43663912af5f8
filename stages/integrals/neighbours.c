#include "stages/integrals/neighbours.h"

#include <math.h>

static const double most_bins_along = 1e6, most_bins_around = 1e6, most_bins_visited = 1e8;

static integrals_key bin_of(const integrals_neighbours *search, int atom)
{
    integrals_key bin = {{0}};
    for (int k = 0; k < 3; k++)
        bin.parts[k] = WEFT_MIN((int)(search->structure->atoms.items[atom].fraction[k] * search->bins[k]),
                                search->bins[k] - 1);
    return bin;
}

weft_status weft_neighbours_prepare(integrals_neighbours *search, weft_error *err)
{
    const integrals_structure *structure = search->structure;
    double around = 1;
    for (int k = 0; k < 3; k++) {
        /* The radius in distances between the cell's opposite faces, which a skewed cell has less of than
         * edges. */
        const double span =
            search->radius * sqrt(integrals_dot(structure->dual[k], structure->dual[k])) + 1e-9;
        search->bins[k] = (int)fmax(1, fmin(floor(1 / span), most_bins_along));
        const double reach = ceil(span * search->bins[k]);
        around *= 2 * reach + 1;
        if (!(around <= most_bins_around && around * structure->atoms.count <= most_bins_visited))
            return weft_fail(
                err, WEFT_BAD_INPUT,
                "%s: the cell is too small or too skewed: too many of its images lie within %g bohr",
                structure->path, search->radius);
        search->reach[k] = (int)reach;
    }
    search->occupied.size = sizeof(integrals_key);
    search->first_atoms = WEFT_NEW(search->arena, int, structure->atoms.count);
    search->next_atoms = WEFT_NEW(search->arena, int, structure->atoms.count);
    for (int atom = structure->atoms.count - 1; atom >= 0; atom--) {
        const integrals_key bin = bin_of(search, atom);
        const int known = search->occupied.count;
        const int number = weft_catalogue_add(search->arena, &search->occupied, &bin);
        search->next_atoms[atom] = number < known ? search->first_atoms[number] : -1;
        search->first_atoms[number] = atom;
    }
    return WEFT_OK;
}

/* `bin` may lie outside the home cell. */
static void visit_bin(integrals_neighbours *search, int middle, integrals_key bin)
{
    const integrals_structure *structure = search->structure;
    integrals_neighbour near;
    for (int k = 0; k < 3; k++) {
        near.cell[k] = (int)floor((double)bin.parts[k] / search->bins[k]);
        bin.parts[k] -= (int64_t)near.cell[k] * search->bins[k];
    }
    const int number = weft_catalogue_find(&search->occupied, &bin);
    for (near.atom = number < 0 ? -1 : search->first_atoms[number]; near.atom >= 0;
         near.atom = search->next_atoms[near.atom]) {
        for (int c = 0; c < 3; c++) {
            double shift = 0;
            for (int k = 0; k < 3; k++)
                shift += near.cell[k] * structure->cell[k][c];
            near.offset[c] = structure->atoms.items[middle].position[c] -
                             structure->atoms.items[near.atom].position[c] - shift;
        }
        if (sqrt(integrals_dot(near.offset, near.offset)) < search->radius)
            WEFT_PUSH(search->arena, search->found, near);
    }
}

void weft_neighbours_find(integrals_neighbours *search, int atom)
{
    const integrals_key home = bin_of(search, atom);
    const int *reach = search->reach;
    search->found.count = 0;
    for (int x = -reach[0]; x <= reach[0]; x++)
        for (int y = -reach[1]; y <= reach[1]; y++)
            for (int z = -reach[2]; z <= reach[2]; z++)
                visit_bin(search, atom,
                          (integrals_key){{home.parts[0] + x, home.parts[1] + y, home.parts[2] + z}});
}
