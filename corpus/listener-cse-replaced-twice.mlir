// pipeline: builtin.module(cse)
// kind: listener
// check: listener
// invariant: replaced-twice
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: listener replaced-twice by the cse driver
// In a graph region, CSE announces a replacement once per result.
module {
  "fuzz.sink"(%low, %high_1) : (index, index) -> ()
  %low, %high = arith.mului_extended %high_3, %low_2 : index
  %low_0, %high_1 = arith.mului_extended %low_2, %high_3 : index
  %low_2, %high_3 = arith.mului_extended %high_3, %high_3 : index
}
