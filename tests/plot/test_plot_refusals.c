/* Bad requests and damaged results get exit 2 and one message, and nothing is written. */
#include <string.h>

#include "plot/plot_testing.h"
#include "support/command.h"
#include "support/scratch.h"
#include "support/testing.h"

#define SERIES "run/c.fdtd_p_Ex_1_1_1.dat"
#define FAR "run/c.fdtd_p_FF_1_1_1__2_2_2.dat"

static const struct refusal {
    const char *name, *words[8], *message;
    const char *path, *text; /* a file to write first */
} refusals[] = {
    {"missing folder", {"plot", "rnu"}, .message = "rnu: cannot open the folder: No such file"},
    {"no results", {"plot", "."}, .message = ".: holds no results"},
    {"misspelt name", {"plot", "run", "tmep"}, .message = "named \"tmep\" (did you mean \"temp\"?)"},
    {"unlike any name", {"plot", "run", "pressure"}, .message = "; it has \"temp\""},
    {"unknown axis",
     {"plot", "run", "temp", "--axis", "x"},
     .message = "/temp: --axis: has no axis \"x\"; it has i, j, k"},
    {"repeated axis", {"plot", "run", "temp", "--axis", "j,j"}, .message = "j is named twice"},
    {"index outside", {"plot", "run", "temp", "--index", "2"}, .message = "expected 0 to 1 along i, got 2"},
    {"too many indices", {"plot", "run", "temp", "--index", "0,0,0,0"}, .message = "has 3 axes to hold"},
    {"index not whole", {"plot", "run", "temp", "--index", "1.5"}, .message = "expected a whole number"},
    {"no frames", {"plot", "run", "temp", "--frame", "0"}, .message = "--frame: has no frames"},
    {"frame of a series", {"plot", "run", "p", "--frame=0"}, "--frame: has no frames", SERIES, "t\n0 1\n"},
    {"slice of no name", {"plot", "run", "--axis", "i"}, .message = "need a NAME"},
    {"reversed range", {"plot", "run", "temp", "--range", "2,1"}, .message = "LOW below HIGH"},
    {"log from 0", {"plot", "run", "temp", "--range=0,1", "--scale=log"}, .message = "a range above 0"},
    {"two formats", {"plot", "run", "--format=svg", "--out=a.png"}, .message = "is svg, but --out names"},
    {"two results, one file", {"plot", "run", "--out=a.png"}, "there are 2 results", SERIES, "t\n"},
    {"not HDF5", {"plot", "run"}, "run/result.h5: cannot open the file as HDF5", "run/result.h5", "text"},
    {"damaged record", {"plot", "run"}, "run/run.json", "run/run.json", "{"},
    {"a word", {"plot", "run"}, SERIES ": line 3: expected a number, got \"1x\"", SERIES, "t\n0 1\n1 1x\n"},
    {"a short row", {"plot", "run"}, "line 3: expected 2 numbers, got 1", SERIES, "t\n0 1\n1\n"},
    {"a cut file", {"plot", "run"}, "line 2: the file ends within the line", SERIES, "t\n0 1.2"},
    {"an empty file", {"plot", "run"}, "the file is empty", SERIES, ""},
    {"too many columns", {"plot", "run"}, "has 4 columns", SERIES, "t\n0 1 2 3\n"},
    {"a cut far field",
     {"plot", "run"},
     "line 4: the rows end within",
     FAR,
     "f\n1 0 0 1 1 1 1 1 1\n1 1 0 1 1 1 1 1 1\n2 0 0 1 1 1 1 1 1\n"},
    {"no such frequency",
     {"plot", "run", "p", "--frame=1"},
     "expected 0 to 0, got 1",
     FAR,
     "f\n1 0 0 1 1 1 1 1 1\n"},
};

static void is_refused(void **state)
{
    const struct refusal *row = *state;
    plot_write_dataset("run/result.h5", "temp", SHAPE(2, 3, 4), NULL);
    if (row->path)
        scratch_write(row->path, row->text);
    command finished = command_run(row->words, NULL);
    assert_exit(&finished, 2);
    assert_contains(finished.err, row->message);
    assert_string_equal(strchr(finished.err, '\n'), "\n");
    assert_string_equal(finished.out, "");
    command_release(&finished);
    assert_false(scratch_exists("run/plots"));
    assert_int_equal(scratch_count_entries("."), 1);
}

/* Each domain's curves, with the datasets by which the domain is known. */
static const struct curves {
    const char *name, *result, *datasets[5];
} curves[] = {
    {"a channel's history", "history", {"y", "viscosity", "runtime"}},
    {"a channel's scalars", "scalars", {"y", "viscosity", "runtime", "runtime_phi"}},
    {"a channel's profiles", "profiles", {"y", "viscosity", "runtime", "profiles/mean"}},
    {"k by cycle", "k_cycle", {"lost_particles", "geometry/slice", "k_cycle"}},
    {"a vector potential", "A", {"atoms/nproj", "A"}},
};

static void has_no_part_to_choose(void **state)
{
    const struct curves *row = *state;
    for (const char *const *dataset = row->datasets; *dataset; dataset++)
        plot_write_dataset("run/result.h5", *dataset, SHAPE(2, 3), NULL);
    static const char *const flags[][2] = {{"--axis=i", "a curve takes no --axis or --index"},
                                           {"--index=0", "a curve takes no --axis or --index"},
                                           {"--frame=0", "--frame: has no frames"}};
    for (size_t i = 0; i < WEFT_COUNT(flags); i++) {
        assert_ends(command_run(WORDS("plot", "run", row->result, flags[i][0]), NULL), 2, flags[i][1]);
    }
}

int main(void)
{
    struct CMUnitTest tests[WEFT_COUNT(refusals) + WEFT_COUNT(curves)];
    for (size_t i = 0; i < WEFT_COUNT(curves); i++)
        tests[WEFT_COUNT(refusals) + i] = scratch_row(has_no_part_to_choose, &curves[i]);
    for (size_t i = 0; i < WEFT_COUNT(refusals); i++)
        tests[i] = scratch_row(is_refused, &refusals[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
