/* What the files that read lists and their nodes share. */
#ifndef WEFT_GRAPH_WALK_LOADER_H
#define WEFT_GRAPH_WALK_LOADER_H

#include "graph/loader.h"
#include "graph/walk.h"

#define WEFT_LIST_BODY_KEYS "stage", "source", "entry", "include", "ports", "params", "where", "failures"

/* load_records.c */

/* Reads "records" and "lists". */
weft_status weft_load_item_lists(weft_loader *loader, const weft_json *root);
/* NULL if the value is no list's name. */
weft_item_list *weft_item_list_named(const weft_loader *loader, const weft_json *at);
weft_status weft_find_item_list(const weft_loader *loader, const weft_json *at, weft_item_list **out);

/* load_walk.c */

weft_status weft_load_list_body(weft_loader *loader, weft_node *node, const weft_json *json);
weft_status weft_load_drain(weft_loader *loader, weft_node *node, const weft_json *json);
weft_status weft_load_resize(weft_loader *loader, weft_node *node, const weft_json *json);
weft_status weft_load_sort(weft_loader *loader, weft_node *node, const weft_json *json);

/* saved_lists.c */

/* Call it once all nodes are read. */
weft_status weft_finish_item_lists(weft_loader *loader, weft_nodes *nodes);

/* walk_ports.c */

weft_walk *weft_walk_create(weft_loader *loader, weft_node *node, weft_walk_kind kind, weft_item_list *list);
/* The number of a new message for a failed run. */
int weft_walk_add_fault(weft_loader *loader, const char *place, const char *message);
/* `scope` has the condition under which the port is used. */
weft_status weft_load_walk_port(weft_scope *scope, weft_node *node, const weft_json *at,
                                weft_walk_port *port);
/* An expression of params and loop indices, or one cell of an integer buffer. */
weft_status weft_load_walk_count(weft_loader *loader, weft_node *node, const weft_json *at);
/* Refuses ports through which one item could see what another has done. */
weft_status weft_check_walk_ports(const weft_loader *loader, const weft_node *node);

/* walk_body.c */

/* Reads "include", "source" and "entry", once the body has its ports, params and failures. */
weft_status weft_read_walk_body(weft_scope *scope, const weft_node *node, const weft_json *json,
                                weft_walk_body *body);

#endif
