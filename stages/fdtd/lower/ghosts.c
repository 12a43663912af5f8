/* A wall's tangential E gets the ordinary update, which reads a ghost H half a cell outside. These nodes set
 * it. Outside a PML it stays 0, and a PEC wall is never updated. */
#include <stdlib.h>

#include "stages/fdtd/lower/lower.h"
#include "stages/fdtd/paint.h"

typedef struct {
    fdtd_component component;
    int normal;
    int inside; /* the first index within the wall */
    fdtd_box box;
    const char *suffix; /* of its buffers' names */
} ghost_plane;

/* Reads a buffer that has the plane's two axes. */
static const char *plane_view(const fdtd_builder *builder, const char *buffer, int normal)
{
    return FDTD_TEXT(builder, "%s[%s]", buffer, (const char *[]){"j, k", "i, k", "i, j"}[normal]);
}

static weft_array plane_form(const fdtd_builder *builder, int normal)
{
    const weft_array whole = weft_fdtd_box_form(builder->real, builder->stored);
    return (weft_array){
        .type = whole.type, .rank = 2, .shape = {whole.shape[normal == 0], whole.shape[normal == 2 ? 1 : 2]}};
}

static const char *neighbour_inside(const fdtd_builder *builder, const ghost_plane *ghost)
{
    int offsets[3] = {0};
    offsets[ghost->normal] = ghost->inside - ghost->box.lo[ghost->normal];
    return weft_fdtd_view(builder, weft_fdtd_field_name(ghost->component), offsets);
}

static double mur_coefficient(const fdtd_model *model, const ghost_plane *ghost, int medium)
{
    const double travel =
        model->dt / sqrt(model->media[medium].permittivity * model->media[medium].permeability);
    const double step = weft_fdtd_step(&model->grid.axes[ghost->normal], ghost->inside);
    return (travel - step) / (travel + step);
}

/* A number, or a table where waves meet the wall at several speeds. */
static const char *bind_mur_coefficient(fdtd_builder *builder, const ghost_plane *ghost)
{
    const fdtd_model *model = builder->model;
    const fdtd_box plane = weft_fdtd_box_plane(builder->stored, ghost->normal, ghost->inside);
    const fdtd_box box = weft_fdtd_box_plane(ghost->box, ghost->normal, ghost->inside);
    int *media = weft_builder_need(builder->graph, weft_fdtd_paint(model, ghost->component, box));
    if (!media)
        return weft_builder_number(builder->graph, 0);

    const double first = mur_coefficient(model, ghost, media[0]);
    bool varies = false;
    for (int64_t i = weft_fdtd_box_count(box); i-- > 0 && !varies;)
        varies = mur_coefficient(model, ghost, media[i]) != first;

    const char *binding = weft_builder_number(builder->graph, first);
    if (varies) {
        const char *name = FDTD_TEXT(builder, "mur_coefficient_%s", ghost->suffix);
        const weft_array table = weft_builder_table(builder->graph, name, plane_form(builder, ghost->normal));
        const int *medium = media;
        for (int i = box.lo[0]; i < box.hi[0]; i++)
            for (int j = box.lo[1]; j < box.hi[1]; j++)
                for (int k = box.lo[2]; k < box.hi[2]; k++)
                    weft_table_put(&table, weft_fdtd_box_offset(&plane, i, j, k),
                                   mur_coefficient(model, ghost, *medium++));
        binding = plane_view(builder, name, ghost->normal);
    }
    free(media);
    return binding;
}

static void add_mur(fdtd_builder *builder, const ghost_plane *ghost, const char *name)
{
    const char *previous = FDTD_TEXT(builder, "mur_previous_%s", ghost->suffix);
    weft_builder_buffer(builder->graph, previous, plane_form(builder, ghost->normal));
    json_t *node = weft_fdtd_add_node(builder, name, "fdtd.mur", &ghost->box);
    weft_builder_define(builder->graph, node, "buffers", "ghost", weft_fdtd_field_name(ghost->component));
    weft_builder_define(builder->graph, node, "buffers", "previous",
                        plane_view(builder, previous, ghost->normal));
    weft_builder_define(builder->graph, node, "buffers", "inside", neighbour_inside(builder, ghost));
    weft_builder_define(builder->graph, node, "buffers", "coefficient", bind_mur_coefficient(builder, ghost));
}

static void add_ghost(fdtd_builder *builder, fdtd_component component, int normal, fdtd_side side)
{
    const fdtd_grid *grid = &builder->model->grid;
    const int cells = grid->axes[normal].cells;
    const fdtd_border_type type = grid->axes[normal].borders[side].type;
    const char *field = weft_fdtd_field_name(component), *wall = weft_fdtd_wall_name(normal, side);
    const bool copies_lower = (side == FDTD_LOWER) != (type == FDTD_PERIODIC);
    const ghost_plane ghost = {
        .component = component,
        .normal = normal,
        .inside = copies_lower ? 0 : cells - 1,
        .box = weft_fdtd_box_plane(weft_fdtd_samples_updated(grid, component), normal,
                                   side == FDTD_LOWER ? -1 : cells),
        .suffix = FDTD_TEXT(builder, "%s_%s", field, wall),
    };
    if (weft_fdtd_box_count(ghost.box) == 0)
        return;
    if (type == FDTD_PMC)
        weft_fdtd_add_map(builder, FDTD_TEXT(builder, "pmc %s %s", field, wall), &ghost.box, field,
                          FDTD_TEXT(builder, "-%s", neighbour_inside(builder, &ghost)));
    else if (type == FDTD_PERIODIC)
        weft_fdtd_add_map(builder, FDTD_TEXT(builder, "periodic %s %s", field, wall), &ghost.box, field,
                          neighbour_inside(builder, &ghost));
    else if (type == FDTD_MUR)
        add_mur(builder, &ghost, FDTD_TEXT(builder, "mur %s %s", field, wall));
}

void weft_fdtd_lower_ghosts(fdtd_builder *builder)
{
    /* z first: its ghosts lie in the rows that the updates have just walked. */
    for (int normal = 2; normal >= 0; normal--)
        for (fdtd_side side = FDTD_LOWER; side <= FDTD_UPPER; side++)
            for (int axis = 0; axis < 3; axis++)
                if (axis != normal)
                    add_ghost(builder, (fdtd_component){FDTD_H, axis}, normal, side);
}
