/* The one list of built-in stages, in the order in which `weft stages` shows them. */
#include "stages/case.h"

const weft_stage *const weft_builtin_stages[] = {
    NULL,
};
