#include "bench/measure/gaussians.h"

#include <math.h>

int weft_gaussians_count(const weft_gaussian *list)
{
    int count = 0;
    while (list[count].exponent > 0)
        count++;
    return count;
}

double weft_gaussian_at(weft_gaussian function, double radius)
{
    return pow(radius, function.l) * exp(-function.exponent * radius * radius);
}

double weft_gaussian_norm(weft_gaussian function)
{
    return sqrt(2 * pow(2 * function.exponent, function.l + 1.5) / tgamma(function.l + 1.5));
}

static void print_value(double value, int index, int count, FILE *to)
{
    fprintf(to, " %.15e%s", value, index % 4 == 3 || index + 1 == count ? "\n" : "");
}

void weft_gaussians_print_orbitals(const weft_gaussian_atom *atom, FILE *to)
{
    const int count = weft_gaussians_count(atom->orbitals), highest = atom->orbitals[count - 1].l;
    fprintf(to, "Element X\nLmax %d\n", highest);
    for (int l = 0; l <= highest; l++) {
        int zetas = 0;
        for (int n = 0; n < count; n++)
            zetas += atom->orbitals[n].l == l;
        fprintf(to, "Number of %corbital--> %d\n", "SPDFG"[l], zetas);
    }
    fprintf(to, "SUMMARY END\n\nMesh %d\ndr %g\n", atom->orbital_points, atom->spacing);
    for (int n = 0, zeta = 0; n < count; n++) {
        zeta = n && atom->orbitals[n - 1].l == atom->orbitals[n].l ? zeta + 1 : 0;
        fprintf(to, "Type L N\n0 %d %d\n", atom->orbitals[n].l, zeta);
        for (int i = 0; i < atom->orbital_points; i++)
            print_value(weft_gaussian_at(atom->orbitals[n], i * atom->spacing), i, atom->orbital_points, to);
    }
}

void weft_gaussians_print_upf(const weft_gaussian_atom *atom, FILE *to)
{
    const int count = weft_gaussians_count(atom->projectors), points = atom->projector_points;
    fprintf(to,
            "<UPF version=\"2.0.1\">\n<PP_INFO>\nGaussian projectors of a model atom.\n</PP_INFO>\n"
            "<PP_HEADER pseudo_type=\"NC\" is_ultrasoft=\"F\" is_paw=\"F\" has_so=\"F\"\n"
            " mesh_size=\"%d\" number_of_proj=\"%d\"/>\n<PP_MESH>\n<PP_R>\n",
            points, count);
    for (int i = 0; i < points; i++)
        print_value(i * atom->spacing, i, points, to);
    fputs("</PP_R>\n</PP_MESH>\n<PP_NONLOCAL>\n", to);
    for (int n = 0; n < count; n++) {
        fprintf(to, "<PP_BETA.%d angular_momentum=\"%d\">\n", n + 1, atom->projectors[n].l);
        for (int i = 0; i < points; i++)
            print_value(i * atom->spacing * weft_gaussian_at(atom->projectors[n], i * atom->spacing), i,
                        points, to);
        fprintf(to, "</PP_BETA.%d>\n", n + 1);
    }
    fputs("<PP_DIJ>\n", to);
    for (int n = 0; n < count * count; n++)
        fprintf(to, " %g%s", atom->strengths[n / count][n % count], (n + 1) % count ? "" : "\n");
    fputs("</PP_DIJ>\n</PP_NONLOCAL>\n</UPF>\n", to);
}
