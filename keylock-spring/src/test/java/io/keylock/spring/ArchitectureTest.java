package io.keylock.spring;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import io.keylock.KeyLockManager;
import io.keylock.jdbc.PinningDataSource;
import io.keylock.mysql.MySqlLockBackend;
import io.keylock.postgresql.PostgreSqlLockBackend;
import io.keylock.redis.RedisLockBackend;
import io.keylock.testkit.KeyLockContract;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The shape of all published modules. It is here because only this module's tests see every one of them. */
class ArchitectureTest {
    private static final JavaClasses PUBLISHED = mainCodeOf(
            KeyLockManager.class,
            PinningDataSource.class,
            MySqlLockBackend.class,
            PostgreSqlLockBackend.class,
            RedisLockBackend.class,
            KeyLocked.class,
            KeyLockContract.class);

    /** Their public types are for KeyLock's other packages, and are promised to nobody. */
    private static final Set<String> INNER_PACKAGES = Set.of(
            "io.keylock.local",
            "io.keylock.jdbc.pinning",
            "io.keylock.jdbc.session",
            "io.keylock.jdbc.transaction",
            "io.keylock.jdbc.dialect",
            "io.keylock.jdbc.fresh",
            "io.keylock.spring.weaving",
            "io.keylock.spring.expression",
            "io.keylock.spring.reactive",
            "io.keylock.spring.method",
            "io.keylock.spring.selfcall",
            "io.keylock.spring.idempotent",
            "io.keylock.spring.advice",
            "io.keylock.spring.web",
            "io.keylock.spring.boot.health",
            "io.keylock.spring.boot.settings",
            "io.keylock.spring.boot.jdbc",
            "io.keylock.spring.boot.redis");

    @Test
    void packagesHaveNoCycle() {
        slices().matching("io.(**)").should().beFreeOfCycles().check(PUBLISHED);
    }

    /** A nested class counts as the one around it. */
    @Test
    void noImportRunsBackwards() {
        slices().assignedFrom(new SliceAssignment() {
                    @Override
                    public SliceIdentifier getIdentifierOf(JavaClass type) {
                        return type.getName().startsWith("io.keylock.")
                                        && !type.getName().startsWith("io.keylock.testkit.")
                                ? SliceIdentifier.of(type.getName().replaceFirst("[$].*", ""))
                                : SliceIdentifier.ignore();
                    }

                    @Override
                    public String getDescription() {
                        return "files";
                    }
                })
                .should()
                .beFreeOfCycles()
                .check(PUBLISHED);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            io.keylock.spi               |
            io.keylock.local             |
            io.keylock                   | io.keylock.spi io.keylock.local
            io.keylock.jdbc.dialect      | io.keylock.spi
            io.keylock.jdbc.fresh        |
            io.keylock.jdbc.transaction  | io.keylock io.keylock.spi io.keylock.jdbc.dialect
            io.keylock.jdbc.pinning      | io.keylock io.keylock.spi io.keylock.jdbc.dialect io.keylock.jdbc.transaction
            io.keylock.jdbc              | io.keylock io.keylock.spi io.keylock.jdbc.fresh io.keylock.jdbc.pinning io.keylock.jdbc.transaction
            io.keylock.jdbc.session      | io.keylock io.keylock.jdbc.dialect io.keylock.spi io.keylock.jdbc io.keylock.jdbc.pinning io.keylock.jdbc.transaction
            io.keylock.jdbc.bulk         | io.keylock.spi io.keylock.jdbc io.keylock.jdbc.dialect io.keylock.jdbc.transaction
            io.keylock.jdbc.idempotent   | io.keylock io.keylock.spi io.keylock.jdbc io.keylock.jdbc.dialect io.keylock.jdbc.transaction
            io.keylock.mysql             | io.keylock io.keylock.spi io.keylock.jdbc.dialect io.keylock.jdbc.pinning io.keylock.jdbc.session
            io.keylock.postgresql        | io.keylock io.keylock.spi io.keylock.jdbc.dialect io.keylock.jdbc.pinning io.keylock.jdbc.session
            io.keylock.redis             | io.keylock io.keylock.spi
            io.keylock.spring.weaving |
            io.keylock.spring.expression | io.keylock
            io.keylock.spring | io.keylock io.keylock.spring.weaving
            io.keylock.spring.reactive | io.keylock io.keylock.spi io.keylock.jdbc.dialect io.keylock.jdbc.transaction io.keylock.spring.weaving
            io.keylock.spring.method | io.keylock io.keylock.spring.reactive io.keylock.spi io.keylock.jdbc io.keylock.jdbc.transaction io.keylock.spring io.keylock.spring.weaving io.keylock.spring.expression
            io.keylock.spring.selfcall | io.keylock io.keylock.spi io.keylock.spring io.keylock.spring.method
            io.keylock.spring.advice | io.keylock io.keylock.jdbc io.keylock.jdbc.transaction io.keylock.spring io.keylock.spring.weaving io.keylock.spring.method io.keylock.spring.selfcall io.keylock.spring.idempotent
            io.keylock.spring.idempotent | io.keylock io.keylock.jdbc io.keylock.jdbc.idempotent io.keylock.spring io.keylock.spring.weaving io.keylock.spring.method io.keylock.spring.expression
            io.keylock.spring.boot.settings | io.keylock io.keylock.spi io.keylock.spring.micrometer
            io.keylock.spring.boot.jdbc | io.keylock io.keylock.spi io.keylock.jdbc.. io.keylock.mysql io.keylock.postgresql io.keylock.spring.boot.settings
            io.keylock.spring.boot.redis | io.keylock io.keylock.spi io.keylock.redis io.keylock.spring.boot.settings
            io.keylock.spring.micrometer | io.keylock io.keylock.spi
            io.keylock.spring.web        | io.keylock io.keylock.jdbc.idempotent
            io.keylock.spring.boot.health | io.keylock io.keylock.spring.boot.jdbc io.keylock.spring.boot.settings
            io.keylock.spring.boot       | io.keylock io.keylock.spi io.keylock.jdbc.. io.keylock.mysql io.keylock.redis io.keylock.spring..
            io.keylock.testkit           | io.keylock io.keylock.spi
            io.keylock.testkit.server    |
            """)
    void aPackageUsesOnlyThoseBelowIt(String name, String below) {
        noClasses()
                .that()
                .resideInAPackage(name)
                .should()
                .dependOnClassesThat(resideInAnyPackage("io.keylock..")
                        .and(JavaClass.Predicates.resideOutsideOfPackages(words(name, below))))
                .check(PUBLISHED);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            io.keylock io.keylock.spi io.keylock.local |
            io.keylock.jdbc..            | org.springframework.. jakarta.persistence.. org.hibernate.. org.mybatis.. org.apache.ibatis..
            io.keylock.mysql             | com.mysql..
            io.keylock.postgresql        | org.postgresql..
            io.keylock.redis             | org.redisson.. io.netty..
            io.keylock.spring io.keylock.spring.weaving io.keylock.spring.expression io.keylock.spring.method io.keylock.spring.selfcall io.keylock.spring.advice | org.springframework.. org.aopalliance.. org.aspectj..
            io.keylock.spring.micrometer | io.micrometer..
            """)
    void aPackageUsesOnlyItsOwnLibraries(String names, String libraries) {
        String everywhere = "io.keylock.. java.. javax.sql.. org.jspecify.. com.google.errorprone.annotations..";
        classes()
                .that()
                .resideInAnyPackage(words(names))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(words(everywhere, libraries))
                .check(PUBLISHED);
    }

    /** Each of these classes is loaded only where its library is known to be there. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = ';', textBlock = """
            org.springframework.boot..                       ; spring.boot.*
            org.springframework.boot.actuate..               ; spring.boot.(EndpointConfiguration|KeyLocksEndpoint.*)
            org.springframework.boot.jdbc..                  ; spring.boot.jdbc.(PoolMetadata|PoolBypass)
            jakarta.servlet..                                ; spring.web.ServletAnswers.*|spring.idempotent.(ValueDigest|Fingerprints)[$]Servlet.*
            reactor..                                        ; spring.web.ReactiveAnswers|spring.reactive.*
            kotlin.. kotlinx..                               ; spring.reactive.(LockedCoroutines|RunningCoroutines|CoroutineAwaits).*
            io.r2dbc.. org.springframework.r2dbc..           ; spring.reactive.R2dbc(?!Hints).*
            com.fasterxml.jackson..                          ; spring.idempotent.Jackson2.*
            tools.jackson..                                  ; spring.idempotent.Jackson3.*
            org.springframework.security..                   ; spring.idempotent.Fingerprints[$]Security
            org.aspectj..                                    ; spring.KeyLockedAspect
            io.micrometer.core..                             ; spring.micrometer.(KeyLockMetrics|TypeMeters)|spring.boot.*[$]Meters
            jakarta.persistence.. org.springframework.orm..  ; jdbc.transaction.((PersistenceContexts|PendingWrites)[$].*|WatchedEntityManagerHolder|HibernateSession)|jdbc.fresh.(?!SessionCaches$).*|spring.boot.jdbc.TransactionalDataSources[$]Jpa
            org.hibernate..                                  ; jdbc.transaction.(PendingWrites[$]Hibernate|HibernateSession.*)|jdbc.fresh.(?!SessionCaches|OtherProvider).*
            org.mybatis.. org.apache.ibatis..                ; jdbc.fresh.SessionCaches[$]MyBatis
            io.keylock.mysql                                 ; mysql.*|spring.boot.jdbc.MySqlSetup
            io.keylock.postgresql org.postgresql..           ; postgresql.*|spring.boot.jdbc.PostgreSqlSetup
            io.keylock.redis org.redisson..                  ; redis.*|spring.boot.redis.(RedisSetup|RedissonConfigs)
            org.testcontainers..                             ; testkit.server.Container
            """)
    void anOptionalLibraryIsTouchedOnlyBehindItsGuard(String libraries, String guarded) {
        noClasses()
                .that()
                .haveNameNotMatching("io.keylock.(" + guarded + ")")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(words(libraries))
                .check(PUBLISHED);
    }

    /** A public type is promised for ever, so adding one takes a second edit. */
    @Test
    void onlyTheseTypesArePublic() {
        assertThat(PUBLISHED.stream()
                        .filter(ArchitectureTest::isPublic)
                        .filter(type -> !INNER_PACKAGES.contains(type.getPackageName()))
                        .map(type -> type.getName()
                                .substring(type.getPackageName().length() + 1)
                                .replace('$', '.')))
                .containsExactlyInAnyOrder(words("""
                        ExclusiveSection TransactionSection KeyLockManager InMemoryKeyLockManager DistributedKeyLockManager
                        KeyLock LockSpec Keys HeldKey KeyLockSettings EarlierReads KeyLockListener
                        KeyLockException KeyLockTimeoutException KeyLockInterruptedException KeyLockDeadlockException
                        KeyLockLostException KeyLockUnavailableException KeyLockSetupException
                        KeyLockSettings.Builder KeyLockListener.Request KeyLockListener.Refusal
                        LockBackend LockRequest LockRequest.Step LockRequest.Call Grant CallKeys KeyDigest LockMode Intervals Intervals.Reading
                        TransactionScope TransactionScope.Transaction TransactionScope.Participant
                        TransactionScope.Undo TransactionScope.Snapshots TransactionScope.Guard TransactionScope.Group

                        SpringTransactionSection SpringTransactionScope KeyLockTransactionListener DeadlockRetry
                        PinningDataSource
                        IdempotentSection ResultCodec IdempotencyConflictException InvalidIdempotencyKeyException
                        BulkInsertSafeExecutor BulkInsertResult PreFilter SkippedRow SkipReason TooManySkippedRowsException
                        DeadlockRetry.Builder DeadlockRetry.Work IdempotentSection.Builder BulkInsertSafeExecutor.Builder

                        MySqlLockBackend MySqlLockBackend.Builder RedisLockBackend RedisLockBackend.Builder
                        PostgreSqlLockBackend PostgreSqlLockBackend.Builder PostgreSqlLockBackend.Pooler

                        KeyLocked Idempotent OnBusy EnableKeyLocking KeyLockedAspect
                        KeyLockAutoConfiguration KeyLockMetrics KeyLockObservations

                        KeyLockContract DistributedKeyLockContract HostsCanVanish RunsOncePerPeriod
                        ServesCalls SharesKeys SharesKeys.AmongInstances
                        MySqlServer PostgreSqlServer PgBouncer RedisServer RedisCluster RedisSentinels FaultProxy
                        """));
    }

    private static boolean isPublic(JavaClass type) {
        return type.getModifiers().contains(JavaModifier.PUBLIC)
                && type.getEnclosingClass().map(ArchitectureTest::isPublic).orElse(true);
    }

    private static String[] words(String... lists) {
        return Stream.of(lists)
                .filter(Objects::nonNull)
                .flatMap(list -> Stream.of(list.strip().split("\\s+")))
                .toArray(String[]::new);
    }

    private static JavaClasses mainCodeOf(Class<?>... oneOfEachModule) {
        return ArchConfiguration.withThreadLocalScope(configuration -> {
            // The rules go by names, so the libraries' own class files need not be read.
            configuration.setResolveMissingDependenciesFromClassPath(false);
            return new ClassFileImporter()
                    .importUrls(Stream.of(oneOfEachModule)
                            .map(type ->
                                    type.getProtectionDomain().getCodeSource().getLocation())
                            .toList());
        });
    }
}
