#include "stages/transport/openmc/xml.h"

#include <math.h>
#include <string.h>

#include "base/choices.h"
#include "base/number.h"
#include "base/suggest.h"

static const char blanks[] = " \t\r\n";

static const char *name_of(const xmlNode *node)
{
    return (const char *)node->name;
}

static bool is_text(const xmlNode *node)
{
    return (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE) && node->content;
}

static const xmlAttr *attribute(const xmlNode *element, const char *name)
{
    const xmlAttr *found = element->properties;
    while (found && strcmp((const char *)found->name, name) != 0)
        found = found->next;
    return found;
}

const char *weft_openmc_place(transport_model *model, const xmlNode *element)
{
    const xmlAttr *id = attribute(element, "id");
    const char *label = id && id->children && id->children->content
                            ? TRANSPORT_TEXT(" id=\"%.20s\"", (const char *)id->children->content)
                            : "";
    return TRANSPORT_TEXT("%s: line %ld: <%.80s%s>", model->path, xmlGetLineNo(element), name_of(element),
                          label);
}

const xmlNode *weft_openmc_next(const xmlNode *node, const char *name)
{
    while (node && (node->type != XML_ELEMENT_NODE || strcmp(name_of(node), name) != 0))
        node = node->next;
    return node;
}

static void refuse_as_attribute(transport_model *model, const xmlNode *parent, const char *name)
{
    if (attribute(parent, name))
        OPENMC_REFUSE(parent, "%s must be an element, not an attribute", name);
}

openmc_elements weft_openmc_children(transport_model *model, const xmlNode *parent, const char *name)
{
    refuse_as_attribute(model, parent, name);
    openmc_elements children = {0};
    for (const xmlNode *child = weft_openmc_next(parent->children, name); child;
         child = weft_openmc_next(child->next, name))
        TRANSPORT_PUSH(children, child);
    return children;
}

static const xmlNode *only_child(transport_model *model, const xmlNode *parent, const char *name)
{
    const xmlNode *child = weft_openmc_next(parent->children, name);
    if (child && (weft_openmc_next(child->next, name) || attribute(parent, name)))
        OPENMC_REFUSE(parent, "%s is given twice", name);
    return child;
}

const xmlNode *weft_openmc_child(transport_model *model, const xmlNode *parent, const char *name)
{
    refuse_as_attribute(model, parent, name);
    return only_child(model, parent, name);
}

static void check_known(transport_model *model, const xmlNode *at, const char *kind, const char *name,
                        const char *const *names)
{
    weft_suggestion suggestion = {.misspelt = name};
    for (; *names; names++) {
        if (strcmp(*names, name) == 0)
            return;
        weft_suggestion_offer(&suggestion, *names);
    }
    OPENMC_REFUSE(at, "the %s \"%.80s\" is unknown or not supported%s", kind, name, suggestion.hint);
}

void weft_openmc_known(transport_model *model, const xmlNode *element, const char *const *names)
{
    for (const xmlAttr *each = element->properties; each; each = each->next)
        check_known(model, element, "attribute", (const char *)each->name, names);
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            check_known(model, child, "element", name_of(child), names);
        const char *text = is_text(child) ? (const char *)child->content : "";
        text += strspn(text, blanks);
        if (*text)
            OPENMC_REFUSE(element, "the text \"%.*s\" is in no attribute or element of its own",
                          (int)WEFT_MIN(strcspn(text, blanks), 80), text);
    }
}

/* Entities are refused with the document type that would declare them, so there are only texts and comments.
 */
static const char *content_of(transport_model *model, const xmlNode *element, const xmlNode *first)
{
    weft_text text = {.arena = &model->arena};
    for (const xmlNode *part = first; part; part = part->next) {
        if (part->type == XML_ELEMENT_NODE)
            OPENMC_REFUSE(element, "expected a value, got the element <%.80s>", name_of(part));
        if (is_text(part))
            weft_text_add(&text, "%s", (const char *)part->content);
    }
    const char *start = weft_text_string(&text) + strspn(weft_text_string(&text), blanks);
    size_t length = strlen(start);
    while (length > 0 && strchr(blanks, start[length - 1]))
        length--;
    return TRANSPORT_TEXT("%.*s", (int)length, start);
}

const char *weft_openmc_text(transport_model *model, const xmlNode *element, const char *name,
                             bool is_required)
{
    const xmlNode *child = only_child(model, element, name);
    const xmlAttr *given = attribute(element, name);
    if (child && child->properties)
        OPENMC_REFUSE(child, "the attribute \"%.80s\" is unknown or not supported",
                      (const char *)child->properties->name);
    if (child || given)
        return content_of(model, element, child ? child->children : given->children);
    if (is_required)
        OPENMC_REFUSE(element, "%s is missing", name);
    return NULL;
}

openmc_words weft_openmc_words(transport_model *model, const xmlNode *element, const char *name,
                               bool is_required)
{
    WEFT_LIST(const char *) words = {0};
    for (const char *at = weft_openmc_text(model, element, name, is_required); at && *at;
         at += strspn(at, blanks)) {
        const size_t length = strcspn(at, blanks);
        TRANSPORT_PUSH(words, TRANSPORT_TEXT("%.*s", (int)length, at));
        at += length;
    }
    if (is_required && words.count == 0)
        OPENMC_REFUSE(element, "%s is empty", name);
    return (openmc_words){words.count, words.items};
}

double *weft_openmc_numbers(transport_model *model, const xmlNode *element, const char *name, int *count)
{
    const openmc_words words = weft_openmc_words(model, element, name, true);
    if (*count > 0 && words.count != *count)
        OPENMC_REFUSE(element, "expected %d number%s in %s, got %d", *count, *count > 1 ? "s" : "", name,
                      words.count);
    *count = words.count;
    double *values = TRANSPORT_NEW(double, words.count);
    for (int n = 0; n < words.count; n++) {
        const char *end = words.items[n];
        if (!weft_read_number(&end, &values[n]) || *end || !(fabs(values[n]) <= 1e50))
            OPENMC_REFUSE(element, "expected a finite number in %s, got \"%.80s\"", name, words.items[n]);
    }
    return values;
}

double weft_openmc_number(transport_model *model, const xmlNode *element, const char *name, double fallback)
{
    return weft_openmc_text(model, element, name, isnan(fallback))
               ? *weft_openmc_numbers(model, element, name, &(int){1})
               : fallback;
}

int weft_openmc_match(transport_model *model, const xmlNode *element, const char *name, const char *word,
                      const char *const *choices)
{
    const int found = weft_choices_find(choices, word);
    if (found < 0)
        OPENMC_REFUSE(element, "%s \"%.80s\" is not supported; expected %s", name, word,
                      weft_choices_spell(choices, "\"").text);
    return found;
}

int weft_openmc_choice(transport_model *model, const xmlNode *element, const char *name,
                       const char *const *choices, int fallback)
{
    const char *word = weft_openmc_text(model, element, name, fallback < 0);
    return word ? weft_openmc_match(model, element, name, word, choices) : fallback;
}

const char *weft_openmc_id(transport_model *model, const xmlNode *element, const char *word)
{
    const size_t digits = strspn(word, "0123456789");
    if (digits == 0 || digits > 18 || word[digits])
        OPENMC_REFUSE(element, "expected an id, got \"%.80s\"", word);
    return word + WEFT_MIN(strspn(word, "0"), digits - 1);
}

const char *weft_openmc_add_id(transport_model *model, const xmlNode *element, weft_names *ids)
{
    const char *id = weft_openmc_id(model, element, weft_openmc_text(model, element, "id", true));
    if (weft_names_find(ids, id) >= 0)
        OPENMC_REFUSE(element, "duplicate id");
    weft_names_add(&model->arena, ids, id, (int)ids->count);
    return id;
}

int weft_openmc_find(transport_model *model, const xmlNode *element, const weft_names *ids, const char *word,
                     const char *noun)
{
    const int found = weft_names_find(ids, weft_openmc_id(model, element, word));
    if (found < 0)
        OPENMC_REFUSE(element, "unknown %s %s", noun, word);
    return found;
}

int weft_openmc_dimension(transport_model *model, const xmlNode *element, int least_axes, int *counts)
{
    int axes = 0;
    const double *given = weft_openmc_numbers(model, element, "dimension", &axes);
    if (axes < least_axes || axes > 3)
        OPENMC_REFUSE(element, "expected %d to 3 numbers in dimension, got %d", least_axes, axes);
    for (int a = 0; a < axes; a++) {
        if (given[a] < 1 || given[a] > TRANSPORT_MOST_BINS || given[a] != floor(given[a]))
            OPENMC_REFUSE(element, "expected whole numbers from 1 to %d in dimension, got %g",
                          TRANSPORT_MOST_BINS, given[a]);
        counts[a] = (int)given[a];
    }
    return axes;
}
