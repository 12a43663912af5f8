/* The states of library stages. A context keeps them, since a library may take seconds to plan. */
#ifndef WEFT_RUNTIME_LIBRARIES_H
#define WEFT_RUNTIME_LIBRARIES_H

#include "runtime/run.h"

weft_status weft_library_prepare(weft_context *context, const weft_node *node, weft_error *err);
/* The node must have been prepared. */
void weft_library_launch(weft_runner *run, const weft_node *node, int queue);
void weft_libraries_release(weft_context *context);

#endif
