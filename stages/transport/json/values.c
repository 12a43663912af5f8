#include <math.h>
#include <string.h>

#include "stages/transport/json/reader.h"

const char *const weft_transport_axis_keys[3] = {"x", "y", "z"};

const char *weft_transport_place(transport_model *model, const weft_json *at)
{
    char place[2048];
    weft_json_place(at, place, sizeof place);
    return TRANSPORT_TEXT("%s", place);
}

void weft_transport_keys(transport_model *model, const weft_json *object, const char *const *keys)
{
    weft_transport_require(model, weft_json_known_keys(object, keys, model->err));
}

int weft_transport_choice(transport_model *model, const weft_json *at, const char *const *choices)
{
    int choice = 0;
    weft_transport_require(model, weft_json_choice(at, choices, &choice, model->err));
    return choice;
}

const char *weft_transport_string(transport_model *model, const weft_json *at)
{
    const char *text = "";
    weft_transport_require(model, weft_json_string(at, &text, model->err));
    return text;
}

bool weft_transport_flag(transport_model *model, const weft_json *object, const char *key)
{
    const weft_json at = weft_json_key(object, key);
    bool flag = false;
    weft_transport_require(model, weft_json_flag(&at, &flag, model->err));
    return flag;
}

static double read_number(transport_model *model, const weft_json *at, transport_sign sign)
{
    double value = 0;
    weft_transport_require(model, weft_json_number(at, &value, model->err));
    if (sign == TRANSPORT_POSITIVE && value <= 0)
        TRANSPORT_REFUSE(at, "must be positive, got %g", value);
    if (sign == TRANSPORT_NOT_NEGATIVE && value < 0)
        TRANSPORT_REFUSE(at, "may not be negative, got %g", value);
    if (fabs(value) > 1e50)
        TRANSPORT_REFUSE(at, "%g is too large; the most is 1e50", value);
    return value;
}

double weft_transport_number_at(transport_model *model, const weft_json *object, const char *key,
                                transport_sign sign, double fallback)
{
    const weft_json at = weft_json_key(object, key);
    return at.value || isnan(fallback) ? read_number(model, &at, sign) : fallback;
}

int weft_transport_integer(transport_model *model, const weft_json *at, int least, int most)
{
    int64_t value = 0;
    weft_transport_require(model, weft_json_integer(at, &value, model->err));
    if (value < least || value > most)
        TRANSPORT_REFUSE(at, "%lld is out of range; expected %d to %d", (long long)value, least, most);
    return (int)value;
}

size_t weft_transport_length(transport_model *model, const weft_json *list)
{
    size_t count = 0;
    weft_transport_require(model, weft_json_list(list, &count, model->err));
    return count;
}

void weft_transport_expect_length(transport_model *model, const weft_json *list, size_t count,
                                  const char *what)
{
    const size_t given = weft_transport_length(model, list);
    if (given != count)
        TRANSPORT_REFUSE(list, "expected %zu %s, got %zu", count, what, given);
}

/* With no `out` it checks alone. Gives the end of what it wrote. */
static double *read_nested(transport_model *model, const weft_json *at, int rank, const int *shape,
                           transport_sign sign, double *out)
{
    if (rank == 0) {
        const double value = read_number(model, at, sign);
        if (out)
            *out++ = value;
        return out;
    }
    weft_transport_expect_length(model, at, (size_t)shape[0], rank > 1 ? "lists" : "numbers");
    for (int n = 0; n < shape[0]; n++) {
        const weft_json item = weft_json_item(at, (size_t)n);
        out = read_nested(model, &item, rank - 1, shape + 1, sign, out);
    }
    return out;
}

double *weft_transport_array(transport_model *model, const weft_json *at, int rank, const int *shape,
                             transport_sign sign)
{
    read_nested(model, at, rank, shape, sign, NULL);
    size_t count = 1;
    for (int axis = 0; axis < rank; axis++)
        count *= (size_t)shape[axis];
    double *values = TRANSPORT_NEW(double, count);
    read_nested(model, at, rank, shape, sign, values);
    return values;
}

const double *weft_transport_vector(transport_model *model, const weft_json *object, const char *key,
                                    int count, bool is_required)
{
    const weft_json at = weft_json_key(object, key);
    if (!at.value && !is_required)
        return TRANSPORT_NEW(double, count);
    return weft_transport_array(model, &at, 1, &count, TRANSPORT_ANY_SIGN);
}

static transport_grid read_edges(transport_model *model, const weft_json *at, bool takes_one_edge)
{
    const char *place = weft_transport_place(model, at);
    const double *edges = NULL;
    int count = 0;
    if (json_is_object(at->value)) {
        weft_transport_keys(model, at, TRANSPORT_WORDS("linspace"));
        edges = weft_transport_vector(model, at, "linspace", 3, true);
        const weft_json range = weft_json_key(at, "linspace"), number = weft_json_item(&range, 2);
        count = weft_transport_integer(model, &number, 1, TRANSPORT_MOST_BINS);
        if (count > 1)
            return weft_transport_even_grid(model, place, edges[0], edges[1], count - 1);
    } else {
        count = (int)weft_transport_length(model, at);
        edges = weft_transport_array(model, at, 1, &count, TRANSPORT_ANY_SIGN);
    }
    if (takes_one_edge && count < 2)
        return (transport_grid){.edges = count ? edges : NULL};
    return weft_transport_grid(model, place, edges, (size_t)count);
}

transport_grid weft_transport_read_times(transport_model *model, const weft_json *at)
{
    transport_grid times = read_edges(model, at, true);
    weft_transport_list_edges(model, &times);
    return times;
}

transport_grid weft_transport_read_grid(transport_model *model, const weft_json *at)
{
    return at->value ? read_edges(model, at, false) : (transport_grid){0};
}

void weft_transport_read_steps(transport_model *model, const weft_json *at, double *first, double *step,
                               int *count)
{
    weft_transport_expect_length(model, at, 3, "numbers (start, width and count)");
    const weft_json items[] = {weft_json_item(at, 0), weft_json_item(at, 1), weft_json_item(at, 2)};
    *first = read_number(model, &items[0], TRANSPORT_ANY_SIGN);
    *step = read_number(model, &items[1], TRANSPORT_POSITIVE);
    *count = weft_transport_integer(model, &items[2], 1, TRANSPORT_MOST_BINS);
}

transport_motion weft_transport_read_motion(transport_model *model, const weft_json *owner)
{
    const weft_json move = weft_json_key(owner, "move");
    if (!move.value)
        return (transport_motion){0};
    weft_transport_keys(model, &move, TRANSPORT_WORDS("velocities", "durations"));
    const weft_json velocities = weft_json_key(&move, "velocities"),
                    durations = weft_json_key(&move, "durations");
    transport_motion motion = {.count = (int)weft_transport_length(model, &velocities)};
    weft_transport_expect_length(model, &durations, (size_t)motion.count, "durations, one for each velocity");
    motion.velocities =
        weft_transport_array(model, &velocities, 2, (const int[]){motion.count, 3}, TRANSPORT_ANY_SIGN);
    motion.durations = weft_transport_array(model, &durations, 1, &motion.count, TRANSPORT_POSITIVE);
    return motion;
}

int weft_transport_find(transport_model *model, const weft_json *at, const weft_names *names,
                        const char *noun)
{
    const char *name = weft_transport_string(model, at);
    const int found = weft_names_find(names, name);
    if (found < 0)
        TRANSPORT_REFUSE(at, "unknown %s \"%.80s\"", noun, name);
    return found;
}

static void check_name(transport_reader *reader, const weft_json *entry)
{
    transport_model *model = reader->model;
    const size_t length = strspn(entry->key, TRANSPORT_NAME_LETTERS);
    if (length == 0 || length > 200 || entry->key[length])
        TRANSPORT_REFUSE(entry->parent, "the name \"%.80s\" must be 1 to 200 letters, digits and _",
                         entry->key);
}

void weft_transport_read_entries(transport_reader *reader, const char *table, transport_entry_reader *read)
{
    const weft_json at = weft_json_key(&reader->root, table);
    if (!at.value)
        return;
    weft_transport_require(reader->model, weft_json_object(&at, reader->model->err));
    for (void *each = json_object_iter(at.value); each; each = json_object_iter_next(at.value, each)) {
        const weft_json entry = weft_json_key(&at, json_object_iter_key(each));
        check_name(reader, &entry);
        read(reader, &entry);
    }
}

void weft_transport_name_entries(transport_reader *reader, const char *table, weft_names *names)
{
    json_t *entries = json_object_get(reader->root.value, table);
    for (void *each = json_object_iter(entries); each; each = json_object_iter_next(entries, each))
        weft_names_add(&reader->model->arena, names, json_object_iter_key(each), (int)names->count);
}
