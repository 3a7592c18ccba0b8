#include "replayer/run/in_process_worker.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/bytes.h"
#include "base/file.h"
#include "base/status_macros.h"
#include "replayer/run/device_runner.h"
#include "replayer/run/environment.h"
#include "runtime/backends.h"

namespace omprr {
namespace {

// The CPU's plugin loads images from files in this folder, and leaves them.
constexpr char kImageDirectoryVariable[] = "OMPRR_IMAGE_DIR";

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

absl::Status CreateDirectories(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return absl::OkStatus();
  if (const std::string parent(Dirname(path)); parent != path)
    RETURN_IF_ERROR(CreateDirectories(parent));
  if (mkdir(path.c_str(), S_IRWXU) == 0 || errno == EEXIST)
    return absl::OkStatus();
  return ErrnoStatus(absl::StrCat(path, ": cannot create"));
}

absl::Status PrepareImageDirectory() {
  std::string directory = Variable(kImageDirectoryVariable);
  if (directory.empty()) {
    std::string cache = Variable("XDG_CACHE_HOME");
    if (cache.empty()) cache = Variable("HOME") + "/.cache";
    directory = cache + "/omprr/images";
  }
  const absl::Status created = directory.starts_with("/.cache/")
                                   ? absl::NotFoundError("HOME is not set")
                                   : CreateDirectories(directory);
  if (!created.ok()) {
    return absl::InternalError(
        absl::StrCat(created.message(), "; set ", kImageDirectoryVariable,
                     " to a folder for the kernel's image"));
  }
  // A profile must name it in a way that works from anywhere.
  const std::unique_ptr<char, decltype(&std::free)> absolute(
      realpath(directory.c_str(), nullptr), &std::free);
  if (absolute == nullptr) return ErrnoStatus(directory);
  setenv(kImageDirectoryVariable, absolute.get(), 1);
  return absl::OkStatus();
}

// A kernel's printf must not end up in the JSON.
class OutputDiversion {
 public:
  OutputDiversion() : original_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
    LeadTo(STDERR_FILENO);
  }
  ~OutputDiversion() { LeadTo(original_.get()); }

 private:
  static void LeadTo(int fd) {
    std::fflush(stdout);
    dup2(fd, STDOUT_FILENO);
  }

  Descriptor original_;
};

// Puts a CPU image's variables back as its constructors left them, or its
// destructors would meet the pointers of the recorded process. Profilers need
// the orderly exit that runs those.
class InitialVariables {
 public:
  ~InitialVariables() {
    for (const Piece& piece : pieces_) {
      std::memset(piece.start, 0, piece.size);
      piece.bytes.copy(piece.start, piece.size);
    }
  }

  void Save(LoadedCode& loaded) {
    for (const auto& [key, symbol] : loaded.layout().symbols) {
      if (!symbol.is_variable) continue;
      char* start =
          static_cast<char*>(PointerTo(*loaded.base() + symbol.value));
      for (uint64_t at = 0; at < symbol.size; at += kChunkSize) {
        const uint64_t size = std::min(kChunkSize, symbol.size - at);
        pieces_.push_back({start + at, size,
                           std::string(WithoutFinalZeros({start + at, size}))});
      }
    }
  }

 private:
  struct Piece {
    char* start;
    uint64_t size;
    std::string bytes;  // Zeros follow, so a large array costs nothing.
  };

  std::vector<Piece> pieces_;
};

class InProcessWorker : public Worker {
 public:
  InProcessWorker(pb::Order::Setup setup, int capture, LoadedBackends& backends)
      : setup_(std::move(setup)), capture_(capture), backends_(backends) {}

  Attempt Run(const Plan& plan, const pb::Request& request,
              std::chrono::duration<double>, const ChunkSink& store) override {
    Attempt attempt = {.request = request};
    if (const absl::Status status = Try(plan, store, attempt); !status.ok())
      attempt.Fail(status.code(), std::string(status.message()));
    return attempt;
  }

 private:
  absl::Status Try(const Plan& plan, const ChunkSink& store, Attempt& attempt) {
    if (!runner_.has_value()) RETURN_IF_ERROR(Open());
    pb::Order::Job job;
    *job.mutable_plan() = plan.message;
    *job.mutable_request() = attempt.request;
    const auto listen = [&](const pb::Event& event) {
      attempt.Hear(event, store);
      return absl::OkStatus();
    };
    ASSIGN_OR_RETURN(const pb::Event last,
                     runner_->Run(job, plan.code, listen));
    return listen(last);
  }

  absl::Status Open() {
    DeviceRunner::LoadListener on_load;
    if (IsCpu(setup_.device().backend())) {
      RETURN_IF_ERROR(PrepareImageDirectory());
      on_load = [this](LoadedCode& loaded) { initial_variables_.Save(loaded); };
    }
    AdoptEnvironment(setup_.process(), /*keep_tools=*/true);
    const DevicePath path = PathTo(setup_.device());
    ASSIGN_OR_RETURN(Backend * backend, backends_.Load(path.backend));
    ASSIGN_OR_RETURN(device_, backend->Open(path.index));
    runner_.emplace(setup_, capture_, *device_, on_load);
    return absl::OkStatus();
  }

  pb::Order::Setup setup_;
  int capture_;
  LoadedBackends& backends_;
  // These go in the reverse order.
  OutputDiversion diversion_;
  std::unique_ptr<Device> device_;
  std::optional<DeviceRunner> runner_;
  InitialVariables initial_variables_;
};

}  // namespace

absl::StatusOr<Backend*> LoadedBackends::Load(std::string_view name) {
  std::unique_ptr<Backend>& backend = backends_[std::string(name)];
  if (backend == nullptr) {
    ASSIGN_OR_RETURN(backend, LoadBackend(name, options_));
  }
  return backend.get();
}

absl::StatusOr<std::vector<pb::Device>> LoadedBackends::DevicesOf(
    std::string_view name) {
  ASSIGN_OR_RETURN(const Backend* backend, Load(name));
  return backend->devices();
}

std::unique_ptr<Worker> NewInProcessWorker(pb::Order::Setup setup, int capture,
                                           LoadedBackends& backends) {
  return std::make_unique<InProcessWorker>(std::move(setup), capture, backends);
}

}  // namespace omprr
