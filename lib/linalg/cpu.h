/* What this CPU can do, and its handling of denormal numbers. */
#ifndef PFSA_LINALG_CPU_H
#define PFSA_LINALG_CPU_H

#include <stdbool.h>
#include <stdint.h>

/* Whether both the CPU and the operating system support these. Always false off x86-64. */
bool pfsa_cpu_has_avx2(void);   /* with FMA */
bool pfsa_cpu_has_avx512(void); /* F, DQ and VL */

/* Makes this thread treat denormals as zero, where the CPU can: arithmetic on them is about a
 * hundred times slower, and decaying gradients are full of them. Returns the mode to restore. */
uint64_t pfsa_cpu_flush_denormals(void);
void pfsa_cpu_restore_denormals(uint64_t mode);

#endif
