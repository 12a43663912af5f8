/* ABACUS's numerical orbitals: radial functions on a uniform mesh. */
#include <math.h>

#include "stages/integrals/read/scanner.h"

enum { MOST_ZETAS = 20, MOST_POINTS = 100000 };

static weft_status pass_word(integrals_scanner *text, const char *expected)
{
    integrals_scanner word;
    do
        WEFT_TRY(weft_scanner_need_word(text, expected, &word));
    while (!weft_scanner_is(&word, expected));
    return WEFT_OK;
}

static weft_status read_counts(integrals_scanner *text, integrals_basis *basis)
{
    int highest;
    WEFT_TRY(pass_word(text, "Lmax"));
    WEFT_TRY(weft_scanner_integer(text, "Lmax", 0, INTEGRALS_MOST_L, &highest));
    for (int l = 0; l <= highest; l++) {
        integrals_scanner word;
        for (int i = 0; i < 3; i++)
            WEFT_TRY(weft_scanner_need_word(text, "the number of orbitals of each l", &word));
        WEFT_TRY(
            weft_scanner_integer(text, "the number of orbitals of one l", 0, MOST_ZETAS, &basis->counts[l]));
        basis->functions += basis->counts[l];
        basis->orbitals += (2 * l + 1) * basis->counts[l];
    }
    return basis->functions ? WEFT_OK : weft_scanner_fail(text, "there are no orbitals");
}

static weft_status read_mesh(integrals_scanner *text, integrals_basis *basis, int *given_points)
{
    WEFT_TRY(pass_word(text, "Mesh"));
    WEFT_TRY(weft_scanner_integer(text, "the size of the mesh", 4, MOST_POINTS, given_points));
    WEFT_TRY(pass_word(text, "dr"));
    WEFT_TRY(weft_scanner_numbers(text, "dr", 1, &basis->spacing));
    if (basis->spacing < 1e-6 || basis->spacing > 100)
        return weft_scanner_fail(text, "dr must be positive, from 1e-6 to 100, got %g", basis->spacing);
    basis->points = *given_points | 1;
    basis->radius = (basis->points - 1) * basis->spacing;
    return WEFT_OK;
}

static bool normalise(const integrals_basis *basis, double *values)
{
    double sum = 0;
    for (int i = 1; i < basis->points; i++) {
        const double scaled = i * basis->spacing * values[i];
        sum += (i % 2 ? 4 : i + 1 < basis->points ? 2 : 1) * scaled * scaled;
    }
    const double norm = sqrt(sum * basis->spacing / 3);
    if (!isnormal(norm))
        return false;
    for (int i = 0; i < basis->points; i++)
        values[i] /= norm;
    return true;
}

typedef struct {
    int given_points;
    bool is_read[INTEGRALS_MOST_L + 1][MOST_ZETAS];
    double *unused; /* a header that was edited to choose a smaller basis leaves functions over */
    integrals_scanner first_unused;
} function_list;

static weft_status read_function(integrals_scanner *text, integrals_basis *basis, function_list *list)
{
    static const char *const heading[] = {"Type", "L", "N"};
    integrals_scanner word;
    int type, l, zeta;
    for (size_t i = 0; i < WEFT_COUNT(heading); i++) {
        WEFT_TRY(weft_scanner_need_word(text, "\"Type L N\"", &word));
        if (!weft_scanner_is(&word, heading[i]))
            return weft_scanner_fail(&word,
                                     "expected \"Type L N\" before each function of %d values, got \"%.*s\"",
                                     list->given_points, INTEGRALS_QUOTE(word));
    }
    WEFT_TRY(weft_scanner_integer(text, "the type", 0, 1000000, &type));
    WEFT_TRY(weft_scanner_integer(text, "l", 0, INTEGRALS_MOST_L, &l));
    WEFT_TRY(weft_scanner_integer(text, "zeta", 0, 1000000, &zeta));
    if (zeta >= basis->counts[l] && !list->first_unused.at)
        list->first_unused = word;
    if (zeta >= basis->counts[l])
        return weft_scanner_numbers(text, "the values of an orbital", list->given_points, list->unused);
    if (list->is_read[l][zeta])
        return weft_scanner_fail(&word, "there is a second orbital with l = %d, zeta = %d", l, zeta);
    list->is_read[l][zeta] = true;

    double *values = basis->values + zeta * basis->points;
    for (int lower = 0; lower < l; lower++)
        values += basis->counts[lower] * basis->points;
    WEFT_TRY(weft_scanner_numbers(text, "the values of an orbital", list->given_points, values));
    if (!normalise(basis, values))
        return weft_scanner_fail(&word, "the norm of the orbital with l = %d, zeta = %d is zero or infinite",
                                 l, zeta);
    return WEFT_OK;
}

weft_status weft_integrals_read_basis(const integrals_reader *reader, const char *path,
                                      integrals_basis *basis)
{
    integrals_scanner text;
    function_list list = {0};
    WEFT_TRY(weft_scanner_open(reader, path, &text));
    WEFT_TRY(read_counts(&text, basis));
    WEFT_TRY(read_mesh(&text, basis, &list.given_points));
    basis->values = WEFT_NEW(reader->arena, double, basis->functions * basis->points);
    list.unused = WEFT_NEW(reader->arena, double, basis->points);
    while (weft_scanner_has_more(&text))
        WEFT_TRY(read_function(&text, basis, &list));
    for (int l = 0; l <= INTEGRALS_MOST_L; l++)
        for (int zeta = 0; zeta < basis->counts[l]; zeta++)
            if (!list.is_read[l][zeta])
                return weft_scanner_fail(&text, "the orbital with l = %d, zeta = %d is missing", l, zeta);
    if (list.first_unused.at)
        weft_scanner_notify(reader, &list.first_unused,
                            "this orbital is not used, nor is any other that the header does not count");
    return WEFT_OK;
}
