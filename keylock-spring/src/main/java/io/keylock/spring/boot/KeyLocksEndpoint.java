package io.keylock.spring.boot;

import io.keylock.HeldKey;
import io.keylock.KeyLockManager;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;

/** Lists the keys that this instance holds, once for each holder. It asks no backend, so it answers while one is down. */
@Endpoint(id = "keylocks")
class KeyLocksEndpoint {
    private static final int MOST_KEYS = 1_000;

    private final ListableBeanFactory beans;

    KeyLocksEndpoint(ListableBeanFactory beans) {
        this.beans = beans;
    }

    record Managers(Map<String, Manager> managers) implements OperationResponseBody {}

    record Manager(String backend, int held, List<Key> keys) {}

    record Key(String key, String mode, String holder, long holderId, boolean async, long ageMillis, int waiters) {}

    @ReadOperation
    public Managers keyLocks() {
        Map<String, Manager> managers = new TreeMap<>();
        beans.getBeansOfType(KeyLockManager.class, false, false).forEach((name, manager) -> {
            List<HeldKey> held = manager.heldKeys();
            List<Key> oldest = held.stream()
                    .limit(MOST_KEYS)
                    .map(KeyLocksEndpoint::describe)
                    .toList();
            managers.put(name, new Manager(manager.backendName(), held.size(), oldest));
        });
        return new Managers(managers);
    }

    private static Key describe(HeldKey held) {
        Thread holder = held.holder();
        return new Key(
                held.displayKey(),
                held.mode().toString(),
                holder.getName(),
                holder.getId(),
                held.isAsync(),
                held.age().toMillis(),
                held.waiters());
    }
}
