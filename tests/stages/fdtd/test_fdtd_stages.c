/* Each stage, along each axis, against its formula. Every port has its own buffer, which is NaN outside the
 * declared footprint, and whatever is outside the box must come back as it was. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fdtd_testing.h"
#include "stages/fdtd/fdtd.h"

enum { NX = 5, NY = 6, NZ = 21, CELLS = NX * NY * NZ, MOST_PORTS = 7 };
static const int shape[3] = {NX, NY, NZ}, strides[3] = {NY * NZ, NZ, 1};
static const int box_lo[3] = {2, 2, 3}, box_hi[3] = {3, 4, 18};

typedef float port_values[MOST_PORTS][CELLS];

/* Gives the new values of the ports that are written, which come first. */
typedef void formula(port_values in, int cell, int axis, double out[2]);

static void update_e(port_values in, int cell, int axis, double out[2])
{
    enum { E, H_A, H_B, DECAY, GAIN, INVERSE_A, INVERSE_B };
    const int a = strides[(axis + 1) % 3], b = strides[(axis + 2) % 3];
    out[0] = in[DECAY][cell] * in[E][cell] +
             in[GAIN][cell] * ((in[H_B][cell] - in[H_B][cell - a]) * in[INVERSE_A][cell] -
                               (in[H_A][cell] - in[H_A][cell - b]) * in[INVERSE_B][cell]);
}

static void update_h(port_values in, int cell, int axis, double out[2])
{
    enum { H, E_A, E_B, DECAY, GAIN, INVERSE_A, INVERSE_B };
    const int a = strides[(axis + 1) % 3], b = strides[(axis + 2) % 3];
    out[0] = in[DECAY][cell] * in[H][cell] -
             in[GAIN][cell] * ((in[E_B][cell + a] - in[E_B][cell]) * in[INVERSE_A][cell] -
                               (in[E_A][cell + b] - in[E_A][cell]) * in[INVERSE_B][cell]);
}

static double sign_for(int axis)
{
    return axis == 1 ? -1 : 1;
}

static void cpml_e(port_values in, int cell, int axis, double out[2])
{
    enum { E, PSI, H, DECAY, GAIN, INVERSE };
    const double slope = (in[H][cell] - in[H][cell - strides[axis]]) * in[INVERSE][cell];
    out[PSI] = in[DECAY][cell] * (in[PSI][cell] + slope) - slope;
    out[E] = in[E][cell] + sign_for(axis) * in[GAIN][cell] * out[PSI];
}

static void cpml_h(port_values in, int cell, int axis, double out[2])
{
    enum { H, PSI, E, DECAY, GAIN, INVERSE };
    const double slope = (in[E][cell + strides[axis]] - in[E][cell]) * in[INVERSE][cell];
    out[PSI] = in[DECAY][cell] * (in[PSI][cell] + slope) - slope;
    out[H] = in[H][cell] - sign_for(axis) * in[GAIN][cell] * out[PSI];
}

static void mur(port_values in, int cell, int axis, double out[2])
{
    enum { GHOST, PREVIOUS, INSIDE, COEFFICIENT };
    (void)axis;
    out[GHOST] = in[PREVIOUS][cell] + in[COEFFICIENT][cell] * (in[INSIDE][cell] - in[GHOST][cell]);
    out[PREVIOUS] = in[INSIDE][cell];
}

static const struct stage_case {
    const char *name;
    const weft_stage *stage;
    formula *expected;
} cases[] = {
    {"update_e", &weft_stage_fdtd_update_e, update_e},
    {"update_h", &weft_stage_fdtd_update_h, update_h},
    {"cpml_e", &weft_stage_fdtd_cpml_e, cpml_e},
    {"cpml_h", &weft_stage_fdtd_cpml_h, cpml_h},
    {"mur", &weft_stage_fdtd_mur, mur},
};

static bool is_within(int cell, const weft_port *footprint)
{
    for (int axis = 0; axis < 3; axis++) {
        const int index = cell / strides[axis] % shape[axis];
        if (index < box_lo[axis] - footprint->reach_below[axis] ||
            index >= box_hi[axis] + footprint->reach_above[axis])
            return false;
    }
    return true;
}

static void add_node(json_t *graph, const weft_stage *stage, int axis, port_values in)
{
    json_t *bindings = json_object(), *params = json_object();
    for (int p = 0; stage->ports[p].name; p++) {
        const weft_port *port = &stage->ports[p];
        for (int cell = 0; cell < CELLS; cell++)
            in[p][cell] = is_within(cell, port) || port->mode != WEFT_READ ? (float)drand48() : NAN;
        char name[64], file[80];
        snprintf(name, sizeof name, "%s_%d", port->name, axis);
        snprintf(file, sizeof file, "%s.npy", name);
        weft_error err;
        assert_ok(weft_array_save_npy(file, &(weft_array){WEFT_F32, 3, {NX, NY, NZ}, in[p]}, &err), &err);
        json_object_set_new(json_object_get(graph, "buffers"), name,
                            json_pack("{sss[iii]ss}", "type", "f32", "shape", NX, NY, NZ, "from", file));
        json_object_set_new(bindings, port->name, json_string(name));
        if (port->mode != WEFT_READ)
            json_array_append_new(json_object_get(graph, "outputs"), json_string(name));
    }
    for (const weft_param *param = stage->params; param && param->name; param++)
        json_object_set_new(params, param->name,
                            json_integer(strcmp(param->name, "axis") == 0 ? axis : (int)sign_for(axis)));
    json_array_append_new(json_object_get(graph, "nodes"),
                          json_pack("{sssosos[[ii][ii][ii]]}", "stage", stage->name, "buffers", bindings,
                                    "params", params, "box", box_lo[0], box_hi[0], box_lo[1], box_hi[1],
                                    box_lo[2], box_hi[2]));
}

static void check_node(const struct stage_case *row, int axis, port_values in)
{
    for (int p = 0; row->stage->ports[p].mode != WEFT_READ; p++) {
        char source[80];
        snprintf(source, sizeof source, "out/result.h5:/%s_%d", row->stage->ports[p].name, axis);
        weft_array got = {WEFT_F32, 3, {NX, NY, NZ}, NULL};
        weft_error err;
        assert_ok(weft_array_load(source, &got, &err), &err);
        for (int cell = 0; cell < CELLS; cell++) {
            double wanted[2] = {in[0][cell], in[1][cell]};
            if (is_within(cell, &(weft_port){0}))
                row->expected(in, cell, axis, wanted);
            assert_near(((float *)got.data)[cell], wanted[p], 1e-6);
        }
        weft_array_release(&got);
    }
}

static void follows_its_formula_within_its_footprint(void **state)
{
    const struct stage_case *row = *state;
    static port_values in[3];
    json_t *graph = json_pack("{sis{}s[]s[]}", "weft", 1, "buffers", "nodes", "outputs");
    for (int axis = 0; axis < 3; axis++)
        add_node(graph, row->stage, axis, in[axis]);
    assert_int_equal(json_dump_file(graph, "stage.weft.json", 0), 0);
    json_decref(graph);

    assert_succeeds(run_weft("run", "stage.weft.json", "--out", "out"));
    for (int axis = 0; axis < 3; axis++)
        check_node(row, axis, in[axis]);
}

int main(void)
{
    srand48(1);
    struct CMUnitTest tests[WEFT_COUNT(cases)];
    for (size_t i = 0; i < WEFT_COUNT(cases); i++)
        tests[i] = scratch_row(follows_its_formula_within_its_footprint, &cases[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
