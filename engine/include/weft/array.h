/* Dense C-order arrays on the host, and the files that hold them. */
#ifndef WEFT_ARRAY_H
#define WEFT_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "weft/status.h"

WEFT_API_BEGIN

enum { WEFT_MAX_RANK = 4 };

typedef enum { WEFT_F32, WEFT_F64, WEFT_U8, WEFT_I32, WEFT_I64 } weft_type;

/* "f32" and so on, indexed by weft_type and ended by NULL. */
extern const char *const weft_type_names[];
size_t weft_type_size(weft_type type);
bool weft_type_is_integer(weft_type type);

typedef struct {
    weft_type type;
    int rank;
    int64_t shape[WEFT_MAX_RANK];
    void *data; /* from malloc or calloc; NULL where only the form is described */
} weft_array;

int64_t weft_array_count(const weft_array *array);
/* Gives zeroed data to an array whose type and shape are set. */
weft_status weft_array_allocate(weft_array *array, weft_error *err);
void weft_array_release(weft_array *array);

/* A source is "file.npy" or "file.h5:/dataset". Checks, from its header alone, that it is whole and can fill
 * an array of this type and shape. */
weft_status weft_array_check(const char *source, const weft_array *form, weft_error *err);
/* Allocates and fills an array whose type and shape are set. Numbers are converted from any byte order and
 * numeric type; one that an integer type cannot hold exactly is refused. */
weft_status weft_array_load(const char *source, weft_array *array, weft_error *err);

/* A complex buffer z is two real ones, named "z.re" and "z.im". */
typedef enum { WEFT_NOT_COMPLEX, WEFT_REAL_PART, WEFT_IMAGINARY_PART } weft_part;

/* The same two for one part of complex numbers: NumPy's, h5py's (r, i), or reals, whose imaginary part is 0.
 */
weft_status weft_array_check_part(const char *source, weft_part part, const weft_array *form,
                                  weft_error *err);
weft_status weft_array_load_part(const char *source, weft_part part, weft_array *array, weft_error *err);

weft_status weft_array_save_npy(const char *path, const weft_array *array, weft_error *err);

WEFT_API_END

#endif
