// An OMPT tool that counts what it is told.
#include <omp-tools.h>
#include <stdio.h>

static int devices, loads, kernels, allocations;
static size_t bytes_copied;

static ompt_finalize_tool_t finalize_tool;

static void on_device(void) { ++devices; }
static void on_load(void) { ++loads; }
static void on_submit(void) { ++kernels; }

static void on_data(ompt_id_t region, ompt_id_t id, ompt_target_data_op_t kind,
                    void* from, int from_device, void* to, int to_device,
                    size_t bytes) {
  (void)region, (void)id, (void)from, (void)from_device, (void)to,
      (void)to_device;
  if (kind == ompt_target_data_alloc) {
    ++allocations;
  } else {
    bytes_copied += bytes;
  }
}

// For a program that is done with its tool before it is done with its kernels.
void stop_own_tool(void) { finalize_tool(); }

static int initialize(ompt_function_lookup_t lookup, int host,
                      ompt_data_t* data) {
  (void)host, (void)data;
  ompt_set_callback_t set = (ompt_set_callback_t)lookup("ompt_set_callback");
  finalize_tool = lookup("ompt_finalize_tool");
  set(ompt_callback_device_initialize, on_device);
  set(ompt_callback_device_load, on_load);
  set(ompt_callback_target_submit, on_submit);
  set(ompt_callback_target_data_op, (ompt_callback_t)(void*)on_data);
  return 1;
}

static void finalize(ompt_data_t* data) {
  (void)data;
  printf("tool: %d devices, %d loads, %d kernels, %d allocations, %zu bytes\n",
         devices, loads, kernels, allocations, bytes_copied);
}

ompt_start_tool_result_t* ompt_start_tool(unsigned version,
                                          const char* runtime) {
  (void)version, (void)runtime;
  static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
  return &tool;
}
