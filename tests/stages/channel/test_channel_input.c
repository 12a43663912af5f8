/* dns.in as people write it, what is refused, and the operators of its grid. Nothing is compiled or run. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "stages/case.h"
#include "stages/channel/channel_testing.h"
#include "stages/channel/model.h"
#include "stages/channel/operators.h"

#define MASTER channel_master_input
#define SCALAR channel_scalar_input

/* Replaces one line by any number of them. */
static void write_input(const char *text, int line, const char *replacement)
{
    const char *start = text;
    for (int i = 1; i < line; i++)
        start = strchr(start, '\n') + 1;
    scratch_write("in/dns.in",
                  line ? formatted("%.*s%s%s", (int)(start - text), text, replacement, strchr(start, '\n'))
                       : text);
}

static void expect_refusal(const char *setting, const char *message)
{
    weft_error err;
    weft_case *lowered = NULL;
    const weft_case_options options = {.real = WEFT_F64, .settings = WORDS(setting)};
    assert_int_equal(weft_case_create("in/dns.in", &options, &lowered, &err), WEFT_BAD_INPUT);
    assert_contains(err.message, message);
}

static const struct refusal {
    const char *name, *input;
    int line;
    const char *replacement, *setting, *message;
} refusals[] = {
    {"empty", "", 0, NULL, NULL, "in/dns.in: ends after line 0, and the record of nx is missing"},
    {"missing record", MASTER, 12, "", NULL, "the record of npy is missing"},
    {"short record", MASTER, 2, "1.0 ! 2.0", NULL, "line 2: the record ends before beta0"},
    {"null value", MASTER, 1, "2,,2", NULL, "line 1: ny is empty; expected an integer"},
    {"real for an integer", MASTER, 1, "2. 96 2", NULL, "line 1: nx is 2.; expected an integer"},
    {"fraction", MASTER, 3, "1/180", NULL, "line 3: ni is 1/180; expected a finite number"},
    {"hexadecimal", MASTER, 3, "0x10", NULL, "ni is 0x10; expected a finite number"},
    {"NaN", MASTER, 6, "NaN 0", NULL, "line 6: meanpx is NaN; expected a finite number"},
    {"overflow", MASTER, 8, "0 1d999", NULL, "uN is 1d999; expected a finite number"},
    {"number for a logical", MASTER, 10, "1 1 1 1", NULL,
     "time_from_restart is 1; expected .TRUE. or .FALSE."},
    {"branch scalars", MASTER, 12, "1\n1\n1\n1", NULL, "layout of branch \"scalars\""},
    {"branch simple", "1\n1\n1\n1\n1\n1\n1\n1\n1\n1\n", 0, NULL, NULL, "layout of branch \"simple\""},
    {"another layout", MASTER, 12, "1\n4", NULL, "line 13: a record after the last one of branch master"},
    {"note that starts with a number", MASTER, 12, "1\n180 is Re_tau", NULL, "a note, put a ! before it"},
    {"no nx", MASTER, 1, "0 96 2", NULL, "line 1: nx is 0; expected 1 or more"},
    {"no nz", MASTER, 1, "2 96 0", NULL, "nz is 0"},
    {"odd ny", MASTER, 1, "2 97 2", NULL, "ny is 97; expected an even number"},
    {"small ny", MASTER, 0, NULL, "ny=6", "in/dns.in: --set: ny is 6"},
    {"huge grid", MASTER, 1, "99999 96 2", NULL, "would need 6336000000 bytes"},
    {"alfa0", MASTER, 2, "0 1", NULL, "alfa0 is 0"},
    {"beta0", MASTER, 2, "1 -1", NULL, "beta0 is -1"},
    {"ni", MASTER, 3, "-5", NULL, "line 3: ni is -5"},
    {"a", MASTER, 4, "0 0 2", NULL, "line 4: a is 0"},
    {"points that coincide", MASTER, 4, "500 0 2", NULL, "cannot be told apart"},
    {"walls", MASTER, 4, "1 2 2", NULL, "ymax is 2; expected more than ymin"},
    {"CPI type", MASTER, 5, "T 2 0.1", NULL, "line 5: CPI_type is 2"},
    {"gamma", MASTER, 5, "T 1 0", NULL, "gamma is 0"},
    {"cflmax", MASTER, 9, "0.1 -1 0", NULL, "cflmax is -1"},
    {"no step", MASTER, 9, "0 0 0", NULL, "line 9: deltat is 0"},
    {"dt_field", MASTER, 10, "0 1 1 F", NULL, "dt_field is 0"},
    {"nstep", MASTER, 11, "-1", NULL, "line 11: nstep is -1"},
    {"meantx", SCALAR, 7, "0.5 0", NULL, "line 7: meantx is 0.5"},
    {"negative nphi", SCALAR, 9, "-1", NULL, "line 9: nphi is -1"},
    {"too many scalars", SCALAR, 9, "17", NULL, "nphi is 17; expected 0 to 16"},
    {"too few Pr", SCALAR, 9, "2", NULL, "line 10: the record ends before Pr2"},
    {"Pr", SCALAR, 10, "0", NULL, "line 10: Pr1 is 0"},
    {"scalar without Pr", SCALAR, 0, NULL, "nphi=2", "add --set Pr2=VALUE"},
    {"Pr without scalar", SCALAR, 0, NULL, "Pr2=1", "gives a Prandtl number to scalar 2"},
    {"unknown setting", MASTER, 0, NULL, "nsteps=3", "did you mean \"nstep\""},
    {"setting of the other layout", MASTER, 0, NULL, "nphi=1", "only the layout of branch simpleGPU"},
    {"setting without a value", MASTER, 0, NULL, "ni=", "ni is empty"},
};

static void input_is_refused(void **state)
{
    const struct refusal *row = *state;
    write_input(row->input, row->line, row->replacement);
    expect_refusal(row->setting, row->message);
}

static channel_model read_model(const char *const *settings)
{
    weft_error err;
    channel_model model;
    assert_ok(weft_channel_model_read("in/dns.in", &(weft_case_options){.settings = settings}, &model, &err),
              &err);
    return model;
}

static void keep_notice(void *kept, const char *message)
{
    *(const char **)kept = formatted("%s%s\n", *(const char **)kept, message);
}

static void a_surplus_number_gets_a_notice(void **state)
{
    static const struct {
        const char *input;
        int line;
        const char *replacement, *text;
    } rows[] = {
        {MASTER, 3, "2,800", "in/dns.in: line 3: the record ends with ni, so the 800 after it is ignored"},
        {MASTER, 2, "2,5 6,5", "ends with beta0, so the 6 "},
        {MASTER, 8, "0 0 1 1", "ends with uN"},
        {MASTER, 12, "1 2", "ends with npy"},
        {SCALAR, 10, "1,5", "ends with Pr"},
        {SCALAR, 3, "2800, is ni ! 3", NULL},
    };
    (void)state;
    for (size_t i = 0; i < WEFT_COUNT(rows); i++) {
        write_input(rows[i].input, rows[i].line, rows[i].replacement);
        const char *given = "";
        const weft_case_options options = {
            .real = WEFT_F64, .notify = keep_notice, .listener = (void *)&given};
        weft_case *lowered = NULL;
        weft_error err;
        assert_ok(weft_case_create("in/dns.in", &options, &lowered, &err), &err);
        weft_case_destroy(lowered);
        if (rows[i].text)
            assert_contains(given, rows[i].text);
        else
            assert_string_equal(given, "");
    }
}

static void every_list_directed_spelling_is_read(void **state)
{
    (void)state;
    scratch_write(
        "in/dns.in",
        "\xEF\xBB\xBF! a title\r\n3,\t+10 , 4,\r\n\r\n.5 1.5D0/ 7!\r\n2.8+003 words, 7\r\n1d0 -1. 1\r\n"
        "tRuE 1 25e-2\r\n2*0.125\r\n , \r\n2 0\r\n0 1\r\n0 1 3\r\n5 -1 9 .f\r\n12\r\n1\r\n2024-05-01: a "
        "note");
    const channel_model m = read_model(WORDS("NSTEP=13", "un=2d0", "nstep=14"));
    assert_true(m.dialect == CHANNEL_MASTER && m.nx == 3 && m.ny == 10 && m.nz == 4);
    assert_true(m.alfa0 == 0.5 && m.beta0 == 1.5 && m.ni == 2800 && m.a == 1 && m.ymin == -1 && m.ymax == 1);
    assert_true(m.cpi && m.cpi_type == 1 && m.gamma == 0.25 && m.meanpx == 0.125 && m.meanpz == 0.125);
    assert_true(m.meanflowx == 2 && m.un == 2 && m.cflmax == 1 && m.time == 3 && m.dt_field == 5);
    assert_true(m.t_max == 9 && !m.time_from_restart && m.nstep == 14 && isnan(m.stats_start));
}

static void without_scalars_the_prandtl_record_is_any_one_line(void **state)
{
    (void)state;
    static const char *const lines[] = {"", "  ! Pr", "0.7 2", "none"};
    for (size_t i = 0; i < WEFT_COUNT(lines); i++) {
        scratch_write(
            "in/dns.in",
            formatted("2 8 2\n1 1\n1\n1 0 2\n0 0\n0 0\n0 0\n0 0 0 0\n0\n%s\n0.25 0 0\n1 1 1 F\n6", lines[i]));
        const channel_model m = read_model(NULL);
        assert_true(m.dialect == CHANNEL_SIMPLE_GPU && m.nphi == 0 && m.deltat == 0.25 && m.nstep == 6);
    }
    const channel_model m = read_model(WORDS("nphi=3", "Pr=0.7", "Pr_2=5"));
    assert_true(m.nphi == 3 && m.prandtl[0] == 0.7 && m.prandtl[1] == 5 && m.prandtl[2] == 0.7);
}

static void a_start_field_must_match_and_be_finite(void **state)
{
    (void)state;
    channel_field *field = channel_field_at_rest(4);
    channel_write_case(field);
    expect_refusal(NULL, "in/Dati.cart.out: its header has 1/ni = 0.25, but dns.in has 1");
    expect_refusal("nz=3", "has nz = 2, but dns.in has 3");
    field->viscosity = 1;
    channel_write_case(field);
    expect_refusal("nphi=0", "has 95108 bytes, but u, v, w and 0 scalars on the grid of dns.in take 71348");
    expect_refusal("perturb=0.1", "perturb=0.1 disturbs only a generated one");
    expect_refusal("perturb=0", "disturbs only a generated one");
    field->at[W][1][0][5] = CMPLX(0, INFINITY);
    channel_write_case(field);
    expect_refusal(NULL, "component 3 is (0, inf) at m = 1, n = -2, j = 4");
    assert_int_equal(truncate("in/Dati.cart.out", 30), 0);
    expect_refusal(NULL, "has 30 bytes");
}

static void an_earlier_history_must_be_rows_of_numbers(void **state)
{
    (void)state;
    channel_write_case(channel_field_at_rest(1));
    scratch_write("in/Runtimedata", "\n-3 0 0 0 0 0 0 0 0 0 1\n-2 0 0\n");
    expect_refusal(NULL, "in/Runtimedata: line 3: has too few numbers; expected 11");
    scratch_write("in/Runtimedata", "time slope\n");
    expect_refusal(NULL, "line 1: expected a finite number, got \"time\"");
}

static void an_earlier_history_may_end_in_anything_after_the_start(void **state)
{
    (void)state;
    static const char *const endings[] = {"0 3 3\n", "0.5 NaN\nmore", "-0."};
    channel_write_case(channel_field_at_rest(1));
    for (size_t i = 0; i < WEFT_COUNT(endings); i++) {
        scratch_write("in/Runtimedata", formatted("-1 0 0 0 0 0 0 0 0 0 1\n%s", endings[i]));
        weft_error err;
        weft_case *lowered = NULL;
        assert_ok(weft_case_create("in/dns.in", &(weft_case_options){.real = WEFT_F64}, &lowered, &err),
                  &err);
        assert_int_equal(weft_document_table(lowered->document, "earlier_runtime.npy")->shape[0], 1);
        weft_case_destroy(lowered);
    }
}

static void the_program_refuses_the_inputs_folder_and_a_grid_past_the_device(void **state)
{
    (void)state;
    scratch_write("in/dns.in", MASTER);
    command weft = channel_try("--out=in/../in");
    assert_exit(&weft, 2);
    assert_contains(weft.err, "the input's own folder");
    assert_int_equal(scratch_count_entries("in"), 1);
    command_release(&weft);
    weft = channel_try("nx=4095", "ny=2000", "nz=4096");
    assert_exit(&weft, 2);
    assert_contains(weft.err, " bytes");
    assert_contains(weft.err, "nx = 4095");
    assert_false(scratch_exists("out"));
    command_release(&weft);
}

static double power_derivative(double y, int power, int order)
{
    return order == 0 ? pow(y, power) : power == 0 ? 0 : power * power_derivative(y, power - 1, order - 1);
}

static void assert_exact_for_power(const channel_point *point, int which, int order, int power)
{
    double difference = 0, size = 0;
    for (int n = 0; n < CHANNEL_STENCIL; n++) {
        const double y = point[n - 2].y, term = point->stencils[which][n] * pow(y, power);
        difference += term - point->stencils[CHANNEL_D0][n] * power_derivative(y, power, order);
        size += fabs(term);
    }
    assert_close(difference / size, 0, 1e-13);
}

static void operators_are_exact_for_polynomials_on_any_grid(void **state)
{
    (void)state;
    for (unsigned seed = 1, random = 1; seed <= 20; seed++) {
        channel_point points[40] = {0};
        const channel_model model = {.ny = 8 + 2 * (rand_r(&random) % 12),
                                     .a = 0.1 + rand_r(&random) % 25 / 10.0,
                                     .ymin = -(rand_r(&random) % 4),
                                     .ymax = 1 + rand_r(&random) % 3};
        assert_true(weft_channel_operators_fill(&model, points));
        double integral = 0;
        for (int p = 0; p < model.ny + 3; p++)
            integral += points[p].weight * points[p].y * points[p].y;
        assert_close(integral, (pow(model.ymax, 3) - pow(model.ymin, 3)) / 3, 1e-13);
        for (int p = 2; p <= model.ny; p++)
            for (int power = 0; power <= 4; power++) {
                assert_exact_for_power(&points[p], CHANNEL_D1, 1, power);
                assert_exact_for_power(&points[p], CHANNEL_D2, 2, power);
                assert_exact_for_power(&points[p], CHANNEL_D4, 4, power + 4);
            }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(a_surplus_number_gets_a_notice),
        scratch_test(every_list_directed_spelling_is_read),
        scratch_test(without_scalars_the_prandtl_record_is_any_one_line),
        scratch_test(a_start_field_must_match_and_be_finite),
        scratch_test(an_earlier_history_must_be_rows_of_numbers),
        scratch_test(an_earlier_history_may_end_in_anything_after_the_start),
        scratch_test(the_program_refuses_the_inputs_folder_and_a_grid_past_the_device),
        cmocka_unit_test(operators_are_exact_for_polynomials_on_any_grid),
    };
    struct CMUnitTest rows[WEFT_COUNT(refusals)];
    for (size_t i = 0; i < WEFT_COUNT(refusals); i++)
        rows[i] = scratch_row(input_is_refused, &refusals[i]);
    return cmocka_run_group_tests(tests, NULL, NULL) + cmocka_run_group_tests(rows, NULL, NULL);
}
