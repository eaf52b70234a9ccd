package io.keylock.spring.boot.health;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.keylock.KeyLockManager;
import io.keylock.spring.boot.jdbc.PoolBypass;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;

/** Probes the backends of all manager beans at once, and waits under a second for them. */
final class BackendCheck {
    private static final Log LOG = LogFactory.getLog(BackendCheck.class);
    private static final long LIMIT_MILLIS = 800;

    private final ListableBeanFactory beans;
    private final Map<String, Probe> probes = new ConcurrentHashMap<>();

    record Result(boolean up, Map<String, Map<String, String>> managers) {}

    BackendCheck(ListableBeanFactory beans) {
        this.beans = beans;
    }

    Result run() {
        long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LIMIT_MILLIS);
        Map<String, KeyLockManager> managers = beans.getBeansOfType(KeyLockManager.class, false, false);
        Map<String, Future<?>> answers = new TreeMap<>();
        managers.forEach(
                (name, manager) -> answers.put(name, probeOf(name, manager).start()));

        boolean up = true;
        Map<String, Map<String, String>> details = new TreeMap<>();
        for (Map.Entry<String, KeyLockManager> manager : managers.entrySet()) {
            Map<String, String> detail = new LinkedHashMap<>();
            detail.put("backend", manager.getValue().backendName());
            String error = errorOf(manager.getKey(), requireNonNull(answers.get(manager.getKey())), deadline);
            if (error != null) {
                up = false;
                detail.put("error", error);
            }
            details.put(manager.getKey(), detail);
        }
        return new Result(up, details);
    }

    private Probe probeOf(String name, KeyLockManager manager) {
        return probes.computeIfAbsent(name, first -> new Probe(manager, PoolBypass.of(manager, beans)));
    }

    /** A failure's message may name a host, so only the log has it. */
    private static @Nullable String errorOf(String name, Future<?> answer, long deadline) {
        try {
            answer.get(deadline - System.nanoTime(), TimeUnit.NANOSECONDS);
            return null;
        } catch (ExecutionException failed) {
            Throwable cause = requireNonNullElse(failed.getCause(), failed);
            LOG.warn("The health check of '" + name + "' failed", cause);
            return cause.getClass().getName();
        } catch (TimeoutException silent) {
            LOG.warn("The health check of '" + name + "' had no answer within " + LIMIT_MILLIS + " ms");
            return "No answer within " + LIMIT_MILLIS + " ms";
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            return "Interrupted";
        }
    }
}
