/* What the files that turn a document into a graph share. */
#ifndef WEFT_GRAPH_LOADER_H
#define WEFT_GRAPH_LOADER_H

#include "graph/region.h"

enum {
    WEFT_MAX_NODES = 1000000,
    WEFT_MAX_SOURCE_BYTES = 16 << 20,
};

typedef struct {
    const weft_node *node;    /* has only its place and its condition */
    const weft_json *guarded; /* the JSON that holds that condition */
} weft_composite;

typedef struct weft_loader {
    weft_graph *graph;
    weft_arena *arena;
    const weft_document *document;
    const weft_stage *const *stages;
    weft_error *err;
    weft_names param_names, buffer_names, list_names;
    weft_names complex_names; /* each gives its real part, which the imaginary one follows */
    weft_ints is_written;     /* by buffer */
    const weft_node *loops[WEFT_MAX_LOOP_DEPTH]; /* around the node that is being read */
    int depth;
    int open_expansions;
    weft_nodes *preceding; /* the list that the node which is being read will join */
    WEFT_LIST(const weft_list *) lists;
    const weft_composite *composite; /* whose parts are being read, or NULL */
    int64_t proof_steps;             /* spent so far, on the whole graph */
} weft_loader;

typedef struct {
    const char *name;
    const weft_expr *value;
} weft_local;

/* What an expression may name. Params and the loops' indices always count. */
typedef struct {
    weft_loader *loader;
    weft_node *node; /* whose pool, box and `when` apply */
    int rank;        /* how many of i, j, k, l exist */
    bool may_read;
    const char *role; /* "a shape", for messages about what it may not use */
    WEFT_LIST(weft_local) locals;
    weft_names local_names;
    bool takes_complex; /* as the value of a whole expression */
} weft_scope;

typedef struct {
    int buffer;
    const weft_expr *indices[WEFT_MAX_RANK];
} weft_target;

/* parse.c */

/* A JSON number, or a string that holds an expression. Each index in it is proved to stay in its buffer. */
weft_status weft_parse(weft_scope *scope, const weft_json *at, const weft_expr **out);
weft_status weft_parse_text(weft_scope *scope, const char *text, const char *place, const weft_expr **out);
/* The host evaluates a shared term anew wherever it is used, so a short text could take it for ever. */
weft_status weft_check_host_expr(const weft_loader *loader, const char *place, const weft_expr *expr);
/* "u" or "u[i, t]" as something to write. */
weft_status weft_parse_target(weft_scope *scope, const weft_json *at, weft_target *out);
weft_status weft_parse_target_text(weft_scope *scope, const char *text, const char *place, weft_target *out);
/* The same, or with a ":", which leaves an index NULL. */
weft_status weft_parse_view(weft_scope *scope, const weft_json *at, weft_target *out);
/* The first buffer that an expression names, or -1. */
int weft_first_buffer_in(const weft_loader *loader, const char *text);
size_t weft_name_length(const char *text);

/* names.c */

/* Refuses a name that is malformed. */
weft_status weft_check_identifier(const weft_loader *loader, const weft_json *at, const char *name);
/* The same, and one that already means something. */
weft_status weft_check_new_name(const weft_scope *scope, const weft_json *at, const char *name);
weft_status weft_find_buffer(const weft_loader *loader, const weft_json *at, const char *name, int *out);
/* The same, or the real part of a complex buffer. */
weft_status weft_find_any_buffer(const weft_loader *loader, const weft_json *at, const char *name, int *out,
                                 bool *is_complex);
/* The function with this name, or WEFT_OP_COUNT. */
weft_op weft_find_function(const char *name);
void weft_add_local(weft_scope *scope, weft_local local);
/* NULL unless the name is a local, a loop index, a param, pi or an axis of the scope. */
const weft_expr *weft_find_value(weft_scope *scope, const char *name);
/* ` (did you mean "temp"?)`, or "". */
const char *weft_suggest_name(const weft_scope *scope, const char *name, bool is_function);
const char *weft_place(const weft_loader *loader, const weft_json *at);
/* Reads a file that the document names. */
weft_status weft_load_source(const weft_loader *loader, const weft_json *at, const char **name,
                             const char **text);

/* prove.c */

/* Proves that an expression without reads is whole and within least to greatest wherever the scope's node
 * runs. On failure *why is like "is 45 at i = 44". */
bool weft_prove(weft_scope *scope, const weft_expr *expr, double least, double greatest, const char **why);
/* Parses and proves an expression of params and loop indices, and gives it as an integer. */
weft_status weft_parse_whole(weft_loader *loader, weft_node *node, const weft_json *at, const char *role,
                             double least, double greatest, const weft_expr **out);

/* load.c */

weft_status weft_load_buffers(weft_loader *loader, const weft_json *at);

/* expansion.c */

typedef weft_status weft_expander(const weft_expansion *expansion);

weft_status weft_check_composite_keys(const weft_loader *loader, const weft_json *json,
                                      const weft_stage *stage);
weft_status weft_load_expansion(weft_loader *loader, const weft_json *json, const char *name,
                                weft_expander *expand, weft_nodes *into);

/* complex_nodes.c */

/* NULL if the node can be read as it stands. */
weft_expander *weft_complex_expander(const weft_loader *loader, json_t *node);

/* load_node.c */

weft_node *weft_node_create(weft_loader *loader, weft_node_kind kind, const weft_json *at);
weft_status weft_load_when(weft_loader *loader, weft_node *node, const weft_json *at, weft_nodes *into);
/* Whether the engine itself gives a meaning to this "stage". */
bool weft_is_node_form(const char *stage);
/* Refuses too many before any is read. */
weft_status weft_check_node_count(const weft_loader *loader, const weft_json *nodes);
weft_status weft_load_node(weft_loader *loader, const weft_json *json, weft_nodes *into);
weft_status weft_load_nodes(weft_loader *loader, const weft_json *at, weft_nodes *into);

/* load_outputs.c */

weft_status weft_load_write(weft_loader *loader, weft_node *node, const weft_json *json);
weft_status weft_load_outputs(weft_loader *loader, const weft_json *at);

/* load_messages.c */

weft_status weft_load_print(weft_loader *loader, weft_node *node, const weft_json *json);
weft_status weft_load_progress(weft_loader *loader, weft_node *node, const weft_json *json);
weft_status weft_load_assert_with_values(weft_loader *loader, weft_node *node, const weft_json *json);

/* load_session.c */

/* `session` may be NULL. */
weft_status weft_load_top_level(weft_loader *loader, const weft_json *nodes,
                                const struct weft_session_options *session);

/* deliveries.c */

void weft_delivery_create(weft_loader *loader, weft_node *node, bool keeps_order);
/* A buffer of the engine's, named by its place. */
int weft_add_scalar(weft_loader *loader, const weft_json *at, weft_type type);
/* A node that runs whenever `user` does, and stores scalars for it. */
weft_status weft_setter_create(weft_loader *loader, const weft_node *user, const weft_json *users_json,
                               const weft_json *at, weft_node **out);
/* Puts the setter before its user, which then reads all that it stores. */
void weft_setter_finish(weft_loader *loader, weft_node *setter, weft_node *user);
/* Once all nodes are read. */
void weft_order_deliveries(weft_loader *loader);

/* load_grid.c */

/* Reads "box"; without one the node covers `fallback`, which may be NULL if it has none. */
weft_status weft_load_box(weft_loader *loader, weft_node *node, const weft_json *json,
                          const weft_array *fallback);
void weft_add_store(weft_loader *loader, weft_node *node, const weft_target *target, const weft_expr *value);
/* Refuses the latest store if two cells would race for one place, or two stores. */
weft_status weft_check_store(const weft_loader *loader, const weft_node *node, const weft_json *at);
weft_type weft_real_of_accesses(const weft_graph *graph, const weft_node *node);
/* Derives the node's reads and its real type from its expressions. */
void weft_finish_grid_node(weft_loader *loader, weft_node *node);
weft_status weft_load_map(weft_loader *loader, weft_node *node, const weft_json *json);
/* Reads a reduce's box and "of". */
weft_status weft_load_reduced_value(weft_loader *loader, weft_node *node, const weft_json *json,
                                    bool takes_complex, const weft_expr **out);
weft_status weft_load_reduce(weft_loader *loader, weft_node *node, const weft_json *json);
weft_status weft_load_assert(weft_loader *loader, weft_node *node, const weft_json *json);

/* lists.c */

/* Reads "at", in place of a box. */
weft_status weft_load_list(weft_loader *loader, weft_node *node, const weft_json *json);
bool weft_is_item(const weft_expr *index);
/* Once all nodes are read: finds how far each access to items' state reaches. */
weft_status weft_locate_items(weft_loader *loader);

/* load_kernel.c */

weft_status weft_load_kernel(weft_loader *loader, weft_node *node, const weft_json *json);

/* load_library.c */

weft_status weft_load_library(weft_loader *loader, weft_node *node, const weft_json *json,
                              const weft_stage *stage);

/* load_stage.c */

/* Makes the stage's params, as given under "params", the scope's locals. */
weft_status weft_bind_params(weft_scope *params, const weft_stage *stage, const weft_json *given);

weft_status weft_load_stage(weft_loader *loader, weft_node *node, const weft_json *json,
                            const weft_stage *stage);
weft_status weft_load_body(weft_loader *loader, weft_node *node, const weft_json *json);

/* body.c */

typedef struct {
    const weft_port *port;
    const weft_expr *value; /* for a port that reads */
    int store;              /* for one that writes */
    const char *place;
    int view; /* among those of a line or item body, or -1 */
} weft_binding;

/* Turns the stage's text into the node's body. The scope's locals are the stage's params. */
weft_status weft_read_body(weft_scope *params, const weft_stage *stage, const weft_binding *bindings,
                           int binding_count, weft_body *body);

/* body_reader.c, views.c and view_body.c: line and item bodies. */

weft_body_kind weft_body_kind_of(weft_arena *arena, const weft_stage *stage);
/* The box that a node takes from a view of this buffer. */
weft_array weft_view_box(const char *text, const weft_array *form);
weft_status weft_bind_view(weft_scope *scope, const weft_json *at, weft_body *body, weft_binding *binding);
weft_status weft_read_view_body(weft_scope *params, const weft_stage *stage, const weft_binding *bindings,
                                int binding_count, weft_body *body);
/* Once the node has all its accesses. */
weft_status weft_finish_views(const weft_loader *loader, const weft_node *node, weft_body *body);

#endif
