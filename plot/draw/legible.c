#include "plot/draw/legible.h"

#include <string.h>

#include "base/text.h"

/* The bytes of the first character, or 0 if cairo or an XML parser would refuse it. */
static int character_length(const unsigned char *text)
{
    if (text[0] < 0x80)
        return text[0] >= ' ' && text[0] != 0x7f;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    const int length = 2 + (text[0] >= 0xe0) + (text[0] >= 0xf0);
    unsigned code = text[0] & (0x7fU >> length);
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    static const unsigned least_code[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    const int is_surrogate = code >= 0xd800 && code <= 0xdfff;
    const int is_reserved = (code >= 0xfdd0 && code <= 0xfdef) || (code & 0xfffe) == 0xfffe;
    return code < least_code[length] || code > 0x10ffff || is_surrogate || is_reserved ? 0 : length;
}

char *weft_legible(weft_arena *arena, const char *text)
{
    char *copy = weft_arena_format(arena, "%s", text);
    for (char *at = copy; *at;) {
        const int length = character_length((const unsigned char *)at);
        if (length == 0)
            *at = '?';
        at += length;
    }
    return copy;
}

const char *weft_legible_markup(weft_arena *arena, const char *text)
{
    static const char specials[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    weft_text markup = {.arena = arena};
    for (const char *at = weft_legible(arena, text); *at; at++) {
        const char *special = strchr(specials, *at);
        if (special)
            weft_text_add(&markup, "%s", entities[special - specials]);
        else
            weft_text_add(&markup, "%c", *at);
    }
    return weft_text_string(&markup);
}
