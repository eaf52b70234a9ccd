package io.keylock.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.jdbc.pinning.PinnedConnection;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.h2.jdbc.JdbcConnection;
import org.h2.jdbc.JdbcStatement;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.lookup.AbstractRoutingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;

class PinningDataSourceTest {
    private final Database database = new Database(Database.Access.JDBC, PinningDataSource::new);
    private final PinningDataSource source = (PinningDataSource) database.dataSource;

    @AfterEach
    void everyConnectionIsBack() {
        assertThat(borrowed()).isZero();
        assertThat(source.callerHasConnection()).isFalse();
        database.close();
    }

    @Test
    void lendsThePinnedConnectionToOneBorrowerAtATime() throws SQLException {
        try (PinnedConnection pin = source.pin();
                Connection first = source.getConnection();
                Connection second = source.getConnection()) {
            assertThat(physical(first)).isSameAs(physical(pin.connection())).isNotSameAs(physical(second));
        }
    }

    @Test
    void neverLendsItToAnotherThread() throws SQLException {
        try (PinnedConnection pin = source.pin()) {
            assertThat(CompletableFuture.supplyAsync(() -> database.jdbc.execute((Connection c) -> physical(c)))
                            .join())
                    .isNotSameAs(physical(pin.connection()));
        }
    }

    @Test
    void theNextBorrowerFindsNoOpenTransactionAndNoChangedSetting() throws SQLException {
        try (PinnedConnection pin = source.pin()) {
            int isolation = pin.connection().getTransactionIsolation();
            try (Connection careless = source.getConnection();
                    Statement statement = careless.createStatement()) {
                careless.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                careless.setAutoCommit(false);
                statement.execute("update counter set amount = 9");
            }
            try (Connection next = source.getConnection()) {
                assertThat(next.getAutoCommit()).isTrue();
                assertThat(next.getTransactionIsolation()).isEqualTo(isolation);
            }
        }
        assertThat(database.committed(1)).isZero();
    }

    @Test
    void aClosedHandleIsDeadAndClosingItAgainDoesNotDisturbTheNextBorrower() throws SQLException {
        PinnedConnection pin = source.pin();
        Connection stale = source.getConnection();
        stale.close();
        try (Connection next = source.getConnection()) {
            pin.close();
            pin.close();
            stale.close();

            assertThat(stale.isClosed()).isTrue();
            assertThatThrownBy(stale::createStatement).isInstanceOf(SQLException.class);
            assertThat(next.isValid(1)).isTrue();
            assertThat(borrowed()).isOne();
        }
    }

    @Test
    void everyWayBackLeadsToTheHandle() throws SQLException {
        try (Connection handle = source.getConnection();
                PreparedStatement statement = handle.prepareStatement("select 1");
                CallableStatement call = handle.prepareCall("call 1");
                ResultSet rows = statement.executeQuery()) {
            assertThat(rows.getStatement()).isSameAs(statement);
            assertThat(rows.unwrap(ResultSet.class)).isSameAs(rows);
            assertThat(statement.unwrap(Statement.class)).isSameAs(statement);
            assertThat(statement.unwrap(JdbcStatement.class)).isInstanceOf(JdbcStatement.class);
            assertThat(statement.getConnection()).isSameAs(handle);
            assertThat(call.getConnection()).isSameAs(handle);
            assertThat(handle.getMetaData().getConnection()).isSameAs(handle);
        }
    }

    @Test
    void findsTheTransactionsConnectionThroughLazyAndRoutingDataSources() {
        DataSource outer = new LazyConnectionDataSourceProxy(routingTo(source));

        new SpringTransactionSection(new JdbcTransactionManager(outer))
                .run(() -> new JdbcTemplate(outer).execute((Connection own) -> {
                    try (PinnedConnection pin = source.pin()) {
                        assertThat(physical(pin.connection())).isSameAs(physical(own));
                        assertThat(pin.carries(new SpringTransactionScope().current()))
                                .isTrue();
                    }
                    return null;
                }));
    }

    @Test
    void refusesToStandOutsideARoutingDataSource() {
        assertThatThrownBy(() -> new PinningDataSource(new DelegatingDataSource(routingTo(database.pool))))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("Wrap each pool");
    }

    private int borrowed() {
        return database.pool.getHikariPoolMXBean().getActiveConnections();
    }

    private static JdbcConnection physical(Connection connection) throws SQLException {
        return connection.unwrap(JdbcConnection.class);
    }

    private static DataSource routingTo(DataSource target) {
        AbstractRoutingDataSource routing = new AbstractRoutingDataSource() {
            @Override
            protected Object determineCurrentLookupKey() {
                return "tenant";
            }
        };
        routing.setTargetDataSources(Map.of("tenant", target));
        routing.afterPropertiesSet();
        return routing;
    }
}
