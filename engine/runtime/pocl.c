/* pocl trusts its own cache: a cut-off file there aborts the process, and a folder that it cannot make hides
 * the device. So each process gives it an empty work folder, and only weft's checksummed entries outlive a
 * run. */
#include "runtime/pocl.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#include "base/file.h"
#include "runtime/cache.h"

enum { UNLOCKED_GRACE_SECONDS = 60 };

static const char folder_prefix[] = "weft-pocl-";

static char *work_folder;
static pid_t work_folder_owner;

static void remove_work_folder(void)
{
    if (getpid() == work_folder_owner)
        weft_folder_remove(work_folder);
}

/* A live process holds a lock on its folder, from just after making it. */
static void remove_if_abandoned(const char *path)
{
    const int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return;
    struct stat facts;
    if (fstat(folder, &facts) == 0 && time(NULL) - facts.st_mtime > UNLOCKED_GRACE_SECONDS &&
        flock(folder, LOCK_EX | LOCK_NB) == 0)
        weft_folder_remove(path);
    close(folder);
}

static void remove_abandoned_folders(const char *parent)
{
    DIR *listing = opendir(parent);
    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (strncmp(entry->d_name, folder_prefix, strlen(folder_prefix)) != 0)
            continue;
        char *path = weft_path_join(parent, entry->d_name);
        if (path)
            remove_if_abandoned(path);
        free(path);
    }
    closedir(listing);
}

/* pocl loads code from the folder, so the cache comes first: /tmp is often mounted noexec. */
static char *make_work_folder(void)
{
    /* Locks on a shared file system may not reach other machines, so each has its own parent. */
    char name[sizeof "work/" + UV_MAXHOSTNAMESIZE] = "work/", temporary[PATH_MAX] = "/tmp";
    uv_os_gethostname(name + strlen(name), &(size_t){UV_MAXHOSTNAMESIZE});
    uv_os_tmpdir(temporary, &(size_t){sizeof temporary});
    char *in_cache = weft_cache_path(name), *made = NULL;
    weft_error ignored;
    if (in_cache && weft_folder_make(in_cache, NULL, &ignored) == WEFT_OK)
        remove_abandoned_folders(in_cache);

    const char *const parents[] = {in_cache, temporary};
    for (size_t i = 0; i < WEFT_COUNT(parents) && !made; i++) {
        char pattern[PATH_MAX + sizeof folder_prefix + sizeof "/XXXXXX"];
        if (!parents[i])
            continue;
        snprintf(pattern, sizeof pattern, "%s/%sXXXXXX", parents[i], folder_prefix);
        made = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    }
    free(in_cache);
    return made;
}

static void prepare(void)
{
    work_folder = make_work_folder();
    if (!work_folder)
        return;
    work_folder_owner = getpid();
    const int held_until_exit = open(work_folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(held_until_exit, LOCK_EX);
    atexit(remove_work_folder);
    setenv("POCL_CACHE_DIR", work_folder, true);
    setenv("POCL_KERNEL_CACHE", "1", true);
    /* A program's binary holds code for any launch. Without this, the first launch compiles each kernel again
     * for its local size, which the kernel has declared already. */
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", false);
}

weft_status weft_pocl_prepare(weft_error *err)
{
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, prepare);
    if (!work_folder)
        return weft_fail(
            err, WEFT_FAILED,
            "cannot make a folder for the OpenCL compiler in the cache or among temporary files; "
            "set WEFT_CACHE_DIR to a folder that can be written");
    return WEFT_OK;
}
