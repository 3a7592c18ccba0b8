// Modules, their functions, and launches.

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "sim/core/host_pages.h"
#include "sim/core/launch_log.h"
#include "sim/cuda/device_limits.h"
#include "sim/cuda/entry.h"
#include "sim/cuda/module.h"
#include "sim/cuda/ptx/launch.h"

namespace omprr::sim::cuda {
namespace {

absl::Status LoadModule(Driver& driver, Context& context, CUmodule* out,
                        const void* image) {
  RETURN_IF_ERROR(Give(out, nullptr));
  RETURN_IF_ERROR(Require(image != nullptr, "the image is null"));
  ASSIGN_OR_RETURN(std::unique_ptr<Module> module,
                   Module::Load(image, driver.memory, context.device(),
                                driver.architecture));
  return Give(out, driver.modules.Add({&context, std::move(module)}));
}

CUresult CallOnKernel(std::string_view function, CUfunction handle,
                      absl::FunctionRef<absl::Status(Driver&, Kernel&)> body) {
  return Call(function, [&](Driver& driver) {
    ASSIGN_OR_RETURN(Kernel* const kernel, driver.kernels.Find(handle));
    RETURN_IF_ERROR(kernel->context->Health());
    return body(driver, *kernel);
  });
}

// Registers are given out 8 to a thread, and warps 4 to a block.
int ThreadsThatRegistersAllow(const Kernel& kernel) {
  const int registers = kernel.module->RegistersUsedBy(*kernel.function);
  const int threads = kRegistersPerBlock / AlignUp(std::max(registers, 1), 8);
  return threads - threads % (4 * ptx::kWarpSize);
}

int DeclaredMaxThreads(const Kernel& kernel) {
  const uint64_t declared = kernel.function->syntax->max_threads;
  return declared > 0 && declared < kMaxThreadsPerBlock ? declared
                                                        : kMaxThreadsPerBlock;
}

int MaxThreads(const Kernel& kernel) {
  return std::min(DeclaredMaxThreads(kernel),
                  ThreadsThatRegistersAllow(kernel));
}

absl::StatusOr<int> AttributeOf(const Driver& driver, const Kernel& kernel,
                                CUfunction_attribute attribute) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return MaxThreads(kernel);
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return kernel.static_shared_bytes;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return kernel.max_dynamic_shared_bytes;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return kernel.function->local_size;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      return kernel.module->RegistersUsedBy(*kernel.function);
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      return kernel.module->program().target();
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
      return driver.architecture;
    default:
      return absl::InvalidArgumentError(
          absl::StrFormat("attribute %d is not simulated", attribute));
  }
}

absl::Status CheckGeometry(const Kernel& kernel, const ptx::Launch& launch) {
  for (int axis = 0; axis < 3; ++axis) {
    RETURN_IF_ERROR(
        Require(launch.grid[axis] > 0 &&
                    std::cmp_less_equal(launch.grid[axis], kMaxGrid[axis]) &&
                    launch.block[axis] > 0 &&
                    std::cmp_less_equal(launch.block[axis], kMaxBlock[axis]),
                "a grid or block dimension is out of range"));
  }
  const int threads = ptx::Volume(launch.block);
  if (threads > MaxThreads(kernel)) {
    return Error(
        threads > DeclaredMaxThreads(kernel)
            ? CUDA_ERROR_INVALID_VALUE
            : CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
        absl::StrFormat("%s allows %d threads in a block, not %d",
                        kernel.function->name, MaxThreads(kernel), threads));
  }
  const auto& required = kernel.function->syntax->required_threads;
  RETURN_IF_ERROR(
      Require(required.empty() || std::ranges::equal(required, launch.block),
              "the block is not the one that the kernel requires"));
  return Require(
      std::cmp_less_equal(launch.dynamic_shared_bytes,
                          kernel.max_dynamic_shared_bytes),
      "more dynamic shared memory than the kernel's attribute allows");
}

absl::StatusOr<std::vector<std::byte>> CopyParameterBuffer(
    const ptx::Function& kernel, void** extra) {
  const std::byte* buffer = nullptr;
  size_t size = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<const std::byte*>(extra[1]);
    } else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1] != nullptr) {
      size = *static_cast<const size_t*>(extra[1]);
    } else {
      return absl::InvalidArgumentError("`extra` has a bad entry");
    }
  }
  if (buffer == nullptr) size = 0;
  if (size > kernel.kernel_parameter_bytes) {
    return Error(
        CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,
        absl::StrFormat("%s takes %d bytes of parameters, not %d", kernel.name,
                        kernel.kernel_parameter_bytes, size));
  }
  // A real driver lets too few pass.
  std::vector<std::byte> parameters(buffer, buffer + size);
  parameters.resize(kernel.kernel_parameter_bytes, std::byte{kPoisonByte});
  return parameters;
}

absl::StatusOr<std::vector<std::byte>> CopyParameters(
    const ptx::Function& kernel, void** pointers, void** extra) {
  if (pointers == nullptr) return CopyParameterBuffer(kernel, extra);
  RETURN_IF_ERROR(Require(extra == nullptr,
                          "give `kernelParams` or `extra`, but not both"));
  std::vector<std::byte> bytes(kernel.kernel_parameter_bytes);
  for (const ptx::KernelParameter& parameter : kernel.kernel_parameters) {
    RETURN_IF_ERROR(Require(*pointers != nullptr, "a parameter is null"));
    std::memcpy(bytes.data() + parameter.offset, *pointers++, parameter.size);
  }
  return bytes;
}

LaunchDescription Describe(const ptx::Launch& launch) {
  LaunchDescription description{.backend = "cuda",
                                .device = launch.program->device(),
                                .kernel = std::string(launch.kernel->name),
                                .grid = launch.grid,
                                .block = launch.block,
                                .shared_bytes = launch.dynamic_shared_bytes,
                                .globals = launch.program->variables()};
  for (const auto& [offset, size] : launch.kernel->kernel_parameters) {
    description.parameters.push_back(
        {.bytes = std::span(launch.parameters).subspan(offset, size)});
  }
  return description;
}

void RunKernel(Driver& driver, Context& context, const ptx::Launch& launch) {
  const LaunchLogEntry entry(driver.settings.log_path, Describe(launch),
                             driver.memory);
  const ptx::Outcome outcome = ptx::Execute(launch);
  context.nanoseconds += outcome.nanoseconds;
  driver.approximate_instructions = absl::StrJoin(outcome.approximate, ",");
  if (!driver.settings.is_unhelpful) {
    driver.fault_address = outcome.fault_address;
    driver.fault_place = outcome.fault_place;
  }
  if (!outcome.printed.empty()) {
    std::fwrite(outcome.printed.data(), 1, outcome.printed.size(), stdout);
    std::fflush(stdout);
  }
  const absl::Status logged = entry.Finish(outcome.approximate, outcome.fault);
  if (!outcome.fault.ok()) {
    context.Fault(ResultOfFault(outcome.fault), outcome.fault.message());
  } else if (!logged.ok()) {
    context.Fault(CUDA_ERROR_OPERATING_SYSTEM, logged.message());
  }
}

CUresult LaunchKernel(const char* call, const CUlaunchConfig& config,
                      CUfunction function, void** parameters, void** extra) {
  // A stream names its context, so libomptarget's helper threads set none.
  return CallOnStream(
      call, config.hStream, [&](Driver& driver, Stream& stream) {
        ASSIGN_OR_RETURN(const Kernel* kernel, driver.kernels.Find(function));
        Context& context = stream.context();
        if (kernel->context != &context) {
          return Error(CUDA_ERROR_INVALID_HANDLE,
                       "the function and the stream are in different contexts");
        }
        for (unsigned i = 0; i < config.numAttrs; ++i) {
          // libomptarget 23 always passes this one, though it is off.
          if (config.attrs[i].id != CU_LAUNCH_ATTRIBUTE_COOPERATIVE ||
              config.attrs[i].value.cooperative != 0)
            return Error(CUDA_ERROR_NOT_SUPPORTED,
                         "launch attributes are not simulated");
        }
        ptx::Launch launch{
            .program = &kernel->module->program(),
            .kernel = kernel->function,
            .heap = &context.heap(),
            .grid = {config.gridDimX, config.gridDimY, config.gridDimZ},
            .block = {config.blockDimX, config.blockDimY, config.blockDimZ},
            .dynamic_shared_bytes = config.sharedMemBytes,
            .seed = driver.settings.seed,
            .variation = driver.variation,
            .checks = driver.checks};
        RETURN_IF_ERROR(CheckGeometry(*kernel, launch));
        ASSIGN_OR_RETURN(launch.parameters,
                         CopyParameters(*kernel->function, parameters, extra));
        context.Enqueue(stream,
                        [&driver, &context, queued = std::move(launch)] {
                          RunKernel(driver, context, queued);
                        });
        return absl::OkStatus();
      });
}

}  // namespace

// Parameters have the names that cuda.h gives them.
extern "C" {

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    return LoadModule(driver, context, module, image);
  });
}

// The options steer a compiler that is not here, whose logs are empty.
CUresult cuModuleLoadDataEx(CUmodule* module, const void* image,
                            unsigned numOptions, CUjit_option* options,
                            void** optionValues) {
  return CallInContext(__func__, [&](Driver& driver, Context& context) {
    RETURN_IF_ERROR(Require(numOptions == 0 || (options && optionValues),
                            "the options are null"));
    for (unsigned i = 0; i < numOptions; ++i) {
      if (optionValues[i] != nullptr &&
          (options[i] == CU_JIT_INFO_LOG_BUFFER ||
           options[i] == CU_JIT_ERROR_LOG_BUFFER)) {
        *static_cast<char*>(optionValues[i]) = '\0';
      }
    }
    return LoadModule(driver, context, module, image);
  });
}

CUresult cuModuleUnload(CUmodule hmod) {
  return Call(__func__, [&](Driver& driver) {
    ASSIGN_OR_RETURN(const LoadedModule* loaded, driver.modules.Find(hmod));
    RETURN_IF_ERROR(loaded->context->SynchronizeAll());
    std::erase_if(driver.kernels.objects, [&](const auto& entry) {
      return entry.second.module == loaded->module.get();
    });
    driver.modules.objects.erase(hmod);
    return absl::OkStatus();
  });
}

CUresult cuModuleGetFunction(CUfunction* hfunc, CUmodule hmod,
                             const char* name) {
  return CallInContext(__func__, [&](Driver& driver, Context&) {
    ASSIGN_OR_RETURN(const LoadedModule* loaded, driver.modules.Find(hmod));
    RETURN_IF_ERROR(Require(hfunc && name, "an argument is null"));
    const ptx::Function* function = loaded->module->FindKernel(name);
    if (function == nullptr) return Error(CUDA_ERROR_NOT_FOUND);
    for (const auto& [known, kernel] : driver.kernels.objects) {
      if (kernel.function == function) return Give(hfunc, known);
    }
    const int shared = loaded->module->program().SharedBytesUsedBy(*function);
    return Give(hfunc, driver.kernels.Add(
                           {loaded->context, loaded->module.get(), function,
                            shared, kDefaultSharedBytes - shared}));
  });
}

CUresult cuModuleGetGlobal(CUdeviceptr* dptr, size_t* bytes, CUmodule hmod,
                           const char* name) {
  return CallInContext(__func__, [&](Driver& driver, Context&) {
    ASSIGN_OR_RETURN(const LoadedModule* loaded, driver.modules.Find(hmod));
    RETURN_IF_ERROR(Require(name && (dptr || bytes), "an argument is null"));
    const Symbol* symbol = loaded->module->FindVariable(name);
    if (symbol == nullptr ||
        (driver.settings.is_unhelpful && loaded->module->IsLocal(name)))
      return Error(CUDA_ERROR_NOT_FOUND);
    if (dptr != nullptr) *dptr = symbol->address;
    if (bytes != nullptr) *bytes = symbol->size;
    return absl::OkStatus();
  });
}

CUresult cuFuncGetAttribute(int* pi, CUfunction_attribute attrib,
                            CUfunction hfunc) {
  return CallOnKernel(__func__, hfunc, [&](Driver& driver, Kernel& kernel) {
    ASSIGN_OR_RETURN(const int found, AttributeOf(driver, kernel, attrib));
    return Give(pi, found);
  });
}

CUresult cuFuncSetAttribute(CUfunction hfunc, CUfunction_attribute attrib,
                            int value) {
  return CallOnKernel(__func__, hfunc, [&](Driver&, Kernel& kernel) {
    if (attrib == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
      return Require(value >= -1 && value <= 100, "expected a percentage");
    }
    RETURN_IF_ERROR(
        Require(attrib == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                "the attribute cannot be set"));
    RETURN_IF_ERROR(Require(
        value >= 0 && value <= kMaxSharedBytes - kernel.static_shared_bytes,
        "more shared memory than the device has"));
    kernel.max_dynamic_shared_bytes = value;
    return absl::OkStatus();
  });
}

CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex,
                            size_t* paramOffset, size_t* paramSize) {
  return CallOnKernel(__func__, func, [&](Driver&, Kernel& kernel) {
    const auto& parameters = kernel.function->kernel_parameters;
    if (paramIndex >= parameters.size()) return Error(CUDA_ERROR_INVALID_VALUE);
    if (paramSize != nullptr) *paramSize = parameters[paramIndex].size;
    return Give(paramOffset, parameters[paramIndex].offset);
  });
}

// Counts threads only: shared memory and registers do not limit the simulator.
CUresult cuOccupancyMaxPotentialBlockSize(
    int* minGridSize, int* blockSize, CUfunction func,
    CUoccupancyB2DSize /*blockSizeToDynamicSMemSize*/,
    size_t /*dynamicSMemSize*/, int blockSizeLimit) {
  return CallOnKernel(__func__, func, [&](Driver&, Kernel& kernel) {
    const int most = std::max(MaxThreads(kernel), 1);
    const int threads =
        blockSizeLimit > 0 ? std::min(most, blockSizeLimit) : most;
    RETURN_IF_ERROR(Give(blockSize, threads));
    return Give(minGridSize,
                kMaxThreadsPerMultiprocessor / threads * kMultiprocessors);
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(
    int* numBlocks, CUfunction func, int blockSize,
    size_t /*dynamicSMemSize*/) {
  return CallOnKernel(__func__, func, [&](Driver&, Kernel&) {
    RETURN_IF_ERROR(Require(blockSize > 0, "the block is empty"));
    return Give(numBlocks, kMaxThreadsPerMultiprocessor / blockSize);
  });
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                        unsigned gridDimZ, unsigned blockDimX,
                        unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream,
                        void** kernelParams, void** extra) {
  return LaunchKernel(__func__,
                      {gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY,
                       blockDimZ, sharedMemBytes, hStream},
                      f, kernelParams, extra);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction f,
                          void** kernelParams, void** extra) {
  return config == nullptr
             ? CUDA_ERROR_INVALID_VALUE
             : LaunchKernel(__func__, *config, f, kernelParams, extra);
}

}  // extern "C"
}  // namespace omprr::sim::cuda
