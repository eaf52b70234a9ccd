<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keylock</groupId>
    <artifactId>keylock-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../../pom.xml</relativePath>
  </parent>

  <artifactId>keylock-release-class-path</artifactId>
  <packaging>pom</packaging>
  <name>KeyLock release: a user's class path</name>
  <description>Fails the build if anything optional, or a pool, a starter or a logger, comes with KeyLock.</description>

  <dependencies>
    <dependency>
      <groupId>io.keylock</groupId>
      <artifactId>keylock-spring</artifactId>
    </dependency>
    <dependency>
      <groupId>io.keylock</groupId>
      <artifactId>keylock-mysql</artifactId>
    </dependency>
    <dependency>
      <groupId>io.keylock</groupId>
      <artifactId>keylock-postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>io.keylock</groupId>
      <artifactId>keylock-redis</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <excludes>
                    <exclude>*:*:*:*:compile</exclude>
                    <exclude>*:*:*:*:runtime</exclude>
                  </excludes>
                  <includes>
                    <include>io.keylock:keylock-core</include>
                    <include>io.keylock:keylock-jdbc</include>
                    <include>io.keylock:keylock-mysql</include>
                    <include>io.keylock:keylock-postgresql</include>
                    <include>io.keylock:keylock-redis</include>
                    <include>io.keylock:keylock-spring</include>
                    <include>org.jspecify:jspecify</include>
                    <include>com.mysql:mysql-connector-j</include>
                    <include>org.postgresql:postgresql</include>
                    <include>org.redisson:redisson</include>
                    <include>org.springframework:spring-aop</include>
                    <include>org.springframework:spring-beans</include>
                    <include>org.springframework:spring-context</include>
                    <include>org.springframework:spring-core</include>
                    <include>org.springframework:spring-expression</include>
                    <include>org.springframework:spring-jcl</include>
                    <include>org.springframework:spring-jdbc</include>
                    <include>org.springframework:spring-tx</include>
                    <!-- What spring-context needs. -->
                    <include>io.micrometer:micrometer-commons</include>
                    <include>io.micrometer:micrometer-observation</include>
                    <!-- What PostgreSQL's driver needs. -->
                    <include>org.checkerframework:checker-qual</include>
                    <!-- What Redisson needs. -->
                    <include>com.esotericsoftware</include>
                    <include>com.fasterxml.jackson.*</include>
                    <include>io.netty</include>
                    <include>io.projectreactor:reactor-core</include>
                    <include>io.reactivex.rxjava3</include>
                    <include>javax.cache</include>
                    <include>net.bytebuddy:byte-buddy</include>
                    <include>org.jodd</include>
                    <include>org.objenesis</include>
                    <include>org.reactivestreams</include>
                    <include>org.slf4j:slf4j-api</include>
                    <include>org.yaml</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
