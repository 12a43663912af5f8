/* A team of threads. Each rank posts its letters, and copies those that the others have posted for it. */
#include <stdlib.h>
#include <string.h>
#include <uv.h>

#include "mpi/medium.h"

/* A rank cannot get further ahead of another than a notice that it is ready and one that it agrees. */
enum { UNREAD_NOTICES = 4 };

/* From one rank to another. */
typedef struct {
    weft_notice notices[UNREAD_NOTICES];
    unsigned given, taken;
    const weft_letter *letters; /* all of the sender's, until the receiver has its own */
} mailbox;

typedef struct {
    uv_mutex_t lock;
    uv_cond_t changed;
    int members;
    mailbox boxes[];
} office;

typedef struct {
    weft_team team;
    office *office;
} member;

static office *enter(const weft_team *team)
{
    office *post = ((const member *)team)->office;
    uv_mutex_lock(&post->lock);
    return post;
}

static void leave(office *post)
{
    uv_cond_broadcast(&post->changed);
    uv_mutex_unlock(&post->lock);
}

static void notify(weft_team *team, int peer, weft_notice notice)
{
    office *post = enter(team);
    mailbox *box = &post->boxes[team->rank * team->size + peer];
    box->notices[box->given++ % UNREAD_NOTICES] = notice;
    leave(post);
}

static weft_notice await_notice(weft_team *team, int peer)
{
    office *post = enter(team);
    mailbox *box = &post->boxes[peer * team->size + team->rank];
    while (box->taken == box->given)
        uv_cond_wait(&post->changed, &post->lock);
    const weft_notice notice = box->notices[box->taken++ % UNREAD_NOTICES];
    leave(post);
    return notice;
}

static bool has_letter(const weft_team *team, const weft_letter *letters, size_t count, int peer,
                       bool is_sent)
{
    for (size_t n = 0; n < count && team->heard[peer] == WEFT_READY; n++)
        if (letters[n].peer == peer && letters[n].is_sent == is_sent)
            return true;
    return false;
}

static void receive(weft_team *team, const weft_letter *letters, size_t count, int peer)
{
    office *post = enter(team);
    mailbox *box = &post->boxes[peer * team->size + team->rank];
    while (!box->letters)
        uv_cond_wait(&post->changed, &post->lock);
    const weft_letter *sent = box->letters;
    uv_mutex_unlock(&post->lock);
    for (const weft_letter *own = letters; own < letters + count; own++) {
        if (own->peer != peer || own->is_sent)
            continue;
        while (sent->peer != team->rank || !sent->is_sent)
            sent++;
        if (own->bytes)
            memcpy(own->data, sent->data, own->bytes);
        sent++;
    }
    enter(team);
    box->letters = NULL;
    leave(post);
}

static void carry(weft_team *team, const weft_letter *letters, size_t count)
{
    office *post = enter(team);
    mailbox *outgoing = &post->boxes[team->rank * team->size];
    for (int peer = 0; peer < team->size; peer++)
        outgoing[peer].letters = has_letter(team, letters, count, peer, true) ? letters : NULL;
    leave(post);
    for (int peer = 0; peer < team->size; peer++)
        if (has_letter(team, letters, count, peer, false))
            receive(team, letters, count, peer);
    enter(team);
    for (int peer = 0; peer < team->size; peer++)
        while (outgoing[peer].letters)
            uv_cond_wait(&post->changed, &post->lock);
    uv_mutex_unlock(&post->lock);
}

static void release(weft_team *team)
{
    office *post = enter(team);
    const bool is_last = --post->members == 0;
    uv_mutex_unlock(&post->lock);
    free(team);
    if (is_last) {
        uv_cond_destroy(&post->changed);
        uv_mutex_destroy(&post->lock);
        free(post);
    }
}

static office *create_office(int size)
{
    office *post = calloc(1, sizeof *post + (size_t)size * (size_t)size * sizeof post->boxes[0]);
    if (post && uv_mutex_init(&post->lock) == 0) {
        if (uv_cond_init(&post->changed) == 0)
            return post;
        uv_mutex_destroy(&post->lock);
    }
    free(post);
    return NULL;
}

weft_status weft_team_create_threads(int size, weft_team **members, weft_error *err)
{
    static const weft_medium memory = {notify, await_notice, carry, release};
    bool has_all = true;
    for (int rank = 0; rank < size; rank++) {
        member *own = calloc(1, sizeof *own);
        members[rank] = (weft_team *)own;
        has_all &= own != NULL;
    }
    office *post = has_all && size > 0 ? create_office(size) : NULL;
    for (int rank = 0; rank < size; rank++) {
        if (!post) {
            free(members[rank]);
            members[rank] = NULL;
            continue;
        }
        members[rank]->medium = &memory;
        members[rank]->rank = rank;
        members[rank]->size = post->members = size;
        ((member *)members[rank])->office = post;
    }
    return post ? WEFT_OK : weft_fail(err, WEFT_NO_MEMORY, "cannot allocate a team of %d devices", size);
}
