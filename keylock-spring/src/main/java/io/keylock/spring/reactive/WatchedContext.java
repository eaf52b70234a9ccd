package io.keylock.spring.reactive;

import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.transaction.reactive.TransactionContext;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * The context of locked work, which tells of the transactions that the work begins itself, as with a
 * {@code TransactionalOperator} or in another bean. Spring has no event for those that reaches the subscriber. But each
 * statement, commit and rollback first looks its transaction up in the context.
 */
record WatchedContext(Context entries, Consumer<TransactionContext> onUse) implements Context {
    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <T> T get(Object key) {
        T value = entries.get(key);
        if (value instanceof TransactionContext transaction) {
            onUse.accept(transaction);
        }
        return value;
    }

    @Override
    public boolean hasKey(Object key) {
        return entries.hasKey(key);
    }

    @Override
    public int size() {
        return entries.size();
    }

    /** Kotlin copies the entries for each publisher that it awaits, so a coroutine's statement is seen only here. */
    @Override
    public Stream<Map.Entry<Object, Object>> stream() {
        entries.<TransactionContext>getOrEmpty(TransactionContext.class).ifPresent(onUse);
        return entries.stream();
    }

    @Override
    public Context put(Object key, Object value) {
        return new WatchedContext(entries.put(key, value), onUse);
    }

    /** Reactor's own would give a plain copy, and Kotlin calls it for every coroutine that a publisher starts. */
    @Override
    public Context putAll(ContextView other) {
        return new WatchedContext(entries.putAll(other), onUse);
    }

    @Override
    public Context delete(Object key) {
        return new WatchedContext(entries.delete(key), onUse);
    }
}
