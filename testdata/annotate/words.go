// Inlined code, recursion and several calls on one line.
package main

import (
	"os"
	"runtime/pprof"
)

func mix(hash uint64, value int) uint64 {
	return (hash ^ uint64(value)) * 1099511628211 % 1000000007
}

//go:noinline
func spin(rounds int) (hash uint64) {
	for i := 0; i < rounds; i++ {
		hash = mix(hash, i)
	}
	return hash
}

func walk(depth int) (hash uint64) {
	for i := 0; i < 2000; i++ {
		hash = hash*31 + uint64(i)%7
	}
	if depth == 0 {
		return hash + spin(1000)
	}
	hash += walk(depth - 1)
	return hash + walk(depth-1) + spin(500)
}

func main() {
	pprof.StartCPUProfile(os.Stdout)
	defer pprof.StopCPUProfile()
	walk(16)
}
