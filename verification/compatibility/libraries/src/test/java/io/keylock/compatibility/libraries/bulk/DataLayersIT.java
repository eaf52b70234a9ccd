package io.keylock.compatibility.libraries.bulk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keylock.jdbc.bulk.BulkInsertResult;
import io.keylock.jdbc.bulk.BulkInsertSafeExecutor;
import io.keylock.testkit.server.MySqlServer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.TableField;
import org.jooq.UniqueKey;
import org.jooq.impl.DSL;
import org.jooq.impl.Internal;
import org.jooq.impl.SQLDataType;
import org.jooq.impl.TableImpl;
import org.jooq.impl.UpdatableRecordImpl;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.annotation.Id;
import org.springframework.data.jdbc.repository.config.AbstractJdbcConfiguration;
import org.springframework.data.jdbc.repository.config.EnableJdbcRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.support.TransactionTemplate;

/** A bulk insert stores the rows that it reports, through jOOQ and Spring Data JDBC. */
class DataLayersIT {
    private static final List<Integer> CODES = List.of(1, 2, 1, 4, 5);
    private static final ThreadLocal<List<ItemRecord>> OUT_OF_SIGHT = new ThreadLocal<>();

    private final MySqlServer server = MySqlServer.shared();
    private final DataSource source =
            new DriverManagerDataSource(server.jdbcUrl(server.newSchema()), server.username(), server.password());
    private final JdbcTemplate jdbc = new JdbcTemplate(source);
    private final JdbcTransactionManager manager = new JdbcTransactionManager(source);
    private final DSLContext jooq = DSL.using(new TransactionAwareDataSourceProxy(source), SQLDialect.MYSQL);

    DataLayersIT() {
        jdbc.execute("create table item (id int auto_increment primary key, code int unique)");
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void jooqRecordsAsRowsAreSentOnce(Isolation isolation) {
        for (Consumer<ItemRecord> write : List.<Consumer<ItemRecord>>of(ItemRecord::store, ItemRecord::insert)) {
            jdbc.update("delete from item");
            List<ItemRecord> records = CODES.stream().map(this::newRecord).toList();

            assertThat(insert(isolation, records, all -> all.forEach(write)).insertedCount())
                    .isEqualTo(4);
            assertThat(codes()).containsExactly(1, 2, 4, 5);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void jooqRecordsHeldByRowsAreSentOnce(Isolation isolation) {
        record Order(List<ItemRecord> items) {}
        List<Order> orders =
                CODES.stream().map(code -> new Order(List.of(newRecord(code)))).toList();
        Consumer<Order> write = order -> order.items().forEach(ItemRecord::insert);

        assertThat(insert(isolation, orders, all -> all.forEach(write)).insertedCount())
                .isEqualTo(4);
        assertThat(codes()).containsExactly(1, 2, 4, 5);
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void jooqRecordsThatACallbackKeepsAreSentOnce(Isolation isolation) {
        for (Consumer<ItemRecord> write : List.<Consumer<ItemRecord>>of(ItemRecord::insert, ItemRecord::store)) {
            jdbc.update("delete from item");
            Importer importer = new Importer(write, new HashMap<>());
            IntStream.range(0, 5).forEach(line -> importer.byLine().put(line, newRecord(CODES.get(line))));

            assertThat(insert(isolation, List.of(0, 1, 2, 3, 4), importer::insertAll)
                            .insertedCount())
                    .isEqualTo(4);
            assertThat(codes()).containsExactly(1, 2, 4, 5);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void jooqRecordsThatAnAnonymousClassCapturesAreSentOnce(Isolation isolation) {
        List<ItemRecord> records = CODES.stream().map(this::newRecord).toList();

        insert(isolation, List.of(0, 1, 2, 3, 4), new Consumer<List<Integer>>() {
            @Override
            public void accept(List<Integer> lines) {
                lines.forEach(line -> records.get(line).insert());
            }
        });

        assertThat(codes()).containsExactly(1, 2, 4, 5);
    }

    private record Importer(Consumer<ItemRecord> write, Map<Integer, ItemRecord> byLine) {
        void insertAll(List<Integer> lines) {
            lines.forEach(line -> write.accept(byLine.get(line)));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void jooqRecordsOutOfSightAreRefusedUnlessTheCallbackCreatesThem(Isolation isolation) {
        OUT_OF_SIGHT.set(CODES.stream().map(this::newRecord).toList());
        Consumer<Integer> store = index -> OUT_OF_SIGHT.get().get(index).store();

        assertThatThrownBy(() -> insert(isolation, List.of(0, 1, 2, 3, 4), all -> all.forEach(store)))
                .hasMessageContaining("inside the callback");
        assertThat(codes()).isEmpty();

        BulkInsertResult result = insert(
                isolation, CODES, all -> all.forEach(code -> newRecord(code).store()));
        assertThat(result.insertedCount()).isEqualTo(4);
        assertThat(codes()).containsExactly(1, 2, 4, 5);
    }

    @ParameterizedTest
    @EnumSource(names = {"READ_COMMITTED", "REPEATABLE_READ"})
    void springDataKeepsTheGoodRows(Isolation isolation) {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.registerBean("transactionManager", JdbcTransactionManager.class, () -> manager);
            context.registerBean(NamedParameterJdbcTemplate.class, () -> new NamedParameterJdbcTemplate(jdbc));
            context.register(Repositories.class);
            context.refresh();
            Items items = context.getBean(Items.class);

            BulkInsertResult result =
                    insert(isolation, CODES.stream().map(Item::new).toList(), items::saveAll);

            assertThat(result.insertedCount()).isEqualTo(4);
            assertThat(codes()).containsExactly(1, 2, 4, 5);

            List<Item> more = IntStream.range(10, 50)
                    .mapToObj(code -> new Item(code == 13 ? 1 : code))
                    .toList();
            assertThat(insert(isolation, more, items::saveAll).insertedCount()).isEqualTo(39);
            assertThat(codes()).hasSize(43);
        }
    }

    private <R> BulkInsertResult insert(Isolation isolation, List<R> rows, Consumer<List<R>> insertAll) {
        TransactionTemplate transaction = new TransactionTemplate(manager);
        transaction.setIsolationLevel(isolation.value());
        BulkInsertSafeExecutor executor =
                BulkInsertSafeExecutor.builder(source, manager).build();
        return transaction.execute(status -> executor.execute("item", rows, insertAll, row -> "key"));
    }

    private List<Integer> codes() {
        return jdbc.queryForList("select code from item order by code", Integer.class);
    }

    private ItemRecord newRecord(int code) {
        ItemRecord item = new ItemRecord();
        item.attach(jooq.configuration());
        item.set(ItemTable.ITEM.code, code);
        return item;
    }

    @Configuration
    @EnableJdbcRepositories(considerNestedRepositories = true)
    static class Repositories extends AbstractJdbcConfiguration {}

    interface Items extends CrudRepository<Item, Integer> {}

    static class Item {
        @Id
        Integer id;

        Integer code;

        Item(Integer code) {
            this.code = code;
        }
    }

    @SuppressWarnings("serial")
    static final class ItemTable extends TableImpl<ItemRecord> {
        static final ItemTable ITEM = new ItemTable();

        final TableField<ItemRecord, Integer> id = createField(DSL.name("id"), SQLDataType.INTEGER.identity(true));
        final TableField<ItemRecord, Integer> code = createField(DSL.name("code"), SQLDataType.INTEGER);

        ItemTable() {
            super(DSL.name("item"));
        }

        @Override
        public Class<ItemRecord> getRecordType() {
            return ItemRecord.class;
        }

        @Override
        public UniqueKey<ItemRecord> getPrimaryKey() {
            return Internal.createUniqueKey(this, id);
        }
    }

    @SuppressWarnings("serial")
    static final class ItemRecord extends UpdatableRecordImpl<ItemRecord> {
        ItemRecord() {
            super(ItemTable.ITEM);
        }
    }
}
