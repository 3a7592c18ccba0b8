#include "replayer/report/charts.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "replayer/report/markup.h"

namespace omprr {
namespace {

constexpr double kWidth = 480;
constexpr double kBaseline = 84;
constexpr double kTallestBar = 68;

// A single value stays visible beside a million.
double BarHeight(uint64_t count, uint64_t largest) {
  return count == 0 ? 0 : std::max(3.0, kTallestBar * count / largest);
}

std::string Bar(double left, double width, double height,
                const std::string& tooltip) {
  if (height == 0) return "";
  return absl::StrFormat(
      R"(<rect x="%.2f" y="%.1f" width="%.2f" height="%.1f"><title>%s</title></rect>)",
      left, kBaseline - height, width, height, tooltip);
}

std::string Label(double x, double y, const char* anchor,
                  const std::string& text) {
  return absl::StrFormat(
      R"(<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>)", x, y, anchor,
      text);
}

std::string AxisLabel(double x, const char* anchor, const std::string& text) {
  return Label(x, kBaseline + 15, anchor, text);
}

std::string Figure(const char* name, const std::string& caption,
                   const std::string& shapes) {
  return absl::StrFormat(
      R"(<figure class="%1$s"><figcaption>%2$s</figcaption>)"
      R"(<svg viewBox="0 0 %3$g 104" role="img" aria-label="%2$s">%5$s)"
      R"(<path d="M0 %4$gH%3$g"/></svg></figure>)",
      name, caption, kWidth, kBaseline, shapes);
}

// The distances that have this many bits.
std::string UlpRange(int bits) {
  if (bits < 2) return absl::StrCat(bits);
  if (bits > 8) return absl::StrCat("≥2^", bits - 1);
  return absl::StrCat(1 << (bits - 1), "–", (1 << bits) - 1);
}

}  // namespace

std::string UlpHistogram(const pb::Difference& difference) {
  const auto& counts = difference.ulp_histogram();
  if (counts.empty()) return "";
  const uint64_t largest = *std::max_element(counts.begin(), counts.end());
  constexpr int kLabels = 8;
  const int bins = std::max(counts.size(), kLabels);
  const int bins_per_label = (bins + kLabels - 1) / kLabels;
  const double step = kWidth / bins;
  std::string shapes;
  for (int bits = 0; bits < bins; ++bits) {
    const uint64_t count = bits < counts.size() ? counts[bits] : 0;
    const double height = BarHeight(count, largest);
    const double middle = (bits + 0.5) * step;
    shapes +=
        Bar((bits + 0.1) * step, 0.8 * step, height,
            absl::StrCat(UlpRange(bits), " ULP: ", Counted(count, "value")));
    if (bits % bins_per_label == 0) {
      shapes += AxisLabel(middle, "middle", UlpRange(bits));
    }
    if (count > 0 && bins_per_label == 1) {
      shapes += Label(middle, kBaseline - height - 4, "middle", Grouped(count));
    }
  }
  std::string caption = "Values by distance in ULP";
  if (bins_per_label > 1) caption += ", up to " + Grouped(largest) + " a bar";
  return Figure("histogram", caption, shapes);
}

std::string DriftPlot(const pb::Report::RunPair& pair,
                      const pb::Report::Drift& drift) {
  // Equal hashes lie on the baseline, below the least size that is measured.
  constexpr double kDecades = 20;
  constexpr double kLeft = 40;
  const auto x = [&](uint64_t launch) {
    return kLeft +
           (kWidth - kLeft) * launch / std::max<uint64_t>(pair.total() - 1, 1);
  };
  const auto y = [](double size) {
    return kBaseline -
           kTallestBar * std::max(0.0, 1 + std::log10(size) / kDecades);
  };
  std::string shapes;
  for (const double size : {1.0, 1e-8, 1e-16}) {
    absl::StrAppendFormat(&shapes, R"(<path class="grid" d="M%g %.1fH%g"/>)",
                          kLeft, y(size), kWidth);
    shapes +=
        Label(kLeft - 4, y(size) + 4, "end", absl::StrFormat("%.0e", size));
  }
  if (pair.has_first_failure()) {
    absl::StrAppendFormat(&shapes, R"(<path class="failure" d="M%.1f %gV%g"/>)",
                          x(pair.first_failure()), y(1) - 6, kBaseline);
  }
  // It starts from the equal hashes before the first difference.
  std::string line =
      absl::StrFormat("M%.1f %g", x(drift.launches(0)), kBaseline);
  for (int i = 0; i < drift.launches_size(); ++i)
    absl::StrAppendFormat(&line, "H%.1fV%.1f", x(drift.launches(i)),
                          y(drift.sizes(i)));
  absl::StrAppend(&shapes, R"(<path class="drift" d=")", line, R"("/>)",
                  AxisLabel(kLeft, "start", "launch 0"),
                  AxisLabel(kWidth, "end", Grouped(pair.total() - 1)));
  return Figure("plot",
                absl::StrFormat("%s: from launch %d, up to %.2g",
                                Escaped(drift.variable()), drift.launches(0),
                                std::ranges::max(drift.sizes())),
                shapes);
}

std::string PositionMap(const pb::Difference& difference) {
  const auto& counts = difference.position_map();
  if (counts.empty()) return "";
  const uint64_t largest = *std::max_element(counts.begin(), counts.end());
  const auto start_of = [&](int slice) {
    return difference.lowest_index() +
           static_cast<int64_t>(difference.element_count() * slice /
                                counts.size());
  };
  const char* unit = difference.has_type() ? "index " : "byte ";
  const double step = kWidth / counts.size();
  std::string shapes;
  for (int slice = 0; slice < counts.size(); ++slice) {
    shapes += Bar(
        slice * step, 0.85 * step, BarHeight(counts[slice], largest),
        absl::StrCat(Grouped(counts[slice]), " from ", unit, start_of(slice)));
  }
  shapes += AxisLabel(0, "start", absl::StrCat(unit, start_of(0)));
  shapes += AxisLabel(kWidth, "end", absl::StrCat(start_of(counts.size()) - 1));
  return Figure("map",
                absl::StrCat("Where in the array they lie, up to ",
                             Grouped(largest), " a bar"),
                shapes);
}

}  // namespace omprr
