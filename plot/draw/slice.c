/* A plane of cells in colour, with its colour bar or its legend. */
#include <math.h>

#include "plot/draw/panels.h"

enum {
    BAR_GAP = 16,
    BAR_WIDTH = 16,
    USUAL_AXIS_WIDTH = 90,
    LEGEND_WIDTH = 170,
    LEGEND_ROW = 18,
    SWATCH = 12
};

typedef struct {
    weft_scale scale;
    bool is_diverging;
    int category_count;
    double usual; /* the mean, from which a block's more striking extreme is the farther */
} colouring;

static colouring choose_colouring(weft_arena *arena, const weft_panel *panel)
{
    const weft_slice *slice = &panel->slice;
    weft_span span = {0};
    long double sum = 0;
    int summed = 0;
    for (int i = 0; i < slice->block_count[0] * slice->block_count[1]; i++) {
        const weft_slice_block block = slice->blocks[i];
        weft_span_include(&span, &panel->value, block.least);
        weft_span_include(&span, &panel->value, block.greatest);
        if (isfinite(block.least) && isfinite(block.greatest)) {
            sum += (long double)block.least + block.greatest;
            summed += 2;
        }
    }
    colouring colours = {.category_count = panel->categories.count,
                         .usual = summed ? (double)(sum / summed) : 0};
    /* A slight undershoot does not make data signed. */
    const double reach = fmax(-span.low, span.high);
    if (panel->value.has_range) {
        colours.is_diverging = panel->value.low == -panel->value.high;
    } else if (!panel->value.is_log &&
               (panel->value.is_signed || fmin(-span.low, span.high) > reach / 1000)) {
        colours.is_diverging = true;
        span = (weft_span){true, -reach, reach};
    }
    colours.scale = weft_scale_fit(arena, &panel->value, span, 0, slice->size[1] > 250 ? 9 : 5);
    return colours;
}

/* -1 for none. */
static int category_of(weft_slice_block block, int count)
{
    return block.least >= 0 && block.least < count ? (int)block.least : -1;
}

static weft_colour colour_of_block(const colouring *colours, weft_slice_block block)
{
    if (colours->category_count) {
        const int category = category_of(block, colours->category_count);
        return category < 0 ? WEFT_COLOUR_MISSING : weft_colour_of_category(category);
    }
    const double value =
        block.greatest - colours->usual > colours->usual - block.least ? block.greatest : block.least;
    return weft_colour_of_share(weft_scale_share(&colours->scale, value), colours->is_diverging);
}

static void draw_cells(weft_canvas *canvas, weft_rectangle box, const weft_slice *slice,
                       const colouring *colours)
{
    const int columns = slice->block_count[0], rows = slice->block_count[1];
    weft_colour *of_block = WEFT_NEW(canvas->arena, weft_colour, columns * rows);
    for (int i = 0; i < columns * rows; i++)
        of_block[i] = colour_of_block(colours, slice->blocks[i]);

    const int width = slice->size[0] * WEFT_PLOT_DENSITY, height = slice->size[1] * WEFT_PLOT_DENSITY;
    weft_colour *pixels = WEFT_NEW(canvas->arena, weft_colour, width * height);
    for (int y = 0; y < height; y++) {
        const weft_colour *row = of_block + (height - 1 - y) * rows / height * columns;
        for (int x = 0; x < width; x++)
            pixels[y * width + x] = row[x * columns / width];
    }
    weft_canvas_raster(canvas, box, pixels);
    weft_draw_outline(canvas, box);
}

static void draw_bar(weft_canvas *canvas, weft_rectangle box, const colouring *colours)
{
    const int width = BAR_WIDTH * WEFT_PLOT_DENSITY, height = (int)box.height * WEFT_PLOT_DENSITY;
    weft_colour *pixels = WEFT_NEW(canvas->arena, weft_colour, width * height);
    for (int y = 0; y < height; y++) {
        const weft_colour colour = weft_colour_of_share(1 - (y + 0.5) / height, colours->is_diverging);
        for (int x = 0; x < width; x++)
            pixels[y * width + x] = colour;
    }
    weft_canvas_raster(canvas, box, pixels);
    weft_draw_outline(canvas, box);
    weft_draw_axis(canvas, box, &colours->scale, WEFT_SIDE_RIGHT);
}

/* The categories that the slice has, as many as fit beside it. */
static void draw_legend(weft_canvas *canvas, weft_rectangle box, const weft_panel *panel)
{
    const weft_slice *slice = &panel->slice;
    bool *is_present = WEFT_NEW(canvas->arena, bool, panel->categories.count);
    int left = 0;
    for (int i = 0; i < slice->block_count[0] * slice->block_count[1]; i++) {
        const int category = category_of(slice->blocks[i], panel->categories.count);
        if (category >= 0 && !is_present[category]) {
            is_present[category] = true;
            left++;
        }
    }
    weft_plot_point at = {box.left, box.top + SWATCH / 2.0};
    weft_canvas_text(canvas, at, panel->value.name, (weft_lettering){.size = 13, .widest = box.width});
    for (int category = 0, rows = (int)box.height / LEGEND_ROW; left > 0; category++) {
        if (!is_present[category])
            continue;
        at.y += LEGEND_ROW;
        if (--rows == 0 && left > 1) {
            weft_canvas_text(canvas, at, weft_arena_format(canvas->arena, "and %d more", left),
                             (weft_lettering){.colour = WEFT_COLOUR_FAINT_INK});
            return;
        }
        left--;
        weft_canvas_line(canvas, at, (weft_plot_point){at.x + SWATCH, at.y},
                         weft_colour_of_category(category), SWATCH);
        weft_canvas_text(canvas, (weft_plot_point){at.x + LEGEND_ROW, at.y},
                         panel->categories.names[category],
                         (weft_lettering){.widest = box.width - LEGEND_ROW});
    }
}

/* A cell's index is at its middle. */
static weft_scale fit_cells(weft_arena *arena, const weft_panel *panel, int axis)
{
    const weft_slice *slice = &panel->slice;
    const double low = (double)slice->first[axis] - 0.5;
    weft_span span = {true, low, low + (double)slice->cells[axis]};
    if (slice->edges[axis])
        span = (weft_span){true, slice->edges[axis][0], slice->edges[axis][slice->cells[axis]]};
    return weft_scale_fit(arena, axis == 0 ? &panel->x : &panel->y, span, 0, slice->size[axis] / 70 + 3);
}

void weft_draw_slice(weft_canvas *canvas, const weft_panel *panel, weft_rectangle room)
{
    const weft_slice *slice = &panel->slice;
    const colouring colours = choose_colouring(canvas->arena, panel);
    const weft_scale x = fit_cells(canvas->arena, panel, 0), y = fit_cells(canvas->arena, panel, 1);
    const double before = weft_axis_width(canvas, &y);
    /* The least width lines up slices whose bars have other labels. */
    const double after =
        BAR_GAP + (colours.category_count
                       ? LEGEND_WIDTH
                       : BAR_WIDTH + fmax(USUAL_AXIS_WIDTH, weft_axis_width(canvas, &colours.scale)));
    const weft_rectangle box = {before + floor(fmax(0, room.width - before - slice->size[0] - after) / 2),
                                room.top + WEFT_ROOM_ABOVE_PLOT, slice->size[0], slice->size[1]};
    draw_cells(canvas, box, slice, &colours);
    weft_draw_axis(canvas, box, &x, WEFT_SIDE_BOTTOM);
    weft_draw_axis(canvas, box, &y, WEFT_SIDE_LEFT);
    const double beside = box.left + box.width + BAR_GAP;
    if (colours.category_count)
        draw_legend(canvas, (weft_rectangle){beside, box.top, LEGEND_WIDTH, box.height}, panel);
    else
        draw_bar(canvas, (weft_rectangle){beside, box.top, BAR_WIDTH, box.height}, &colours);
}
