#ifndef WEFT_CODEGEN_CODEGEN_H
#define WEFT_CODEGEN_CODEGEN_H

#include "plan/plan.h"

/* Fills the plan's source and constants, and gives each kernel its entry. */
void weft_generate(weft_plan *plan);

#endif
