/* Makes one chosen call fail. The programs of this folder are linked so that weft's calls come here. */
#ifndef WEFT_TESTS_FAULTS_H
#define WEFT_TESTS_FAULTS_H

typedef enum { FAULT_NONE, FAULT_OF_MEMORY, FAULT_OF_JSON_MEMORY, FAULT_OF_DEVICE, FAULT_OF_DISK } fault_kind;

typedef struct {
    long calls;           /* of the kind, since it was armed */
    const char *function; /* that failed, or NULL */
} fault_report;

/* The calls are counted from 1, over all threads. With a turn of 0 none fails. */
void fault_arm(fault_kind kind, long turn);
fault_report fault_disarm(void);
/* From one turn to the next, so that there are no more than `most_turns`; 1 if WEFT_EVERY_FAULT is set. */
long fault_stride(long count, long most_turns);

/* OpenCL's buffers, programs, kernels, queues and contexts, which LeakSanitizer cannot see. */
long fault_device_handles(void);

#endif
