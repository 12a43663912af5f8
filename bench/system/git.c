#include "bench/system/git.h"

#include <stdlib.h>
#include <string.h>

#include "bench/system/process.h"

/* Its output, which the caller closes, or NULL if git failed. */
static FILE *ask_git(const char *const *arguments, FILE *input)
{
    const weft_process git = {.arguments = arguments, .input = input, .output = tmpfile()};
    weft_process_end end;
    weft_error ignored;
    if (git.output && (weft_process_run(&git, &end, &ignored) != WEFT_OK || end.status != 0)) {
        fclose(git.output);
        return NULL;
    }
    return git.output;
}

static bool read_commit(const char *const *arguments, weft_revision *out)
{
    *out = (weft_revision){0};
    FILE *answer = ask_git(arguments, NULL);
    if (!answer)
        return false;
    const bool found = fscanf(answer, "%64[0-9a-f]", out->commit) == 1;
    fclose(answer);
    snprintf(out->name, sizeof out->name, "%s", out->commit);
    return found;
}

bool weft_git_resolve(const char *name, weft_revision *out)
{
    char wanted[1024];
    snprintf(wanted, sizeof wanted, "%s^{commit}", name);
    return read_commit(
        (const char *[]){"git", "rev-parse", "--verify", "--quiet", "--end-of-options", wanted, NULL}, out);
}

bool weft_git_checkout(weft_revision *out)
{
    if (!weft_git_resolve("HEAD", out))
        return false;
    FILE *changes = ask_git(
        (const char *[]){"git", "--no-optional-locks", "status", "--porcelain", "--untracked-files=no", NULL},
        NULL);
    if (changes) {
        out->dirty = fgetc(changes) != EOF;
        fclose(changes);
    }
    snprintf(out->name, sizeof out->name, "%s%s", out->commit, out->dirty ? WEFT_DIRTY_SUFFIX : "");
    return true;
}

/* The length of the hash that a name is, its suffix aside, or 0. */
static size_t hash_length(const char *name)
{
    const size_t digits = strspn(name, "0123456789abcdef");
    return digits >= 7 && (!name[digits] || strcmp(name + digits, WEFT_DIRTY_SUFFIX) == 0) ? digits : 0;
}

/* One line for each name; git echoes what follows the blank. Branches move, so their names are not looked up.
 */
static weft_status write_questions(const weft_batch *batch, FILE *questions, weft_error *err)
{
    json_t *asked = json_object();
    int failed = 0;
    for (size_t i = 0; i < batch->count; i++) {
        const char *name = batch->results[i].revision;
        if (json_object_get(asked, name) || strpbrk(name, " \t\r\n~^:@"))
            continue;
        failed |= json_object_set_new(asked, name, json_true());
        if (hash_length(name))
            fprintf(questions, "%.*s^{commit} %s\n", (int)hash_length(name), name, name);
        else
            fprintf(questions, "refs/tags/%s^{commit} %s\n", name, name);
    }
    json_decref(asked);
    return failed ? weft_fail_memory(err) : WEFT_OK;
}

static weft_status read_revisions(FILE *answers, weft_batch *batch, FILE *tips, weft_error *err)
{
    char *line = NULL;
    size_t size = 0;
    int failed = 0;
    while (getline(&line, &size, answers) > 0) {
        char *rest = NULL;
        const char *kind = strtok_r(line, " \n", &rest);
        const char *commit = strtok_r(NULL, " \n", &rest);
        const char *name = strtok_r(NULL, " \n", &rest);
        if (!name || strcmp(kind, "commit") != 0)
            continue;
        const bool dirty = hash_length(name) && name[hash_length(name)];
        failed |= json_object_set_new(batch->revisions, name,
                                      json_pack("{ss,sb}", "commit", commit, "dirty", dirty));
        fprintf(tips, "%s\n", commit);
    }
    free(line);
    return failed ? weft_fail_memory(err) : WEFT_OK;
}

static weft_status read_ancestors(FILE *tips, weft_batch *batch, weft_error *err)
{
    FILE *log = ask_git((const char *[]){"git", "rev-list", "--timestamp", "--parents", "--topo-order",
                                         "--reverse", "--stdin", NULL},
                        tips);
    if (!log)
        return weft_fail(err, WEFT_FAILED, "git rev-list cannot list the ancestors of the measured commits");
    char *line = NULL;
    size_t size = 0;
    int failed = 0;
    while (getline(&line, &size, log) > 0) {
        char *rest = NULL;
        const double date = strtod(line, &rest);
        const char *hash = strtok_r(rest, " \n", &rest);
        json_t *parents = json_array();
        for (const char *parent = NULL; (parent = strtok_r(NULL, " \n", &rest));)
            failed |= json_array_append_new(parents, json_string(parent));
        failed |= json_array_append_new(
            batch->commits, json_pack("{ss,so,sf}", "hash", hash, "parents", parents, "committed_at", date));
    }
    free(line);
    fclose(log);
    return failed ? weft_fail_memory(err) : WEFT_OK;
}

static weft_status describe(weft_batch *batch, FILE *questions, FILE *tips, weft_error *err)
{
    WEFT_TRY(write_questions(batch, questions, err));
    FILE *answers = ask_git((const char *[]){"git", "cat-file", "--buffer",
                                             "--batch-check=%(objecttype) %(objectname) %(rest)", NULL},
                            questions);
    if (!answers)
        return WEFT_OK;
    const weft_status status = read_revisions(answers, batch, tips, err);
    fclose(answers);
    return status == WEFT_OK && ftell(tips) > 0 ? read_ancestors(tips, batch, err) : status;
}

weft_status weft_git_describe(weft_batch *batch, weft_error *err)
{
    FILE *questions = tmpfile();
    FILE *tips = tmpfile();
    const weft_status status = questions && tips
                                   ? describe(batch, questions, tips, err)
                                   : weft_fail(err, WEFT_FAILED, "cannot make a temporary file");
    if (questions)
        fclose(questions);
    if (tips)
        fclose(tips);
    return status;
}
