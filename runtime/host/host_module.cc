#include "runtime/host/host_module.h"

#include <dlfcn.h>
#include <ffi.h>
#include <link.h>
#include <sys/mman.h>

#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "formats/image/elf_file.h"
#include "runtime/host/heap_watch.h"
#include "runtime/host/thread_state.h"

namespace {
int recorded_device_count = 0;
}  // namespace

// libomp answers omp_get_num_devices and omp_get_initial_device from this, if
// it finds it.
extern "C" int __tgt_get_num_devices() { return recorded_device_count; }

namespace omprr {
namespace {

// Puts the function above where libomp looks.
void ExportDeviceCount() {
  Dl_info self;
  if (dladdr(&recorded_device_count, &self) != 0) {
    dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL);
  }
}

bool UsesSymbolsOf(const ElfFile& elf, std::string_view library) {
  const ElfFile::Section* needs = elf.FindSectionOfType(SHT_GNU_verneed);
  if (needs == nullptr) return false;
  for (uint64_t at = 0; Fits(at, sizeof(Elf64_Verneed), needs->bytes.size());) {
    const auto need = Load<Elf64_Verneed>(&needs->bytes[at]);
    if (elf.LinkedString(*needs, need.vn_file) == library) return true;
    if (need.vn_next == 0) break;
    at += need.vn_next;
  }
  return false;
}

// Clang links an image against libomptarget and all the program's libraries,
// though it calls few of them. Without them, a capture replays where they are
// missing. A library whose symbols have no versions cannot be told to be
// unused, so `keep_unversioned` leaves those in.
absl::StatusOr<std::string> WithoutUnusedLibraries(std::string_view image,
                                                   bool keep_unversioned) {
  ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(image));
  if (elf.header().e_machine != EM_X86_64) {
    return absl::InvalidArgumentError("the image is not x86-64 code");
  }
  std::string edited(image);
  const ElfFile::Section* dynamic = elf.FindSectionOfType(SHT_DYNAMIC);
  if (dynamic == nullptr) return edited;
  uint64_t kept = dynamic->header.sh_offset;
  for (size_t at = 0; at + sizeof(Elf64_Dyn) <= dynamic->bytes.size();
       at += sizeof(Elf64_Dyn)) {
    const auto entry = Load<Elf64_Dyn>(&dynamic->bytes[at]);
    if (entry.d_tag == DT_NEEDED) {
      const std::string_view name =
          elf.LinkedString(*dynamic, entry.d_un.d_val);
      const bool may_be_used = keep_unversioned &&
                               !name.starts_with("libomptarget") &&
                               !name.starts_with("libomprr");
      if (!may_be_used && !UsesSymbolsOf(elf, name)) continue;
    }
    Store(&edited[kept], entry);
    kept += sizeof(entry);
  }
  return edited;
}

class HostModule : public Module {
 public:
  HostModule(Descriptor file, void* library)
      : file_(std::move(file)), library_(library) {}
  ~HostModule() override { dlclose(library_); }

  absl::StatusOr<uint64_t> FindSymbol(const std::string& name) override {
    if (void* symbol = dlsym(library_, name.c_str())) return AddressOf(symbol);
    return absl::NotFoundError(absl::StrCat("the image has no symbol ", name));
  }

  std::optional<uint64_t> base() const override {
    const link_map* map = nullptr;
    if (dlinfo(library_, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) {
      return std::nullopt;
    }
    return map->l_addr;
  }

  absl::StatusOr<std::chrono::nanoseconds> Launch(
      const KernelLaunch& launch) override {
    ASSIGN_OR_RETURN(const uint64_t kernel, FindSymbol(launch.symbol));
    std::vector<uint64_t> words = launch.arguments;
    std::vector<ffi_type*> types(words.size(), &ffi_type_uint64);
    std::vector<void*> values;
    values.reserve(words.size());
    for (uint64_t& word : words) values.push_back(&word);
    ffi_cif call;
    if (ffi_prep_cif(&call, FFI_DEFAULT_ABI, types.size(), &ffi_type_void,
                     types.data()) != FFI_OK) {
      return absl::InternalError("ffi_prep_cif failed");
    }
    std::chrono::nanoseconds elapsed{};
    const auto run = [&] {
      const auto start = std::chrono::steady_clock::now();
      ffi_call(&call, reinterpret_cast<void (*)()>(kernel), nullptr,
               values.data());
      elapsed = std::chrono::steady_clock::now() - start;
    };
    if (launch.thread_state == nullptr) {
      run();
    } else {
      recorded_device_count = launch.thread_state->device_count();
      RunInThreadState(library_, *launch.thread_state, run);
    }
    return elapsed;
  }

 private:
  // Stays open: the loader tells libraries apart by their /proc/self/fd names.
  Descriptor file_;
  void* library_;
};

// Returns a path that leads to `file`.
absl::StatusOr<std::string> StoreInMemory(std::string_view image,
                                          Descriptor& file) {
  file = Descriptor(memfd_create("omprr-image", MFD_CLOEXEC));
  if (!file.valid()) return ErrnoStatus("memfd_create");
  RETURN_IF_ERROR(WriteAt(file.get(), 0, image));
  // A library that could not be unloaded keeps its name, so never reuse one.
  static std::string directory = "/proc/self/fd/";
  for (;; directory += "./") {
    std::string path = absl::StrCat(directory, file.get());
    void* stale = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (stale == nullptr) return path;
    dlclose(stale);
  }
}

// A debugger opens a library by name from another process, and a profiler does
// so after this one has ended.
absl::StatusOr<std::string> StoreForTools(std::string_view image,
                                          std::string_view directory) {
  std::string path = absl::StrCat(
      directory, "/omprr-image-",
      absl::Hex(std::hash<std::string_view>()(image), absl::kZeroPad16), ".so");
  ASSIGN_OR_RETURN(PendingFile file, PendingFile::Create(path));
  RETURN_IF_ERROR(
      WithContext(path, WriteAt(file.TakeDescriptor().get(), 0, image)));
  RETURN_IF_ERROR(file.Commit());
  return path;
}

// For a machine without the libomp that the image asks for. Returns the image,
// changed to ask for the one that omprr ships, which is then loaded.
absl::StatusOr<std::string> WithShippedLibomp(std::string image) {
  Dl_info self;
  dladdr(&recorded_device_count, &self);
  const std::string path =
      absl::StrCat(Dirname(self.dli_fname), "/fallback/libomp.so");
  if (dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL) == nullptr)
    return absl::FailedPreconditionError(dlerror());
  ASSIGN_OR_RETURN(const ElfFile elf, ElfFile::Parse(image));
  constexpr std::string_view kDebiansName = "libomp.so.5";
  if (const ElfFile::Section* names = elf.FindSection(".dynstr")) {
    if (const size_t at = names->bytes.find(kDebiansName);
        at != std::string_view::npos)
      image[names->header.sh_offset + at + kDebiansName.rfind('.')] = '\0';
  }
  return image;
}

absl::StatusOr<std::unique_ptr<Module>> Open(std::string_view image,
                                             bool keep_unversioned) {
  ASSIGN_OR_RETURN(const std::string edited,
                   WithoutUnusedLibraries(image, keep_unversioned));
  const char* directory = std::getenv("OMPRR_IMAGE_DIR");
  Descriptor file;
  ASSIGN_OR_RETURN(const std::string path,
                   directory != nullptr && *directory != '\0'
                       ? StoreForTools(edited, directory)
                       : StoreInMemory(edited, file));
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat("cannot load the CPU image: ", dlerror(),
                     "; install what it needs, or set LD_LIBRARY_PATH"));
  }
  const link_map* map = nullptr;
  if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&map)) == 0)
    heap_watch::WatchKernels(map->l_ld);
  return std::make_unique<HostModule>(std::move(file), library);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> LoadHostModule(std::string_view image) {
  ExportDeviceCount();
  auto module = Open(image, /*keep_unversioned=*/false);
  std::string renamed;
  if (absl::StrContains(module.status().message(), "libomp.so")) {
    ASSIGN_OR_RETURN(renamed, WithShippedLibomp(std::string(image)));
    image = renamed;
    module = Open(image, /*keep_unversioned=*/false);
  }
  return module.ok() ? std::move(module)
                     : Open(image, /*keep_unversioned=*/true);
}

}  // namespace omprr
