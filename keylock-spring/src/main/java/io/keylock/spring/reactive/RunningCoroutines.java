package io.keylock.spring.reactive;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import kotlin.Unit;
import kotlin.coroutines.AbstractCoroutineContextElement;
import kotlin.coroutines.CoroutineContext;
import kotlinx.coroutines.Job;
import kotlinx.coroutines.ThreadContextElement;

/**
 * The coroutines of one locked call. Reactor forgets a coroutine that it has cancelled, though that runs on until it next
 * suspends, and then through its {@code finally} blocks.
 */
final class RunningCoroutines {
    /** True for a coroutine that is the function's own body. */
    private final Map<Job, Boolean> running = new ConcurrentHashMap<>();

    private volatile boolean over;

    /** For the context of the coroutine that runs the function's body. */
    CoroutineContext watch() {
        return new Watch();
    }

    /** Runs the action once the body has finished, and each coroutine that was cancelled with it. */
    void afterAll(Runnable action) {
        over = true;
        for (Map.Entry<Job, Boolean> each : running.entrySet()) {
            Job job = each.getKey();
            if (!job.isCompleted() && (each.getValue() || job.isCancelled())) {
                job.invokeOnCompletion(cause -> {
                    afterAll(action);
                    return Unit.INSTANCE;
                });
                return;
            }
        }
        action.run();
    }

    /** Kotlin shows it each coroutine that inherits it, before that runs. Its key is its own, so a nested call's keeps it. */
    private final class Watch extends AbstractCoroutineContextElement implements ThreadContextElement<Unit> {
        private final AtomicBoolean first = new AtomicBoolean(true);

        Watch() {
            super(new CoroutineContext.Key<Watch>() {});
        }

        @Override
        public Unit updateThreadContext(CoroutineContext context) {
            Job job = context.get(Job.Key);
            if (job != null && !running.containsKey(job)) {
                boolean isBody = first.getAndSet(false);
                running.put(job, isBody);
                job.invokeOnCompletion(cause -> {
                    running.remove(job);
                    return Unit.INSTANCE;
                });
                if (isBody && over) {
                    // The keys may be gone, and the cancel signal still on its way.
                    job.cancel(null);
                }
            }
            return Unit.INSTANCE;
        }

        @Override
        public void restoreThreadContext(CoroutineContext context, Unit before) {}
    }
}
