#include "btl-efa/src/test/resources/org/jbtl/btl/efa/internal/strict_fabric.c"
