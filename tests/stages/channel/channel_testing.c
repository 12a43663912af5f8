#include "stages/channel/channel_testing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GRID "2 96 2\n1.0 2.0\n1\n1.6 0 2\n"
#define CLOCK "0.01 0 0\n1e6 -1 1e6 .TRUE.\n1\n"

const char channel_master_input[] = GRID ".FALSE. 0 0\n0 0\n0 0\n0 0\n" CLOCK "1\n";
const char channel_scalar_input[] = GRID "0 0\n0 0\n0 0\n0 0 0 0\n1\n1.0\n" CLOCK;

double channel_y(int point)
{
    return tanh(STRETCHING * (2.0 * (point - 1) / NY - 1)) / tanh(STRETCHING) + 1;
}

channel_field *channel_field_at_rest(double reynolds)
{
    channel_field *field = WEFT_NEW(test_arena(), channel_field, 1);
    field->viscosity = 1 / reynolds;
    return field;
}

channel_field *channel_read_field(const char *path, int fields)
{
    channel_field *field = channel_field_at_rest(1);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    int32_t sizes[3];
    double reals[7];
    assert_int_equal(fread(sizes, sizeof sizes, 1, file), 1);
    assert_int_equal(fread(reals, sizeof reals, 1, file), 1);
    assert_int_equal(fread(field->at, sizeof field->at[0], (size_t)fields, file), fields);
    assert_int_equal(fgetc(file), EOF);
    fclose(file);
    assert_true(sizes[0] == NX && sizes[1] == NY && sizes[2] == NZ);
    assert_true(reals[0] == ALFA0 && reals[1] == BETA0 && reals[3] == STRETCHING && reals[4] == 0 &&
                reals[5] == 2);
    field->viscosity = reals[2];
    field->time = reals[6];
    return field;
}

static void write_field(const char *path, const channel_field *field)
{
    const int32_t sizes[] = {NX, NY, NZ};
    const double reals[] = {ALFA0, BETA0, field->viscosity, STRETCHING, 0, 2, field->time};
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fwrite(sizes, sizeof sizes, 1, file);
    fwrite(reals, sizeof reals, 1, file);
    fwrite(field->at, sizeof field->at, 1, file);
    assert_int_equal(fclose(file), 0);
}

void channel_write_case(const channel_field *start)
{
    scratch_write("in/dns.in", channel_scalar_input);
    write_field("in/Dati.cart.out", start);
}

/* v = b^2 (c0 + c1 s), with b = 1 - s^2. The vorticity and the scalar are the like with b^3, so that their
 * curvature vanishes at the walls. */
static void add_wave(channel_field *field, int m, int n, const double complex c[6])
{
    const double alpha = m * ALFA0, beta = n * BETA0, k2 = alpha * alpha + beta * beta;
    for (int p = 0; p < POINTS; p++) {
        const double s = channel_y(p) - 1, b = 1 - s * s;
        const double complex slope = b * b * c[1] - 4 * s * b * (c[0] + c[1] * s),
                             eta = b * b * b * (c[2] + c[3] * s);
        const double complex values[FIELDS] = {
            I * (alpha * slope - beta * eta) / k2, b * b * (c[0] + c[1] * s),
            I * (beta * slope + alpha * eta) / k2, b * b * b * (c[4] + c[5] * s)};
        for (int which = 0; which < FIELDS; which++) {
            field->at[which][m][NZ + n][p] += values[which];
            field->at[which][m][NZ - n][p] += m == 0 ? conj(values[which]) : 0;
        }
    }
}

void channel_add_waves(channel_field *field, double size, unsigned seed)
{
    for (int m = 0; m <= 1; m++)
        for (int n = m ? -1 : 1; n <= 1; n++) {
            double complex c[6];
            for (int i = 0; i < 6; i++)
                c[i] = size * cexp(I * (double)(rand_r(&seed) % 1000));
            add_wave(field, m, n, c);
        }
}

command channel_start(const char *const *words)
{
    const char *arguments[40] = {"run", "in/dns.in", "--out=out"};
    for (int i = 0; words[i]; i++)
        arguments[3 + i] = words[i][0] == '-' ? words[i] : formatted("--set=%s", words[i]);
    return command_start(arguments, NULL);
}

command channel_try_words(const char *const *words)
{
    command weft = channel_start(words);
    command_wait(&weft);
    return weft;
}

channel_table channel_read_table(const char *path, int columns)
{
    char *text = scratch_read(path), *at = text;
    channel_table table = {0};
    for (const char *c = text; *c; c++)
        table.count += *c == '\n';
    table.at = weft_arena_allocate(test_arena(), (size_t)table.count, sizeof *table.at);
    for (int row = 0; row < table.count; row++) {
        for (int column = 0; column < columns; column++)
            table.at[row][column] = strtod(at, &at);
        assert_int_equal(*at, '\n');
    }
    free(text);
    return table;
}

const double *channel_read_dataset(const char *name, int rows, int columns)
{
    return kept_dataset(formatted("out/result.h5:/%s", name),
                        (weft_array){.rank = rows ? 2 : 1, .shape = {rows ? rows : columns, columns}});
}
