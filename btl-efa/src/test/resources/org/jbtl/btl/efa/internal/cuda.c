/* The model of the CUDA driver, with the way into its memory that a network adapter has. */
#include "cuda_model.c"

char *cuda_model_shadow(uintptr_t address) {
  struct allocation *a = find(address, 1);
  return a ? a->shadow + (address - a->address) : NULL;
}
