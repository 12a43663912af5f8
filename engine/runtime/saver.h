/* Saves checkpoints, one at a time. */
#ifndef WEFT_RUNTIME_SAVER_H
#define WEFT_RUNTIME_SAVER_H

#include "runtime/run.h"

weft_status weft_saver_create(weft_runner *run, weft_error *err);
/* Begins a checkpoint of a paused run. */
void weft_saver_begin(weft_runner *run, const weft_cursor *root);
/* Issues as many reads as memory allows. True when all are issued, and the run may go on. */
bool weft_saver_advance(weft_runner *run);
/* Whether the checkpoint that was begun is whole on the disk. */
bool weft_saver_has_saved(const weft_runner *run);
/* True also if the run has no saver. */
bool weft_saver_is_idle(const weft_runner *run);
void weft_saver_close(weft_runner *run);

#endif
