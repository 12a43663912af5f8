/* Parses a cell's region: sides of surfaces joined by ~, & and |, in falling precedence. */
#include <string.h>

#include "stages/transport/model.h"

typedef struct {
    transport_model *model;
    const char *place, *text, *at;
    const weft_names *surfaces;
    bool is_openmc;
    transport_cell *cell;
    int depth;
} parser;

static char peek(parser *self)
{
    self->at += strspn(self->at, " \t\r\n");
    return *self->at;
}

static bool accept(parser *self, char symbol)
{
    const bool is_there = peek(self) == symbol;
    self->at += is_there;
    return is_there;
}

static _Noreturn void refuse(parser *self, const char *cause)
{
    weft_transport_refuse(self->model, self->place, "%s at column %td of the region", cause,
                          self->at - self->text + 1);
}

static transport_region *parse_side(parser *self)
{
    transport_model *model = self->model;
    transport_region *side = TRANSPORT_NEW(transport_region, 1);
    side->is_negated = accept(self, '-');
    const bool has_sign = side->is_negated || accept(self, '+');
    peek(self);
    const size_t length = strspn(self->at, TRANSPORT_NAME_LETTERS);
    if (length == 0 || !(has_sign || self->is_openmc))
        refuse(self, "expected +surface, -surface, ~ or (");
    const char *name = TRANSPORT_TEXT("%.*s", (int)length, self->at);
    side->surface = weft_names_find(self->surfaces, name);
    if (side->surface < 0)
        refuse(self, TRANSPORT_TEXT("unknown surface \"%.80s\"", name));
    self->at += length;
    TRANSPORT_PUSH(self->cell->surfaces, side->surface);
    return side;
}

static transport_region *parse_union(parser *self);

static transport_region *parse_factor(parser *self)
{
    bool is_negated = false;
    while (accept(self, '~'))
        is_negated = !is_negated;
    transport_region *region = NULL;
    if (accept(self, '(')) {
        if (++self->depth > TRANSPORT_MOST_BRACKETS)
            refuse(self, "more than 200 brackets inside one another");
        region = parse_union(self);
        self->depth--;
        if (!accept(self, ')'))
            refuse(self, "expected )");
    } else {
        region = parse_side(self);
    }
    region->is_negated ^= is_negated;
    return region;
}

static transport_region *parse_intersection(parser *self)
{
    transport_model *model = self->model;
    transport_region *all = TRANSPORT_NEW(transport_region, 1);
    all->kind = TRANSPORT_ALL;
    do {
        const transport_region *part = parse_factor(self);
        TRANSPORT_PUSH(all->parts, part);
    } while (self->is_openmc ? !strchr("|)", peek(self)) : accept(self, '&'));
    return all;
}

static transport_region *parse_union(parser *self)
{
    transport_model *model = self->model;
    transport_region *any = TRANSPORT_NEW(transport_region, 1);
    any->kind = TRANSPORT_ANY;
    do {
        const transport_region *part = parse_intersection(self);
        TRANSPORT_PUSH(any->parts, part);
    } while (accept(self, '|'));
    return any;
}

void weft_transport_read_region(transport_model *model, const char *place, const char *text,
                                const weft_names *surfaces, bool is_openmc, transport_cell *cell)
{
    parser self = {model, place, text, text, surfaces, is_openmc, cell, 0};
    cell->region = parse_union(&self);
    if (peek(&self))
        refuse(&self, is_openmc ? "expected | or the end" : "expected &, | or the end");
}
