package io.keylock.examples.nightlysync;

import io.keylock.KeyLockManager;
import io.keylock.examples.nightlysync.demo.Demo;
import io.keylock.examples.nightlysync.demo.Report;
import io.keylock.examples.servers.ThrowAwayMySql;
import io.keylock.examples.servers.ThrowAwayPostgreSql;
import io.keylock.examples.servers.ThrowAwayRedis;
import org.springframework.batch.core.JobExecutionException;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.scheduling.annotation.EnableScheduling;

/** The exit status is 1 if the protected job lost a row or failed the statistics job, and 2 if it could not start. */
@SpringBootApplication
@ConfigurationPropertiesScan
@EnableScheduling
@Import({ThrowAwayMySql.class, ThrowAwayPostgreSql.class, ThrowAwayRedis.class})
public class NightlySyncApplication {

    public static void main(String[] args) throws InterruptedException, JobExecutionException {
        ConfigurableApplicationContext context =
                new NightlySyncCommand().startOrExit(NightlySyncApplication.class, args);
        Report report;
        try (context) {
            System.out.println("Locks: " + context.getBean(KeyLockManager.class) + ".");
            report = context.getBean(Demo.class).run(System.out);
            System.out.print(report.text());
        }
        System.exit(report.passed() ? 0 : 1);
    }
}
