/* A time-stepping code's use of libweft: set up once, then set A, run, and read H and J at every step.
 *
 *     integrals_stepwise CASE.integrals.json any|range
 *
 * A follows a pulse along x and feels the current of the step before, so it cannot be listed in advance. The
 * density matrix is the simplest there is: the same number in every element. */
#include <math.h>
#include <stdlib.h>

#include "weft/case.h"
#include "weft/session.h"

enum { STEPS = 8 };

typedef struct {
    weft_case *lowered;
    weft_context *context;
    weft_session *session;
    weft_array h, j; /* (re, im) pairs, laid out as "block_key" and "block_offset" say */
} solver;

static weft_status allocate_like(const solver *self, const char *buffer, weft_array *array, weft_error *err)
{
    bool is_complex;
    WEFT_TRY(weft_session_form(self->session, buffer, array, &is_complex, err));
    return weft_array_allocate(array, err);
}

static weft_status set_up(solver *self, const char *path, const char *mode, weft_error *err)
{
    char setting[64];
    snprintf(setting, sizeof setting, "stepwise=%s", mode);
    const weft_case_options lowering = {.real = WEFT_F64, .settings = (const char *const[]){setting, NULL}};
    const weft_session_options options = {.graph = {.stages = weft_builtin_stages},
                                          .buffers = (const char *const[]){"A", NULL},
                                          .run_from = WEFT_INTEGRALS_STEP};
    weft_device device;
    WEFT_TRY(weft_case_create(path, &lowering, &self->lowered, err));
    WEFT_TRY(weft_device_choose(NULL, true, &device, err));
    WEFT_TRY(weft_context_create(&device, &self->context, err));
    WEFT_TRY(weft_session_create(self->lowered->document, self->context, &options, &self->session, err));
    WEFT_TRY(allocate_like(self, "H", &self->h, err));
    return allocate_like(self, "J", &self->j, err);
}

static weft_status solve(solver *self, const double a[3], weft_error *err)
{
    const size_t bytes = (size_t)weft_array_count(&self->h) * sizeof(double);
    WEFT_TRY(weft_session_write(self->session, "A", a, 3 * sizeof *a, err));
    WEFT_TRY(weft_session_run(self->session, err));
    WEFT_TRY(weft_session_read(self->session, "H", self->h.data, bytes, err));
    return weft_session_read(self->session, "J", self->j.data, 3 * bytes, err);
}

static double mean_real_part(const double *matrix, int64_t reals)
{
    double sum = 0;
    for (int64_t n = 0; n < reals; n += 2)
        sum += matrix[n];
    return 2 * sum / (double)reals;
}

static weft_status propagate(solver *self, weft_error *err)
{
    const int64_t reals = weft_array_count(&self->h);
    double current = 0;
    puts("# step  Ax  energy  current along x");
    for (int step = 0; step < STEPS; step++) {
        const double a[3] = {0.25 * sin(2 * M_PI * step / STEPS) - current, 0, 0};
        WEFT_TRY(solve(self, a, err));
        current = mean_real_part(self->j.data, reals);
        printf("%d %.16e %.16e %.16e\n", step, a[0], mean_real_part(self->h.data, reals), current);
    }
    return WEFT_OK;
}

int main(int count, char **words)
{
    solver self = {0};
    weft_error err;
    weft_status status = count == 3 ? set_up(&self, words[1], words[2], &err)
                                    : weft_fail(&err, WEFT_BAD_INPUT, "usage: %s CASE any|range", words[0]);
    if (status == WEFT_OK)
        status = propagate(&self, &err);
    if (status != WEFT_OK)
        fprintf(stderr, "%s\n", err.message);
    weft_array_release(&self.h);
    weft_array_release(&self.j);
    weft_session_destroy(self.session);
    weft_context_destroy(self.context);
    weft_case_destroy(self.lowered);
    return status == WEFT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
