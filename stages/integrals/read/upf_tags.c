#include "stages/integrals/read/upf_tags.h"

#include <ctype.h>
#include <string.h>

static char *find(char *from, char *end, char wanted)
{
    char *found = memchr(from, wanted, (size_t)(end - from));
    return found ? found : end;
}

static weft_status check_finite(integrals_scanner content)
{
    integrals_scanner word;
    while (weft_scanner_word(&content, &word)) {
        word.at += *word.at == '-' || *word.at == '+';
        if (isalpha((unsigned char)*word.at) &&
            (weft_scanner_is(&word, "nan") || weft_scanner_is(&word, "inf") ||
             weft_scanner_is(&word, "infinity")))
            return weft_scanner_fail(&word, "\"%.*s\" is not a finite number", INTEGRALS_QUOTE(word));
    }
    return WEFT_OK;
}

weft_status weft_upf_prepare(integrals_scanner *text)
{
    weft_scanner_erase(text, "<PP_INFO>", "</PP_INFO>");
    weft_scanner_erase(text, "<!--", "-->");
    integrals_scanner content = *text;
    int depth = 0;
    while (content.at < text->end) {
        char *opening = content.end = find(content.at, text->end, '<'),
             *closing = find(opening, text->end, '>');
        WEFT_TRY(check_finite(content));
        if (closing == text->end) {
            depth += opening != closing;
            break;
        }
        depth += opening[1] == '/' ? -1 : opening[1] != '?' && closing[-1] != '/';
        content.at = closing + 1;
    }
    content.at = text->end;
    return depth > 0 ? weft_scanner_fail(&content, "the file is truncated: a tag is not closed") : WEFT_OK;
}

bool weft_upf_next_tag(integrals_scanner *text, const char *name, integrals_tag *tag)
{
    const size_t length = strlen(name);
    while ((text->at = find(text->at, text->end, '<')) < text->end) {
        text->at++;
        if (strncasecmp(text->at, name, length) != 0 || !text->at[length] ||
            !strchr(".>/ \t\r\n", text->at[length]))
            continue;
        tag->attributes = *text;
        tag->attributes.part = name;
        for (int quote = 0; text->at < text->end && (quote || *text->at != '>'); text->at++)
            if (*text->at == quote || (!quote && strchr("\"'", *text->at)))
                quote = quote ? 0 : (unsigned char)*text->at;
        tag->attributes.end = text->at;
        tag->content = tag->attributes;
        tag->content.at = text->at + (text->at < text->end);
        tag->content.end = find(tag->content.at, text->end, '<');
        return true;
    }
    return false;
}

weft_status weft_upf_need_tag(integrals_scanner *text, const char *name, integrals_tag *tag)
{
    return weft_upf_next_tag(text, name, tag)
               ? WEFT_OK
               : weft_fail(text->err, WEFT_BAD_INPUT, "%s: a <%s> is missing", text->path, name);
}

bool weft_upf_attribute(const integrals_tag *tag, const char *name, integrals_scanner *value)
{
    integrals_scanner rest = tag->attributes;
    for (char *equals; (equals = find(rest.at, rest.end, '=')) < rest.end;) {
        integrals_scanner before = rest, word, key = rest;
        for (before.end = equals; weft_scanner_word(&before, &word);)
            key = word;
        rest.at = equals + 1;
        if (!weft_scanner_has_more(&rest))
            break;
        integrals_scanner quoted = rest;
        quoted.at++;
        quoted.end = find(quoted.at, rest.end, *rest.at);
        rest.at = quoted.end + (quoted.end < rest.end);
        if (weft_scanner_is(&key, name)) {
            weft_scanner_word(&quoted, value);
            return true;
        }
    }
    return false;
}

weft_status weft_upf_integer(const integrals_tag *tag, const char *name, int least, int most, int *out)
{
    integrals_scanner value;
    if (!weft_upf_attribute(tag, name, &value))
        return weft_scanner_fail(&tag->attributes, "<%s> has no %s", tag->attributes.part, name);
    return weft_scanner_integer(&value, name, least, most, out);
}
