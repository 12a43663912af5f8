/* Converts a file's numbers to a buffer's type. Reals may round; nothing else may change a value. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "io/array_source.h"

/* `whole` is exact where `real` may not be. */
typedef struct {
    double real;
    int64_t whole;
    bool is_whole;
} number_value;

weft_number_format weft_number_format_of(weft_type type)
{
    static const char kinds[] = {
        [WEFT_F32] = 'f', [WEFT_F64] = 'f', [WEFT_U8] = 'u', [WEFT_I32] = 'i', [WEFT_I64] = 'i'};
    return (weft_number_format){kinds[type], weft_type_size(type), __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__};
}

static double decode_real(uint64_t bits, size_t size)
{
    if (size == sizeof(double)) {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (size == sizeof(float)) {
        const uint32_t narrow = (uint32_t)bits;
        float value = 0;
        memcpy(&value, &narrow, sizeof value);
        return value;
    }
    const int exponent = (int)(bits >> 10) & 31, fraction = (int)bits & 1023; /* IEEE binary16 */
    double magnitude = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

static number_value decode(const unsigned char *number, weft_number_format format)
{
    const unsigned char leading = number[format.is_big_endian ? 0 : format.size - 1];
    uint64_t bits = format.kind == 'i' && leading >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < format.size; i++)
        bits = bits << 8 | number[format.is_big_endian ? i : format.size - 1 - i];
    if (format.kind == 'i')
        return (number_value){(double)(int64_t)bits, (int64_t)bits, true};
    if (format.kind == 'u')
        return (number_value){(double)bits, (int64_t)bits, bits <= INT64_MAX};
    const double real = decode_real(bits, format.size);
    const bool is_whole = real == floor(real) && real >= -0x1p63 && real < 0x1p63;
    return (number_value){real, is_whole ? (int64_t)real : 0, is_whole};
}

static bool store(weft_array *array, int64_t index, number_value value)
{
    switch (array->type) {
    case WEFT_F32:
        ((float *)array->data)[index] = (float)value.real;
        return isfinite((float)value.real) || !isfinite(value.real);
    case WEFT_F64:
        ((double *)array->data)[index] = value.real;
        return true;
    case WEFT_U8:
        ((uint8_t *)array->data)[index] = (uint8_t)value.whole;
        return value.is_whole && value.whole >= 0 && value.whole <= UINT8_MAX;
    case WEFT_I32:
        ((int32_t *)array->data)[index] = (int32_t)value.whole;
        return value.is_whole && value.whole >= INT32_MIN && value.whole <= INT32_MAX;
    case WEFT_I64:
        ((int64_t *)array->data)[index] = value.whole;
        return value.is_whole;
    }
    return false;
}

weft_status weft_array_store(weft_array *array, int64_t index, const unsigned char *number,
                             weft_number_format format, weft_error *err)
{
    const number_value value = decode(number, format);
    if (store(array, index, value))
        return WEFT_OK;
    weft_error_set(err, "], %.17g, does not fit the buffer's type %s", value.real,
                   weft_type_names[array->type]);
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        weft_error_prefix(err, "%s%" PRId64, axis ? ", " : "", index % array->shape[axis]);
        index /= array->shape[axis];
    }
    weft_error_prefix(err, "the value at [");
    return WEFT_BAD_INPUT;
}
