<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.keylock</groupId>
    <artifactId>keylock-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>keylock-torture</artifactId>
  <name>KeyLock torture</name>
  <description>Transfers under injected faults, and many virtual threads. Not published.</description>

  <dependencies>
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
    <dependency>
      <groupId>io.keylock</groupId>
      <artifactId>keylock-testkit</artifactId>
    </dependency>
    <dependency>
      <groupId>io.keylock</groupId>
      <artifactId>keylock-spring</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-autoconfigure</artifactId>
    </dependency>
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-orm</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
