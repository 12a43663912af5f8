/* Descriptors of the far field's stages. Their bodies are in kernels_cl/fdtd/. */
#include "stages/fdtd/fdtd.h"

extern const char weft_kernels_cl_fdtd_face_sums_cl[];
extern const char weft_kernels_cl_fdtd_geometric_mean_cl[];

const weft_stage weft_stage_fdtd_face_sums = {
    .name = "fdtd.face_sums",
    .summary = "Add a time step to the Fourier sums of the tangential fields on a face",
    .source = "kernels_cl/fdtd/face_sums.cl",
    .text = weft_kernels_cl_fdtd_face_sums_cl,
    .entry = "face_sums",
    .ports =
        (const weft_port[]){
            {.name = "e_sum", .summary = "the running sum of `e`", .mode = WEFT_UPDATE},
            {.name = "h_below_sum", .summary = "that of `h_below`", .mode = WEFT_UPDATE},
            {.name = "h_above_sum", .summary = "that of `h_above`", .mode = WEFT_UPDATE},
            {.name = "e", .summary = "a tangential E on the face", .mode = WEFT_READ},
            {.name = "h_below", .summary = "the other tangential H, half a cell below", .mode = WEFT_READ},
            {.name = "h_above", .summary = "the same, half a cell above", .mode = WEFT_READ},
            {.name = "e_phasor", .summary = "a part of exp(-j w t), at the time of E", .mode = WEFT_READ},
            {.name = "h_phasor", .summary = "the same, at the time of H", .mode = WEFT_READ},
            {0},
        },
};

const weft_stage weft_stage_fdtd_geometric_mean = {
    .name = "fdtd.geometric_mean",
    .summary = "Take the geometric mean of two complex numbers",
    .source = "kernels_cl/fdtd/geometric_mean.cl",
    .text = weft_kernels_cl_fdtd_geometric_mean_cl,
    .entry = "geometric_mean",
    .ports =
        (const weft_port[]){
            {.name = "mean_re", .summary = "the mean's real part", .mode = WEFT_WRITE},
            {.name = "mean_im", .summary = "its imaginary part", .mode = WEFT_WRITE},
            {.name = "a_re", .summary = "the first number's real part", .mode = WEFT_READ},
            {.name = "a_im", .summary = "its imaginary part", .mode = WEFT_READ},
            {.name = "b_re", .summary = "the second number's real part", .mode = WEFT_READ},
            {.name = "b_im", .summary = "its imaginary part", .mode = WEFT_READ},
            {0},
        },
};
