package io.keylock.spring.boot.jdbc;

import io.keylock.jdbc.PinningDataSource;
import java.sql.SQLException;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;

/** Looks into data sources that wrap one another, without connecting. */
final class DataSources {

    private DataSources() {}

    /** Ask this first: a router answers other questions for whichever pool is current, or throws. */
    static @Nullable AbstractRoutingDataSource routerIn(DataSource dataSource) {
        return find(dataSource, AbstractRoutingDataSource.class);
    }

    static @Nullable PinningDataSource pinningIn(DataSource dataSource) {
        return find(dataSource, PinningDataSource.class);
    }

    /** The pools that it leads to, each with its pinning if it has one. */
    static Stream<DataSource> leaves(@Nullable DataSource dataSource) {
        if (dataSource == null) {
            return Stream.empty();
        }
        if (dataSource instanceof DelegatingDataSource wrapper && !(wrapper instanceof PinningDataSource)) {
            return leaves(wrapper.getTargetDataSource());
        }
        AbstractRoutingDataSource router = routerIn(dataSource);
        if (router == null) {
            return Stream.of(dataSource);
        }
        return Stream.concat(
                router.getResolvedDataSources().values().stream().flatMap(DataSources::leaves),
                leaves(router.getResolvedDefaultDataSource()));
    }

    /** The pool itself, without its wrappers and its pinning. */
    static DataSource poolBehind(DataSource dataSource) {
        DataSource target = dataSource instanceof DelegatingDataSource wrapper ? wrapper.getTargetDataSource() : null;
        return target != null ? poolBehind(target) : PinningProxy.poolBehind(dataSource);
    }

    private static <T> @Nullable T find(DataSource dataSource, Class<T> type) {
        try {
            return dataSource.isWrapperFor(type) ? dataSource.unwrap(type) : null;
        } catch (SQLException | RuntimeException opaque) {
            return null;
        }
    }
}
