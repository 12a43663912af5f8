/* Each pair of conflicting accesses in a block keeps the program's order: by the queues between steps, by the
 * order of groups in a kernel, and cell by cell in a group. shadow.c takes over for a kernel's tasks. */
#include <stdlib.h>

#include "verify/verify.h"

typedef WEFT_LIST(const weft_use *) history;

static bool is_stored_after_the_cells(const weft_use *use)
{
    return use->node->reduction && use->node->rank && use->access->mode & WEFT_WRITE;
}

static const char *flaw_in_group(const weft_use *earlier, const weft_use *later)
{
    const bool is_one_reduction = earlier->node == later->node && later->node->reduction;
    if (is_one_reduction || !weft_uses_meet(earlier, later, false))
        return NULL;
    if (earlier->seat.member > later->seat.member)
        return "their group runs them the other way round";
    if (is_stored_after_the_cells(earlier) || is_stored_after_the_cells(later))
        return "they share a group, which stores a reduction after its cells";
    return weft_uses_meet_in_place(earlier, later) ? NULL : "they share a group and meet at different cells";
}

/* NULL if the plan keeps the two in order. */
static const char *flaw_between(const weft_plan *plan, const weft_level_facts *level, const weft_use *earlier,
                                const weft_use *later)
{
    const weft_seat a = earlier->seat, b = later->seat;
    const bool share_step = a.step == b.step;
    if ((share_step ? a.group < 0 : weft_step_precedes(level, a.step, b.step)) ||
        !weft_uses_meet(earlier, later, true))
        return NULL;
    if (!share_step)
        return "no queue or wait puts their steps in that order";
    if (a.group == b.group)
        return flaw_in_group(earlier, later);
    if (plan->options.shape == WEFT_SHAPE_GPU)
        return "their groups run side by side in one launch";
    return a.group < b.group ? NULL : "their kernel runs their groups the other way round";
}

/* Forgets the uses that a write hides: whatever conflicts with one conflicts with the write, which follows
 * it.
 */
static weft_status verify_against(weft_verifier *verifier, const weft_level_facts *level, history *past,
                                  const weft_use *later)
{
    int kept = 0;
    WEFT_EACH (n, *past) {
        const weft_use *earlier = past->items[n];
        const char *flaw = flaw_between(verifier->plan, level, earlier, later);
        if (flaw)
            return weft_refute(verifier, "\"%s\" %s \"%s\" before \"%s\" %s it, but %s", earlier->node->name,
                               weft_use_verb(earlier), weft_used_name(verifier, earlier), later->node->name,
                               weft_use_verb(later), flaw);
        if (!(later->access->mode & WEFT_WRITE) || !weft_use_hides(later, earlier))
            past->items[kept++] = earlier;
    }
    past->count = kept;
    return WEFT_OK;
}

static int by_buffer_then_program(const void *a, const void *b)
{
    const weft_use *first = *(const weft_use *const *)a, *second = *(const weft_use *const *)b;
    if (first->access->buffer != second->access->buffer)
        return first->access->buffer - second->access->buffer;
    return (first > second) - (first < second);
}

weft_status weft_verify_hazards(weft_verifier *verifier, const weft_level_facts *level)
{
    const weft_use **sorted = WEFT_NEW(&verifier->arena, const weft_use *, level->uses.count);
    history reads = {0}, writes = {0};
    WEFT_EACH (n, level->uses)
        sorted[n] = &level->uses.items[n];
    qsort(sorted, (size_t)level->uses.count, sizeof(const weft_use *), by_buffer_then_program);
    WEFT_EACH (n, level->uses) {
        const weft_use *use = sorted[n];
        history *own = use->access->mode & WEFT_WRITE ? &writes : &reads;
        if (n && sorted[n - 1]->access->buffer != use->access->buffer)
            reads.count = writes.count = 0;
        WEFT_TRY(verify_against(verifier, level, &writes, use));
        if (own == &writes)
            WEFT_TRY(verify_against(verifier, level, &reads, use));
        WEFT_PUSH(&verifier->arena, *own, use);
    }
    return WEFT_OK;
}
