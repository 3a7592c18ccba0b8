#include <map>
#include <set>
#include <string>

#include "recorder/snapshot/fake_device.h"

namespace omprr {
namespace {

constexpr uint64_t kHostHeap = FakeDevice::kHostHeap;

// A device with one of everything that a pointer can lead to. Another `layout`
// puts each at another address, as another device or build would.
struct Scene {
  explicit Scene(uint64_t layout)
      : device(0x7000'0000'0000 + (layout << 36)), text(layout + 1, '\0') {
    const uint64_t base = device.Reserve(kPageSize);
    device.image.base = base;
    device.image.parts = {{*device.image.base, kPageSize}};
    const auto add_symbol = [&](const std::string& name, uint64_t offset) {
      places[name] = base + offset + 64 * layout;
      device.image.symbols.Insert(places[name], 32, name);
    };
    add_symbol("f", 1024);
    add_symbol("g", 1056);
    add_symbol("_ZTV6Circle", 1088);
    places["vtable's slots"] = places["_ZTV6Circle"] + 16;
    places["yes"] = base + text.size();
    places["no"] = places["yes"] + 4;
    text.append("yes\0no\0", 7);
    device.image.constants.Insert(base, text.size(), text);
    for (const char* name : {"sin", "cos"}) {
      places[name] = kHostHeap + 4096 + 64 * (layout + places.size());
      device.image.imports.Insert(places[name], 0, name);
    }
    for (const char* name : {"indirect_f", "indirect_g"}) {
      places[name] = kHostHeap + 4096 + 64 * (layout + places.size());
      device.image.indirect_functions[places[name]] = name;
    }
    for (const char* name : {"global_x", "global_y"}) {
      places[name] = device.AddGlobal(name, 8);
    }
    for (const char* name : {"a", "b"}) {
      device.Pass(name, places[name] = device.Allocate(64));
    }
    const uint64_t rows = device.Allocate(16);
    device.CopyIn(rows, places["row 0"] = device.Allocate(8));
    device.CopyIn(rows + 8, places["row 1"] = device.Allocate(8));
    device.Pass("rows", rows);
    places["host"] = kHostHeap + 8 * layout;
    device.Pass("out", out = device.Allocate(16));
  }

  pb::VariableHash AfterStoring(const std::string& first,
                                const std::string& second = "a") {
    return Find(device
                    .Hash([&] {
                      device.Store(out, places.at(first));
                      device.Store(out + 8, places.at(second));
                    })
                    .completion,
                "out");
  }

  template <typename Record>
  static pb::VariableHash Find(const Record& record, std::string_view name) {
    for (const pb::VariableHash& hash : record.hashes()) {
      if (hash.name() == name) return hash;
    }
    ADD_FAILURE() << "no hash of " << name;
    return {};
  }

  FakeDevice device;
  std::string text;
  std::map<std::string, uint64_t> places;
  uint64_t out;
};

TEST(TargetsTest, TellEveryPlaceApartWhereverItLies) {
  Scene one(0);
  Scene other(1);
  std::set<uint64_t> hashes;
  std::set<uint64_t> targets;
  for (const auto& [name, address] : one.places) {
    const pb::VariableHash hash = one.AfterStoring(name);
    EXPECT_EQ(hash.SerializeAsString(),
              other.AfterStoring(name).SerializeAsString())
        << name;
    EXPECT_TRUE(targets.insert(hash.targets()).second) << name;
    hashes.insert(hash.hash());
  }
  // As in 0.1.0: the start of some variable, or something else.
  EXPECT_EQ(hashes.size(), 2);
}

TEST(TargetsTest, DependOnTheOrder) {
  Scene scene(0);
  EXPECT_NE(scene.AfterStoring("a", "b").targets(),
            scene.AfterStoring("b", "a").targets());
}

TEST(TargetsTest, AreSetWithoutPointers) {
  FakeDevice device;
  device.Pass("n", 5);
  device.AddGlobal("x", 8);
  const pb::Launch launch = device.Hash().launch;
  ASSERT_EQ(launch.hashes_size(), 2);
  for (const pb::VariableHash& hash : launch.hashes()) {
    EXPECT_TRUE(hash.has_targets()) << hash.name();
  }
}

TEST(TargetsTest, ALiteralPointerKeepsTheNameThatItWasMappedBy) {
  const auto hash_of_pointer_to = [](const char* name) {
    FakeDevice device;
    device.Pass("p", device.Allocate(8, {.name = name}));
    return device.Hash().launch.hashes(0);
  };
  EXPECT_EQ(hash_of_pointer_to("a").hash(), hash_of_pointer_to("b").hash());
  EXPECT_NE(hash_of_pointer_to("a").targets(),
            hash_of_pointer_to("b").targets());
}

TEST(TargetsTest, AnAttachedPointerIgnoresWhatItHappensToLieIn) {
  const auto hash_with = [](bool has_neighbour, const char* name) {
    FakeDevice device;
    const uint64_t holder =
        device.Allocate(8, {.host_ranges = {{kHostHeap, 8}}});
    if (has_neighbour) {
      device.Pass("neighbour", device.Allocate(64));
    } else {
      device.Reserve(64);
    }
    device.Attach(
        holder,
        device.Allocate(
            64, {.name = name, .host_ranges = {{kHostHeap + 4096, 64}}}),
        -256);
    device.Pass("holder", holder);
    return Scene::Find(device.Hash().completion, "holder").SerializeAsString();
  };
  EXPECT_EQ(hash_with(true, "u"), hash_with(false, "u"));
  EXPECT_NE(hash_with(true, "u"), hash_with(true, "v"));
}

}  // namespace
}  // namespace omprr
