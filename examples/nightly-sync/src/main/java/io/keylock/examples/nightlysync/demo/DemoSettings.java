package io.keylock.examples.nightlysync.demo;

import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The size of a night.
 *
 * @param customers each has 30 contracts on average
 */
@ConfigurationProperties("demo")
record DemoSettings(@DefaultValue("500") int customers) {}
