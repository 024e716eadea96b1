// kind: dominance
// check: dominance
// bad: 19 20 21 22
// good:
// source: found by mlirfuzz
// matches: dominance stale entries after CSE
// CSE erases an op with regions, and their entries stay in DominanceInfo.
func.func @main(%c: i1, %a: i32) {
  %dead = scf.if %c -> i32 {
    scf.yield %a : i32
  } else {
    scf.yield %a : i32
  }
  return
}
