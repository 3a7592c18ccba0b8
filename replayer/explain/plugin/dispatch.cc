// The plugin that `omprr flags --explain` names. A plugin fits one version of
// LLVM, so this one only loads the right one from its own folder.

#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

namespace {

// As llvm::PassPluginLibraryInfo. The last member came with LLVM 22.
struct PluginInfo {
  uint32_t api_version;
  const char* name;
  const char* version;
  void (*register_callbacks)(void*);
  void* before_code_generation;
};

unsigned LlvmVersion() {
  using Getter = void (*)(unsigned*, unsigned*, unsigned*);
  unsigned major = 0;
  if (void* getter = dlsym(RTLD_DEFAULT, "LLVMGetVersion"))
    reinterpret_cast<Getter>(getter)(&major, nullptr, nullptr);
  return major;
}

}  // namespace

// LLVM declares it as returning the struct, whose size varies with the version.
// On x86-64 that is the same as filling in what the caller points at.
extern "C" __attribute__((visibility("default"))) PluginInfo*
llvmGetPassPluginInfo(PluginInfo* info) {
  const unsigned version = LlvmVersion();
  Dl_info self = {};
  dladdr(reinterpret_cast<void*>(&LlvmVersion), &self);
  const std::string path =
      std::filesystem::path(self.dli_fname)
          .replace_filename("libomprr_llvm" + std::to_string(version) + ".so");
  if (void* plugin = dlopen(path.c_str(), RTLD_NOW)) {
    return reinterpret_cast<PluginInfo* (*)(PluginInfo*)>(
        dlsym(plugin, "llvmGetPassPluginInfo"))(info);
  }
  std::fprintf(stderr,
               "omprr: warning: `omprr explain` will not find lines in this "
               "code, since it has no plugin for LLVM %u: %s\n",
               version, dlerror());
  info->api_version = version < 22 ? 1 : 2;
  info->name = "omprr";
  info->version = "";
  info->register_callbacks = [](void*) {};
  if (version >= 22) info->before_code_generation = nullptr;
  return info;
}
