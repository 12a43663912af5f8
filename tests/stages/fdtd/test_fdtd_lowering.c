/* The graph and the tables that an input becomes. Nothing here runs on a device. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fdtd_testing.h"

#define SOURCE "'sources': [{'type': 'nodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [1]}]"

static const double dt = 1e-11F;

static json_t *part_of(const weft_case *lowered, const char *key)
{
    return json_object_get(weft_document_root(lowered->document), key);
}

static int count_step_nodes(const weft_case *lowered, const char *prefix)
{
    const json_t *nodes = json_object_get(json_array_get(part_of(lowered, "nodes"), 0), "nodes");
    int count = 0;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(nodes, i), "name"));
        count += strncmp(name, prefix, strlen(prefix)) == 0;
    }
    return count;
}

/* What the gain of an Ez sample says of its medium; infinite for PEC. Takes indices of the buffer. */
static double permittivity_at(const weft_case *lowered, int i, int j, int k)
{
    const weft_array *grid = weft_document_table(lowered->document, "ez_medium.npy");
    const weft_array *gains = weft_document_table(lowered->document, "ez_gain.npy");
    const int64_t offset = (i * grid->shape[1] + j) * grid->shape[2] + k;
    const int entry =
        grid->type == WEFT_U8 ? ((uint8_t *)grid->data)[offset] : ((int32_t *)grid->data)[offset];
    return dt / (EPS0 * ((float *)gains->data)[entry]);
}

static void each_component_and_face_has_its_own_node(void **state)
{
    (void)state;
    fdtd_write_case("{'boundary': {'all': null, 'xLower': {'type': 'pml'}, 'xUpper': {'type': 'mur'},"
                    " 'yLower': {'type': 'periodic'}, 'yUpper': {'type': 'periodic'},"
                    " 'zLower': {'type': 'pec'}, 'zUpper': {'type': 'pmc'}}}");
    weft_case *lowered = fdtd_lower();
    assert_int_equal(count_step_nodes(lowered, "update"), 6);
    assert_int_equal(count_step_nodes(lowered, "cpml"), 4);
    assert_int_equal(count_step_nodes(lowered, "mur"), 2);
    assert_int_equal(count_step_nodes(lowered, "periodic"), 4);
    assert_int_equal(count_step_nodes(lowered, "pmc"), 2);
    assert_int_equal(count_step_nodes(lowered, ""), 18);
    assert_near(lowered->work, 18 * 10 * 10 * 101, 0);
    weft_case_destroy(lowered);
}

static void walls_absorb_by_default(void **state)
{
    (void)state;
    fdtd_write_case("{'boundary': null}");
    weft_case *lowered = fdtd_lower();
    assert_int_equal(count_step_nodes(lowered, "mur"), 12);
    weft_case_destroy(lowered);
}

static void only_components_with_several_media_get_a_grid(void **state)
{
    (void)state;
    fdtd_write_case("{" SOURCE "}");
    weft_case *lowered = fdtd_lower();
    assert_null(weft_document_table(lowered->document, "ez_medium.npy"));
    weft_case_destroy(lowered);

    fdtd_write_case("{'materials': [{'id': 1, 'type': 'isotropic', 'relativePermittivity': 4}, {'id': 2, "
                    "'type': 'wire'}],"
                    " 'materialAssociations': [{'materialId': 1, 'elementIds': [3]}], " SOURCE "}");
    lowered = fdtd_lower();
    assert_int_equal(weft_document_table(lowered->document, "ez_gain.npy")->shape[0], 2);
    assert_null(weft_document_table(lowered->document, "hz_medium.npy"));
    weft_case_destroy(lowered);
}

static void the_first_medium_of_the_highest_priority_wins(void **state)
{
    (void)state;
    fdtd_write_case("{'mesh': {'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[5, 5, 0], [5, 5, 9]]]},"
                    "  {'id': 2, 'type': 'cell', 'intervals': [[[1, 1, 1], [6, 6, 6]]]},"
                    "  {'id': 3, 'type': 'cell', 'intervals': [[[8, 8, 8], [3, 3, 3]]]},"
                    "  {'id': 4, 'type': 'cell', 'intervals': [[[5, 1, 1], [5, 8, 8]]]},"
                    "  {'id': 5, 'type': 'cell', 'intervals': [[[5, 5, 1], [5, 5, 3]]]},"
                    "  {'id': 6, 'type': 'cell', 'intervals': [[[5, 5, 2], [5, 5, 3]]]}]},"
                    " 'background': {'absolutePermittivity': %.17g},"
                    " 'materials': [{'id': 2, 'type': 'isotropic', 'relativePermittivity': 2},"
                    "  {'id': 3, 'type': 'isotropic', 'relativePermittivity': 3},"
                    "  {'id': 4, 'type': 'isotropic', 'relativePermittivity': 4}, {'id': 5, 'type': 'pec'}, "
                    "{'id': 6, 'type': 'pmc'}],"
                    " 'materialAssociations': [{'materialId': 2, 'elementIds': [2]}, {'materialId': 3, "
                    "'elementIds': [3]},"
                    "  {'materialId': 4, 'elementIds': [4]}, {'materialId': 5, 'elementIds': [5]},"
                    "  {'materialId': 6, 'elementIds': [6]}], " SOURCE "}",
                    9 * EPS0);
    weft_case *lowered = fdtd_lower();
    assert_near(permittivity_at(lowered, 9, 9, 9), 9, 1e-5); /* background */
    assert_near(permittivity_at(lowered, 6, 6, 5), 2, 1e-5); /* on the first volume's edge */
    assert_near(permittivity_at(lowered, 6, 6, 6), 3, 1e-5); /* half a cell past it */
    assert_near(permittivity_at(lowered, 5, 4, 4), 4, 1e-5); /* surface over volumes */
    assert_near(permittivity_at(lowered, 5, 5, 4), 1, 1e-5); /* the source's vacuum over the surface */
    assert_true(isinf(permittivity_at(lowered, 5, 5, 1)));   /* PEC over the source */
    assert_near(permittivity_at(lowered, 5, 5, 2), 9, 1e-5); /* PMC over PEC */
    weft_case_destroy(lowered);
}

static void media_that_touch_a_wall_run_through_its_layers(void **state)
{
    (void)state;
    fdtd_write_case(
        "{'boundary': {'all': {'type': 'pml', 'layers': 4}},"
        " 'mesh': {'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[-3, 1, 2], [5, 5, 10]]]}]},"
        " 'materials': [{'id': 1, 'type': 'isotropic', 'relativePermittivity': 2}],"
        " 'materialAssociations': [{'materialId': 1, 'elementIds': [1]}]}");
    weft_case *lowered = fdtd_lower();
    const int origin = 5; /* four layers and a ghost */
    assert_near(permittivity_at(lowered, origin - 4, origin + 1, origin + 13), 2, 1e-5);
    assert_near(permittivity_at(lowered, origin - 4, origin, origin + 13), 1, 1e-5);
    assert_near(permittivity_at(lowered, origin, origin + 1, origin + 1), 1, 1e-5);
    weft_case_destroy(lowered);
}

static void more_than_256_media_get_a_wider_grid(void **state)
{
    (void)state;
    char *text[3];
    size_t sizes[3];
    FILE *lists[3];
    for (int i = 0; i < 3; i++)
        lists[i] = open_memstream(&text[i], &sizes[i]);
    for (int k = 0; k < 300; k++) {
        const char *comma = k ? "," : "";
        fprintf(lists[0], "%s{'id': %d, 'type': 'cell', 'intervals': [[[1, 1, %d], [2, 2, %d]]]}", comma, k,
                k, k + 1);
        fprintf(lists[1], "%s{'id': %d, 'type': 'isotropic', 'relativePermittivity': %d}", comma, k, k + 2);
        fprintf(lists[2], "%s{'materialId': %d, 'elementIds': [%d]}", comma, k, k);
    }
    for (int i = 0; i < 3; i++)
        fclose(lists[i]);
    fdtd_write_case("{'mesh': {'grid': {'numberOfCells': [4, 4, 300]}, 'elements': [%s]}, 'materials': [%s],"
                    " 'materialAssociations': [%s]}",
                    text[0], text[1], text[2]);
    weft_case *lowered = fdtd_lower();
    assert_int_equal(weft_document_table(lowered->document, "ez_medium.npy")->type, WEFT_I32);
    for (int k = 0; k < 300; k++)
        assert_near(permittivity_at(lowered, 1, 2, k), k + 2, 1e-3);
    weft_case_destroy(lowered);
    for (int i = 0; i < 3; i++)
        free(text[i]);
}

static void lines_that_make_a_sheet_share_a_node(void **state)
{
    (void)state;
    fdtd_write_case("{'mesh': {'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[5, 5, 4], [5, 5, 6]],"
                    " [[5, 6, 2], [5, 6, 6]], [[5, 5, 2], [5, 5, 4]], [[5, 7, 6], [5, 7, 2]]]}]}, " SOURCE
                    "}");
    weft_case *lowered = fdtd_lower();
    assert_int_equal(count_step_nodes(lowered, "source0"), 2); /* the last line runs the other way */
    weft_case_destroy(lowered);
}

static void an_unstable_time_step_is_shortened_and_the_run_keeps_its_length(void **state)
{
    (void)state;
    fdtd_write_case("{'general': {'timeStep': 4e-11}}");
    weft_case *lowered = fdtd_lower();
    const double limit = 0.8 * 0.01 / (LIGHT_SPEED * sqrt(3));
    assert_near(json_number_value(json_object_get(part_of(lowered, "params"), "dt")), limit, 1e-7 * limit);
    assert_int_equal(json_integer_value(json_object_get(part_of(lowered, "params"), "steps")), 259 + 1);
    assert_contains(fdtd_notices, "general.timeStep: 4e-11 s is above the stable limit; taking 259 steps");
    weft_case_destroy(lowered);
}

static void uneven_magnitudes_pass_when_asked(void **state)
{
    (void)state;
    fdtd_write_case("{'general': {'additionalArguments': ' -sgbc  -ignoresamplingerrors'}, " SOURCE "}");
    scratch_write("pulse.exc", "0 0\n2e-11 4\n9e-11 8\n");
    weft_case *lowered = fdtd_lower();
    assert_near(((float *)weft_document_table(lowered->document, "signals.npy")->data)[3], 6, 1e-5);
    weft_case_destroy(lowered);
}

static void loose_spellings_give_the_same_graph(void **state)
{
    (void)state;
    fdtd_write_case("{" SOURCE
                    ", 'probes': [{'name': 'p', 'type': 'point', 'elementIds': [2], 'directions': ['z']}]}");
    weft_case *strict = fdtd_lower();
    scratch_write_json(
        "case.fdtd.json",
        "\xEF\xBB\xBF{'_format': 'x', 'general': {'numberOfSteps': 100.0, 'timeStep': 1E-11, 'mtlnProblem': "
        "false},\r\n"
        " 'boundary': {'all': {'type': 'PEC'}},\r\n"
        " 'mesh': {'grid': {'numberOfCells': [10.0, 10, 10,], 'steps': {'x': [0.01], 'y': [0.01], 'z': "
        "[0.01]}},"
        "  'coordinates': [{'id': -8, 'relativePosition': [4.9, 4.0, 4.5]}],"
        "  'elements': [{'id': 1, 'type': 'Cell', 'intervals': [[[5, 5, 4], [5, 5, 6.0]], [[1, 1, 1], [1, 1, "
        "1]]]},"
        "   {'id': 2, 'type': 'NODE', 'coordinateIds': [-8]},\r\n]},"
        " 'sources': [{'type': 'NodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [1], 'hardness': "
        "'Soft'}],"
        " 'probes': [{'name': ' p ', 'type': 'Point', 'elementIds': [2], 'directions': ['Z']}]}");
    weft_case *loose = fdtd_lower();
    assert_true(json_equal(weft_document_root(strict->document), weft_document_root(loose->document)));
    assert_string_equal(fdtd_notices, "");
    weft_case_destroy(loose);
    weft_case_destroy(strict);
}

static void a_key_in_the_wrong_case_is_pointed_out(void **state)
{
    (void)state;
    fdtd_write_case("{'general': {'timeStep': null, 'timestep': 1e-12}}");
    weft_case_destroy(fdtd_lower());
    assert_contains(fdtd_notices, "general.timestep: ignored (did you mean \"timeStep\"?)");
}

static void a_time_domain_says_that_it_has_no_transfer_function(void **state)
{
    (void)state;
    fdtd_write_case("{'probes': [{'name': 'p', 'type': 'point', 'elementIds': [2],"
                    " 'domain': {'magnitudeFile': 'pulse.exc'}}]}");
    weft_case_destroy(fdtd_lower());
    assert_contains(fdtd_notices, "domain.magnitudeFile: ignored, because the domain's type is \"time\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(each_component_and_face_has_its_own_node),
        scratch_test(walls_absorb_by_default),
        scratch_test(only_components_with_several_media_get_a_grid),
        scratch_test(the_first_medium_of_the_highest_priority_wins),
        scratch_test(media_that_touch_a_wall_run_through_its_layers),
        scratch_test(more_than_256_media_get_a_wider_grid),
        scratch_test(lines_that_make_a_sheet_share_a_node),
        scratch_test(an_unstable_time_step_is_shortened_and_the_run_keeps_its_length),
        scratch_test(uneven_magnitudes_pass_when_asked),
        scratch_test(loose_spellings_give_the_same_graph),
        scratch_test(a_key_in_the_wrong_case_is_pointed_out),
        scratch_test(a_time_domain_says_that_it_has_no_transfer_function),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
