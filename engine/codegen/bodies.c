/* Adds OpenCL files to the program, once for each type of lanes that they are used with. */
#include <ctype.h>
#include <string.h>

#include "codegen/emit.h"
#include "graph/body_reader.h"

extern const char weft_kernels_cl_engine_random_cl[], weft_kernels_cl_engine_trig_cl[];

typedef struct {
    weft_text *to;
    weft_text undo;
    bool may_hide; /* a name may be a macro of the engine's or of the runtime's, as pocl's max is */
} definitions;

static void undo_at_end(definitions *defined, const char *name)
{
    const int length = (int)weft_name_length(name);
    weft_text_add(&defined->undo, "#undef %.*s\n", length, name);
    if (!defined->may_hide)
        return;
    weft_text_add(defined->to, "#pragma push_macro(\"%.*s\")\n", length, name);
    weft_text_add(&defined->undo, "#pragma pop_macro(\"%.*s\")\n", length, name);
}

static void define(definitions *defined, const char *name, const char *value)
{
    undo_at_end(defined, name);
    weft_text_add(defined->to, "#define %s %s\n", name, value);
}

static definitions define_types(weft_emitter *emit, weft_type real, int lanes)
{
    definitions defined = {&emit->program->text, .undo.arena = emit->arena};
    weft_text_add(defined.to, "\n");
    define(&defined, "real", weft_c_type(emit->arena, real, 1));
    define(&defined, "lanes", weft_c_type(emit->arena, real, lanes));
    return defined;
}

static void end_file(definitions *defined)
{
    weft_text_add(defined->to, "\n#line 1 \"generated\"\n%s", weft_text_string(&defined->undo));
}

static const char *pass_directive(definitions *defined, const char *at)
{
    const char *directive = at + 1 + strspn(at + 1, " \t");
    const char *name = directive + weft_name_length(directive);
    name += strspn(name, " \t");
    if (strncmp(directive, "define", strlen("define")) == 0 ||
        (defined->may_hide && strncmp(directive, "undef", strlen("undef")) == 0))
        undo_at_end(defined, name);
    while (*at && (*at != '\n' || at[-1] == '\\' || (at[-1] == '\r' && at[-2] == '\\')))
        at++;
    return at;
}

/* Each use of a file gets its own copy of the functions, constants and macros that the file declares. */
static void make_names_private(weft_emitter *emit, definitions *defined, const char *prelude, int number)
{
    int depth = 0;
    bool in_value = false, in_enum = false;
    for (const char *at = prelude; *at;) {
        const size_t length = weft_name_length(at);
        const char *next = length ? at + length + strspn(at + length, " \t\r\n") : at;
        if (*at == '#' || strncmp(at, "/*", 2) == 0) {
            at = *at == '#' ? pass_directive(defined, at) : strstr(at, "*/") ? strstr(at, "*/") : at + 2;
            continue;
        }
        const bool is_enum = length == strlen("enum") && strncmp(at, "enum", length) == 0;
        const bool is_tag = length && *next == '{' && strncmp(at, "struct", length) != 0 && !is_enum;
        const bool is_declared = in_enum && depth == 1
                                     ? *next && strchr("=,}", *next)
                                     : !depth && *next && (strchr("([=;,", *next) || is_tag);
        if (length && !in_value && is_declared && strncmp(at, "__", 2) != 0)
            define(defined, weft_code(emit, "%.*s", (int)length, at),
                   weft_code(emit, "weft_%d_%.*s", number, (int)length, at));
        in_enum = depth ? in_enum && *at != '}' : is_enum || (in_enum && !strchr(";(=", *at));
        depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
        in_value = depth > in_enum ? in_value : *at == '=' || (in_value && !strchr(";,", *at));
        at += length ? length : WEFT_MAX(weft_quoted_length(at), 1);
    }
}

static void make_macros_private(definitions *defined, const char *body)
{
    for (const char *at = body; *at;)
        at = *at == '#' ? pass_directive(defined, at) : at + WEFT_MAX(weft_quoted_length(at), 1);
}

/* The length of the number at the start of the text, suffix included, as C's preprocessor sees it; or 0. */
static size_t number_length(const char *text)
{
    size_t length = 0;
    if (!isdigit((unsigned char)text[*text == '.']))
        return 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '.' ||
           ((text[length] == '+' || text[length] == '-') && strchr("eEpP", text[length - 1])))
        length++;
    return length;
}

/* OpenCL refuses 0.5 * a float vector, and on scalars would compute it in f64. So in an f32 body, numbers are
 * f32. */
static const char *with_literals_of(weft_emitter *emit, weft_type real, const char *text)
{
    static const char constants[] =
        " M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_SQRT2 M_SQRT1_2 ";
    weft_text result = {.arena = emit->arena};
    if (real != WEFT_F32)
        return text;
    const char *copied = text;
    for (size_t length; *text; text += length) {
        const size_t number = number_length(text);
        length = number ? number : WEFT_MAX(weft_name_length(text), 1);
        if (!number && *text != 'M')
            continue;
        const char *word = weft_code(emit, " %.*s ", (int)length, text);
        const bool is_real = number && strpbrk(word, strpbrk(word, "xX") ? "pP" : ".eE") &&
                             !isalpha((unsigned char)word[length]);
        if (!is_real && !strstr(constants, word))
            continue;
        weft_text_add(&result, "%.*s%s", (int)(text + length - copied), copied, is_real ? "f" : "_F");
        copied = text + length;
    }
    weft_text_add(&result, "%s", copied);
    return weft_text_string(&result);
}

int weft_add_body(weft_emitter *emit, const weft_node *node, int lanes, const char *parameters,
                  const char *macros)
{
    const weft_body *body = node->body;
    const char *source = weft_harmless(emit->arena, body->source);
    const char *front = weft_code(emit, "%s%s", macros, body->definitions ? body->definitions : "");
    const char *key = weft_code(emit, "%s %s %s %s %s %s", weft_c_type(emit->arena, node->real, lanes),
                                source, parameters, body->text, front, body->prelude);
    bool is_new;
    const int number = weft_function_number(emit->program, key, &is_new);
    emit->plan->has_users_body |= body->is_users;
    if (!is_new)
        return number;
    const char *defines = with_literals_of(emit, node->real, body->definitions ? body->definitions : "");
    const char *prelude = with_literals_of(emit, node->real, body->prelude);
    const char *text = with_literals_of(emit, node->real, body->text);
    definitions defined = define_types(emit, node->real, lanes);
    make_names_private(emit, &defined, macros, number);
    defined.may_hide = true;
    make_names_private(emit, &defined, defines, number);
    make_names_private(emit, &defined, prelude, number);
    make_macros_private(&defined, text);
    weft_text_add(defined.to, "%s%s%s", macros, defines, *defines ? "\n" : "");
    if (*prelude)
        weft_text_add(defined.to, "%s#line 1 \"%s\"\n%s\n", *front ? "\n" : "", source, prelude);
    weft_text_add(defined.to,
                  "__attribute__((always_inline)) static inline void weft_body_%d(%s)\n#line %d \"%s\"\n%s",
                  number, parameters, body->line, source, text);
    end_file(&defined);
    return number;
}

int weft_body_function(weft_emitter *emit, const weft_node *node)
{
    const weft_body *body = node->body;
    weft_text parameters = {.arena = emit->arena};
    if (weft_node_has_views(node))
        return weft_view_body_function(emit, node);
    WEFT_EACH (n, body->inputs)
        weft_text_add(&parameters, "const %s weft_in%d, ", body->is_param.items[n] ? "real" : "lanes", n);
    WEFT_EACH (n, node->stores)
        weft_text_add(&parameters, "lanes *weft_out%d%s", n, n + 1 < node->stores.count ? ", " : "");
    return weft_add_body(emit, node, emit->lanes, weft_text_string(&parameters), "");
}

const char *weft_function_for(weft_emitter *emit, weft_op op, weft_type type, int lanes)
{
    const bool is_random = op == WEFT_OP_UNIFORM || op == WEFT_OP_NORMAL;
    if (!is_random && !((op == WEFT_OP_SIN || op == WEFT_OP_COS) && type == WEFT_F32 && lanes > 1))
        return op == WEFT_OP_FLOOR ? "FLOOR" : weft_ops[op].spelling;
    const char *file = is_random ? "engine/random.cl" : "engine/trig.cl";
    const char *suffix = weft_c_type(emit->arena, type, lanes);
    bool is_new;
    weft_function_number(emit->program, weft_code(emit, "%s %s", file, suffix), &is_new);
    if (is_new) {
        definitions defined = define_types(emit, type, lanes);
        define(&defined, "WORDS", weft_code(emit, "u%s", weft_c_type(emit->arena, WEFT_I32, lanes)));
        define(&defined, "SEEDS", weft_c_type(emit->arena, WEFT_I64, lanes));
        define(&defined, "POSITIONS", weft_c_type(emit->arena, WEFT_I32, lanes));
        define(&defined, "TO(value, type)", lanes > 1 ? "CONVERT(value, type)" : "((type)(value))");
        define(&defined, "NAMED(function)", weft_code(emit, "weft_##function##_%s", suffix));
        weft_text_add(defined.to, "#line 1 \"%s\"\n%s", file,
                      is_random ? weft_kernels_cl_engine_random_cl : weft_kernels_cl_engine_trig_cl);
        end_file(&defined);
    }
    return weft_code(emit, "weft_%s_%s", weft_ops[op].spelling, suffix);
}
