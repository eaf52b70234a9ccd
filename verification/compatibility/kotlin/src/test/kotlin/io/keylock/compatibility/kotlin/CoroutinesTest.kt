package io.keylock.compatibility.kotlin

import io.keylock.KeyLockManager
import io.keylock.spring.KeyLocked
import io.keylock.spring.OnBusy
import java.io.IOException
import java.util.concurrent.CompletableFuture
import kotlin.coroutines.EmptyCoroutineContext
import kotlinx.coroutines.CompletableDeferred
import kotlinx.coroutines.CoroutineScope
import kotlinx.coroutines.CoroutineStart.UNDISPATCHED
import kotlinx.coroutines.NonCancellable
import kotlinx.coroutines.async
import kotlinx.coroutines.awaitCancellation
import kotlinx.coroutines.cancelAndJoin
import kotlinx.coroutines.coroutineScope
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flow
import kotlinx.coroutines.flow.single
import kotlinx.coroutines.launch
import kotlinx.coroutines.reactor.ReactorContext
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.runBlocking
import kotlinx.coroutines.withContext
import kotlinx.coroutines.withTimeout
import kotlinx.coroutines.yield
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.AfterAll
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.TestInstance
import org.junit.jupiter.params.ParameterizedTest
import org.junit.jupiter.params.provider.CsvSource
import org.junit.jupiter.params.provider.EnumSource
import org.springframework.beans.factory.getBean
import org.springframework.stereotype.Service
import org.springframework.transaction.TransactionDefinition
import org.springframework.transaction.annotation.Transactional
import org.springframework.transaction.reactive.AbstractReactiveTransactionManager
import org.springframework.transaction.reactive.GenericReactiveTransaction
import org.springframework.transaction.reactive.TransactionContextManager
import org.springframework.transaction.reactive.TransactionSynchronizationManager
import org.springframework.transaction.reactive.TransactionalOperator
import org.springframework.transaction.reactive.executeAndAwait
import reactor.core.publisher.Mono
import reactor.util.context.Context

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CoroutinesTest {
    @Service
    class Orders {
        @KeyLocked(type = "order", key = "#id") suspend fun work(id: Long, body: suspend () -> Int): Int = body()

        @KeyLocked(type = "order", key = "#id")
        fun stream(id: Long, body: suspend () -> Int): Flow<Int> = flow { emit(body()) }

        @KeyLocked(type = "order", key = "#id")
        @Transactional
        suspend fun commit(id: Long, body: suspend () -> Int): Int = body()

        @KeyLocked(type = "order", key = "#id")
        @Transactional
        fun commitStream(id: Long, body: suspend () -> Int): Flow<Int> = flow { emit(body()) }

        @KeyLocked(type = "order", key = "#id", onBusy = OnBusy.SKIP) suspend fun ifFree(id: Long): Int? = 1

        @KeyLocked(type = "order", key = "#id", onBusy = OnBusy.SKIP) suspend fun touch(id: Long) {}

        @KeyLocked(type = "order") fun <T> lazily(steps: Sequence<T>): Sequence<T> = steps

        @KeyLocked(type = "order", key = "#id")
        suspend fun twice(id: Long): Int {
            yield()
            return work(id) { 1 } + work(id) { 1 }
        }
    }

    @Service
    class CallsItself {
        suspend fun all(): Int {
            yield()
            return one(1) + 1
        }

        @KeyLocked(type = "order", key = "#id") suspend fun one(id: Long) = 1
    }

    /** Its rollbacks end when the test says so. */
    class Transactions : AbstractReactiveTransactionManager() {
        @Volatile var rollback: CompletableFuture<Void> = CompletableFuture.completedFuture(null)

        override fun doGetTransaction(all: TransactionSynchronizationManager) = Any()

        override fun doBegin(all: TransactionSynchronizationManager, one: Any, definition: TransactionDefinition) =
            Mono.empty<Void>()

        override fun doCommit(all: TransactionSynchronizationManager, status: GenericReactiveTransaction) =
            Mono.empty<Void>()

        override fun doRollback(all: TransactionSynchronizationManager, status: GenericReactiveTransaction) =
            Mono.fromFuture(rollback)
    }

    enum class Kind(val call: suspend Orders.(suspend () -> Int) -> Int) {
        SUSPEND({ work(1, it) }),
        FLOW({ stream(1, it).single() }),
        SUSPEND_IN_TRANSACTION({ commit(1, it) }),
        FLOW_IN_TRANSACTION({ commitStream(1, it).single() }),
    }

    private val context = start(Orders::class, Transactions::class)
    private val orders = context.getBean<Orders>()
    private val locks = context.getBean<KeyLockManager>()

    @AfterAll fun stop() = context.close()

    @ParameterizedTest
    @EnumSource
    fun coroutinesOnOneThreadExcludeEachOther(kind: Kind) = onOneThread {
        var count = 0
        List(20) { launch { kind.call(orders) { count.also { seen -> delay(1).also { count = seen + 1 } } } } }
            .forEach { it.join() }

        assertThat(count).isEqualTo(20)
    }

    @ParameterizedTest
    @EnumSource
    fun aNestedCallEntersAgain(kind: Kind) = onOneThread {
        assertThat(kind.call(orders) { orders.work(1) { orders.stream(1) { 42 }.single() } }).isEqualTo(42)
    }

    @ParameterizedTest
    @EnumSource
    fun aFailureComesOutAndFreesTheKey(kind: Kind) = onOneThread {
        assertThat(runCatching { kind.call(orders) { error("no stock") } }.exceptionOrNull()).hasMessage("no stock")
        assertThat(orders.ifFree(1)).isEqualTo(1)
    }

    @ParameterizedTest
    @EnumSource
    fun cancellingAWaitLeavesNothing(kind: Kind) = onOneThread {
        val started = CompletableDeferred<Unit>()
        val finish = CompletableDeferred<Int>()
        val holder = async { orders.work(1) { started.complete(Unit).let { finish.await() } } }
        started.await()
        var ran = false

        launch(start = UNDISPATCHED) { kind.call(orders) { 1.also { ran = true } } }.cancelAndJoin()
        assertThat(orders.ifFree(1)).isNull()
        orders.touch(1)
        finish.complete(42)

        assertThat(holder.await()).isEqualTo(42)
        assertThat(orders.work(1) { 7 }).isEqualTo(7)
        assertThat(ran).isFalse()
    }

    @ParameterizedTest
    @EnumSource
    fun aCancelledCallKeepsItsKeyThroughItsFinallyBlocks(kind: Kind) = onOneThread {
        val started = CompletableDeferred<Unit>()
        val cleaning = CompletableDeferred<Unit>()
        val cleaned = CompletableDeferred<Unit>()
        val call = launch {
            kind.call(orders) {
                try {
                    started.complete(Unit)
                    awaitCancellation()
                } finally {
                    withContext(NonCancellable) { cleaning.complete(Unit).also { cleaned.await() } }
                }
            }
        }
        started.await()

        call.cancel()
        cleaning.await()
        val meanwhile = orders.ifFree(1)
        cleaned.complete(Unit)

        assertThat(meanwhile).isNull()
    }

    @ParameterizedTest
    @EnumSource(names = ["SUSPEND_IN_TRANSACTION", "FLOW_IN_TRANSACTION"])
    fun aCancelledCallKeepsItsKeyThroughItsRollback(kind: Kind) = onOneThread {
        val rollback = CompletableFuture<Void>()
        context.getBean<Transactions>().rollback = rollback
        val started = CompletableDeferred<Unit>()
        val call = launch { kind.call(orders) { started.complete(Unit).let { awaitCancellation() } } }
        started.await()

        call.cancelAndJoin()
        while (rollback.numberOfDependents == 0) delay(1)
        yield()
        val meanwhile = orders.ifFree(1)
        rollback.complete(null)

        assertThat(meanwhile).isNull()
    }

    @ParameterizedTest
    @CsvSource("false, false", "false, true", "true, false", "true, true")
    fun aTransactionThatTheBodyBeginsKeepsTheKeyThroughItsRollback(
        callerHasContext: Boolean,
        inPublisher: Boolean,
    ) = onOneThread {
        val rollback = CompletableFuture<Void>()
        val transactions = context.getBean<Transactions>().also { it.rollback = rollback }
        val started = CompletableDeferred<Unit>()
        val call =
            launch(if (callerHasContext) ReactorContext(Context.of("user", "ann")) else EmptyCoroutineContext) {
                orders.work(1) {
                    val operator = TransactionalOperator.create(transactions)
                    // Each statement looks its transaction up like this.
                    val statement = TransactionContextManager.currentContext().doOnNext { started.complete(Unit) }
                    if (inPublisher) {
                        operator.transactional(statement.then(Mono.never<Int>())).awaitSingle()
                    } else {
                        operator.executeAndAwait<Int> {
                            statement.awaitSingle()
                            awaitCancellation()
                        }
                    }
                }
            }
        started.await()

        call.cancelAndJoin()
        while (rollback.numberOfDependents == 0) delay(1)
        repeat(10) { yield() }
        val meanwhile = orders.ifFree(1)
        rollback.complete(null)

        assertThat(meanwhile).isNull()
    }

    @ParameterizedTest
    @EnumSource
    fun coroutinesLaunchedInsideAHolderTakeTurns(kind: Kind) = onOneThread {
        var count = 0
        kind.call(orders) {
            coroutineScope {
                repeat(5) { launch { kind.call(orders) { count.also { seen -> delay(2).also { count = seen + 1 } } } } }
            }
            0
        }

        assertThat(count).isEqualTo(5)
    }

    @Test
    fun aSequenceRunsUnderTheLock() {
        assertThat(orders.lazily(sequence { yield(locks.isAnyHeldByCurrentThread) }).toList()).containsExactly(true)
    }

    @Test
    fun aSequencesCheckedExceptionComesOutAsItIs() {
        val failure = IOException("broken")

        assertThatThrownBy { orders.lazily(sequence<Int> { throw failure }) }.isSameAs(failure)
        assertThatThrownBy { orders.lazily(Sequence<Int> { throw failure }) }.isSameAs(failure)
    }

    @Test fun acceptsASelfCallUnderTheSameKey() = onOneThread { assertThat(orders.twice(1)).isEqualTo(2) }

    @Test
    fun refusesASelfCallAfterASuspension() {
        assertThatThrownBy { start(CallsItself::class).close() }
            .hasStackTraceContaining("on its own bean, which takes no lock")
    }

    /** Every test ends with no key held. */
    private fun onOneThread(test: suspend CoroutineScope.() -> Unit): Unit = runBlocking {
        withTimeout(10_000) {
            test()
            while (locks.heldKeys().isNotEmpty()) delay(1)
        }
    }
}
