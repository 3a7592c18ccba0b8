#ifndef OMPRR_CI_PROBES_PTX_FORMS_H_
#define OMPRR_CI_PROBES_PTX_FORMS_H_

#include <string>
#include <vector>

namespace omprr::ptx_probe {

// An instruction with all its modifiers.
struct Form {
  bool is_approximate() const;

  // As in "add.rz.ftz.f32".
  std::string name;
  std::string result_type;
  // As OperandOf takes them.
  std::vector<std::string> operand_types;
  // Sets $d from $a, $b and $c.
  std::string code;
};

// The arithmetic that the simulator runs, in each form that sm_90 has.
std::vector<Form> AllForms();

// A kernel whose parameters are an array for the results and one for each of
// three operands, all of 64-bit words. Each thread runs one case.
std::string KernelOf(const Form& form, const std::string& name);

}  // namespace omprr::ptx_probe

#endif  // OMPRR_CI_PROBES_PTX_FORMS_H_
