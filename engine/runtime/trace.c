/* Chrome's trace format, written as the run goes: a track for each of the host's threads, and one a queue. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/conveyor.h"

enum { FIRST_QUEUE_TRACK = 3 };

typedef struct weft_trace {
    FILE *file;
    double origin;
    bool has_events, lacks_memory;
} weft_trace;

static void add_event(weft_trace *trace, json_t *event)
{
    fputs(trace->has_events ? ",\n" : "", trace->file);
    trace->has_events = true;
    trace->lacks_memory |= json_dumpf(event, trace->file, JSON_COMPACT | JSON_REAL_PRECISION(13)) != 0;
    json_decref(event);
}

static int track_of(int queue)
{
    if (queue == WEFT_SAVING_TRACK)
        return FIRST_QUEUE_TRACK + WEFT_MAX_QUEUES;
    return queue < 0 ? -queue : FIRST_QUEUE_TRACK + queue;
}

weft_status weft_trace_open(weft_runner *run, weft_error *err)
{
    const char *path = run->options->trace_path;
    if (!path)
        return WEFT_OK;
    weft_trace *trace = run->trace = calloc(1, sizeof *trace);
    if (!trace)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the trace");
    trace->file = fopen(path, "w");
    if (!trace->file)
        return weft_fail(err, WEFT_FAILED, "%s: cannot write the trace: %s", path, strerror(errno));
    trace->origin = weft_now();
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n", trace->file);
    add_event(trace, json_pack("{ss ss si s{ss}}", "ph", "M", "name", "process_name", "pid", 1, "args",
                               "name", "weft"));
    static const char *const hosts[] = {"host", "host writes", "host saves"};
    for (int queue = run->options->checkpoint.path ? WEFT_SAVING_TRACK : WEFT_WRITING_TRACK;
         queue < run->plan->queue_count; queue++)
        add_event(trace,
                  json_pack("{ss ss si si s{so}}", "ph", "M", "name", "thread_name", "pid", 1, "tid",
                            track_of(queue), "args", "name",
                            queue < 0 ? json_string(hosts[-1 - queue]) : json_sprintf("queue %d", queue)));
    return WEFT_OK;
}

void weft_trace_span(weft_runner *run, int queue, const char *name, double start, double end)
{
    if (run->trace)
        add_event(run->trace,
                  json_pack("{ss ss ss si si sf sf}", "ph", "X", "cat", queue < 0 ? "host" : "kernel", "name",
                            name, "pid", 1, "tid", track_of(queue), "ts", 1e6 * (start - run->trace->origin),
                            "dur", 1e6 * (end - start)));
}

void weft_trace_close(weft_runner *run)
{
    FILE *file = run->trace ? run->trace->file : NULL;
    if (file) {
        fputs("\n]}\n", file);
        const bool failed = ferror(file);
        if ((fclose(file) != 0 || failed) && run->status == WEFT_OK)
            run->status = weft_fail(run->err, WEFT_FAILED, "%s: cannot write the trace: %s",
                                    run->options->trace_path, strerror(errno));
        if (run->trace->lacks_memory && run->status == WEFT_OK)
            run->status = weft_fail(run->err, WEFT_NO_MEMORY, "%s: out of memory", run->options->trace_path);
    }
    free(run->trace);
}
