/* A team of processes, through MPI. An error inside MPI ends all of them, as its default handler has it. */
#include <stdlib.h>

#include "mpi/medium.h"

/* What Open MPI's mpirun, MPICH's and Slurm's srun say of the number of processes. */
static long launched_processes(void)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
    for (size_t n = 0; n < WEFT_COUNT(names) && !getenv("WEFT_ALONE"); n++) {
        const char *value = getenv(names[n]);
        if (value)
            return strtol(value, NULL, 10);
    }
    return 1;
}

#ifdef WEFT_HAS_MPI

#include <mpi.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#include "base/arena.h"

/* MPI counts in ints, so a long letter goes in parts. */
enum { NOTICE_TAG, DATA_TAG, PART_BYTES = 1 << 30, POSTED_AT_ONCE = 2 * WEFT_MAX_RANKS };
enum { SPIN_NANOSECONDS = 100000, LONGEST_NAP_NANOSECONDS = 500000 };

typedef struct {
    weft_team team;
    MPI_Comm world;
    bool has_started_mpi;
    MPI_Request requests[POSTED_AT_ONCE];
    struct {
        size_t letter, offset;
    } next[WEFT_MAX_RANKS][2]; /* by peer and direction: the first part that is not posted */
} process;

/* The rank's own kernels may need the core meanwhile, and MPI_Wait would spin on it. */
static void wait_for(MPI_Request *requests, int count, bool may_nap)
{
    const uint64_t began = uv_hrtime();
    for (int is_done = 0; MPI_Testall(count, requests, &is_done, MPI_STATUSES_IGNORE), !is_done;) {
        const uint64_t waited = uv_hrtime() - began;
        if (may_nap && waited > SPIN_NANOSECONDS)
            nanosleep(&(struct timespec){0, (long)WEFT_MIN(waited / 32, LONGEST_NAP_NANOSECONDS)}, NULL);
        else
            sched_yield();
    }
}

static void notify(weft_team *team, int peer, weft_notice notice)
{
    static const int notices[] = {WEFT_UNHEARD, WEFT_READY, WEFT_AGREEING, WEFT_LEAVING};
    process *self = (process *)team;
    MPI_Isend(&notices[notice], 1, MPI_INT, peer, NOTICE_TAG, self->world, self->requests);
    MPI_Request_free(self->requests);
}

static weft_notice await_notice(weft_team *team, int peer)
{
    process *self = (process *)team;
    int notice = WEFT_UNHEARD;
    MPI_Irecv(&notice, 1, MPI_INT, peer, NOTICE_TAG, self->world, self->requests);
    wait_for(self->requests, 1, true);
    return (weft_notice)notice;
}

/* Posts the next parts to or from a peer, which posts as many. */
static int post_parts(process *self, const weft_letter *letters, size_t count, int peer, bool is_sent,
                      MPI_Request *requests)
{
    size_t *at = &self->next[peer][is_sent].letter, *offset = &self->next[peer][is_sent].offset;
    int posted = 0;
    while (*at < count && posted < POSTED_AT_ONCE / 2 / self->team.size) {
        const weft_letter *letter = &letters[*at];
        if (letter->peer != peer || letter->is_sent != is_sent || *offset == letter->bytes) {
            ++*at;
            *offset = 0;
            continue;
        }
        const int bytes = (int)WEFT_MIN(letter->bytes - *offset, (size_t)PART_BYTES);
        char *data = (char *)letter->data + *offset;
        if (is_sent)
            MPI_Isend(data, bytes, MPI_BYTE, peer, DATA_TAG, self->world, &requests[posted++]);
        else
            MPI_Irecv(data, bytes, MPI_BYTE, peer, DATA_TAG, self->world, &requests[posted++]);
        *offset += (size_t)bytes;
    }
    return posted;
}

static void carry(weft_team *team, const weft_letter *letters, size_t count)
{
    process *self = (process *)team;
    for (int peer = 0; peer < team->size; peer++)
        for (int is_sent = 0; is_sent < 2; is_sent++)
            self->next[peer][is_sent].letter = count;
    for (size_t n = count; n-- > 0;)
        if (team->heard[letters[n].peer] == WEFT_READY)
            self->next[letters[n].peer][letters[n].is_sent].letter = n;
    for (int posted = 1; posted;) {
        posted = 0;
        for (int is_sent = 0; is_sent < 2; is_sent++)
            for (int peer = 0; peer < team->size; peer++)
                posted += post_parts(self, letters, count, peer, is_sent, self->requests + posted);
        wait_for(self->requests, posted, false);
    }
}

/* Whoever still waits for this rank is told, and no notice is left unread. */
static void release(weft_team *team)
{
    process *self = (process *)team;
    const int size = team->size <= WEFT_MAX_RANKS ? team->size : 0;
    for (int peer = 0; peer < size; peer++)
        if (peer != team->rank)
            notify(team, peer, WEFT_LEAVING);
    for (int peer = 0; peer < size; peer++)
        while (peer != team->rank && team->heard[peer] != WEFT_LEAVING)
            team->heard[peer] = await_notice(team, peer);
    MPI_Comm_free(&self->world);
    if (self->has_started_mpi)
        MPI_Finalize();
    free(self);
}

/* pocl starts a thread for each core of the host, whichever the rank is bound to. Ranks that may run on the
 * same cores divide them. */
static void share_host(process *self)
{
    MPI_Comm host;
    cpu_set_t own;
    int users[CPU_SETSIZE];
    double cores = 0;
    char text[16];
    MPI_Comm_split_type(self->world, MPI_COMM_TYPE_SHARED, self->team.rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &self->team.place_on_host);
    MPI_Comm_size(host, &self->team.ranks_on_host);
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof own, &own);
    for (int core = 0; core < CPU_SETSIZE; core++)
        users[core] = CPU_ISSET(core, &own) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, host);
    MPI_Comm_free(&host);
    for (int core = 0; core < CPU_SETSIZE; core++)
        cores += CPU_ISSET(core, &own) ? 1.0 / users[core] : 0;
    snprintf(text, sizeof text, "%d", WEFT_MAX((int)(cores + 1e-6), 1));
    setenv("POCL_MAX_PTHREAD_COUNT", text, false);
    setenv("POCL_CPU_MAX_CU_COUNT", text, false);
}

/* Open MPI spends a fifth of a second looking for networks, of which one host needs none. */
static void start_mpi(void)
{
    const char *here = getenv("OMPI_COMM_WORLD_LOCAL_SIZE");
    int threading;
    if (here && strtol(here, NULL, 10) == launched_processes())
        setenv("OMPI_MCA_pml", "ob1", false);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
}

weft_status weft_team_join(weft_team **out, weft_error *err)
{
    static const weft_medium mpi = {notify, await_notice, carry, release};
    int was_started = 0;
    *out = NULL;
    MPI_Initialized(&was_started);
    if (!was_started && launched_processes() < 2)
        return WEFT_OK;
    process *self = calloc(1, sizeof *self);
    if (!self)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the team of ranks");
    self->team.medium = &mpi;
    self->has_started_mpi = !was_started;
    if (!was_started)
        start_mpi();
    MPI_Comm_dup(MPI_COMM_WORLD, &self->world);
    MPI_Comm_rank(self->world, &self->team.rank);
    MPI_Comm_size(self->world, &self->team.size);
    const int size = self->team.size;
    if (size > 1 && size <= WEFT_MAX_RANKS) {
        share_host(self);
        *out = &self->team;
        return WEFT_OK;
    }
    release(&self->team);
    if (size > WEFT_MAX_RANKS)
        return weft_fail(err, WEFT_BAD_INPUT, "%d ranks were started; the limit is %d", size, WEFT_MAX_RANKS);
    if (!was_started)
        return weft_fail(
            err, WEFT_BAD_INPUT,
            "%ld processes were started, but MPI does not connect them; use the mpirun of the MPI "
            "that weft was built with, or srun --mpi=pmix",
            launched_processes());
    return WEFT_OK;
}

#else

weft_status weft_team_join(weft_team **out, weft_error *err)
{
    *out = NULL;
    if (launched_processes() > 1)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%ld processes were started, but this weft was built without MPI",
                         launched_processes());
    return WEFT_OK;
}

#endif
