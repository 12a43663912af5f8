/* The nonlocal part of a norm-conserving pseudopotential, from a UPF file of version 1 or 2. */
#include <ctype.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "stages/integrals/read/upf_tags.h"

enum { MOST_PROJECTORS = 64, MOST_POINTS = 100000 };

/* ABACUS cuts a projector where it stays below the first. Real files stay far below the second. */
static const double negligible = 1e-10, implausible = 1e10;

typedef struct {
    const integrals_reader *reader;
    weft_arena *arena;
    integrals_scanner text;
    bool is_version_2;
    int points;
    integrals_potential *potential;
} potential_file;

static weft_status refuse_kind(const integrals_scanner *place, const char *kind)
{
    return weft_scanner_fail(
        place, "%s pseudopotentials are not supported; use a norm-conserving one without spin-orbit terms",
        kind);
}

static weft_status check_type(const integrals_scanner *type)
{
    if (weft_scanner_is(type, "US") || weft_scanner_is(type, "USPP"))
        return refuse_kind(type, "ultrasoft");
    if (weft_scanner_is(type, "PAW"))
        return refuse_kind(type, "PAW");
    if (weft_scanner_is(type, "SL"))
        return refuse_kind(type, "semilocal");
    if (!weft_scanner_is(type, "NC") && !weft_scanner_is(type, "1/r"))
        return weft_scanner_fail(type, "expected the pseudopotential type NC, got \"%.*s\"",
                                 INTEGRALS_QUOTE(*type));
    return WEFT_OK;
}

static weft_status check_false(const integrals_tag *header, const char *name, const char *kind)
{
    static const char *const spellings[] = {"F", "false", ".false.", ".F.", "T", "true", ".true.", ".T."};
    integrals_scanner value;
    if (!weft_upf_attribute(header, name, &value))
        return WEFT_OK;
    for (size_t i = 0; i < WEFT_COUNT(spellings); i++)
        if (weft_scanner_is(&value, spellings[i]))
            return i < WEFT_COUNT(spellings) / 2 ? WEFT_OK : refuse_kind(&value, kind);
    return weft_scanner_fail(&value, "%s must be true or false, got \"%.*s\"", name, INTEGRALS_QUOTE(value));
}

static weft_status read_header_2(potential_file *file, const integrals_tag *header)
{
    integrals_scanner type;
    WEFT_TRY(check_false(header, "is_paw", "PAW"));
    WEFT_TRY(check_false(header, "is_ultrasoft", "ultrasoft"));
    WEFT_TRY(check_false(header, "has_so", "spin-orbit"));
    if (weft_upf_attribute(header, "pseudo_type", &type))
        WEFT_TRY(check_type(&type));
    WEFT_TRY(weft_upf_integer(header, "mesh_size", 1, MOST_POINTS, &file->points));
    return weft_upf_integer(header, "number_of_proj", 0, MOST_PROJECTORS, &file->potential->count);
}

static weft_status read_header_1(potential_file *file, integrals_tag *header)
{
    enum { TYPE = 2, MESH_SIZE = 9, COUNTS, LINES };
    integrals_scanner lines[LINES], type, text = file->text;
    integrals_tag spin_orbit;
    int wavefunctions;
    for (int i = 0; i < LINES; i++)
        WEFT_TRY(weft_scanner_need_line(&header->content, "eleven lines", &lines[i]));
    weft_scanner_word(&lines[TYPE], &type);
    WEFT_TRY(check_type(&type));
    if (weft_upf_next_tag(&text, "PP_ADDINFO", &spin_orbit))
        return refuse_kind(&spin_orbit.attributes, "spin-orbit");
    WEFT_TRY(weft_scanner_integer(&lines[MESH_SIZE], "the size of the mesh", 1, MOST_POINTS, &file->points));
    WEFT_TRY(weft_scanner_integer(&lines[COUNTS], "the number of wavefunctions", 0, 1000, &wavefunctions));
    return weft_scanner_integer(&lines[COUNTS], "the number of projectors", 0, MOST_PROJECTORS,
                                &file->potential->count);
}

static int count_leading_numbers(integrals_scanner text)
{
    integrals_scanner word;
    double number;
    int count = 0;
    while (weft_scanner_word(&text, &word) && weft_scanner_is_number(&word, &number))
        count++;
    return count;
}

/* ABACUS trusts the counts, and some generators pad their tables. */
static void note_surplus(const potential_file *file, integrals_scanner rest, int announced)
{
    const int surplus = count_leading_numbers(rest);
    if (surplus > 0 && weft_scanner_has_more(&rest))
        weft_scanner_notify(file->reader, &rest,
                            "%s has %d values where %d are announced; those from here on are not used",
                            rest.part, announced + surplus, announced);
}

static weft_status read_mesh(const potential_file *file)
{
    integrals_scanner text = file->text;
    integrals_tag tag;
    double *mesh = file->potential->mesh = WEFT_NEW(file->arena, double, file->points);
    WEFT_TRY(weft_upf_need_tag(&text, "PP_R", &tag));
    for (int i = 0; i < file->points; i++) {
        WEFT_TRY(weft_scanner_numbers(&tag.content, "a radius for each point of the mesh", 1, &mesh[i]));
        if (i && mesh[i] <= mesh[i - 1])
            return weft_scanner_fail(&tag.content, "the mesh must increase, but %g follows %g", mesh[i],
                                     mesh[i - 1]);
        if (mesh[i] < 0)
            return weft_scanner_fail(&tag.content, "the mesh starts at a negative radius, %g", mesh[i]);
    }
    note_surplus(file, tag.content, file->points);
    return WEFT_OK;
}

/* ABACUS's cut, which always leaves an odd number of points. */
static int count_kept_points(const double *values, int points)
{
    const int odd_points = points - (points % 2 == 0);
    for (int last = odd_points - 1; last >= 0; last--)
        if (fabs(values[last]) > negligible)
            return last | 1;
    return odd_points;
}

/* In version 1, a line of two radii may follow a projector's values. */
static bool has_only_radii(integrals_scanner rest)
{
    const bool is_new_line = rest.at[strspn(rest.at, " \t")] == '\n';
    return is_new_line && count_leading_numbers(rest) == 2;
}

static double largest_modulus(const double *values, int count)
{
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, fabs(values[i]));
    return largest;
}

static void note_size(const potential_file *file, const integrals_scanner *place, double largest)
{
    if (largest > implausible)
        weft_scanner_notify(file->reader, place, "%s has a value of size %g, so H may overflow", place->part,
                            largest);
}

static weft_status check_size(const potential_file *file, const integrals_tag *tag,
                              const integrals_projector *projector)
{
    const double largest = largest_modulus(projector->values, projector->points);
    if (largest > sqrt(file->reader->options->real == WEFT_F32 ? FLT_MAX : DBL_MAX))
        return weft_scanner_fail(&tag->attributes,
                                 "the projector has a value of size %g, whose square in H is not finite",
                                 largest);
    note_size(file, &tag->attributes, largest);
    return WEFT_OK;
}

static weft_status read_projector(const potential_file *file, integrals_tag *tag, int position,
                                  integrals_projector *projector)
{
    int given = file->points, index = position;
    if (file->is_version_2) {
        const char *suffix = tag->attributes.at + strlen("PP_BETA");
        if (*suffix == '.' && isdigit((unsigned char)suffix[1]))
            index = (int)WEFT_MIN(strtol(suffix + 1, NULL, 10), INT_MAX);
        WEFT_TRY(weft_upf_integer(tag, "angular_momentum", 0, INTEGRALS_MOST_L, &projector->l));
    } else {
        integrals_scanner line;
        WEFT_TRY(weft_scanner_need_line(&tag->content, "the projector's index and l", &line));
        WEFT_TRY(weft_scanner_integer(&line, "the projector's index", 0, 1000, &index));
        WEFT_TRY(weft_scanner_integer(&line, "the projector's l", 0, INTEGRALS_MOST_L, &projector->l));
        WEFT_TRY(weft_scanner_need_line(&tag->content, "the number of values", &line));
        WEFT_TRY(weft_scanner_integer(&line, "the number of values", 0, file->points, &given));
    }
    projector->values = WEFT_NEW(file->arena, double, file->points);
    WEFT_TRY(weft_scanner_numbers(&tag->content, "the values of a projector", given, projector->values));
    projector->points = count_kept_points(projector->values, file->points);
    if (projector->points < 4)
        return weft_scanner_fail(&tag->attributes,
                                 "the projector has fewer than 4 points before it vanishes");
    if (index != position)
        weft_scanner_notify(
            file->reader, &tag->attributes,
            "the projector numbered %d takes row %d of D: as in ABACUS, the order in the file counts", index,
            position);
    if (file->is_version_2 || !has_only_radii(tag->content))
        note_surplus(file, tag->content, given);
    return check_size(file, tag, projector);
}

/* Generators leave an empty projector and an arbitrary D in a file that announces none. */
static void note_unannounced_projectors(const potential_file *file)
{
    integrals_scanner text = file->text, word;
    integrals_tag tag;
    double value;
    while (weft_upf_next_tag(&text, "PP_BETA", &tag)) {
        for (int heading = 0; heading < 2 && !file->is_version_2; heading++)
            weft_scanner_line(&tag.content, &word);
        while (weft_scanner_word(&tag.content, &word) && weft_scanner_is_number(&word, &value))
            if (fabs(value) > negligible) {
                weft_scanner_notify(file->reader, &tag.attributes,
                                    "the header announces 0 projectors, so those from here on are not used");
                return;
            }
    }
}

static weft_status read_projectors(const potential_file *file)
{
    integrals_potential *potential = file->potential;
    integrals_scanner text = file->text;
    integrals_tag tag;
    potential->projectors = WEFT_NEW(file->arena, integrals_projector, potential->count);
    for (int i = 0; i < potential->count; i++) {
        integrals_projector *projector = &potential->projectors[i];
        WEFT_TRY(weft_upf_need_tag(&text, "PP_BETA", &tag));
        WEFT_TRY(read_projector(file, &tag, i + 1, projector));
        projector->channel = potential->channels;
        potential->channels += 2 * projector->l + 1;
        potential->radius = fmax(potential->radius, potential->mesh[projector->points - 1]);
    }
    if (weft_upf_next_tag(&text, "PP_BETA", &tag))
        return weft_scanner_fail(&tag.attributes, "the header announces only %d projectors",
                                 potential->count);
    return WEFT_OK;
}

static weft_status read_listed_strengths(const potential_file *file, integrals_scanner *content, int count,
                                         double *strengths)
{
    integrals_scanner line;
    int entries, row, column;
    WEFT_TRY(weft_scanner_need_line(content, "the number of entries", &line));
    WEFT_TRY(weft_scanner_integer(&line, "the number of entries", 0, count * count, &entries));
    for (int i = 0; i < entries; i++) {
        WEFT_TRY(weft_scanner_need_line(content, "a line for each entry", &line));
        WEFT_TRY(weft_scanner_integer(&line, "a projector's index", 1, count, &row));
        WEFT_TRY(weft_scanner_integer(&line, "a projector's index", 1, count, &column));
        WEFT_TRY(weft_scanner_numbers(&line, "an entry of D", 1, &strengths[(row - 1) * count + column - 1]));
        strengths[(column - 1) * count + row - 1] = strengths[(row - 1) * count + column - 1];
    }
    if (weft_scanner_has_more(content) && count_leading_numbers(*content) > 0)
        weft_scanner_notify(file->reader, content,
                            "PP_DIJ has more entries than the %d announced; those from here on are not used",
                            entries);
    return WEFT_OK;
}

static weft_status read_dense_strengths(integrals_tag *tag, int count, double *strengths)
{
    WEFT_TRY(weft_scanner_numbers(&tag->content, "all entries of D", count * count, strengths));
    if (weft_scanner_has_more(&tag->content))
        return weft_scanner_fail(&tag->content, "D has more than %d x %d entries", count, count);
    for (int row = 0; row < count; row++)
        for (int column = 0; column < row; column++) {
            const double lower = strengths[row * count + column], upper = strengths[column * count + row];
            if (fabs(lower - upper) > 1e-8 * fmax(1, fabs(lower)))
                return weft_scanner_fail(&tag->attributes,
                                         "D is not symmetric: entry (%d, %d) is %g and its mirror %g",
                                         row + 1, column + 1, lower, upper);
        }
    return WEFT_OK;
}

static weft_status read_strengths(const potential_file *file)
{
    const int count = file->potential->count;
    double *strengths = file->potential->strengths = WEFT_NEW(file->arena, double, (count * count));
    integrals_scanner text = file->text;
    integrals_tag tag;
    WEFT_TRY(weft_upf_need_tag(&text, "PP_DIJ", &tag));
    WEFT_TRY(file->is_version_2 ? read_dense_strengths(&tag, count, strengths)
                                : read_listed_strengths(file, &tag.content, count, strengths));
    note_size(file, &tag.attributes, largest_modulus(strengths, count * count));
    for (int i = 0; i < count * count; i++)
        if (fabs(strengths[i]) <= 1e-8)
            strengths[i] = 0;
    return WEFT_OK;
}

weft_status weft_integrals_read_potential(const integrals_reader *reader, const char *path,
                                          integrals_potential *potential)
{
    potential_file file = {.reader = reader, .arena = reader->arena, .potential = potential};
    integrals_tag tag;
    WEFT_TRY(weft_scanner_open(reader, path, &file.text));
    WEFT_TRY(weft_upf_prepare(&file.text));
    integrals_scanner text = file.text;
    file.is_version_2 = weft_upf_next_tag(&text, "UPF", &tag);
    text = file.text;
    WEFT_TRY(weft_upf_need_tag(&text, "PP_HEADER", &tag));
    WEFT_TRY(file.is_version_2 ? read_header_2(&file, &tag) : read_header_1(&file, &tag));
    WEFT_TRY(read_mesh(&file));
    if (!potential->count) {
        note_unannounced_projectors(&file);
        return WEFT_OK;
    }
    WEFT_TRY(read_projectors(&file));
    return read_strengths(&file);
}
