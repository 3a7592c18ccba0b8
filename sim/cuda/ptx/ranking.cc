#include "sim/cuda/ptx/ranking.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace omprr::sim::ptx {
namespace {

struct BasicBlock {
  size_t begin = 0;
  size_t end = 0;
  std::vector<int> successors;
  std::vector<int> predecessors;
};

bool Jumps(const Instruction& instruction) {
  return instruction.flow == Flow::kBranch ||
         instruction.flow == Flow::kReturn || instruction.flow == Flow::kExit;
}

std::vector<BasicBlock> FindBlocks(std::span<const Instruction> code) {
  std::vector<BasicBlock> blocks;
  std::vector<int> block_of(code.size());
  for (size_t i = 0; i < code.size(); ++i) {
    if (i == 0 || code[i].flow == Flow::kJoin || Jumps(code[i - 1])) {
      blocks.push_back({.begin = i});
    }
    blocks.back().end = i + 1;
    block_of[i] = blocks.size() - 1;
  }
  for (int from = 0; from < std::ssize(blocks); ++from) {
    const auto connect = [&](int to) {
      blocks[from].successors.push_back(to);
      blocks[to].predecessors.push_back(from);
    };
    const Instruction& last = code[blocks[from].end - 1];
    if (last.flow == Flow::kBranch) connect(block_of[last.target]);
    if (!Jumps(last) || last.guard.bank != Operand::kConstant)
      connect(from + 1);
  }
  return blocks;
}

// Builds a weak topological order: the strongly connected components in
// topological order, each as its head followed by the same order of the rest.
class Ranker {
 public:
  explicit Ranker(std::span<Instruction> code)
      : code_(code), blocks_(FindBlocks(code)), marks_(blocks_.size()) {}

  // `members` starts with the block through which the others are reached.
  void RankComponent(const std::vector<int>& members) {
    const BasicBlock& head = blocks_[members[0]];
    for (size_t i = head.begin; i < head.end; ++i) code_[i].rank = next_rank_++;
    if (members.size() == 1) return;

    const int unvisited = ++last_mark_;
    const int visited = ++last_mark_;
    for (const int member : members) marks_[member] = unvisited;
    std::vector<int> order =
        PostOrder(members[0], &BasicBlock::successors, unvisited, visited);
    order.pop_back();
    marks_[members[0]] = 0;

    // Kosaraju's second pass finds the components in topological order.
    for (size_t i = order.size(); i-- > 0;) {
      if (marks_[order[i]] != visited) continue;
      std::vector<int> component =
          PostOrder(order[i], &BasicBlock::predecessors, visited, 0);
      std::swap(component.front(), component.back());
      RankComponent(component);
    }
  }

  int block_count() const { return blocks_.size(); }

 private:
  // Walks the blocks marked `from`, marking them `to`. `start` comes last.
  std::vector<int> PostOrder(int start, std::vector<int> BasicBlock::* edges,
                             int from, int to) {
    std::vector<int> order;
    std::vector<std::pair<int, size_t>> stack = {{start, 0}};
    marks_[start] = to;
    while (!stack.empty()) {
      auto& [block, edge] = stack.back();
      const std::vector<int>& neighbours = blocks_[block].*edges;
      if (edge == neighbours.size()) {
        order.push_back(block);
        stack.pop_back();
      } else if (const int next = neighbours[edge++]; marks_[next] == from) {
        marks_[next] = to;
        stack.emplace_back(next, 0);
      }
    }
    return order;
  }

  std::span<Instruction> code_;
  std::vector<BasicBlock> blocks_;
  std::vector<int> marks_;
  int last_mark_ = 0;
  uint32_t next_rank_ = 0;
};

}  // namespace

void RankInstructions(std::span<Instruction> code) {
  Ranker ranker(code);
  std::vector<int> everything(ranker.block_count());
  std::ranges::generate(everything, [next = 0]() mutable { return next++; });
  ranker.RankComponent(everything);
}

}  // namespace omprr::sim::ptx
