package io.keylock.redis;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What ended acquisitions have left in Redis, by key: a lock or a place that may still be theirs. It also remembers
 * where they stood in line, for the next acquisition.
 * No body runs under any of these, so whichever manager or copy of this JVM acts on them takes nothing from a holder.
 */
final class Leftovers {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(500);

    private record Place(int number, String leftBy) {}

    private final Map<String, Place> places = new ConcurrentHashMap<>();

    /** An acquisition asks only once these are released, so an outage leaves no more for a key than asked for it at once. */
    private final Map<String, List<Acquisition>> unreleased = new ConcurrentHashMap<>();

    private final BiConsumer<Duration, Runnable> later;

    Leftovers(BiConsumer<Duration, Runnable> later) {
        this.later = later;
    }

    /** Lets the key's next acquisition enter the line where this one left it. Until then the place holds up nobody. */
    void leavePlace(Acquisition ended, Duration lasts) {
        Place place = new Place(ended.place(), ended.id);
        // Several members of a group may give up at once. The foremost place is what keeps the instance from starving.
        places.merge(ended.key, place, (earlier, added) -> earlier.number() < added.number() ? earlier : added);
        CompletableFuture.delayedExecutor(lasts.toNanos(), NANOSECONDS, Runnable::run)
                .execute(() -> places.remove(ended.key, place));
    }

    /** Zero for none. */
    int takePlace(String key) {
        Place place = places.remove(key);
        return place == null ? 0 : place.number();
    }

    /** Releases in the background, again and again until Redis answers or a lease has passed. Returns the first try. */
    @CanIgnoreReturnValue
    CompletableFuture<Void> abandon(List<Acquisition> acquisitions) {
        if (acquisitions.isEmpty()) {
            return CompletableFuture.completedFuture(null);
        }
        for (Acquisition acquisition : acquisitions) {
            unreleased.merge(
                    acquisition.key,
                    List.of(acquisition),
                    (earlier, added) ->
                            Stream.concat(earlier.stream(), added.stream()).toList());
        }
        return keepReleasing(
                acquisitions,
                System.nanoTime() + acquisitions.get(0).client.lease().toNanos());
    }

    /** Abandons them and waits for at most that long, so that the caller's next request does not meet their ghosts. */
    void withdraw(List<Acquisition> acquisitions, long nanos) {
        boolean interrupted = Thread.interrupted();
        try {
            abandon(acquisitions).get(nanos, NANOSECONDS);
        } catch (InterruptedException again) {
            interrupted = true;
        } catch (ExecutionException | TimeoutException notYet) {
            // It goes on in the background.
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Tries now to release the keys' abandoned acquisitions, which would make them look busy. Null if there are none. */
    @Nullable
    CompletableFuture<Void> releaseAbandoned(List<Acquisition> successors) {
        List<Acquisition> abandoned = new ArrayList<>();
        successors.forEach(next -> abandoned.addAll(unreleased.getOrDefault(next.key, List.of())));
        return abandoned.isEmpty() ? null : release(abandoned);
    }

    private CompletableFuture<Void> release(List<Acquisition> acquisitions) {
        List<CompletableFuture<Boolean>> replies = Acquisition.release(acquisitions);
        return CompletableFuture.allOf(IntStream.range(0, replies.size())
                .mapToObj(i -> replies.get(i).thenRun(() -> forget(acquisitions.get(i))))
                .toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<Void> keepReleasing(List<Acquisition> acquisitions, long until) {
        return release(acquisitions).whenComplete((released, failure) -> {
            if (failure == null) {
                return;
            }
            if (System.nanoTime() - until > 0
                    || acquisitions.get(0).client.scripts().isShutDown()) {
                acquisitions.forEach(this::forget);
                return;
            }
            later.accept(RETRY_PAUSE, () -> {
                var unused = keepReleasing(
                        acquisitions.stream()
                                .filter(each -> unreleased
                                        .getOrDefault(each.key, List.of())
                                        .contains(each))
                                .toList(),
                        until);
            });
        });
    }

    private void forget(Acquisition acquisition) {
        unreleased.computeIfPresent(acquisition.key, (key, acquisitions) -> {
            List<Acquisition> rest =
                    acquisitions.stream().filter(other -> other != acquisition).toList();
            return rest.isEmpty() ? null : rest;
        });
    }
}
