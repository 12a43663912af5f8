/* What `-mapvtk` asks for: the media as they were painted, and the wires, in a legacy VTK file. */
#ifndef WEFT_FDTD_MAP_VTK_H
#define WEFT_FDTD_MAP_VTK_H

#include "stages/fdtd/model.h"

/* Does nothing unless the model has a map's name. */
weft_status weft_fdtd_write_map(const fdtd_model *model, weft_output *output, weft_error *err);

#endif
