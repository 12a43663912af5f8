#include "cli/job/record.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/json_build.h"
#include "bench/store/batch.h"
#include "bench/tune/spelling.h"
#include "cli/units.h"

static double to_nanosecond(double seconds)
{
    return round(seconds * 1e9) / 1e9;
}

/* A front end's graph may have no params, and its settings are what tells one run from another. */
static json_t *list_params(const weft_cli_job *job)
{
    if (job->lowered->is_graph_file)
        return weft_graph_params(job->graph);
    json_t *params = json_object();
    for (size_t i = 0; i < job->options->settings.count; i++) {
        const char *setting = job->options->settings.items[i];
        const size_t name_length = strcspn(setting, "=");
        json_t *value = weft_json_value_or_text(setting + name_length + 1);
        if (!value && errno != ENOMEM)
            value = weft_text_from_bytes(setting + name_length + 1);
        if (json_object_setn_new(params, setting, name_length, value) != 0) {
            json_decref(params);
            return NULL;
        }
    }
    return params;
}

static json_t *list_kernel_times(const weft_run_report *report)
{
    json_t *times = json_array();
    for (size_t i = 0; i < report->kernel_count; i++) {
        const weft_kernel_time *kernel = &report->kernels[i];
        json_t *time = json_pack("{so sI sf sf}", "name", weft_text_from_bytes(kernel->name), "launches",
                                 (json_int_t)kernel->launches, "seconds", to_nanosecond(kernel->seconds),
                                 "bytes", kernel->bytes);
        times = weft_json_appended(times, time);
    }
    return times;
}

static json_t *list_seconds(const weft_cli_job *job, const weft_run_report *report)
{
    return json_pack("{sf sf sf sf sf}", "total", to_nanosecond(weft_cli_now() - job->started), "plan",
                     to_nanosecond(job->plan_seconds), "compile",
                     to_nanosecond(job->compile_seconds + report->compile_seconds), "execute",
                     to_nanosecond(report->execute_seconds), "enqueue",
                     to_nanosecond(report->enqueue_seconds));
}

weft_status weft_cli_record_save(const char *path, const weft_cli_job *job, const weft_run_report *report,
                                 weft_error *err)
{
    const weft_plan_summary *plan = &job->summary;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"weft", json_string(WEFT_VERSION)},
        {"input", weft_text_from_bytes(job->input)},
        {"device", weft_text_from_bytes(job->device.name)},
        {"ranks", json_integer(job->devices.ranks)},
        {"threads", json_integer(job->device.compute_units)},
        {"fused", json_boolean(!job->options->plan.no_fuse)},
        {"shape", json_string(plan->shape == WEFT_SHAPE_GPU ? "gpu" : "cpu")},
        {"precision", json_string(weft_type_names[weft_cli_job_precision(job)])},
        {"fft", json_string(weft_fft_backend_names[job->fft])},
        {"params", list_params(job)},
        {"nodes", json_integer((json_int_t)plan->nodes)},
        {"kernels", json_integer((json_int_t)plan->kernels)},
        {"launches", json_integer((json_int_t)report->launches)},
        {"tuning", json_string(weft_tuning_spell(&job->tuning).text)},
        {"tuning_source", json_string(job->is_tuning_stored      ? "stored"
                                      : job->options->has_tuning ? "flag"
                                                                 : "planner")},
        {"plan_hash", json_string(plan->plan_hash)},
        {"kernel_hash", json_string(plan->kernel_hash)},
        {"peak_device_bytes", json_integer((json_int_t)plan->device_bytes + (json_int_t)report->grown_bytes)},
        {"bytes_moved", json_real(plan->bytes_moved)},
        {"seconds", list_seconds(job, report)},
        {"work", json_pack("{sf ss}", "amount", weft_cli_job_work(job), "unit", job->lowered->work_unit)},
    };
    json_t *record = json_object();
    int failures = 0;
    for (size_t i = 0; i < WEFT_COUNT(fields); i++)
        failures += json_object_set_new(record, fields[i].key, fields[i].value) != 0;
    if (job->options->time_kernels)
        failures += json_object_set_new(record, "kernel_times", list_kernel_times(report)) != 0;
    const weft_status status = failures
                                   ? weft_fail(err, WEFT_NO_MEMORY, "%s: cannot allocate its content", path)
                                   : weft_json_save(path, record, err);
    json_decref(record);
    return status;
}

void weft_cli_record_print_kernels(const weft_run_report *report)
{
    printf("%10s %12s %12s  %s\n", "launches", "seconds", "bytes/s", "kernel");
    for (size_t i = 0; i < report->kernel_count; i++) {
        const weft_kernel_time *kernel = &report->kernels[i];
        printf("%10" PRIu64 " %12.6f %12s  %s\n", kernel->launches, kernel->seconds,
               kernel->seconds > 0 ? weft_cli_bytes(kernel->bytes / kernel->seconds).text : "-",
               kernel->name);
    }
}
