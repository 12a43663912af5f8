/* The parts of an "fft" node. It is cut into passes, each over some of its axes from one buffer to another.
 */
#ifndef WEFT_FFT_TRANSFORM_H
#define WEFT_FFT_TRANSFORM_H

#include "stages/builder.h"
#include "weft/stage.h"

typedef struct {
    weft_named_buffer in, out; /* one of them may be real, and the last of the axes is then the halved one */
    int count;
    int axes[WEFT_MAX_RANK];
    bool is_forward;
    double scale;
} weft_fft_pass;

typedef struct weft_fft_backend weft_fft_backend;

typedef struct {
    weft_builder builder;
    const weft_expansion *expansion;
    const weft_fft_backend *backend;
    weft_type real;
    int temporaries;
} weft_fft_writer;

struct weft_fft_backend {
    int most_axes; /* in one pass */
    int64_t longest, largest_prime;
    void (*add_pass)(weft_fft_writer *writer, const weft_fft_pass *pass);
    const char *stage; /* that does the work */
};

/* transform.c */

weft_status weft_fft_expand(const weft_expansion *expansion, const weft_fft_backend *backend);
extern const weft_port weft_fft_ports[];
extern const weft_param weft_fft_keys[];
/* Any lengths, over any number of axes. */
void weft_fft_add_transform(weft_fft_writer *writer, const weft_fft_pass *whole);
int64_t weft_fft_length(const weft_fft_pass *pass, int axis);
weft_named_buffer weft_fft_temporary(weft_fft_writer *writer, weft_array form, bool is_complex);
const char *weft_fft_node_name(weft_fft_writer *writer, const char *what);

/* line.c */

extern const weft_fft_backend weft_fft_native;

/* copies.c: expressions for the maps around a transform that needs its own layout. */

/* "name[a, b, ...]" */
const char *weft_fft_cell(weft_fft_writer *writer, const weft_named_buffer *buffer,
                          const char *const *indices);
/* The input at a position of the whole transform, with the modes that the buffer leaves out. */
const char *weft_fft_input_at(weft_fft_writer *writer, const weft_fft_pass *pass,
                              const char *const *position);
/* The positions in the whole transform of the output's cell (i, j, k, l). */
void weft_fft_output_position(weft_fft_writer *writer, const weft_fft_pass *pass, const char **position);
/* Adds the map that scales a value into the pass's output. */
void weft_fft_add_output(weft_fft_writer *writer, const weft_fft_pass *pass, const char *value);

/* long_lines.c */

/* One axis that the back end cannot take, as transforms that it can. */
void weft_fft_add_long_pass(weft_fft_writer *writer, const weft_fft_pass *pass);

#endif
