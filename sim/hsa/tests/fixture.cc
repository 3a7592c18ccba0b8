#include "sim/hsa/tests/fixture.h"

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>

namespace omprr::sim::hsa {
namespace {

template <typename Item>
hsa_status_t Collect(Item item, void* list) {
  static_cast<std::vector<Item>*>(list)->push_back(item);
  return HSA_STATUS_SUCCESS;
}

hsa_amd_memory_pool_t FindPool(hsa_agent_t agent, uint32_t flag) {
  std::vector<hsa_amd_memory_pool_t> pools;
  EXPECT_SUCCESS(hsa_amd_agent_iterate_memory_pools(agent, Collect, &pools));
  for (const hsa_amd_memory_pool_t pool : pools) {
    uint32_t flags = 0;
    hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS,
                                 &flags);
    if ((flags & flag) != 0) return pool;
  }
  return {};
}

}  // namespace

void RuntimeTest::Start() {
  ASSERT_EQ(hsa_init(), HSA_STATUS_SUCCESS);
  gpus_.clear();
  queue_error_.reset();
  memory_fault_.reset();
  EXPECT_SUCCESS(hsa_iterate_agents(Collect, &gpus_));
  cpu_ = gpus_.front();
  gpus_.erase(gpus_.begin());
  device_pool_ =
      FindPool(gpus_[0], HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
  kernarg_pool_ = FindPool(cpu_, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT);
  EXPECT_SUCCESS(hsa_queue_create(
      gpus_[0], 64, HSA_QUEUE_TYPE_MULTI,
      [](hsa_status_t status, hsa_queue_t*, void* test) {
        static_cast<RuntimeTest*>(test)->queue_error_ = status;
      },
      this, UINT32_MAX, UINT32_MAX, &queue_));
  EXPECT_SUCCESS(hsa_amd_register_system_event_handler(
      [](const hsa_amd_event_t* event, void* test) {
        static_cast<RuntimeTest*>(test)->memory_fault_ = event->memory_fault;
        return HSA_STATUS_SUCCESS;
      },
      this));
  EXPECT_SUCCESS(Load(CodeObject("v5")));
}

void RuntimeTest::TearDown() {
  hsa_shut_down();
  for (const char* variable : variables_) unsetenv(variable);
}

void RuntimeTest::Restart(const char* variable, const std::string& value) {
  EXPECT_SUCCESS(hsa_shut_down());
  variables_.push_back(variable);
  setenv(variable, value.c_str(), 1);
  Start();
}

std::string RuntimeTest::CodeObject(const std::string& name) {
  std::ifstream file("sim/hsa/tests/kernels_" + name + ".hsaco");
  return {std::istreambuf_iterator<char>(file), {}};
}

hsa_status_t RuntimeTest::Load(const std::string& code_object) {
  hsa_code_object_reader_t reader;
  EXPECT_SUCCESS(hsa_code_object_reader_create_from_memory(
      code_object.data(), code_object.size(), &reader));
  EXPECT_SUCCESS(hsa_executable_create_alt(
      HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, "",
      &executable_));
  const hsa_status_t status = hsa_executable_load_agent_code_object(
      executable_, gpus_[0], reader, "", nullptr);
  EXPECT_SUCCESS(hsa_executable_freeze(executable_, ""));
  EXPECT_SUCCESS(hsa_code_object_reader_destroy(reader));
  return status;
}

uint64_t RuntimeTest::SymbolInfo(const std::string& name,
                                 hsa_executable_symbol_info_t attribute) {
  hsa_executable_symbol_t symbol = {};
  uint64_t value = 0;
  EXPECT_SUCCESS(hsa_executable_get_symbol_by_name(executable_, name.c_str(),
                                                   gpus_.data(), &symbol));
  EXPECT_SUCCESS(hsa_executable_symbol_get_info(symbol, attribute, &value));
  return value;
}

void* RuntimeTest::Allocate(hsa_amd_memory_pool_t pool, size_t size) {
  void* memory = nullptr;
  EXPECT_SUCCESS(hsa_amd_memory_pool_allocate(pool, size, 0, &memory));
  EXPECT_SUCCESS(hsa_amd_agents_allow_access(1, gpus_.data(), nullptr, memory));
  return memory;
}

void* RuntimeTest::Upload(const Words& words) {
  void* memory = Allocate(device_pool_, 4 * words.size());
  EXPECT_SUCCESS(hsa_memory_copy(memory, words.data(), 4 * words.size()));
  return memory;
}

RuntimeTest::Words RuntimeTest::Download(const void* device, size_t count) {
  Words words(count);
  EXPECT_SUCCESS(hsa_memory_copy(words.data(), device, 4 * count));
  return words;
}

hsa_signal_t RuntimeTest::NewSignal() {
  hsa_signal_t signal = {};
  EXPECT_SUCCESS(hsa_signal_create(1, 0, nullptr, &signal));
  return signal;
}

bool RuntimeTest::Completes(hsa_signal_t signal, double seconds) {
  uint64_t frequency = 0;
  hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency);
  return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0,
                                   seconds * frequency,
                                   HSA_WAIT_STATE_BLOCKED) == 0;
}

RuntimeTest::Packet RuntimeTest::MakePacket(const std::string& kernel,
                                            void* argument, uint32_t workgroups,
                                            uint16_t workgroup_size) {
  const auto info = [&](hsa_executable_symbol_info_t attribute) {
    return SymbolInfo(kernel + ".kd", attribute);
  };
  const size_t size =
      info(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE);
  auto* arguments = static_cast<char*>(Allocate(kernarg_pool_, size));
  std::memset(arguments, 0, size);
  std::memcpy(arguments, static_cast<const void*>(&argument), 8);
  if (size > 8) {  // The implicit block count and group size.
    std::memcpy(arguments + 8, &workgroups, 4);
    std::memcpy(arguments + 20, &workgroup_size, 2);
  }
  return {.header = 0x1402,
          .setup = 1,
          .workgroup_size_x = workgroup_size,
          .workgroup_size_y = 1,
          .workgroup_size_z = 1,
          .grid_size_x = workgroups * workgroup_size,
          .grid_size_y = 1,
          .grid_size_z = 1,
          .private_segment_size = static_cast<uint32_t>(
              info(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE)),
          .group_segment_size = static_cast<uint32_t>(
              info(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE)),
          .kernel_object = info(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT),
          .kernarg_address = arguments,
          .completion_signal = NewSignal()};
}

void RuntimeTest::Submit(const Packet& packet) {
  const uint64_t index = hsa_queue_add_write_index_relaxed(queue_, 1);
  while (index - hsa_queue_load_read_index_scacquire(queue_) >= queue_->size) {
  }
  static_cast<Packet*>(queue_->base_address)[index % queue_->size] = packet;
  hsa_signal_store_relaxed(queue_->doorbell_signal, index);
}

bool RuntimeTest::Dispatch(const Packet& packet) {
  Submit(packet);
  while (!queue_error_ && !memory_fault_) {
    if (Completes(packet.completion_signal, 0.001)) return true;
  }
  return false;
}

}  // namespace omprr::sim::hsa
