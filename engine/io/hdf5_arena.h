/* HDF5 beside an arena, whose jump for want of memory must neither lose a handle nor pass through HDF5. */
#ifndef WEFT_IO_HDF5_ARENA_H
#define WEFT_IO_HDF5_ARENA_H

#include "base/arena.h"
#include "io/hdf5_library.h"

/* A place for a handle, which goes with the arena unless weft_hdf5_let_go has released it. */
hid_t *weft_hdf5_holder(weft_arena *arena);
/* Accepts NULL. */
void weft_hdf5_let_go(hid_t *holder);

typedef WEFT_LIST(const char *) weft_dataset_paths;

/* Adds the datasets under a group, in the order of their names. Links to other files are left out. A failure
 * is bad input, and does not name the file. */
weft_status weft_hdf5_list_datasets(weft_arena *arena, hid_t group, bool follows_soft_links,
                                    weft_dataset_paths *paths, weft_error *err);

#endif
