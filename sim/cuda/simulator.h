#ifndef OMPRR_SIM_CUDA_SIMULATOR_H_
#define OMPRR_SIM_CUDA_SIMULATOR_H_

// What the library exports besides the CUDA Driver API.
extern "C" {

// Its presence tells the simulator from a real driver. The result is private.
void* omprr_simulated_driver();

// The approximate instructions that the most recently finished launch ran,
// sorted and separated by commas. Valid until another launch finishes.
const char* omprr_simulated_approximate_instructions();
}

#endif  // OMPRR_SIM_CUDA_SIMULATOR_H_
