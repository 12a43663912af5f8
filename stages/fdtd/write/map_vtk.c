/* An E sample is drawn as its edge and an H sample as its face. The insides of bodies are left out, so the
 * file grows with their area. */
#include "stages/fdtd/write/map_vtk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "stages/fdtd/paint.h"

/* The file's values of `kind`. */
typedef enum { PEC = 1, PMC, ISOTROPIC, LAYERS, LUMPED, NODAL_SOURCE, WIRE } shape_kind;

typedef struct {
    fdtd_component component;
    int cell[3];
    shape_kind kind;
    int64_t material_id;
} map_shape;

/* Shapes go to a memory stream, which serves as a list that grows. */
static void add_shape(FILE *shapes, map_shape shape)
{
    fwrite(&shape, sizeof shape, 1, shapes);
}

static shape_kind kind_of(const fdtd_model *model, int index)
{
    const fdtd_medium *medium = &model->media[index];
    if (index == FDTD_VACUUM)
        return NODAL_SOURCE;
    if (medium->is_pec || medium->is_pmc)
        return medium->is_pec ? PEC : PMC;
    if (medium->is_layered || medium->is_lumped)
        return medium->is_layered ? LAYERS : LUMPED;
    return ISOTROPIC;
}

/* Whether the same medium lies on every side: across an edge, or before and behind a face. */
static bool is_buried(const int *media, const fdtd_box *box, fdtd_component component, const int cell[3])
{
    const int own = media[weft_fdtd_box_offset(box, cell[0], cell[1], cell[2])];
    for (int axis = 0; axis < 3; axis++)
        for (int step = -1; step <= 1 && !weft_fdtd_is_staggered(component, axis); step += 2) {
            int next[3] = {cell[0], cell[1], cell[2]};
            next[axis] += step;
            if (!weft_fdtd_box_holds(box, next) ||
                media[weft_fdtd_box_offset(box, next[0], next[1], next[2])] != own)
                return false;
        }
    return true;
}

static bool add_media(const fdtd_model *model, fdtd_component component, FILE *shapes)
{
    const fdtd_box box = weft_fdtd_samples_inside(&model->grid, component);
    int *media = weft_fdtd_paint(model, component, box);
    if (!media)
        return false;
    const int *medium = media;
    for (int i = box.lo[0]; i < box.hi[0]; i++)
        for (int j = box.lo[1]; j < box.hi[1]; j++)
            for (int k = box.lo[2]; k < box.hi[2]; k++, medium++)
                if (*medium != FDTD_BACKGROUND && !is_buried(media, &box, component, (int[]){i, j, k}))
                    add_shape(shapes, (map_shape){component,
                                                  {i, j, k},
                                                  kind_of(model, *medium),
                                                  model->media[*medium].material_id});
    free(media);
    return true;
}

/* The caller frees *list, also after a failure, which is for want of memory. */
static bool list_shapes(const fdtd_model *model, char **list, size_t *bytes)
{
    FILE *shapes = open_memstream(list, bytes);
    if (!shapes)
        return false;
    bool is_whole = true;
    for (fdtd_field field = FDTD_E; field <= FDTD_H; field++)
        for (int axis = 0; axis < 3; axis++)
            is_whole = is_whole && add_media(model, (fdtd_component){field, axis}, shapes);
    for (size_t s = 0; s < model->wires.segment_count; s++) {
        const fdtd_wire_segment *segment = &model->wires.segments[s];
        map_shape shape = {{FDTD_E, segment->axis}, .kind = WIRE, .material_id = segment->material_id};
        memcpy(shape.cell, segment->cell, sizeof shape.cell);
        add_shape(shapes, shape);
    }
    is_whole = is_whole && !ferror(shapes);
    return fclose(shapes) == 0 && is_whole;
}

static int corner_count(const map_shape *shape)
{
    return shape->component.field == FDTD_E ? 2 : 4;
}

static void print_corners(const fdtd_grid *grid, const map_shape *shape, FILE *file)
{
    const int own = shape->component.axis;
    for (int corner = 0; corner < corner_count(shape); corner++) {
        int node[3] = {shape->cell[0], shape->cell[1], shape->cell[2]};
        if (shape->component.field == FDTD_E) {
            node[own] += corner;
        } else {
            node[(own + 1) % 3] += corner == 1 || corner == 2;
            node[(own + 2) % 3] += corner >= 2;
        }
        for (int axis = 0; axis < 3; axis++)
            fprintf(file, "%.12g%c", grid->axes[axis].origin + grid->axes[axis].nodes[node[axis]],
                    axis < 2 ? ' ' : '\n');
    }
}

static void print_map(const fdtd_grid *grid, const map_shape *shapes, size_t count, FILE *file)
{
    enum { VTK_LINE = 3, VTK_QUAD = 9 };
    size_t points = 0;
    for (size_t s = 0; s < count; s++)
        points += (size_t)corner_count(&shapes[s]);
    fputs("# vtk DataFile Version 3.0\n"
          "weft FDTD map; kind: 1 pec, 2 pmc, 3 isotropic, 4 layers, 5 lumped, 6 nodal source, 7 wire\n"
          "ASCII\nDATASET UNSTRUCTURED_GRID\n",
          file);
    fprintf(file, "POINTS %zu double\n", points);
    for (size_t s = 0; s < count; s++)
        print_corners(grid, &shapes[s], file);

    fprintf(file, "CELLS %zu %zu\n", count, count + points);
    for (size_t s = 0, point = 0; s < count; s++) {
        fprintf(file, "%d", corner_count(&shapes[s]));
        for (int corner = 0; corner < corner_count(&shapes[s]); corner++)
            fprintf(file, " %zu", point++);
        fputc('\n', file);
    }
    fprintf(file, "CELL_TYPES %zu\n", count);
    for (size_t s = 0; s < count; s++)
        fprintf(file, "%d\n", shapes[s].component.field == FDTD_E ? VTK_LINE : VTK_QUAD);

    fprintf(file, "CELL_DATA %zu\nSCALARS kind int 1\nLOOKUP_TABLE default\n", count);
    for (size_t s = 0; s < count; s++)
        fprintf(file, "%d\n", (int)shapes[s].kind);
    fprintf(file, "FIELD ids 1\nmaterialId 1 %zu long\n", count);
    for (size_t s = 0; s < count; s++)
        fprintf(file, "%" PRId64 "\n", shapes[s].material_id);
}

static weft_status write_shapes(const fdtd_model *model, const map_shape *shapes, size_t count,
                                weft_output *output, weft_error *err)
{
    const char *path;
    FILE *file;
    WEFT_TRY(weft_output_stage(output, model->map_name, &path, err));
    WEFT_TRY(weft_file_create(path, &file, err));
    print_map(&model->grid, shapes, count, file);
    return weft_file_finish(file, model->map_name, err);
}

weft_status weft_fdtd_write_map(const fdtd_model *model, weft_output *output, weft_error *err)
{
    if (!model->map_name[0])
        return WEFT_OK;
    char *list = NULL;
    size_t bytes = 0;
    const weft_status status =
        list_shapes(model, &list, &bytes)
            ? write_shapes(model, (const map_shape *)list, bytes / sizeof(map_shape), output, err)
            : weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", model->map_name);
    free(list);
    return status;
}
