#ifndef OMPRR_SIM_CUDA_SIMULATOR_H_
#define OMPRR_SIM_CUDA_SIMULATOR_H_

#include <cstdint>

#include "formats/checks/checks.h"

// What the library exports besides the CUDA Driver API.
extern "C" {

// Its presence tells the simulator from a real driver. The result is private.
void* omprr_simulated_driver();

// The approximate instructions that the most recently finished launch ran,
// sorted and separated by commas. Valid until another launch finishes.
const char* omprr_simulated_approximate_instructions();

// In the launches that follow, the named instructions give other results that a
// card is free to give. The names are as in the list above, or "*" for all, or
// "" for none. It has no effect before cuInit.
void omprr_simulated_vary_arithmetic(const char* instructions,
                                     bool away_from_zero);

// Whether the most recently finished launch faulted at a global address, which
// is then stored.
bool omprr_simulated_fault_address(uint64_t* address);

// The launches that follow are checked, until it is called with null.
void omprr_simulated_check(omprr::checks::Session* session);

// Where the most recently finished launch faulted, as in "heat.c:12", or "".
// Valid until another launch finishes.
const char* omprr_simulated_fault_place();
}

#endif  // OMPRR_SIM_CUDA_SIMULATOR_H_
