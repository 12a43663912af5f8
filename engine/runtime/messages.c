/* Puts the device's values into messages. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "runtime/runner.h"
#include "runtime/writer.h"

typedef struct {
    weft_parcel parcel; /* a value for each piece of the message; the last piece's is the share */
    const weft_delivery *delivery;
} message_parcel;

static weft_type type_of(const weft_runner *run, int buffer)
{
    return run->plan->buffers.items[buffer].buffer.form.type;
}

static double as_real(weft_type type, weft_constant value)
{
    const double real = type == WEFT_I64 ? (double)value.i64 : type == WEFT_F32 ? value.f32 : value.f64;
    return isnan(real) ? NAN : real; /* whose sign means nothing */
}

static void print_value(weft_type type, weft_constant value, const weft_message_piece *piece, char *out,
                        size_t size)
{
    const double real = as_real(type, value);
    if (piece->conversion == 'e')
        snprintf(out, size, "%.*e", piece->digits, real);
    else if (piece->conversion == 'f')
        snprintf(out, size, "%.*f", piece->digits, real);
    else if (piece->conversion == 'g')
        snprintf(out, size, "%.*g", piece->digits, real);
    else if (type == WEFT_I64)
        snprintf(out, size, "%" PRId64, value.i64);
    else
        snprintf(out, size, "%g", real);
}

static void spell(const weft_runner *run, const weft_message *message, const weft_constant *values, char *out,
                  size_t size)
{
    size_t used = 0;
    WEFT_EACH (n, *message) {
        const weft_message_piece *piece = &message->items[n];
        snprintf(out + used, size - used, "%s", piece->text);
        used += strlen(out + used);
        if (piece->buffer >= 0)
            print_value(type_of(run, piece->buffer), values[n], piece, out + used, size - used);
        used += strlen(out + used);
    }
}

static void show(weft_parcel *parcel)
{
    const weft_delivery *delivery = ((const message_parcel *)parcel)->delivery;
    const weft_runner *run = parcel->conveyor->run;
    const weft_constant *values = parcel->data;
    weft_writer *writer = run->writer;
    if (delivery->is_progress) {
        spell(run, &delivery->message, values, writer->progress, sizeof writer->progress);
    } else if (!parcel->fault) {
        weft_error line;
        spell(run, &delivery->message, values, line.message, sizeof line.message);
        run->options->on_print(run->options->listener, line.message);
    }
    if (delivery->share >= 0) {
        const double share = as_real(type_of(run, delivery->share), values[delivery->message.count - 1]);
        writer->share = fmin(fmax(share, 0), 1);
        writer->has_share = true;
    }
}

void weft_message_issue(weft_runner *run, const weft_node *node, int queue)
{
    const weft_delivery *delivery = node->delivery;
    const weft_run_options *options = run->options;
    if (delivery->is_progress ? !options->on_state && !options->on_progress : !options->on_print)
        return;
    message_parcel *own = weft_parcel_create(&run->writer->conveyor, node->name, sizeof *own,
                                             (size_t)delivery->message.count * sizeof(weft_constant));
    if (!own)
        return;
    own->delivery = delivery;
    own->parcel.after = show;
    WEFT_EACH (n, delivery->message) {
        const int buffer =
            n + 1 < delivery->message.count ? delivery->message.items[n].buffer : delivery->share;
        if (buffer >= 0)
            weft_parcel_read(&own->parcel, queue, buffer, NULL, NULL, (size_t)n * sizeof(weft_constant));
    }
    if (delivery->keeps_order)
        weft_parcel_read_fault(&own->parcel, queue);
    weft_parcel_send(&own->parcel, queue);
}

static void explain(weft_runner *run, const weft_message *message)
{
    weft_constant values[WEFT_MAX_MESSAGE_VALUES + 1] = {0};
    for (int n = 0; n < message->count - 1; n++)
        if (weft_run_read(run, message->items[n].buffer, NULL, NULL, &values[n]) != CL_SUCCESS)
            return;
    spell(run, message, values, run->err->message, sizeof run->err->message);
}

void weft_message_explain_failure(weft_runner *run)
{
    const weft_graph *graph = run->plan->graph;
    WEFT_EACH (n, graph->outputs.fault_messages) {
        const weft_fault_message *kept = &graph->outputs.fault_messages.items[n];
        if (run->status == WEFT_FAILED &&
            strcmp(run->err->message, graph->faults.items[kept->fault - 1]) == 0)
            explain(run, &kept->message);
    }
}
