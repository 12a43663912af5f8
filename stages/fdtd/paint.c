#include "stages/fdtd/paint.h"

#include <stdlib.h>

fdtd_coefficients weft_fdtd_lossy_update(double storage, double conductivity, double dt)
{
    const double loss = conductivity * dt / (2 * storage);
    if (loss <= 1)
        return (fdtd_coefficients){(1 - loss) / (1 + loss), dt / (storage * (1 + loss))};
    /* The centred form would turn negative here, and ring. */
    return (fdtd_coefficients){exp(-2 * loss), -expm1(-2 * loss) / conductivity};
}

fdtd_coefficients weft_fdtd_coefficients(const fdtd_model *model, int medium, fdtd_field field)
{
    const fdtd_medium *of = &model->media[medium];
    if (of->is_pec || (of->is_pmc && field == FDTD_H))
        return (fdtd_coefficients){0, 0};
    /* These have updates of their own. */
    if (field == FDTD_E && (of->is_lumped || of->is_layered))
        return (fdtd_coefficients){1, 0};
    return weft_fdtd_lossy_update(field == FDTD_E ? of->permittivity : of->permeability,
                                  of->conductivity[field], model->dt);
}

static int winners_last(const void *one, const void *other)
{
    const fdtd_solid *a = one, *b = other;
    if (a->priority != b->priority)
        return a->priority < b->priority ? -1 : 1;
    return (a->order < b->order) - (a->order > b->order);
}

void weft_fdtd_sort_solids(fdtd_model *model)
{
    if (model->solid_count > 0)
        qsort(model->solids, model->solid_count, sizeof *model->solids, winners_last);
}

/* The samples that a solid covers. One that touches a wall runs on through the layers outside it. */
static fdtd_box solid_samples(const fdtd_grid *grid, const fdtd_solid *solid, fdtd_component component)
{
    const fdtd_box inside = weft_fdtd_samples_inside(grid, component);
    fdtd_box box = weft_fdtd_box_overlap(weft_fdtd_samples_in(&solid->interval, component), inside);
    if (weft_fdtd_box_count(box) == 0)
        return (fdtd_box){0};
    for (int axis = 0; axis < 3; axis++) {
        if (box.lo[axis] == inside.lo[axis])
            box.lo[axis] -= grid->axes[axis].borders[FDTD_LOWER].layers;
        if (box.hi[axis] == inside.hi[axis])
            box.hi[axis] += grid->axes[axis].borders[FDTD_UPPER].layers;
    }
    return box;
}

int *weft_fdtd_paint(const fdtd_model *model, fdtd_component component, fdtd_box box)
{
    _Static_assert(FDTD_BACKGROUND == 0, "calloc paints the background");
    int *media = calloc((size_t)weft_fdtd_box_count(box) + 1, sizeof *media);
    for (size_t s = 0; media && s < model->solid_count; s++) {
        const fdtd_solid *solid = &model->solids[s];
        const fdtd_box part = weft_fdtd_box_overlap(solid_samples(&model->grid, solid, component), box);
        for (int i = part.lo[0]; i < part.hi[0]; i++)
            for (int j = part.lo[1]; j < part.hi[1]; j++) {
                int *row = media + weft_fdtd_box_offset(&box, i, j, box.lo[2]);
                for (int k = part.lo[2]; k < part.hi[2]; k++)
                    row[k - box.lo[2]] = solid->medium;
            }
    }
    return media;
}

bool weft_fdtd_is_all_background(const fdtd_model *model, fdtd_component component)
{
    const fdtd_coefficients background = weft_fdtd_coefficients(model, FDTD_BACKGROUND, component.field);
    for (const fdtd_solid *solid = model->solids; solid != model->solids + model->solid_count; solid++) {
        const fdtd_coefficients own = weft_fdtd_coefficients(model, solid->medium, component.field);
        if ((own.decay != background.decay || own.gain != background.gain) &&
            weft_fdtd_box_count(solid_samples(&model->grid, solid, component)) > 0)
            return false;
    }
    return true;
}
