package io.keylock.examples.manual.snippets;

import io.keylock.KeyLockManager;
import io.keylock.LockSpec;
import io.keylock.spring.KeyLocked;
import java.util.concurrent.CompletableFuture;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** Asynchronous calls, as async.md shows them. */
class Async {
    interface Shelves {
        Mono<Integer> count(String item);

        Mono<Integer> save(String item, int count);
    }

    interface Warehouse {
        CompletableFuture<Integer> take(String item);
    }

    @Service
    static class Stock {
        private final Shelves shelves;

        Stock(Shelves shelves) {
            this.shelves = shelves;
        }

        @KeyLocked(type = "item", key = "#item")
        @Transactional
        public Mono<Integer> take(String item) {
            return shelves.count(item).flatMap(count -> shelves.save(item, count - 1));
        }
    }

    @RestController
    record Items(Stock stock) {
        @PostMapping("/items/{item}/take")
        Mono<Integer> take(@PathVariable String item) {
            return stock.take(item);
        }
    }

    CompletableFuture<Integer> byHand(KeyLockManager locks, Warehouse warehouse, String item) {
        CompletableFuture<Integer> left = locks.callAsync(LockSpec.of("item:" + item), lock -> warehouse.take(item));
        return left;
    }

    CompletableFuture<Integer> nested(KeyLockManager locks, LockSpec spec, Warehouse warehouse, String item) {
        return locks.callAsync(spec, outer -> locks.callAsync(spec.within(outer), inner -> warehouse.take(item)));
    }
}
