// Kernels for the tests that drive the runtime directly. Each takes one
// pointer to words.

#define KERNEL __attribute__((amdgpu_kernel, visibility("protected"))) void
#define GLOBAL __attribute__((address_space(1)))
#define LDS __attribute__((address_space(3)))
#define EXPORTED __attribute__((visibility("protected")))

EXPORTED int table[4] = {10, 20, 30, 40};
EXPORTED int* third = &table[2];

static unsigned Index(void) {
  return __builtin_amdgcn_workgroup_id_x() *
             __builtin_amdgcn_workgroup_size_x() +
         __builtin_amdgcn_workitem_id_x();
}

KERNEL increment(GLOBAL int* data) { data[Index()] += 1; }

KERNEL read_third(GLOBAL int* data) { *data = *third; }

KERNEL coordinates(GLOBAL int* data) {
  const int x = __builtin_amdgcn_workitem_id_x();
  const int y = __builtin_amdgcn_workitem_id_y();
  const int z = __builtin_amdgcn_workgroup_id_z();
  data[(z * 3 + y) * 2 + x] = 100 * z + 10 * y + x;
}

KERNEL reverse(GLOBAL int* data) {
  static LDS int staged[256] __attribute__((loader_uninitialized));
  const unsigned i = __builtin_amdgcn_workitem_id_x();
  staged[i] = data[i];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  data[i] = staged[255 - i];
}

// Every wave adds one, without an atomic.
KERNEL race(volatile GLOBAL int* data) { *data = *data + 1; }

// The first workgroup waits for the last.
KERNEL wait_for_last(GLOBAL int* data) {
  __atomic_fetch_add(&data[0], 1, __ATOMIC_SEQ_CST);
  while (__atomic_load_n(&data[0], __ATOMIC_SEQ_CST) < data[1]) {
  }
}

// Each workgroup waits for the one before.
KERNEL wait_in_line(GLOBAL int* data) {
  while (__atomic_load_n(data, __ATOMIC_SEQ_CST) != Index()) {
  }
  __atomic_fetch_add(data, 1, __ATOMIC_SEQ_CST);
}

__attribute__((noinline)) static int Depth(volatile int* parent, int left) {
  volatile int local = *parent + 1;
  return left == 0 ? local : Depth(&local, left - 1) + (local & 0);
}

KERNEL recurse(GLOBAL int* data) {
  volatile int start = 0;
  *data = Depth(&start, *data);
}

KERNEL estimate(GLOBAL float* data) { *data = __builtin_amdgcn_exp2f(*data); }

KERNEL trap(GLOBAL int* data) {
  if (*data == 0) __builtin_trap();
}

KERNEL matrix(GLOBAL float* data) {
  typedef float Four __attribute__((vector_size(16)));
  *data = __builtin_amdgcn_mfma_f32_4x4x1f32(data[0], data[1], (Four){0}, 0, 0,
                                             0)[0];
}
