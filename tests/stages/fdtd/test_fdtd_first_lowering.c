/* A checkpoint of version 0.1.0 names its case by the lowered graph, so that lowering may never change. The
 * hashes are those of that version's documents and tables. */
#include <stdlib.h>
#include <string.h>

#include "fdtd_testing.h"

#define SHEET(layers)                                                                                     \
    "{'mesh': {'elements': [{'id': 1, 'type': 'cell', 'intervals': [[[2, 2, 5], [8, 8, 5]], [[2, 7, 4], " \
    "[2, 3, 1]]]}]},"                                                                                     \
    " 'materials': [{'id': 1, 'type': 'multilayeredSurface', 'layers': [" layers "]}],"                   \
    " 'materialAssociations': [{'materialId': 1, 'elementIds': [1]}]}"

static const struct pinned_case {
    const char *name, *changes;
    uint64_t hash;
} cases[] = {
    {"a thin sheet", SHEET("{'thickness': 1e-4, 'electricConductivity': 50}"), 0x1eea3814363c818d},
    {"a millimetre of aluminium, painted",
     SHEET("{'thickness': 1e-3, 'electricConductivity': 3.5e7}, {'thickness': 1e-4, 'relativePermittivity': "
           "3}"),
     0x3c4ef70908d412c2},
    {"the longest line",
     SHEET("{'thickness': 1.947e-3, 'electricConductivity': 3.5e7, 'magneticConductivity': 1}"),
     0x231e6133042e1447},
    {"a source, walls and a probe",
     "{'boundary': {'all': {'type': 'mur'}, 'xLower': {'type': 'pml', 'layers': 4}, 'zUpper': {'type': "
     "'pmc'}},"
     " 'sources': [{'type': 'nodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [1]}],"
     " 'probes': [{'name': 'p', 'type': 'point', 'elementIds': [2]}]}",
     0xb6ab7a42d23b2fb},
};

/* FNV-1a */
static uint64_t add_to_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
    return hash;
}

static uint64_t hash_of(const weft_document *document)
{
    char *text = json_dumps(weft_document_root(document), JSON_COMPACT);
    uint64_t hash = add_to_hash(0xcbf29ce484222325, text, strlen(text));
    free(text);
    const char *name;
    json_t *buffer;
    json_object_foreach (json_object_get(weft_document_root(document), "buffers"), name, buffer) {
        const char *from = json_string_value(json_object_get(buffer, "from"));
        const weft_array *table = from ? weft_document_table(document, from) : NULL;
        if (table)
            hash =
                add_to_hash(hash, table->data, (size_t)weft_array_count(table) * weft_type_size(table->type));
    }
    return hash;
}

static void is_lowered_as_released(void **state)
{
    const struct pinned_case *row = *state;
    fdtd_write_case("%s", row->changes);
    const weft_case_options options = {
        .real = WEFT_F32, .settings = (const char *[]){NULL}, .first_lowering = true};
    weft_case *lowered = NULL;
    weft_error err;
    assert_ok(weft_case_create("case.fdtd.json", &options, &lowered, &err), &err);
    assert_int_equal(hash_of(lowered->document), row->hash);
    weft_case_destroy(lowered);
}

static void a_checkpoint_knows_the_magnitude_files(void **state)
{
    (void)state;
    fdtd_write_case(
        "{'sources': [{'type': 'nodalSource', 'magnitudeFile': 'pulse.exc', 'elementIds': [1]}]}");
    weft_case *lowered = fdtd_lower();
    assert_string_equal(weft_case_origin(lowered).files[1], "pulse.exc");
    weft_case_destroy(lowered);
}

int main(void)
{
    struct CMUnitTest tests[1 + WEFT_COUNT(cases)] = {scratch_test(a_checkpoint_knows_the_magnitude_files)};
    for (size_t i = 0; i < WEFT_COUNT(cases); i++)
        tests[1 + i] = scratch_row(is_lowered_as_released, &cases[i]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
