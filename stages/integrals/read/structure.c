/* ABACUS's STRU file: the species, the cell and the atoms. */
#include <math.h>
#include <string.h>

#include "base/suggest.h"
#include "stages/integrals/read/scanner.h"

enum { MOST_SPECIES = 1000, MOST_ATOMS = 1000000 };

typedef enum { SPECIES, ORBITALS, CONSTANT, VECTORS, POSITIONS, PARAMETERS } section;

static const char *const keywords[] = {
    "ATOMIC_SPECIES",   "NUMERICAL_ORBITAL",  "LATTICE_CONSTANT",     "LATTICE_VECTORS",
    "ATOMIC_POSITIONS", "LATTICE_PARAMETERS", "NUMERICAL_DESCRIPTOR", "ABFS_ORBITAL",
};

typedef struct {
    const integrals_reader *reader;
    integrals_structure *structure;
    integrals_scanner sections[WEFT_COUNT(keywords)];
    double constant;
    bool has_noted_an_atom;
} structure_file;

static int find_keyword(const integrals_scanner *word)
{
    for (size_t i = 0; i < WEFT_COUNT(keywords); i++)
        if (weft_scanner_is(word, keywords[i]))
            return (int)i;
    return -1;
}

static weft_status refuse_opening(const structure_file *file, const integrals_scanner *word)
{
    weft_suggestion suggestion = {.misspelt = weft_scanner_copy(word, file->reader->arena)};
    for (size_t i = 0; i < WEFT_COUNT(keywords); i++)
        weft_suggestion_offer(&suggestion, keywords[i]);
    return weft_scanner_fail(word, "expected a section such as ATOMIC_SPECIES, got \"%.*s\"%s",
                             INTEGRALS_QUOTE(*word), suggestion.hint);
}

/* ABACUS skips the rest of a line, even a unit. */
static void note_rest(const structure_file *file, integrals_scanner line, const char *rule)
{
    integrals_scanner word;
    if (weft_scanner_word(&line, &word))
        weft_scanner_notify(file->reader, &word, "\"%.*s\" is ignored, as in ABACUS: %s",
                            INTEGRALS_QUOTE(word), rule);
}

static weft_status find_sections(structure_file *file, integrals_scanner text)
{
    integrals_scanner line, word, *open = NULL;
    while (weft_scanner_line(&text, &line) && weft_scanner_word(&line, &word)) {
        const int found = find_keyword(&word);
        if (found < 0 && !open)
            return refuse_opening(file, &word);
        if (found == PARAMETERS)
            return weft_scanner_fail(&word, "LATTICE_PARAMETERS is not supported; give LATTICE_VECTORS");
        if (found >= 0 && file->sections[found].at)
            return weft_scanner_fail(&word, "there is a second %s", keywords[found]);
        if (found >= CONSTANT && found <= POSITIONS)
            note_rest(file, line, "a section's keyword stands alone on its line");
        if (found >= 0) {
            open = &file->sections[found];
            *open = text;
            open->part = keywords[found];
        }
        open->end = text.at;
    }
    for (int i = 0; i <= POSITIONS; i++)
        if (!file->sections[i].at)
            return weft_fail(text.err, WEFT_BAD_INPUT, "%s: the section %s is missing", text.path,
                             keywords[i]);
    return WEFT_OK;
}

/* ABACUS stops reading a section when it has what it needs, so files with more are in use. */
static void note_surplus(const structure_file *file, integrals_scanner *rest)
{
    if (weft_scanner_has_more(rest))
        weft_scanner_notify(file->reader, rest,
                            "%s has more lines than are needed; those from here on are not used", rest->part);
}

static weft_status read_one_species(structure_file *file, integrals_scanner *line, integrals_species *species)
{
    weft_arena *arena = file->reader->arena;
    integrals_scanner word;
    double mass;
    weft_scanner_word(line, &word);
    species->label = weft_scanner_copy(&word, arena);
    if (strstr(species->label, "empty"))
        return weft_scanner_fail(&word, "ghost atoms (\"%.60s\") are not supported", species->label);
    WEFT_TRY(weft_scanner_numbers(line, "the mass of the species", 1, &mass));
    WEFT_TRY(weft_scanner_need_word(line, "the name of a UPF file", &word));
    species->potential_file = weft_scanner_copy(&word, arena);
    if (weft_scanner_word(line, &word) && !weft_scanner_is(&word, "auto") && !weft_scanner_is(&word, "upf") &&
        !weft_scanner_is(&word, "upf201"))
        return weft_scanner_fail(&word, "the pseudopotential format \"%.*s\" is not auto, upf or upf201",
                                 INTEGRALS_QUOTE(word));
    WEFT_TRY(weft_scanner_need_word(&file->sections[ORBITALS], "an orbital file for each species", &word));
    species->basis_file = weft_scanner_copy(&word, arena);
    return WEFT_OK;
}

static weft_status read_species(structure_file *file)
{
    integrals_scanner line;
    do {
        integrals_species species = {0};
        WEFT_TRY(weft_scanner_need_line(&file->sections[SPECIES], "a species", &line));
        if (file->structure->species.count == MOST_SPECIES)
            return weft_scanner_fail(&line, "there are more than %d species", MOST_SPECIES);
        WEFT_TRY(read_one_species(file, &line, &species));
        WEFT_PUSH(file->reader->arena, file->structure->species, species);
    } while (weft_scanner_has_more(&file->sections[SPECIES]));
    note_surplus(file, &file->sections[ORBITALS]);
    return WEFT_OK;
}

static weft_status invert_cell(integrals_structure *structure, const integrals_scanner *place)
{
    double(*cell)[3] = structure->cell, (*dual)[3] = structure->dual;
    double edges = 1;
    for (int k = 0; k < 3; k++) {
        const double *a = cell[(k + 1) % 3], *b = cell[(k + 2) % 3];
        for (int c = 0; c < 3; c++)
            dual[k][c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
        edges *= sqrt(integrals_dot(cell[k], cell[k]));
    }
    if (edges > 1e18)
        return weft_scanner_fail(place, "the cell is too large: its edges may be about 1e6 bohr long");
    const double volume = integrals_dot(cell[0], dual[0]);
    if (!(fabs(volume) > 1e-10 * edges) || !isnormal(volume))
        return weft_scanner_fail(place, "the cell is singular: its vectors enclose no volume");
    for (int k = 0; k < 9; k++)
        dual[k / 3][k % 3] /= volume;
    return WEFT_OK;
}

static weft_status read_cell(structure_file *file)
{
    integrals_scanner line, *vectors = &file->sections[VECTORS];
    const integrals_scanner opening = *vectors;
    WEFT_TRY(weft_scanner_need_line(&file->sections[CONSTANT], "the lattice constant", &line));
    WEFT_TRY(weft_scanner_numbers(&line, "the lattice constant", 1, &file->constant));
    if (file->constant <= 0)
        return weft_scanner_fail(&line, "the lattice constant must be positive, got %g", file->constant);
    note_rest(file, line, "the lattice constant is one number, in bohr");
    note_surplus(file, &file->sections[CONSTANT]);
    for (int k = 0; k < 3; k++) {
        double *vector = file->structure->cell[k];
        WEFT_TRY(weft_scanner_need_line(vectors, "three lattice vectors", &line));
        WEFT_TRY(weft_scanner_numbers(&line, "three components of a lattice vector", 3, vector));
        note_rest(file, line, "a lattice vector is three numbers, in units of the lattice constant");
        for (int c = 0; c < 3; c++)
            vector[c] *= file->constant;
    }
    note_surplus(file, vectors);
    return invert_cell(file->structure, &opening);
}

/* Gives the bohr in one unit of the coordinates, or 0 if they are fractions of the cell. */
static weft_status read_unit(structure_file *file, double *unit)
{
    const struct {
        const char *name;
        double unit;
    } modes[] = {
        {"Direct", 0},
        {"Cartesian", file->constant},
        {"Cartesian_au", 1},
        {"Cartesian_angstrom", 1 / 0.529177}, /* ABACUS's six digits */
    };
    integrals_scanner line, word;
    WEFT_TRY(weft_scanner_need_line(&file->sections[POSITIONS], "the coordinate mode", &line));
    weft_scanner_word(&line, &word);
    for (size_t i = 0; i < WEFT_COUNT(modes); i++)
        if (weft_scanner_is(&word, modes[i].name)) {
            *unit = modes[i].unit;
            note_rest(file, line,
                      "the coordinate mode is one word, such as Cartesian_angstrom or Cartesian_au");
            return WEFT_OK;
        }
    return weft_scanner_fail(
        &word, "the coordinate mode \"%.*s\" is not Direct, Cartesian, Cartesian_au or Cartesian_angstrom",
        INTEGRALS_QUOTE(word));
}

static weft_status read_atom(const integrals_structure *structure, integrals_scanner *line, double unit,
                             integrals_atom *atom)
{
    double given[3];
    WEFT_TRY(weft_scanner_numbers(line, "three coordinates of an atom", 3, given));
    for (int k = 0; k < 3; k++) {
        const double fraction = unit == 0 ? given[k] : unit * integrals_dot(given, structure->dual[k]);
        if (!(fabs(fraction) <= 1e6))
            return weft_scanner_fail(line, "the atom lies more than a million cells away");
        /* ABACUS's offset, which takes -1e-17 to 0 and not to 1. */
        const double raised = fraction + 10000;
        atom->fraction[k] = raised - floor(raised);
        for (int c = 0; c < 3; c++)
            atom->position[c] += atom->fraction[k] * structure->cell[k][c];
    }
    return WEFT_OK;
}

/* Flags of 0 or 1, and keywords with their values, are usual after an atom's coordinates. */
static bool starts_with_number_or_unit(integrals_scanner line)
{
    integrals_scanner word;
    double number;
    if (!weft_scanner_word(&line, &word) || weft_scanner_is(&word, "0") || weft_scanner_is(&word, "1"))
        return false;
    return weft_scanner_is(&word, "angstrom") || weft_scanner_is(&word, "bohr") ||
           weft_scanner_is_number(&word, &number);
}

static weft_status read_atoms_of(structure_file *file, int species, double unit)
{
    integrals_structure *structure = file->structure;
    integrals_scanner line, word, *positions = &file->sections[POSITIONS];
    const char *label = structure->species.items[species].label;
    double magnetisation;
    int count;
    WEFT_TRY(weft_scanner_need_line(positions, "the atoms of each species", &line));
    weft_scanner_word(&line, &word);
    if (!weft_scanner_is(&word, label))
        return weft_scanner_fail(&word,
                                 "expected the label \"%.60s\", in the order of ATOMIC_SPECIES, got \"%.*s\"",
                                 label, INTEGRALS_QUOTE(word));
    WEFT_TRY(weft_scanner_need_line(positions, "the magnetisation", &line));
    WEFT_TRY(weft_scanner_numbers(&line, "the magnetisation", 1, &magnetisation));
    WEFT_TRY(weft_scanner_need_line(positions, "the number of atoms", &line));
    WEFT_TRY(
        weft_scanner_integer(&line, "the number of atoms", 0, MOST_ATOMS - structure->atoms.count, &count));
    const char *lines = weft_arena_format(file->reader->arena, "%d lines of %.60s atoms", count, label);
    for (int i = 0; i < count; i++) {
        integrals_atom atom = {.species = species};
        WEFT_TRY(weft_scanner_need_line(positions, lines, &line));
        WEFT_TRY(read_atom(structure, &line, unit, &atom));
        if (!file->has_noted_an_atom && starts_with_number_or_unit(line)) {
            file->has_noted_an_atom = true;
            note_rest(file, line,
                      "an atom's place is the first three numbers of its line, in the mode's unit");
        }
        WEFT_PUSH(file->reader->arena, structure->atoms, atom);
    }
    return WEFT_OK;
}

weft_status weft_integrals_read_structure(const integrals_reader *reader, const char *path,
                                          integrals_structure *structure)
{
    structure_file file = {.reader = reader, .structure = structure};
    integrals_scanner text;
    double unit;
    structure->path = path;
    WEFT_TRY(weft_scanner_open(reader, path, &text));
    weft_scanner_erase(&text, "#", "\n");
    weft_scanner_erase(&text, "//", "\n");
    WEFT_TRY(find_sections(&file, text));
    WEFT_TRY(read_species(&file));
    WEFT_TRY(read_cell(&file));
    WEFT_TRY(read_unit(&file, &unit));
    WEFT_EACH (species, structure->species)
        WEFT_TRY(read_atoms_of(&file, species, unit));
    if (!structure->atoms.count)
        return weft_scanner_fail(&file.sections[POSITIONS], "there are no atoms");
    note_surplus(&file, &file.sections[POSITIONS]);
    return WEFT_OK;
}
