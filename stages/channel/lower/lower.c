#include "stages/channel/lower/lower.h"

const char *weft_channel_field_name(channel_graph *graph, int field)
{
    return field < 3 ? TEXT("%c", "uvw"[field]) : TEXT("phi%d", field - 2);
}

void weft_channel_add_spectrum(channel_graph *graph, const char *name)
{
    weft_builder_complex_buffer(BUILDER, name, weft_channel_field_form(graph->model, graph->real));
}

void weft_channel_add_number(channel_graph *graph, const char *name)
{
    weft_builder_buffer(BUILDER, name, (weft_array){.type = WEFT_F64});
}

void weft_channel_bind_complex(channel_graph *graph, json_t *node, const char *port, const char *buffer,
                               const char *view)
{
    weft_builder_define(BUILDER, node, "buffers", TEXT("%s_re", port), TEXT("%s.re%s", buffer, view));
    weft_builder_define(BUILDER, node, "buffers", TEXT("%s_im", port), TEXT("%s.im%s", buffer, view));
}

json_t *weft_channel_when(channel_graph *graph, json_t *node, const char *condition)
{
    weft_builder_set_text(BUILDER, node, "when", condition);
    return node;
}
