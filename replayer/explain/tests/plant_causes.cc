// Prints a C program whose kernels have causes of difference between devices,
// among lines that have none. A comment marks each cause with its kind.
// Usage: plant_causes SEED CAUSES

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace {

// Each keeps v positive, and of moderate size. $ stands for a constant.
constexpr const char* kInnocent[] = {
    "v = v + w;",
    "v = v * $;",
    "v = v / (w + $);",
    "v = sqrt(v + $);",
    "v = fabs(v - w) + $;",
    "v = fma(v, w, $);",
    "v = fmax(v, w - $);",
    "v = v + floor(w * 8);",
    "v = v + (int)(w * 100) % 3;",
    "v = v + (float)(w * $);",
    "if (v > 1 + $) v = v / 2;",
    "{ const double p = v * w; v = p + $; }",
    // The product is exact, so fusing it changes nothing.
    "v = v * 2 + $;",
    "v = v + exp(w - w);",
};

struct Cause {
  const char* kind;
  const char* statement;
};

constexpr Cause kLocalCauses[] = {
    {"contraction", "v = v * w + $;"},
    {"contraction", "v = fabs($ - v * w) + w;"},
    {"contraction", "v = v + (float)((float)v * (float)w + (float)$);"},
    {"maths_library", "v = exp(1 / (v + 1));"},
    {"maths_library", "v = fabs(sin(v * 7)) + 0.0625;"},
    {"maths_library", "v = cbrt(v + $);"},
    {"maths_library", "v = pow(v + $, w);"},
    {"maths_library", "v = v + tanhf((float)(w * $));"},
    {"conversion", "v = v + (unsigned)(-3 - w * 8) % 7;"},
};

constexpr Cause kWholeKernelCauses[] = {
    {"reduction_order", "sum += v;"},
    {"atomic_order", "bins[i % 16] += v;"},
    {"geometry", "v = v + omp_get_num_threads();"},
};

class Planter {
 public:
  explicit Planter(uint64_t seed) : random_(seed) {}

  // Returns how many causes it has.
  int PrintKernel(int number) {
    std::vector<std::string> lines;
    for (int i = 4 + Below(6); i > 0; --i)
      lines.push_back(Placed(Filled(Pick(kInnocent))));
    int causes = Below(3);
    for (int i = 0; i < causes; ++i)
      lines.push_back(Placed(Marked(Pick(kLocalCauses))));
    std::ranges::shuffle(lines, random_);
    std::string clause;
    if (causes == 0 || Below(4) == 0) {
      const Cause& cause = Pick(kWholeKernelCauses);
      const std::string_view kind = cause.kind;
      if (kind == "reduction_order") clause = " reduction(+ : sum)";
      lines.push_back((kind == "atomic_order" ? "\n#pragma omp atomic\n" : "") +
                      Marked(cause));
      ++causes;
    }
    std::cout << std::exchange(helpers_, "") << "static void kernel_" << number
              << "(void) {\n  double sum = 0, bins[16] = {0};\n"
              << "#pragma omp target teams distribute parallel for map(to : x, "
                 "y) map(from : out) map(bins)"
              << clause
              << "\n  for (int i = 0; i < kSize; ++i) {\n    double v = "
                 "x[i];\n    const double w = y[i];\n";
    for (const std::string& line : lines) std::cout << "    " << line << "\n";
    std::cout << "    out[i] = v;\n  }\n}\n\n";
    return causes;
  }

 private:
  int Below(int limit) { return random_() % limit; }
  template <typename Item, size_t kCount>
  const Item& Pick(const Item (&items)[kCount]) {
    return items[Below(kCount)];
  }

  std::string Filled(const char* statement) {
    return absl::StrReplaceAll(statement,
                               {{"$", absl::StrCat("0.", 101 + Below(800))}});
  }

  std::string Marked(const Cause& cause) {
    return absl::StrCat(Filled(cause.statement), "  // cause: ", cause.kind);
  }

  // In the kernel itself, in a loop that feeds on its own results, or in a
  // callee.
  std::string Placed(const std::string& statement) {
    const int place = Below(4);
    if (place == 0)
      return absl::StrCat("for (int step = 0; step < 3; ++step)\n      ",
                          statement);
    if (place > 1) return statement;
    absl::StrAppend(&helpers_, "static double helper_", ++helper_count_,
                    "(double v, double w) {\n  ", statement,
                    "\n  return v;\n}\n\n");
    return absl::StrCat("v = helper_", helper_count_, "(v, w);");
  }

  std::mt19937_64 random_;
  std::string helpers_;
  int helper_count_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  Planter planter(std::atoi(argv[1]));
  std::cout << "#include <math.h>\n#include <omp.h>\n\nenum { kSize = 512 "
               "};\nstatic double x[kSize], y[kSize], out[kSize];\n\n";
  int kernels = 0;
  for (int causes = 0; causes < std::atoi(argv[2]);)
    causes += planter.PrintKernel(kernels++);
  std::cout << "int main(void) {\n  for (int i = 0; i < kSize; ++i) x[i] = 0.5 "
               "+ sin(i) / 3, y[i] = 0.5 + cos(i * i) / 3;\n";
  for (int i = 0; i < kernels; ++i) std::cout << "  kernel_" << i << "();\n";
  std::cout << "}\n";
}
