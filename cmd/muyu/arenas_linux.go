package main

/*
#include <malloc.h>

// glibc gives each thread a heap of its own, up to eight a core, and Go calls
// SQLite from any thread. In time every one of them would grow to the size of
// the page cache. This runs before Go starts its threads.
__attribute__((constructor)) static void share_one_heap(void) {
#ifdef M_ARENA_MAX
	mallopt(M_ARENA_MAX, 1);
#endif
}
*/
import "C"
