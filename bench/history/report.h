/* One HTML page that needs no script and no other file, with a chart for each series. */
#ifndef WEFT_BENCH_REPORT_H
#define WEFT_BENCH_REPORT_H

#include <stdio.h>

#include "bench/history/timeline.h"

/* `timelines` has an entry for each of the series. */
void weft_report_write(const json_t *series, const weft_timeline *timelines, FILE *to);

#endif
