/* OpenMC's multigroup library. Its data run from the highest energy down, as weft's groups do. */
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "io/array_source.h"
#include "stages/transport/openmc/xml.h"

static _Noreturn void refuse(openmc_reader *reader, const char *object, const char *cause)
{
    transport_model *model = reader->model;
    weft_transport_refuse(model, TRANSPORT_TEXT("%s:%s", reader->library_path, object), "%s", cause);
}

static bool has_attribute(const openmc_reader *reader, const char *object, const char *name)
{
    return H5Aexists_by_name(reader->library, object, name, H5P_DEFAULT) > 0;
}

/* Closes the type. */
static void read_attribute(openmc_reader *reader, const char *object, const char *name, hid_t type, int count,
                           void *out)
{
    transport_model *model = reader->model;
    const hid_t attribute = H5Aopen_by_name(reader->library, object, name, H5P_DEFAULT, H5P_DEFAULT);
    const hid_t space = H5Aget_space(attribute);
    const bool is_read = H5Sget_simple_extent_npoints(space) == count && H5Aread(attribute, type, out) >= 0;
    weft_hdf5_release(space);
    weft_hdf5_release(attribute);
    weft_hdf5_release(type);
    if (!is_read)
        refuse(reader, object,
               TRANSPORT_TEXT("the attribute \"%s\" is missing, or is not %d value(s) of its type", name,
                              count));
}

/* HDF5's own conversion would clip and truncate in silence. */
static int integer_attribute(openmc_reader *reader, const char *object, const char *name)
{
    transport_model *model = reader->model;
    double value = 0;
    read_attribute(reader, object, name, H5Tcopy(H5T_NATIVE_DOUBLE), 1, &value);
    if (value != floor(value) || fabs(value) > INT_MAX)
        refuse(reader, object,
               TRANSPORT_TEXT("the attribute \"%s\" is %g; expected a whole number below 2^31", name, value));
    return (int)value;
}

static void expect_text(openmc_reader *reader, const char *object, const char *name, const char *expected)
{
    transport_model *model = reader->model;
    char text[64] = "";
    if (!has_attribute(reader, object, name))
        return;
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, sizeof text);
    read_attribute(reader, object, name, type, 1, text);
    if (strcmp(text, expected) != 0)
        refuse(reader, object,
               TRANSPORT_TEXT("the %s \"%s\" is not supported; expected \"%s\"", name, text, expected));
}

void weft_openmc_open_library(openmc_reader *reader, const xmlNode *materials)
{
    transport_model *model = reader->model;
    const char *name = weft_openmc_text(model, materials, "cross_sections", true),
               *slash = strrchr(model->path, '/');
    reader->library_path = TRANSPORT_TEXT(
        "%.*s%s", slash && *name != '/' ? (int)(slash + 1 - model->path) : 0, model->path, name);
    FILE *file = NULL;
    size_t size = 0;
    if (weft_file_open(reader->library_path, &file, &size, model->err) != WEFT_OK)
        OPENMC_REFUSE(materials, "cross_sections: %s", TRANSPORT_TEXT("%s", model->err->message));
    fclose(file);
    reader->library = weft_hdf5_open(reader->library_path, model->err);
    if (reader->library < 0)
        OPENMC_REFUSE(materials, "cross_sections: %s is not an HDF5 file", reader->library_path);
    TRANSPORT_PUSH(model->other_files, reader->library_path);
    model->groups = integer_attribute(reader, "/", "energy_groups");
    if (model->groups < 1 || model->groups > TRANSPORT_MOST_GROUPS)
        refuse(reader, "/", TRANSPORT_TEXT("energy_groups must be from 1 to %d", TRANSPORT_MOST_GROUPS));
    if (has_attribute(reader, "/", "delayed_groups") && integer_attribute(reader, "/", "delayed_groups") != 0)
        refuse(reader, "/", "delayed_groups are not supported");
    double *energies = TRANSPORT_NEW(double, model->groups + 1);
    read_attribute(reader, "/", "group structure", H5Tcopy(H5T_NATIVE_DOUBLE), model->groups + 1, energies);
    reader->energies = weft_transport_grid(model, TRANSPORT_TEXT("%s: group structure", reader->library_path),
                                           energies, (size_t)model->groups + 1)
                           .edges;
}

static bool has_member(const openmc_reader *reader, const char *group, const char *name)
{
    transport_model *model = reader->model;
    return H5Lexists(reader->library, TRANSPORT_TEXT("%s/%s", group, name), H5P_DEFAULT) > 0;
}

static double *read_data(openmc_reader *reader, const char *group, const char *name, int count)
{
    transport_model *model = reader->model;
    const char *path = TRANSPORT_TEXT("%s/%s", group, name);
    double *values = TRANSPORT_NEW(double, count);
    weft_array array = {.type = WEFT_F64, .rank = 1, .shape = {count}, .data = values};
    const weft_status status =
        weft_hdf5_read(reader->library_path, path, WEFT_NOT_COMPLEX, &array, model->err);
    /* The engine's message speaks of a buffer, which a library's author has never met. */
    const char *message = model->err->message,
               *wanted = status == WEFT_OK ? NULL : strstr(message, ", but the buffer has shape");
    if (wanted)
        weft_error_set(model->err, "%s",
                       TRANSPORT_TEXT("%.*s; expected [%d], %s", (int)(wanted - message), message, count,
                                      strstr(name, "scatter_matrix")
                                          ? "a value for each group from g_min to g_max"
                                          : "a value for each of the energy_groups"));
    weft_transport_require(model, status);
    for (int n = 0; n < count; n++)
        if (!(values[n] >= 0 && values[n] <= 1e50))
            refuse(reader, path,
                   TRANSPORT_TEXT("value %d is %g; it must be finite and not negative", n, values[n]));
    return values;
}

/* The group of the entry's one temperature. */
static const char *find_data(openmc_reader *reader, const char *entry)
{
    transport_model *model = reader->model;
    const char *temperatures = TRANSPORT_TEXT("%s/kTs", entry);
    H5G_info_t info;
    char name[64];
    if (H5Gget_info_by_name(reader->library, temperatures, &info, H5P_DEFAULT) < 0 || info.nlinks != 1 ||
        H5Lget_name_by_idx(reader->library, temperatures, H5_INDEX_NAME, H5_ITER_INC, 0, name, sizeof name,
                           H5P_DEFAULT) < 0)
        refuse(reader, temperatures, "expected exactly one temperature");
    const char *data = TRANSPORT_TEXT("%s/%s", entry, name);
    for (const char *const *absent =
             TRANSPORT_WORDS("scatter_data/multiplicity_matrix", "beta", "chi-prompt", "chi-delayed",
                             "decay-rate", "prompt-nu-fission", "delayed-nu-fission");
         *absent; absent++)
        if (has_member(reader, data, *absent))
            refuse(reader, data, TRANSPORT_TEXT("%s is not supported", *absent));
    return data;
}

static void read_transfer(openmc_reader *reader, const char *data, transport_material *material)
{
    transport_model *model = reader->model;
    const int groups = model->groups;
    const double *first = read_data(reader, data, "scatter_data/g_min", groups);
    const double *last = read_data(reader, data, "scatter_data/g_max", groups);
    int count = 0;
    for (int g = 0; g < groups; g++) {
        if (first[g] < 1 || last[g] < first[g] || last[g] > groups)
            refuse(reader, data, "scatter_data needs 1 <= g_min <= g_max <= energy_groups");
        if (first[g] != floor(first[g]) || last[g] != floor(last[g]))
            refuse(reader, data, "scatter_data needs whole numbers in g_min and g_max");
        count += (int)last[g] - (int)first[g] + 1;
    }
    const double *packed = read_data(reader, data, "scatter_data/scatter_matrix", count);
    for (int g = 0; g < groups; g++) {
        double sum = 0;
        for (int out = (int)first[g] - 1; out < (int)last[g]; out++)
            sum += material->transfer[g * groups + out] = *packed++;
        if (sum == 0 && material->scatter[g] > 0)
            refuse(reader, data,
                   TRANSPORT_TEXT("total exceeds absorption in group %d, but its scatter_matrix is all zero",
                                  g + 1));
    }
}

/* What is left of `whole`, which is 0 if it is within rounding of that. */
static double remainder_of(openmc_reader *reader, const char *data, double whole, double part,
                           const char *cause)
{
    if (part > whole * (1 + 1e-12))
        refuse(reader, data, cause);
    return whole - part > 1e-12 * whole ? whole - part : 0;
}

void weft_openmc_read_entry(openmc_reader *reader, const char *name, double density,
                            transport_material *material)
{
    transport_model *model = reader->model;
    const int groups = model->groups;
    if (!has_member(reader, "", name))
        weft_transport_refuse(model, material->place, "%s has no entry \"%.80s\"", reader->library_path,
                              name);
    const char *entry = TRANSPORT_TEXT("/%s", name);
    expect_text(reader, entry, "representation", "isotropic");
    expect_text(reader, entry, "scatter_format", "legendre");
    if (integer_attribute(reader, entry, "order") != 0)
        refuse(reader, entry, "an order above 0 (anisotropic scattering) is not supported");
    const char *data = find_data(reader, entry);
    const bool is_fissile = integer_attribute(reader, entry, "fissionable");
    const double *total = read_data(reader, data, "total", groups),
                 *absorption = read_data(reader, data, "absorption", groups);
    const double *none = TRANSPORT_NEW(double, groups);
    const double *fission = is_fissile ? read_data(reader, data, "fission", groups) : none;
    const double *yield = is_fissile ? read_data(reader, data, "nu-fission", groups) : none;
    const double *chi = is_fissile ? read_data(reader, data, "chi", groups) : none;
    for (int g = 0; g < groups; g++) {
        if (yield[g] > 0 && fission[g] == 0)
            refuse(reader, data, "there is nu-fission in a group without fission");
        material->scatter[g] =
            density * remainder_of(reader, data, total[g], absorption[g], "absorption exceeds total");
        material->capture[g] =
            density * remainder_of(reader, data, absorption[g], fission[g], "fission exceeds absorption");
        material->fission[g] = density * fission[g];
        material->nu_p[g] = fission[g] > 0 ? yield[g] / fission[g] : 0;
        memcpy(material->chi_p + g * groups, chi, sizeof *chi * (size_t)groups);
    }
    read_transfer(reader, data, material);
}
