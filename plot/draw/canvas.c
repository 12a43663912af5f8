#include "plot/draw/canvas.h"

#include <cairo-svg.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/holder.h"
#include "plot/draw/legible.h"

#define FONT "DejaVu Sans"

enum { USUAL_TEXT_SIZE = 12 };

/* A failed write stays on the stream, whose owner reports it with its cause. */
static cairo_status_t append_to_file(void *file, const unsigned char *bytes, unsigned length)
{
    fwrite(bytes, 1, length, file);
    return CAIRO_STATUS_SUCCESS;
}

static void set_source(weft_canvas *canvas, weft_colour colour, double opacity)
{
    cairo_set_source_rgba(canvas->cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0,
                          (colour & 0xff) / 255.0, opacity);
}

static void release_canvas(void *holder)
{
    weft_canvas *canvas = holder;
    cairo_destroy(canvas->cairo);
    if (canvas->shape_stream)
        fclose(canvas->shape_stream);
    free(canvas->shapes);
}

weft_canvas *weft_canvas_open(weft_arena *arena, weft_picture_format format, int width, int height)
{
    weft_canvas *canvas = WEFT_HOLDER(arena, weft_canvas, release_canvas);
    *canvas = (weft_canvas){.arena = arena, .format = format, .labels.arena = arena};
    cairo_surface_t *surface;
    if (format == WEFT_PICTURE_SVG) {
        canvas->shape_stream = open_memstream(&canvas->shapes, &canvas->shape_bytes);
        if (!canvas->shape_stream)
            longjmp(arena->out_of_memory, 1);
        surface = cairo_svg_surface_create_for_stream(append_to_file, canvas->shape_stream, width, height);
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    } else {
        surface = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width * WEFT_PLOT_DENSITY,
                                             height * WEFT_PLOT_DENSITY);
        cairo_surface_set_device_scale(surface, WEFT_PLOT_DENSITY, WEFT_PLOT_DENSITY);
    }
    cairo_t *cairo = canvas->cairo = cairo_create(surface);
    cairo_surface_destroy(surface);

    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
    cairo_set_font_options(cairo, options);
    cairo_font_options_destroy(options);
    cairo_select_font_face(cairo, FONT, CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    set_source(canvas, WEFT_COLOUR_PAPER, 1);
    cairo_paint(cairo);
    return canvas;
}

/* Within a page an XML declaration is wrong, so it is left out; and the ids that cairo counts afresh for each
 * picture would clash, so they start with the picture's place in the file. */
static void write_svg(const weft_canvas *canvas, FILE *to)
{
    const char *start = strstr(canvas->shapes, "<svg");
    const char *end = strstr(start, "</svg>");
    const long place = ftell(to);
    static const char *const before_ids[] = {" id=\"", "href=\"#", "url(#"};
    for (const char *at = start; at < end; at++) {
        putc(*at, to);
        for (size_t i = 0; (*at == '"' || *at == '#') && i < WEFT_COUNT(before_ids); i++) {
            const ptrdiff_t length = (ptrdiff_t)strlen(before_ids[i]);
            if (at + 1 - start >= length && memcmp(at + 1 - length, before_ids[i], (size_t)length) == 0)
                fprintf(to, "at%ld-", place);
        }
    }
    fprintf(to, "<g font-family=\"" FONT ", Verdana, sans-serif\">\n%s</g>\n</svg>\n",
            weft_text_string(&canvas->labels));
}

cairo_status_t weft_canvas_write(weft_canvas *canvas, FILE *to)
{
    cairo_surface_t *surface = cairo_get_target(canvas->cairo);
    cairo_status_t status = cairo_status(canvas->cairo);
    if (status == CAIRO_STATUS_SUCCESS && canvas->format == WEFT_PICTURE_PNG) {
        status = cairo_surface_write_to_png_stream(surface, append_to_file, to);
    } else if (status == CAIRO_STATUS_SUCCESS) {
        cairo_surface_finish(surface);
        status = fflush(canvas->shape_stream) != 0 || ferror(canvas->shape_stream)
                     ? CAIRO_STATUS_NO_MEMORY
                     : cairo_surface_status(surface);
        if (status == CAIRO_STATUS_SUCCESS)
            write_svg(canvas, to);
    }
    return status;
}

void weft_canvas_tint(weft_canvas *canvas, weft_colour colour)
{
    set_source(canvas, colour, 0.25);
    cairo_fill(canvas->cairo);
}

void weft_canvas_stroke(weft_canvas *canvas, weft_colour colour, double width)
{
    set_source(canvas, colour, 1);
    cairo_set_line_width(canvas->cairo, width);
    cairo_stroke(canvas->cairo);
}

void weft_canvas_line(weft_canvas *canvas, weft_plot_point from, weft_plot_point to, weft_colour colour,
                      double width)
{
    cairo_move_to(canvas->cairo, from.x, from.y);
    cairo_line_to(canvas->cairo, to.x, to.y);
    weft_canvas_stroke(canvas, colour, width);
}

void weft_canvas_raster(weft_canvas *canvas, weft_rectangle box, weft_colour *pixels)
{
    const int width = (int)box.width * WEFT_PLOT_DENSITY, height = (int)box.height * WEFT_PLOT_DENSITY;
    cairo_surface_t *image = cairo_image_surface_create_for_data((unsigned char *)pixels, CAIRO_FORMAT_RGB24,
                                                                 width, height, width * (int)sizeof *pixels);
    cairo_save(canvas->cairo);
    cairo_translate(canvas->cairo, box.left, box.top);
    cairo_scale(canvas->cairo, 1.0 / WEFT_PLOT_DENSITY, 1.0 / WEFT_PLOT_DENSITY);
    cairo_set_source_surface(canvas->cairo, image, 0, 0);
    cairo_paint(canvas->cairo);
    cairo_restore(canvas->cairo);
    cairo_surface_destroy(image);
}

static double measure(weft_canvas *canvas, const char *legible_text, double size)
{
    cairo_text_extents_t extents;
    cairo_set_font_size(canvas->cairo, size);
    cairo_text_extents(canvas->cairo, legible_text, &extents);
    return extents.x_advance;
}

double weft_canvas_text_width(weft_canvas *canvas, const char *text)
{
    return measure(canvas, weft_legible(canvas->arena, text), USUAL_TEXT_SIZE);
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Long names tend to differ at their ends, so both stay. */
static const char *shorten(weft_canvas *canvas, const char *text, double size, double widest)
{
    const size_t length = strlen(text);
    const char *shortened = text;
    for (size_t kept = WEFT_MIN(length / 2, 100); kept > 0 && measure(canvas, shortened, size) > widest;
         kept--) {
        size_t head = kept, tail = length - kept;
        while (continues_character(text[head]))
            head--;
        while (continues_character(text[tail]))
            tail++;
        shortened = weft_arena_format(canvas->arena, "%.*s…%s", (int)head, text, text + tail);
    }
    return shortened;
}

void weft_canvas_text(weft_canvas *canvas, weft_plot_point at, const char *text, weft_lettering lettering)
{
    const double size = lettering.size > 0 ? lettering.size : USUAL_TEXT_SIZE, baseline = 0.36 * size;
    const weft_colour colour = lettering.colour ? lettering.colour : WEFT_COLOUR_INK;
    text = weft_legible(canvas->arena, text);
    if (lettering.widest > 0)
        text = shorten(canvas, text, size, lettering.widest);

    if (canvas->format == WEFT_PICTURE_SVG) {
        static const char *const anchors[] = {"start", "middle", "end"};
        weft_text_add(&canvas->labels, "<text x=\"%.2f\" y=\"%.2f\" dy=\"%.2f\"", at.x, at.y, baseline);
        if (lettering.is_upright)
            weft_text_add(&canvas->labels, " transform=\"rotate(-90 %.2f %.2f)\"", at.x, at.y);
        weft_text_add(&canvas->labels, " font-size=\"%g\" text-anchor=\"%s\" fill=\"#%06x\">%s</text>\n",
                      size, anchors[lettering.alignment], colour, weft_legible_markup(canvas->arena, text));
        return;
    }
    const double width = measure(canvas, text, size);
    cairo_save(canvas->cairo);
    cairo_translate(canvas->cairo, at.x, at.y);
    cairo_rotate(canvas->cairo, lettering.is_upright ? -M_PI / 2 : 0);
    cairo_move_to(canvas->cairo, -width * lettering.alignment / 2, baseline);
    set_source(canvas, colour, 1);
    cairo_show_text(canvas->cairo, text);
    cairo_new_path(canvas->cairo);
    cairo_restore(canvas->cairo);
}
