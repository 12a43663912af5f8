/* The results in a folder, each with a way to turn it into a figure. */
#ifndef WEFT_PLOT_READ_RESULTS_H
#define WEFT_PLOT_READ_RESULTS_H

#include "plot/figure.h"
#include "weft/json.h"

enum { WEFT_MOST_CUTS = 8 };

/* The part of a result that the user asked for. Zeros ask for the usual one. */
typedef struct {
    const char *axes[WEFT_MOST_CUTS]; /* to hold fixed */
    int axis_count;
    int64_t indices[WEFT_MOST_CUTS]; /* at which they are held */
    int index_count;
    bool has_frame;
    int64_t frame; /* from the end if negative */
} weft_view;

typedef struct weft_plot_result weft_plot_result;
struct weft_plot_result {
    const char *name;
    const char *path;
    const char *dataset; /* NULL unless the result is one of many in its file */
    const void *details; /* for `read` */
    /* Adds panels. The caller puts the file's name in front of a message. */
    weft_status (*read)(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                        weft_error *err);
    bool is_scalar;
    bool is_repeat; /* another result shows it better, or none can, so it is drawn only when named */
};

typedef WEFT_LIST(weft_plot_result) weft_plot_result_list;

typedef struct {
    weft_arena *arena;
    const char *folder;
    WEFT_LIST(const char *) files; /* their names, in order */
    json_t *record;                /* run.json, or NULL */
    weft_plot_result_list list;
} weft_results;

/* The caller releases *out also on failure. */
weft_status weft_results_find(weft_arena *arena, const char *folder, weft_results *out, weft_error *err);
void weft_results_release(weft_results *results);
/* The result of this name or file name, or else all whose names continue it after a '_' or a '/'. NULL
 * selects all but the repeats. */
weft_status weft_results_select(const weft_results *results, const char *name, weft_plot_result_list *out,
                                weft_error *err);
weft_status weft_plot_result_read(const weft_plot_result *result, const weft_view *view, weft_figure *figure,
                                  weft_error *err);

/* For readers: checks the frame asked for, and gives the last if there is none. */
weft_status weft_view_frame(const weft_view *view, int64_t count, int64_t *out, weft_error *err);

/* For readers of curves: refuses --axis and --index, and --frame unless the result has frames. */
weft_status weft_view_of_curves(const weft_view *view, bool has_frames, weft_error *err);

/* For finders: the result that is this dataset of result.h5, or NULL. The next push may move it. */
weft_plot_result *weft_results_dataset(const weft_results *results, const char *dataset);
/* Marks every dataset whose name has this start. */
void weft_results_mark_repeats(weft_results *results, const char *start);

/* The finders, in the order in which they are called. A domain's may mark earlier results as repeats. */
weft_status weft_find_datasets(weft_results *results, weft_error *err);
weft_status weft_find_fdtd_files(weft_results *results, weft_error *err);
weft_status weft_find_cosmo_results(weft_results *results, weft_error *err);
weft_status weft_find_transport_results(weft_results *results, weft_error *err);
weft_status weft_find_channel_results(weft_results *results, weft_error *err);
weft_status weft_find_integrals_results(weft_results *results, weft_error *err);

#endif
