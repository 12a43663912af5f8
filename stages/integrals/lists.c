#include "stages/integrals/lists.h"

#include <math.h>

#include "stages/integrals/neighbours.h"

enum { MOST_PAIRS = 5000000, MOST_COUPLES = 100000000 };

static weft_status check_distances(weft_arena *arena, const integrals_structure *structure, weft_error *err)
{
    integrals_neighbours search = {.arena = arena, .structure = structure, .radius = 1e-3};
    WEFT_TRY(weft_neighbours_prepare(&search, err));
    WEFT_EACH (atom, structure->atoms) {
        weft_neighbours_find(&search, atom);
        WEFT_EACH (n, search.found) {
            const integrals_neighbour *near = &search.found.items[n];
            const bool is_image = near->cell[0] || near->cell[1] || near->cell[2];
            if (near->atom != atom || is_image)
                return weft_fail(
                    err, WEFT_BAD_INPUT, "%s: atom %d and %satom %d (counted from 0) are closer than %g bohr",
                    structure->path, atom, is_image ? "an image of " : "", near->atom, search.radius);
        }
    }
    return WEFT_OK;
}

static bool starts_negative(const int64_t vector[3])
{
    return (vector[0] ? vector[0] : vector[1] ? vector[1] : vector[2]) < 0;
}

typedef struct {
    integrals_neighbours search;
    weft_catalogue bonds;
    double resolution;
    integrals_lists *lists;
} pair_finder;

static void add_pair(pair_finder *finder, int atom, const integrals_neighbour *near)
{
    const integrals_atom *atoms = finder->search.structure->atoms.items;
    weft_arena *arena = finder->search.arena;
    integrals_lists *lists = finder->lists;
    integrals_pair pair = {.projector_atom = atom, .orbital_atom = near->atom};
    integrals_bond bond = {.projector_species = atoms[atom].species,
                           .orbital_species = atoms[near->atom].species};
    integrals_key key = {{0, 0, 0, bond.projector_species, bond.orbital_species}};
    for (int c = 0; c < 3; c++)
        key.parts[c] = llround(near->offset[c] / finder->resolution);
    pair.is_inverted = starts_negative(key.parts);
    for (int c = 0; c < 3; c++) {
        pair.cell[c] = near->cell[c];
        key.parts[c] *= pair.is_inverted ? -1 : 1;
        bond.offset[c] = pair.is_inverted ? -near->offset[c] : near->offset[c];
    }
    pair.bond = weft_catalogue_add(arena, &finder->bonds, &key);
    if (pair.bond == lists->bonds.count)
        WEFT_PUSH(arena, lists->bonds, bond);
    lists->bonds.items[pair.bond].is_needed[pair.is_inverted] = true;
    WEFT_PUSH(arena, lists->pairs, pair);
}

static double longest_reach(const integrals_structure *structure)
{
    double orbitals = 0, projectors = 0;
    WEFT_EACH (atom, structure->atoms) {
        orbitals = fmax(orbitals, integrals_species_of(structure, atom)->basis.radius);
        projectors = fmax(projectors, integrals_species_of(structure, atom)->potential.radius);
    }
    return orbitals + projectors;
}

weft_status weft_integrals_list_pairs(weft_arena *arena, const integrals_structure *structure,
                                      double resolution, integrals_lists *lists, weft_error *err)
{
    pair_finder finder = {
        .search = {.arena = arena, .structure = structure, .radius = longest_reach(structure)},
        .bonds.size = sizeof(integrals_key),
        .resolution = resolution,
        .lists = lists,
    };
    WEFT_TRY(check_distances(arena, structure, err));
    WEFT_TRY(weft_neighbours_prepare(&finder.search, err));
    WEFT_EACH (atom, structure->atoms) {
        const integrals_potential *potential = &integrals_species_of(structure, atom)->potential;
        if (!potential->count)
            continue;
        weft_neighbours_find(&finder.search, atom);
        WEFT_EACH (n, finder.search.found) {
            const integrals_neighbour *near = &finder.search.found.items[n];
            if (sqrt(integrals_dot(near->offset, near->offset)) <
                potential->radius + integrals_species_of(structure, near->atom)->basis.radius)
                add_pair(&finder, atom, near);
        }
        if (lists->pairs.count > MOST_PAIRS)
            return weft_fail(err, WEFT_BAD_INPUT,
                             "%s: the structure has more than %d pairs, which is the limit", structure->path,
                             MOST_PAIRS);
    }
    return WEFT_OK;
}

/* The end of the pairs that have the same projector atom as the first. */
static int end_of_atom(const integrals_lists *lists, int first)
{
    int end = first;
    while (end < lists->pairs.count &&
           lists->pairs.items[end].projector_atom == lists->pairs.items[first].projector_atom)
        end++;
    return end;
}

static int64_t count_couples(const integrals_lists *lists)
{
    int64_t count = 0;
    for (int first = 0, end; first < lists->pairs.count; first = end) {
        end = end_of_atom(lists, first);
        count += (int64_t)(end - first) * (end - first + 1) / 2;
    }
    return count;
}

static integrals_key block_of(const integrals_lists *lists, integrals_couple couple)
{
    const integrals_pair *left = &lists->pairs.items[couple.left], *right = &lists->pairs.items[couple.right];
    return (integrals_key){{left->orbital_atom, right->orbital_atom, right->cell[0] - left->cell[0],
                            right->cell[1] - left->cell[1], right->cell[2] - left->cell[2]}};
}

static void sort_couples(weft_arena *arena, const integrals_couple *couples, const int *blocks, int count,
                         integrals_lists *lists)
{
    int *starts = lists->couple_starts = WEFT_NEW(arena, int, lists->blocks.count + 1);
    lists->couples = WEFT_NEW(arena, integrals_couple, count);
    for (int i = 0; i < count; i++)
        starts[blocks[i]]++;
    WEFT_EACH (block, lists->blocks)
        starts[block + 1] += starts[block];
    for (int i = count - 1; i >= 0; i--)
        lists->couples[--starts[blocks[i]]] = couples[i];
}

weft_status weft_integrals_list_blocks(weft_arena *arena, const integrals_structure *structure,
                                       integrals_lists *lists, weft_error *err)
{
    const int64_t total = count_couples(lists);
    if (total > MOST_COUPLES)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s: H would be a sum over %lld couples of pairs; the limit is %d", structure->path,
                         (long long)total, MOST_COUPLES);
    lists->blocks.size = sizeof(integrals_key);
    integrals_couple *couples = WEFT_NEW(arena, integrals_couple, total);
    int *blocks = WEFT_NEW(arena, int, total), count = 0;
    for (int first = 0, end; first < lists->pairs.count; first = end) {
        end = end_of_atom(lists, first);
        for (int left = first; left < end; left++)
            for (int right = first; right < end; right++) {
                const integrals_key key = block_of(lists, (integrals_couple){left, right});
                if (key.parts[0] != key.parts[1] ? key.parts[0] > key.parts[1]
                                                 : starts_negative(key.parts + 2))
                    continue;
                couples[count] = (integrals_couple){left, right};
                blocks[count++] = weft_catalogue_add(arena, &lists->blocks, &key);
            }
    }
    sort_couples(arena, couples, blocks, count, lists);
    return WEFT_OK;
}
