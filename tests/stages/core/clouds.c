#include "stages/core/clouds.h"

#include <math.h>

void cloud_add(double *grid, const int cells[3], const double position[3], double weight)
{
    for (int corner = 0; corner < 8; corner++) {
        double share = weight;
        int offset = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double point = floor(position[axis]) + (corner >> axis & 1);
            share *= 1 - fabs(position[axis] - point);
            offset = offset * cells[axis] + (int)(point - cells[axis] * floor(point / cells[axis]));
        }
        grid[offset] += share;
    }
}

void cloud_add_lattice(double *grid, const int cells[3], const double *weights, const int particles[3],
                       double *const displacements[3], bool aligns_origins)
{
    for (int n = 0; n < particles[0] * particles[1] * particles[2]; n++) {
        const int index[] = {n / particles[2] / particles[1], n / particles[2] % particles[1],
                             n % particles[2]};
        double position[3];
        int home = 0;
        for (int axis = 0; axis < 3; axis++) {
            const double ratio = (double)cells[axis] / particles[axis];
            const int twice = 2 * index[axis] * cells[axis] + (aligns_origins ? particles[axis] : 0);
            home = home * cells[axis] + twice / (2 * particles[axis]) % cells[axis];
            position[axis] = aligns_origins ? index[axis] * ratio : (index[axis] + 0.5) * ratio - 0.5;
        }
        for (int axis = 0; axis < 3; axis++)
            position[axis] += displacements[axis][home];
        cloud_add(grid, cells, position, weights[n]);
    }
}
