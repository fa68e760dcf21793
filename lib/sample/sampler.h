/* The bounds on a sampler's arguments. */
#ifndef PFSA_SAMPLE_SAMPLER_H
#define PFSA_SAMPLE_SAMPLER_H

#include "pfsa/sampler.h"

#define PFSA_MAX_STRINGS 100000000
#define PFSA_MAX_LEVEL 1000000000000000

#endif
