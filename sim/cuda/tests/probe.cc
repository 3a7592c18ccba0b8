// Loads the library as a plugin does, for library_test.sh.
//
//   probe allocate          prints the address of a new allocation
//   probe reserve ADDRESS   allocates, then prints where a reservation went
//   probe share             uses libcuda.so.1's context through libcuda.so
//   probe global FILE NAME  prints the size of a global of the file's cubin

#include <cuda.h>
#include <dlfcn.h>
#include <elf.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#define STRINGIFY(name) #name
#define CALL(library, function, ...)             \
  Check(reinterpret_cast<decltype(&(function))>( \
      dlsym(library, STRINGIFY(function)))(__VA_ARGS__))

namespace {

void Check(CUresult result) {
  if (result == CUDA_SUCCESS) return;
  std::printf("error %d\n", result);
  std::exit(1);
}

std::string CubinIn(const std::string& path) {
  std::ostringstream file;
  file << std::ifstream(path).rdbuf();
  const std::string bytes = file.str();
  size_t at = 0;
  do {
    at = bytes.find(ELFMAG, at + 1);
  } while (bytes.at(at + offsetof(Elf64_Ehdr, e_machine)) != char(EM_CUDA));
  return bytes.substr(at);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr || arguments.empty()) return 2;
  CUcontext context = nullptr;
  CUdeviceptr address = 0;
  CALL(library, cuInit, 0);
  CALL(library, cuDevicePrimaryCtxRetain, &context, 0);
  CALL(library, cuCtxSetCurrent, context);
  CALL(library, cuMemAlloc, &address, 64);

  if (arguments[0] == "allocate") {
    std::printf("%llx\n", address);
  } else if (arguments[0] == "reserve") {
    const CUdeviceptr wanted = std::stoull(arguments.at(1), nullptr, 16);
    CALL(library, cuMemAddressReserve, &address, 1 << 30, 0, wanted, 0);
    std::printf("%llx\n", address);
  } else if (arguments[0] == "share") {
    void* other = dlopen("libcuda.so", RTLD_NOW);
    CALL(other, cuMemFree, address);
    std::puts(other == library ? "one copy" : "two copies");
  } else {
    CUmodule module = nullptr;
    size_t size = 0;
    CALL(library, cuModuleLoadData, &module, CubinIn(arguments.at(1)).data());
    CALL(library, cuModuleGetGlobal, &address, &size, module,
         arguments.at(2).c_str());
    std::printf("%zu\n", size);
  }
}
