#include "sim/cuda/ptx/builtins.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "sim/core/host_pages.h"
#include "sim/cuda/ptx/grid.h"
#include "sim/cuda/ptx/warp.h"

namespace omprr::sim::ptx {
namespace {

// One thread's view of a call. After a fault, reads give zeros.
class Caller {
 public:
  Caller(Warp& warp, int lane) : warp_(warp), lane_(lane) {}

  Grid& grid() { return warp_.grid(); }
  uint64_t& Result() { return warp_[{Operand::kRegister, 0}][lane_]; }
  uint64_t Argument(uint32_t index) {
    return warp_[{Operand::kRegister, warp_.function().result_count + index}]
                [lane_];
  }
  void Fail(const absl::Status& fault) { warp_.Fail(Mask{1} << lane_, fault); }

  template <typename T>
  T Read(uint64_t address) {
    T value{};
    if (const std::byte* bytes = warp_.Resolve(
            lane_, address, sizeof(T), Access::kRead, Space::kGeneric)) {
      std::memcpy(&value, bytes, sizeof(T));
    }
    return value;
  }

  std::string ReadString(uint64_t address, size_t most = std::string::npos) {
    if (address == 0) return "(null)";
    std::string text;
    while (text.size() < most) {
      const char c = Read<char>(address++);
      if (c == 0) break;
      text += c;
    }
    return text;
  }

 private:
  Warp& warp_;
  int lane_;
};

// Formats printf's arguments, which lie in a buffer at their natural alignment.
class Formatter {
 public:
  Formatter(Caller& caller, uint64_t arguments)
      : caller_(caller), next_argument_(arguments) {}

  int arguments_used() const { return arguments_used_; }

  std::string Format(std::string_view format) {
    std::string text;
    for (size_t at = format.find('%'); at != format.npos;
         at = format.find('%')) {
      text += format.substr(0, at);
      const size_t end =
          format.find_first_not_of("-+ #0123456789.*hlzjt", at + 1);
      if (end == format.npos) return absl::StrCat(text, format.substr(at));
      text += Convert(format.substr(at, end - at), format[end]);
      format.remove_prefix(end + 1);
    }
    return absl::StrCat(text, format);
  }

 private:
  template <typename T>
  T Next() {
    ++arguments_used_;
    next_argument_ = AlignUp(next_argument_, sizeof(T)) + sizeof(T);
    return caller_.Read<T>(next_argument_ - sizeof(T));
  }

  template <typename T>
  static std::string HostFormat(const std::string& specification, T value) {
    const int size = std::snprintf(nullptr, 0, specification.c_str(), value);
    std::string text(std::max(size, 0), '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
    return text;
  }

  std::string Convert(std::string_view prefix, char conversion) {
    const auto is_one_of = [&](std::string_view letters) {
      return letters.find(conversion) != letters.npos;
    };
    if (conversion == '%') return "%";
    std::string specification;
    bool wide = false;
    for (const char c : prefix) {
      if (c == '*') {
        absl::StrAppend(&specification, Next<int32_t>());
      } else if (std::strchr("lzjt", c) != nullptr) {
        wide = true;
      } else {
        specification += c;
      }
    }
    if (wide && is_one_of("diouxX")) {
      return HostFormat(specification + "l" + conversion, Next<int64_t>());
    }
    specification += conversion;
    if (is_one_of("diouxXc")) return HostFormat(specification, Next<int32_t>());
    if (is_one_of("aAeEfFgG")) return HostFormat(specification, Next<double>());
    if (conversion == 'p')
      return HostFormat(specification,
                        reinterpret_cast<void*>(Next<uint64_t>()));
    if (conversion != 's') return specification;
    // With a precision, the string need not be terminated.
    const size_t dot = specification.find('.');
    const size_t most =
        dot == specification.npos
            ? std::string::npos
            : std::strtoul(&specification[dot + 1], nullptr, 10);
    return HostFormat(specification,
                      caller_.ReadString(Next<uint64_t>(), most).c_str());
  }

  Caller& caller_;
  uint64_t next_argument_;
  int arguments_used_ = 0;
};

// Unlike C's, it returns the number of arguments.
void Vprintf(Caller& caller) {
  if (caller.Argument(0) == 0) {
    caller.Result() = -1;
    return;
  }
  Formatter formatter(caller, caller.Argument(1));
  caller.grid().Print(formatter.Format(caller.ReadString(caller.Argument(0))));
  caller.Result() = formatter.arguments_used();
}

void Malloc(Caller& caller) {
  caller.Result() = caller.grid().launch().heap->Allocate(caller.Argument(0));
}

void Free(Caller& caller) {
  const uint64_t address = caller.Argument(0);
  if (address != 0 && !caller.grid().launch().heap->Free(address)) {
    caller.Fail(absl::OutOfRangeError(
        absl::StrFormat("%#x is not a live block from malloc", address)));
  }
  caller.grid().port().Forget();
}

void AssertFail(Caller& caller) {
  caller.Fail(absl::FailedPreconditionError(absl::StrFormat(
      "%s:%d: assertion `%s` failed", caller.ReadString(caller.Argument(1)),
      static_cast<uint32_t>(caller.Argument(2)),
      caller.ReadString(caller.Argument(0)))));
}

template <void (*kCall)(Caller&)>
bool CallForEachLane(Warp& warp, const Instruction& /*call*/, Mask lanes) {
  for (; lanes != 0 && !warp.grid().failed(); lanes &= lanes - 1) {
    Caller caller(warp, std::countr_zero(lanes));
    kCall(caller);
  }
  return !warp.grid().failed();
}

Function Builtin(std::string_view name, Handler handler, uint32_t results,
                 uint32_t arguments) {
  return {.name = name,
          .builtin = handler,
          .result_count = results,
          .argument_count = arguments,
          .register_count = results + arguments};
}

}  // namespace

std::vector<Function> Builtins() {
  return {Builtin("vprintf", CallForEachLane<Vprintf>, 1, 2),
          Builtin("malloc", CallForEachLane<Malloc>, 1, 1),
          Builtin("free", CallForEachLane<Free>, 0, 1),
          Builtin("__assertfail", CallForEachLane<AssertFail>, 0, 5)};
}

}  // namespace omprr::sim::ptx
