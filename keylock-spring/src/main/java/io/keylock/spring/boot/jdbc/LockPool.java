package io.keylock.spring.boot.jdbc;

import static java.util.Objects.requireNonNull;
import static org.springframework.beans.factory.BeanFactoryUtils.beanNamesForTypeIncludingAncestors;

import io.keylock.KeyLockSetupException;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.jdbc.transaction.Pools;
import io.keylock.spring.boot.settings.Backend;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** The one pool whose connections hold the locks. A missing, ambiguous or unpinned one is refused with the remedy. */
final class LockPool {
    private final Backend backend;
    private final String property;
    private final ConfigurableListableBeanFactory beans;
    private final boolean named;
    private final String beanName;
    private final PinningDataSource pinning;

    LockPool(ConfigurableListableBeanFactory beans, Backend backend, @Nullable String name) {
        this.backend = backend;
        this.property = "keylock." + backend + ".data-source";
        this.beans = beans;
        this.named = name != null && !name.isBlank();
        this.beanName = named ? requireDataSource(requireNonNull(name).strip()) : onlyDataSource();
        this.pinning = requirePinning(beans.getBean(beanName, DataSource.class));
    }

    String beanName() {
        return beanName;
    }

    PinningDataSource pinning() {
        return pinning;
    }

    /**
     * Transactions that bypass the pinning take a second connection in each call, and starve the pool under load. A pool
     * that no transaction uses is accepted only by name, since it is more often a pool created twice.
     */
    void requireSharedWithTransactions() {
        Map<String, DataSource> users = TransactionalDataSources.in(beans);
        DataSource pool = poolOf(pinning);
        boolean shared = false;
        for (Map.Entry<String, DataSource> user : users.entrySet()) {
            for (DataSource leaf : DataSources.leaves(user.getValue()).toList()) {
                if (pinning.equals(DataSources.pinningIn(leaf))) {
                    shared = true;
                } else if (pool.equals(poolOf(leaf))) {
                    throw new KeyLockSetupException(
                            "The bean '" + user.getKey() + "' uses the pool of KeyLock's " + backend
                                    + " backend without its pinning, so each call would take two connections and starve the"
                                    + " pool.",
                            "Give it the DataSource bean '" + beanName + "', not the pool inside that.");
                }
            }
        }
        if (!shared && !named && !users.isEmpty()) {
            throw new KeyLockSetupException(
                    "KeyLock's " + backend + " backend locks on the DataSource bean '" + beanName
                            + "', but the transactions of " + users.keySet() + " use another pool.",
                    "Inject that bean into them. If the locks are meant to have a pool of their own, set " + property
                            + "=" + beanName + ".");
        }
    }

    private String requireDataSource(String name) {
        if (!beans.containsBean(name) || !beans.isTypeMatch(name, DataSource.class)) {
            throw new KeyLockSetupException(
                    property + " is '" + name + "', and there is no DataSource bean of that name.",
                    "Set " + property + " to one of " + dataSources() + ".");
        }
        return name;
    }

    private String onlyDataSource() {
        if (dataSources().isEmpty()) {
            throw new KeyLockSetupException(
                    "KeyLock's " + backend + " backend needs a DataSource bean, and there is none.",
                    "Add a pool (spring-boot-starter-jdbc) and set spring.datasource.url. For locks that hold within one"
                            + " JVM only, set keylock.backend=memory.");
        }
        try {
            return beans.resolveNamedBean(DataSource.class).getBeanName();
        } catch (NoUniqueBeanDefinitionException several) {
            throw new KeyLockSetupException(
                    "KeyLock's " + backend + " backend cannot choose among the DataSource beans " + dataSources() + ".",
                    "Set " + property + " to the one that locked transactions use.");
        }
    }

    private PinningDataSource requirePinning(DataSource dataSource) {
        if (DataSources.routerIn(dataSource) != null || Pools.routes(dataSource)) {
            throw new KeyLockSetupException(
                    "The DataSource bean '" + beanName + "' routes among pools, and KeyLock's" + " " + backend
                            + " backend must keep all locks on one writable server.",
                    "Declare that server's pool as a bean,"
                            + " give that bean to the router, and set " + property + " to its name. Or " + poolAlone()
                            + " DataSource beans: "
                            + dataSources() + ".");
        }
        PinningDataSource found = DataSources.pinningIn(dataSource);
        if (found == null) {
            String reason =
                    Pools.whyNotPlain(DataSources.leaves(dataSource).findFirst().orElse(dataSource));
            if (reason != null) {
                throw new KeyLockSetupException(
                        "KeyLock's " + backend + " backend cannot keep its locks on the DataSource bean '" + beanName
                                + "', since " + reason + ".",
                        "Choose another backend (keylock.backend), or " + poolAlone());
            }
            throw new KeyLockSetupException(
                    "KeyLock's " + backend + " backend could not pin the DataSource bean '" + beanName
                            + "' (" + dataSource.getClass().getName()
                            + "). It is declared as a final class, or was created"
                            + " before this context's post-processors or outside it.",
                    "Declare it as a DataSource, and return new PinningDataSource(pool).");
        }
        return found;
    }

    private String poolAlone() {
        return "declare a pool for locks alone, as a HikariDataSource with @Bean(defaultCandidate = false), and set "
                + property + " to its name.";
    }

    private List<String> dataSources() {
        return List.of(beanNamesForTypeIncludingAncestors(beans, DataSource.class));
    }

    private static DataSource poolOf(DataSource leaf) {
        PinningDataSource pinned = DataSources.pinningIn(leaf);
        return pinned == null ? leaf : poolOf(requireNonNull(pinned.getTargetDataSource()));
    }
}
