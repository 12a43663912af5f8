#include "cli/stored_data.h"

#include <string.h>

#include "base/file.h"

weft_status weft_cli_stored_data_spare(const char *path, const char *writer, weft_error *err)
{
    static const struct {
        const char *start, *name;
    } kinds[] = {
        {"\211HDF\r\n", "an HDF5 file"}, {"WEFTCKPT", "a checkpoint"}, {"SQLite format 3", "a database"}};
    char start[16] = "";
    FILE *file = NULL;
    size_t size;
    if (weft_file_open(path, &file, &size, err) != WEFT_OK)
        return WEFT_OK;
    size = fread(start, 1, sizeof start, file);
    fclose(file);
    for (size_t n = 0; n < WEFT_COUNT(kinds); n++)
        if (size == sizeof start && memcmp(start, kinds[n].start, strlen(kinds[n].start)) == 0)
            return weft_fail(err, WEFT_BAD_INPUT, "%s: is %s, and %s would replace it; name another file",
                             path, kinds[n].name, writer);
    return WEFT_OK;
}
