#include "cuda_model.c"
