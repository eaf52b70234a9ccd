package io.keylock.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.keylock.KeyLockSetupException;
import io.keylock.spring.method.LockedMethods;
import io.keylock.spring.selfcall.SelfCallCheck;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.core.OverridingClassLoader;

class SelfCallTest {
    @RegisterExtension
    final Application app = new Application();

    @RegisterExtension
    final Warnings warnings = new Warnings();

    static class Orders extends Witness {
        @KeyLocked(type = "order", key = "#id")
        public List<String> reserve(String id) {
            return held();
        }

        @KeyLocked(type = "order")
        public void wide(long count, Object other, double price) {}

        public void reserve(int unlockedOverload) {}
    }

    static class Direct extends Orders {
        public List<String> checkOut(String id, int count) {
            return reserve(id);
        }
    }

    @Test
    void stopsTheStartAndNamesTheCallerTheCalleeAndTheRemedy() {
        KeyLockSetupException refusal = app.refusalOf(Direct.class);

        assertThat(refusal.description())
                .startsWith(Direct.class.getName() + ".checkOut(String, int), line ")
                .contains(Orders.class.getName() + ".reserve(String)");
        assertThat(refusal.action()).contains("another bean", "KeyLockedAspect", "keylock.self-calls=allow");
    }

    @Test
    void stopsTheStartForABeanThatIsMadeLater() {
        assertThat(app.refusalOf(Prototype.class)).hasMessageContaining("checkOut");
    }

    @Test
    void refusesAnUnknownValueOfTheProperty() {
        app.selfCalls("true");

        assertThat(app.refusalOf(Orders.class)).hasMessageContainingAll("\"true\"", "refuse or allow");
    }

    static class HoldingTheKey extends Orders {
        @KeyLocked(type = "order", key = "#orderId", timeout = "1s")
        public List<String> renamed(long before, String orderId) {
            return before > 0 ? reserve(orderId) : List.of();
        }

        @KeyLocked(type = "order")
        public void keyless() {
            wide(1, "any", 2);
        }

        @KeyLocked(type = "line", key = "{#order, '#n', #n}")
        public void line(long order, int n, boolean last) {}

        @KeyLocked(type = "line", key = "{ #p1, '#n', #number }")
        public void reordered(int number, long id) {
            line(id, number, number > 3);
        }
    }

    @Test
    void acceptsACallWhoseCallerHoldsTheSameKey() {
        assertThat(app.start(HoldingTheKey.class).renamed(1, "7")).containsExactly("order:7");
        assertThat(warnings.messages).isEmpty();
    }

    static class HoldingAnotherKey extends Orders {
        @KeyLocked(type = "order", key = "#id")
        public void otherArgument(String id, String other) {
            reserve(other);
        }

        @KeyLocked(type = "order", key = "#id")
        public void computed(String id) {
            reserve(id.strip());
        }

        @KeyLocked(type = "order", key = "#id")
        public void eitherArgument(String id, String other) {
            reserve(other != null ? other : id);
        }

        @KeyLocked(type = "order", key = "#id")
        public void assignedLater(String id) {
            for (int i = 0; i < 2; i++) {
                reserve(id);
                id += "x";
            }
        }

        @KeyLocked(type = "number", key = "#n")
        public void incremented(int n) {
            if (n++ < 3) {
                incremented(n);
            }
        }

        @KeyLocked(type = "customer", key = "#id")
        public void otherType(String id) {
            reserve(id);
        }

        @KeyLocked(type = "order", key = "#id", manager = "locks")
        public void namedManager(String id) {
            reserve(id);
        }

        @KeyLocked(type = "order", key = "#id")
        public void later(String id, List<Runnable> queue) {
            queue.add(() -> reserve(id));
        }

        @KeyLocked(type = "call", key = "methodName")
        public void byName() {}

        @KeyLocked(type = "call", key = "methodName")
        public void byOtherName() {
            byName();
        }
    }

    @Test
    void refusesACallWhoseCallerMayHoldAnotherKey() {
        assertThat(app.refusalOf(HoldingAnotherKey.class).description().lines())
                .map(line -> line.substring(line.lastIndexOf('.', line.indexOf('(')) + 1, line.indexOf('(')))
                .containsExactlyInAnyOrder(
                        "otherArgument",
                        "computed",
                        "eitherArgument",
                        "assignedLater",
                        "incremented",
                        "otherType",
                        "namedManager",
                        "later",
                        "byOtherName");
    }

    @Test
    void onlyWarnsWhereThePropertyAllowsIt() {
        app.selfCalls(" Allow");
        assertThat(app.start(Direct.class).checkOut("1", 1)).isEmpty();

        assertThat(warnings.messages)
                .singleElement()
                .asString()
                .startsWith(Direct.class.getName() + ".checkOut(String, int), line ")
                .contains(Orders.class.getName() + ".reserve(String)", "another bean", "KeyLockedAspect");
    }

    static class Forms extends Orders {
        long total;

        public Runnable lambda() {
            return () -> reserve("1");
        }

        public Supplier<Runnable> nestedLambda(long captured) {
            return () -> () -> reserve("" + captured);
        }

        public Consumer<String> reference() {
            return this::reserve;
        }

        public Runnable alias() {
            Orders same = this;
            return () -> same.reserve("1");
        }

        public void eitherBranch(Orders other) {
            (other == null ? this : other).reserve("1");
        }

        public void throughSuper() {
            super.reserve("1");
        }

        public void computedArguments(long[] counts, int i, Orders other) {
            wide(counts[i]++ + (total += 2L << i), i > 0 ? new int[i][2] : other, -(double) i / counts.length);
        }

        public void switchedArgument(int i) {
            reserve(
                    switch (i) {
                        case 1 -> "one";
                        case 1000 -> "many";
                        default -> throw new IllegalArgumentException();
                    });
        }

        public void inHandler(Runnable work) {
            try {
                work.run();
            } catch (IllegalStateException e) {
                reserve(e.getMessage());
            }
        }

        public Runnable anonymous() {
            return new Runnable() {
                @Override
                public void run() {
                    reserve("1");
                }
            };
        }

        class Inner {
            Inner() {
                reserve("1");
            }

            class Innermost {
                Runnable twoDeep() {
                    return () -> reserve("1");
                }
            }
        }
    }

    @Test
    void findsEachFormOfCall() {
        app.selfCalls("allow");
        app.start(Forms.class);

        assertThat(warnings.callers())
                .containsExactlyInAnyOrder(
                        "lambda",
                        "nestedLambda",
                        "reference",
                        "alias",
                        "eitherBranch",
                        "throughSuper",
                        "computedArguments",
                        "switchedArgument",
                        "inHandler",
                        "run",
                        "<init>",
                        "twoDeep");
    }

    static class Innocent extends Orders {
        @Lazy
        @Autowired
        Innocent self;

        @Override
        public List<String> reserve(String id) {
            return super.reserve(id);
        }

        @Override
        public void wide(long count, Object other, double price) {
            Runnable rest = () -> super.wide(count, other, price);
            rest.run();
        }

        public List<String> throughProxy() {
            return self.reserve(toString().substring(0, 2));
        }

        public void others(Orders other, List<Orders> more) {
            other.wide(1, this, 2);
            more.forEach(each -> each.wide(hashCode(), this, 2));
            List.of("1").forEach(other::reserve);
            List.of("1").forEach(self::reserve);
            reserve(1);
        }

        public static void notAnInstance(Orders other) {
            other.reserve("1");
        }

        class Inner {
            void throughProxy() {
                self.reserve("1");
            }
        }

        static class Sibling extends Orders {
            void itsOwn() {
                reserve("1");
            }
        }
    }

    @Test
    void isSilentOnOtherInstancesTheInjectedProxyAndSuperFromAnOverride() {
        assertThat(app.start(Innocent.class).throughProxy()).containsExactly("order:io");

        assertThat(warnings.messages).isEmpty();
    }

    interface Handler<T> {
        @KeyLocked(type = "event")
        void handle(T event);

        default void handleAll(List<T> events) {
            events.forEach(this::handle);
        }
    }

    abstract static class Template<T> implements Handler<T> {
        public void inherited(T event) {
            handle(event);
        }

        public void replaced(T event) {
            handle(event);
        }

        public void extended(T event) {
            handle(event);
        }
    }

    static class Texts extends Template<String> {
        @Override
        public void handle(String event) {}

        @Override
        public void replaced(String event) {}

        @Override
        public void extended(String event) {
            super.extended(event.strip());
        }
    }

    @Test
    void followsInheritanceAndGenericsButNotCodeThatIsOverridden() {
        app.selfCalls("allow");
        app.startWith(new Class<?>[] {Texts.class});

        assertThat(warnings.callers()).containsExactlyInAnyOrder("handleAll", "inherited", "extended");
        assertThat(warnings.messages).allMatch(warning -> warning.contains("Texts.handle(String)"));
    }

    static class Encrypted {
        @KeyLocked(type = "order")
        public void work() {}

        public void caller() {
            work();
        }
    }

    @Test
    void startsWithoutTheWarningIfAClassFileCannotBeParsed() throws ClassNotFoundException {
        ClassLoader decrypting = new OverridingClassLoader(getClass().getClassLoader()) {
            @Override
            protected boolean isEligibleForOverriding(String name) {
                return name.startsWith(SelfCallTest.class.getName());
            }

            @Override
            public InputStream getResourceAsStream(String name) {
                byte[] scrambled = new byte[64];
                Arrays.fill(scrambled, (byte) 1);
                return new ByteArrayInputStream(scrambled);
            }
        };
        Class<?> encrypted = decrypting.loadClass(Encrypted.class.getName());

        new SelfCallCheck(
                        List.of(new LockedMethods(app.context.getBeanFactory(), app.context.getEnvironment())),
                        app.context.getEnvironment())
                .check(encrypted, null);

        assertThat(warnings.messages).isEmpty();
    }

    @Scope("prototype")
    static class Prototype extends Direct {}

    @Test
    void warnsOnceAndAtStartUpOfABeanThatIsMadeLater() {
        app.selfCalls("allow");
        app.startWith(new Class<?>[] {Prototype.class});
        assertThat(warnings.callers()).containsExactly("checkOut");

        app.context.getBean(Prototype.class);
        assertThat(warnings.messages).hasSize(1);
    }
}
