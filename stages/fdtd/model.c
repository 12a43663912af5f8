#include "stages/fdtd/model.h"

#include <stdlib.h>

fdtd_columns weft_fdtd_probe_columns(const fdtd_probe *probe)
{
    if (probe->type == FDTD_WIRE_PROBE)
        return (fdtd_columns){
            5, {"", "_field", "_vplus", "_vminus", "_voltage"}, " -E*dl Vplus Vminus Vplus-Vminus"};
    return probe->has_incident ? (fdtd_columns){2, {"", "_incident"}, " incid"} : (fdtd_columns){1, {""}, ""};
}

void weft_fdtd_model_release(fdtd_model *model)
{
    for (int axis = 0; axis < 3; axis++) {
        free(model->grid.axes[axis].steps);
        free(model->grid.axes[axis].nodes);
    }
    for (size_t i = 0; i < model->magnitude_count; i++)
        free(model->magnitudes[i].rows);
    for (size_t i = 0; i < model->nodal_source_count; i++)
        free(model->nodal_sources[i].lines);
    for (size_t i = 0; i < model->probe_count; i++) {
        free(model->probes[i].intervals);
        free(model->probes[i].traces);
        free(model->probes[i].frequencies);
    }
    for (size_t i = 0; i < model->far_field_count; i++) {
        free(model->far_fields[i].frequencies.values);
        free(model->far_fields[i].theta.values);
        free(model->far_fields[i].phi.values);
    }
    free(model->far_fields);
    free(model->movies);
    free(model->media);
    free(model->solids);
    for (size_t i = 0; i < model->lumped_count; i++)
        free(model->lumped[i].lines);
    for (size_t i = 0; i < model->stack_count; i++) {
        free(model->stacks[i].cells);
        free(model->stacks[i].cores);
    }
    free(model->lumped);
    free(model->stacks);
    free(model->wires.nodes);
    free(model->wires.segments);
    free(model->wires.vertices);
    free(model->wires.rings);
    free(model->wires.generators);
    free(model->magnitudes);
    free(model->nodal_sources);
    free(model->plane_waves);
    free(model->probes);
}
