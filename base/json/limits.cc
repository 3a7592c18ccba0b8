#include "base/json/limits.h"

#include <cstdint>
#include <nlohmann/json.hpp>

#include "absl/strings/str_cat.h"

namespace omprr {
namespace {

using Json = nlohmann::json;

constexpr int kDeepestNesting = 16;
constexpr int kMostValues = 1 << 23;

// Receives the parser's events, and stops it by returning false.
class Checker {
 public:
  static absl::Status Check(std::string_view bytes,
                            Json::input_format_t format) {
    Checker checker;
    checker.allows_floats_ = format == Json::input_format_t::json;
    Json::sax_parse(bytes, &checker, format);
    return checker.status_;
  }

  bool null() { return Count(); }
  bool boolean(bool) { return Count(); }
  bool number_integer(int64_t) { return Count(); }
  bool number_unsigned(uint64_t) { return Count(); }
  bool number_float(double, const std::string&) {
    return allows_floats_ ? Count() : Refuse("has a floating-point number");
  }
  bool string(std::string&) { return Count(); }
  bool binary(Json::binary_t&) { return Count(); }
  bool key(std::string&) { return true; }
  bool start_object(size_t) { return Enter(); }
  bool start_array(size_t) { return Enter(); }
  bool end_object() { return Leave(); }
  bool end_array() { return Leave(); }
  bool parse_error(size_t, const std::string&, const Json::exception&) {
    return false;
  }

 private:
  bool Count() {
    return ++values_ <= kMostValues ||
           Refuse(
               absl::StrCat("has more values than the limit of ", kMostValues));
  }

  bool Enter() {
    if (++depth_ <= kDeepestNesting) return Count();
    return Refuse(
        absl::StrCat("nests deeper than the limit of ", kDeepestNesting));
  }

  bool Leave() {
    --depth_;
    return true;
  }

  bool Refuse(std::string_view cause) {
    status_ = absl::InvalidArgumentError(cause);
    return false;
  }

  bool allows_floats_ = false;
  int depth_ = 0;
  int values_ = 0;
  absl::Status status_;
};

}  // namespace

absl::Status CheckJsonLimits(std::string_view text) {
  return Checker::Check(text, Json::input_format_t::json);
}

absl::Status CheckMessagePackLimits(std::string_view bytes) {
  return Checker::Check(bytes, Json::input_format_t::msgpack);
}

}  // namespace omprr
