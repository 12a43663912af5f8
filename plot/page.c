#include "plot/draw/legible.h"
#include "plot/plot.h"
#include "plot/read/datasets.h"

static const char style[] =
    "body { margin: 2rem; font: 15px/1.5 system-ui, sans-serif; color: #222; background: #f4f4f4; "
    "overflow-wrap: anywhere }\n"
    "h1 { font-size: 1.5rem; margin: 0 } h2 { font-size: 1.1rem } p { color: #666; margin-top: 0 }\n"
    "table { border-collapse: collapse; background: #fff; font-variant-numeric: tabular-nums }\n"
    "th, td { border: 1px solid #ddd; padding: .2rem .8rem; text-align: left; font-weight: normal }\n"
    "nav { columns: 22rem; margin-bottom: 1rem } nav a { display: block; color: #0072b2 }\n"
    "main { display: flex; flex-wrap: wrap; gap: 1rem; align-items: flex-start }\n"
    "figure { margin: 0; border: 1px solid #ddd; break-inside: avoid }\n"
    "svg { display: block; max-width: 100%; height: auto }\n";

static void write_head(const weft_results *results, FILE *to)
{
    const char *input = json_string_value(json_object_get(results->record, "input"));
    const char *device = json_string_value(json_object_get(results->record, "device"));
    const char *title = weft_legible_markup(results->arena, input ? input : results->folder);
    fprintf(to,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width\">\n"
            "<title>%s</title>\n<style>\n%s</style>\n<h1>%s</h1>\n",
            title, style, title);
    if (device)
        fprintf(to, "<p>Run on %s</p>\n", weft_legible_markup(results->arena, device));
}

static weft_status write_scalars(weft_arena *arena, weft_plot_result_list scalars, FILE *to, weft_error *err)
{
    fputs("<h2>Scalars</h2>\n<table>\n", to);
    WEFT_EACH (i, scalars) {
        const char *value = NULL;
        WEFT_TRY(weft_scalar_format(&scalars.items[i], arena, &value, err));
        fprintf(to, "<tr><th>%s</th><td>%s</td></tr>\n", weft_legible_markup(arena, scalars.items[i].name),
                value);
    }
    fputs("</table>\n", to);
    return WEFT_OK;
}

static weft_status write_pictures(weft_arena *arena, weft_plot_result_list pictures,
                                  const weft_plot_options *options, FILE *to, weft_error *err)
{
    fputs("<h2>Plots</h2>\n<nav>\n", to);
    WEFT_EACH (i, pictures)
        fprintf(to, "<a href=\"#plot%d\">%s</a>\n", i, weft_legible_markup(arena, pictures.items[i].name));
    fputs("</nav>\n<main>\n", to);
    WEFT_EACH (i, pictures) {
        fprintf(to, "<figure id=\"plot%d\">\n", i);
        WEFT_TRY(weft_plot_picture(&pictures.items[i], options, WEFT_PICTURE_SVG, to, err));
        fputs("</figure>\n", to);
    }
    fputs("</main>\n", to);
    return WEFT_OK;
}

weft_status weft_plot_page(const weft_results *results, weft_plot_result_list chosen,
                           const weft_plot_options *options, FILE *to, weft_error *err)
{
    weft_plot_result_list scalars = {0}, pictures = {0};
    WEFT_EACH (i, chosen) {
        weft_plot_result_list *list = chosen.items[i].is_scalar ? &scalars : &pictures;
        WEFT_PUSH(results->arena, *list, chosen.items[i]);
    }
    write_head(results, to);
    if (scalars.count)
        WEFT_TRY(write_scalars(results->arena, scalars, to, err));
    if (pictures.count)
        WEFT_TRY(write_pictures(results->arena, pictures, options, to, err));
    fputs("</html>\n", to);
    return WEFT_OK;
}
