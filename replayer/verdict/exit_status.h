#ifndef OMPRR_REPLAYER_VERDICT_EXIT_STATUS_H_
#define OMPRR_REPLAYER_VERDICT_EXIT_STATUS_H_

namespace omprr {

namespace pb {
class Judgement;
}

// When several apply, 2 comes before 1, and 1 before 3.
inline constexpr int kExitSuccess = 0;
inline constexpr int kExitDifferent = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitUnverified = 3;

// Sums up a command that judges launches.
class Tally {
 public:
  void Add(const pb::Judgement& judgement);
  // Something other than a launch falls short, such as a --require.
  void AddProblem() { falls_short_ = true; }
  void AddDamage() { is_damaged_ = true; }

  // Whether any launch was verified, or differs as the policy expects.
  bool has_result() const { return has_result_; }
  int exit_status() const;

 private:
  bool is_damaged_ = false;
  bool diverges_ = false;
  bool falls_short_ = false;
  bool has_result_ = false;
};

}  // namespace omprr

#endif  // OMPRR_REPLAYER_VERDICT_EXIT_STATUS_H_
