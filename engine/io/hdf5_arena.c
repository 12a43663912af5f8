#include "io/hdf5_arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/holder.h"

/* No path has it. */
static const char path_end[] = "//";

typedef struct {
    FILE *paths;
    bool follows_soft_links;
} listing;

static void release_held(void *holder)
{
    weft_hdf5_let_go(holder);
}

hid_t *weft_hdf5_holder(weft_arena *arena)
{
    return WEFT_HOLDER(arena, hid_t, release_held);
}

void weft_hdf5_let_go(hid_t *holder)
{
    if (!holder)
        return;
    weft_hdf5_release(*holder);
    *holder = 0;
}

static herr_t add_if_dataset(hid_t group, const char *name, const H5L_info_t *link, void *context)
{
    const listing *to = context;
    if (link->type != H5L_TYPE_HARD && !(link->type == H5L_TYPE_SOFT && to->follows_soft_links))
        return 0;
    const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (object >= 0 && H5Iget_type(object) == H5I_DATASET)
        fprintf(to->paths, "%s%s", name, path_end);
    weft_hdf5_release(object);
    return object < 0 && link->type == H5L_TYPE_HARD ? -1 : 0;
}

weft_status weft_hdf5_list_datasets(weft_arena *arena, hid_t group, bool follows_soft_links,
                                    weft_dataset_paths *paths, weft_error *err)
{
    char *text = NULL;
    size_t size = 0;
    listing to = {open_memstream(&text, &size), follows_soft_links};
    if (!to.paths)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the list of datasets");
    weft_status status = WEFT_OK;
    if (H5Lvisit(group, H5_INDEX_NAME, H5_ITER_INC, add_if_dataset, &to) < 0)
        status = weft_hdf5_fail(err, WEFT_BAD_INPUT, "cannot list the datasets");
    else if (ferror(to.paths))
        status = weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the list of datasets");
    fclose(to.paths);
    for (char *path = weft_arena_adopt(arena, text), *end; (end = strstr(path, path_end));
         path = end + strlen(path_end)) {
        *end = '\0';
        WEFT_PUSH(arena, *paths, path);
    }
    return status;
}
