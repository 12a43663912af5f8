/* The tags of a UPF file. Neither version is well-formed XML: they hold free text, and version 1 has no root.
 */
#ifndef WEFT_INTEGRALS_UPF_TAGS_H
#define WEFT_INTEGRALS_UPF_TAGS_H

#include "stages/integrals/read/scanner.h"

typedef struct {
    integrals_scanner attributes, content;
} integrals_tag;

/* Erases free text and comments. Refuses a file that stops inside a tag, or has a number that is not finite.
 */
weft_status weft_upf_prepare(integrals_scanner *text);
/* Moves past the next opening tag with this name, or NAME.anything. Its content ends where another tag
 * starts. */
bool weft_upf_next_tag(integrals_scanner *text, const char *name, integrals_tag *tag);
weft_status weft_upf_need_tag(integrals_scanner *text, const char *name, integrals_tag *tag);
/* The value has no blanks around it. */
bool weft_upf_attribute(const integrals_tag *tag, const char *name, integrals_scanner *value);
weft_status weft_upf_integer(const integrals_tag *tag, const char *name, int least, int most, int *out);

#endif
