/* tests/data/nonsequential.att, for test_fsa: P(a^n) = 3^-n and P(a^(n-1) b) = 2^-(n+1). */
#ifndef PFSA_TESTS_NONSEQUENTIAL_H
#define PFSA_TESTS_NONSEQUENTIAL_H

#define TEST_NONSEQUENTIAL                                                                         \
    "S A a 0.16666666666666667; S F a 0.33333333333333333; S B a 0.25; S F b 0.25;"                \
    "A A a 0.33333333333333333; A F a 0.66666666666666667; B B a 0.5; B F b 0.5; F 1"

#endif
