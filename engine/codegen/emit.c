/* Lines, types and names of OpenCL C. */
#include "codegen/emit.h"

#include <string.h>

static void add_line(weft_emitter *emit, const char *end, const char *format, va_list values)
    WEFT_PRINTF(3, 0);

static void add_line(weft_emitter *emit, const char *end, const char *format, va_list values)
{
    weft_text_add(&emit->text, "%*s", 4 * emit->indent, "");
    weft_text_vadd(&emit->text, format, values);
    weft_text_add(&emit->text, "%s\n", end);
}

void weft_line(weft_emitter *emit, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_line(emit, "", format, values);
    va_end(values);
}

void weft_open(weft_emitter *emit, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    add_line(emit, "{", format, values);
    va_end(values);
    emit->indent++;
}

void weft_close(weft_emitter *emit)
{
    emit->indent--;
    weft_line(emit, "}");
}

const char *weft_c_type(weft_arena *arena, weft_type type, int lanes)
{
    static const char *const names[] = {[WEFT_F32] = "float",
                                        [WEFT_F64] = "double",
                                        [WEFT_U8] = "uchar",
                                        [WEFT_I32] = "int",
                                        [WEFT_I64] = "long"};
    return lanes > 1 ? weft_arena_format(arena, "%s%d", names[type], lanes) : names[type];
}

const char *weft_convert(const weft_emitter *emit, const char *text, weft_type from, weft_type to, int lanes)
{
    const char *type = weft_c_type(emit->arena, to, lanes);
    if (from == to)
        return text;
    if (weft_type_is_integer(to) && !weft_type_is_integer(from))
        return weft_code(emit, "convert_%s_sat(rint(%s))", type, text);
    return lanes > 1 ? weft_code(emit, "CONVERT(%s, %s)", text, type) : weft_code(emit, "(%s)%s", type, text);
}

const char *weft_harmless(weft_arena *arena, const char *text)
{
    char *copy = weft_arena_format(arena, "%.300s", text);
    for (char *c = copy; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("\"\\*?\x7f", *c))
            *c = '_';
    return copy;
}

int weft_function_number(weft_program *program, const char *text, bool *is_new)
{
    const int known = weft_names_find(&program->functions, text), next = (int)program->functions.count;
    *is_new = known < 0;
    if (*is_new)
        weft_names_add(&program->plan->arena, &program->functions, text, next);
    return *is_new ? next : known;
}

int weft_add_kernel(weft_program *program, const char *name, size_t group_size, const char *text)
{
    /* Without a hint of any vector type, Intel's compiler vectorises across work-items, though there is one.
     */
    const char *hint = group_size == 1 ? ", vec_type_hint(float4)" : "";
    const char *key = weft_arena_format(&program->plan->arena, "%zu %s", group_size, text);
    bool is_new;
    const int number = weft_function_number(program, key, &is_new);
    if (is_new)
        weft_text_add(
            &program->text,
            "\n/* %s */\nkernel __attribute__((reqd_work_group_size(%zu, 1, 1)%s)) void weft_kernel_%d%s",
            weft_harmless(&program->plan->arena, name), group_size, hint, number, text);
    return number;
}

char weft_axis_variable(int axis)
{
    return "ijkln"[axis];
}
