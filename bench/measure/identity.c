#include "bench/measure/identity.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/file.h"

weft_status weft_identify_input(const char *path, weft_identity *out, weft_error *err)
{
    char *bytes = NULL;
    size_t size = 0;
    WEFT_TRY(weft_file_read(path, (size_t)1 << 30, &bytes, &size, err));
    snprintf(out->hash, sizeof out->hash, "%016" PRIx64, (uint64_t)XXH64(bytes, size, 0));
    free(bytes);

    snprintf(out->name, sizeof out->name, "%s", basename(path));
    for (int endings = weft_path_has_suffix(path, ".json") ? 2 : 1; endings > 0; endings--) {
        char *dot = strrchr(out->name, '.');
        if (dot && dot != out->name)
            *dot = '\0';
    }
    return WEFT_OK;
}
