// An OMPT tool that appends the size and a hash of each copy from a device to
// the file $TRANSFER_LOG. It shares no code with omprr, so it can say whether a
// program's device results changed.
#include <omp-tools.h>
#include <stdio.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static FILE* log_file;

static void on_data(ompt_scope_endpoint_t endpoint, ompt_data_t* task,
                    ompt_data_t* target, ompt_id_t* id,
                    ompt_target_data_op_t kind, void* from, int from_device,
                    void* to, int to_device, size_t bytes) {
  (void)task, (void)target, (void)id, (void)from, (void)from_device,
      (void)to_device;
  if (endpoint != ompt_scope_end ||
      kind != ompt_target_data_transfer_from_device)
    return;
  fprintf(log_file, "%zu %llx\n", bytes,
          (unsigned long long)XXH64(to, bytes, 0));
  fflush(log_file);
}

static int initialize(ompt_function_lookup_t lookup, int host,
                      ompt_data_t* data) {
  (void)host, (void)data;
  log_file = fopen(getenv("TRANSFER_LOG"), "a");
  if (log_file == NULL) abort();
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  set(ompt_callback_target_data_op_emi, (ompt_callback_t)(void*)on_data);
  return 1;
}

static void finalize(ompt_data_t* data) { (void)data; }

ompt_start_tool_result_t* ompt_start_tool(unsigned version,
                                          const char* runtime) {
  (void)version, (void)runtime;
  static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
  return &tool;
}
