/* The results of a transport case. */
#include "plot/read/results.h"

weft_status weft_find_transport_results(weft_results *results, weft_error *err)
{
    (void)results;
    (void)err;
    return WEFT_OK;
}
