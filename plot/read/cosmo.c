/* The results of a cosmo case. */
#include "plot/read/results.h"

weft_status weft_find_cosmo_results(weft_results *results, weft_error *err)
{
    (void)results;
    (void)err;
    return WEFT_OK;
}
