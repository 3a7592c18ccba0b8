// Edits that restoring a launch's recorded state could hide. EDITS is 1 to make
// those in the kernels, and 2 to change the initialisers too. The argument
// chooses the kernel that runs.
#include <omp.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#pragma omp declare target
constexpr bool kEdited = EDITS >= 1;
constexpr bool kNewValues = EDITS >= 2;

double euler[2] = {1, 2};
double runge_kutta[2] = {5, 6};
double* coefficients = kNewValues ? runge_kutta : euler;

struct Table {
  Table() {
    for (int i = 0; i < 1000; ++i) values[i] = std::sqrt(i + kNewValues);
  }
  double values[1000];
};
const Table table;

struct Settings {
  double gamma;
  int steps;
};
Settings settings = {kNewValues ? 1.6 : 1.4, 0};
#if EDITS == 0
double tally;
#endif
#pragma omp end declare target

namespace {

constexpr int kSize = 64;

double PointerInitialiser() {
  double y;
#pragma omp target map(from : y)
  y = coefficients[0];
  return y;
}

double Constructor() {
  double y;
#pragma omp target map(from : y)
  y = table.values[100];
  return y;
}

double UseSettings() {
  double y;
#pragma omp target map(from : y)
  y = settings.gamma * (settings.steps + 1);
  return y;
}

double OtherMember() {
  settings.steps = 10;
#pragma omp target update to(settings.steps)
  return UseSettings();
}

double SetGamma(double gamma) {
  settings.gamma = gamma;
#pragma omp target update to(settings.gamma)
  return UseSettings();
}

double Boundary() {
  constexpr int kCells = 1 << 16;
  static double y[kCells];
#pragma omp target teams distribute parallel for map(from : y)
  for (int i = 0; i < kCells; ++i) {
    if (i < kCells - 1) {
      y[i] = i;
    } else if (!kEdited) {
      y[i] = 0;
    }
  }
  return y[kCells - 1];
}

double Fill(double* y) {
#pragma omp target is_device_ptr(y)
  for (int i = 0; i < kSize; ++i) y[i] = i + kEdited;
  return y[1];
}

double OnStack() {
  double y[kSize];
  return Fill(y);
}

// The new kernel does all that the capture shows of the old one.
double DroppedHostStore() {
  double y = 0;
  double z = 0;
  double* host = &z;
#pragma omp target map(y) is_device_ptr(host)
  {
    y = host == nullptr ? 2 : 1;
    if (!kEdited) *host = 1;
  }
  return y + z;
}

double HardPause() {
  double y[kSize] = {};
#pragma omp target map(y)
  y[0] = 1;
  omp_pause_resource_all(omp_pause_hard);
#pragma omp target map(y)
  y[1] = 1 + kEdited;
  return y[1];
}

double StoredPointer() {
  double a[4] = {};
  double b[4] = {};
  double* chosen[1] = {};
#pragma omp target map(to : a, b) map(chosen)
  {
    a[0] = b[0] = 1;
    chosen[0] = kEdited ? b : a;
  }
  return chosen[0] != nullptr;
}

double PastAGlobal() {
  double y;
  volatile int index = 1;
#pragma omp target map(from : y)
  {
    static_cast<volatile double*>(runge_kutta)[index + kEdited] = 6;
    y = 1;
  }
  return y;
}

// Each update leaves some values of the element past the end as they are.
template <typename Value, Value (*Update)(Value)>
double UpdatePastTheEnd() {
  Value y[kSize] = {};
  volatile int count = kSize;
#pragma omp target map(y)
  {
    Value* volatile values = y;
    for (int i = 0; i < count + kEdited; ++i) values[i] = Update(values[i]);
  }
  return y[0];
}

#pragma omp declare target
double AddLittle(double x) { return x + 1e-20; }
double CapBelowZero(double x) { return x < -1 ? x : -1; }
int SetBit(int x) { return x | 8; }
#pragma omp end declare target

// As after a kernel has damaged the heap. A stream is flushed after every
// destructor, and so after the recorder has closed its file.
template <bool kCrashes>
double LateEnd() {
  const auto end = [](void*, const char*, size_t) -> ssize_t {
    if (kCrashes) std::abort();
    std::_Exit(1);
  };
  cookie_io_functions_t functions = {};
  functions.write = end;
  if (kEdited) std::fputc('x', fopencookie(nullptr, "w", functions));
  double y;
#pragma omp target map(from : y)
  y = 1;
  return y;
}

double LostGlobal() {
  double y;
#pragma omp target map(from : y)
  {
    y = 1;
#if EDITS == 0
    tally += 1;
#endif
  }
  return y;
}

double ManyVariables() {
  constexpr int kRows = 300;
  static struct {
    double* values;
  } rows[kRows];
#pragma omp target enter data map(to : rows)
  for (auto& row : rows) {
    row.values = new double[2]();
#pragma omp target enter data map(to : row.values[0 : 2])
  }
#pragma omp target
  for (int i = 0; i < kRows; ++i) rows[i].values[1] = i + 1 + kEdited;
  return 0;
}

}  // namespace

int main(int, char** argv) {
  const std::map<std::string, double (*)()> modes = {
      {"pointer_initialiser", PointerInitialiser},
      {"constructor", Constructor},
      {"other_member", OtherMember},
      {"old_default", [] { return SetGamma(1.4); }},
      {"overwritten", [] { return SetGamma(2); }},
      {"boundary", Boundary},
      {"on_stack", OnStack},
      {"on_heap", [] { return Fill(new double[kSize]); }},
      {"dropped_host_store", DroppedHostStore},
      {"hard_pause", HardPause},
      {"stored_pointer", StoredPointer},
      {"past_a_global", PastAGlobal},
      {"add_past_the_end", UpdatePastTheEnd<double, AddLittle>},
      {"min_past_the_end", UpdatePastTheEnd<double, CapBelowZero>},
      {"or_past_the_end", UpdatePastTheEnd<int, SetBit>},
      {"late_crash", LateEnd<true>},
      {"late_failure", LateEnd<false>},
      {"lost_global", LostGlobal},
      {"many_variables", ManyVariables}};
  std::printf("%g\n", modes.at(argv[1])());
}
