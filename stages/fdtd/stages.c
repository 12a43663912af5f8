/* Descriptors of the FDTD stages. Their bodies are in kernels_cl/fdtd/. */
#include "stages/fdtd/fdtd.h"

extern const char weft_kernels_cl_fdtd_update_e_cl[];
extern const char weft_kernels_cl_fdtd_update_h_cl[];
extern const char weft_kernels_cl_fdtd_cpml_e_cl[];
extern const char weft_kernels_cl_fdtd_cpml_h_cl[];
extern const char weft_kernels_cl_fdtd_mur_cl[];

static const weft_param update_params[] = {
    {.name = "axis", .summary = "the component's axis c: 0, 1 or 2; a = (c + 1) % 3 and b = (c + 2) % 3"},
    {0},
};

static const weft_param cpml_params[] = {
    {.name = "axis", .summary = "the layer's normal: 0, 1 or 2"},
    {.name = "sign", .summary = "1 if the normal is the component's axis a, -1 if it is b"},
    {0},
};

const weft_stage weft_stage_fdtd_update_e = {
    .name = "fdtd.update_e",
    .summary = "Advance one component of E by a time step on a Yee grid",
    .source = "kernels_cl/fdtd/update_e.cl",
    .text = weft_kernels_cl_fdtd_update_e_cl,
    .entry = "update_e",
    .ports =
        (const weft_port[]){
            {.name = "e", .summary = "E along c", .mode = WEFT_UPDATE},
            {.name = "h_a", .summary = "H along a", .mode = WEFT_READ, .reach_below = {1, 1, 1}},
            {.name = "h_b", .summary = "H along b", .mode = WEFT_READ, .reach_below = {1, 1, 1}},
            {.name = "decay", .summary = "factor of the old E: 1 without loss", .mode = WEFT_READ},
            {.name = "gain", .summary = "factor of curl H: dt / eps without loss", .mode = WEFT_READ},
            {.name = "inverse_a", .summary = "1 / dual step along a", .mode = WEFT_READ},
            {.name = "inverse_b", .summary = "1 / dual step along b", .mode = WEFT_READ},
            {0},
        },
    .params = update_params,
};

const weft_stage weft_stage_fdtd_update_h = {
    .name = "fdtd.update_h",
    .summary = "Advance one component of H by a time step on a Yee grid",
    .source = "kernels_cl/fdtd/update_h.cl",
    .text = weft_kernels_cl_fdtd_update_h_cl,
    .entry = "update_h",
    .ports =
        (const weft_port[]){
            {.name = "h", .summary = "H along c", .mode = WEFT_UPDATE},
            {.name = "e_a", .summary = "E along a", .mode = WEFT_READ, .reach_above = {1, 1, 1}},
            {.name = "e_b", .summary = "E along b", .mode = WEFT_READ, .reach_above = {1, 1, 1}},
            {.name = "decay", .summary = "factor of the old H: 1 without loss", .mode = WEFT_READ},
            {.name = "gain", .summary = "factor of -curl E: dt / mu without loss", .mode = WEFT_READ},
            {.name = "inverse_a", .summary = "1 / step along a", .mode = WEFT_READ},
            {.name = "inverse_b", .summary = "1 / step along b", .mode = WEFT_READ},
            {0},
        },
    .params = update_params,
};

const weft_stage weft_stage_fdtd_cpml_e = {
    .name = "fdtd.cpml_e",
    .summary = "Add an absorbing layer's convolution term to one component of E",
    .source = "kernels_cl/fdtd/cpml_e.cl",
    .text = weft_kernels_cl_fdtd_cpml_e_cl,
    .entry = "cpml_e",
    .ports =
        (const weft_port[]){
            {.name = "e", .summary = "a component of E tangential to the layer", .mode = WEFT_UPDATE},
            {.name = "psi", .summary = "the running convolution", .mode = WEFT_UPDATE},
            {.name = "h", .summary = "the other tangential H", .mode = WEFT_READ, .reach_below = {1, 1, 1}},
            {.name = "decay", .summary = "exp(-sigma dt / eps0)", .mode = WEFT_READ},
            {.name = "gain", .summary = "as in fdtd.update_e", .mode = WEFT_READ},
            {.name = "inverse_step", .summary = "1 / dual step along the normal", .mode = WEFT_READ},
            {0},
        },
    .params = cpml_params,
};

const weft_stage weft_stage_fdtd_cpml_h = {
    .name = "fdtd.cpml_h",
    .summary = "Add an absorbing layer's convolution term to one component of H",
    .source = "kernels_cl/fdtd/cpml_h.cl",
    .text = weft_kernels_cl_fdtd_cpml_h_cl,
    .entry = "cpml_h",
    .ports =
        (const weft_port[]){
            {.name = "h", .summary = "a component of H tangential to the layer", .mode = WEFT_UPDATE},
            {.name = "psi", .summary = "the running convolution", .mode = WEFT_UPDATE},
            {.name = "e", .summary = "the other tangential E", .mode = WEFT_READ, .reach_above = {1, 1, 1}},
            {.name = "decay", .summary = "exp(-sigma dt / eps0)", .mode = WEFT_READ},
            {.name = "gain", .summary = "as in fdtd.update_h", .mode = WEFT_READ},
            {.name = "inverse_step", .summary = "1 / step along the normal", .mode = WEFT_READ},
            {0},
        },
    .params = cpml_params,
};

const weft_stage weft_stage_fdtd_mur = {
    .name = "fdtd.mur",
    .summary = "Set the tangential H outside a wall so that waves leave through it",
    .source = "kernels_cl/fdtd/mur.cl",
    .text = weft_kernels_cl_fdtd_mur_cl,
    .entry = "mur",
    .ports =
        (const weft_port[]){
            {.name = "ghost", .summary = "H half a cell outside the wall", .mode = WEFT_UPDATE},
            {.name = "previous", .summary = "what `inside` was one step ago", .mode = WEFT_UPDATE},
            {.name = "inside", .summary = "H half a cell inside the wall", .mode = WEFT_READ},
            {.name = "coefficient", .summary = "(v dt - d) / (v dt + d)", .mode = WEFT_READ},
            {0},
        },
};
