package io.keylock.compatibility.kotlin

import kotlin.reflect.KClass
import org.springframework.boot.Banner
import org.springframework.boot.autoconfigure.EnableAutoConfiguration
import org.springframework.boot.builder.SpringApplicationBuilder
import org.springframework.context.ConfigurableApplicationContext

@EnableAutoConfiguration class Application

/** Starts Boot on its defaults, with the given beans. */
fun start(vararg beans: KClass<*>): ConfigurableApplicationContext =
    SpringApplicationBuilder(Application::class.java, *beans.map { it.java }.toTypedArray())
        .bannerMode(Banner.Mode.OFF)
        .properties("logging.level.root=warn", "keylock.backend=memory")
        .run()
