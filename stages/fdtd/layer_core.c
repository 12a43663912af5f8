#include "stages/fdtd/layer_core.h"

#include <complex.h>
#include <gsl/gsl_eigen.h>
#include <stdlib.h>

#include "stages/fdtd/paint.h"
#include "stages/gsl_errors.h"

enum {
    GROUP_SHARE =
        64, /* neighbouring modes within this share of their number are smooth enough to be grouped */
    MOST_MODES = 2560, /* after that, for any span that fits an int */
    TONES = 256,
};

typedef struct {
    fdtd_branch modes[MOST_MODES];
    int mode_count;
    double basis[FDTD_MOST_BRANCHES + 1][MOST_MODES];
    /* The Jacobi matrix of the modes, in the logarithm of the eigenvalue. */
    double diagonal[FDTD_MOST_BRANCHES], beside[FDTD_MOST_BRANCHES], total;
    double complex admittances[TONES];
} parity_modes;

typedef struct {
    parity_modes parities[2];
    double complex shunts[TONES]; /* of a node, in units of a cell's admittance */
    double matrix[FDTD_MOST_BRANCHES * FDTD_MOST_BRANCHES], vectors[FDTD_MOST_BRANCHES * FDTD_MOST_BRANCHES];
    gsl_eigen_symmv_workspace *solvers;
} core_fit;

static void add_mode(parity_modes *to, int span, double number, double count)
{
    const double angle = M_PI * number / (2.0 * span);
    to->modes[to->mode_count++] =
        (fdtd_branch){4 * pow(sin(angle), 2), count * 2 / span * pow(cos(angle), 2)};
}

/* Modes 1, 3, 5 ... are the even ones. A group becomes the three points that have its first six moments. */
static void list_modes(parity_modes *to, int span, int parity)
{
    for (int64_t first = 1 + parity, count; first < span; first += 2 * count) {
        count = first / 2 / GROUP_SHARE;
        count = count < (span - first + 1) / 2 ? count : (span - first + 1) / 2;
        if (count <= 3) {
            count = 1;
            add_mode(to, span, (double)first, 1);
            continue;
        }
        const double n = (double)count, middle = (double)(first + count - 1);
        const double offset_squared = (3 * n * n - 7) / 20, outer = n * (n * n - 1) / (24 * offset_squared);
        add_mode(to, span, middle - 2 * sqrt(offset_squared), outer);
        add_mode(to, span, middle, n - 2 * outer);
        add_mode(to, span, middle + 2 * sqrt(offset_squared), outer);
    }
}

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static double normalise(double *vector, int count)
{
    const double length = sqrt(dot(vector, vector, count));
    for (int i = 0; i < count; i++)
        vector[i] /= length;
    return length;
}

/* Lanczos's method. The admittance grows as the root of the frequency, so weights over the root of their
 * eigenvalue give every decade the same relative accuracy. */
static void find_jacobi_matrix(parity_modes *of, int order)
{
    const int count = of->mode_count;
    for (int i = 0; i < count; i++)
        of->basis[0][i] = sqrt(of->modes[i].weight / sqrt(of->modes[i].eigenvalue));
    of->total = pow(normalise(of->basis[0], count), 2);
    for (int row = 0; row < order; row++) {
        double *next = of->basis[row + 1];
        for (int i = 0; i < count; i++)
            next[i] = log(of->modes[i].eigenvalue) * of->basis[row][i];
        of->diagonal[row] = dot(next, of->basis[row], count);
        for (int earlier = row; earlier >= 0; earlier--) {
            const double overlap = dot(next, of->basis[earlier], count);
            for (int i = 0; i < count; i++)
                next[i] -= overlap * of->basis[earlier][i];
        }
        of->beside[row] = normalise(next, count);
    }
}

/* After Golub and Welsch. */
static void find_gauss_rule(core_fit *fit, const parity_modes *of, size_t count, fdtd_branch *out)
{
    double nodes[FDTD_MOST_BRANCHES];
    gsl_matrix_view matrix = gsl_matrix_view_array(fit->matrix, count, count);
    gsl_matrix_view vectors = gsl_matrix_view_array(fit->vectors, count, count);
    gsl_vector_view values = gsl_vector_view_array(nodes, count);
    gsl_matrix_set_zero(&matrix.matrix);
    for (size_t row = 0; row < count; row++) {
        gsl_matrix_set(&matrix.matrix, row, row, of->diagonal[row]);
        if (row > 0)
            gsl_matrix_set(&matrix.matrix, row, row - 1, of->beside[row - 1]);
    }
    gsl_eigen_symmv(&matrix.matrix, &values.vector, &vectors.matrix, fit->solvers);
    gsl_eigen_symmv_sort(&values.vector, &vectors.matrix, GSL_EIGEN_SORT_VAL_ASC);
    for (size_t n = 0; n < count; n++)
        out[n] = (fdtd_branch){exp(nodes[n]), of->total * pow(fit->vectors[n], 2) * exp(nodes[n] / 2)};
}

static double complex admittance_of(const fdtd_branch *branches, int count, double complex shunt)
{
    double complex sum = 0;
    for (int n = 0; n < count; n++)
        sum += branches[n].weight / (shunt + branches[n].eigenvalue);
    return shunt * sum;
}

/* From a quarter of a turn a step, down to where even the slowest mode has settled. */
static void choose_tones(core_fit *fit, const fdtd_layer_cell *cell, double dt, int span)
{
    const fdtd_coefficients e = weft_fdtd_lossy_update(cell->permittivity, cell->conductivity[FDTD_E], dt);
    const fdtd_coefficients h = weft_fdtd_lossy_update(cell->permeability, cell->conductivity[FDTD_H], dt);
    const double size = cell->size * cell->size / (e.gain * h.gain);
    const double slowest = fmin(1e-3, 0.1 / (fmax(size, 1) * span * span));
    for (int tone = 0; tone < TONES; tone++) {
        const double half = M_PI / 4 * pow(slowest, tone / (TONES - 1.0));
        const double complex rate = 2 * I * tan(half);
        fit->shunts[tone] =
            size * (1 - e.decay + (1 + e.decay) / 2 * rate) * (1 - h.decay + (1 + h.decay) / 2 * rate);
    }
}

static bool is_close_enough(const core_fit *fit, const fdtd_layer_core *core, double tolerance)
{
    for (int tone = 0; tone < TONES; tone++) {
        double error = 0, size = 1.0 / core->span;
        for (int parity = FDTD_EVEN; parity <= FDTD_ODD; parity++) {
            const double complex exact = fit->parities[parity].admittances[tone];
            error +=
                cabs(admittance_of(core->branches[parity], core->branch_count, fit->shunts[tone]) - exact);
            size += cabs(exact);
        }
        if (!(error <= tolerance * size))
            return false;
    }
    return true;
}

static bool try_branch_count(core_fit *fit, fdtd_layer_core *core)
{
    weft_gsl_suspend_handler();
    fit->solvers = gsl_eigen_symmv_alloc((size_t)core->branch_count);
    weft_gsl_restore_handler();
    if (!fit->solvers)
        return false;
    for (int parity = FDTD_EVEN; parity <= FDTD_ODD; parity++)
        find_gauss_rule(fit, &fit->parities[parity], (size_t)core->branch_count, core->branches[parity]);
    gsl_eigen_symmv_free(fit->solvers);
    return true;
}

bool weft_fdtd_fit_core(const fdtd_layer_cell *cell, double dt, double tolerance, fdtd_layer_core *core)
{
    core_fit *fit = calloc(1, sizeof *fit);
    if (!fit)
        return false;
    const int most = core->span / 2 - 2 < FDTD_MOST_BRANCHES ? core->span / 2 - 2 : FDTD_MOST_BRANCHES;
    choose_tones(fit, cell, dt, core->span);
    for (int parity = FDTD_EVEN; parity <= FDTD_ODD; parity++) {
        parity_modes *of = &fit->parities[parity];
        list_modes(of, core->span, parity);
        find_jacobi_matrix(of, most);
        for (int tone = 0; tone < TONES; tone++)
            of->admittances[tone] = admittance_of(of->modes, of->mode_count, fit->shunts[tone]);
    }
    bool has_memory = true, is_found = false;
    for (core->branch_count = 0; has_memory && !is_found && core->branch_count + 2 <= most;) {
        core->branch_count += 2;
        has_memory = try_branch_count(fit, core);
        is_found = has_memory && is_close_enough(fit, core, tolerance);
    }
    core->branch_count *= is_found;
    free(fit);
    return has_memory;
}

fdtd_branch_step weft_fdtd_branch_step(const fdtd_layer_cell *cell, double dt, fdtd_branch branch)
{
    const fdtd_coefficients e = weft_fdtd_lossy_update(cell->permittivity, cell->conductivity[FDTD_E], dt);
    const fdtd_coefficients h = weft_fdtd_lossy_update(cell->permeability, cell->conductivity[FDTD_H], dt);
    const double own = cell->size / e.gain, gain = h.gain / (2 * cell->size);
    const double shared = branch.eigenvalue * gain / 2, pivot = own + shared;
    return (fdtd_branch_step){
        .from_v = (1 + e.decay) * own / pivot,
        .from_h = branch.eigenvalue * (1 + h.decay) / 2 / pivot,
        .v_gain = branch.weight * shared / pivot,
        .h_gain = branch.weight * gain * own / pivot,
        .decay = h.decay,
        .gain = gain,
    };
}
