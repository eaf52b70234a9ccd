package io.keylock.spring.boot.jdbc;

import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;

/**
 * Shows Boot's metadata providers the pool behind a {@link PinningProxy}. They read HikariCP's private fields, which a
 * proxy has empty, so {@code jdbc.connections.active} and {@code idle} would vanish.
 */
final class PoolMetadata implements BeanPostProcessor {

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
        // The application's own providers may be injected by their class.
        if (bean instanceof DataSourcePoolMetadataProvider provider
                && bean.getClass().getName().startsWith("org.springframework.boot.")) {
            return (DataSourcePoolMetadataProvider)
                    dataSource -> provider.getDataSourcePoolMetadata(DataSources.poolBehind(dataSource));
        }
        return bean;
    }
}
