// The headers compile as C++, and their functions and data link. scripts/test-install builds this.
#define CL_TARGET_OPENCL_VERSION 120
#include <cstring>

#include <weft/case.h>
#include <weft/library.h>
#include <weft/prefix.h>
#include <weft/result.h>
#include <weft/session.h>
#include <weft/team.h>

int main()
{
    weft_error err;
    weft_document *document = nullptr;
    const bool is_refused = weft_document_parse("text", "{", &document, &err) == WEFT_BAD_INPUT;
    const bool has_stages = std::strcmp(weft_builtin_stages[0]->name, "fft") == 0;
    return is_refused && has_stages && std::strcmp(weft_version(), WEFT_VERSION) == 0 ? 0 : 1;
}
