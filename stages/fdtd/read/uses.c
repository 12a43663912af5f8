/* Associations and sources may name an element any number of times, so a small file can stand for a vast
 * model. This adds up what they name, and leaves anything malformed to their readers. */
#include "stages/fdtd/read/reader.h"

enum { MOST_INTERVALS = 100000000, MOST_SEGMENTS = 1 << 28 };

static weft_status add_elements(fdtd_reader *reader, const weft_json *user, fdtd_element_size *total)
{
    const weft_json ids = weft_json_key(user, "elementIds");
    for (size_t i = 0; i < json_array_size(ids.value); i++) {
        const weft_json id = weft_json_item(&ids, i);
        weft_json element;
        if (weft_fdtd_find_id(reader, &reader->elements, &id, &element) != WEFT_OK)
            continue;
        total->intervals += reader->element_sizes[element.index].intervals;
        total->edges += reader->element_sizes[element.index].edges;
    }
    if (total->intervals > MOST_INTERVALS)
        return weft_fail_at(reader->err, &ids,
                            "with these, associations and sources name more than %d intervals in all",
                            MOST_INTERVALS);
    if (total->edges > MOST_SEGMENTS)
        return weft_fail_at(reader->err, &ids, "with this, the wires have more than %d segments in all",
                            MOST_SEGMENTS);
    return WEFT_OK;
}

weft_status weft_fdtd_check_uses(fdtd_reader *reader)
{
    const weft_json lists[] = {weft_json_key(&reader->root, "materialAssociations"),
                               weft_json_key(&reader->root, "sources")};
    fdtd_element_size total = {0};
    for (const weft_json *list = lists; list < lists + WEFT_COUNT(lists); list++)
        for (size_t i = 0; i < json_array_size(list->value); i++) {
            const weft_json user = weft_json_item(list, i);
            WEFT_TRY(add_elements(reader, &user, &total));
        }
    return weft_fdtd_check_size(reader, &lists[0], "the wires",
                                (double)total.edges * (sizeof(fdtd_wire_segment) + sizeof(fdtd_wire_node)));
}
