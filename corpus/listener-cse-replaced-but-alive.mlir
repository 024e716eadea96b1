// pipeline: builtin.module(cse)
// kind: listener
// check: listener
// invariant: replaced-but-alive
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener replaced-but-alive by the cse driver
// In a graph region, CSE announces a replacement of an op that keeps a use.
module {
  %low, %high = arith.mului_extended %low_0, %low : index
  %low_0, %high_1 = arith.mului_extended %low, %low_0 : index
}
