/* Files that hold hours of work, and that a slip of the hand must not replace. */
#ifndef WEFT_CLI_STORED_DATA_H
#define WEFT_CLI_STORED_DATA_H

#include "weft/status.h"

/* Refuses the path for the text that `writer` makes, if a result, a checkpoint or a history is there. */
weft_status weft_cli_stored_data_spare(const char *path, const char *writer, weft_error *err);

#endif
