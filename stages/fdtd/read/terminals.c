/* The two ends of a wire's association: the terminals that they name. */
#include "stages/fdtd/read/reader.h"

/* The format spells "no capacitor" as a huge one. */
#define LEAST_SHORT_CAPACITANCE 1e7

static weft_status read_termination(fdtd_reader *reader, const weft_json *at, fdtd_wire_segment *segment)
{
    enum { OPEN, SHORT, SERIES };
    static const char *const supported[] = {"open", "short", "series", NULL};
    static const char *const unsupported[] = {"circuit", "network", "parallel", "RsLCp", "RLsCp",
                                              "LsRCp",   "CsLRp",   "RCsLp",    "LCsRp", NULL};
    int type;
    double resistance, inductance, capacitance;
    WEFT_TRY(weft_fdtd_read_type(reader, at, supported, unsupported, &type));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "resistance", FDTD_NOT_NEGATIVE, 0, &resistance));
    WEFT_TRY(weft_fdtd_read_number(reader, at, "inductance", FDTD_NOT_NEGATIVE, 0, &inductance));
    if (type != SERIES) {
        if (resistance > 0 || inductance > 0)
            weft_fdtd_notify(reader, at,
                             "resistance and inductance are ignored unless the type is \"series\"");
        return WEFT_OK;
    }

    const weft_json capacitor = weft_json_key(at, "capacitance");
    if (capacitor.value) {
        WEFT_TRY(weft_json_number(&capacitor, &capacitance, reader->err));
        if (capacitance <= LEAST_SHORT_CAPACITANCE)
            return weft_fail_at(reader->err, &capacitor,
                                "a capacitor in a \"series\" termination is not supported");
    }
    segment->resistance += resistance / segment->length;
    segment->inductance += inductance / segment->length;
    return WEFT_OK;
}

weft_status weft_fdtd_read_terminal(fdtd_reader *reader, const fdtd_catalogue *materials,
                                    const weft_json *association, const char *key, fdtd_wire_segment *segment)
{
    const weft_json id = weft_json_key(association, key);
    weft_json terminal;
    int type;
    WEFT_TRY(weft_fdtd_find_id(reader, materials, &id, &terminal));
    WEFT_TRY(weft_fdtd_read_choice(reader, &terminal, "type", (const char *[]){"terminal", NULL}, -1, &type));

    const weft_json terminations = weft_json_key(&terminal, "terminations");
    size_t count;
    WEFT_TRY(weft_json_list(&terminations, &count, reader->err));
    if (count != 1)
        return weft_fail_at(reader->err, &terminations, "%s",
                            count ? "several terminations are not supported" : "expected one termination");
    const weft_json termination = weft_json_item(&terminations, 0);
    return read_termination(reader, &termination, segment);
}
