/* What a run writes, and how another goes on from it. */
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "stages/channel/channel_testing.h"
#include "support/results.h"

#define FLOW "stats_start=0", "ni=100", "meanflowx=2", "meantb=0.5"

static void write_wavy_case(double time)
{
    channel_field *start = channel_field_at_rest(100);
    start->time = time;
    for (int p = 0; p < POINTS; p++)
        start->at[U][0][NZ][p] = 1.5 * channel_y(p) * (2 - channel_y(p));
    channel_add_waves(start, 0.1, 7);
    channel_write_case(start);
}

static void copy(const char *from, const char *to)
{
    weft_error err;
    assert_ok(weft_file_copy(from, to, &err), &err);
}

static void a_run_of_no_steps_gives_its_start_back_and_has_no_profiles(void **state)
{
    (void)state;
    write_wavy_case(3);
    assert_ends(channel_try(FLOW, "t_max=3"), 0, "has no profiles");
    assert_same_file("out/Dati.cart.out", "in/Dati.cart.out");
    assert_true(channel_read_dataset("runtime", 1, 11)[0] == 3);
    weft_error err;
    assert_int_equal(
        weft_array_check("out/result.h5:/profiles/uv", &(weft_array){WEFT_F64, 1, {NY + 1}, NULL}, &err),
        WEFT_BAD_INPUT);
}

static void snapshots_are_numbered_by_their_time_and_the_run_ends_at_t_max(void **state)
{
    (void)state;
    write_wavy_case(50);
    channel_run(FLOW, "time_from_restart=F", "time=0.23", "dt_field=0.1", "t_max=0.454", "nstep=1000000000");
    assert_close(channel_read_field("out/Dati.cart.3.out", FIELDS)->time, 0.3, 1e-14);
    assert_close(channel_read_field("out/Dati.cart.4.out", FIELDS)->time, 0.4, 1e-14);
    assert_close(channel_read_field("out/Dati.cart.out", FIELDS)->time, 0.45, 1e-14);
    assert_int_equal(scratch_count_entries("out"), 7);
    const channel_table rows = channel_read_table("out/Runtimedata", 11);
    assert_int_equal(rows.count, 23);
    assert_memory_equal(rows.at, channel_read_dataset("runtime", 23, 11), 23 * sizeof *rows.at);
    assert_close(channel_read_dataset("y", 0, POINTS)[0], channel_y(0), 1e-15);
    assert_file_contains("out/run.json", formatted("\"amount\": %d", 22 * POINTS * (NX + 1) * (2 * NZ + 1)));
}

static void a_restart_from_a_snapshot_repeats_the_run_and_continues_its_histories(void **state)
{
    (void)state;
    write_wavy_case(0);
    channel_run(FLOW, "dt_field=0.06", "t_max=0.1", "nstep=99", "--out=whole");
    copy("whole/Dati.cart.1.out", "in/Dati.cart.out");
    copy("whole/Runtimedata", "in/Runtimedata");
    copy("whole/Runtimedata.phi", "in/Runtimedata.phi");
    channel_run(FLOW, "dt_field=0.06", "t_max=0.1", "nstep=99");
    assert_same_file("out/Dati.cart.out", "whole/Dati.cart.out");
    assert_false(scratch_exists("out/Dati.cart.1.out"));
    const channel_table rows = channel_read_table("out/Runtimedata", 11);
    const channel_table whole = channel_read_table("whole/Runtimedata", 11);
    assert_int_equal(rows.count, 11);
    assert_memory_equal(rows.at, whole.at, 6 * sizeof *rows.at);
    assert_memory_equal(rows.at + 7, whole.at + 7, 4 * sizeof *rows.at);
    assert_memory_equal(rows.at, channel_read_dataset("runtime", 11, 11), 11 * sizeof *rows.at);
    assert_int_equal(channel_read_table("out/Runtimedata.phi", 5).count, 11);
}

static void a_run_that_diverges_names_the_step_and_keeps_its_last_checkpoint(void **state)
{
    (void)state;
    write_wavy_case(0);
    command weft = channel_try(FLOW, "deltat=4", "dt_save=4", "nstep=1000000");
    const channel_table rows = channel_read_table("out/Runtimedata", 11);
    assert_ends(weft, 1, formatted("the flow diverged in step %d,", rows.count));
    const channel_field *kept = channel_read_field("out/Dati.cart.out", FIELDS);
    assert_true(kept->time == rows.at[rows.count - 1][0]);
    assert_true(isfinite(cabs(kept->at[V][1][NZ][POINTS / 2])));
    assert_false(scratch_exists("out/run.json") || scratch_exists("out/unfinished-field"));
}

static void a_failed_run_without_a_checkpoint_leaves_earlier_results(void **state)
{
    (void)state;
    write_wavy_case(0);
    channel_run(FLOW);
    assert_ends(channel_try(FLOW, "deltat=4", "nstep=1000"), 1, "diverged");
    assert_int_equal(channel_read_table("out/Runtimedata", 11).count, 2);
    assert_close(channel_read_field("out/Dati.cart.out", FIELDS)->time, 0.01, 1e-15);
    assert_true(scratch_exists("out/unfinished-Runtimedata"));
    channel_run(FLOW);
    assert_false(scratch_exists("out/unfinished-Runtimedata"));
}

static void fluid_at_rest_has_no_adaptive_step(void **state)
{
    (void)state;
    channel_write_case(channel_field_at_rest(100));
    assert_ends(channel_try(FLOW, "cflmax=1"), 1, "at rest in step 0");
}

static void an_exported_graph_runs_to_the_same_arrays(void **state)
{
    (void)state;
    write_wavy_case(0);
    channel_run(FLOW, "nstep=4");
    assert_succeeds(run_weft("plan", "in/dns.in", "--format=graph", "--out=graph", "--set=stats_start=0",
                             "--set=ni=100", "--set=meanflowx=2", "--set=meantb=0.5", "--set=nstep=4"));
    const double *rows = channel_read_dataset("runtime", 5, 11);
    const double *rms = channel_read_dataset("profiles/rms", FIELDS, NY + 1);
    weft_folder_remove("in");
    weft_folder_remove("out");
    assert_succeeds(run_weft("run", "graph/graph.weft.json", "--out=out"));
    assert_memory_equal(rows, channel_read_dataset("runtime", 5, 11), sizeof(double[5][11]));
    assert_memory_equal(rms, channel_read_dataset("profiles/rms", FIELDS, NY + 1),
                        sizeof(double[FIELDS][NY + 1]));
}

/* The trace goes into a pipe, so the run cannot finish before it is interrupted. */
static void an_interrupted_run_resumes_to_the_same_bits(void **state)
{
    (void)state;
    write_wavy_case(0);
#define LONGER FLOW, "cflmax=0.3", "dt_field=0.5", "nstep=100"
    channel_run(LONGER, "--out=whole");
    assert_int_equal(mkfifo("trace", 0600), 0);
    command weft = channel_start(WORDS(LONGER, "--trace=trace"));
    FILE *trace = fopen("trace", "re");
    assert_non_null(trace);
    for (char line[1024]; fgets(line, sizeof line, trace) && !strstr(line, "advance");)
        continue;
    kill(weft.pid, SIGINT);
    while (fgetc(trace) != EOF)
        continue;
    fclose(trace);
    command_wait(&weft);
    assert_ends(weft, 128 + SIGINT, "--resume");
    assert_ends(channel_try(LONGER, "--resume"), 0, "resuming");
    assert_same_results("out/result.h5", "whole/result.h5", 0, "resumed");
    assert_same_file("out/Dati.cart.out", "whole/Dati.cart.out");
    assert_same_file("out/Runtimedata", "whole/Runtimedata");
    assert_int_equal(scratch_count_entries("out"), scratch_count_entries("whole"));
}

static void plots_show_the_history_and_the_profiles_in_wall_units(void **state)
{
    (void)state;
    channel_field *laminar = channel_field_at_rest(300);
    for (int p = 0; p < POINTS; p++)
        laminar->at[U][0][NZ][p] = 1.5 * channel_y(p) * (2 - channel_y(p));
    channel_write_case(laminar);
    channel_run("stats_start=0", "ni=300", "meanflowx=2", "nstep=3");
    assert_succeeds(run_weft("plot", "out", "profiles", "--out=profiles.svg"));
    assert_file_contains("profiles.svg", "Re_tau 30 at the lower wall, Re_tau 30 at the upper wall");
    assert_succeeds(run_weft("plot", "out", "history", "--out=history.svg"));
    assert_file_contains("history.svg", "friction Reynolds number");
    assert_succeeds(run_weft("plot", "out"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_run_of_no_steps_gives_its_start_back_and_has_no_profiles),
        scratch_test(snapshots_are_numbered_by_their_time_and_the_run_ends_at_t_max),
        scratch_test(a_restart_from_a_snapshot_repeats_the_run_and_continues_its_histories),
        scratch_test(a_run_that_diverges_names_the_step_and_keeps_its_last_checkpoint),
        scratch_test(a_failed_run_without_a_checkpoint_leaves_earlier_results),
        scratch_test(fluid_at_rest_has_no_adaptive_step),
        scratch_test(an_exported_graph_runs_to_the_same_arrays),
        scratch_test(an_interrupted_run_resumes_to_the_same_bits),
        scratch_test(plots_show_the_history_and_the_profiles_in_wall_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
