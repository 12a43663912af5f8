/* A first program: makes a graph from text, sets its params, and runs it several times on an array of its
 * own.
 *
 *     cc smooth.c $(pkg-config --cflags --libs weft) -lm && ./a.out */
#include <math.h>
#include <stdlib.h>

#include <weft/session.h>

enum { CELLS = 64 };

static const char graph[] =
    "{\"weft\": 1, \"params\": {\"n\": 8, \"steps\": 1},"
    " \"buffers\": {\"u\": {\"type\": \"f32\", \"shape\": [\"n\"]}},"
    " \"nodes\": [{\"repeat\": \"steps\", \"nodes\": ["
    "   {\"stage\": \"map\", \"set\": {\"u\": \"(u[(i-1) % n] + 2*u + u[(i+1) % n]) / 4\"}}]}],"
    " \"outputs\": [\"u\"]}";

static weft_status smooth(weft_session *session, weft_error *err)
{
    float u[CELLS];
    for (int i = 0; i < CELLS; i++)
        u[i] = (float)cos(2 * acos(-1) * i / CELLS);
    WEFT_TRY(weft_session_write(session, "u", u, sizeof u, err));
    for (int run = 1; run <= 3; run++) {
        WEFT_TRY(weft_session_run(session, err));
        WEFT_TRY(weft_session_read(session, "u", u, sizeof u, err));
        printf("after run %d the wave's height is %.6f\n", run, u[0]);
    }
    return WEFT_OK;
}

int main(void)
{
    const weft_session_options options = {.graph.settings = (const char *[]){"n=64", "steps=100", NULL},
                                          .buffers = (const char *[]){"u", NULL}};
    weft_error err;
    weft_device device;
    weft_document *document = NULL;
    weft_context *context = NULL;
    weft_session *session = NULL;
    weft_status status = weft_document_parse("smooth", graph, &document, &err);
    status = status ? status : weft_device_choose(NULL, false, &device, &err);
    status = status ? status : weft_context_create(&device, &context, &err);
    status = status ? status : weft_session_create(document, context, &options, &session, &err);
    status = status ? status : smooth(session, &err);
    if (status != WEFT_OK)
        fprintf(stderr, "%s\n", err.message);
    weft_session_destroy(session);
    weft_context_destroy(context);
    weft_document_destroy(document);
    return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
