// Races in global memory, which one schedule hides.

namespace {

constexpr int kCount = 2048;
int cells[kCount + 1];

// Between lanes of one warp, and between teams.
void Scatter() {
  static int node[kCount + 1];
#pragma omp target teams distribute parallel for map(node)
  for (int e = 0; e < kCount; ++e) {
#ifdef FIXED
#pragma omp atomic
#endif
    node[e / 2] += e + 1;  // error: race node[
  }
}

// Only between teams: each runs one iteration on one thread.
void Tally() {
  int total[1] = {0};
#pragma omp target teams distribute num_teams(4) map(total)
  for (int team = 0; team < 4; ++team) {
#ifdef FIXED
#pragma omp atomic
#endif
    total[0] += team + 1;  // error: race total[0]
  }
}

// Only between the warps of one team.
void Fold() {
  int bins[64] = {};
#pragma omp target parallel for num_threads(128) schedule(static, 1) map(bins)
  for (int i = 0; i < 128; ++i) {
#ifdef FIXED
#pragma omp atomic
#endif
    bins[i % 64] += i + 1;  // error: race bins[
  }
}

template <class Body>
void SumOver(int count, Body body) {
  long sum = 0;
#ifdef FIXED
#pragma omp target teams distribute parallel for map(to : body) \
    reduction(+ : sum)
#else
#pragma omp target teams distribute parallel for map(to : body) map(sum)
#endif
  for (int i = 0; i < count; ++i) body(i, sum);
}

void LostReduction() {
  SumOver(100, [](int i, long& part) {
    part += i + 1;  // error: race sum
  });
}

void ShiftInPlace() {
  static int shifted[kCount + 1];
  for (int i = 0; i <= kCount; ++i) cells[i] = i;
#ifdef FIXED
  int* out = shifted;
#else
  int* out = cells;
#endif
#pragma omp target teams distribute parallel for map(cells, shifted)
  for (int i = 0; i < kCount; ++i) out[i] = cells[i + 1];  // error: race out[
}

// The reduction orders hundreds of teams, but not what they did before it.
void BesideAReduction() {
  constexpr int kLong = 1 << 15;
  static int pairs[kLong];
  long sum = 0;
#pragma omp target teams distribute parallel for map(pairs) reduction(+ : sum)
  for (int i = 0; i < kLong; ++i) {
    sum += i;
    if (i < kLong - 1000) continue;
#ifdef FIXED
#pragma omp atomic
#endif
    pairs[i % 300] += i;  // error: race pairs[
  }
}

// Nor do atomic additions to thousands of places hide a race.
void BesideAHistogram() {
  constexpr int kLong = 1 << 15;
  static int counts[kLong];
  int latest[1] = {0};
#pragma omp target teams distribute parallel for num_teams(8) \
    map(counts, latest)
  for (int i = 0; i < kLong; ++i) {
#pragma omp atomic
    ++counts[i * 7 % 4096];
#ifdef FIXED
    if (i != kLong - 1) continue;
#else
    if (i != kLong - 1 && i != kLong - 300) continue;
#endif
    latest[0] += i;  // error: race latest[0]
  }
}

void SetFlag() {
  int found[1] = {0};
#pragma omp target teams distribute parallel for map(found)
  for (int i = 0; i < kCount; ++i) {
#ifdef FIXED
#pragma omp atomic write
#endif
    found[0] = 1;  // warning: race found[0]
  }
}

}  // namespace

int main() {
  Scatter();
  Tally();
  Fold();
  LostReduction();
  ShiftInPlace();
  BesideAReduction();
  BesideAHistogram();
  SetFlag();
}
