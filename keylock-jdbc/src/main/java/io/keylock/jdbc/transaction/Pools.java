package io.keylock.jdbc.transaction;

import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.beans.factory.config.ConfigurableBeanFactory;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** What can be told of a connection pool without depending on it. */
public final class Pools {
    /** Each lends any of its connections to any borrower, and each connection is the borrower's alone. */
    private static final Set<String> PLAIN = Set.of(
            "com.zaxxer.hikari.HikariDataSource",
            "org.apache.commons.dbcp2.BasicDataSource",
            "org.apache.tomcat.jdbc.pool.DataSource",
            "com.alibaba.druid.pool.DruidDataSource",
            "org.springframework.jdbc.datasource.DriverManagerDataSource",
            "org.springframework.jdbc.datasource.SimpleDriverDataSource",
            "com.mysql.cj.jdbc.MysqlDataSource",
            "org.mariadb.jdbc.MariaDbDataSource",
            "org.h2.jdbcx.JdbcDataSource");

    /** Wrappers that only pass calls on, each with the field that has its target. */
    private static final Map<String, String> TRANSPARENT = Map.of(
            "org.springframework.jdbc.datasource.DelegatingDataSource", "targetDataSource",
            "com.p6spy.engine.spy.P6DataSource", "realDataSource");

    /** The methods of those classes by which a subclass can choose or prepare a connection for its borrower. */
    private static final Set<String> LENDING = Set.of(
            "getConnection",
            "getConnectionDirect",
            "getConnectionFromDriver",
            "getConnectionFromDriverManager",
            "getTargetDataSource",
            "obtainTargetDataSource",
            "createDataSource",
            "createDataSourceInstance",
            "createPool",
            "getUrl",
            "getCatalog",
            "getSchema");

    private static final String PINNING = "io.keylock.jdbc.PinningDataSource";

    private Pools() {}

    /** Whether any of its connections is known to do for any borrower. A router's or a subclass's may not. */
    static boolean isPlain(DataSource dataSource) {
        return dataSource.getClass().getName().equals(PINNING) || whyNotPlain(dataSource) == null;
    }

    /** Why one of its connections cannot be lent again in its stead, or null if it can. Does not connect. */
    public static @Nullable String whyNotPlain(DataSource dataSource) {
        Object inner = innermost(dataSource);
        if (PLAIN.contains(lender(inner).getName())) {
            return null;
        }
        String name = ClassUtils.getUserClass(inner).getName();
        if (routes(dataSource)) {
            return name + " routes among pools";
        }
        return isProxy(inner)
                ? name + " is a proxy whose scope or advice can choose a connection for each borrower"
                : name + " is not known to be a plain pool: it may choose a database or schema for each borrower, or"
                        + " enlist connections in JTA transactions";
    }

    /** Whether it is, or delegates to, a router: Spring's, or another library's of the same name. */
    public static boolean routes(DataSource dataSource) {
        Object inner = innermost(dataSource);
        if (inner instanceof DelegatingDataSource wrapper && wrapper.getTargetDataSource() != null) {
            return routes(wrapper.getTargetDataSource());
        }
        for (Class<?> type = inner.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getSimpleName().equals("AbstractRoutingDataSource")) {
                return true;
            }
        }
        return false;
    }

    /** The JDBC URL that a plain pool was given, if it was given one. */
    public static @Nullable String urlOf(DataSource dataSource) {
        Object pool = innermost(dataSource);
        Object url = get(pool, "getJdbcUrl");
        return (url != null ? url : get(pool, "getUrl")) instanceof String text ? text : null;
    }

    /** The most connections that a plain pool lends at once, or zero if it has no limit or does not tell. */
    public static int sizeOf(DataSource dataSource) {
        Object pool = innermost(dataSource);
        for (String getter : new String[] {"getMaximumPoolSize", "getMaxTotal", "getMaxActive"}) {
            if (get(pool, getter) instanceof Integer size) {
                return Math.max(0, size);
            }
        }
        return 0;
    }

    private static Object innermost(Object dataSource) {
        Object target;
        if (isProxy(dataSource)) {
            target = targetOfProxy(dataSource);
        } else {
            String field = TRANSPARENT.get(lender(dataSource).getName());
            target = field == null ? null : new DirectFieldAccessor(dataSource).getPropertyValue(field);
        }
        return target == null ? dataSource : innermost(target);
    }

    /** The class whose code decides what is lent. A subclass that leaves that alone counts as its parent. */
    private static Class<?> lender(Object dataSource) {
        Class<?> type = dataSource.getClass();
        while (type.getSuperclass() != null
                && !PLAIN.contains(type.getName())
                && !TRANSPARENT.containsKey(type.getName())
                && !type.getName().equals(PINNING)
                && !mayOverrideLending(type)) {
            type = type.getSuperclass();
        }
        return type;
    }

    private static boolean mayOverrideLending(Class<?> type) {
        try {
            return Arrays.stream(type.getDeclaredMethods()).anyMatch(method -> LENDING.contains(method.getName()));
        } catch (LinkageError namesAnAbsentClass) {
            return true;
        }
    }

    /** By name, since Spring AOP may be absent. */
    private static boolean isProxy(Object dataSource) {
        return Arrays.stream(dataSource.getClass().getInterfaces())
                .anyMatch(type -> type.getName().equals("org.springframework.aop.framework.Advised"));
    }

    /** Sees through KeyLock's own proxy, and through the refresh scope's, which has one target for all threads. */
    private static @Nullable Object targetOfProxy(Object proxy) {
        Object source = get(proxy, "getTargetSource");
        boolean transparent;
        if (get(source, "getBeanFactory") instanceof ConfigurableBeanFactory beans
                && get(source, "getTargetBeanName") instanceof String name) {
            transparent = "refresh".equals(beans.getMergedBeanDefinition(name).getScope());
        } else {
            transparent = Boolean.TRUE.equals(get(source, "isStatic"))
                    && get(proxy, "getAdvisors") instanceof Object[] advisors
                    && Arrays.stream(advisors)
                            .map(advisor -> get(advisor, "getAdvice"))
                            .allMatch(advice -> advice != null
                                    && advice.getClass().getName().equals("io.keylock.spring.boot.jdbc.PinningProxy"));
        }
        return transparent ? get(source, "getTarget") : null;
    }

    private static @Nullable Object get(@Nullable Object owner, String getter) {
        Method method = owner == null ? null : ClassUtils.getMethodIfAvailable(owner.getClass(), getter);
        if (method == null) {
            return null;
        }
        ReflectionUtils.makeAccessible(method);
        return ReflectionUtils.invokeMethod(method, owner);
    }

    /** The pool that a wrapper or a router leads to on this thread, where it says so. */
    static DataSource behind(DataSource dataSource) {
        try {
            return dataSource.unwrap(AutoCloseable.class) instanceof DataSource pool ? pool : dataSource;
        } catch (SQLException | RuntimeException silent) {
            return dataSource;
        }
    }

    static boolean isClosed(DataSource pool) {
        if (pool instanceof DelegatingDataSource wrapper && wrapper.getTargetDataSource() != null) {
            return isClosed(wrapper.getTargetDataSource());
        }
        Method isClosed = ClassUtils.getMethodIfAvailable(pool.getClass(), "isClosed");
        return isClosed != null && Boolean.TRUE.equals(ReflectionUtils.invokeMethod(isClosed, pool));
    }
}
