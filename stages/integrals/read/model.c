/* The *.integrals.json file, and ABACUS's At.dat. */
#include <math.h>

#include "base/file.h"
#include "stages/integrals/lebedev.h"
#include "stages/integrals/read/scanner.h"

enum { MOST_STEPS = 10000000, MOST_RADII = 1024 };

static const double largest_component = 1e6;

static bool is_bounded(const integrals_vector *a)
{
    return fmax(fabs(a->along[0]), fmax(fabs(a->along[1]), fabs(a->along[2]))) <= largest_component;
}

/* `at` is the key that decides where the file is sought. */
static weft_status find_file(const integrals_reader *reader, const weft_json *at, const char *name,
                             const char **path)
{
    FILE *file = NULL;
    size_t size;
    weft_error why;
    *path = weft_arena_adopt(reader->arena, weft_document_locate(reader->lowered->document, name));
    if (weft_file_open(*path, &file, &size, &why) != WEFT_OK)
        return weft_fail_at(reader->err, at, "%s", why.message);
    fclose(file);
    return WEFT_OK;
}

static weft_status read_path(const integrals_reader *reader, const weft_json *root, const char *key,
                             const char **path)
{
    const weft_json at = weft_json_key(root, key);
    const char *name;
    WEFT_TRY(weft_json_string(&at, &name, reader->err));
    if (!name[0])
        return weft_fail_at(reader->err, &at, "expected the name of a file, got an empty string");
    return find_file(reader, &at, name, path);
}

static weft_status read_listed_steps(const integrals_reader *reader, const weft_json *list,
                                     integrals_model *model)
{
    size_t count, components;
    WEFT_TRY(weft_json_list(list, &count, reader->err));
    if (!count || count > MOST_STEPS)
        return weft_fail_at(reader->err, list, "expected from 1 to %d steps, got %zu", MOST_STEPS, count);
    for (size_t i = 0; i < count; i++) {
        const weft_json step = weft_json_item(list, i);
        integrals_vector a;
        WEFT_TRY(weft_json_list(&step, &components, reader->err));
        if (components != 3)
            return weft_fail_at(reader->err, &step, "expected three numbers, got %zu", components);
        for (size_t c = 0; c < 3; c++) {
            const weft_json component = weft_json_item(&step, c);
            WEFT_TRY(weft_json_number(&component, &a.along[c], reader->err));
        }
        if (!is_bounded(&a))
            return weft_fail_at(reader->err, &step, "a component is larger than %g", largest_component);
        WEFT_PUSH(reader->arena, model->steps, a);
    }
    return WEFT_OK;
}

static weft_status read_step_file(const integrals_reader *reader, const char *path, integrals_model *model)
{
    integrals_scanner text, line;
    WEFT_TRY(weft_scanner_open(reader, path, &text));
    weft_scanner_erase(&text, "#", "\n");
    integrals_scanner ahead = text;
    for (int count = 0; weft_scanner_line(&ahead, &line); count++)
        if (count == MOST_STEPS)
            return weft_scanner_fail(&line, "there are more than %d steps", MOST_STEPS);
    while (weft_scanner_line(&text, &line)) {
        integrals_vector a;
        double step;
        WEFT_TRY(weft_scanner_numbers(&line, "\"step Ax Ay Az\"", 1, &step));
        WEFT_TRY(weft_scanner_numbers(&line, "\"step Ax Ay Az\"", 3, a.along));
        if (weft_scanner_has_more(&line))
            return weft_scanner_fail(&line, "expected \"step Ax Ay Az\", but there are more columns");
        if (!is_bounded(&a))
            return weft_scanner_fail(&line, "a component is larger than %g", largest_component);
        WEFT_PUSH(reader->arena, model->steps, a);
    }
    return model->steps.count ? WEFT_OK : weft_scanner_fail(&text, "there are no steps");
}

static weft_status read_steps(const integrals_reader *reader, const weft_json *root, integrals_model *model)
{
    const weft_json list = weft_json_key(root, "A");
    const char *path;
    if (!list.value == !weft_json_key(root, "A_file").value)
        return weft_fail_at(reader->err, root, "expected one of \"A\" and \"A_file\", got %s",
                            list.value ? "both" : "neither");
    if (list.value)
        return read_listed_steps(reader, &list, model);
    WEFT_TRY(read_path(reader, root, "A_file", &path));
    return read_step_file(reader, path, model);
}

static weft_status read_quadrature(const weft_json *at, integrals_model *model, weft_error *err)
{
    int64_t radii = 140, rays = 110;
    if (json_is_string(at->value)) {
        int choice;
        model->is_converged = true;
        return weft_json_choice(at, (const char *const[]){"converged", NULL}, &choice, err);
    }
    if (at->value) {
        WEFT_TRY(weft_json_object(at, err));
        WEFT_TRY(weft_json_known_keys(at, (const char *const[]){"radial", "angular", NULL}, err));
        const weft_json radial = weft_json_key(at, "radial"), angular = weft_json_key(at, "angular");
        if (radial.value)
            WEFT_TRY(weft_json_integer(&radial, &radii, err));
        if (angular.value)
            WEFT_TRY(weft_json_integer(&angular, &rays, err));
        if (radii < 2 || radii > MOST_RADII)
            return weft_fail_at(err, &radial, "expected from 2 to %d points, got %lld", MOST_RADII,
                                (long long)radii);
        if (!weft_lebedev_has(rays))
            return weft_fail_at(err, &angular, "expected 110, 194, 302, 590, 1202, 2030 or 5810, got %lld",
                                (long long)rays);
    }
    model->radii = (int)radii;
    model->rays = (int)rays;
    return WEFT_OK;
}

static weft_status read_outputs(const weft_json *list, integrals_model *model, weft_error *err)
{
    static const char *const names[] = {"P", "Pr", "H", "J", "csr", NULL};
    size_t count = 0;
    if (list->value)
        WEFT_TRY(weft_json_list(list, &count, err));
    if (list->value && !count)
        return weft_fail_at(err, list, "expected at least one of P, Pr, H, J and csr");
    for (size_t i = 0; i < count; i++) {
        const weft_json item = weft_json_item(list, i);
        int output;
        WEFT_TRY(weft_json_choice(&item, names, &output, err));
        model->wants[output] = true;
    }
    model->wants[INTEGRALS_H] |= !list->value || model->wants[INTEGRALS_CSR];
    return WEFT_OK;
}

static weft_status locate(const integrals_reader *reader, const weft_json *root, const char *folder_key,
                          const char *name, const char **path)
{
    const weft_json at = weft_json_key(root, folder_key);
    const char *folder = "";
    if (at.value)
        WEFT_TRY(weft_json_string(&at, &folder, reader->err));
    if (folder[0] && name[0] != '/')
        name = weft_arena_adopt(reader->arena, weft_path_join(folder, name));
    return find_file(reader, &at, name, path);
}

weft_status weft_integrals_read_model(const integrals_reader *reader, json_t *root, integrals_model *model)
{
    static const char *const keys[] = {"stru",       "pseudo_dir", "orbital_dir", "A", "A_file",
                                       "quadrature", "outputs",    "$schema",     NULL};
    const weft_json top = weft_json_root(root, weft_document_path(reader->lowered->document));
    const char *path;
    model->path = top.key;
    WEFT_TRY(weft_json_object(&top, reader->err));
    WEFT_TRY(weft_json_known_keys(&top, keys, reader->err));
    const weft_json quadrature = weft_json_key(&top, "quadrature"), outputs = weft_json_key(&top, "outputs");
    WEFT_TRY(read_quadrature(&quadrature, model, reader->err));
    WEFT_TRY(read_outputs(&outputs, model, reader->err));
    WEFT_TRY(read_steps(reader, &top, model));
    WEFT_TRY(read_path(reader, &top, "stru", &path));
    WEFT_TRY(weft_integrals_read_structure(reader, path, &model->structure));
    WEFT_EACH (i, model->structure.species) {
        integrals_species *species = &model->structure.species.items[i];
        WEFT_TRY(locate(reader, &top, "pseudo_dir", species->potential_file, &path));
        WEFT_TRY(weft_integrals_read_potential(reader, path, &species->potential));
        WEFT_TRY(locate(reader, &top, "orbital_dir", species->basis_file, &path));
        WEFT_TRY(weft_integrals_read_basis(reader, path, &species->basis));
    }
    return WEFT_OK;
}
