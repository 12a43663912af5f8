#include "stages/fft/codelets.h"

#include <math.h>

/* Larger transforms spill more registers than the pass that they save is worth. */
enum { LARGEST_RADIX = 8, LARGEST_BUTTERFLY = 5, MAX_PASSES = 12 };

typedef struct {
    int count;
    int radices[MAX_PASSES];
} passes;

int64_t weft_fft_largest_prime(int64_t length)
{
    int64_t largest = 1;
    for (int64_t factor = 2; factor * factor <= length; factor++)
        for (; length % factor == 0; length /= factor)
            largest = factor;
    return length > 1 ? length : largest;
}

int64_t weft_fft_fast_length(int64_t least)
{
    int64_t power = 1;
    while (power < least)
        power *= 2;
    return power >= 4 && power / 4 * 3 >= least ? power / 4 * 3 : power;
}

static bool is_radix(int radix)
{
    const int64_t prime = weft_fft_largest_prime(radix);
    return prime == radix || (radix <= LARGEST_RADIX && prime <= LARGEST_BUTTERFLY);
}

/* The fewest passes, and of those the most even. Radices rise, since the last pass has no twiddles. */
static passes factorise(int points, int largest)
{
    passes best = {.count = MAX_PASSES};
    if (points == 1)
        return (passes){0};
    for (int radix = 2; radix <= largest; radix++) {
        if (points % radix || !is_radix(radix))
            continue;
        passes rest = factorise(points / radix, radix);
        if (rest.count + 1 < best.count) {
            rest.radices[rest.count++] = radix;
            best = rest;
        }
    }
    return best;
}

/* exp(-2 pi i t / n), exact on the axes. */
static void write_root(int t, int n, FILE *to)
{
    const long double angle = 2 * M_PIl * t / n;
    const bool is_on_axis = 4 * t % n == 0;
    fprintf(to, "%a, %a", (double)(is_on_axis ? roundl(cosl(angle)) : cosl(angle)),
            (double)-(is_on_axis ? roundl(sinl(angle)) : sinl(angle)));
}

static void write_twiddle(int slot, int t, int n, FILE *to)
{
    if (4 * t == n) {
        fprintf(to, " v[%d] = times_minus_i(v[%d]);", slot, slot);
    } else if (t) {
        fprintf(to, " v[%d] = turned(v[%d], ", slot, slot);
        write_root(t, n, to);
        fputs(");", to);
    }
}

/* Transforms the points in `slots`, and leaves there the slot of each frequency. A radix is two butterflies
 * deep at most. If their sizes are coprime, Good's indexing needs no twiddles between them. */
static void write_transform(int n, int *slots, FILE *to)
{
    if (n <= LARGEST_BUTTERFLY) {
        if (n > 1)
            fprintf(to, " dft%d(", n);
        for (int t = 0; t < n && n > 1; t++)
            fprintf(to, "v + %d%s", slots[t], t + 1 < n ? ", " : ");");
        return;
    }
    const int outer = n % 4 == 0 ? 4 : 3, inner = n / outer;
    const bool is_coprime = outer % inner != 0;
    int grid[LARGEST_BUTTERFLY][LARGEST_BUTTERFLY] = {{0}}, line[LARGEST_BUTTERFLY];
    for (int b = 0; b < inner; b++) {
        for (int a = 0; a < outer; a++)
            line[a] = slots[is_coprime ? (a * inner + b * outer) % n : a * inner + b];
        write_transform(outer, line, to);
        for (int a = 0; a < outer; a++) {
            grid[a][b] = line[a];
            write_twiddle(line[a], is_coprime ? 0 : a * b, n, to);
        }
    }
    for (int a = 0; a < outer; a++)
        write_transform(inner, grid[a], to);
    for (int k = 0; k < n; k++)
        slots[k] = grid[k % outer][is_coprime ? k % inner : k / outer];
}

static void write_codelet(int number, int radix, FILE *to)
{
    int slots[LARGEST_RADIX];
    const bool is_prime = radix > LARGEST_BUTTERFLY && weft_fft_largest_prime(radix) == radix;
    for (int r = 0; r < LARGEST_RADIX; r++)
        slots[r] = r;
    fprintf(to, "#define DFT_%d(v)", number);
    if (is_prime)
        fprintf(to, " DFT_PRIME(v, %d)", radix);
    else
        write_transform(radix, slots, to);
    fprintf(to, "\n#define EACH_%d(F)", number);
    if (radix > LARGEST_RADIX)
        fprintf(to, " for (int r = 0; r < %d; r++) { F(r, r) }", radix);
    for (int r = 0; r < radix && radix <= LARGEST_RADIX; r++)
        fprintf(to, " F(%d, %d)", r, slots[r]);
    fputc('\n', to);
}

/* A pass sorts the frequencies by one digit, the lowest first. */
static void write_order(const passes *plan, int points, bool with_places, FILE *to)
{
    fputs("#define FREQUENCY(b) (int)(0", to);
    for (int n = 0, weight = 1, rest = points / plan->radices[plan->count - 1]; n + 1 < plan->count; n++) {
        rest /= plan->radices[n];
        fprintf(to, " + (uint)(b) / %d %% %d * %d", rest, plan->radices[n], weight);
        weight *= plan->radices[n];
    }
    fputs(")\n", to);
    for (int k = 0; k < points && with_places; k++) {
        int place = 0;
        for (int n = 0, rest = k; n < plan->count; rest /= plan->radices[n++])
            place = place * plan->radices[n] + rest % plan->radices[n];
        fprintf(to, "%s%d%s", k ? ", " : "constant short PLACES[] = {", place, k + 1 < points ? "" : "};\n");
    }
}

void weft_fft_write_definitions(int length, bool is_real, FILE *to)
{
    const int points = is_real && length % 2 == 0 ? length / 2 : length;
    const passes plan = points > 1 ? factorise(points, WEFT_FFT_LARGEST_PRIME) : (passes){1, {1}};
    fprintf(to, "#define N %d\n#define POINTS %d\nconstant real ROOTS[] = {", length, points);
    for (int t = 0; t < length; t++) {
        write_root(t, length, to);
        fputs(t + 1 == length ? "};\n" : t % 2 ? ",\n" : ", ", to);
    }
    for (int n = 0; n < plan.count; n++)
        write_codelet(n, plan.radices[n], to);
    fputs("#define PASSES", to);
    for (int n = 0, span = points; n < plan.count; span /= plan.radices[n++])
        fprintf(to, " PASS(%d, %d, %d, %s)", n, plan.radices[n], span,
                n + 1 < plan.count ? "GIVE" : "GIVE_LAST");
    fputc('\n', to);
    write_order(&plan, points, points < length, to);
}
