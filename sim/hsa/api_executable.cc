// The calls for code objects, executables and their symbols.

#include <memory>
#include <span>
#include <vector>

#include "base/status_macros.h"
#include "sim/hsa/runtime.h"

namespace omprr::sim::hsa {
namespace {

using Bytes = std::span<const std::byte>;

absl::Status KernelInfo(const ExecutableSymbol& symbol, int attribute,
                        void* out) {
  const KernelDescriptor& descriptor = symbol.descriptor;
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
      return Give<uint32_t>(out, descriptor.kernarg_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT:
      return Give<uint32_t>(out, 16);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
      return Give<uint32_t>(out, descriptor.group_segment_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
      return Give<uint32_t>(out, descriptor.private_segment_size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
      return Give<bool>(out, descriptor.Has(KernelDescriptor::kDynamicStack));
    default:
      return Error(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

absl::Status SymbolInfo(const ExecutableSymbol& symbol, int attribute,
                        void* out) {
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return Give(out, symbol.kernel ? HSA_SYMBOL_KIND_KERNEL
                                     : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH:
      return Give<uint32_t>(out, symbol.name.size());
    case HSA_EXECUTABLE_SYMBOL_INFO_NAME:
      return GiveText(out, symbol.name, symbol.name.size());
    case HSA_EXECUTABLE_SYMBOL_INFO_AGENT:
      return Give(out, System::HandleOf(symbol.image->agent));
    case HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION:
      return Give<bool>(out, true);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
      return Give<uint64_t>(out, symbol.image->frozen ? symbol.address : 0);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
      return Give<uint32_t>(out, symbol.size);
    default:
      return symbol.kernel ? KernelInfo(symbol, attribute, out)
                           : Error(HSA_STATUS_ERROR_INVALID_ARGUMENT);
  }
}

absl::Status CreateExecutable(Runtime& runtime, hsa_profile_t profile,
                              hsa_executable_t* out) {
  RETURN_IF_ERROR(Require(out != nullptr && profile <= HSA_PROFILE_FULL,
                          "it takes a profile and a result pointer"));
  return Give(out, runtime.loader.CreateExecutable());
}

absl::StatusOr<Bytes> BytesAt(const void* start, size_t size, const void* out) {
  RETURN_IF_ERROR(Require(start != nullptr && size > 0 && out != nullptr,
                          "it takes some bytes and a result pointer"));
  return Bytes(static_cast<const std::byte*>(start), size);
}

}  // namespace
}  // namespace omprr::sim::hsa

using namespace omprr::sim::hsa;

hsa_status_t hsa_code_object_reader_create_from_memory(
    const void* code_object, size_t size,
    hsa_code_object_reader_t* code_object_reader) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const Bytes bytes,
                     BytesAt(code_object, size, code_object_reader));
    return Give(code_object_reader,
                runtime.readers.Add(std::make_shared<Bytes>(bytes)));
  });
}

hsa_status_t hsa_code_object_reader_destroy(
    hsa_code_object_reader_t code_object_reader) {
  return Enter(__func__, [&](Runtime& runtime) {
    return runtime.readers.Remove(code_object_reader.handle);
  });
}

hsa_status_t hsa_code_object_deserialize(void* serialized_code_object,
                                         size_t serialized_code_object_size,
                                         const char*,
                                         hsa_code_object_t* code_object) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const Bytes bytes,
                     BytesAt(serialized_code_object,
                             serialized_code_object_size, code_object));
    return Give(code_object, runtime.code_objects.Add(
                                 std::make_shared<std::vector<std::byte>>(
                                     bytes.begin(), bytes.end())));
  });
}

hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object) {
  return Enter(__func__, [&](Runtime& runtime) {
    return runtime.code_objects.Remove(code_object.handle);
  });
}

hsa_status_t hsa_executable_create(hsa_profile_t profile,
                                   hsa_executable_state_t executable_state,
                                   const char*, hsa_executable_t* executable) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(CreateExecutable(runtime, profile, executable));
    return executable_state == HSA_EXECUTABLE_STATE_FROZEN
               ? runtime.loader.Freeze(executable->handle)
               : absl::OkStatus();
  });
}

hsa_status_t hsa_executable_create_alt(
    hsa_profile_t profile,
    hsa_default_float_rounding_mode_t default_float_rounding_mode, const char*,
    hsa_executable_t* executable) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(
        default_float_rounding_mode <= HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
        "the rounding mode is unknown"));
    return CreateExecutable(runtime, profile, executable);
  });
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  return Enter(__func__, [&](Runtime& runtime) {
    return runtime.loader.DestroyExecutable(executable.handle);
  });
}

hsa_status_t hsa_executable_load_agent_code_object(
    hsa_executable_t executable, hsa_agent_t agent,
    hsa_code_object_reader_t code_object_reader, const char*,
    hsa_loaded_code_object_t* loaded_code_object) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const int gpu, runtime.system.FindGpu(agent));
    ASSIGN_OR_RETURN(const auto bytes,
                     runtime.readers.Find(code_object_reader.handle));
    ASSIGN_OR_RETURN(const uint64_t address,
                     runtime.loader.Load(executable.handle, gpu, *bytes));
    if (loaded_code_object != nullptr) loaded_code_object->handle = ~address;
    return absl::OkStatus();
  });
}

hsa_status_t hsa_executable_load_code_object(hsa_executable_t executable,
                                             hsa_agent_t agent,
                                             hsa_code_object_t code_object,
                                             const char*) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const int gpu, runtime.system.FindGpu(agent));
    ASSIGN_OR_RETURN(const auto bytes,
                     runtime.code_objects.Find(code_object.handle));
    return runtime.loader.Load(executable.handle, gpu, *bytes).status();
  });
}

hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char*) {
  return Enter(__func__, [&](Runtime& runtime) {
    return runtime.loader.Freeze(executable.handle);
  });
}

hsa_status_t hsa_executable_validate(hsa_executable_t executable,
                                     uint32_t* result) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(runtime.loader.Symbols(executable.handle).status());
    // Loading has already refused anything invalid.
    return Give<uint32_t>(result, 0);
  });
}

hsa_status_t hsa_executable_get_symbol_by_name(
    hsa_executable_t executable, const char* symbol_name,
    const hsa_agent_t* agent, hsa_executable_symbol_t* symbol) {
  return Enter(__func__, [&](Runtime& runtime) {
    RETURN_IF_ERROR(Require(symbol_name != nullptr, "the name is null"));
    // With no agent the name means a program variable, and there are none.
    int index = kCpuAgent;
    if (agent != nullptr) {
      ASSIGN_OR_RETURN(index, runtime.system.FindAgent(*agent));
    }
    ASSIGN_OR_RETURN(
        const uint64_t handle,
        runtime.loader.FindSymbol(executable.handle, index, symbol_name));
    return Give(symbol, handle);
  });
}

hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t, hsa_executable_symbol_t, void*),
    void* data) {
  return Iterate<hsa_executable_symbol_t>(
      __func__, callback, data,
      [&](Runtime& runtime, auto& symbols) {
        ASSIGN_OR_RETURN(const auto handles,
                         runtime.loader.Symbols(executable.handle));
        for (const uint64_t handle : handles) symbols.push_back({handle});
        return absl::OkStatus();
      },
      executable);
}

hsa_status_t hsa_executable_symbol_get_info(
    hsa_executable_symbol_t executable_symbol,
    hsa_executable_symbol_info_t attribute, void* value) {
  return Enter(__func__, [&](Runtime& runtime) {
    ASSIGN_OR_RETURN(const auto symbol,
                     runtime.loader.Symbol(executable_symbol.handle));
    return SymbolInfo(*symbol, attribute, value);
  });
}
