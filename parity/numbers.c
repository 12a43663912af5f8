/* Numbers are read as long doubles, which hold any 64-bit integer and the square of any double. */
#include <complex.h>
#include <inttypes.h>
#include <math.h>

#include "parity/values.h"

typedef long double complex number;

static const double usual_f32_tolerance = 1e-5, usual_f64_tolerance = 1e-10;

typedef struct {
    weft_slabs *slabs;
    bool is_complex[2];
    int64_t finite, unmatched; /* pairs; the latter have a NaN or an infinity that the other side lacks */
    /* Sums count from the first pair, so that a large mean does not cancel the variance. */
    number origin[2], sum[2];
    long double spread[2], product, power[2], error_power;
    long double peak, largest; /* squares */
    int64_t largest_cell;
} measures;

bool weft_holds_numbers(hid_t type)
{
    const H5T_class_t kind = H5Tget_class(type);
    return kind == H5T_INTEGER || kind == H5T_FLOAT || kind == H5T_ENUM || weft_hdf5_is_complex(type);
}

static number value_at(const measures *found, int side, int64_t cell)
{
    const void *slab = found->slabs->sides[side].slab;
    return found->is_complex[side] ? ((const number *)slab)[cell] : ((const long double *)slab)[cell];
}

static long double dot(number a, number b)
{
    return creall(a) * creall(b) + cimagl(a) * cimagl(b);
}

static long double square(number value)
{
    return dot(value, value);
}

static bool is_finite(number value)
{
    return isfinite(creall(value)) && isfinite(cimagl(value));
}

static bool is_same_part(long double a, long double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* The square of the distance; infinite for a NaN or an infinity that the other side lacks. */
static long double error_between(number a, number b)
{
    if (is_finite(a) && is_finite(b))
        return square(b - a);
    return is_same_part(creall(a), creall(b)) && is_same_part(cimagl(a), cimagl(b)) ? 0 : INFINITY;
}

static void measure_cell(measures *found, int64_t cell)
{
    const number pair[] = {value_at(found, 0, cell), value_at(found, 1, cell)};
    if (!is_finite(pair[0]) || !is_finite(pair[1])) {
        found->unmatched += error_between(pair[0], pair[1]) > 0;
        return;
    }
    for (int side = 0; side < 2; side++) {
        if (found->finite == 0)
            found->origin[side] = pair[side];
        found->sum[side] += pair[side] - found->origin[side];
        found->spread[side] += square(pair[side] - found->origin[side]);
        found->power[side] += square(pair[side]);
        found->peak = WEFT_MAX(found->peak, square(pair[side]));
    }
    found->finite++;
    found->product += dot(pair[0] - found->origin[0], pair[1] - found->origin[1]);
    const long double error = square(pair[1] - pair[0]);
    found->error_power += error;
    if (error > found->largest) {
        found->largest = error;
        found->largest_cell = found->slabs->first + cell;
    }
}

static void summarise(const measures *found, weft_difference *out)
{
    if (found->finite == 0)
        return;
    const long double count = (long double)found->finite;
    const long double variances[] = {found->spread[0] - square(found->sum[0]) / count,
                                     found->spread[1] - square(found->sum[1]) / count};
    if (variances[0] > 0 && variances[1] > 0)
        out->correlation = (double)((found->product - dot(found->sum[0], found->sum[1]) / count) /
                                    sqrtl(variances[0] * variances[1]));
    if (found->power[0] > 0)
        out->amplitude_ratio = (double)sqrtl(found->power[1] / found->power[0]);
    out->rms_error = (double)sqrtl(found->error_power / count);
    out->largest_error = (double)sqrtl(found->largest);
    out->relative_error = found->peak > 0 ? (double)sqrtl(found->largest / found->peak) : 0;
}

/* 0 for integers. */
static size_t size_of_real(hid_t type)
{
    const H5T_class_t kind = H5Tget_class(type);
    return kind == H5T_FLOAT ? H5Tget_size(type) : kind == H5T_COMPOUND ? H5Tget_size(type) / 2 : 0;
}

static double usual_tolerance(hid_t type, const weft_comparison_rules *rules)
{
    const size_t size = size_of_real(type);
    return !size                                            ? 0
           : size <= sizeof(float) || rules->stems_from_f32 ? usual_f32_tolerance
                                                            : usual_f64_tolerance;
}

static const char *format_value(const measures *found, int side, int64_t cell, weft_arena *arena)
{
    const size_t size = size_of_real(found->slabs->sides[side].type);
    const int digits = !size ? 20 : size <= sizeof(float) ? 9 : 17;
    const number value = value_at(found, side, cell);
    if (!found->is_complex[side])
        return weft_arena_format(arena, "%.*Lg", digits, creall(value));
    return weft_arena_format(arena, "%.*Lg%+.*Lgi", digits, creall(value), digits, cimagl(value));
}

/* A second pass, since only the whole first one tells what is allowed. */
static weft_status describe_excess(const measures *found, long double allowed, weft_arena *arena,
                                   weft_difference *out, weft_error *err)
{
    weft_slabs *slabs = found->slabs;
    int64_t count = 0;
    const char *place = "", *values = "";
    for (slabs->first = slabs->count = 0; weft_slabs_are_left(slabs);) {
        WEFT_TRY(weft_slabs_next(slabs, err));
        for (int64_t cell = 0; cell < slabs->count; cell++) {
            if (error_between(value_at(found, 0, cell), value_at(found, 1, cell)) > allowed && count++ == 0) {
                place = weft_slabs_place(slabs, slabs->first + cell, arena);
                values = weft_arena_format(arena, "%s against %s", format_value(found, 0, cell, arena),
                                           format_value(found, 1, cell, arena));
            }
        }
    }
    if (slabs->sides[0].rank == 0) {
        out->remark = values;
        return WEFT_OK;
    }
    const char *unmatched =
        found->unmatched ? weft_arena_format(arena, ", %" PRId64 " by a NaN or an infinity", found->unmatched)
                         : "";
    out->remark = weft_arena_format(arena, "%" PRId64 " of %" PRId64 " values differ%s; the first is %s: %s",
                                    count, weft_slabs_cells(slabs), unmatched, place, values);
    return WEFT_OK;
}

static hid_t create_memory_type(bool is_complex)
{
    return is_complex ? weft_hdf5_complex_type(H5T_NATIVE_LDOUBLE) : H5Tcopy(H5T_NATIVE_LDOUBLE);
}

weft_status weft_compare_numbers(weft_arena *arena, weft_slabs *slabs, const weft_comparison_rules *rules,
                                 weft_difference *out, weft_error *err)
{
    measures found = {.slabs = slabs};
    double relative = 0;
    for (int side = 0; side < 2; side++) {
        found.is_complex[side] = H5Tget_class(slabs->sides[side].type) == H5T_COMPOUND;
        slabs->sides[side].memory_type = create_memory_type(found.is_complex[side]);
        relative = fmax(relative, rules->has_relative ? rules->relative
                                                      : usual_tolerance(slabs->sides[side].type, rules));
    }
    slabs->most_cells = WEFT_SLAB_BYTES / sizeof(number);
    while (weft_slabs_are_left(slabs)) {
        WEFT_TRY(weft_slabs_next(slabs, err));
        for (int64_t cell = 0; cell < slabs->count; cell++)
            measure_cell(&found, cell);
    }
    summarise(&found, out);
    if (found.largest > 0 && slabs->sides[0].rank > 0)
        out->largest_at = weft_slabs_place(slabs, found.largest_cell, arena);
    const long double allowed = square(rules->absolute + relative * sqrtl(found.peak));
    out->verdict = found.unmatched || found.largest > allowed ? WEFT_DIFFERENT
                   : found.largest > 0                        ? WEFT_CLOSE
                                                              : WEFT_IDENTICAL;
    if (out->verdict == WEFT_DIFFERENT)
        return describe_excess(&found, allowed, arena, out, err);
    if (found.finite < weft_slabs_cells(slabs))
        out->remark =
            weft_arena_format(arena, "NaN or infinite on both sides: %" PRId64 " of %" PRId64 " values",
                              weft_slabs_cells(slabs) - found.finite, weft_slabs_cells(slabs));
    return WEFT_OK;
}
