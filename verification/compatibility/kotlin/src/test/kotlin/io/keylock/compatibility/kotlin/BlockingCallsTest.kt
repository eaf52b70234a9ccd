package io.keylock.compatibility.kotlin

import io.keylock.KeyLockManager
import io.keylock.KeyLockSetupException
import io.keylock.Keys
import io.keylock.LockSpec
import io.keylock.spring.KeyLocked
import io.keylock.spring.OnBusy
import java.util.UUID
import java.util.concurrent.CompletableFuture.supplyAsync
import org.assertj.core.api.Assertions.assertThat
import org.assertj.core.api.Assertions.assertThatThrownBy
import org.junit.jupiter.api.Test
import org.springframework.beans.factory.getBean
import org.springframework.stereotype.Service

class BlockingCallsTest {
    @JvmInline value class OrderId(val value: Long)

    @JvmInline value class Reference(private val id: OrderId)

    @JvmInline value class Customer(val id: UUID) {
        override fun toString() = "a customer"
    }

    data class Order(val id: OrderId)

    @Service
    class Orders(private val locks: KeyLockManager) {
        @KeyLocked(type = "order", key = "#p0") fun plain(id: OrderId) = held()

        @KeyLocked(type = "order", key = "#id") fun named(id: OrderId) = held()

        @KeyLocked(type = "order", key = "#id") fun boxed(id: OrderId?) = held()

        @KeyLocked(type = "order", key = "#order.id") fun property(order: Order) = held()

        @KeyLocked(type = "order", key = "#ids[0] + ''") fun joined(ids: List<OrderId>) = held()

        @KeyLocked(type = "order", key = "#id", onBusy = OnBusy.SKIP) fun count(id: Long): Int? = 1

        private fun held() = locks.heldKeys().map { it.key() }
    }

    @Service
    class NeverNull {
        @KeyLocked(type = "order", key = "#id", onBusy = OnBusy.SKIP) fun name(id: Long): String = "one"
    }

    @Service
    class CallsItself {
        fun all() = one(1)

        @KeyLocked(type = "order", key = "#id") fun one(id: Long, note: String = "") = note
    }

    @Service
    class HoldsTheKeyAlready {
        @KeyLocked(type = "order", key = "#id") fun outer(id: Long) = one(id)

        @KeyLocked(type = "order", key = "#id") fun one(id: Long, note: String = "none") = note
    }

    @Service
    class LeavesTheKeyToADefault {
        @KeyLocked(type = "order", key = "#id") fun outer(id: Long) = one()

        @KeyLocked(type = "order", key = "#id") fun one(id: Long = 7) = id
    }

    @Test
    fun aValueClassGivesOneKeyEverywhere() {
        start(Orders::class).use {
            val orders = it.getBean<Orders>()
            val id = OrderId(42)

            assertThat(
                    listOf(
                            listOf(Keys.of("order", id), Keys.of("order", Reference(id))),
                            orders.plain(id),
                            orders.named(id),
                            orders.boxed(id),
                            orders.property(Order(id)),
                            orders.joined(listOf(id)))
                        .flatten())
                .hasSize(7)
                .containsOnly("order:42")
        }
    }

    @Test
    fun aValueClassIsItsValueWhateverItPrints() {
        val id = UUID.randomUUID()

        assertThat(Keys.of("customer", Customer(id))).isEqualTo("customer:$id")
    }

    @Test
    fun refusesASelfCallThatUsesADefaultArgument() {
        for (bean in listOf(CallsItself::class, LeavesTheKeyToADefault::class)) {
            assertThatThrownBy { start(bean).close() }
                .hasStackTraceContaining(KeyLockSetupException::class.java.name)
                .hasStackTraceContaining("on its own bean, which takes no lock")
        }
    }

    @Test
    fun acceptsSuchACallUnderTheSameKey() {
        start(HoldsTheKeyAlready::class).use { assertThat(it.getBean<HoldsTheKeyAlready>().outer(1)).isEqualTo("none") }
    }

    @Test
    fun aSkippedCallGivesNull() {
        start(Orders::class).use {
            val orders = it.getBean<Orders>()

            assertThat(orders.count(1)).isEqualTo(1)
            it.getBean<KeyLockManager>().acquire(LockSpec.of("order:1")).use {
                assertThat(supplyAsync { orders.count(1) }.join()).isNull()
            }
        }
    }

    @Test
    fun refusesToSkipWhatCannotBeNull() {
        assertThatThrownBy { start(NeverNull::class).close() }.hasStackTraceContaining("has no String to return")
    }
}
