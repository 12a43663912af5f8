/* Lists whose length only the run knows: every plan, capacity and number of ranks gives the bits of every
 * other, and the answer of a plain program. WEFT_SEEDS=FIRST-LAST runs other seeds than the usual ones. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "engine/random_graph.h"
#include "support/engine.h"
#include "support/results.h"
#include "support/scratch.h"
#include "support/testing.h"

enum { STEPS = 3, BINS = 7, DEEPEST = 4 };
enum { ROW = 5000 }; /* of sums: so long that a CPU defers their terms */
enum { SCORES, SPLITS, WAITS, ENDS };

static long first_seed = 1, last_seed = 4;

static const weft_plan_options ways[] = {
    {.shape = WEFT_SHAPE_CPU},
    {.shape = WEFT_SHAPE_CPU, .no_fuse = true, .tuning.pieces = 5},
    {.shape = WEFT_SHAPE_GPU, .tuning.group_size = 8},
    {.shape = WEFT_SHAPE_GPU, .no_fuse = true, .tuning.group_size = 8},
};

typedef struct {
    int64_t id;
    int depth;
    float tint[3];
    double weight;
} bead;

typedef WEFT_LIST(bead) beads;

typedef struct {
    int64_t seed, n, burst;
    int step;
    beads waiting, ended;
    /* In units of 2^-74, which is what the default "largest" resolves, and 2^-66 for "largest": 1e14. */
    __extension__ __int128 sums[BINS][STEPS], total;
    double woken[STEPS];
} model;

static int64_t mixed(int64_t id, int64_t salt)
{
    uint64_t bits = ((uint64_t)id + (uint64_t)salt) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U;
    return (int64_t)((bits ^ bits >> 32) >> 1);
}

static void follow(model *run, bead own);

static void split(model *run, const bead *parent)
{
    const int64_t children = parent->depth >= DEEPEST ? 0 : parent->id % 61 ? parent->id % 3 : run->burst;
    bead child = *parent;
    child.depth += children > 2 ? DEEPEST : 1;
    child.weight /= 4;
    for (int64_t n = 0; n < children; n++) {
        child.id = mixed(parent->id, 2 + n);
        follow(run, child);
    }
    run->total -= __extension__(__int128) ldexp(parent->weight / 2, 74);
}

static void follow(model *run, bead own)
{
    for (;;) {
        own.id = mixed(own.id, 1);
        own.tint[0] += 1;
        const int event = (int)(own.id >> 20 & 3), bin = (int)(own.id % BINS);
        if (event == WAITS)
            WEFT_PUSH(test_arena(), run->waiting, own);
        if (event == ENDS && own.id % 4 == 0)
            WEFT_PUSH(test_arena(), run->ended, own);
        if (event >= WAITS)
            return;
        const double worth = (bin < 3 ? 1e9 : 1e-7) / (3 + bin);
        run->sums[bin][run->step] +=
            __extension__(__int128) ldexp((own.id & 8 ? -worth : worth) * own.weight, 66);
        run->total += __extension__(__int128) ldexp(own.weight, 74);
        if (event == SPLITS && run->step < 2)
            split(run, &own);
    }
}

static void run_step(model *run)
{
    const beads queued = run->waiting;
    const int ended = run->ended.count;
    run->waiting = (beads){0};
    WEFT_EACH (n, queued) {
        bead own = queued.items[n];
        own.id = run->step == 1 ? own.id : mixed(own.id, ended);
        run->woken[run->step] += own.id % 3 != 0;
        if (own.id % 3)
            follow(run, own);
        else
            WEFT_PUSH(test_arena(), run->waiting, own);
    }
    for (int64_t n = 0; n < run->n && run->step % 2 == 0; n++) {
        const bead born = {mixed(n, run->seed * 1000003 + run->step * run->n), 0, {1, 2, (float)n}, 1};
        if (born.id % 5)
            follow(run, born);
        else
            WEFT_PUSH(test_arena(), run->waiting, born);
    }
}

static int by_id(const void *a, const void *b)
{
    const int64_t first = ((const bead *)a)->id, second = ((const bead *)b)->id;
    return (first > second) - (first < second);
}

static void check_against(model *run)
{
    double total = 0;
    for (run->step = 0; run->step < STEPS; run->step++) {
        run_step(run);
        total = (float)(total + ldexp((double)run->total, -74));
        run->total = 0;
    }
    const int count = run->ended.count;
    const double *sums = trial_kept_result("sums", BINS * ROW), *woken = trial_kept_result("woken", STEPS);
    const double *ids = trial_kept_result("ended.id", count),
                 *tints = trial_kept_result("ended.tint", 3 * count);
    const double *depths = trial_kept_result("ended.depth", count);
    for (int bin = 0; bin < BINS; bin++)
        for (int step = 0; step < ROW; step++)
            assert_close(ldexp(*sums++, 66), step < STEPS ? (double)run->sums[bin][step] : 0, 3e-16);
    assert_memory_equal(woken, run->woken, sizeof run->woken);
    assert_close(*trial_kept_result("total", 1), total, 0);
    assert_close(*trial_kept_result("waiting.count", 1), run->waiting.count, 0);
    assert_close(*trial_kept_result("active.count", 1), 0, 0);
    if (count)
        qsort(run->ended.items, (size_t)count, sizeof(bead), by_id);
    WEFT_EACH (n, run->ended) {
        assert_close(ids[n], (double)run->ended.items[n].id, 0);
        assert_close(depths[n], run->ended.items[n].depth, 0);
        for (int part = 0; part < 3; part++)
            assert_close(tints[3 * n + part], run->ended.items[n].tint[part], 0);
    }
}

static trial load(const char *path, const char *const *settings)
{
    trial self = {0};
    assert_ok(weft_document_read(path, &self.document, &self.err), &self.err);
    assert_ok(
        weft_graph_create(self.document, &(weft_graph_options){.settings = settings}, &self.graph, &self.err),
        &self.err);
    return self;
}

static trial load_beads(const model *run, int capacity)
{
    return load(WEFT_SOURCE_DIR "/tests/engine/lists/beads.weft.json",
                (const char *[]){formatted("seed=%d", (int)run->seed), formatted("n=%d", (int)run->n),
                                 formatted("burst=%d", (int)run->burst), formatted("capacity=%d", capacity),
                                 NULL});
}

/* Seed 1 has no item at all. A burst of thousands overflows a CPU's stack too. */
static void every_plan_and_capacity_gives_the_same_bits(void **state)
{
    (void)state;
    for (long seed = first_seed; seed <= last_seed; seed++) {
        uint64_t draws = (uint64_t)seed;
        model run = {.seed = seed, .n = seed == 1 ? 0 : 1 + random_below(&draws, seed % 2 ? 6000 : 400)};
        run.burst = random_below(&draws, 40) + (seed % 2 ? 3 : 1700);
        for (size_t way = 0; way < 2 * WEFT_COUNT(ways); way++) {
            trial self = load_beads(&run, 1 << random_below(&draws, 15));
            self.ranks = way % 2 ? 2 + (int)(way / 2 % 2) : 1;
            assert_ok(trial_plan(&self, NULL, ways[way / 2]), &self.err);
            assert_ok(trial_run(&self), &self.err);
            trial_release(&self);
            if (way) {
                assert_same_results("result.h5", "first.h5", 0, formatted("seed %ld, way %zu", seed, way));
                continue;
            }
            check_against(&run);
            assert_int_equal(rename("result.h5", "first.h5"), 0);
        }
    }
}

static weft_status run_until(const weft_graph *graph, uint64_t launches, const char *result_path,
                             weft_error *err)
{
    const weft_run_options how = {.result_path = result_path,
                                  .checkpoint = {.path = "checkpoint", .stop_after_launches = launches}};
    weft_run_report report;
    return trial_run_graph(graph, ways[0], &how, &report, err);
}

static void a_checkpoint_keeps_the_items(void **state)
{
    (void)state;
    trial self = load_beads(&(model){.seed = 9, .n = 500, .burst = 20}, 3);
    assert_ok(run_until(self.graph, 0, "unbroken.h5", &self.err), &self.err);
    weft_status status = run_until(self.graph, 2, "resumed.h5", &self.err);
    int stops = 0;
    for (; status == WEFT_INTERRUPTED; stops++) {
        weft_checkpoint *checkpoint = NULL;
        assert_ok(weft_checkpoint_open("checkpoint", self.graph, &checkpoint, &self.err), &self.err);
        status = run_until(weft_checkpoint_remainder(checkpoint), stops < 2, "resumed.h5", &self.err);
        weft_checkpoint_close(checkpoint);
    }
    assert_ok(status, &self.err);
    assert_int_equal(stops, 3);
    assert_same_results("resumed.h5", "unbroken.h5", 0, "beads");
    trial_release(&self);
}

static int odds_ranks = 1;

static trial run_odds(const char *setting, weft_status expected)
{
    trial self = load(WEFT_SOURCE_DIR "/tests/engine/lists/odds.weft.json", (const char *[]){setting, NULL});
    self.ranks = odds_ranks;
    assert_ok(trial_plan(&self, NULL, ways[0]), &self.err);
    assert_int_equal(trial_run(&self), expected);
    trial_release(&self);
    return self;
}

/* A count on the device sizes a list, which keeps the order that it is filled in. */
static void fills_a_list_by_scatter(void **state)
{
    static const int counts[] = {0, 1, 5000};
    (void)state;
    for (size_t n = 0; n < WEFT_COUNT(counts); n++) {
        run_odds(formatted("n=%d", counts[n]), WEFT_OK);
        const double *places = trial_kept_result("marks.place", 3 * counts[n]);
        for (int left = counts[n]; left > 0; left--, places += 3)
            assert_memory_equal(places, ((double[]){left, 0, 3 * left}), 3 * sizeof *places);
    }
}

/* Each write adds the items in sorted order: first n, and then those with three twins each. */
static void updates_a_list_while_it_grows(void **state)
{
    enum { ITEMS = 3000 };
    (void)state;
    assert_true(run_odds(formatted("n=%d", ITEMS), WEFT_OK).report.grown_bytes > 0);
    const double *places = trial_kept_result("frames/twins.place", 3 * 5 * ITEMS);
    for (int row = 0; row < 5 * ITEMS; row++, places += 3) {
        const int item = row % ITEMS, round = row / ITEMS;
        const double expected[] = {item, round == 1 ? ITEMS - item : 0, WEFT_MAX(round - 1, 0)};
        assert_memory_equal(places, expected, sizeof expected);
    }
}

/* In floating point, 1e11 would swallow every 2^-60 that came after it. */
static void sums_lose_nothing_to_cancellation(void **state)
{
    (void)state;
    run_odds("n=3000", WEFT_OK);
    assert_close(ldexp(*trial_kept_result("sum", 1), 60), -3000, 0);
}

static void says_why_a_run_fails(void **state)
{
    static const char *const failures[][2] = {
        {"mischief=1", "nodes[3].nodes[0]: the mark is spoilt"},
        {"mischief=2", "a term or a sum for \"sum\" is NaN, or larger than \"largest\" (1e+12)"},
        {"mischief=3", "a term or a sum for \"sum\""},
        {"mischief=4", "the list \"loose\" outgrows its limit of 100000 items"},
        {"mischief=5", "no body of the drain takes some item"},
        {"n=-2", "a list cannot have -2 items"},
        {"n=70001", "the list \"marks\" outgrows its limit of 70000 items"},
    };
    (void)state;
    for (size_t n = 0; n < WEFT_COUNT(failures); n++) {
        const trial failed = run_odds(failures[n][0], WEFT_FAILED);
        assert_contains(failed.err.message, failures[n][1]);
    }
}

/* Some ranks have no item, and some failures happen on one rank only. */
static void three_ranks_scatter_update_sum_and_fail_as_one(void **state)
{
    odds_ranks = 3;
    fills_a_list_by_scatter(state);
    updates_a_list_while_it_grows(state);
    sums_lose_nothing_to_cancellation(state);
    says_why_a_run_fails(state);
    odds_ranks = 1;
}

/* A day multiplies the expected cases by 0.9, and adds a variance of 0.2 x 0.8 + 0.3 x 0.7 for each. */
static void the_outbreak_follows_its_closed_form(void **state)
{
    enum { DAYS = 40 };
    (void)state;
    trial self = load(WEFT_SOURCE_DIR "/examples/lists/outbreak.weft.json", NULL);
    assert_ok(trial_plan(&self, NULL, ways[0]), &self.err);
    assert_ok(trial_run(&self), &self.err);
    const double *cases = trial_kept_result("cases", DAYS);
    double mean = 100000, variance = 0;
    for (int day = 0; day < DAYS; day++) {
        assert_true(fabs(cases[day] - mean) <= 4 * sqrt(variance));
        variance = 0.81 * variance + 0.37 * mean;
        mean *= 0.9;
    }
    trial_release(&self);
}

int main(void)
{
    const struct CMUnitTest tests[] = {scratch_test(every_plan_and_capacity_gives_the_same_bits),
                                       scratch_test(a_checkpoint_keeps_the_items),
                                       scratch_test(fills_a_list_by_scatter),
                                       scratch_test(sums_lose_nothing_to_cancellation),
                                       scratch_test(updates_a_list_while_it_grows),
                                       scratch_test(says_why_a_run_fails),
                                       scratch_test(three_ranks_scatter_update_sum_and_fail_as_one),
                                       scratch_test(the_outbreak_follows_its_closed_form)};
    random_seeds_chosen(&first_seed, &last_seed);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
