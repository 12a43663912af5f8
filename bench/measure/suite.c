#include "bench/measure/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "bench/measure/dipoles.h"
#include "bench/measure/gaussians.h"
#include "bench/measure/growth.h"
#include "bench/measure/laminar.h"
#include "bench/measure/pins.h"
#include "bench/store/batch.h"

extern const char weft_bench_suite_quick_weft_json[], weft_bench_suite_stream_weft_json[],
    weft_bench_suite_chain_weft_json[], weft_bench_suite_heat3d_weft_json[],
    weft_bench_suite_wave2d_weft_json[], weft_bench_suite_lattice_boltzmann_weft_json[],
    weft_bench_suite_many_steps_weft_json[], weft_bench_suite_fdtd_small_fdtd_json[],
    weft_bench_suite_fdtd_vacuum_fdtd_json[], weft_bench_suite_fdtd_vacuum_384_fdtd_json[],
    weft_bench_suite_branches_weft_json[], weft_bench_suite_fft3d_weft_json[], weft_bench_suite_serial_cl[],
    weft_bench_suite_integrals_integrals_json[];
extern const char weft_bench_suite_cosmo_cosmo_json[];
extern const char weft_bench_suite_transport_pins_transport_json[];
extern const char weft_bench_suite_channel_dns_in[];

static weft_status write_serial_kernel(const char *folder, weft_error *err)
{
    char *path = weft_path_join(folder, "serial.cl");
    FILE *file = NULL;
    weft_status status = path ? weft_file_create(path, &file, err) : weft_fail_memory(err);
    if (status == WEFT_OK) {
        fputs(weft_bench_suite_serial_cl, file);
        status = weft_file_finish(file, path, err);
    }
    free(path);
    return status;
}

/* Each link transposes the one before and adds 1, so none fuses with the next and each is a temporary. */
static void print_long_chain(FILE *file)
{
    enum { LINKS = 10000 };
    fputs(
        "{\"weft\": 1, \"params\": {\"n\": 256}, \"buffers\": {\"wrong\": {\"type\": \"f32\", \"shape\": []}",
        file);
    for (int link = 0; link <= LINKS; link++)
        fprintf(file, ",\n\"t%d\": {\"type\": \"f32\", \"shape\": [\"n\", \"n\"]}", link);
    fputs("},\n\"nodes\": [{\"stage\": \"map\", \"set\": {\"t0\": \"i\"}}", file);
    for (int link = 1; link <= LINKS; link++)
        fprintf(file, ",\n{\"name\": \"link\", \"stage\": \"map\", \"set\": {\"t%d\": \"t%d[j, i] + 1\"}}",
                link, link - 1);
    fprintf(file,
            ",\n{\"stage\": \"reduce\", \"op\": \"sum\", \"of\": \"t%d != i + %d\", \"into\": \"wrong\"},\n"
            "{\"stage\": \"assert\", \"that\": \"wrong == 0\"}], \"outputs\": [\"wrong\"]}\n",
            LINKS, LINKS);
}

#define GRAPH(stem) .name = #stem, .suffix = ".weft.json", .text = weft_bench_suite_##stem##_weft_json
#define DIPOLES(stem)                                                                   \
    .name = #stem, .suffix = ".fdtd.json", .text = weft_bench_suite_##stem##_fdtd_json, \
    .prepare = weft_dipoles_write_pulse, .check = weft_dipoles_check

const weft_benchmark weft_suite[] = {
    {GRAPH(quick), .summary = "2-D heat, 256^2 cells, 200 steps; mostly start-up"},
    {GRAPH(stream), .summary = "Two triads over 2^24 cells, 6 steps"},
    {GRAPH(chain), .summary = "Seven pointwise nodes and a sum over 2^25 cells"},
    {GRAPH(heat3d), .summary = "3-D heat, 320^3 cells, 100 steps"},
    {GRAPH(fft3d), .summary = "A real FFT of 256^3 points and its inverse, 10 times"},
    {GRAPH(wave2d), .summary = "2-D wave, 4096^2 cells, 128 steps"},
    {GRAPH(lattice_boltzmann), .summary = "Periodic D2Q9 flow, 2048^2 cells, 64 steps"},
    {GRAPH(many_steps), .summary = "A stencil and a reduction on 32^2 cells, 20,000 steps"},
    {GRAPH(branches), .summary = "Two independent loops of a kernel that uses one core",
     .prepare = write_serial_kernel},
    {.name = "long_chain",
     .suffix = ".weft.json",
     .print = print_long_chain,
     .summary = "10,000 transposes in a row, each into a buffer of its own"},
    {DIPOLES(fdtd_small), .summary = "FDTD, 100x100x50 cells, Mur walls and a dielectric, 500 steps",
     .needs_unfused = true},
    {DIPOLES(fdtd_vacuum), .summary = "FDTD in vacuum, 240^3 cells and 8 PML layers, 200 steps"},
    {DIPOLES(fdtd_vacuum_384), .summary = "The same at 384^3 cells; runs only when named", .is_long = true},
    {.name = "cosmo",
     .suffix = ".cosmo.json",
     .text = weft_bench_suite_cosmo_cosmo_json,
     .summary = "2LPT on 256^3 cells, and the 21-cm signal on 128^3 at three redshifts",
     .check = weft_growth_check},
    {.name = "integrals",
     .suffix = ".integrals.json",
     .text = weft_bench_suite_integrals_integrals_json,
     .summary = "Projector integrals, H and J for 64 displaced atoms, 140 x 590 points",
     .prepare = weft_gaussians_write_crystal,
     .check = weft_gaussians_check_crystal,
     .needs_unfused = true},
    {.name = "transport_pins",
     .suffix = ".transport.json",
     .text = weft_bench_suite_transport_pins_transport_json,
     .summary = "k of 16x16 pins in nested lattices, a million histories",
     .check = weft_pins_check},
    {.name = "channel",
     .suffix = ".dns.in",
     .text = weft_bench_suite_channel_dns_in,
     .summary = "Channel flow, 48 x 85 modes and 96 intervals, 20 steps",
     .check = weft_laminar_check},
    {0},
};

const weft_benchmark *weft_suite_find(const char *name)
{
    for (const weft_benchmark *benchmark = weft_suite; benchmark->name; benchmark++)
        if (strcmp(benchmark->name, name) == 0)
            return benchmark;
    return NULL;
}

weft_status weft_suite_unpack(const weft_benchmark *benchmark, const char *folder, char **input,
                              weft_error *err)
{
    if (asprintf(input, "%s/%s%s", folder, benchmark->name, benchmark->suffix) < 0) {
        *input = NULL;
        return weft_fail_memory(err);
    }
    FILE *file = NULL;
    WEFT_TRY(weft_file_create(*input, &file, err));
    if (benchmark->print)
        benchmark->print(file);
    else
        fputs(benchmark->text, file);
    WEFT_TRY(weft_file_finish(file, *input, err));
    return benchmark->prepare ? benchmark->prepare(folder, err) : WEFT_OK;
}
