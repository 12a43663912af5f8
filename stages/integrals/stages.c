/* Descriptors of the integrals' stages. Their bodies are in kernels_cl/integrals/, where records.cl describes
 * the tables. */
#include "stages/integrals/integrals.h"

extern const char weft_kernels_cl_integrals_records_cl[], weft_kernels_cl_integrals_vectors_cl[],
    weft_kernels_cl_integrals_harmonics_cl[];

static weft_status define_records(const weft_stage_use *use, FILE *to, weft_error *err)
{
    (void)use;
    (void)err;
    fputs(weft_kernels_cl_integrals_records_cl, to);
    fputs(weft_kernels_cl_integrals_vectors_cl, to);
    return WEFT_OK;
}

static weft_status define_harmonics(const weft_stage_use *use, FILE *to, weft_error *err)
{
    WEFT_TRY(define_records(use, to, err));
    fputs(weft_kernels_cl_integrals_harmonics_cl, to);
    return WEFT_OK;
}

/* clang-format off */
#define PORT(port, axes, text, ...) {.name = #port, .whole_axes = (axes), .summary = (text), __VA_ARGS__}
#define READS(port, axes, text) PORT(port, axes, text, .mode = WEFT_READ)
#define WRITES(port, axes, text) PORT(port, axes, text, .mode = WEFT_WRITE)
#define SCATTERS(port, axes, text) PORT(port, axes, text, .mode = WEFT_UPDATE, .sharing = WEFT_SCATTER)
#define MAY_SCATTER(port, axes, text) PORT(port, axes, text, .mode = WEFT_UPDATE, .sharing = WEFT_SCATTER, .is_optional = true)
#define PARAM(param, text) {.name = #param, .summary = (text)}
/* clang-format on */

#define PORTS(...) .ports = ((const weft_port[]){__VA_ARGS__, {0}})
#define PARAMS(...) .params = ((const weft_param[]){__VA_ARGS__, {0}})

#define STAGE(body, definitions, purpose, ...)                 \
    extern const char weft_kernels_cl_integrals_##body##_cl[]; \
    const weft_stage weft_stage_integrals_##body = {           \
        .name = "integrals." #body,                            \
        .summary = (purpose),                                  \
        .source = "kernels_cl/integrals/" #body ".cl",         \
        .text = weft_kernels_cl_integrals_##body##_cl,         \
        .entry = #body,                                        \
        .define = (definitions),                               \
        __VA_ARGS__,                                           \
    }

#define RAYS READS(rays, 2, "direction and weight of each ray")
#define RADII READS(radii, 2, "of each grid, with three more as padding")
#define TASKS READS(tasks, 2, "the integers of each task")
#define SPHERES READS(spheres, 2, "the real numbers of each task")
#define SPAN READS(span, 1, "first and end of the radii inside the orbitals")
#define POTENTIALS READS(potentials, 2, "A of each step")
#define ORDERS READS(orders, 2, "of each term along the axes: real part, imaginary part; -1 for none")
#define ORDER_COUNTS READS(order_counts, 1, "how many orders each axis has")
#define BOND READS(bond, 1, "the integers of the bond")
#define PANEL READS(panel, 1, "the bond's overlaps")

#define PARTS PARAM(parts, "1 for Q alone, 4 with Qr")
#define STEP PARAM(step, "the first row of `potentials` to use")
#define BATCH PARAM(first_task, "of this batch"), PARAM(batch, "how many tasks it has")

STAGE(directions, define_harmonics, "Weigh the spherical harmonics of a ray",
      PORTS(READS(ray, 1, "direction and weight"), WRITES(harmonics, 1, "up to l = 4, times the weight")));

STAGE(phase, define_records, "Put the phase of one A into the radial weights of a ray",
      PORTS(POTENTIALS, RAYS, RADII, READS(weights, 3, "w s b(s) by grid, radius and projector"),
            WRITES(phased, 2, "by radius, then by projector")),
      PARAMS(PARTS, STEP));

STAGE(phase_series, define_records, "Expand the phase at one point in Chebyshev polynomials of A",
      PORTS(RAYS, READS(knots, 2, "the radii that stand for each grid"),
            READS(axes, 2, "of the box that holds A, times its half widths"), ORDERS, ORDER_COUNTS,
            SCATTERS(basis, 2, "by term, then by grid, ray and knot")),
      PARAMS(PARTS));

STAGE(chebyshev, define_records, "Evaluate the polynomials of the series at one A",
      PORTS(POTENTIALS, READS(inverse_axes, 2, "of the box that holds A, over its half widths"), ORDERS,
            ORDER_COUNTS, WRITES(factors, 1, "two for each term")),
      PARAMS(STEP));

STAGE(clip, define_records, "Find the part of a ray that lies inside an atom's orbitals",
      PORTS(TASKS, SPHERES, RAYS, RADII, WRITES(span, 1, "first and end of its radii")), PARAMS(BATCH));

STAGE(sample, define_harmonics, "Evaluate an atom's orbitals along a ray",
      PORTS(TASKS, SPHERES, RAYS, RADII, SPAN, READS(functions, 1, "the tables of all radial functions"),
            WRITES(samples, 2, "by orbital and radius")),
      PARAMS(BATCH, PARAM(s, "radial functions with l = 0"), PARAM(p, "with l = 1"), PARAM(d, "with l = 2"),
             PARAM(f, "with l = 3"), PARAM(g, "with l = 4")));

STAGE(radial, define_records, "Sum the samples of a ray with its radial weights",
      PORTS(TASKS, SPAN, READS(samples, 2, "by orbital and radius"),
            READS(weights, 3, "tables by radius and column; the columns are a multiple of 4"),
            WRITES(sums, 2, "by orbital and column")),
      PARAMS(BATCH,
             PARAM(ray_tables, "the rays, if each has its own table of weights on each grid; else 0")));

STAGE(angular, define_records, "Sum over the rays, to the overlaps or one term of their series",
      PORTS(TASKS, READS(bonds, 2, "the integers of each bond"), RAYS,
            READS(harmonics, 2, "of each ray, times its weight"), READS(spans, 2, "of each ray of the batch"),
            READS(sums, 3, "of each ray of the batch"),
            PORT(basis, 2, "the series of the phase; without it the sums hold the phase", .mode = WEFT_READ,
                 .is_optional = true),
            SCATTERS(moments, 1, "a panel for each bond and term")),
      PARAMS(BATCH, PARTS));

STAGE(expand, define_records, "Sum the series of a bond's overlaps at one A",
      PORTS(BOND, READS(moments, 1, "a panel for each bond and term"), READS(factors, 1, "two for each term"),
            WRITES(panel, 1, "the bond's overlaps")),
      PARAMS(PARTS));

STAGE(weigh, define_records, "Multiply a bond's overlaps by the projectors' strengths D",
      PORTS(BOND, PANEL, READS(starts, 1, "each channel's first entry of D"),
            READS(columns, 1, "each entry's other channel"), READS(strengths, 1, "each entry's value"),
            WRITES(weighed, 1, "the product")),
      PARAMS(PARTS));

STAGE(orient, define_records, "Store a bond's overlaps for its offset and for the opposite one",
      PORTS(BOND, PANEL, READS(orbital_parities, 1, "(-1)^l"), READS(channel_parities, 1, "(-1)^l"),
            SCATTERS(panels, 2, "by step")),
      PARAMS(PARTS));

STAGE(shift, define_records, "Refer a pair's overlaps to the origin of the cell",
      PORTS(READS(pair, 1, "the integers of the pair"), READS(centre, 1, "of its projectors"), POTENTIALS,
            READS(panels, 2, "Q by step"), MAY_SCATTER(P, 2, "by step"),
            MAY_SCATTER(Pr, 3, "by step and axis")),
      PARAMS(PARTS, STEP));

STAGE(assemble, define_records, "Gather one block of the nonlocal Hamiltonian and its current",
      PORTS(READS(block, 1, "the integers of the block"), READS(couples, 2, "the integers of each couple"),
            READS(left, 2, "Q D by step"), READS(right, 2, "Q by step"), MAY_SCATTER(H, 2, "by step"),
            MAY_SCATTER(J, 3, "by step and axis")),
      PARAMS(PARTS));
