/* GSL aborts when it cannot allocate, unless its handler of errors is off. That belongs to the whole process,
 * so it is off only between these two calls, and for one thread of weft's at a time. */
#ifndef WEFT_STAGES_GSL_ERRORS_H
#define WEFT_STAGES_GSL_ERRORS_H

void weft_gsl_suspend_handler(void);
void weft_gsl_restore_handler(void);

#endif
