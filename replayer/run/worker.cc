#include "replayer/run/worker.h"

namespace omprr {

bool Attempt::Hear(const pb::Event& event, const ChunkSink& store) {
  if (event.has_starting()) placement = event.starting();
  if (event.has_chunk()) store(event.chunk());
  if (event.has_checks()) checks = event.checks();
  if (event.has_run()) {
    run = event.run();
    if (run->has_stray_write()) bad_address = run->stray_write();
  }
  if (event.has_failure()) {
    const pb::Failure& failure = event.failure();
    Fail(static_cast<absl::StatusCode>(failure.code()), failure.message());
    fault_place = failure.place();
    if (failure.has_address()) bad_address = failure.address();
  }
  return event.has_run() || event.has_failure();
}

void Attempt::Fail(absl::StatusCode code, std::string_view message) {
  run = absl::Status(
      code == absl::StatusCode::kDataLoss ? code : absl::StatusCode::kInternal,
      message);
}

}  // namespace omprr
