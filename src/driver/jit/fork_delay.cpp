#include "driver/jit/fork_delay.h"

#include <pthread.h>

namespace polyc::jit {
namespace {

/// Threads that compile one after another mustn't keep a fork waiting for good.
constexpr pthread_rwlock_t kFreeForkLock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t fork_lock = kFreeForkLock;

[[maybe_unused]] const int forks_take_the_lock =
    pthread_atfork([] { pthread_rwlock_wrlock(&fork_lock); }, [] { pthread_rwlock_unlock(&fork_lock); },
                   [] { fork_lock = kFreeForkLock; });

}  // namespace

ForkDelay::ForkDelay() { pthread_rwlock_rdlock(&fork_lock); }

ForkDelay::~ForkDelay() { pthread_rwlock_unlock(&fork_lock); }

}  // namespace polyc::jit
