package main

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>

// glibc gives each thread a heap of its own, up to eight a core, and Go calls
// SQLite from any thread. In time every one of them would grow to the size of
// the page cache. This runs before Go starts its threads.
__attribute__((constructor)) static void share_one_heap(void) {
#ifdef M_ARENA_MAX
	mallopt(M_ARENA_MAX, 1);
#endif
}

// A thread's stack is 8 MiB by default, and a limit on memory counts all of it.
// Each running job holds two threads, and only SQLite and the resolver use their stacks.
__attribute__((constructor)) static void use_small_stacks(void) {
	pthread_attr_t attr;
	if (pthread_attr_init(&attr) == 0 && pthread_attr_setstacksize(&attr, 1 << 20) == 0) {
		pthread_setattr_default_np(&attr);
	}
}
*/
import "C"
