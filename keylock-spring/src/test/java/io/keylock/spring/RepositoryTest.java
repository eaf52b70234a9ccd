package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.data.repository.CrudRepository;
import org.springframework.data.repository.Repository;
import org.springframework.data.repository.core.EntityInformation;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.core.support.RepositoryFactorySupport;
import org.springframework.data.repository.query.DefaultParameters;
import org.springframework.data.repository.query.QueryLookupStrategy;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.RepositoryQuery;
import org.springframework.data.repository.query.ValueExpressionDelegate;

/** A Spring Data repository is a JDK proxy, with a method of its own for each erasure of {@code save}. */
class RepositoryTest {
    @RegisterExtension
    final Application app = new Application();

    private Store<Order> store = new Store<>();

    record Order(String id, List<String> heldOnSave, KeyLockManager locks) {}

    interface Redeclared extends CrudRepository<Order, String> {
        @Override
        @KeyLocked(type = "order", key = "#order.id")
        <S extends Order> S save(S order);
    }

    interface Locking<T> extends CrudRepository<T, String> {
        @Override
        @KeyLocked(type = "base")
        <S extends T> S save(S entity);
    }

    interface Inheriting extends Locking<Order> {
        @Override
        <S extends Order> S save(S order);
    }

    interface Overruling extends Locking<Order> {
        @Override
        @KeyLocked(type = "near")
        <S extends Order> S save(S order);
    }

    interface CallingItself extends Redeclared {
        default void saveTwice(Order order) {
            save(save(order));
        }
    }

    interface Covering extends Redeclared {
        @Override
        @KeyLocked(type = "order", keys = "#orders.![id]")
        <S extends Order> List<S> saveAll(Iterable<S> orders);
    }

    interface CoveringWithAnotherType extends Redeclared {
        @Override
        @KeyLocked(type = "other")
        <S extends Order> List<S> saveAll(Iterable<S> orders);
    }

    interface Narrow extends Repository<Order, String> {
        @KeyLocked(type = "order", key = "#order.id")
        Order save(Order order);
    }

    interface Deleting extends CrudRepository<Order, String> {
        @Override
        @KeyLocked(type = "order", key = "#order.id")
        void delete(Order order);
    }

    /** Calls itself as Spring Data's own implementations do. */
    public static class BatchStore<T> extends Store<T> {
        public <S extends T> List<S> saveAll(Iterable<S> entities) {
            List<S> saved = new ArrayList<>();
            entities.forEach(entity -> saved.add(save(entity)));
            return saved;
        }

        public void delete(T entity) {}

        public void deleteById(Object id) {
            deleteFound(Optional.empty());
        }

        private void deleteFound(Optional<T> found) {
            found.ifPresent(this::delete);
        }
    }

    public static class Store<T> {
        public <S extends T> S save(S entity) {
            Order order = (Order) entity;
            order.heldOnSave().addAll(Application.heldByThisThread(order.locks()));
            return entity;
        }
    }

    @Test
    void locksARedeclaredMethodByEverySignature() {
        Redeclared orders = start(Redeclared.class);
        CrudRepository<Order, String> crud = orders;

        assertThat(orders.save(order()).heldOnSave()).containsExactly("order:1");
        assertThat(crud.save(order()).heldOnSave()).containsExactly("order:1");
    }

    @Test
    void keepsTheLockOfAMethodThatIsRedeclaredWithNone() {
        Inheriting orders = start(Inheriting.class);
        CrudRepository<Order, String> crud = orders;

        assertThat(orders.save(order()).heldOnSave()).containsExactly("base:");
        assertThat(crud.save(order()).heldOnSave()).containsExactly("base:");
    }

    @Test
    void takesOnlyTheNearestLockByEverySignature() {
        Overruling orders = start(Overruling.class);
        Locking<Order> base = orders;

        assertThat(orders.save(order()).heldOnSave()).containsExactly("near:");
        assertThat(base.save(order()).heldOnSave()).containsExactly("near:");
    }

    @Test
    void refusesADefaultMethodThatCallsALockedOne() {
        register(CallingItself.class);

        assertThat(app.refusalOf()).hasMessageContainingAll("saveTwice(", "on its own bean");
    }

    @ParameterizedTest
    @ValueSource(classes = {Redeclared.class, CoveringWithAnotherType.class})
    void refusesAMethodWhoseImplementationCallsALockedOne(Class<?> repository) {
        store = new BatchStore<>();
        register(repository);

        assertThat(app.refusalOf()).hasMessageContainingAll("saveAll(Iterable)", "Redeclared.save(Order)", "Redeclare");
    }

    @Test
    void followsTheImplementationThroughItsOwnMethods() {
        store = new BatchStore<>();
        register(Deleting.class);

        assertThat(app.refusalOf()).hasMessageContainingAll("deleteById(", "Deleting.delete(Order)");
    }

    @Test
    void acceptsSuchAMethodWithALockOfItsOwn() {
        store = new BatchStore<>();

        assertThat(start(Covering.class).saveAll(List.of(order())).get(0).heldOnSave())
                .containsExactly("order:1");
    }

    @Test
    void acceptsARepositoryThatDoesNotOfferSuchAMethod() {
        store = new BatchStore<>();

        assertThat(start(Narrow.class).save(order()).heldOnSave()).containsExactly("order:1");
    }

    private Order order() {
        return new Order("1", new ArrayList<>(), app.locks);
    }

    private <R> R start(Class<R> type) {
        register(type);
        app.startWith(new Class<?>[0]);
        return app.context.getBean(type);
    }

    private <R> void register(Class<R> type) {
        RepositoryFactorySupport factory = new RepositoryFactorySupport() {
            @Override
            public <T, I> EntityInformation<T, I> getEntityInformation(Class<T> domain) {
                throw new UnsupportedOperationException();
            }

            @Override
            protected Object getTargetRepository(RepositoryInformation information) {
                return store;
            }

            @Override
            protected Class<?> getRepositoryBaseClass(RepositoryMetadata metadata) {
                return store.getClass();
            }

            /** The methods that the store lacks count as queries. */
            @Override
            protected Optional<QueryLookupStrategy> getQueryLookupStrategy(
                    QueryLookupStrategy.Key key, ValueExpressionDelegate expressions) {
                return Optional.of((method, metadata, projections, named) -> new RepositoryQuery() {
                    @Override
                    public Object execute(Object[] arguments) {
                        throw new UnsupportedOperationException();
                    }

                    @Override
                    public QueryMethod getQueryMethod() {
                        return new QueryMethod(method, metadata, projections, DefaultParameters::new);
                    }
                });
            }
        };
        app.context.registerBean(type, () -> factory.getRepository(type));
    }
}
