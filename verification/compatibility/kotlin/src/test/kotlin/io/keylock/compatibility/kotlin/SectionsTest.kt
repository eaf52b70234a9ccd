package io.keylock.compatibility.kotlin

import io.keylock.ExclusiveSection
import io.keylock.TransactionSection
import io.keylock.jdbc.idempotent.IdempotentSection
import javax.sql.DataSource
import org.assertj.core.api.Assertions.assertThat
import org.junit.jupiter.api.Test
import org.springframework.beans.factory.getBean
import org.springframework.core.io.ClassPathResource
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator

class SectionsTest {
    @Test
    fun callGivesTheResultOfALambda() {
        start().use {
            ResourceDatabasePopulator(ClassPathResource("io/keylock/jdbc/idempotent/schema-h2.sql"))
                .execute(it.getBean<DataSource>())
            val once = IdempotentSection.builder(it.getBean(), it.getBean()).build()

            val locked: Int = it.getBean<ExclusiveSection>().call("a:1") { 42 }
            val committed: Int = it.getBean<TransactionSection>().call { 42 }

            assertThat(listOf(locked, committed)).containsExactly(42, 42)
            assertThat(once.call("a:1", "same") { "42" }).isEqualTo("42")
            assertThat(once.call("a:1", "same") { "43" }).isEqualTo("42")
        }
    }
}
