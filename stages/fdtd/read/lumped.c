/* Lumped elements. An association's lines are painted as PEC leads, and once every medium is known, the first
 * edge that they keep becomes the element. */
#include <string.h>

#include "stages/fdtd/edge_media.h"
#include "stages/fdtd/paint.h"
#include "stages/fdtd/read/reader.h"

static weft_status read_circuit(fdtd_reader *reader, const weft_json *at, fdtd_lumped *lumped)
{
    enum { RESISTOR, INDUCTOR, CAPACITOR };
    static const char *const models[] = {"resistor", "inductor", "capacitor", NULL};
    int model;
    WEFT_TRY(weft_fdtd_read_choice(reader, at, "model", models, -1, &model));
    lumped->last_time = INFINITY;
    if (model == INDUCTOR) {
        WEFT_TRY(weft_fdtd_read_number(reader, at, "inductance", FDTD_POSITIVE, NAN, &lumped->inductance));
        return weft_fdtd_read_number(reader, at, "resistance", FDTD_NOT_NEGATIVE, 0, &lumped->resistance);
    }
    WEFT_TRY(weft_fdtd_read_number(reader, at, "resistance", FDTD_POSITIVE, NAN, &lumped->resistance));
    if (model == CAPACITOR)
        return weft_fdtd_read_number(reader, at, "capacitance", FDTD_NOT_NEGATIVE, NAN, &lumped->capacitance);
    WEFT_TRY(weft_fdtd_read_number(reader, at, "startingTime", FDTD_NOT_NEGATIVE, 0, &lumped->first_time));
    const double end = (double)reader->model->steps * reader->model->dt;
    const weft_json start = weft_json_key(at, "startingTime");
    if (lumped->first_time > end)
        weft_fdtd_notify(reader, &start, "is after the run's last step, so the resistor stays open");
    return weft_fdtd_read_number(reader, at, "endTime", FDTD_NOT_NEGATIVE, 1, &lumped->last_time);
}

weft_status weft_fdtd_read_lumped(fdtd_reader *reader, const weft_json *association,
                                  const weft_json *material)
{
    fdtd_model *model = reader->model;
    fdtd_lumped lumped = {.association = association->index};
    WEFT_TRY(read_circuit(reader, material, &lumped));
    fdtd_medium leads = model->media[FDTD_BACKGROUND];
    leads.is_pec = true;
    leads.material_id = weft_fdtd_id_of(material);
    WEFT_TRY(weft_fdtd_add_medium(reader, leads, &lumped.leads));
    WEFT_TRY(FDTD_MAKE_ROOM(reader, model->lumped, model->lumped_count));
    WEFT_TRY(weft_fdtd_read_intervals_of(reader, association, 1, "a lumped element", &lumped.lines,
                                         &lumped.line_count));
    model->lumped[model->lumped_count++] = lumped;
    for (size_t i = 0; i < lumped.line_count; i++)
        WEFT_TRY(weft_fdtd_add_solid(reader, lumped.lines[i], lumped.leads, FDTD_PRIORITY_LINE));
    return WEFT_OK;
}

static bool find_element(const fdtd_edge_media *edges, fdtd_lumped *lumped)
{
    const fdtd_model *model = edges->model;
    for (size_t i = 0; i < lumped->line_count; i++) {
        const fdtd_component e = {FDTD_E, lumped->lines[i].axis};
        const fdtd_box box = weft_fdtd_box_overlap(weft_fdtd_samples_in(&lumped->lines[i], e),
                                                   weft_fdtd_samples_inside(&model->grid, e));
        lumped->axis = e.axis;
        memcpy(lumped->cell, box.lo, sizeof lumped->cell);
        for (; weft_fdtd_box_holds(&box, lumped->cell); lumped->cell[e.axis]++)
            if (weft_fdtd_edge_medium(edges, e.axis, lumped->cell) == &model->media[lumped->leads])
                return true;
    }
    return false;
}

static weft_status paint_element(fdtd_reader *reader, const fdtd_lumped *lumped)
{
    if (!lumped->is_placed) {
        const weft_json list = weft_json_key(&reader->root, "materialAssociations");
        const weft_json at = weft_json_item(&list, lumped->association);
        weft_fdtd_notify(
            reader, &at,
            "the lumped element does nothing: its edges are outside the grid or hold another medium");
        return WEFT_OK;
    }
    fdtd_medium element = reader->model->media[lumped->leads];
    element.is_pec = false;
    element.is_lumped = true;
    int medium, end[3] = {lumped->cell[0], lumped->cell[1], lumped->cell[2]};
    end[lumped->axis]++;
    WEFT_TRY(weft_fdtd_add_medium(reader, element, &medium));
    return weft_fdtd_add_solid(reader, weft_fdtd_interval(lumped->cell, end), medium, FDTD_PRIORITY_ELEMENT);
}

weft_status weft_fdtd_place_lumped(fdtd_reader *reader)
{
    fdtd_model *model = reader->model;
    if (model->lumped_count == 0)
        return WEFT_OK;
    fdtd_box box = {0};
    for (const fdtd_lumped *lumped = model->lumped; lumped < model->lumped + model->lumped_count; lumped++)
        for (size_t i = 0; i < lumped->line_count; i++)
            weft_fdtd_cover_nodes(&box, lumped->lines[i].lo, lumped->lines[i].hi);
    fdtd_edge_media edges;
    const bool is_painted = weft_fdtd_edge_media_paint(model, box, &edges);
    for (size_t i = 0; is_painted && i < model->lumped_count; i++)
        model->lumped[i].is_placed = find_element(&edges, &model->lumped[i]);
    weft_fdtd_edge_media_release(&edges);
    if (!is_painted)
        return weft_fail(reader->err, WEFT_NO_MEMORY, "out of memory");

    for (size_t i = 0; i < model->lumped_count; i++)
        WEFT_TRY(paint_element(reader, &model->lumped[i]));
    weft_fdtd_sort_solids(model);
    return WEFT_OK;
}
